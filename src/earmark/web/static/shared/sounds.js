// The key to a simple alphabet of sounds.
import { el } from "./page.js";

// Each of the `sounds` is a sign and a word that has it, as in "ay=d[ay]".
export function soundList(sounds, language) {
  const entries = sounds.map((entry) => entry.split(/[=[\]]/)).map(([sign, before, letters, after]) =>
    el("li", {}, el("span.sign", {}, sign), " ", before, el("b", {}, letters), after));
  return el("ul.key", { lang: language }, entries);
}
