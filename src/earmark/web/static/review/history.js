// The view of past corrections, from which they can be undone.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { changes, undo } from "./corrections.js";
import { difference, linkTo, placeOf } from "./display.js";
import { announce } from "./messages.js";
import { offer } from "./offers.js";

const MOST_SHOWN = 3;

function changed(edit) {
  const { recording, start, segment, before, after } = edit;
  return [el("a", { href: linkTo(recording, start, segment) }, placeOf(edit)),
    el("p", {}, before === after ? [el("small", {}, say("confirmed")), " ", after || "[…]"] : difference(before, after))];
}

// Changes that are in one place, such as the new names of a recording's speakers.
function relabelled(kind, relabellings) {
  const [{ recording, start, segment }] = relabellings;
  const sentences = relabellings.map((one) => say(`past-${kind}`, one));
  return [el("a", { href: linkTo(recording, start, segment) }, start === null ? recording : placeOf(relabellings[0])), el("p", {}, sentences.join(" "))];
}

function row(correction) {
  const { number, time, kind, count, changes: edits, relabellings, renamings, undone } = correction;
  const when = new Date(time).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  const places = kind === "rename" ? [relabellings] : relabellings.map((one) => [one]);
  const parts = [...edits.map(changed), ...places.map((own) => relabelled(kind, own)), ...renamings.map((one) => [el("p", {}, say("past-renaming", one))])].slice(0, MOST_SHOWN);
  const elsewhere = async () => (await offer(correction)) === 0 && announce("noOffers");
  const mayRecur = !undone && kind === "edit" && count === 1 && edits[0].before !== edits[0].after;
  return el("li", { id: `correction-${number}`, tabIndex: -1 },
    undone ? el("small", {}, say("undone")) : el("button.small", { onclick: () => undo(number) }, say("undo")),
    el("div", {}, parts.flat(),
      el("small", {}, (edits.length > 0 || kind === "replace") && count > MOST_SHOWN && `${say("andMore", { count: count - MOST_SHOWN })} · `, when),
      mayRecur && el("button.plain", { onclick: elsewhere }, say("elsewhere"))));
}

export async function pastCorrections(view, { correction }) {
  const { corrections } = await get("history");
  for (const kind of ["correct", "undo"]) changes.addEventListener(kind, view.reload, { signal: view.signal });
  view.show(el("h1", {}, say("history")), corrections.length ? el("ol.hits", {}, corrections.map(row)) : el("p", {}, say("noHistory")));
  if (!view.returning) document.getElementById(`correction-${correction}`)?.focus();
}
