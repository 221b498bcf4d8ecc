// The view of a whole recording. Every segment is there as plain text; only those near the screen get their words and marks.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { changes, explain, get, percent } from "./client.js";
import { editor, textOf } from "./editor.js";
import { profile } from "./overview.js";
import { isPlaying, pause, play, player } from "./player.js";
import { speakerLabel, turnsOf, wordsOf } from "./speakers.js";

const RUN_UP = 0.15;
const LINGER = 30; // words may be typed this many seconds past the end of a segment
const AT_ONCE = 200;

export async function recording(view, { name, time = 0, segment }) {
  const { recording: about, lines } = await get("recording", { name });
  const rows = new Map(lines.map((line) => [line.segment, el("li", { tabIndex: -1, line }, el("small", {}, clock(line.start)), el("p", {}, line.text || "[…]"))]));
  const rowAt = (moment) => {
    const begun = lines.filter((line) => line.start <= moment + 0.01); // segments from separate channels may overlap
    return rows.get((begun.findLast((line) => moment <= line.end) ?? begun.at(-1) ?? lines[0])?.segment);
  };
  const listen = (from) => about.audio && play(name, from - RUN_UP);
  let spoken;

  function draw(entry) {
    const row = rows.get(entry.segment);
    if (!row || row.querySelector(".editor")) return;
    row.entry = entry;
    row.className = entry.checked.length ? "checked" : entry.indexability < 0.7 ? "weak" : "";
    const spans = (words) => words.flatMap((word) => [el(word.doubtful ? "span.marked" : "span", { word }, word.text), " "]);
    const turns = turnsOf(wordsOf(entry)).map((turn) => el("p", {}, speakerLabel(turn), turn.speaker && " ", spans(turn.words)));
    row.replaceChildren(
      el("small", {}, clock(entry.start), el("b", { title: say("findable") }, percent(entry.indexability), entry.checked.length > 0 && " ✓")),
      el("div.said", { lang: entry.language }, turns.length ? turns : el("p", {}, "[…]")),
      el("button.small", { tabIndex: -1, onclick: () => edit(row) }, say("edit")));
  }

  async function edit(row) {
    const number = row.line.segment;
    const [{ entries: [entry] }, { original }] = await Promise.all([get("segments", { number }), get("history", { segment: number })]);
    async function done() {
      const { entries } = await get("segments", { number });
      node.remove();
      draw(entries[0]);
      row.focus();
    }
    const passage = { ...entry, words: undefined, utterances: undefined, text: textOf(entry.words) };
    const { node, begin } = editor({ passage, words: wordsOf(entry), language: entry.language, audible: about.audio, leaving: "cancel", done });
    if (original !== passage.text) node.append(el("p.hint", {}, say("original", { text: original || "[…]" })));
    row.replaceChildren(el("small", {}, clock(entry.start)), node);
    begin();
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

  function follow({ detail }) {
    const heard = detail.name === name ? lines.filter((line) => line.start <= detail.time && detail.time <= line.end + LINGER) : [];
    const begun = heard.flatMap((line) => [...rows.get(line.segment).querySelectorAll("p > span")]).filter(({ word }) => word?.start <= detail.time);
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
    if (near.length) get("segments", { number: near.map((row) => row.line.segment) }).then(({ entries }) => entries.forEach(draw), explain);
  }, { rootMargin: "600px" });

  const onclick = ({ target }) => target.word && getSelection().isCollapsed && listen(target.word.start);
  const shown = view.show(
    el("div.heading", {},
      el("div", {}, el("h1", {}, name), el("p.totals", {}, [clock(about.seconds), `${say("findable")} ${percent(about.indexability)}`, !about.audio && say("noAudio")].filter(Boolean).join(" · "))),
      profile(about)),
    el("p.hint", {}, say("recordingKeys"), " · ", el("a", { href: `#/search?${new URLSearchParams({ recording: name })}` }, say("searchIn"))),
    el("ol.lines", { onkeydown, onclick }, [...rows.values()]));
  if (!shown) return;
  rows.forEach((row) => watcher.observe(row));
  view.signal.onabort = () => watcher.disconnect();
  player.addEventListener("time", follow, { signal: view.signal });
  for (const kind of ["correct", "undo"]) changes.addEventListener(kind, ({ detail }) => detail.forEach(draw), { signal: view.signal });
  const first = rows.get(Number(segment)) ?? rowAt(Number(time));
  if (first) first.tabIndex = 0;
  first?.focus({ preventScroll: true });
  if (Number(time)) first?.scrollIntoView({ block: "center" });
}
