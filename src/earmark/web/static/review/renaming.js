// The dialog that renames a recording.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { change } from "./corrections.js";
import { openDialog } from "./dialog.js";
import { explain } from "./messages.js";

export function askForName(recording) {
  const field = el("input", { type: "text", value: recording, required: true, maxLength: 200, autocomplete: "off" });

  async function onsubmit(event) {
    event.preventDefault();
    if (field.readOnly) return;
    if (field.value.trim() === recording) return close();
    field.readOnly = true;
    await change("rename", { recording, name: field.value }, "recordingRenamed").then(close, explain);
    field.readOnly = false;
  }

  const { close } = openDialog(say("rename"), el("form", { onsubmit },
    el("div.fields", {}, el("label", {}, say("recordingName"), field)), el("p.hint", {}, say("renameHint")),
    el("div.row", {}, el("button.primary", {}, say("save")), el("button", { type: "button", onclick: () => close() }, say("close")))));
  field.select();
}
