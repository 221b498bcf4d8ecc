// The form that adds recordings: the chosen files, their language, speakers and vocabulary, and the upload's progress.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { percent, size } from "./display.js";
import { forget, keptField } from "./drafts.js";
import { showJobs } from "./jobs.js";
import { announce, explain, report } from "./messages.js";
import { choose, chosen, isUploading, stopUpload, unchoose, upload, uploads, usable } from "./uploads.js";

const MOST_LISTED = 200;
const MOST_IGNORED = 12;

// A button that opens the system's file chooser, and its hidden input.
function chooser(tag, label, kind, properties) {
  async function onchange() {
    const files = [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
    input.value = "";
    await choose(kind, files);
  }
  const input = el("input", { type: "file", multiple: true, hidden: true, onchange, ...properties });
  return [el(tag, { type: "button", onclick: () => input.click() }, say(label)), input];
}

function fileRows(files) {
  const row = (one) => el("li", {},
    el("span", {}, one.path, " ", one.problem ? el("b.trouble", {}, say(`file-${one.problem.code}`, { limit: size(one.problem.limit ?? 0) })) : el("small", {}, size(one.file.size))),
    !isUploading() && el("button.plain", { type: "button", ariaLabel: say("leaveOutFile", { name: one.path }), onclick: () => unchoose(one) }, say("leaveOut")));
  const listed = [...files.filter((one) => one.problem), ...files.filter((one) => !one.problem)].slice(0, MOST_LISTED);
  return [...listed.map(row), ...(files.length > MOST_LISTED ? [el("li", {}, say("andMore", { count: files.length - MOST_LISTED }))] : [])];
}

function ignoredFiles(paths) {
  const more = paths.length > MOST_IGNORED ? ` ${say("andMore", { count: paths.length - MOST_IGNORED })}` : "";
  return paths.length ? say("ignored", { count: paths.length, names: paths.slice(0, MOST_IGNORED).join(", ") + more }) : "";
}

function settingsFields({ languages, most_speakers: most }) {
  const names = new Intl.DisplayNames(document.documentElement.lang, { type: "language" });
  const option = (value, text) => el("option", { value }, text[0].toUpperCase() + text.slice(1));
  const rank = (code) => (["en", "fr"].includes(code) ? 0 : 1);
  const codes = languages.toSorted((a, b) => rank(a) - rank(b) || names.of(a).localeCompare(names.of(b)));
  return {
    language: keptField("language", "select", {}, option("", say("findOut")), codes.map((code) => option(code, names.of(code)))),
    speakers: keptField("speakers", "select", {}, option("", say("findOut")), Array.from({ length: most }, (_, at) => option(at + 1, `${at + 1}`))),
    vocabulary: keptField("vocabulary", "textarea", { rows: 3, spellcheck: false, placeholder: say("vocabularyHint") }),
  };
}

// Returns the form, and the button that opens it. It is `open` from the start in an empty archive.
export function addingForm(view, about, open) {
  const { language, speakers, vocabulary } = settingsFields(about);
  const [files, vocabularies, ignored] = [el("ul.files"), el("ul.files"), el("p.hint")];
  const [bar, share] = [el("progress", { ariaLabel: say("uploading") }), el("span")];
  const begin = el("button.primary");
  const stop = el("button", { type: "button", onclick: stopUpload }, say("stop"));
  const labelled = (key, field) => el("label", {}, say(key), field);
  const zone = el("div.zone", {},
    el("h2", {}, say("dropHere")), el("p.hint", {}, say("dropHint", { limit: size(about.upload_limit) })),
    el("div.row", {}, chooser("button", "chooseFiles", "files"), chooser("button", "chooseFolder", "files", { webkitdirectory: true })));
  const settings = el("div.settings", {},
    el("div.fields", {}, labelled("language", language), labelled("speakerCount", speakers)),
    el("div.fields.vocabulary", {}, el("div", {}, labelled("vocabulary", vocabulary), vocabularies, chooser("button.plain", "chooseVocabulary", "vocabularies"))));
  const actions = el("div.row.actions", {}, begin, el("button", { type: "button", onclick: () => unchoose(...chosen.files) }, say("clearFiles")));
  const sending = el("div.sending", {}, el("p", {}, say("uploadingHint")), el("div.row", {}, bar, share, stop));
  const node = el("form.card.adding", { onsubmit }, el("div.chosen", {}, zone, files, ignored), settings, actions, sending);
  const opener = el("button", { onclick: () => draw((open = true)) }, say("add"));

  async function onsubmit(event) {
    event.preventDefault();
    if (isUploading() || !usable().length) return;
    report();
    try {
      const jobs = await upload({ language: language.value || null, speakers: Number(speakers.value) || null, vocabulary: vocabulary.value });
      announce(jobs ? "uploaded" : "uploadStopped");
      if (!jobs) return;
      forget("speakers");
      speakers.value = "";
      showJobs(jobs);
      draw((open = false));
    } catch (error) {
      explain(error.status === 0 ? Object.assign(error, { code: "upload-broken" }) : error);
    }
  }

  function showShare() {
    bar.value = chosen.progress ?? 0;
    share.textContent = percent(chosen.progress);
  }

  function draw() {
    const hadFocus = [node, opener].some((part) => part.contains(document.activeElement));
    files.replaceChildren(...fileRows(chosen.files));
    vocabularies.replaceChildren(...fileRows(chosen.vocabularies));
    ignored.textContent = ignoredFiles(chosen.ignored);
    begin.textContent = say("addFiles", { count: usable().length });
    begin.hidden = !usable().length;
    node.hidden = !(open || chosen.files.length || chosen.ignored.length);
    opener.hidden = !node.hidden;
    zone.hidden = isUploading();
    zone.classList.toggle("spare", chosen.files.length > 0);
    settings.hidden = isUploading() || !usable().length;
    actions.hidden = isUploading() || !chosen.files.length;
    sending.hidden = !isUploading();
    showShare();
    const lostFocus = hadFocus && (document.activeElement === document.body || document.activeElement.closest("[hidden]"));
    if (lostFocus) (isUploading() ? sending.firstChild : node.hidden ? opener : zone.querySelector("button")).focus();
  }

  sending.firstChild.tabIndex = -1; // it takes the focus, since a second Enter on Stop would undo the first
  uploads.addEventListener("change", draw, { signal: view.signal });
  uploads.addEventListener("progress", showShare, { signal: view.signal });
  draw();
  return { node, opener };
}
