// A reader's settings are stored in the browser, and set on the page as data attributes for the style sheet.
import "./words.js";
import { recall, remember } from "../shared/page.js";
import { browserLanguage, translate } from "../shared/wording.js";

const STORE = "earmark-captions";
const DEFAULTS = {
  marks: "underline", amount: "some", size: "m", contrast: "dark", lines: "all", beside: "false", keys: "true",
  language: browserLanguage(),
};
const groups = Object.fromEntries([...document.querySelectorAll("[data-setting]")].map((node) => [node.dataset.setting, node]));
const valuesOf = (name) => groups[name].dataset.values?.split(" ") ?? ["false", "true"];

export function setUpSettings({ overlay, changed }) {
  const chosen = { ...DEFAULTS };
  // A link's settings hold until the reader changes them. The reader's choices then hold whenever that link is opened.
  const stored = overlay ? { lines: "2" } : recall(STORE);
  const linked = stored?.link === location.search ? {} : Object.fromEntries(new URLSearchParams(location.search));
  const wanted = { ...stored, ...linked };
  for (const name in chosen) if (valuesOf(name).includes(wanted[name])) chosen[name] = wanted[name];

  function apply() {
    Object.assign(document.documentElement.dataset, chosen);
    for (const [name, node] of Object.entries(groups)) {
      if (node.type === "checkbox") node.checked = chosen[name] === "true";
      else node.querySelector(`[value="${chosen[name]}"]`).checked = true;
    }
    translate(chosen.language);
    changed();
  }

  function set(name, value) {
    chosen[name] = value;
    apply();
    if (!overlay) remember(STORE, { ...chosen, link: location.search });
  }

  function step(name, by, { wrap = false } = {}) {
    const values = valuesOf(name);
    const place = values.indexOf(chosen[name]) + by;
    set(name, values[wrap ? place % values.length : place] ?? chosen[name]);
  }

  for (const [name, node] of Object.entries(groups)) {
    node.addEventListener("change", ({ target }) => set(name, target.type === "checkbox" ? `${target.checked}` : target.value));
    for (const value of node.type === "checkbox" ? [] : valuesOf(name)) {
      const label = node.appendChild(document.createElement("label"));
      label.append(Object.assign(document.createElement("input"), { type: "radio", name, value }));
      label.appendChild(document.createElement("span")).dataset.say = value;
    }
  }
  const keys = { m: () => step("marks", 1, { wrap: true }), "+": () => step("size", 1), "-": () => step("size", -1) };
  keys["="] = keys["+"];
  document.addEventListener("keydown", (event) => {
    if (event.target.matches("input:not([type])")) return; // someone is typing
    if (chosen.keys === "true" && !(event.ctrlKey || event.metaKey || event.altKey)) keys[event.key.toLowerCase()]?.();
  });
  document.querySelector("#open-settings").addEventListener("click", () => document.querySelector("#settings").showModal());
  apply();
}
