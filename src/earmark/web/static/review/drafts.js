// Text that the user has typed and not saved. The browser stores it at every key, apart for each archive.
import { el, recall, remember } from "../shared/page.js";
import { get, token } from "./client.js";

// The archive's identity stays the same when it is moved, unlike the link's token, under which the last answer is kept.
const IDENTITY = `earmark-archive ${token}`;
const identity = await get("about").then((about) => about.identity, () => recall(IDENTITY));
remember(IDENTITY, identity ?? null);

const PREFIX = `earmark-draft ${identity ?? token} `;
const unstored = new Map(); // what the browser refused to store, which lasts only as long as the page

// Sends a `change` event whenever a draft is kept or dropped, in this tab or another.
export const drafts = new EventTarget();
const notify = () => drafts.dispatchEvent(new Event("change"));

const read = (name) => unstored.get(PREFIX + name) ?? recall(PREFIX + name);

function write(name, value) {
  unstored.delete(PREFIX + name);
  remember(PREFIX + name, value);
  if (JSON.stringify(recall(PREFIX + name)) !== JSON.stringify(value)) unstored.set(PREFIX + name, value);
  notify();
}

function names() {
  try {
    return [...Object.keys(localStorage), ...unstored.keys()];
  } catch {
    return [...unstored.keys()];
  }
}

// A passage is known by its place and not by its segment, whose number changes when its file is added again.
const nameOf = ({ recording, start, end }) => `passage ${JSON.stringify([recording, start, end])}`;

// A draft holds all that its editor needs, so that it can be opened even without the server.
export const draftOf = (passage) => read(nameOf(passage));
export const keepDraft = (draft) => write(nameOf(draft.passage), draft);
export const dropDraft = (passage) => write(nameOf(passage), null);

const draftNames = () => [...new Set(names())].filter((name) => name.startsWith(`${PREFIX}passage `));
export const draftCount = () => draftNames().length;

export function allDrafts(recording) {
  const found = draftNames().map((name) => read(name.slice(PREFIX.length))).filter((draft) => draft && (!recording || draft.passage.recording === recording));
  return found.sort(({ passage: a }, { passage: b }) => a.recording.localeCompare(b.recording) || a.start - b.start);
}

export function moveDrafts(from, recording) {
  for (const draft of allDrafts(from)) {
    keepDraft({ ...draft, passage: { ...draft.passage, recording } });
    dropDraft(draft.passage);
  }
}

// Makes a form's field that keeps its value under `name`, until `forget` is called with the start of that name.
export function keptField(name, tag, properties, ...children) {
  const field = el(tag, properties, ...children);
  const property = field.type === "checkbox" ? "checked" : "value";
  field[property] = read(`field ${name}`) ?? field[property];
  field.addEventListener("input", () => write(`field ${name}`, field[property]));
  return field;
}

export function forget(start) {
  for (const name of names()) if (name.startsWith(`${PREFIX}field ${start}`)) write(name.slice(PREFIX.length), null);
}

addEventListener("storage", notify);
addEventListener("beforeunload", (event) => unstored.size > 0 && event.preventDefault());
