// The view of all the drafts, so that none is out of reach when the queue has moved on or its file has changed.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { linkTo, placeOf } from "./display.js";
import { allDrafts, draftCount } from "./drafts.js";
import { editor } from "./editor.js";

export async function draftList(view) {
  const none = el("p", {}, say("noDrafts"));
  const cards = allDrafts().map((draft) => {
    const { recording, start } = draft.passage;
    const card = el("section.card", {}, el("h2", {}, el("a", { href: linkTo(recording, start) }, placeOf(draft.passage))));
    function done() {
      card.remove();
      none.hidden = draftCount() > 0;
      view.focus();
    }
    card.append(editor({ ...draft, changesOnly: true, done }).node);
    return card;
  });
  none.hidden = cards.length > 0;
  view.show(el("h1", {}, say("drafts")), el("p.hint", {}, say("draftsHint")), none, ...cards);
}
