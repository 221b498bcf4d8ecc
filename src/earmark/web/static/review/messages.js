// What the page tells the user: problems, news, and that it is waiting. A message follows any change of language.
import { el } from "../shared/page.js";
import { knows, say } from "../shared/wording.js";

const PATIENCE_MILLISECONDS = 1500;
const NEWS_MILLISECONDS = 10_000;
const shown = new Map(); // for each line of the footer, the function that returns its content
let waits = 0;
let fading;

function show(line, content = () => []) {
  shown.set(line, content);
  line.replaceChildren(...content().filter(Boolean));
}

export const retell = () => shown.forEach((content, line) => (line.isConnected ? show(line, content) : shown.delete(line)));

// An `action` is a button after the message, given as its label's key and its function.
const message = (key, values, action) => key && (() => [say(key, values), action && " ", action && el("button.small", { onclick: action.run }, say(action.label))]);

// Shows a problem or, without a key, clears it. An open dialog shows it instead of the footer, which it covers.
export function report(key, values, action) {
  show(document.querySelector("#problem"));
  show(document.querySelector("dialog[open] [role=alert]") ?? document.querySelector("#problem"), message(key, values, action));
}

// Returns a function that clears the footer's present problem, and no later one.
export function problemClearer() {
  const line = document.querySelector("#problem");
  const content = shown.get(line);
  return () => shown.get(line) === content && show(line);
}

// Shows news, which goes away in a while unless it offers an action.
export function announce(key, values, action) {
  show(document.querySelector("#news"), message(key, values, action));
  clearTimeout(fading);
  if (key && !action) fading = setTimeout(announce, NEWS_MILLISECONDS);
}

// Returns the key and the values of the message for a failed request. The server's own English is the last resort.
export function causeOf({ status, code, facts, message: cause }) {
  if (knows(`error-${code}`)) return [`error-${code}`, { ...facts, name: facts?.name ?? facts?.recording, cause }];
  return [{ 0: "offline", 403: "refused", 409: "stale", 500: "broken" }[status] ?? "failed", { cause }];
}

export function explain(error, action) {
  if (!("status" in error)) throw error;
  report(...causeOf(error), action);
}

// Returns what the request returns, and says meanwhile if the server is slow.
export async function patiently(request) {
  const line = document.querySelector("#waiting");
  const timer = setTimeout(() => show(line, message("slow")), PATIENCE_MILLISECONDS);
  waits++;
  try {
    return await request;
  } finally {
    clearTimeout(timer);
    if (!--waits) show(line);
  }
}
