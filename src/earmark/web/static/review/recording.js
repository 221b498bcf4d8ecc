// The view of a whole recording: its heading, what can be done to it, and its text.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { changes } from "./corrections.js";
import { audioLack, keysHint, percent, viewLink } from "./display.js";
import { chooseDownload } from "./download.js";
import { segmentList } from "./lines.js";
import { profile } from "./profile.js";
import { askToRemove } from "./removal.js";
import { askForName } from "./renaming.js";
import { manageSpeakers } from "./speakers.js";

export async function recording(view, { name: typed, time = 0, segment, words }) {
  const { recording: about, lines, uploaded } = await get("recording", { name: typed });
  const { name } = about;
  const lost = about.audio === false && say(uploaded ? "uploadsMoved" : "audioMoved", { archive: (await get("about")).name });
  const list = segmentList(view, about, lines);
  const tool = (key, onclick) => el("button.small", { id: `tool-${key}`, onclick }, say(key));
  const open = (other) => () => (location.hash = viewLink(other, { recording: name }));
  const facts = [clock(about.seconds), about.indexability !== null && say("findableShare", { share: percent(about.indexability) }), audioLack(about)];
  const shown = view.show(
    el("div.heading", {}, el("div", {}, el("h1", {}, name), el("p.totals", {}, facts.filter(Boolean).join(" · "))), profile(about)),
    lost && el("p.notice", {}, lost),
    el("div.row.tools", {},
      tool("speakers", () => manageSpeakers(about, list.allEntries)), tool("searchIn", open("search")), tool("replace", open("replace")),
      tool("rename", () => askForName(name)), tool("download", () => chooseDownload(about)), tool("remove", () => askToRemove(name))),
    el("p.hint", {}, lines.length ? [about.audio && say("clickToHear"), " ", say("marksMean"), " ", keysHint("recordingKeys")] : say("noSpeech")),
    list.node);
  if (!shown) return;
  for (const kind of ["correct", "undo"]) {
    changes.addEventListener(kind, ({ detail }) => (detail.complete ? detail.entries.forEach(list.draw) : list.redraw()), { signal: view.signal });
  }
  await list.begin({ time: Number(time), segment: Number(segment), words: Number(words) });
}
