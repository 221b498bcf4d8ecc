// The view of past corrections, from which they can be undone.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { changes, get, linkTo, undo } from "./client.js";

function difference({ before, after }) {
  if (before === after) return [el("small", {}, say("confirmed")), " ", after || "[…]"];
  const [old, typed] = [before, after].map((text) => text.split(" "));
  let first = 0;
  let last = 0;
  while (first < old.length && old[first] === typed[first]) first++;
  while (last < Math.min(old.length, typed.length) - first && old.at(-1 - last) === typed.at(-1 - last)) last++;
  const changed = (tag, words) => el(tag, {}, words.slice(first, words.length - last).join(" "));
  return [old.slice(0, first).join(" "), " ", changed("del", old), " ", changed("ins", typed), " ", old.slice(old.length - last).join(" ")];
}

export async function pastCorrections(view) {
  const { corrections } = await get("history");
  changes.addEventListener("undo", view.reload, { signal: view.signal });
  const when = (time) => new Date(time).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  const rows = corrections.map(({ number, time, changes: edits, undone }) =>
    el("li", {},
      undone ? el("small", {}, say("undone")) : el("button.small", { onclick: () => undo(number) }, say("undo")),
      el("div", {}, edits.flatMap((edit) => [
        el("a", { href: linkTo(edit.recording, edit.start, edit.segment) }, `${edit.recording} · ${clock(edit.start)}`), " ", el("small", {}, when(time)),
        el("p", {}, difference(edit)),
      ]))));
  view.show(el("h1", {}, say("history")), rows.length ? el("ol.hits", {}, rows) : el("p", {}, say("noHistory")));
}
