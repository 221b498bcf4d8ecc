// The speaker's panel starts, pauses and ends the captions, says whether the room can read, and shows the readers' link.
// Start and Pause are two buttons that never move, so that a second click or key press cannot undo the first.
import { release, send } from "./sender.js";
import { address } from "./socket.js";
import { showTerms } from "./terms.js";
import { fetchJson } from "../shared/page.js";
import { say, tell } from "../shared/wording.js";

const $ = (id) => document.getElementById(id);
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false }; // these filters suit ears, not recognisers
const PATIENCE_MS = 5000;
const DOUBLE_CLICK_MS = 700;
let room = null;
let status = { state: "offline" };
let stopSending = null;
let starting = null; // stands for a start that is under way, which a pause cancels
let requests = Promise.resolve();
let endAskedAt = 0;
let problem = "";

const report = (key) => tell($("problem"), (problem = key));

// Returns the key of the sentence that says whether the room can read what is said.
function onAir() {
  const { state, paused } = status;
  const off = room.needsAudio && !stopSending;
  if (state === "ended") return "airEnded";
  if (state === "offline" || state === "refused") return off || paused ? "airOfflineOff" : "airOffline";
  if (paused) return "airPaused";
  if (state === "listening" || state === "silent") return "airOn";
  if (state === "behind") return "airLate";
  return off ? "airOff" : "airWaiting";
}

function draw() {
  if (!room) return;
  const ended = status.state === "ended";
  const running = room.needsAudio ? Boolean(starting || stopSending) : !status.paused;
  tell($("air"), onAir());
  $("start").ariaDisabled = ended || running;
  $("pause").ariaDisabled = ended || (!running && (status.paused || status.state === "waiting"));
  $("pause").classList.toggle("primary", running);
  tell($("saving"), (room.savedIn.length ? "saved" : "notSaved") + (ended ? "Ended" : ""));
  $("end").ariaDisabled = ended;
  $("tab").disabled = ended || running;
  $("readers").textContent = `${say("readers")} ${status.readers}`;
}

export function showStatus(news) {
  const reached = status.state === "offline" && news.state !== "offline";
  if (reached && problem === "unreachable") report("");
  status = news;
  if (status.state === "ended") stop();
  if (reached || (!room && status.state !== "offline")) describe(); // after a crash, the command may differ
  draw();
}

// Returns whether the server did as asked. Requests go one at a time, so a pause never overtakes a start.
function control(action) {
  const post = () => fetch(address(`/control/${action}`), { method: "POST", signal: AbortSignal.timeout(PATIENCE_MS) });
  return (requests = requests.then(post).then((answer) => answer.ok, () => false));
}

function stop(reason = "", told = null) {
  stopSending?.(told);
  stopSending = starting = null;
  report(reason);
  $("level").value = 0;
  draw();
}

async function startSending() {
  const attempt = (starting = {});
  const devices = navigator.mediaDevices;
  let stream;
  draw();
  try {
    stream = await ($("tab").checked ? devices.getDisplayMedia({ video: true, audio: UNPROCESSED }) : devices.getUserMedia({ audio: UNPROCESSED }));
  } catch {
    return starting === attempt && stop("denied");
  }
  const audible = stream.getAudioTracks().length;
  const started = audible && starting === attempt && (await control("start"));
  if (!started || starting !== attempt) {
    release(stream);
    return starting === attempt && stop(audible ? "unreachable" : "mute");
  }
  const onLevel = (peak) => ($("level").value = Math.max(1 + Math.log10(peak) / 3, $("level").value * 0.9));
  [starting, stopSending] = [null, send(stream, { onLevel, onStop: stop })];
  draw();
}

async function command(action) {
  const told = control(action);
  stop("", told);
  if (!(await told)) report("unreachable");
}

function onPress(id, act) {
  $(id).onclick = () => $(id).ariaDisabled !== "true" && act();
}

onPress("start", () => {
  report("");
  return room.needsAudio ? startSending() : command("start");
});
onPress("pause", () => command("pause"));
onPress("end", () => {
  endAskedAt = performance.now();
  $("ending").showModal();
  $("end-now").animate({ borderStyle: ["dashed", "dashed"], color: ["var(--quiet)", "var(--quiet)"] }, DOUBLE_CLICK_MS); // it looks as inactive as it is
});
$("ending").onsubmit = (event) => {
  if (performance.now() - endAskedAt < DOUBLE_CLICK_MS) event.preventDefault();
  else if (event.submitter.value === "end") command("end");
};
addEventListener("beforeunload", (event) => stopSending && event.preventDefault());

async function describe() {
  const described = await fetchJson(address("/room")).catch(() => null);
  if (!described) return;
  room = described;
  $("link").href = $("link").textContent = room.link;
  $("overlay").href = room.overlay;
  $("code").src = room.code;
  $("files").textContent = room.savedIn.join(", ");
  $("ending-unsaved").hidden = room.savedIn.length > 0;
  showTerms(room.terms);
  $("private").hidden = room.public;
  $("own-sound").hidden = !room.needsAudio;
  $("other-sound").hidden = room.needsAudio;
  // Some browsers share a tab without its sound. Only those that share the sound know how to keep it from playing.
  const devices = navigator.mediaDevices;
  $("tab").parentNode.hidden = !(devices?.getDisplayMedia && devices.getSupportedConstraints().suppressLocalAudioPlayback);
  $("speaker").hidden = false;
  draw();
}
