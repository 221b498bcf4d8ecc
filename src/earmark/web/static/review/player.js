// The audio player, which all the views share.
import { clock, failure } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { addressOf } from "./client.js";
import { explain, problemClearer, report } from "./messages.js";

const SLACK_SECONDS = 0.25; // how much of either end of a stretch may go unplayed
const audio = document.querySelector("audio");
const button = document.querySelector("#play");
let name;
let unplayable; // the recording whose audio the server last said is missing or damaged
let until = Infinity;
let heard = []; // the stretches of this recording that have played. Chromium's `played` also counts some that a seek jumped over.

// Sends `time` events that say which recording is playing, and at what time.
export const player = new EventTarget();

function seek(recording, time) {
  if (recording !== name) heard = [];
  heard.push({ start: Math.max(time, 0), end: Math.max(time, 0) });
  if (recording !== name || audio.error) audio.src = addressOf("audio", { name: (name = recording) });
  (audio.onloadedmetadata = () => (audio.currentTime = Math.max(time, 0)))(); // some browsers cannot seek sooner
}

// Offers to play a recording from a time, unless the player already has that recording.
export function cue(recording, time) {
  if (recording !== name) seek(recording, time);
  showPlayer();
}

export function play(recording, from, to = Infinity) {
  seek(recording, from);
  until = to;
  audio.play().catch(() => {}); // a browser may wait for a first key or click, and `onerror` reports a missing file
}

export const pause = () => audio.pause();
export const isPlaying = () => !audio.paused && !audio.error;
export const isUnplayable = (recording) => recording === unplayable && Boolean(audio.error);

// Whether a stretch of a recording has been played through, since that recording was last loaded.
export function hasPlayed(recording, from, to) {
  const played = heard.filter(({ start, end }) => end > start).sort((a, b) => a.start - b.start);
  const reached = played.reduce((reach, { start, end }) => (start <= reach + SLACK_SECONDS ? Math.max(reach, end) : reach), from);
  const last = Math.min(to, audio.duration); // a transcript may run past the end of its audio
  return recording === name && (from >= audio.duration || (reached > from && reached >= last - SLACK_SECONDS));
}

export function toggle() {
  if (isPlaying() || !name) pause();
  else play(name, audio.currentTime);
}

export function unload() {
  if (!name) return;
  pause();
  name = undefined;
  audio.removeAttribute("src");
  audio.load();
  showPlayer();
}

export function showPlayer() {
  document.querySelector("#player").hidden = !name || Boolean(audio.error);
  document.querySelector("#playing").textContent = name;
  document.querySelector("#elapsed").textContent = clock(audio.currentTime);
  button.textContent = say(isPlaying() ? "pause" : "play");
}

function follow() {
  if (name && !audio.seeking && audio.readyState >= audio.HAVE_CURRENT_DATA) heard.at(-1).end = audio.currentTime;
  if (audio.currentTime >= until) pause();
  if (!isPlaying()) clearInterval(ticking);
  showPlayer();
  player.dispatchEvent(new CustomEvent("time", { detail: { name, time: isPlaying() ? audio.currentTime : NaN } }));
}

// An audio element does not say why it failed, so this asks the server for the first byte.
async function diagnose() {
  const { error } = audio;
  const answer = await fetch(audio.src, { headers: { Range: "bytes=0-0" } }).catch(() => Response.error());
  const cause = await answer.json().catch(() => null);
  if (audio.error !== error) return; // the user has since tried again, or gone elsewhere
  unplayable = [400, 404].includes(answer.status) ? name : undefined;
  follow();
  if (answer.ok) report("interrupted", { name });
  else explain(failure(answer.status, cause));
  audio.onplaying = problemClearer();
}

let ticking;
audio.onplay = () => {
  clearInterval(ticking);
  ticking = setInterval(follow, 50);
};
audio.onpause = follow;
audio.onerror = () => diagnose(follow());
button.onclick = toggle;
document.querySelector("#speed").onchange = ({ target }) => (audio.playbackRate = audio.defaultPlaybackRate = target.value);
