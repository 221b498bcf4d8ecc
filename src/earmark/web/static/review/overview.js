// The overview: the recordings that are being added, and how well searches find those that are there.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { addingForm } from "./adding.js";
import { get } from "./client.js";
import { audioLack, linkTo, percent, viewLink } from "./display.js";
import { chooseDownload } from "./download.js";
import { jobCounts, jobList, jobs, pollJobs } from "./jobs.js";
import { amend } from "./navigation.js";
import { profile } from "./profile.js";

function row(recording) {
  return el("tr", { id: `recording-${encodeURIComponent(recording.name)}` },
    el("th", { scope: "row" }, el("a", { href: linkTo(recording.name) }, recording.name), " ", !recording.audio && el("small", {}, audioLack(recording))),
    el("td", {}, clock(recording.seconds)), el("td.figure", {}, percent(recording.indexability)), el("td", {}, profile(recording)),
    el("td", {}, recording.corrected ? `${recording.corrected} / ${recording.segments}` : ""));
}

export async function overview(view, { containing = "", order = "weakest", page = 0 }) {
  const wanted = { containing, order, page: Number(page) };
  const [summary, body, noMatch] = [el("p.totals"), el("tbody"), el("p", {}, say("nothing"))];
  const turn = (label, by) => el("button", { onclick: () => refine({ page: wanted.page + by }).then(() => list.scrollIntoView()) }, say(label));
  const [previous, next] = [turn("previous", -1), turn("next", 1)];
  const start = el("button.primary", { onclick: () => (location.hash = "#/queue") }, say("start"));
  const download = el("button", { onclick: () => chooseDownload({ audio: true }) }, say("downloadAll"));
  const list = el("section", { ariaLabel: say("overview") },
    el("div.row.filters", {},
      el("input", { type: "search", value: containing, placeholder: say("filter"), ariaLabel: say("filter"), oninput: ({ target }) => refine({ containing: target.value, page: 0 }) }),
      el("select", { ariaLabel: say("order"), onchange: ({ target }) => refine({ order: target.value, page: 0 }) },
        ["weakest", "name"].map((value) => el("option", { value, selected: value === order }, say(value))))),
    el("table", {}, el("thead", {}, el("tr", {}, ["recording", "length", "findable", "weakPassages", "worked"].map((key) => el("th", {}, say(key))))), body),
    noMatch, el("div.row", {}, previous, next), el("p.hint", {}, say("findableMeans")));
  let latest;

  function draw({ overview: { count, seconds, indexability, matching, recordings }, size }) {
    summary.textContent = count ? [say("totals", { count, time: clock(seconds) }), indexability !== null && say("findableShare", { share: percent(indexability) })].filter(Boolean).join(" · ") : "";
    body.replaceChildren(...recordings.map(row));
    list.hidden = download.hidden = start.hidden = !count;
    noMatch.hidden = matching > 0;
    previous.hidden = !wanted.page;
    next.hidden = (wanted.page + 1) * size >= matching;
  }

  async function fill() {
    const asked = (latest = get("overview", wanted));
    const answer = await asked;
    if (asked === latest) draw(answer);
    return answer.overview.count;
  }

  function refine(change) {
    amend(viewLink("overview", Object.assign(wanted, change)));
    return fill();
  }

  jobs.addEventListener("added", fill, { signal: view.signal });
  const [about, count] = await Promise.all([get("about"), pollJobs().then(fill)]);
  const adding = !about.read_only && addingForm(view, about, !count && !jobCounts().unfinished);
  list.append(el("p.hint", {}, say("backUp", about)));
  view.show(
    el("div.heading", {}, el("div", {}, el("h1", {}, about.name), summary), el("div.row", {}, adding?.opener, download, start)),
    adding?.node, jobList(view), list);
}
