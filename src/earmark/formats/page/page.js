"use strict";
const audio = document.querySelector("audio");
const status = document.querySelector("#status");
const modes = [...document.querySelectorAll("[name=marks]")];
const timed = [...document.querySelectorAll("[data-at]")]
  .map((element) => ({ element, at: +element.dataset.at, until: +element.dataset.until }))
  .sort((a, b) => a.at - b.at);
const LEAD = 0.15; // word times are approximate, and a clipped first sound is hard to recognise
let current = null;
let visited = -1;

function play(seconds) {
  if (!audio.src) return;
  audio.currentTime = Math.max(0, seconds - LEAD);
  audio.play().catch(() => {}); // a pause or another click may interrupt it
}

function highlight(element) {
  if (element === current) return;
  current?.classList.remove("now");
  element?.classList.add("now");
  current = element;
}

function follow() {
  const now = audio.currentTime + LEAD / 2;
  highlight(timed.findLast(({ element, at, until }) => at <= now && now < until + 1 && element.offsetParent)?.element);
  if (!audio.paused) setTimeout(follow, 60);
}

function nextMark() {
  const kind = modes.find((mode) => mode.checked).value === "oracle" ? "wrong" : "doubtful";
  const marks = timed.filter(({ element }) => element.matches(`.${kind}, .sounds, .gap`) && element.offsetParent);
  const mark = marks.find(({ at }) => at > visited) ?? marks[0];
  if (!mark) return;
  visited = mark.at;
  mark.element.scrollIntoView({ block: "center" });
  highlight(mark.element);
  status.textContent = `${mark.element.textContent}, ${status.dataset[kind]}. ${mark.element.title}`;
  play(mark.at - 1);
}

const actions = {
  m() {
    const next = modes[(modes.findIndex((mode) => mode.checked) + 1) % modes.length];
    next.checked = true;
    status.textContent = next.parentElement.textContent;
  },
  n: nextMark,
  k: () => (audio.paused ? play(audio.currentTime + LEAD) : audio.pause()),
};

document.addEventListener("keydown", (event) => {
  const plain = !(event.ctrlKey || event.metaKey || event.altKey);
  if (plain && document.querySelector("#keys").checked) actions[event.key.toLowerCase()]?.();
});
document.querySelector("main").addEventListener("click", (event) => {
  const { at, from } = event.target.closest("[data-at], [data-from]")?.dataset ?? {};
  if ((at ?? from) === undefined || !getSelection().isCollapsed) return;
  visited = +(at ?? from);
  play(visited);
});
document.querySelector("#choose input").addEventListener("change", (event) => {
  audio.src = URL.createObjectURL(event.target.files[0]);
});
audio.addEventListener("play", follow);
audio.addEventListener("error", () => audio.removeAttribute("src"));
