// Saves the ticked records, or else all matches, as a bundle, CSV or JSON.

import { byId, element, foreignText } from "../common/elements.js";
import { progressText } from "./activity.js";
import { recordOfKey } from "./rows.js";
import { Question } from "./server.js";
import { counted, typedTime } from "./words.js";

/** @import {Listeners} from "./server.js" */
/** @import {Query} from "./types.js" */

/**
 * @param {string[]} pieces
 * @param {string} form
 */
function saveFile(pieces, form) {
  const name = `evidence-${typedTime(1000 * Date.now())
    .slice(0, 19)
    .replaceAll(":", "")}.${form === "json" ? "jsonl" : form}`;
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}

/**
 * @param {Set<string>} ticked
 * @param {() => ?Query} currentQuery Null if the search is at fault.
 * @param {Listeners} listeners
 */
export function setUpDownloads(ticked, currentQuery, listeners) {
  const question = new Question("download", "");
  const dialog = byId("download-dialog", HTMLDialogElement);
  const status = byId("download-status", HTMLElement);
  /** @param {string[]} lines */
  const say = (...lines) =>
    status.replaceChildren(...lines.filter(Boolean).map((line) => element("p", {}, foreignText(line))));

  /** @param {string} form */
  function download(form) {
    const query = currentQuery();
    if (!query) return say("Mend the search first.");
    /** @type {string[]} */
    const pieces = [];
    let warnings = "";
    say("Gathering…");
    question.ask(
      { ...query, form, ticked: Array.from(ticked, recordOfKey), note: byId("note", HTMLInputElement).value },
      {
        findings: listeners.findings,
        error: say,
        progress: (progress) => say(`Gathering${progressText(progress)}`),
        piece: (piece) => pieces.push(piece),
        warnings: (text) => {
          warnings = text.replace(/^ratchetlog: /gm, "");
        },
        saved: ({ records, remarks }) => {
          const result =
            records > 0
              ? `${saveFile(pieces, form)} holds ${counted(records, "record")}.`
              : "There is no record to save.";
          say(result, ...remarks, ...warnings.split("\n"));
        },
      },
    );
  }

  byId("download-open", HTMLButtonElement).onclick = () => {
    const what = ticked.size > 0 ? counted(ticked.size, "ticked record") : "all matches";
    byId("download-title", HTMLElement).textContent = `Download ${what}`;
    say();
    dialog.showModal();
  };
  dialog.onclose = () => question.cancel();
  for (const button of dialog.querySelectorAll("[data-form]")) {
    button.addEventListener("click", () => download(button.getAttribute("data-form") ?? ""));
  }
}
