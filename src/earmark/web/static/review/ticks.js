// Checkboxes for the places that one correction will change, and the buttons that tick them all and make it.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";

// Names an edit by what it would do, so that its tick outlives a new version of its segment.
export const keyOf = ({ recording, start, text, replacement }) => JSON.stringify([recording, start, text, replacement]);

// `ticked` is the set of the ticked places' keys, which the caller keeps from one drawing of the list to the next.
// `label` is the key of the main button's text, and `apply` is called with the positions of the ticked places.
export function ticks({ keys, ticked, label, apply }) {
  const boxes = keys.map((key) => el("input", { type: "checkbox", checked: ticked.has(key), onchange: count }));
  const chosen = () => keys.map((_, at) => at).filter((at) => boxes[at].checked);
  const accept = el("button.primary", { onclick: submit });
  const all = el("button", { onclick: () => tick(keys.map((_, at) => at), chosen().length < keys.length) });
  let busy = false;

  function count() {
    boxes.forEach((box, at) => (box.checked ? ticked.add(keys[at]) : ticked.delete(keys[at])));
    accept.textContent = say(label, { count: chosen().length });
    accept.ariaDisabled = `${busy || !chosen().length}`;
    all.textContent = say(chosen().length < keys.length ? "tickAll" : "tickNone");
  }

  function tick(positions, checked = true) {
    for (const at of positions) boxes[at].checked = checked;
    count();
  }

  async function submit() {
    if (busy || !chosen().length) return;
    count((busy = true));
    await apply(chosen()).finally(() => count((busy = false)));
  }

  count();
  return { boxes, accept, all, tick, submit };
}
