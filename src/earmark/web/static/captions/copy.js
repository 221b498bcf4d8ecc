// The reader's own copy of the captions, which can be downloaded with or without the server.
import { address } from "./socket.js";
import { el } from "../shared/page.js";
import { say, tell } from "../shared/wording.js";

const PATIENCE_MS = 20_000;
const known = new Set();

export const copy = {
  room: "",
  entries: [],
  whole: null, // the text as earmark saves it, once the event has ended
  began: new Date(),
  unsaved: false,

  begin(room) {
    Object.assign(this, { room, entries: [], whole: null, began: new Date() });
    known.clear();
  },

  // Keeps and returns the entries that are new. After a crash, the server sends its whole log again.
  add(entries, first) {
    const fresh = entries.filter(({ start, text }, index) => {
      const key = `${first + index} ${start} ${text}`;
      return !known.has(key) && known.add(key);
    });
    for (const entry of fresh) {
      if (entry.retract) this.entries.splice(-entry.retract);
      else this.entries.push(entry);
    }
    this.unsaved ||= fresh.length > 0;
    return fresh;
  },
};

function asText(entries) {
  const named = entries.some((entry) => entry.speaker);
  const firstWord = entries.find((entry) => !entry.gap);
  const parts = entries.map((entry) => {
    const voice = entry.speaker ?? (named && entry === firstWord ? 1 : 0);
    const label = voice ? `${say("voice")} ${voice}${say("colon")} ` : "";
    return (entry.opens ? "\n\n" : " ") + label + (entry.gap ? "[…]" : entry.text);
  });
  return `${parts.join("").trim()}\n`;
}

// Returns the server's file, or null if the server is gone or has moved on to another event.
async function fromServer(format, title) {
  if (document.documentElement.dataset.state === "offline") return null;
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), PATIENCE_MS);
  try {
    const answer = await fetch(address("/transcript", { format, room: copy.room, title }), { signal: giveUp.signal });
    return answer.ok ? await answer.blob() : null;
  } catch {
    return null;
  }
}

async function download(format) {
  const name = `${say("fileName")}-${new Date(copy.began - copy.began.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)}`;
  const served = format === "text" && copy.whole ? copy.whole : await fromServer(format, name);
  const other = format === "srt" || format === "html";
  // A browser would add ".txt" to the name of anything else that is marked as plain text.
  const file = new Blob([served ?? copy.whole ?? asText(copy.entries)], { type: served && other ? "application/octet-stream" : "text/plain" });
  const link = el("a", { href: URL.createObjectURL(file), download: `${name}.${served && other ? format : "txt"}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  copy.unsaved = false;
  const notice = document.querySelector("#downloaded");
  tell(notice, other && !served ? "textOnly" : "");
  notice.scrollIntoView({ block: "nearest" });
}

export function setUpDownloads() {
  for (const button of document.querySelectorAll("[data-format]")) button.onclick = () => download(button.dataset.format);
}
