// A row for a place that a correction may change: its words around the change, its checkbox, and a button to hear it.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { placeOf } from "./display.js";
import { play } from "./player.js";

export const listenTo = (place) => play(place.recording, place.listen_from, place.listen_to);

export function placeRow(place, box, audible) {
  const listen = { onclick: () => listenTo(place), ariaLabel: say("playFrom", { time: placeOf(place) }) };
  const isName = place.kind === "speaker" || place.kind === "recording";
  return el("li", {},
    el("label", {}, box, el("span", {},
      el("small", {}, isName ? say(`name-${place.kind}`, place) : placeOf(place)), `${place.before} `, el("del", {}, place.text), " ", el("ins", {}, place.replacement), ` ${place.after}`)),
    !isName && audible.includes(place.recording) && el("button.small", listen, "▶\ufe0e"));
}
