// The parts that the study's screens share.
import { el } from "../shared/page.js";
import { soundList } from "../shared/sounds.js";
import { say } from "../shared/wording.js";

export const paragraphs = (...texts) => texts.map((text) => text && el("p", {}, text));

export function form(className, submit, label, ...children) {
  const onsubmit = (event) => event.preventDefault(submit(new FormData(event.target)));
  return el(`form.${className}`, { onsubmit, autocomplete: "off" }, ...children, el("button.primary", {}, say(label)));
}

export function radios(name, legend, options, chosen) {
  return el("fieldset", {}, el("legend", {}, legend), options.map(([value, label]) =>
    el("label.row", {}, el("input", { type: "radio", name, value, checked: value === chosen }), label)));
}

// The example and the key are in the language of the speech, whatever that of the page.
export const aboutMarks = ({ marks, sounds, language }) =>
  marks === "phonetic" ? `${say(marks)} ${say(sounds.length ? `example-${language}` : "ipa")}` : say(marks);

export const keyToSounds = ({ marks, sounds, language }) => marks === "phonetic" && sounds.length > 0 && soundList(sounds, language);

// Asks before something that cannot be undone.
export function check(question, yes, action) {
  const dialog = document.querySelector("dialog");
  dialog.replaceChildren(el("p", { id: "question" }, say(question)), el("div.row", {},
    el("button", { onclick: () => dialog.close() }, say("back")),
    el("button.primary", { onclick: () => action(dialog.close()) }, say(yes))));
  dialog.showModal();
  settle();
}

// Ignores the pointer for a moment, or the second tap of a double tap would land on whatever has just appeared.
export function settle() {
  document.body.classList.add("settling");
  clearTimeout(settle.timer);
  settle.timer = setTimeout(() => document.body.classList.remove("settling"), 400);
}
