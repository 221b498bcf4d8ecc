// The player. It has controls of its own, because the browser's keep the keys from the page once they have the focus.
const audio = $("audio");
const LEAD = 0.15; // word times are approximate, and a clipped first sound is hard to recognise
const SPEEDS = [1, 1.25, 1.5, 2, 0.75];
let current = null;
let following = true;
let ticking = 0;

function play(seconds) {
  if (!audio.hasAttribute("src")) return;
  following = true;
  audio.currentTime = Math.max(0, seconds - LEAD);
  audio.play().catch(() => {}); // a pause or another click may interrupt it
}

const togglePlay = () => (audio.paused ? play(audio.ended ? 0 : audio.currentTime + LEAD) : audio.pause());

function clock(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) => String(Math.floor(part)).padStart(2, "0"));
  return parts.join(":").replace(/^00:|^0/, "");
}

/** The word that is being said, or else the last that was. */
function wordAtSound() {
  const { timed } = shown();
  const now = audio.currentTime + LEAD / 2;
  return timed[Math.max(firstIndex(timed, ({ at }) => at > now) - 1, 0)]?.element;
}

function tick() {
  clearTimeout(ticking);
  if (!audio.paused) ticking = setTimeout(tick, 60);
  const [word, now] = [wordAtSound(), audio.currentTime + LEAD / 2];
  if ($("#clock").textContent !== clock(audio.currentTime)) {
    $("#position").value = audio.currentTime;
    $("#position").ariaValueText = $("#clock").textContent = clock(audio.currentTime);
  }
  if (!word) return;
  word.classList.toggle("now", startOf(word) <= now && now < +word.dataset.until + 1);
  if (word === current) return;
  current?.classList.remove("now");
  current = word;
  if (following && getSelection().isCollapsed && !holdsView()) reveal(word);
}

/** The text follows the sound until the reader scrolls the spoken word out of view, and again once it is back. */
function noticeScroll() {
  if (current?.checkVisibility?.() === false) return;
  following = !current || inView(current);
  $("#back").hidden = following || audio.paused;
}

function showState() {
  const button = $("#play");
  button.classList.toggle("playing", !audio.paused);
  button.ariaLabel = button.dataset[audio.paused ? "play" : "pause"];
  $("#back").hidden = following || audio.paused;
  tick();
}

function backToSound() {
  following = true;
  const word = wordAtSound();
  if (word && !holdsView()) reveal(word);
  showState();
}

audio.controls = false;
$("#player").hidden = false;
$("#clock").textContent = clock(0);
$("#play").addEventListener("click", togglePlay);
$("#back").addEventListener("click", () => {
  letGo();
  backToSound();
  $("#play").focus();
});
$("#speed").addEventListener("click", () => {
  audio.defaultPlaybackRate = audio.playbackRate = SPEEDS[(SPEEDS.indexOf(audio.playbackRate) + 1) % SPEEDS.length];
  $("#speed").lastChild.textContent = `${audio.playbackRate.toLocaleString(document.documentElement.lang)}×`;
});
$("#position").addEventListener("input", (event) => (audio.currentTime = event.target.value));
$("#position").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  audio.currentTime += step;
});
$("#choose input").addEventListener("change", ({ target }) => {
  $("#unplayable").hidden = true;
  if (target.files.length) audio.src = URL.createObjectURL(target.files[0]);
});
const showLength = () => ($("#position").max = Number.isFinite(audio.duration) ? audio.duration : 0);
showLength();
audio.addEventListener("durationchange", showLength);
audio.addEventListener("play", backToSound);
audio.addEventListener("seeking", backToSound);
audio.addEventListener("pause", showState);
audio.addEventListener("error", () => {
  audio.removeAttribute("src");
  $("#unplayable").hidden = false;
});
addEventListener("scroll", noticeScroll, { passive: true });
