// The key to the marks, in the settings. Its sounds are those of the language last captioned.
import { el, fetchJson } from "../shared/page.js";
import { soundList } from "../shared/sounds.js";
import { say } from "../shared/wording.js";

const key = document.querySelector("#key");
let alphabets;

export async function showKey() {
  alphabets ??= await fetchJson("/alphabets").catch(() => undefined);
  const language = [...document.querySelectorAll("#text p[lang]")].at(-1)?.lang;
  if (!(alphabets && language)) return;
  key.lastElementChild.replaceChildren(alphabets[language] ? soundList(alphabets[language], language) : el("p", {}, say("ipa")));
}

const isMark = (node) => node.matches(".sounds, .gap") || getComputedStyle(node).textDecorationLine === "underline";

// A tap on a mark opens the key.
export function setUpKey() {
  const settings = document.querySelector("#open-settings");
  settings.addEventListener("click", showKey);
  document.querySelector("#text").addEventListener("click", ({ target }) => {
    if (!isMark(target) || !getSelection().isCollapsed) return;
    key.open = true;
    settings.click();
  });
}
