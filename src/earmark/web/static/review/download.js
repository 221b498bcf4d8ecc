// The dialog that downloads a recording's transcript, or all of them, with their corrections and in any format.
import { el, failure } from "../shared/page.js";
import { knows, say } from "../shared/wording.js";
import { addressOf, get } from "./client.js";
import { openDialog } from "./dialog.js";
import { allDrafts, keptField } from "./drafts.js";
import { explain, report } from "./messages.js";

const COMMONEST = ["docx", "text", "html", "srt", "vtt", "csv", "eaf", "textgrid", "json"];
const LINK_MILLISECONDS = 60_000; // how long a browser may take to begin saving a file

// Fetches the file before saving it, so that a failure is a message here and not a page of its own.
async function save(values, filename) {
  const answer = await fetch(addressOf("download", values)).catch(() => Response.error());
  if (!answer.ok) throw failure(answer.status, await answer.json().catch(() => null));
  const href = URL.createObjectURL(await answer.blob().catch(() => Promise.reject(failure(0))));
  el("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_MILLISECONDS);
}

// A whole archive may not fit in the page's memory, so the browser saves it as it comes.
async function saveAll(values) {
  await get("about"); // this fails if the server has gone
  el("a", { href: addressOf("download", values), download: "" }).click();
}

// Without a `name`, it downloads every recording.
export async function chooseDownload({ name, audio }) {
  const { formats } = await get("about");
  const marks = keptField("marks", "input", { type: "checkbox", checked: true });
  const times = keptField("times", "input", { type: "checkbox", checked: true });
  const news = el("p", { role: "status" });
  const drafts = allDrafts(name).length;

  function button({ name: format, ending }) {
    async function onclick() {
      const file = name && `${name.replaceAll("/", " ")}.${ending.replace(/^\./, "")}`;
      report();
      news.textContent = say("preparing");
      try {
        await (name ? save : saveAll)({ name, format, marks: marks.checked ? undefined : "none", times: format === "text" ? times.checked : undefined }, file);
        news.textContent = say(name ? "downloaded" : "downloadingAll", { file });
      } catch (error) {
        news.textContent = "";
        explain(error);
      }
    }
    const key = format === "html" && audio ? "format-html-audio" : `format-${format}`;
    const [title, use] = knows(key) ? say(key).split(" · ") : [format.toUpperCase()];
    return el("button", { onclick }, el("b", {}, title), " ", use && el("small", {}, use));
  }

  const common = COMMONEST.flatMap((format) => formats.filter((one) => one.name === format));
  const rare = formats.filter((one) => !common.includes(one));
  const { close } = openDialog(say(name ? "download" : "downloadAll"),
    el("div.scrolling", {},
      drafts > 0 && el("p.notice", {}, say("draftsLeftOut", { count: drafts })),
      el("label.row", {}, marks, say("withMarks")),
      el("label.row", {}, times, say("withTimes")),
      el("div.formats", {}, common.map(button)),
      rare.length > 0 && el("details", {}, el("summary", {}, say("otherFormats")), el("div.formats", {}, rare.map(button)))),
    news, el("div.row", {}, el("button", { onclick: () => close() }, say("close"))));
}
