// The dialog that gives some of a segment's sentences, or the words that are selected, to another speaker.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get } from "./client.js";
import { change } from "./corrections.js";
import { openDialog } from "./dialog.js";
import { explain, report } from "./messages.js";
import { pause, play } from "./player.js";
import { speakerLabel, textOf, wordsOf } from "./turns.js";

// The dialog lists the `selected` words if there are any, and otherwise the sentences of the `turn` or of the whole segment.
export async function reassign({ name: recording, audio }, entry, selected, turn) {
  const words = selected.length ? selected : turn?.words ?? wordsOf(entry);
  const sentences = [...new Set(words.map((word) => word.utterance))].map((utterance) => words.filter((word) => word.utterance === utterance));
  const boxes = sentences.map(() => el("input", { type: "checkbox", checked: Boolean(selected.length || turn || sentences.length === 1) }));
  const radio = (value) => el("input", { type: "radio", name: "speaker", value, required: true });
  const other = radio("");
  const name = el("input", { type: "text", autocomplete: "off", ariaLabel: say("someoneElse"), placeholder: say("someoneElse"), oninput: () => (other.checked = true) });
  other.ariaLabel = say("newSpeaker");

  function row(own, at) {
    const listen = { type: "button", onclick: () => play(recording, own[0].start, own.at(-1).end), ariaLabel: say("replay") };
    return el("li", {}, el("label", {}, boxes[at], el("span", { lang: entry.language }, speakerLabel(own[0].utterance), " ", textOf(own))), audio && el("button.small", listen, "▶\ufe0e"));
  }

  async function onsubmit(event) {
    event.preventDefault();
    const passages = sentences.filter((_, at) => boxes[at].checked).map((own) => ({ segment: entry.segment, start: own[0].start, end: own.at(-1).end }));
    if (!passages.length) return report("tickSentences");
    const speaker = new FormData(event.target).get("speaker") || name.value;
    await change("speakers/reassign", { recording, passages, speaker }, "did-reassign").then(close, explain);
  }

  const { speakers } = await get("recording", { name: recording });
  const { close, closed } = openDialog(say("whoSaysThis"),
    el("form", { onsubmit },
      el("ul.places.scrolling", {}, sentences.map(row)),
      el("fieldset", {}, el("legend", {}, say("saidBy")),
        speakers.map((speaker) => el("label", {}, radio(speaker), speaker)), el("div", {}, other, name)),
      el("div.row", {}, el("button.primary", {}, say("save")), el("button", { type: "button", onclick: () => close() }, say("close")))));
  await closed;
  pause();
}
