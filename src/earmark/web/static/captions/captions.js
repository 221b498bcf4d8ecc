import { stayAwake } from "./awake.js";
import { copy, setUpDownloads } from "./copy.js";
import { setUpKey, showKey } from "./key.js";
import { clear, layOutAgain, show } from "./screen.js";
import { setUpSettings } from "./settings.js";
import { REFUSED, connect } from "./socket.js";
import { say, tell } from "../shared/wording.js";

const role = location.pathname.slice(1) || "reader";
const MAX_SILENCE_MS = 8000; // the server sends every three seconds, so a longer silence means a dead connection
const ON_AIR_SECONDS = 6; // how long the overlay keeps its last lines
const speaker = role === "speaker" ? import("./speaker.js") : null;
let place = { run: "", seen: 0 };
let status = { state: "offline", paused: false, readers: 0 };
let clearing;

function showStatus(news = {}) {
  const { state } = (status = { ...status, ...news });
  const now = status;
  document.documentElement.dataset.state = state;
  tell(document.querySelector("#state"), state);
  document.title = `${say(state)} · ${say("title")}`;
  document.querySelector("#keep").hidden = !(["ended", "offline", "refused"].includes(state) && copy.entries.length);
  stayAwake(role !== "overlay" && !["ended", "refused"].includes(state));
  speaker?.then((panel) => panel.showStatus(now));
}

function receive({ entries, room, run, seen, more, partial, quiet, state, paused, readers, whole }) {
  if (room !== copy.room) copy.begin(room);
  place = { run, seen };
  copy.whole ??= whole;
  show(copy.add(entries, seen - entries.length), more ? "" : partial);
  if (!more) showStatus({ state, paused, readers });
  if (role !== "overlay") return;
  clearTimeout(clearing);
  if (quiet >= ON_AIR_SECONDS) clear();
  else clearing = setTimeout(clear, 1000 * (ON_AIR_SECONDS - quiet));
}

// An overlay goes on to the next event. Any other page keeps the one that it has, which belongs to its reader.
function follow() {
  const socket = connect("/captions", place);
  let watchdog;

  function lost({ code, over = status.state === "ended" } = {}) {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null;
    socket.close();
    show([], "");
    const refused = code === REFUSED;
    showStatus({ state: over || (refused && copy.room) ? "ended" : refused ? "refused" : "offline" });
    if (!refused && (role === "overlay" || !over)) setTimeout(follow, 500 + 1000 * Math.random());
  }

  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lost, MAX_SILENCE_MS);
    const message = JSON.parse(data);
    if (role !== "overlay" && copy.entries.length && message.room !== copy.room) lost({ over: true });
    else receive(message);
  };
  socket.onclose = lost;
  watchdog = setTimeout(lost, MAX_SILENCE_MS);
}

document.documentElement.dataset.role = role;
setUpSettings({
  overlay: role === "overlay",
  changed() {
    showStatus();
    layOutAgain();
    showKey();
  },
});
setUpDownloads();
if (role !== "overlay") setUpKey();
addEventListener("hashchange", () => location.reload());
// Without the server, reloading would replace what may be the only copy with an error page.
addEventListener("beforeunload", (event) => {
  const only = role === "reader" || document.querySelector("#saving").dataset.say === "notSavedEnded";
  if (only && copy.unsaved && !document.querySelector("#keep").hidden) event.preventDefault();
});
follow();
