// Shows the captions. Final words are appended, and only a speaker's name that moves back lays a line out twice.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";

const screen = document.querySelector("#screen");
const text = document.querySelector("#text");
const partial = document.querySelector("#partial");
const back = document.querySelector("#back");
const words = []; // the node of each word and gap, in order
const places = []; // how the text ended before each of those was added
let anchor = null; // while the reader looks back, the first word in view
let laidOut = {}; // the screen's size and position after the last change of layout
let following = true;
let lowest = 0;
let runDoubt = 0; // the last word's doubt, or 0 if the next word's sounds cannot be joined to its sounds

function span(className, content = "") {
  return Object.assign(document.createElement("span"), { className, textContent: content });
}

// A word of doubt 1 is marked only for a reader who wants many marks, and one of doubt 3 for everyone.
function doubtful({ doubt, parts: [opening, body, closing], sounds }) {
  const word = span(`doubt doubt-${doubt}`);
  word.append(opening, span("written", body), span("sounds", sounds), closing);
  return word;
}

function label(number) {
  const [voice, colon] = ["voice", "colon"].map((key) => {
    const part = span("", say(key));
    part.dataset.say = key;
    return part;
  });
  return el("b.voice", {}, voice, `\u00a0${number}`, colon);
}

function retract(count) {
  const kept = Math.max(0, words.length - count);
  const [place] = places.splice(kept);
  if (!place) return;
  words.length = kept;
  while (place.paragraph.nextSibling) place.paragraph.nextSibling.remove();
  while (place.paragraph.lastChild !== place.node) place.paragraph.lastChild.remove();
  place.paragraph.append(partial);
  runDoubt = place.runDoubt;
}

function add(entry) {
  if (entry.retract) return retract(entry.retract);
  places.push({ paragraph: partial.parentNode, node: partial.previousSibling, runDoubt });
  if (entry.opens) {
    if (partial.previousSibling) text.appendChild(document.createElement("p")).append(partial);
    partial.parentNode.lang = entry.language;
    runDoubt = 0;
  }
  if (entry.speaker) partial.before(label(entry.speaker));
  const shared = entry.doubt && !entry.parts[0] ? Math.min(runDoubt, entry.doubt) : 0;
  if (shared) {
    const joint = span(`joint doubt-${shared}`);
    joint.append(span("space", " "));
    partial.before(joint, document.createElement("wbr"));
  } else partial.before(" ");
  if (entry.gap) partial.before(Object.assign(span("gap", "[…]"), { role: "img", ariaLabel: say("gap"), title: say("gap") }));
  else partial.before(entry.doubt ? doubtful(entry) : entry.text);
  words.push(partial.previousSibling);
  runDoubt = entry.doubt && !entry.parts[2] ? entry.doubt : 0;
}

function roll(behavior) {
  // Provisional words may wrap and then shrink: keep the line that they opened, or the text would jump up and down.
  text.style.minHeight = `${text.getBoundingClientRect().height}px`;
  if (following) screen.scrollTo({ top: screen.scrollHeight, behavior });
}

export function show(entries, provisional) {
  entries.forEach(add);
  partial.textContent = provisional && ` ${provisional}`;
  if (entries.length || provisional) document.querySelector("#waiting").hidden = true;
  roll(entries.length > 20 ? "instant" : "auto");
}

export function clear() {
  partial.textContent = "";
  text.replaceChildren(el("p", {}, partial));
  words.length = places.length = runDoubt = 0;
  layOutAgain();
}

// Returns how far the middle of a word's first line lies below the top of the screen.
function depthOf(word) {
  const range = new Range();
  range.selectNode(word);
  const [{ top, height }] = range.getClientRects();
  return top + height / 2 - screen.getBoundingClientRect().top;
}

function firstInView() {
  let [low, high] = [0, words.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (depthOf(words[middle]) < 0) low = middle + 1;
    else high = middle;
  }
  return words[low];
}

const shape = () => `${screen.clientWidth} ${screen.clientHeight} ${getComputedStyle(screen).fontSize}`;

export function layOutAgain() {
  text.style.minHeight = "";
  roll("instant");
  if (!following && anchor?.isConnected) {
    screen.scrollBy({ top: depthOf(anchor) - parseFloat(getComputedStyle(screen).lineHeight) / 2, behavior: "instant" });
  }
  lowest = screen.scrollTop;
  laidOut = { shape: shape(), top: lowest };
}

function follow(wanted) {
  following = wanted;
  back.hidden = wanted;
}

screen.addEventListener("scroll", () => {
  const byLayout = shape() !== laidOut.shape || screen.scrollTop === laidOut.top;
  const atEnd = screen.scrollHeight - screen.clientHeight - screen.scrollTop < 4;
  if (!byLayout) {
    laidOut.top = null;
    if (atEnd || screen.scrollTop < lowest - 4) follow(atEnd);
    if (!following) anchor = firstInView();
  }
  lowest = atEnd || !following ? screen.scrollTop : Math.max(lowest, screen.scrollTop);
});
back.addEventListener("click", () => {
  follow(true);
  roll("instant");
  screen.focus();
});
new ResizeObserver(layOutAgain).observe(screen);
addEventListener("resize", layOutAgain); // the size of the text follows the window's
