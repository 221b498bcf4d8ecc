// The names and terms of the vocabulary, and those that the speaker adds. The server gives them to the speaker's page alone.
import { address } from "./socket.js";
import { el, fetchJson } from "../shared/page.js";
import { say, tell } from "../shared/wording.js";

const [form, written, said, list, news] = ["new-term", "written", "said", "terms", "term-news"].map((id) => document.getElementById(id));
const PATIENCE_MS = 5000;
const PROBLEMS = { 400: "termWrong", 409: "termsFull" };
let givenCount = 0;

function row(term, number) {
  const id = `term-${number}`;
  const name = el("span", { id }, el("bdi", {}, term.written), term.sound && el("i", {}, " = ", term.sound));
  const button = el("button", { onclick: (event) => remove(term, event) }, say("removeTerm"));
  button.dataset.say = "removeTerm";
  button.setAttribute("aria-describedby", id);
  return el("li", {}, name, button);
}

// Shows the list that the server answers with, and returns the key of the problem if there is one.
async function request(path, term) {
  try {
    list.replaceChildren(...(await fetchJson(address(path), term, AbortSignal.timeout(PATIENCE_MS))).map(row));
  } catch ({ status }) {
    return PROBLEMS[status] ?? "termUnsent";
  }
  const count = givenCount + list.childElementCount;
  document.getElementById("term-count").textContent = count ? `(${count})` : "";
}

async function remove(term, { detail }) {
  if (detail > 1) return; // in a double click, the next term has moved under the pointer
  tell(news, "");
  tell(news, (await request("/terms/remove", term)) ?? "termRemoved");
  if (!detail) written.focus(); // the keyboard's place went with the button
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const term = { written: written.value, sound: said.value };
  tell(news, "");
  const problem = await request("/terms/add", term);
  tell(news, problem ?? "termAdded");
  if (problem || written.value !== term.written) return;
  form.reset();
  written.focus();
};

export function showTerms(given) {
  givenCount = given.length;
  document.getElementById("given").hidden = !givenCount;
  document.getElementById("given-terms").textContent = given.map((term) => term.written + (term.sound && ` = ${term.sound}`)).join(", ");
  request("/terms");
}
