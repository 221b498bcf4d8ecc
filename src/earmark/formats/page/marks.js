// Going from mark to mark, the card that tells of one, and the keys.
const card = $("#card");
const status = $("#status");
const RUN_UP = 1; // a mark is played with the second before it
const CARD_SECONDS = 8;
let chosen = null;
let place = {};
let previousMode = modes.find((choice) => choice.checked);

/** Whether a mark was chosen and the sound is still about it. The view then stays on the mark. */
function holdsView() {
  if (!chosen || !audio.hasAttribute("src")) return Boolean(chosen);
  return audio.currentTime > startOf(chosen) - RUN_UP - 2 * LEAD && audio.currentTime < +chosen.dataset.until + 3;
}

function letGo() {
  chosen?.classList.remove("chosen");
  chosen = null;
  card.hidden = true;
}

/** Show a mark's confidence and alternatives or, for a run of sounds, those of its words. */
function choose(mark) {
  letGo();
  chosen = mark;
  mark.classList.add("chosen");
  const words = mark.matches(".sounds") ? [...mark.closest(".run").querySelectorAll("mark")] : [mark];
  const kind = status.dataset[mode() === "oracle" ? "wrong" : "doubtful"];
  const lines = words.map((word) => {
    const [line, name] = [document.createElement("p"), document.createElement("b")];
    name.textContent = word.textContent;
    line.append(name, " ", word.title || kind);
    return line;
  });
  card.replaceChildren(...lines);
  card.hidden = false;
  status.textContent = words.map((word) => `${word.textContent}, ${word.matches(".gap") ? "" : `${kind}. `}${word.title}`).join(" ");
  placeCard();
}

/** The card is under its mark, or over it at the foot of the window. */
function placeCard() {
  if (!chosen) return;
  const [box, { bottom }] = [chosen.getBoundingClientRect(), view()];
  const fits = box.bottom + card.offsetHeight + 8 < bottom;
  card.style.visibility = inView(chosen) ? "" : "hidden";
  card.style.top = `${fits ? box.bottom + 8 : box.top - card.offsetHeight - 8}px`;
  card.style.left = `${Math.max(8, Math.min(box.left, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
}

/** The index of the next mark, or the previous: from the chosen one, from the sound or, in silence, from the view. */
function markBeside(marks, direction) {
  const own = marks.findIndex(({ element }) => element === chosen);
  if (own >= 0 && holdsView() && (inView(chosen) || !audio.paused)) return own + direction;
  const heard = !audio.paused || (audio.currentTime > 0 && inView(wordAtSound()));
  const seen = firstInView();
  const time = heard ? audio.currentTime + LEAD : seen ? startOf(seen.querySelector("[data-at]") ?? seen) : Infinity;
  return firstIndex(marks, ({ at }) => at >= time - 0.001) - (direction < 0);
}

function step(direction) {
  const { marks } = shown();
  if (!marks.length) return;
  const { element, at } = marks.at(markBeside(marks, direction) % marks.length);
  reveal(element);
  choose(element);
  play(at - RUN_UP);
}

const showSteps = () => ($("#steps").hidden = !main.querySelector(`${underlined()}, .gap:not(${hiddenParts()})`));

/** The text's length changes with the modality, so put the word that the reader was at back in its place. */
function changeMode(next) {
  const inText = main.getBoundingClientRect().top < view().top;
  const anchor = place.scroll === scrollY ? place.anchor : inText ? firstInView() : null;
  const before = anchor?.getClientRects()[0]?.top;
  previousMode = next;
  next.checked = true;
  letGo();
  showSteps();
  if (before !== undefined && anchor.getClientRects().length) scrollBy(0, anchor.getBoundingClientRect().top - before);
  place = { anchor, scroll: scrollY }; // the same word serves until the reader scrolls, or the text would creep
}

function stepMode(direction) {
  const next = modes.at((modes.findIndex((choice) => choice.checked) + direction) % modes.length);
  changeMode(next);
  status.textContent = next.parentElement.textContent;
  if (modes.includes(document.activeElement)) next.focus({ preventScroll: true });
}

const actions = { m: () => stepMode(1), n: () => step(1), p: () => step(-1), k: togglePlay };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (arrow && modes.includes(event.target)) {
    event.preventDefault();
    stepMode(arrow);
  } else if (event.key === "Escape") letGo();
  else if ($("#keys").checked) actions[event.key.toLowerCase()]?.();
});
main.addEventListener("click", (event) => {
  const target = event.target.closest("[data-at], [data-from]");
  if (!getSelection().isCollapsed) return;
  letGo();
  if (!target) return;
  if (target.matches(`${underlined()}, .sounds, .gap`)) choose(target);
  play(+(target.dataset.at ?? target.dataset.from));
});
$("fieldset").addEventListener("change", ({ target }) => {
  previousMode.checked = true; // to measure the text as it was
  changeMode(target);
});
$("#beside").addEventListener("change", letGo);
$("#next").addEventListener("click", () => step(1));
$("#previous").addEventListener("click", () => step(-1));
audio.addEventListener("timeupdate", () => {
  if (chosen && !holdsView() && Math.abs(audio.currentTime - startOf(chosen)) > CARD_SECONDS) letGo();
});
addEventListener("scroll", placeCard, { passive: true });
addEventListener("resize", placeCard);
showSteps();
