// The small chart of where a recording's weak passages lie.
import { clock, el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { linkTo } from "./display.js";

// Draws a bar for each sixtieth of the recording, taller where a search will miss more. A click opens that place.
export function profile({ name, seconds, profile: steps }) {
  const timeOf = (step) => Math.floor((seconds * step) / steps.length);
  const weakest = timeOf(steps.indexOf(Math.min(...steps.filter((value) => value !== null))));
  const link = el("a.profile", { href: linkTo(name, weakest), ariaLabel: say("weakestAt", { name, time: clock(weakest) }) });
  steps.forEach((value, step) => {
    const bar = link.appendChild(el(value !== null && value < 70 ? "i.weak" : "i"));
    bar.style.setProperty("--loss", value === null ? 0 : Math.max(0.05, Math.min(1, (100 - value) / 60)));
    bar.onclick = (event) => {
      event.preventDefault();
      location.hash = linkTo(name, timeOf(step));
    };
  });
  return steps.length > 0 && link;
}
