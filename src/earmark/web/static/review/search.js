// The view of a search's results. Each result plays from the word that matched.
// A result that only guesses at the query can be ticked, and one button writes the query into those that are.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { changes, correctPlaces } from "./corrections.js";
import { linkTo, viewLink } from "./display.js";
import { explain, report } from "./messages.js";
import { amend } from "./navigation.js";
import { play } from "./player.js";
import { keyOf, ticks } from "./ticks.js";
import { speakerLabel } from "./turns.js";

const RUN_UP = 0.3;
const MOST_HITS = 500;
const ticked = new Set(); // which outlives more results, a change of language, and a visit to a recording
let lastFilter; // the filter that the user has just changed, which keeps the focus

// Returns the address of a search. From another search, it keeps the filters unless `values` changes them.
export function searchLink(values) {
  const [view, current] = location.hash.split("?");
  const { query, recording, speaker, exact } = Object.fromEntries(new URLSearchParams(view === "#/search" ? current : ""));
  return viewLink("search", { query, recording, speaker, exact, ...values });
}

function filter(kind, { chosen, names }) {
  function onchange({ target }) {
    lastFilter = kind;
    location.hash = searchLink({ speaker: "", [kind]: target.value }); // another recording has other speakers
  }
  const options = names.map((name) => el("option", { value: name, selected: name === chosen }, name));
  return names.length > 0 && el("select", { name: kind, ariaLabel: say(kind), onchange }, el("option", { value: "" }, say(`any-${kind}`)), options);
}

function exactSwitch(checked) {
  function onchange({ target }) {
    lastFilter = "exact";
    location.hash = searchLink({ exact: target.checked });
  }
  return el("label.row", {}, el("input", { type: "checkbox", name: "exact", checked, onchange }), say("exactOnly"));
}

function aboutQuotes(query) {
  const loose = query.replace(/["“”«»]/g, " ").trim();
  return loose !== query.trim() && /\s/.test(loose) && [` ${say("quotesMean")} `, el("a", { href: searchLink({ query: loose }) }, say("withoutQuotes"))];
}

function excerpt(hit) {
  const letters = [...hit.excerpt]; // the server counts characters, not UTF-16 units
  let at = 0;
  const cut = (to) => letters.slice(at, (at = to)).join("");
  return el("p", {}, hit.highlights.flatMap(([start, end]) => [cut(start), el("mark", {}, cut(end))]), cut(letters.length));
}

function row(hit, audible, box) {
  const time = clock(hit.time);
  const listen = { onclick: () => play(hit.recording, hit.time - RUN_UP), ariaLabel: say("playFrom", { time }) };
  const edits = hit.edits.flatMap((edit, at) => [at > 0 && " · ", el("del", {}, edit.text), " ", el("ins", {}, edit.replacement)]);
  return el("li", { id: `hit-${hit.segment}` },
    audible.includes(hit.recording) ? el("button.small", listen, `▶\ufe0e ${time}`) : el("small", {}, time),
    el("div", {}, el("a", { href: linkTo(hit.recording, hit.time, hit.segment, hit.written.split(" ").length) }, hit.recording), hit.speaker && " · ",
      speakerLabel({ speaker: hit.speaker, doubtful: hit.speaker_doubtful }),
      hit.match !== "exact" && el("small", {}, ` · ${say(`match-${hit.match}`)}`), excerpt(hit),
      box && el("label.row", {}, box, el("span", {}, edits))));
}

// Returns a checkbox for each hit that has edits, and the bar whose button makes the ticked edits as one correction.
function writing(view, hits) {
  const since = performance.now();
  const writable = hits.filter((hit) => hit.edits.length);

  async function apply(chosen) {
    try {
      await correctPlaces(chosen.flatMap((at) => writable[at].edits), since);
      ticked.clear();
    } catch (error) {
      if (error.status !== 409) return explain(error);
      await view.reload();
      report("placesStale");
    }
  }

  const { boxes, accept, all } = ticks({ keys: writable.map((hit) => hit.edits.map(keyOf).join()), ticked, label: "writeTicked", apply });
  return { boxes: hits.map((hit) => boxes[writable.indexOf(hit)]), bar: writable.length > 0 && el("div.row.actions", {}, accept, all) };
}

export async function search(view, { query = "", limit = 20, recording, speaker, exact }) {
  const box = document.querySelector("#query");
  if (box !== document.activeElement) box.value = query;
  for (const kind of ["correct", "undo"]) changes.addEventListener(kind, view.reload, { signal: view.signal });
  const { hits, audible, choices } = await get("search", { query, limit, recording, speaker, exact });
  const { boxes, bar } = writing(view, hits);
  const rows = hits.map((hit, at) => row(hit, audible, boxes[at]));
  const exactCount = hits.filter((hit) => hit.match === "exact").length;
  const onkeydown = (event) => {
    const next = rows[rows.indexOf(event.target.closest("li")) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) event.preventDefault(next.querySelector("button, a").focus());
  };
  async function more() {
    amend(searchLink({ limit: Math.min(5 * limit, MOST_HITS) }));
    await view.reload();
    document.querySelectorAll(".hits > li")[hits.length]?.querySelector("button, a").focus({ preventScroll: true });
  }
  const filters = el("div.row.filters", {}, Object.entries(choices).map(([kind, choice]) => filter(kind, choice)), exactSwitch(Boolean(exact)));
  const first = query ? rows[0]?.querySelector("button, a") : box;
  const changed = filters.querySelector(`[name=${lastFilter}]`);
  lastFilter = undefined;
  view.show(
    el("div.heading", {}, el("h1", {}, query ? say(/["“«]/.test(query) ? "resultsQuoted" : "results", { query }) : say("searching")),
      el("a", { href: viewLink("replace", { recording }) }, say("replace"))),
    filters,
    exactCount ? el("ol.hits", { onkeydown }, rows.slice(0, exactCount)) : query && el("p", {}, say(hits.length ? "noExact" : "nothing"), aboutQuotes(query)),
    exactCount < hits.length && el("section.guesses", {}, el("h2", {}, say("guesses")), el("p.hint", {}, say("guessesHint")),
      el("ol.hits", { onkeydown }, rows.slice(exactCount))),
    bar,
    hits.length >= limit && limit < MOST_HITS && el("button", { onclick: more }, say("more")),
  ) && !view.returning && (changed ?? first)?.focus();
}
