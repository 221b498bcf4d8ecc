// The question before a recording is removed, which says what will be lost.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";
import { get, post } from "./client.js";
import { showProgress } from "./corrections.js";
import { openDialog } from "./dialog.js";
import { allDrafts, dropDraft, forget } from "./drafts.js";
import { announce, explain, patiently, report } from "./messages.js";

export async function askToRemove(name) {
  const { recording: { corrected }, corrections, uploaded } = await get("recording", { name });
  const drafts = allDrafts(name);
  const lost = [say("lostText"), corrections > 0 ? say("lostCorrections", { count: corrections }) : corrected > 0 && say("lostChecks"), drafts.length > 0 && say("lostDrafts", { count: drafts.length }), uploaded && say("lostCopy")];
  const keep = el("button", { onclick: () => close() }, say("keep"));
  const confirm = el("button.danger", { onclick: remove }, say("removeForGood"));
  let force = corrections > 0 || corrected > 0;

  async function remove({ detail: clicks }) {
    if (clicks > 1 || confirm.ariaDisabled) return; // the second click of a double click answers nothing
    confirm.ariaDisabled = "true";
    try {
      showProgress((await patiently(post("remove", { recording: name, force }))).progress);
    } catch (error) {
      confirm.ariaDisabled = null;
      force ||= error.code === "has-corrections";
      if (error.code !== "no-recording") return error.status ? explain(error) : report("removalUnanswered");
    }
    for (const { passage } of drafts) dropDraft(passage);
    forget(JSON.stringify([name]).slice(0, -1));
    location.replace("#/overview");
    announce("removed", { name });
  }

  const { close } = openDialog(say("removeTitle", { name }),
    el("p", {}, say("willBeLost")), el("ul.bullets", {}, lost.filter(Boolean).map((text) => el("li", {}, text))), el("p", {}, say("originalsStay")),
    el("div.row", {}, keep, confirm));
  keep.focus();
}
