// Chooses the view from the address, and sets up what stays around it.
import "./words.js";
import { followColourScheme, recall, remember } from "../shared/page.js";
import { browserLanguage, say, translate } from "../shared/wording.js";
import { explain, get, report, showProgress, undo } from "./client.js";
import { pastCorrections } from "./history.js";
import { overview } from "./overview.js";
import { pause, toggle } from "./player.js";
import { queue } from "./queue.js";
import { recording } from "./recording.js";
import { search, searchLink } from "./search.js";

const VIEWS = new Map(Object.entries({ overview, queue, search, recording, history: pastCorrections }));
const STORE = "earmark-review-language";
const main = document.querySelector("main");
const query = document.querySelector("#query");
let current;

// Draws the view that the address names. When another view replaces it, its `signal` aborts and `show` does nothing.
async function reload() {
  current?.abort();
  const { signal } = (current = new AbortController());
  const [name, values] = location.hash.slice(2).split("?");
  const draw = VIEWS.get(name) ?? overview;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = VIEWS.get(link.hash.slice(2)) === draw ? "page" : null;

  function show(...nodes) {
    if (signal.aborted) return false;
    main.replaceChildren(...nodes.filter(Boolean));
    if (document.activeElement !== query) main.focus({ preventScroll: true });
    scrollTo(0, 0);
    return true;
  }
  await draw({ signal, show, reload }, Object.fromEntries(new URLSearchParams(values))).catch(explain);
}

function speak(language) {
  translate(language);
  query.placeholder = say("search");
  showProgress();
  reload();
}

document.querySelector("#language").onclick = () => {
  const other = document.documentElement.lang === "fr" ? "en" : "fr";
  remember(STORE, other);
  speak(other);
};
document.querySelector("#search").onsubmit = (event) => {
  event.preventDefault();
  query.blur();
  const hash = searchLink({ query: query.value });
  if (location.hash === hash) reload();
  else location.hash = hash;
};
document.onkeydown = (event) => {
  const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
  if (document.querySelector("dialog[open]")) return;
  if (command && key === "k") event.preventDefault(query.select());
  else if (event.target.matches("input, textarea")) return;
  else if (command && key === "z" && !event.repeat) undo();
  else if (key === "escape") toggle();
};
addEventListener("hashchange", () => {
  pause();
  report();
  reload();
});
addEventListener("unhandledrejection", ({ reason }) => "status" in reason && explain(reason));

followColourScheme();
speak(recall(STORE) ?? browserLanguage());
get("progress").then(({ progress }) => showProgress(progress), explain);
