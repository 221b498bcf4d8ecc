// Draws the view that the address names, and brings the user back to the same place in it.
import { viewLink } from "./display.js";
import { explain, patiently, problemClearer, report } from "./messages.js";
import { unload } from "./player.js";

const main = document.querySelector("main");
const places = new Map(); // where the user was, for each entry of the tab's history
let views;
let current;
let shownEntry;
let clearFailure; // set while the view that the address names has failed to load

// A place is the first row in sight and its height on the screen, which hold even if the rows above change their size.
function place() {
  const top = document.querySelector("header").getBoundingClientRect().bottom;
  const row = scrollY > 0 && [...main.querySelectorAll("[id]")].find((node) => node.getBoundingClientRect().top >= top);
  return { scroll: scrollY, row: row?.id, height: row && row.getBoundingClientRect().top, focus: document.activeElement.closest("main [id]")?.id };
}

function goBackTo({ scroll, row, height, focus }) {
  const [anchor, focused] = [row, focus].map((id) => id && document.getElementById(id));
  scrollTo(0, anchor ? scrollY + anchor.getBoundingClientRect().top - height : scroll);
  (focused?.matches("[tabindex], input, select, textarea, button") ? focused : focused?.querySelector("a"))?.focus({ preventScroll: true });
}

function entry() {
  if (!history.state?.entry) history.replaceState({ entry: `${performance.timeOrigin} ${performance.now()}` }, "");
  return history.state.entry;
}

// Changes the address without a new entry in the history, for a view whose own controls have changed what it shows.
export const amend = (hash) => history.replaceState(history.state, "", hash);

// If the address names a recording by its old name, gives it the new one.
export function followName(before, after) {
  const [view, query] = location.hash.slice(2).split("?");
  const values = Object.fromEntries(new URLSearchParams(query));
  for (const key of ["name", "recording"]) if (values[key] === before) location.replace(viewLink(view, { ...values, [key]: after }));
}

// The history or a bookmark may name a recording that has since been renamed or removed.
function recover(error) {
  if (error.code !== "no-recording") explain(error, { label: "retry", run: reload });
  else if (error.facts.renamed) followName(error.facts.recording, error.facts.renamed);
  else explain(error, { label: "overview", run: () => (location.hash = "#/overview") });
  clearFailure = problemClearer();
}

// When another view replaces this one, its `signal` aborts and its `show` does nothing.
// A view is `returning` if the user has been in it before, in which case `show` restores their place.
export async function reload() {
  const previous = current;
  const own = (current = new AbortController());
  const [name, values] = location.hash.slice(2).split("?");
  const draw = views.get(name) ?? views.get("overview");
  const focus = () => document.activeElement.id !== "query" && main.focus({ preventScroll: true });
  const view = { signal: own.signal, show, reload, focus };
  previous?.abort();
  clearFailure?.();
  clearFailure = undefined;

  function show(...nodes) {
    if (own.signal.aborted) return false;
    if (shownEntry) places.set(shownEntry, place());
    const known = places.get((shownEntry = entry())) ?? history.state.place;
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = views.get(link.hash.slice(2)) === draw ? "page" : null;
    main.replaceChildren(...nodes.filter(Boolean));
    if (!document.activeElement.closest("header button")) focus();
    goBackTo(known ?? { scroll: 0 });
    view.returning = Boolean(known);
    return true;
  }

  await patiently(draw(view, Object.fromEntries(new URLSearchParams(values)))).catch((error) => own.signal.aborted || recover(error));
}

export function navigate(named) {
  views = new Map(Object.entries(named));
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    unload();
    report();
    reload();
  });
  addEventListener("click", ({ target }) => {
    if (clearFailure && target.closest("a")?.href === location.href) reload(); // such a link sends no `hashchange`
  });
  addEventListener("beforeunload", () => history.replaceState({ ...history.state, place: place() }, ""));
}
