// Requests to the archive's server, which all carry the link's token.
import { address, ask, linkToken } from "../shared/page.js";

export const token = linkToken("earmark-review-token");

export const get = (path, values = {}) => ask(path, { ...values, token });
export const post = (path, body) => ask(path, { token }, body);
export const addressOf = (path, values) => address(path, { ...values, token });

// Returns a name that nothing else has. `crypto.randomUUID` is missing from pages on a network's plain HTTP.
export const randomName = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join("");
