// Sends a media stream's sound to the server, and connects again if the server restarts.
import { REFUSED, REPLACED, STOPPED, connect } from "./socket.js";

const MAX_BACKLOG_BYTES = 500_000; // about five seconds of audio
const REASONS = { [REFUSED]: "refused", [REPLACED]: "replaced", [STOPPED]: "" };

export function release(stream) {
  for (const track of stream.getTracks()) track.stop();
}

// Returns a function that stops sending. `onStop` is called, with any problem, if something else stops it.
export function send(stream, { onLevel, onStop }) {
  const context = new AudioContext();
  let socket, retry, stopped;

  function open() {
    socket = connect("/audio", { rate: context.sampleRate });
    socket.onclose = ({ code }) => {
      if (code in REASONS) onStop(REASONS[code]);
      else retry = setTimeout(open, 1000);
    };
  }

  function forward({ data: { samples, peak } }) {
    if (stopped) return;
    onLevel(peak);
    if (socket.bufferedAmount > MAX_BACKLOG_BYTES) socket.close(); // readers then see a gap, not stale speech
    else if (socket.readyState === WebSocket.OPEN) socket.send(samples);
  }

  open();
  stream.getAudioTracks()[0].onended = () => onStop("unplugged");
  context.audioWorklet.addModule("/static/captions/capture.js").then(() => {
    if (stopped) return;
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = forward;
    context.createMediaStreamSource(stream).connect(capture);
  }, () => stopped || onStop("unreachable"));

  // The sound stops at once. The connection waits for `told`, or readers would see a fault before they see the pause.
  return (told) => {
    stopped = true;
    clearTimeout(retry);
    socket.onclose = null;
    release(stream);
    context.close();
    Promise.resolve(told).then(() => socket.close());
  };
}
