// The dialog that offers to repeat a correction in other places. Only the places that the user ticks are changed.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { correctPlaces } from "./corrections.js";
import { openDialog } from "./dialog.js";
import { keysHint } from "./display.js";
import { explain, patiently, report } from "./messages.js";
import { listenTo, placeRow } from "./places.js";
import { pause } from "./player.js";
import { keyOf, ticks } from "./ticks.js";

// Returns how many offers there are, once the user has dealt with them, or at once if they are no longer `wanted`.
export async function offer(correction, wanted = () => true) {
  let every = false;
  const left = new Set(); // the places that were shown and not ticked, which the next ones leave out

  async function load() {
    const found = await patiently(get("offers", { correction: correction.number, every, extra: left.size }));
    return { ...found, offers: found.offers.filter((place) => !left.has(keyOf(place))) };
  }

  const first = await load().catch(explain);
  if (!first?.offers.length || !wanted()) return first?.offers.length;
  let since = performance.now();
  const ticked = new Set();
  const { body, close, closed } = openDialog(say("offersTitle"));

  async function showAll() {
    every = true;
    await load().then(draw, explain);
  }

  // If only the first places were shown, the next ones follow, so that nobody takes the work for finished.
  async function fix(places, shown, more) {
    try {
      await correctPlaces(places, since);
      for (const key of shown.map(keyOf)) if (!ticked.has(key)) left.add(key);
      since = performance.now();
      const next = more && (await load());
      if (next?.offers?.length) draw(next);
      else close();
    } catch (error) {
      if (error.status !== 409) return explain(error);
      draw(await load());
      report("placesStale");
    }
  }

  function draw({ offers: found, audible, more }) {
    const groups = [true, false].map((identical) => found.filter((place) => place.identical === identical));
    const offers = groups.flat();
    const { boxes, accept, all, tick, submit } = ticks({ keys: offers.map(keyOf), ticked, label: "fixTicked", apply: (chosen) => fix(chosen.map((at) => offers[at]), offers, more) });
    const rows = offers.map((place, at) => placeRow(place, boxes[at], audible));
    const count = groups[0].length;
    const onlySame = count > 1 && groups[1].length > 0 && el("button.small", { onclick: () => tick(groups[0].keys()) }, say("tickThese"));
    const section = (title, own, button) => own.length > 0 && [el("div.heading", {}, el("h3", {}, say(title, { count: own.length })), button), el("ul.places", {}, own)];

    function onkeydown(event) {
      const at = boxes.indexOf(event.target);
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (at < 0 || !(by || event.key === "Enter")) return;
      event.preventDefault();
      if (by) boxes[at + by]?.focus();
      else if (!event.repeat) submit();
    }

    boxes.forEach((box, at) => (box.onfocus = () => audible.includes(offers[at].recording) && listenTo(offers[at])));
    body.replaceChildren(
      el("p.hint", {}, keysHint("offersKeys")),
      el("p", { hidden: !more }, say("firstOffers", { count: offers.length }), " ", el("button.small", { onclick: showAll }, say("everyOffer"))),
      el("div.scrolling", { onkeydown }, section("sameWords", rows.slice(0, count), onlySame), section("soundAlike", rows.slice(count))),
      el("div.row", {}, accept, all, el("button", { onclick: close }, say("leave"))));
    (boxes[0] ?? accept).focus();
  }

  draw(first);
  await closed;
  pause();
  return first.offers.length;
}
