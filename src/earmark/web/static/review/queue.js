// The view of the correction queue, which shows one passage at a time among the words around it.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { changes } from "./corrections.js";
import { linkTo, placeOf } from "./display.js";
import { editor } from "./editor.js";
import { middleOf, speakerLabel, textOf, turnsOf, within, wordsOf } from "./turns.js";

const MOST_SKIPPED = 200;
const CONTEXT = 16;
let skipped = [];

// An undone passage comes back, even if it was saved only in part and so counts as skipped.
changes.addEventListener("undo", ({ detail }) => (skipped = skipped.filter((key) => !detail.entries.some(({ segment }) => key.startsWith(`${segment}:`)))));

export async function queue(view) {
  const { items: [item, ...later], entry, around, audio } = await get("queue", { skipped });
  changes.addEventListener("undo", view.reload, { signal: view.signal });
  if (!item) {
    const again = () => view.reload((skipped = []));
    return view.show(el("h1", {}, say(skipped.length ? "onlySkipped" : "queueDone")), skipped.length > 0 && el("button", { onclick: again }, say("unskip")));
  }
  const [above, below] = [0, 1].map(() => el("p.context", { lang: entry.language }));
  const upcoming = later.map((other) => el("span", { other }, other.text || "[…]"));

  // Shows the words around the passage as its segment now has them.
  function rebased(now) {
    const words = wordsOf(now);
    const before = [...wordsOf(around[0]), ...words.filter((word) => middleOf(word) < item.start)].slice(-CONTEXT);
    const after = [...words.filter((word) => middleOf(word) > item.end), ...wordsOf(around[1])].slice(0, CONTEXT);
    const labelled = (near) => turnsOf(near).flatMap((turn) => [speakerLabel(turn) || "", ` ${textOf(turn.words)} `]);
    above.replaceChildren(before.length ? "… " : "", ...labelled(before));
    below.replaceChildren(...labelled(after), after.length ? "…" : "");
    for (const line of upcoming) if (line.other.segment === now.segment) line.textContent = textOf(within(now, line.other)) || "[…]";
  }

  function done(checked) {
    if (!checked) skipped = [...skipped, `${item.segment}:${Math.round(1000 * item.start)}`].slice(-MOST_SKIPPED);
    return view.reload();
  }

  const { node, begin } = editor({
    passage: item, words: within(entry, item), doubts: item.doubts, language: entry.language, audible: audio, leaving: "skip", done, rebased,
  });
  rebased(entry);
  node.querySelector(".field").before(above);
  node.querySelector(".field").after(below);
  view.show(
    el("section.card", {},
      el("div.heading", {}, el("h1", {}, el("a", { href: linkTo(item.recording, item.start, item.segment) }, placeOf(item))), el("p.reason", {}, say(item.reason))),
      node),
    later.length > 0 && el("section.later", {}, el("h2", {}, say("upNext")),
      el("ol", {}, upcoming.map((line) => el("li", {}, el("small", {}, placeOf(line.other)), line)))),
  ) && begin();
}
