// Small pieces that several views show alike.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";

const language = () => document.documentElement.lang;

export const percent = (share) => (share == null ? "" : share.toLocaleString(language(), { style: "percent" }));

export function size(bytes) {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 1), 3);
  const unit = ["kilobyte", "megabyte", "gigabyte"][power - 1];
  const amount = Math.max(bytes / 1000 ** power, 0.1);
  return amount.toLocaleString(language(), { style: "unit", unit, maximumFractionDigits: amount < 10 ? 1 : 0 });
}

// Returns the address of a view, without the values that are empty.
export const viewLink = (view, values) => `#/${view}?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

// Returns the address of a place in a recording. `words` is how many words to highlight from that time.
export const linkTo = (name, time, segment, words) => viewLink("recording", { name, time, segment, words });

export const placeOf = ({ recording, start }) => `${recording} · ${clock(start)}`;

// A hint that names keys, which phones hide.
export const keysHint = (key) => el("span.keys", {}, say(key));

// Shows how a text changed: the words that went are struck out, and those that came are highlighted.
export function difference(before, after) {
  const [old, typed] = [before, after].map((text) => text.split(/[ \n]+/));
  let first = 0;
  let last = 0;
  while (first < old.length && old[first] === typed[first]) first++;
  while (last < Math.min(old.length, typed.length) - first && old.at(-1 - last) === typed.at(-1 - last)) last++;
  const changed = (tag, words) => el(tag, {}, words.slice(first, words.length - last).join(" "));
  return [old.slice(0, first).join(" "), " ", changed("del", old), " ", changed("ins", typed), " ", old.slice(old.length - last).join(" ")];
}

// A recording's `audio` is null if it never had any, and false if its file has gone.
export const audioLack = ({ audio }) => !audio && say(audio === false ? "audioNotFound" : "noAudio");
