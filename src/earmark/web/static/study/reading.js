// The screen on which a participant reads a text, and answers.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { save } from "./client.js";
import { aboutMarks, check, form, keyToSounds, radios } from "./forms.js";

export function reading(state, finish) {
  const { text, questions } = state;
  const typing = { spellcheck: false, autocapitalize: "off", lang: state.language };
  const parts = [el("p"), el("p.rewrite"), el("p")];
  for (const { parts: [opening, body, closing], kind, time, rewrite } of state.pieces) {
    const word = el("span", { time, hidden: state.scrolling }, opening, kind === "plain" ? body : el(`span.${kind}`, {}, body), closing, " ");
    parts[rewrite ? 1 : parts[1].firstChild ? 2 : 0].append(word);
  }
  // The sounds were explained on the screen before, so their long explanation is folded away to leave room for the text.
  const about = state.marks === "phonetic"
    ? el("details", {}, el("summary", {}, el("h1", {}, say("key"))), el("p", {}, aboutMarks(state)), keyToSounds(state))
    : el("h1", {}, aboutMarks(state));
  const pane = el("section", { tabIndex: 0, ariaLabel: say("text") }, about, el("div", { id: "text", lang: state.language }, parts));
  const box = el("textarea", { name: "rewritten", maxLength: 5000, value: state.rewritten, ...typing });
  box.onfocus = () => {
    const { offsetTop, offsetHeight } = parts[1];
    const within = pane.scrollTop >= offsetTop && pane.scrollTop < offsetTop + offsetHeight;
    if (offsetHeight && !within) pane.scrollTo(0, offsetTop - 4);
  };

  const answers = form("answers", () => (box.value.trim() ? finish() : check("blank", "finishAnyway", finish)), "finish",
    el("label.ask", {}, say("rewrite"), box),
    questions.map(({ ask: wording, choices }, place) => choices.length
      ? radios(place, wording, choices.map((choice) => [choice, choice]), state.answers[place])
      : el("label.ask", {}, wording, el("input", { type: "text", name: place, maxLength: 300, value: state.answers[place] ?? "", ...typing }))));
  answers.onkeydown = (event) => event.key === "Enter" && event.target.matches("input") ? event.preventDefault() : undefined;
  answers.oninput = () => {
    const data = new FormData(answers);
    const typed = (name) => (data.get(name) ?? "").toWellFormed?.() ?? data.get(name) ?? "";
    save({ text, revision: ++state.revision, rewritten: typed("rewritten"), answers: questions.map((_, place) => typed(place)) });
  };
  return el("div.reading", {}, pane, answers);
}

// Shows the words that have been spoken by now. The text follows them, unless the reader has scrolled back.
export function reveal(elapsed) {
  const pane = document.querySelector(".reading section");
  const following = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 4;
  const due = [...pane.querySelectorAll("#text span[hidden]")].filter((word) => word.time <= elapsed);
  for (const word of due) word.hidden = false;
  if (following && due.length) pane.scrollTo(0, pane.scrollHeight);
}
