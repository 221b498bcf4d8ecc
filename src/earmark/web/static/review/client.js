// What the views share: the server, the messages, and making and undoing corrections.
import { address, ask, clock, el, linkToken } from "../shared/page.js";
import { say } from "../shared/wording.js";

const MAX_CORRECTION_SECONDS = 120; // a longer wait means that the user was away
const made = []; // this page's corrections, for Ctrl+Z
let lastProgress;

const token = linkToken("earmark-review-token");

export const get = (path, values = {}) => ask(path, { ...values, token });
export const soundOf = (name) => address("audio", { name, token });
export const changes = new EventTarget();

export const percent = (share, digits = 0) =>
  share == null ? "" : share.toLocaleString(document.documentElement.lang, { style: "percent", maximumFractionDigits: digits });

export const linkTo = (name, time = 0, segment) => `#/recording?${new URLSearchParams({ name, time, ...(segment && { segment }) })}`;

export function report(text = "") {
  document.querySelector("#problem").textContent = text;
}

export function explain(error) {
  report(say({ 0: "offline", 403: "refused", 409: "stale" }[error.status] ?? "failed", { cause: error.message }));
}

export function showProgress(progress = lastProgress) {
  lastProgress = progress;
  document.querySelector("#progress").textContent = progress?.corrections
    ? say("progress", { time: clock(progress.seconds), share: percent(progress.repaired, progress.repaired < 0.1 ? 2 : 0) })
    : "";
}

async function change(path, body) {
  const answer = await ask(path, { token }, body);
  report();
  showProgress(answer.progress);
  changes.dispatchEvent(new CustomEvent(path, { detail: answer.entries }));
  return answer.correction;
}

// Saves edits, each a passage with its `replacement`. `since` is when the user began to work on them.
export async function correct(edits, since) {
  const seconds = Math.min((performance.now() - since) / 1000, MAX_CORRECTION_SECONDS);
  const correction = await change("correct", { edits, seconds });
  made.push(correction.number);
  const back = el("button.small", { onclick: () => undo(correction.number) }, say("undo"));
  document.querySelector("#news").replaceChildren(say("saved"), " ", back);
  return correction;
}

export async function undo(correction = made.at(-1)) {
  if (!correction) return;
  try {
    await change("undo", { correction });
    if (made.includes(correction)) made.splice(made.indexOf(correction), 1);
    document.querySelector("#news").replaceChildren(`${say("undone")}.`);
  } catch (error) {
    explain(error);
  }
}
