// The dialog in which a recording's speakers are named and merged.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { change } from "./corrections.js";
import { openDialog } from "./dialog.js";
import { forget, keptField } from "./drafts.js";
import { explain, patiently, report } from "./messages.js";
import { pause, play } from "./player.js";

const NAMELESS = ""; // stands for whoever says the words that have no speaker

// Returns each speaker's sentences. The speakers are in the order in which they first speak.
async function sentencesOf(allEntries) {
  const sentences = new Map();
  for (const { segment, utterances } of await patiently(allEntries())) {
    for (const one of utterances.filter(({ size }) => size > 0)) {
      const speaker = one.speaker ?? NAMELESS;
      (sentences.get(speaker) ?? sentences.set(speaker, []).get(speaker)).push({ ...one, segment });
    }
  }
  return sentences;
}

export async function manageSpeakers({ name: recording, audio }, allEntries) {
  let sentences = await sentencesOf(allEntries);
  let saving = false;
  const { dialog, body, close, closed } = openDialog(say("speakers"));
  const fieldOf = (speaker) => JSON.stringify([recording, "speaker", speaker]);
  const fields = () => [...body.querySelectorAll("input")];
  const typed = () => new Map(fields().map(({ name, value }) => [name, value.trim()]).filter(([speaker, name]) => name !== speaker));
  const news = el("p", { role: "status" });

  // `names` pairs each speaker whom the change concerns with the name that they get.
  async function relabel(kind, values, names) {
    await change(`speakers/${kind}`, { recording, ...values }, `did-${kind}`);
    for (const [before, after] of names) {
      forget(fieldOf(before));
      news.append(say(before ? `past-${kind}` : "namelessNamed", { before, after }), " ");
    }
  }

  // Saves the names that are free, and returns a speaker whose new name is someone else's, if there is one.
  async function rename(names) {
    if (!names.length) return;
    try {
      await relabel("rename", { names: Object.fromEntries(names) }, names);
    } catch (error) {
      if (error.code !== "speaker-exists") throw error;
      const { renamed, speaker: into } = error.facts;
      await rename(names.filter(([speaker]) => speaker !== renamed));
      return { speaker: renamed, into };
    }
  }

  async function renameAll(wanted) {
    const clash = await rename([...wanted].filter(([speaker]) => speaker !== NAMELESS));
    if (wanted.has(NAMELESS)) {
      const passages = sentences.get(NAMELESS).map(({ segment, start, end }) => ({ segment, start, end }));
      await relabel("reassign", { passages, speaker: wanted.get(NAMELESS) }, [[NAMELESS, wanted.get(NAMELESS)]]);
    }
    return clash;
  }

  // Whatever was not saved is still in its field afterwards. If it `ends` and all was saved, the dialog closes.
  async function act(changes, ends) {
    if (saving) return;
    saving = true;
    news.replaceChildren();
    for (const field of fields()) field.readOnly = true;
    try {
      const clash = await changes().then((found) => (found || !ends ? found : close()), explain);
      sentences = await sentencesOf(allEntries);
      if (clash) report("samePerson", clash, { label: "merge", run: () => merge(clash.speaker, clash.into) });
    } finally {
      saving = false;
      draw();
    }
  }

  const merge = (speaker, into) => act(() => relabel("merge", { speaker, into }, [[speaker, into]]));

  function row([speaker, own]) {
    const label = speaker || say(sentences.size > 1 ? "namelessWords" : "onlySpeaker");
    const field = keptField(fieldOf(speaker), "input", { type: "text", name: speaker, value: speaker, required: speaker !== NAMELESS, autocomplete: "off", ariaLabel: speaker ? say("nameOf", { speaker }) : label });
    const sample = audio && own.filter((one) => !one.doubtful).sort((a, b) => b.size - a.size)[0];
    const listen = { type: "button", onclick: () => play(recording, sample.start, sample.end), ariaLabel: speaker ? say("listenTo", { speaker }) : say("replay") };
    return el("div.row", {}, el("label", {}, el("small", {}, label), field), sample && el("button.small", listen, "▶\ufe0e"));
  }

  function merging(speakers) {
    const select = (label, chosen) => el("select", { ariaLabel: say(label) }, speakers.map((name) => el("option", { value: name, selected: name === chosen }, name)));
    const [speaker, into] = [select("mergedSpeaker", speakers.at(-1)), select("keptSpeaker", speakers[0])];
    const onclick = () => (speaker.value === into.value ? report("chooseTwo") : merge(speaker.value, into.value));
    return [el("h3", {}, say("mergeTitle")), el("div.row", {}, speaker, say("isReally"), into, el("button.small", { type: "button", onclick }, say("merge")))];
  }

  function leave(event) {
    event.preventDefault();
    if (saving || !typed().size) return close();
    const discard = () => close(fields().forEach(({ name }) => forget(fieldOf(name))));
    report("namesUnsaved", { count: typed().size }, { label: "discard", run: discard });
  }

  function draw() {
    const named = [...sentences.keys()].filter((speaker) => speaker !== NAMELESS);
    const place = fields().indexOf(document.activeElement);
    const onsubmit = (event) => event.preventDefault(typed().size ? act(() => renameAll(typed()), true) : close());
    const finish = el("button", { type: "button", onclick: leave }, say("close"));
    const isFirst = !body.firstChild;
    body.replaceChildren(el("form", { onsubmit },
      el("div.scrolling.speakers", {}, sentences.size ? [...sentences].map(row) : el("p", {}, say("noSpeech")), named.length > 1 && merging(named), el("p.hint", {}, say("reassignHint"))),
      news, el("div.row", {}, sentences.size > 0 && el("button.primary", {}, say("save")), finish)));
    (fields()[isFirst ? 0 : place] ?? finish).focus();
    if (isFirst) fields()[0]?.select();
  }

  dialog.oncancel = leave;
  draw();
  await closed;
  pause();
}
