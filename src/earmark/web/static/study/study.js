// The server says which stage a participant is at, and this page shows it.
import "./words.js";
import { clock, el, followColourScheme, recall, remember } from "../shared/page.js";
import { browserLanguage, say, tell, translate } from "../shared/wording.js";
import { erase, forget, isElsewhere, isErasing, join, request } from "./client.js";
import { aboutMarks, check, form, keyToSounds, paragraphs, radios, settle } from "./forms.js";
import { reading, reveal } from "./reading.js";

const LANGUAGE = "earmark-study-language";
const [main, timer, withdraw, problem] = ["main", "#clock", "#withdraw", "#problem"].map((name) => document.querySelector(name));
let language = recall(LANGUAGE);
let state = { stage: "loading" };
let began;

const elapsed = () => (Date.now() - began) / 1000;
const place = () => say("place", { ...state, number: state.text + 1 });
const notice = (heading, text) => el("div.sheet", {}, el("h1", {}, say(heading)), paragraphs(say(text)));

const SCREENS = {
  loading: () => el("div.sheet", {}, el("h1", {}, say("title"))),
  consent() {
    const kinds = ["deaf", "deafened", "hard-of-hearing", "hearing", ""].map((kind) => [kind, say(kind || "unsaid")]);
    return form("sheet", (data) => step(join(data.get("hearing") ?? "")), "proceed",
      el("h1", {}, state.title), paragraphs(say("about", timing()), say("privacy"), state.consent),
      radios("hearing", say("hearingQuestion"), kinds),
      el("label.row", {}, el("input", { type: "checkbox", required: true }), say("agree")));
  },
  ready: () => form("sheet", () => step(request("start", { text: state.text })), "start", el("h1", {}, place()),
    paragraphs(aboutMarks(state)), keyToSounds(state), paragraphs(state.scrolling && say("scrolling"), say("limit", timing()))),
  reading: () => reading(state, finish),
  timeUp: () => notice("timeUp", "sending"),
  rating() {
    const scale = (name) => el("fieldset", {}, el("legend", {}, say(name)), el("div.choice", {}, [1, 2, 3, 4, 5].map((value) =>
      el("label", {}, el("input", { type: "radio", name, value, required: true }), el("span", {}, value)))));
    return form("sheet", (data) => step(request("rate", { text: state.text, ...Object.fromEntries(data) })), "proceed",
      state.late && el("p.notice", {}, `${say("timeUp")} ${say("kept")}`), el("h1", {}, say("rating")), scale("helpful"), scale("difficult"));
  },
  done: () => form("sheet", () => check("handOver", "another", restart), "another", el("h1", {}, say("thanks"))),
  erasing: () => notice("erasing", "notErased"),
  erased: () => form("sheet", restart, "another", el("h1", {}, say("erased"))),
  elsewhere: () => form("sheet", () => location.reload(), "here", el("h1", {}, say("elsewhere"))),
};

const timing = () => ({ texts: state.texts, count: state.minutes, minutes: state.minutes.toLocaleString(document.documentElement.lang) });

function draw() {
  translate(language ?? (state.language ? (state.language === "fr" ? "fr" : "en") : browserLanguage()));
  document.querySelector("#place").textContent = state.text < state.texts ? place() : "";
  withdraw.hidden = state.text === undefined;
  timer.textContent = "";
  main.replaceChildren(SCREENS[state.stage]());
  tick();
}

function show(next) {
  state = { language: state.language, ...next };
  began = Date.now() - 1000 * state.elapsed;
  document.querySelector("dialog").close();
  main.inert = false;
  draw();
  main.focus();
  scrollTo(0, 0);
  settle();
}

async function step(answer) {
  main.inert = true;
  show(await answer);
}

function finish() {
  step(request("finish", { text: state.text, seconds: Math.max(elapsed(), 0) }));
}

function tick() {
  if (state.stage !== "elsewhere" && isElsewhere()) show({ stage: "elsewhere" }, tell(problem, ""));
  if (state.stage !== "reading") return;
  const left = 60 * state.minutes - elapsed();
  reveal(elapsed());
  timer.textContent = say("left", { time: clock(Math.max(left, 0)) });
  timer.classList.toggle("last", left < 60);
  if (left >= 0 || main.inert) return;
  finish();
  show({ ...state, stage: "timeUp" });
}

function restart() {
  forget();
  step(request("state"));
}

async function withdrawNow() {
  show({ stage: "erasing" });
  show({ ...(await erase()), stage: "erased" });
}

withdraw.onclick = () => check("sure", "erase", withdrawNow);
document.querySelector("#language").onclick = () => {
  remember(LANGUAGE, (language = document.documentElement.lang === "fr" ? "en" : "fr"));
  const fields = () => [...main.querySelectorAll("input, textarea")];
  const before = fields();
  draw();
  fields().forEach((field, at) => Object.assign(field, { value: before[at].value, checked: before[at].checked }));
};
followColourScheme();
setInterval(tick, 100);
draw();
if (isErasing()) withdrawNow();
else step(request("state"));
