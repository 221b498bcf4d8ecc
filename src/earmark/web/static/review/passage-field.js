// The text field of a passage. A field cannot show marks, so it lies over a copy of its text that does.
// Each speaker's turn is a line of the field, and the copy has the speakers' names in its margin.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { keysHint } from "./display.js";
import { nameOf, speakerLabel, textOf, turnsOf } from "./turns.js";

const parts = (text) => text.match(/^([^\p{L}\p{N}]*)(.*?)([^\p{L}\p{N}\p{M}%]*)$/su).slice(1);

// Returns the field's state for these words: its `text`, and a spot for each word that is doubtful or has alternatives.
export function stateOf(words, doubts = []) {
  let offset = 0;
  const spots = words.flatMap((word) => {
    const [opening, body] = parts(word.text);
    const start = offset + opening.length;
    offset += word.text.length + 1;
    const doubtful = word.doubtful || doubts.some((doubt) => doubt.split(" ").includes(body));
    const options = [...new Set([body, ...word.alternatives.map((other) => parts(other.text)[1])])];
    return body && (doubtful || options.length > 1) ? [{ start, end: start + body.length, doubtful, options, chosen: 0 }] : [];
  });
  return { text: turnsOf(words).map((turn) => textOf(turn.words)).join("\n"), spots };
}

const movedAfter = (spots, place, by) => spots.map((spot) => (spot.start > place ? { ...spot, start: spot.start + by, end: spot.end + by } : spot));

// Returns the state after typing has made this text. A spot that the typing touched is dropped, and those after it move.
function retyped({ text: old, spots }, text) {
  let first = 0;
  let last = 0;
  while (first < old.length && old[first] === text[first]) first++;
  while (last < Math.min(old.length, text.length) - first && old.at(-1 - last) === text.at(-1 - last)) last++;
  const untouched = spots.filter((spot) => spot.end < first || spot.start > old.length - last);
  return { text, spots: movedAfter(untouched, first, text.length - old.length) };
}

function withOption({ text, spots }, spot, chosen) {
  const option = spot.options[chosen];
  const others = spots.map((other) => (other === spot ? { ...spot, chosen, end: spot.start + option.length } : other));
  return { text: text.slice(0, spot.start) + option + text.slice(spot.end), spots: movedAfter(others, spot.start, option.length - (spot.end - spot.start)) };
}

// `states` are the steps that Ctrl+Z goes back through, of which the last is shown. The field keeps these itself,
// since a browser's own undo knows nothing of marks, chosen alternatives or drafts.
export function passageField({ words, language, states, changed }) {
  const turns = turnsOf(words);
  const names = turns.filter((turn) => turn.speaker).map(nameOf);
  const past = [...states];
  const future = [];
  let state = past.pop();
  let typingAt; // where the last character was typed, so that a word is undone in one step
  const field = el("textarea", { value: state.text, lang: language, placeholder: say("emptyPassage"), rows: 1, maxLength: 5000, spellcheck: false, ariaLabel: say("text") });
  if (names.length) field.ariaDescription = names.join(", ");
  const copy = el("div", { ariaHidden: "true", lang: language });
  const choices = el("p.choices");

  const current = () => state.spots.find((spot) => spot.start <= field.selectionStart && field.selectionEnd <= spot.end);

  function drawCopy() {
    const lines = state.text.split("\n");
    let at = 0;
    copy.replaceChildren(...lines.map((line, place) => {
      const end = at + line.length;
      const own = state.spots.filter((spot) => spot.doubtful && at <= spot.start && spot.start < end);
      const marks = own.flatMap((spot) => [state.text.slice(at, spot.start), el("span.marked", { start: spot.start }, state.text.slice(spot.start, (at = spot.end)))]);
      const rest = `${state.text.slice(at, end)} `;
      at = end + 1;
      return el("div", {}, lines.length === turns.length && speakerLabel(turns[place]), marks, rest);
    }));
  }

  function drawChoices() {
    const spot = current();
    const options = spot?.options.length > 1 ? spot.options : [];
    const buttons = options.map((text, place) =>
      el("button.small", { tabIndex: -1, ariaPressed: `${place === spot.chosen}`, onmousedown: (event) => event.preventDefault(), onclick: () => choose(spot, place) }, text || say("noWord")));
    choices.replaceChildren(...(buttons.length ? [say("alternatives"), ...buttons] : [keysHint("editorKeys")]));
  }

  function select({ start, end }) {
    field.setSelectionRange(start, end);
    [...copy.querySelectorAll(".marked")].find((mark) => mark.start === start)?.scrollIntoView({ block: "nearest" });
    drawChoices();
  }

  const noteSelection = () => (state = { ...state, selection: { start: field.selectionStart, end: field.selectionEnd } });

  function show(next) {
    state = next;
    typingAt = undefined;
    if (field.value !== state.text) field.value = state.text;
    if (state.selection) field.setSelectionRange(state.selection.start, state.selection.end);
    drawCopy();
    drawChoices();
    changed(state);
  }

  function replace(next) {
    past.push(noteSelection());
    future.length = 0;
    show(next);
  }

  function reset(next) {
    past.length = future.length = 0;
    show(next);
  }

  function choose(spot, place) {
    replace({ ...withOption(state, spot, place), selection: { start: spot.start, end: spot.start + spot.options[place].length } });
  }

  function travel(from, to) {
    if (!from.length) return;
    to.push(noteSelection());
    show(from.pop());
  }

  function action({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    const spot = current();
    const marked = state.spots.filter((other) => other.doubtful);
    const following = shiftKey ? marked.findLast((other) => other.end < field.selectionStart) : marked.find((other) => other.end > field.selectionEnd);
    const by = { ArrowDown: 1, ArrowUp: -1 }[key];
    const command = (ctrlKey || metaKey) && !altKey && key.toLowerCase();
    if (key === "Tab" && following) return () => select(following);
    if (by && !shiftKey && spot?.options.length > 1) return () => choose(spot, (spot.chosen + by + spot.options.length) % spot.options.length);
    if (command === "y" || (command === "z" && shiftKey)) return () => travel(future, past);
    if (command === "z" && past.length) return () => travel(past, future);
  }

  field.onkeydown = (event) => {
    const act = !event.isComposing && action(event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  };
  field.onbeforeinput = (event) => {
    const way = { historyUndo: [past, future], historyRedo: [future, past] }[event.inputType]; // from a menu, or a phone's gesture
    if (!way) return noteSelection();
    event.preventDefault();
    travel(...way);
  };
  field.oninput = ({ inputType, data }) => {
    const goesOn = inputType === "insertCompositionText" ? typingAt !== undefined : inputType === "insertText" && data !== " " && state.selection?.start === typingAt;
    if (!goesOn) past.push(state);
    future.length = 0;
    show(retyped(state, field.value));
    typingAt = field.selectionEnd;
  };
  field.onkeyup = field.onclick = drawChoices;

  function focus() {
    select(state.selection ?? (past.length ? { start: state.text.length, end: state.text.length } : state.spots.find((spot) => spot.doubtful) ?? { start: 0, end: 0 }));
    field.focus(); // this scrolls to the selection
  }

  drawCopy();
  drawChoices();
  const node = el(names.length ? "div.field.turns" : "div.field", {}, copy, field);
  return { node, choices, focus, replace, reset, state: () => state };
}
