// Helpers that build a page, talk to its server, and remember the user's choices.

// Makes an element from a tag such as "p.hint". Children that are strings become text, never markup.
export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// Returns a stored value, or null. The page must still work in a browser that forbids storage.
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

// Stores a value, or removes it if it is null.
export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  } catch {}
}

// Returns the token in the link's fragment, which no server or log sees, or else the token stored earlier.
export function linkToken(name) {
  const inLink = () => location.hash.match(/^#([\w-]+)$/)?.[1];
  addEventListener("hashchange", () => inLink() && location.reload()); // a link was pasted into an open tab
  const given = inLink();
  if (!given) return recall(name);
  remember(name, given);
  if (recall(name) === given) history.replaceState(null, "", "/");
  return given;
}

export function address(path, values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
  return `/api/${path}?${new URLSearchParams(pairs)}`;
}

// Returns the error for a failed request. Its `status` is 0 if no answer came, and its `code` may name the cause.
export const failure = (status, content) => Object.assign(new Error(content?.error ?? ""), { status, code: content?.code, facts: content?.facts });

// Returns the server's JSON answer, or throws its failure. An answer that breaks off counts as none.
export async function fetchJson(url, body, signal) {
  const posting = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(url, { ...posting, signal }).catch(() => Response.error());
  const content = await answer.json().catch(() => null);
  if (!answer.ok || !content) throw failure(answer.ok ? 0 : answer.status, content);
  return content;
}

export const ask = (path, values, body) => fetchJson(address(path, values), body);

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return [...(hours ? [hours, `${minutes}`.padStart(2, "0")] : [minutes]), `${rest}`.padStart(2, "0")].join(":");
}

// Keeps the page light or dark, to match the system.
export function followColourScheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  (dark.onchange = () => (document.documentElement.dataset.contrast = dark.matches ? "dark" : "light"))();
}
