// The view of the correction queue, which shows one passage at a time among the words around it.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { changes, get, linkTo } from "./client.js";
import { editor, textOf, within } from "./editor.js";
import { speakerLabel, turnsOf, wordsOf } from "./speakers.js";

const MOST_SKIPPED = 200;
const CONTEXT = 16;
let skipped = [];

export async function queue(view) {
  const { items: [item, ...later], entry, around, audio } = await get("queue", { skipped });
  changes.addEventListener("undo", view.reload, { signal: view.signal });
  if (!item) {
    const again = () => view.reload((skipped = []));
    return view.show(el("h1", {}, say("queueDone")), skipped.length > 0 && el("button", { onclick: again }, say("unskip")));
  }
  const middle = (word) => (word.start + word.end) / 2;
  const words = wordsOf(entry);
  const before = [...wordsOf(around[0]), ...words.filter((word) => middle(word) < item.start)].slice(-CONTEXT);
  const after = [...words.filter((word) => middle(word) > item.end), ...wordsOf(around[1])].slice(0, CONTEXT);

  function done(saved) {
    if (!saved) skipped = [...skipped, `${item.segment}:${Math.round(1000 * item.start)}`].slice(-MOST_SKIPPED);
    return view.reload();
  }

  const { node, begin } = editor({
    passage: item, words: within(words, item), doubts: item.doubts, language: entry.language, audible: audio, leaving: "skip", done,
  });
  const labelled = (near) => turnsOf(near).flatMap((turn) => [speakerLabel(turn), ` ${textOf(turn.words)} `]);
  const context = (...parts) => el("p.context", { lang: entry.language }, ...parts);
  node.querySelector(".field").before(context(before.length > 0 && "… ", labelled(before)));
  node.querySelector(".field").after(context(labelled(after), after.length > 0 && "…"));
  const place = (other) => `${other.recording} · ${clock(other.start)}`;
  view.show(
    el("section.card", {},
      el("div.heading", {},
        el("h1", {}, el("a", { href: linkTo(item.recording, item.start, item.segment) }, place(item))),
        el("p.reason", {}, say(item.reason), !audio && ` · ${say("noAudio")}`)),
      node),
    later.length > 0 && el("section.later", {}, el("h2", {}, say("upNext")),
      el("ol", {}, later.map((other) => el("li", {}, el("small", {}, place(other)), el("span", {}, other.text || "[…]"))))),
  ) && begin();
}
