// The recordings that the server is adding. The page asks after them for as long as any is unfinished, in every view.
import { el } from "../shared/page.js";
import { knows, say } from "../shared/wording.js";
import { get, post } from "./client.js";
import { linkTo, percent } from "./display.js";
import { announce, causeOf, explain } from "./messages.js";

const POLL_MILLISECONDS = 1000;
const MOST_LISTED = 30;
const ORDER = ["failed", "warned", "running", "waiting", "done"];
const UNUSED_TEXT = ["wrong-text", "partial-text", "own-text", "empty-text"];
const UNREAD = ["not-audio", "no-audio", "bad-transcript"];
const LASTING = [...UNUSED_TEXT, "text-has-corrections", "needs-audio", ...UNREAD]; // failures that another try would not mend
let known = [];
let answering = true;
let timer;

// Sends a `change` event with each answer, and an `added` event when the archive has a new recording.
export const jobs = new EventTarget();

const isUnfinished = ({ state }) => state === "waiting" || state === "running";
const standingOf = ({ state, warnings }) => (state === "done" && warnings.length ? "warned" : state);
const ready = () => known.filter((job) => standingOf(job) === "done");
export const jobCounts = () => ({ unfinished: known.filter(isUnfinished).length, failed: known.filter(({ state }) => state === "failed").length });

export function showJobs(latest) {
  const over = new Set(known.filter((job) => !isUnfinished(job)).map((job) => job.id));
  const ended = timer ? latest.filter((job) => !isUnfinished(job) && !over.has(job.id)) : [];
  known = latest;
  clearTimeout(timer);
  timer = setTimeout(() => known.some(isUnfinished) && pollJobs(), POLL_MILLISECONDS);
  jobs.dispatchEvent(new Event("change"));
  if (ended.some((job) => job.recordings.length)) jobs.dispatchEvent(new Event("added"));
  const last = ended.at(-1);
  if (last && document.querySelector(".jobs")) announce({ done: "jobReady", warned: "jobWarned", failed: "jobFailed" }[standingOf(last)], { name: last.files.join(", ") });
}

export async function pollJobs() {
  const before = known;
  const answer = await get("jobs").catch(() => null);
  answering = Boolean(answer);
  if (known === before) showJobs(answer?.jobs ?? known); // otherwise a later answer has overtaken this one
}

const act = (action, job) => post(`jobs/${action}`, { job: job.id }).then((answer) => showJobs(answer.jobs), (error) => pollJobs(explain(error)));

async function dismissFinished() {
  for (const job of ready()) await act("dismiss", job);
}

const sentenceOf = (problem) => say(...causeOf({ ...problem, status: 400, message: problem.error }));

function warning(one) {
  const text = knows(`error-${one.code}`) ? sentenceOf(one) : say("warning", { cause: one.error });
  return el("p.trouble", {}, text, UNUSED_TEXT.includes(one.code) && ` ${say("hasOwnText")}`);
}

function row(job) {
  const name = job.files.join(", ");
  const button = (action, label) => el("button.small", { onclick: ({ detail: clicks }) => clicks < 2 && act(action, job), ariaLabel: `${say(label)}, ${name}` }, say(label));
  const links = job.recordings.slice(0, 5).flatMap((recording) => [el("a", { href: linkTo(recording) }, say("openRecording", { name: recording })), " "]);
  const cause = job.failure && sentenceOf(job.failure);
  const mayMend = job.failure && !LASTING.includes(job.failure.code);
  return el(`li.${job.state}`, { tabIndex: -1 },
    el("div", {}, el("b", {}, name), el("p", {}, cause ? el("span.trouble", {}, cause) : el("span.state"), " ", links),
      job.state === "running" && el("progress", { ariaLabel: name }),
      job.warnings.map(warning),
      (mayMend || UNREAD.includes(job.failure?.code)) && !cause.includes(job.failure.error) && el("details", {}, el("summary", {}, say("details")), el("p", { lang: "en" }, job.failure.error))),
    el("div.row", {}, isUnfinished(job) ? button("cancel", "stop") : [mayMend && button("retry", "retry"), button("dismiss", "dismiss")]));
}

function showState(node, job) {
  const { state, progress } = job;
  const [text, bar] = [node.querySelector(".state"), node.querySelector("progress")];
  const key = state === "running" && progress === null ? "job-starting" : `job-${standingOf(job)}`;
  if (text) text.textContent = say(answering || state === "done" ? key : "job-waiting", { share: percent(progress) });
  if (bar) bar.hidden = !answering;
  if (bar && progress !== null) bar.value = progress;
}

// Returns the list of jobs, which keeps itself up to date. A row is drawn again only when its state changes, so as to keep the focus.
export function jobList(view) {
  const [list, note] = [el("ul"), el("p.hint")];
  const clear = el("button.plain", { onclick: dismissFinished }, say("dismissFinished"));
  const node = el("section.jobs", {}, el("div.heading", {}, el("h2", {}, say("jobs")), clear), list, note);
  const rows = new Map();

  function draw() {
    const hadFocus = node.contains(document.activeElement);
    const listed = new Set(ORDER.flatMap((state) => known.filter((job) => standingOf(job) === state)).slice(0, MOST_LISTED));
    const wanted = known.filter((job) => listed.has(job)).map((job) => {
      if (!rows.get(job.id)?.classList.contains(job.state)) rows.set(job.id, row(job));
      showState(rows.get(job.id), job);
      return rows.get(job.id);
    });
    for (const old of [...list.children]) if (!wanted.includes(old)) old.remove();
    wanted.forEach((one, at) => list.children[at] === one || list.insertBefore(one, list.children[at] ?? null));
    const more = known.length > MOST_LISTED ? `${say("andMore", { count: known.length - MOST_LISTED })}. ` : "";
    note.textContent = more + (known.some(isUnfinished) ? say(answering ? "comeBackLater" : "jobsUnanswered") : "");
    note.classList.toggle("trouble", !answering);
    clear.hidden = ready().length < 2;
    node.hidden = !known.length;
    if (hadFocus && !node.contains(document.activeElement)) view.focus();
  }

  jobs.addEventListener("change", draw, { signal: view.signal });
  draw();
  return node;
}
