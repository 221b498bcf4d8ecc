// The transcript: what is shown in the chosen modality, and where it is on the screen.
const $ = (selector) => document.querySelector(selector);
const main = $("main");
const modes = [...document.querySelectorAll("[name=marks]")];
const mode = () => modes.find((choice) => choice.checked).value;
const startOf = (element) => +element.dataset.at;

/** A selector for what the style sheet hides in this modality. Asking the browser would lay out the whole text. */
function hiddenParts() {
  const beside = $("#beside").checked;
  if (mode() === "phonetic") return beside ? ".edge" : ".written";
  return mode() === "none" ? ".heard, .again, .speaker span, body:not(.live) .gap" : ".heard";
}

const underlined = () => ({ none: ":not(*)", oracle: ".wrong" })[mode()] ?? ".doubtful";

const lists = new Map();

/** The timed elements that are shown, and those of them that are marks, in order of time. */
function shown() {
  const key = mode() + hiddenParts();
  if (!lists.has(key)) {
    const hidden = new Set(main.querySelectorAll(`:is(${hiddenParts()}), :is(${hiddenParts()}) [data-at]`));
    const inOrder = (selector) =>
      [...main.querySelectorAll(selector)]
        .filter((element) => !hidden.has(element))
        .map((element) => ({ element, at: +element.getAttribute("data-at") }))
        .sort((a, b) => a.at - b.at);
    const words = mode() === "phonetic" ? ".sounds, .doubtful:not(.written *)" : underlined();
    lists.set(key, { timed: inOrder("[data-at]"), marks: inOrder(`${words}, .gap`) });
  }
  return lists.get(key);
}

/** The index of the first item that passes a test which all later items pass too. */
function firstIndex(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The part of the window that the two bars leave to the text. */
const view = () => ({ top: Math.max($("#bar").getBoundingClientRect().bottom, 0), bottom: $("#sound").getBoundingClientRect().top });

function inView(element) {
  const [box, { top, bottom }] = [element.getBoundingClientRect(), view()];
  return box.bottom > top && box.top < bottom;
}

/** Scroll the element into the upper part of the window, unless there is room to read on from where it is. */
function reveal(element) {
  const [box, { top, bottom }] = [element.getBoundingClientRect(), view()];
  if (box.top >= top && box.bottom <= bottom - (bottom - top) / 4) return;
  const glides = inView(element) && !matchMedia("(prefers-reduced-motion)").matches;
  if (!glides) element.scrollIntoView({ block: "center" }); // this also lays out a passage that was skipped
  scrollBy({ top: element.getBoundingClientRect().top - top - (bottom - top) / 4, behavior: glides ? "smooth" : "instant" });
}

/** The first word in view, or the run of sounds that holds it. */
function firstInView() {
  const below = (element) => element.getBoundingClientRect().bottom > view().top;
  const passage = main.children[firstIndex(main.children, below)];
  return [...(passage?.querySelectorAll(".run, [data-at]:not(.run *)") ?? [])].find(below);
}
