// Sets up the page: its views, and what stays around them.
import "./words.js";
import "./words-adding.js";
import "./words-problems.js";
import { followColourScheme, recall, remember } from "../shared/page.js";
import { browserLanguage, say, translate } from "../shared/wording.js";
import { get } from "./client.js";
import { showProgress, undo } from "./corrections.js";
import { percent } from "./display.js";
import { draftList } from "./draft-list.js";
import { draftCount, drafts } from "./drafts.js";
import { takeDrops } from "./dropping.js";
import { pastCorrections } from "./history.js";
import { jobCounts, jobs, pollJobs } from "./jobs.js";
import { explain, report, retell } from "./messages.js";
import { navigate, reload } from "./navigation.js";
import { overview } from "./overview.js";
import { showPlayer, toggle } from "./player.js";
import { queue } from "./queue.js";
import { recording } from "./recording.js";
import { replace } from "./replace.js";
import { search, searchLink } from "./search.js";
import { choose, chosen, isUploading, uploads } from "./uploads.js";

const STORE = "earmark-review-language";
const query = document.querySelector("#query");
const footer = document.querySelector("footer");

// Fills the links to the work that is pending, which the user may have left in another view.
function showPending() {
  const link = (id, text) => Object.assign(document.getElementById(id), { textContent: text || "", hidden: !text });
  const [count, { unfinished, failed }] = [draftCount(), jobCounts()];
  link("drafts", count > 0 && say("draftCount", { count }));
  link("pending", isUploading() ? `${say("uploading")} ${percent(chosen.progress)}` : unfinished ? say("jobCount", { count: unfinished }) : failed > 0 && say("failedCount", { count: failed }));
}

function speak(language) {
  translate(language);
  query.placeholder = say("search");
  for (const draw of [showProgress, showPending, showPlayer, retell, reload]) draw();
}

async function dropped(files, target) {
  const kind = target.closest?.(".vocabulary") ? "vocabularies" : "files";
  if ((await get("about")).read_only) return report("error-read-only");
  await choose(kind, await files.catch(() => report("unreadableDrop") ?? []));
  if (!document.querySelector(".adding")) location.hash = "#/overview";
  else if (kind === "files") scrollTo(0, 0);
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
  const [key, command] = [event.key?.toLowerCase(), event.ctrlKey || event.metaKey];
  if (document.querySelector("dialog[open]")) return;
  if (command && key === "k") event.preventDefault(query.select());
  else if (event.target.matches("input:not([type=checkbox]), textarea")) return;
  else if (command && key === "z" && !event.shiftKey && !event.repeat) undo();
  else if (key === "escape") toggle();
};
addEventListener("unhandledrejection", (event) => event.reason?.status !== undefined && event.preventDefault(explain(event.reason)));
for (const [source, kind] of [[drafts, "change"], [jobs, "change"], [uploads, "change"], [uploads, "progress"]]) source.addEventListener(kind, showPending);
new ResizeObserver(() => document.documentElement.style.setProperty("--footer", `${footer.offsetHeight}px`)).observe(footer);

followColourScheme();
takeDrops(dropped);
navigate({ overview, queue, search, recording, replace, history: pastCorrections, drafts: draftList });
speak(recall(STORE) ?? browserLanguage());
get("progress").then(({ progress }) => showProgress(progress), () => {}); // the view reports a server that is out of reach
pollJobs();
