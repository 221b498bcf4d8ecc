// The participant's link with the server. Whatever it has not acknowledged stays in the browser, and is sent again.
import { ask, linkToken, recall, remember } from "../shared/page.js";
import { tell } from "../shared/wording.js";

const [KEY, DRAFT, ERASING, TAB] = ["key", "draft", "erasing", "tab"].map((name) => `earmark-study-${name}`);
const [RETRY_MS, PATIENCE_MS] = [1000, 8000];
const token = linkToken("earmark-study-token");
const problem = document.querySelector("#problem");
const random = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const never = new Promise(() => {});
const tab = random();

remember(TAB, tab); // The newest tab takes over, so that two never write over each other.
let key = recall(KEY) ?? "";
let draft = recall(DRAFT);
let erasing = recall(ERASING);
let sending;

export const isErasing = () => erasing;
export const isElsewhere = () => (recall(TAB) ?? tab) !== tab;

// Returns the server's answer, however long that takes, or null for a draft that is out of date.
// The request is abandoned, and never returns, if another tab takes over or the participant withdraws.
async function send(path, body) {
  const owner = key;
  const wanted = () => !isElsewhere() && key === owner && (!erasing || path === "withdraw");
  while (wanted()) {
    const stalled = pause(PATIENCE_MS).then(() => new Error());
    const answer = await Promise.race([ask(path, { token }, { key, ...body }).catch((error) => error), stalled]);
    if (!wanted()) break;
    const done = !(answer instanceof Error) || answer.status === 409;
    tell(problem, done ? "" : answer.status === 403 ? "refused" : `${answer.status === 400 ? "unsaved" : "offline"}${erasing ? "Erasing" : ""}`);
    if (done) return answer instanceof Error ? null : answer;
    await pause(RETRY_MS);
  }
  return never;
}

async function sendDrafts() {
  while (draft) {
    const sent = draft;
    await send("save", sent);
    if (draft === sent) remember(DRAFT, (draft = null));
  }
}

const flush = () => (sending ??= sendDrafts().finally(() => (sending = null)));

export function save(answers) {
  remember(DRAFT, (draft = { key, ...answers }));
  flush();
}

// Takes a step once every answer is saved, and returns the participant's new state.
export async function request(path, body) {
  await flush();
  return send(path, body);
}

export async function join(hearing) {
  remember(KEY, (key = random()));
  await request("join", { consent: true, hearing });
  return request("state");
}

export function forget() {
  key = "";
  sending = draft = erasing = null;
  for (const name of [KEY, DRAFT, ERASING]) remember(name, null);
}

// Erases the participant's answers. If the page is closed first, it goes on when it is next opened.
export async function erase() {
  remember(ERASING, (erasing = true));
  remember(DRAFT, (draft = null));
  const state = await send("withdraw");
  forget();
  return state;
}

addEventListener("beforeunload", (event) => problem.textContent && (draft || erasing) && !isElsewhere() && event.preventDefault());
