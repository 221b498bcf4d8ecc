// The editor of one passage. A text field cannot show marks, so it lies over a copy of its text that does.
// Each speaker's turn is a line of the field, and the copy has the speakers' names in its margin.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { correct, explain, get, report, undo } from "./client.js";
import { offer } from "./offers.js";
import { isPlaying, pause, play } from "./player.js";
import { nameOf, speakerLabel, turnsOf } from "./speakers.js";

const LEAD_SECONDS = 1; // how much is played before the passage
const TAIL_SECONDS = 0.5;

export const within = (words, { start, end }) => words.filter((word) => start <= (word.start + word.end) / 2 && (word.start + word.end) / 2 <= end);
export const textOf = (words) => words.map((word) => word.text).join(" ");
const parts = (text) => text.match(/^([^\p{L}\p{N}]*)(.*?)([^\p{L}\p{N}\p{M}%]*)$/su).slice(1);

// Returns a spot for each word that is doubtful or has alternatives: its place in the text, and what else it may be.
function spotsOf(words, doubts) {
  let offset = 0;
  return words.flatMap((word) => {
    const [opening, body] = parts(word.text);
    const start = offset + opening.length;
    offset += word.text.length + 1;
    const doubtful = word.doubtful || doubts.some((doubt) => doubt.split(" ").includes(body));
    const options = [...new Set([body, ...word.alternatives.map((other) => parts(other.text)[1])])];
    return body && (doubtful || options.length > 1) ? [{ start, end: start + body.length, doubtful, options, chosen: 0 }] : [];
  });
}

// `leaving` labels the button that leaves without saving. `done` is called with whether the passage was saved.
export function editor({ passage, words, doubts = [], language, audible, leaving, done }) {
  const since = performance.now();
  const turns = turnsOf(words);
  const names = turns.filter((turn) => turn.speaker).map(nameOf);
  const value = turns.map((turn) => textOf(turn.words)).join("\n");
  const field = el("textarea", { value, lang: language, rows: 1, maxLength: 5000, spellcheck: false, ariaLabel: say("text") });
  if (names.length) field.ariaDescription = names.join(", ");
  const copy = el("div", { ariaHidden: "true", lang: language });
  const choices = el("p.choices");
  const key = (name) => el("kbd", {}, say(name));
  const label = el("span");
  let spots = spotsOf(words, doubts);
  let known = field.value;
  let busy = false;

  const current = () => spots.find((spot) => spot.start <= field.selectionStart && field.selectionEnd <= spot.end);
  const typed = () => field.value.trim().replace(/[ \n\t]+/g, " ");

  function drawCopy() {
    const lines = known.split("\n");
    let at = 0;
    copy.replaceChildren(...lines.map((line, place) => {
      const end = at + line.length;
      const own = spots.filter((spot) => spot.doubtful && at <= spot.start && spot.start < end);
      const marks = own.flatMap((spot) => [known.slice(at, spot.start), el("span.marked", {}, known.slice(spot.start, (at = spot.end)))]);
      const rest = `${known.slice(at, end)} `;
      at = end + 1;
      return el("div", {}, lines.length === turns.length && speakerLabel(turns[place]), marks, rest);
    }));
  }

  function draw() {
    drawCopy();
    label.textContent = say(typed() === passage.text ? "confirm" : "save");
    const spot = current();
    const options = spot?.options.length > 1 ? spot.options : [];
    const buttons = options.map((text, place) =>
      el("button.small", { tabIndex: -1, ariaPressed: `${place === spot.chosen}`, onmousedown: (event) => event.preventDefault(), onclick: () => choose(spot, place) }, text || say("noWord")));
    choices.replaceChildren(...(buttons.length ? [say("alternatives"), ...buttons] : [say("editorKeys")]));
  }

  // A spot that typing touches is dropped, and those after it move.
  function edited() {
    const now = field.value;
    let first = 0;
    let last = 0;
    while (first < known.length && known[first] === now[first]) first++;
    while (last < Math.min(known.length, now.length) - first && known.at(-1 - last) === now.at(-1 - last)) last++;
    spots = spots.filter((spot) => spot.end < first || spot.start > known.length - last);
    moveAfter(first, now.length - known.length);
  }

  function moveAfter(place, by) {
    for (const spot of spots) if (spot.start > place) Object.assign(spot, { start: spot.start + by, end: spot.end + by });
    known = field.value;
    draw();
  }

  function choose(spot, place) {
    field.setRangeText(spot.options[place], spot.start, spot.end, "select");
    Object.assign(spot, { chosen: place, end: spot.start + spot.options[place].length });
    moveAfter(spot.start, field.value.length - known.length);
  }

  function select(spot) {
    field.setSelectionRange(spot.start, spot.end);
    draw();
  }

  const listen = () => audible && play(passage.recording, passage.start - LEAD_SECONDS, passage.end + TAIL_SECONDS);

  async function save() {
    if (busy) return;
    busy = true;
    try {
      const correction = await correct([{ ...passage, replacement: field.value }], since);
      pause();
      if (typed() !== passage.text) await offer(correction);
      await done(true);
    } catch (error) {
      if (error.status !== 409) return explain(error);
      const [entry] = (await get("segments", { number: passage.segment }).catch(() => ({ entries: [] }))).entries;
      if (!entry) return report(say("readAnew"));
      passage = { ...passage, version: entry.version, text: textOf(within(entry.words, passage)) };
      report(say("conflict", passage));
      draw();
    } finally {
      busy = false;
    }
  }

  function action({ key, shiftKey, ctrlKey, metaKey }) {
    const spot = current();
    const marked = spots.filter((other) => other.doubtful);
    const following = shiftKey ? marked.findLast((other) => other.end < field.selectionStart) : marked.find((other) => other.end > field.selectionEnd);
    const by = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (key === "Enter") return shiftKey ? () => done(false) : save;
    if (key === "Escape") return isPlaying() ? pause : listen;
    if (key === "Tab" && following) return () => select(following);
    if (by && !shiftKey && spot?.options.length > 1) return () => choose(spot, (spot.chosen + by + spot.options.length) % spot.options.length);
    if (key.toLowerCase() === "z" && (ctrlKey || metaKey) && !shiftKey && field.value.replaceAll("\n", " ") === passage.text) return () => undo();
  }

  field.onkeydown = (event) => {
    const act = !event.isComposing && action(event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) act(); // a key held down must not confirm passages that nobody has heard
  };
  field.oninput = edited;
  field.onkeyup = field.onclick = draw;

  const node = el("div.editor", {}, el(names.length ? "div.field.turns" : "div.field", {}, copy, field), choices,
    el("div.row", {},
      el("button.primary", { onclick: save }, label, key("enter")),
      audible && el("button", { onclick: listen }, say("replay"), key("escape")),
      el("button", { onclick: () => done(false) }, say(leaving), key("shiftEnter"))));

  function begin() {
    if (document.activeElement.id === "query") return draw(); // the user has moved on to the search box
    field.focus();
    select(spots.find((spot) => spot.doubtful) ?? { start: 0, end: 0 });
    listen();
  }
  return { node, begin };
}
