// The editor of one passage, which keeps a draft of what is typed, and confirms only what the user has heard.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { change, changes, secondsSince, undo } from "./corrections.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { announce, explain, report } from "./messages.js";
import { offer } from "./offers.js";
import { passageField, stateOf } from "./passage-field.js";
import { hasPlayed, isPlaying, isUnplayable, pause, play, player } from "./player.js";
import { textOf, within } from "./turns.js";

const LEAD_SECONDS = 1; // how much is played before the passage
const TAIL_SECONDS = 0.5;
const SETTLE_MILLISECONDS = 700; // a key or a click that comes sooner was meant for what was there before

const flat = (text) => text.replace(/[ \n\t]+/g, " ").trim();

// With `changesOnly`, a correction vouches for the words that it changes and never for the others.
// `leaving` labels the button that leaves without saving. `done` is called with whether all of the passage is now checked.
// `rebased` is called with the passage's segment whenever the editor learns that it has changed.
export function editor({ passage: given, words, doubts, language, audible, changesOnly, leaving, done, rebased }) {
  const { recording, segment, version, start, end, text } = given;
  const since = performance.now();
  const draft = draftOf(given);
  let passage = { recording, segment, version, start, end, text };
  let stored = stateOf(words, doubts);
  let settled = false;
  let busy = false; // from the start of a save until the editor is done with
  let sending = false;

  const resumed = draft && flat(draft.state.text) !== text;
  const field = passageField({ words, language, states: resumed ? [stored, draft.state] : [stored], changed });
  const key = (name) => el("kbd", {}, say(name));
  const label = el("span");
  const accept = el("button.primary", { onclick: save }, label, key("enter"));
  const discard = el("button.plain", { onclick: revert }, say("discard"));
  const rival = el("p.notice", { role: "alert" });

  const typed = () => flat(field.state().text);
  const isEdited = () => typed() !== passage.text;
  const canPlay = () => audible && !isUnplayable(recording);
  const isHeard = () => !canPlay() || hasPlayed(recording, Math.max(start, 0), end);
  const listen = () => audible && play(recording, start - LEAD_SECONDS, end + TAIL_SECONDS);

  function draw() {
    label.textContent = say(sending ? "saving" : isEdited() ? "save" : "confirm");
    accept.ariaDisabled = `${busy || !settled || !(isEdited() || isHeard())}`;
    discard.hidden = !isEdited();
  }

  function keep() {
    if (isEdited()) keepDraft({ passage, words, language, audible, state: field.state() });
    else dropDraft(passage);
    draw();
  }

  function changed() {
    settled = true;
    keep();
  }

  function revert() {
    field.replace(stored);
    rival.replaceChildren();
    field.focus();
  }

  // Takes the passage as it now stands in the archive, and leaves the typed text alone.
  function rebase(entry) {
    words = within(entry, passage);
    stored = stateOf(words);
    passage = { ...passage, segment: entry.segment, version: entry.version, text: textOf(words) };
    rebased?.(entry);
  }

  const showRival = () => rival.replaceChildren(say("conflict", { text: passage.text || "[…]" }));

  async function recover(error) {
    if (error.code !== "passage-changed") return explain(error);
    rebase((await get("segments", { number: error.facts.segment })).entries[0]);
    keep();
    if (!isEdited()) return report("alreadySo");
    showRival();
    if (node.isConnected) rival.scrollIntoView({ block: "center" });
    else report("staleDraft");
  }

  async function submit() {
    const [edited, replacement] = [isEdited(), field.state().text];
    const edits = [{ ...passage, replacement }];
    const vouch = edited && (changesOnly || !isHeard()) ? "changes" : "passage";
    const news = !edited ? "wasConfirmed" : vouch === "changes" && !changesOnly ? "savedUnheard" : "saved";
    draw((sending = true));
    const { correction, entries } = await change("correct", { edits, vouch, seconds: secondsSince(since) }, news).finally(() => (sending = false));
    const typedSince = () => (draftOf(passage) ?? { state: field.state() }).state.text !== replacement;
    const later = typedSince() && (draftOf(passage)?.state ?? field.state()); // perhaps in another editor of this passage
    rebase(entries[0]);
    rival.replaceChildren();
    draw();
    if (later) {
      keepDraft({ passage, words, language, audible, state: later });
      return announce("savedEarlier");
    }
    dropDraft(passage);
    if (!node.isConnected) return;
    pause();
    if (edited) await offer(correction, () => node.isConnected && !typedSince());
    if (!typedSince()) await done(vouch === "passage");
  }

  async function save() {
    if (busy || !settled) return;
    if (!isEdited() && !isHeard()) {
      if (!isPlaying()) listen();
      return announce("listenFirst");
    }
    busy = true;
    await submit().catch(recover).finally(() => (busy = false));
    draw();
  }

  function action({ key, shiftKey, ctrlKey, metaKey, target }) {
    if (key === "Escape") return isPlaying() ? pause : listen;
    if (target.tagName !== "TEXTAREA") return;
    if (key === "Enter") return shiftKey ? () => leaving && done(false) : save;
    if (key.toLowerCase() === "z" && (ctrlKey || metaKey)) return () => undo();
  }

  function onkeydown(event) {
    const act = !event.isComposing && action(event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) act();
  }

  // Tab leaves the field for the first button, so that one is harmless: a typist who overshoots presses it with a space.
  const first = audible ? el("button", { onclick: listen }, say("replay"), key("escape")) : el("button", { ariaDisabled: "true" }, say("noAudio"));
  const node = el("div.editor", { onkeydown }, field.node, rival,
    el("div.actions", {}, field.choices,
      el("div.row", {}, first, accept, leaving && el("button", { onclick: () => done(false) }, say(leaving), key("shiftEnter")), discard)));

  function followUndo({ detail }) {
    const entry = detail.entries.find((one) => one.segment === passage.segment);
    if (!entry || isEdited()) return;
    rebase(entry);
    field.reset(stored);
  }

  for (const [source, kind, follow] of [[player, "time", draw], [changes, "undo", followUndo]]) {
    const whileShown = (event) => (node.isConnected ? follow(event) : source.removeEventListener(kind, whileShown));
    source.addEventListener(kind, whileShown);
  }
  setTimeout(() => draw((settled = true)), SETTLE_MILLISECONDS);
  if (resumed && draft.passage.text !== text) showRival();
  if (draft && !resumed) dropDraft(passage); // it was saved after all
  draw();

  function begin() {
    if (document.activeElement.id === "query") return; // the user has moved on to the search box
    field.focus();
    listen();
  }
  return { node, begin };
}
