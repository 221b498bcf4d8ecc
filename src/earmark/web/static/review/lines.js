// A recording's segments. Each is there as plain text, and only those near the screen get their words and marks.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { percent } from "./display.js";
import { allDrafts, draftOf } from "./drafts.js";
import { editor } from "./editor.js";
import { explain } from "./messages.js";
import { cue, isPlaying, pause, play, player } from "./player.js";
import { reassign } from "./reassign.js";
import { isWithin, speakerLabel, textOf, turnsOf, wordsOf } from "./turns.js";

const RUN_UP = 0.15;
const LINGER = 30; // words may be typed this many seconds past the end of a segment
const AT_ONCE = 200;

const wordSpans = (row) => [...row.querySelectorAll(".said span")];

function selectedWords(row) {
  const selection = getSelection();
  return selection.isCollapsed ? [] : wordSpans(row).filter((span) => selection.containsNode(span.firstChild, true)).map((span) => span.word);
}

// Returns a segment's turns. Words that someone vouched for are told apart, unless all of them are.
function said(entry) {
  const isVouched = (word) => entry.checked_share < 1 && entry.checked.some((stretch) => isWithin(word, ...stretch));
  const span = (word) => el(isVouched(word) ? "span.vouched" : word.doubtful ? "span.marked" : "span", { word }, word.text);
  const turns = turnsOf(wordsOf(entry)).map((turn) => el("p", { turn }, speakerLabel(turn), turn.speaker && " ", turn.words.flatMap((word) => [span(word), " "])));
  return el("div.said", { lang: entry.language }, turns.length ? turns : el("p", {}, "[…]"));
}

function margin({ start, indexability, checked_share: share }) {
  const checked = share > 0 && el("b", {}, share === 1 ? `✓ ${say("checked")}` : say("partlyChecked"));
  return el("small", {}, clock(start), checked || el("b", { title: say("findable") }, percent(indexability)));
}

