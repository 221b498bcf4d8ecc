// A modal dialog, with a title and a line for its problems.
import { el } from "../shared/page.js";

// Opens the dialog, and returns it with the `body` to fill and a promise that resolves when it has `closed`.
export function openDialog(title, ...content) {
  const body = el("div.body", {}, content);
  const dialog = el("dialog", { ariaLabel: title }, el("h2", {}, title), el("p.notice", { role: "alert" }), body);
  const closed = new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove())));
  const close = () => dialog.close();
  addEventListener("hashchange", close, { once: true });
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, body, close, closed };
}
