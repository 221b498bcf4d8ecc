// The view that finds and replaces words, in one recording or in all. It shows every change before making any.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { change, changes } from "./corrections.js";
import { linkTo, viewLink } from "./display.js";
import { keptField } from "./drafts.js";
import { explain } from "./messages.js";
import { amend } from "./navigation.js";
import { placeRow } from "./places.js";
import { searchLink } from "./search.js";

const TYPING_MILLISECONDS = 250; // the pause in typing after which the preview is made
let unticked = { query: "", keys: new Set() }; // which outlives a new preview of the same words

export async function replace(view, { recording, all }) {
  const text = (name) => keptField(name, "input", { type: "text", id: name, autocomplete: "off", spellcheck: false, maxLength: 200 });
  const option = (name, checked) => keptField(name, "input", { type: "checkbox", checked });
  const fields = { find: text("find"), replacement: text("replacement"), whole: option("wholeWords", true), cased: option("matchCase", false) };
  const everywhere = el("input", { type: "checkbox", checked: Boolean(all) || !recording, onchange: noteScope });
  const [summary, others, list] = [el("p", { role: "status" }), el("p.hint"), el("ul.places")];
  const more = el("button", { onclick: () => turnPage().catch(explain) }, say("more"));
  const accept = el("button.primary", { onclick: apply });
  const bar = el("div.row.actions", {}, accept, more);
  let shown; // the `query` that the list answers, its `count` of places, and its last `page`
  let address = location.hash; // it changes if the recording is renamed
  let busy = false;
  let timer;

  const asked = () => ({
    find: fields.find.value, replacement: fields.replacement.value, recording: everywhere.checked ? undefined : recording,
    whole_words: fields.whole.checked, match_case: fields.cased.checked,
  });
  const isCurrent = (query) => JSON.stringify(query) === JSON.stringify(asked());
  const ticked = () => (shown && isCurrent(shown.query) ? shown.count - unticked.keys.size : 0);

  function noteScope() {
    amend(viewLink("replace", { recording, all: everywhere.checked }));
    address = location.hash;
  }

  function count() {
    accept.textContent = say(fields.replacement.value.trim() ? "replaceTicked" : "deleteTicked", { count: ticked() });
    accept.ariaDisabled = `${busy || !ticked()}`;
    more.hidden = list.children.length >= shown?.count;
    bar.hidden = !shown?.count;
  }

  function rowsOf({ places, audible }) {
    const box = ({ key }) => el("input", { type: "checkbox", checked: !unticked.keys.has(key), onchange: ({ target }) => count(unticked.keys[target.checked ? "delete" : "add"](key)) });
    return places.map((place) => placeRow(place, box(place), audible));
  }

  async function preview() {
    const query = asked();
    const pages = query.find.trim() ? [await get("replacements", query)] : [];
    const [{ count: found = 0, recordings, size } = {}] = pages;
    if (unticked.query !== query.find) unticked = { query: query.find, keys: new Set() };
    const missing = () => [...unticked.keys].filter((key) => !pages.some(({ places }) => places.some((place) => place.key === key)));
    while (missing().length && pages.length * size < found) pages.push(await get("replacements", { ...query, page: pages.length }));
    if (!isCurrent(query)) return;
    for (const key of missing()) unticked.keys.delete(key);
    shown = { query, count: found, page: pages.length - 1 };
    summary.textContent = !pages.length ? "" : found ? `${say("placesFound", { count: found })} ${say("inRecordings", { count: recordings })}` : say("nothingToReplace");
    others.replaceChildren(...(pages.length ? [el("a", { href: searchLink({ query: query.find }) }, say("searchOtherSpellings"))] : []));
    list.replaceChildren(...pages.flatMap(rowsOf));
    count();
  }

  async function turnPage() {
    const own = shown;
    const page = own.page + 1;
    const rows = rowsOf(await get("replacements", { ...own.query, page }));
    if (own !== shown || own.page >= page) return;
    own.page = page;
    list.append(...rows);
    rows[0]?.querySelector("input").focus();
    count();
  }

  async function apply() {
    if (busy || !ticked()) return;
    count((busy = true));
    try {
      await change("replace", { ...shown.query, count: shown.count, skip: [...unticked.keys] }, "replaced");
      shown = undefined;
    } catch (error) {
      explain(error);
      if (error.status === 409) await preview();
    } finally {
      count((busy = false));
    }
  }

  function oninput() {
    count();
    clearTimeout(timer);
    timer = setTimeout(() => preview().catch(explain), TYPING_MILLISECONDS);
  }

  const labelled = (key, field) => el("label", {}, say(key), field);
  const ticking = (key, box) => el("label.row", {}, box, say(key));
  for (const kind of ["correct", "undo"]) changes.addEventListener(kind, () => location.hash === address && preview().catch(explain), { signal: view.signal });
  count();
  const drawn = view.show(
    el("div.heading", {}, el("h1", {}, say("replace")), recording && el("a", { href: linkTo(recording) }, say("backTo", { name: recording }))),
    el("form.card", { oninput, onsubmit: (event) => event.preventDefault() },
      el("div.fields", {}, labelled("find", fields.find), labelled("replaceWith", fields.replacement)),
      el("div.row.filters", {}, ticking("wholeWords", fields.whole), ticking("matchCase", fields.cased), recording && ticking("inAllRecordings", everywhere))),
    summary, el("div.found", {}, list, bar), others);
  if (drawn && !view.returning) fields.find.select();
  await preview();
}
