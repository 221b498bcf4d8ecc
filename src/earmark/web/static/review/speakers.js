// The dialog in which a recording's speakers are renamed and merged.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { change } from "./corrections.js";
import { openDialog } from "./dialog.js";
import { forget, keptField } from "./drafts.js";
import { explain, report } from "./messages.js";
import { pause, play } from "./player.js";

export const speakersOf = async (name) => (await get("recording", { name })).speakers;

// `sampleOf` returns a sentence by which a speaker can be recognised, if it knows one.
export async function manageSpeakers({ name: recording, audio }, sampleOf) {
  const first = await speakersOf(recording);
  const { body, close, closed } = openDialog(say("speakers"));
  const fieldOf = (speaker) => JSON.stringify([recording, "speaker", speaker]);
  const samples = new Map(first.map((speaker) => [speaker, sampleOf(speaker)]));
  const news = el("p", { role: "status" });

  async function relabel(kind, values, after) {
    try {
      await change(`speakers/${kind}`, { recording, ...values }, `did-${kind}`);
    } catch (error) {
      if (error.code !== "speaker-exists") return explain(error);
      const into = error.facts.speaker;
      return report("samePerson", { speaker: values.speaker, into }, { label: "merge", run: () => merge(values.speaker, into) });
    }
    forget(fieldOf(values.speaker));
    if (!samples.has(after)) samples.set(after, samples.get(values.speaker));
    draw(await speakersOf(recording), after);
    news.textContent = say(`past-${kind}`, { before: values.speaker, after });
  }

  const merge = (speaker, into) => relabel("merge", { speaker, into }, into);
  const form = (submit, ...parts) => el("form.row", { onsubmit: (event) => event.preventDefault(submit()) }, ...parts);

  function row(speaker) {
    const field = keptField(fieldOf(speaker), "input", { type: "text", name: speaker, value: speaker, required: true, autocomplete: "off", ariaLabel: say("nameOf", { speaker }) });
    const sample = audio && samples.get(speaker);
    const listen = { type: "button", onclick: () => play(recording, sample.start, sample.end), ariaLabel: say("listenTo", { speaker }) };
    const rename = el("button.small", {}, say("rename"));
    const isNew = () => field.value.trim() !== speaker;
    (field.oninput = () => rename.classList.toggle("primary", isNew()))();
    return form(() => isNew() && relabel("rename", { speaker, name: field.value }, field.value.trim()), el("label", {}, el("small", {}, speaker), field), rename, sample && el("button.small", listen, "▶\ufe0e"));
  }

  function merging(speakers) {
    const select = (label, chosen) => el("select", { ariaLabel: say(label) }, speakers.map((name) => el("option", { value: name, selected: name === chosen }, name)));
    const [speaker, into] = [select("mergedSpeaker", speakers.at(-1)), select("keptSpeaker", speakers[0])];
    const submit = () => (speaker.value === into.value ? report("chooseTwo") : merge(speaker.value, into.value));
    return [el("h3", {}, say("mergeTitle")), form(submit, speaker, say("isReally"), into, el("button.small", {}, say("merge")))];
  }

  function draw(speakers, focused) {
    body.replaceChildren(
      el("div.scrolling.speakers", {}, speakers.length ? speakers.map(row) : el("p", {}, say("noSpeakers")), speakers.length > 1 && merging(speakers), el("p.hint", {}, say("reassignHint"))),
      news, el("div.row", {}, el("button", { onclick: close }, say("close"))));
    const fields = [...body.querySelectorAll("input")];
    (fields.find((field) => field.name === focused) ?? fields[0] ?? body.querySelector("button")).focus();
    if (!focused) fields[0]?.select();
  }

  draw(first);
  await closed;
  pause();
}
