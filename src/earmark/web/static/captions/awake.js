// Keeps the screen on. Browsers offer a wake lock to secure pages only, which a room's plain-HTTP link is not.
// They also stay awake for the live video of a call, so such a page plays a blank one, a few pixels in size.
import { el } from "../shared/page.js";

let wanted = false;
let lock = null; // the promise of a wake lock, from the request until its release
let video = null;

function blankVideo() {
  const canvas = el("canvas", { width: 16, height: 16 });
  const paint = () => wanted && canvas.getContext("2d").fillRect(0, 0, 16, 16);
  paint();
  setInterval(paint, 1000);
  const properties = { id: "awake", muted: true, playsInline: true, ariaHidden: "true", srcObject: canvas.captureStream() };
  return document.body.appendChild(el("video", properties));
}

function ask() {
  if (!wanted || document.hidden) return;
  if (navigator.wakeLock) {
    lock ??= navigator.wakeLock.request("screen").then(
      (held) => Object.assign(held, { onrelease: () => (lock = null) }),
      () => (lock = null),
    );
  } else (video ??= blankVideo()).play().catch(() => {});
}

export function stayAwake(awake) {
  if (awake === wanted) return;
  wanted = awake;
  if (awake) return ask();
  video?.pause();
  lock?.then((held) => held?.release());
}

// A browser lets go whenever the tab is hidden, and a phone that is saving power waits for a tap.
for (const name of ["visibilitychange", "click", "touchend"]) document.addEventListener(name, ask);
