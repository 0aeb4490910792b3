// Shows that the page is waiting for the server, how far that has got, and what went wrong.

import { byId, element, foreignText } from "../common/elements.js";
import { Question } from "./server.js";
import { counted } from "./words.js";

/** @import {Progress} from "./types.js" */

/** @param {?Progress} progress */
export function progressText(progress) {
  if (!progress) return "…";
  const share = progress.share === null ? "" : `${Math.floor(100 * progress.share)}%, `;
  return `… ${share}${counted(progress.read, "record")} read`;
}

const awaitedQuestions = () => Question.all.filter((each) => each.isRunning && !each.isInBackground);

export function showActivity() {
  const [first] = awaitedQuestions().filter((each) => each.doing);
  document.body.ariaBusy = String(awaitedQuestions().length > 0);
  const box = byId("activity", HTMLElement);
  box.hidden = !first;
  if (!first) return;
  const [bar, text] = box.children;
  const share = first.progress?.share ?? null;
  if (share === null) bar.removeAttribute("value");
  else bar.setAttribute("value", String(share));
  text.textContent = first.doing + progressText(first.progress);
}

/** @param {string} text Empty if there is none. */
export function showProblem(text) {
  const box = byId("problem", HTMLElement);
  box.hidden = !text;
  box.replaceChildren(foreignText(text.trim()));
}

export function clearNotes() {
  showProblem("");
  byId("notes", HTMLElement).replaceChildren();
}

/** @param {string[]} notes */
export function addNotes(notes) {
  const list = byId("notes", HTMLElement);
  for (const note of notes.filter(Boolean)) {
    const item = element("li", {}, foreignText(note.replace(/^ratchetlog: /, "")));
    if (![...list.children].some((each) => each.textContent === item.textContent)) list.append(item);
  }
}
