// The key to the sounds, in the settings. It is for the language last captioned.
import { el } from "../shared/page.js";
import { soundList } from "../shared/sounds.js";
import { say } from "../shared/wording.js";

let alphabets;

export async function showKey() {
  alphabets ??= await fetch("/alphabets").then((answer) => answer.json()).catch(() => undefined);
  const language = [...document.querySelectorAll("#text p[lang]")].at(-1)?.lang;
  const key = Object.assign(document.querySelector("#key"), { hidden: !(alphabets && language) });
  if (key.hidden) return;
  key.lastElementChild.replaceChildren(alphabets[language] ? soundList(alphabets[language], language) : el("p", {}, say("ipa")));
}
