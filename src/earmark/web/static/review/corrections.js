// Making and undoing corrections, and the line that sums them up.
import { clock } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { post, randomName } from "./client.js";
import { percent, viewLink } from "./display.js";
import { moveDrafts } from "./drafts.js";
import { announce, explain, patiently, report } from "./messages.js";
import { followName } from "./navigation.js";

const MOST_SECONDS = 120; // a longer time spent on one correction means that the user was away
const LEAST_SHARE = 0.005; // any less would read as 0%
const made = []; // this page's corrections, for Ctrl+Z
const unanswered = new Map(); // the name of each request that got no answer, by its content
let lastProgress;
let undoing = false;

// Sends a `correct` or an `undo` event, whose detail has the `entries` that changed and whether those are `complete`.
export const changes = new EventTarget();

export const secondsSince = (start) => Math.min((performance.now() - start) / 1000, MOST_SECONDS);

export function showProgress(progress = lastProgress) {
  lastProgress = progress;
  const { corrections, seconds, repaired } = progress ?? {};
  const hasShare = repaired >= LEAST_SHARE;
  const textContent = corrections ? say(hasShare ? "progress" : "timeSpent", { time: clock(seconds), share: percent(repaired) }) : "";
  Object.assign(document.querySelector("#progress"), { textContent, title: hasShare ? say("progressMeans") : "" });
}

function publish(kind, { correction, entries, complete, progress }) {
  report();
  for (const { before, after } of correction.renamings) {
    for (const follow of [moveDrafts, followName]) follow(...(kind === "undo" ? [after, before] : [before, after]));
  }
  showProgress(progress);
  changes.dispatchEvent(new CustomEvent(kind, { detail: { entries, complete } }));
}

// Posts a change, and once more if its answer is lost. The server knows a repeat by its name, and answers as it first did.
async function send(path, { seconds, ...body }) {
  const content = JSON.stringify([path, body]);
  if (!unanswered.has(content)) unanswered.set(content, randomName());
  const attempt = () => post(path, { ...body, seconds, id: unanswered.get(content) });
  try {
    const answer = await attempt().catch((error) => (error.status ? Promise.reject(error) : attempt()));
    unanswered.clear();
    return answer;
  } catch (error) {
    throw error.status ? error : Object.assign(error, { code: "unanswered" });
  }
}

// Makes a correction of any kind, announces it with the given message and any count of its own, and returns the server's answer.
export async function change(path, body, news = "saved", count) {
  announce("saving");
  const answer = await patiently(send(path, body)).finally(() => announce());
  const { number } = answer.correction;
  if (!made.includes(number)) made.push(number);
  publish("correct", answer);
  announce(news, { count: count ?? answer.correction.count }, { label: "undo", run: () => undo(number) });
  return answer;
}

// Writes each place's `replacement`, in one correction.
export function correctPlaces(places, since) {
  const edits = places.map(({ recording, segment, version, start, end, text, replacement }) => ({ recording, segment, version, start, end, text, replacement }));
  return change("correct", { edits, seconds: secondsSince(since) }, "placesChanged", edits.length);
}

const inHistory = (label, correction) => ({ label, run: () => (location.hash = viewLink("history", { correction })) });

export async function undo(correction = made.at(-1)) {
  if (undoing) return;
  if (!correction) return announce("nothingToUndo", {}, inHistory("history"));
  undoing = true;
  try {
    publish("undo", await patiently(send("undo", { correction })));
    if (made.includes(correction)) made.splice(made.indexOf(correction), 1);
    announce("wasUndone");
  } catch (error) {
    if (error.code !== "undo-blocked") return explain(error);
    const { later, before, after } = error.facts;
    report(made.includes(later) ? "undoBlockedByYou" : "undoBlocked", { before: before || "[…]", after: after || "[…]" }, inHistory("showIt", later));
  } finally {
    undoing = false;
  }
}