export function segmentList(view, about, lines) {
  const { name } = about;
  const rows = new Map(lines.map((line) => [line.segment, el("li", { id: `segment-${line.segment}`, tabIndex: -1, line }, el("small", {}, clock(line.start)), el("p", {}, line.text || "[…]"))]));
  const listen = (from) => about.audio && play(name, from - RUN_UP);
  const load = async (own) => (await get("segments", { number: own.map((row) => row.line.segment) })).entries;
  let current; // the one row that Tab stops at
  let sought; // the words that a search found
  let spoken;

  function rowAt(moment) {
    const begun = lines.filter((line) => line.start <= moment + 0.01); // segments from separate channels may overlap
    return rows.get((begun.findLast((line) => moment <= line.end) ?? begun.at(-1) ?? lines[0])?.segment);
  }

  function makeCurrent(row) {
    const stops = (one) => (one ? [one, ...one.querySelectorAll(".buttons button")] : []);
    for (const stop of stops(current)) stop.tabIndex = -1;
    for (const stop of stops((current = row))) stop.tabIndex = 0;
  }

  function draw(entry) {
    const row = rows.get(entry.segment);
    if (!row || row.querySelector(".editor")) return;
    const hadFocus = row.contains(document.activeElement);
    const button = (key, onclick) => el("button.small", { tabIndex: row === current ? 0 : -1, onclick, onmousedown: (event) => event.preventDefault() }, say(key));
    row.entry = entry;
    row.className = entry.checked_share < 1 && entry.indexability < 0.7 ? "weak" : "";
    row.replaceChildren(margin(entry), said(entry),
      el(draftOf(entry) ? "div.buttons.drafted" : "div.buttons", {},
        button(draftOf(entry) ? "draft" : "edit", () => edit(row)), entry.words.length > 0 && button("whoSpeaks", () => changeSpeaker(row, selectedWords(row)))));
    if (row === sought?.row) wordSpans(row).filter(({ word }) => word.start >= sought.time - 0.002).slice(0, sought.words).forEach((span) => span.classList.add("sought"));
    if (hadFocus) row.focus({ preventScroll: true });
  }

  async function open(row) {
    const [[entry], { original }] = await Promise.all([load([row]), get("history", { segment: row.line.segment })]);
    if (row.querySelector(".editor") || view.signal.aborted) return;
    async function done() {
      const [latest] = await load([row]);
      node.remove();
      draw(latest);
      row.focus();
    }
    const passage = { ...entry, text: textOf(entry.words) };
    const { node, begin } = editor({ passage, words: wordsOf(entry), language: entry.language, audible: about.audio, changesOnly: true, leaving: "close", done });
    if (original !== passage.text) node.append(el("p.hint", {}, say("original", { text: original || "[…]" })));
    row.replaceChildren(el("small", {}, clock(entry.start)), node);
    return begin;
  }

  const edit = async (row) => (await open(row))?.();

  async function changeSpeaker(row, words, turn) {
    await reassign(about, row.entry, words, turn);
    row.focus({ preventScroll: true });
  }

  function onkeydown(event) {
    const row = event.target;
    const act = row.line && {
      ArrowDown: () => row.nextSibling?.focus(), ArrowUp: () => row.previousSibling?.focus(),
      Enter: () => edit(row), " ": () => (isPlaying() ? pause() : listen(row.line.start)),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  function onclick({ target }) {
    if (target.matches(".said .speaker")) changeSpeaker(target.closest("li"), [], target.parentNode.turn);
    else if (target.word && getSelection().isCollapsed) listen(target.word.start);
  }

  function follow({ detail }) {
    const heard = detail.name === name ? lines.filter((line) => line.start <= detail.time && detail.time <= line.end + LINGER) : [];
    const begun = heard.flatMap((line) => wordSpans(rows.get(line.segment))).filter(({ word }) => word.start <= detail.time);
    const now = begun.sort((a, b) => a.word.start - b.word.start).at(-1);
    if (now === spoken) return;
    const wasShown = spoken && spoken.getBoundingClientRect().top > 0 && spoken.getBoundingClientRect().top < innerHeight;
    spoken?.classList.remove("spoken");
    (spoken = now)?.classList.add("spoken");
    if (wasShown) now?.scrollIntoView({ block: "nearest" }); // follow the audio, unless the user has scrolled away
  }

  const watcher = new IntersectionObserver((seen) => {
    const near = seen.filter((row) => row.isIntersecting).slice(0, AT_ONCE).map((row) => row.target);
    near.forEach((row) => watcher.unobserve(row));
    if (near.length) load(near).then((entries) => entries.forEach(draw), explain);
  }, { rootMargin: "600px" });

  const redraw = () => rows.forEach((row) => watcher.observe(row));

  async function allEntries() {
    const [own, entries] = [[...rows.values()], []];
    while (own.length) entries.push(...(await load(own.splice(0, AT_ONCE))));
    return entries;
  }

  // Goes to the place that the address names, and opens the segments that have drafts.
  async function begin({ time, segment, words }) {
    const first = rows.get(segment) ?? rowAt(time);
    if (!first) return;
    view.signal.addEventListener("abort", () => watcher.disconnect());
    player.addEventListener("time", follow, { signal: view.signal });
    if (about.audio) cue(name, time);
    sought = words ? { row: first, time, words } : undefined;
    makeCurrent(document.activeElement.line ? document.activeElement : first);
    if (!view.returning) first.focus({ preventScroll: true });
    if (!view.returning && time) first.scrollIntoView({ block: "center" });
    redraw();
    if (sought && !view.returning) {
      (await load([first])).forEach(draw);
      first.querySelector(".sought")?.scrollIntoView({ block: "center" });
    }
    const drafted = allDrafts(name).flatMap(({ passage }) => lines.filter((line) => line.start === passage.start && line.end === passage.end));
    await Promise.all(drafted.map((line) => open(rows.get(line.segment))));
  }

  const node = el("ol.lines", { onkeydown, onclick }, [...rows.values()]);
  node.addEventListener("focusin", ({ target }) => makeCurrent(target.closest("li")));
  return { node, draw, redraw, allEntries, begin };
}
