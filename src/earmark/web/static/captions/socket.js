// Connects to the server with the token that the link carries in its fragment.
export const REFUSED = 4401;
export const REPLACED = 4409;
export const STOPPED = 4423;

export function address(path, query = {}) {
  return `${location.origin}${path}?${new URLSearchParams({ token: location.hash.slice(1), ...query })}`;
}

export const connect = (path, query) => new WebSocket(address(path, query).replace(/^http/, "ws"));
