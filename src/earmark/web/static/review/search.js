// The view of a search's results. Each result plays from the word that matched.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get, linkTo } from "./client.js";
import { play } from "./player.js";
import { speakerLabel } from "./speakers.js";

const RUN_UP = 0.3;
const MOST_HITS = 500;
let lastFilter; // the filter that the user has just changed, which keeps the focus

// Returns the address of a search. From another search, it keeps the filters unless `values` changes them.
export function searchLink(values) {
  const [view, current] = location.hash.split("?");
  const { query, recording, speaker } = Object.fromEntries(new URLSearchParams(view === "#/search" ? current : ""));
  return `#/search?${new URLSearchParams(Object.entries({ query, recording, speaker, ...values }).filter(([, value]) => value))}`;
}

function filter(kind, { chosen, names }) {
  function onchange({ target }) {
    lastFilter = kind;
    location.hash = searchLink({ speaker: "", [kind]: target.value }); // another recording has other speakers
  }
  const options = names.map((name) => el("option", { value: name, selected: name === chosen }, name));
  return names.length > 0 && el("select", { name: kind, ariaLabel: say(kind), onchange }, el("option", { value: "" }, say(`any-${kind}`)), options);
}

function excerpt(hit) {
  const letters = [...hit.excerpt]; // the server counts characters, not UTF-16 units
  let at = 0;
  const cut = (to) => letters.slice(at, (at = to)).join("");
  return el("p", {}, hit.highlights.flatMap(([start, end]) => [cut(start), el("mark", {}, cut(end))]), cut(letters.length));
}

export async function search(view, { query = "", limit = 20, recording, speaker }) {
  document.querySelector("#query").value = query;
  const { hits, audible, choices } = await get("search", { query, limit, recording, speaker });
  const rows = hits.map((hit) => {
    const time = clock(hit.time);
    const listen = { onclick: () => play(hit.recording, hit.time - RUN_UP), ariaLabel: say("playFrom", { time }) };
    return el("li", {},
      audible.includes(hit.recording) ? el("button.small", listen, `▶\ufe0e ${time}`) : el("small", {}, time),
      el("div", {}, el("a", { href: linkTo(hit.recording, hit.time, hit.segment) }, hit.recording), hit.speaker && " · ",
        speakerLabel({ speaker: hit.speaker, doubtful: hit.speaker_doubtful }), excerpt(hit)));
  });
  const onkeydown = (event) => {
    const next = rows[rows.indexOf(event.target.closest("li")) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) event.preventDefault(next.querySelector("button, a").focus());
  };
  const more = searchLink({ limit: Math.min(5 * limit, MOST_HITS) });
  const filters = el("div.row.filters", {}, Object.entries(choices).map(([kind, choice]) => filter(kind, choice)));
  const first = query ? rows[0]?.querySelector("button, a") : document.querySelector("#query");
  const focused = filters.querySelector(`[name=${lastFilter}]`) ?? first;
  lastFilter = undefined;
  view.show(
    el("h1", {}, query ? say("results", { query }) : say("searching")),
    filters,
    hits.length ? el("ol.hits", { onkeydown }, rows) : query && el("p", {}, say("nothing")),
    hits.length >= limit && limit < MOST_HITS && el("a", { href: more }, say("more")),
  ) && focused?.focus();
}
