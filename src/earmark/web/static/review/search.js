// The view of a search's results. Each result plays from the word that matched.
// A result that only guesses at the query can be ticked, and one button writes the query into those that are.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { changes, correct, explain, get, linkTo } from "./client.js";
import { play } from "./player.js";
import { speakerLabel } from "./speakers.js";

const RUN_UP = 0.3;
const MOST_HITS = 500;
let lastFilter; // the filter that the user has just changed, which keeps the focus

// Returns the address of a search. From another search, it keeps the filters unless `values` changes them.
export function searchLink(values) {
  const [view, current] = location.hash.split("?");
  const { query, recording, speaker, exact } = Object.fromEntries(new URLSearchParams(view === "#/search" ? current : ""));
  return `#/search?${new URLSearchParams(Object.entries({ query, recording, speaker, exact, ...values }).filter(([, value]) => value))}`;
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
  return el("li", {},
    audible.includes(hit.recording) ? el("button.small", listen, `▶\ufe0e ${time}`) : el("small", {}, time),
    el("div", {}, el("a", { href: linkTo(hit.recording, hit.time, hit.segment) }, hit.recording), hit.speaker && " · ",
      speakerLabel({ speaker: hit.speaker, doubtful: hit.speaker_doubtful }),
      hit.match !== "exact" && el("small", {}, ` · ${say(`match-${hit.match}`)}`), excerpt(hit),
      box && el("label.row", {}, box, el("span", {}, edits))));
}

// Returns a checkbox for each hit that has edits, and the bar whose button makes the ticked edits as one correction.
function writing(hits) {
  const since = performance.now();
  const boxes = hits.map((hit) => hit.edits.length > 0 && el("input", { type: "checkbox", onchange: count }));
  const ticked = () => hits.filter((_, at) => boxes[at].checked);
  const write = el("button.primary", { onclick: save });

  function count() {
    write.textContent = say("writeTicked", { count: ticked().length });
    write.disabled = !ticked().length;
  }

  async function save() {
    write.disabled = true;
    await correct(ticked().flatMap((hit) => hit.edits), since).catch((error) => count(explain(error)));
  }

  const tickAll = () => boxes.forEach((box) => box && (box.checked = true) && count());
  count();
  return { boxes, bar: boxes.some(Boolean) && el("div.row.writing", {}, write, el("button", { onclick: tickAll }, say("tickAll"))) };
}

export async function search(view, { query = "", limit = 20, recording, speaker, exact }) {
  document.querySelector("#query").value = query;
  for (const kind of ["correct", "undo"]) changes.addEventListener(kind, view.reload, { signal: view.signal });
  const { hits, audible, choices } = await get("search", { query, limit, recording, speaker, exact });
  const { boxes, bar } = writing(hits);
  const rows = hits.map((hit, at) => row(hit, audible, boxes[at]));
  const exactCount = hits.filter((hit) => hit.match === "exact").length;
  const onkeydown = (event) => {
    const next = rows[rows.indexOf(event.target.closest("li")) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) event.preventDefault(next.querySelector("button, a").focus());
  };
  const more = searchLink({ limit: Math.min(5 * limit, MOST_HITS) });
  const filters = el("div.row.filters", {}, Object.entries(choices).map(([kind, choice]) => filter(kind, choice)), exactSwitch(Boolean(exact)));
  const first = query ? rows[0]?.querySelector("button, a") : document.querySelector("#query");
  const focused = filters.querySelector(`[name=${lastFilter}]`) ?? first;
  lastFilter = undefined;
  view.show(
    el("h1", {}, query ? say("results", { query }) : say("searching")),
    filters,
    exactCount ? el("ol.hits", { onkeydown }, rows.slice(0, exactCount)) : query && el("p", {}, say(hits.length ? "noExact" : "nothing")),
    exactCount < hits.length && el("section.guesses", {}, el("h2", {}, say("guesses")), el("p.hint", {}, say("guessesHint")),
      el("ol.hits", { onkeydown }, rows.slice(exactCount))),
    bar,
    hits.length >= limit && limit < MOST_HITS && el("a", { href: more }, say("more")),
  ) && focused?.focus();
}
