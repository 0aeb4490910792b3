// An entry as one row. Its label has a column of its own, where no sender's text can stand.

import { element, foreignText } from "../common/elements.js";
import { SEVERITY_NAMES, shownTime, TRUST_MEANINGS } from "./words.js";

/** @import {Filter, Row} from "./types.js" */

/** @param {{logIndex: number, seq: string}} row */
export const keyOf = (row) => `${row.logIndex}:${row.seq}`;

/** @param {string} key */
export function recordOfKey(key) {
  const [logIndex, seq] = key.split(":");
  return { logIndex: Number(logIndex), seq };
}

/** @param {string} trust */
export const trustLabel = (trust) =>
  element("span", { class: `trust ${trust}`, title: TRUST_MEANINGS[trust] }, trust);

/**
 * Finds the words that were searched for. Patterns are not run here, where a slow one could hang the page.
 * @param {Filter[]} filters
 */
export function highlighterFor(filters) {
  const words = filters
    .filter(
      ([name, value]) => value && (name.endsWith("word") || (name === "--grep" && /^[\w ]+$/.test(value))),
    )
    .map(([, word]) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return words.length > 0 ? new RegExp(`(${words.join("|")})`, "iu") : null;
}

/**
 * @param {Row} row
 * @param {?RegExp} highlighter
 */
function messageCell(row, highlighter) {
  const tag = (/** @type {string} */ text) => element("span", { class: "tag" }, text);
  if (row.redacted !== null)
    return element("span", { class: "message" }, tag("redacted"), foreignText(row.redacted));
  const severity = row.severity ?? SEVERITY_NAMES.length;
  const parts = highlighter ? row.message.split(highlighter) : [row.message];
  return element(
    "span",
    { class: "message" },
    severity <= 4 &&
      element("span", { class: `tag ${severity < 4 ? "severe" : "warning"}` }, SEVERITY_NAMES[severity]),
    row.transport === "file" && tag("imported"),
    row.isCut && tag("cut"),
    ...parts.map((part, index) =>
      index % 2 === 1 ? element("mark", {}, foreignText(part)) : foreignText(part),
    ),
  );
}

/**
 * @param {Row} row
 * @param {?RegExp} highlighter
 */
export function rowElement(row, highlighter, namesLog = false) {
  const time = shownTime(row.time);
  const sender =
    row.transport === "self"
      ? element("span", { class: "tag" }, "daemon")
      : foreignText(row.host || (row.address && `(${row.address})`));
  return element(
    "li",
    { class: `row ${row.trust}`, "data-key": keyOf(row), tabindex: "-1" },
    trustLabel(row.trust),
    element("time", {}, element("span", { class: "year" }, time.slice(0, 5)), time.slice(5)),
    namesLog && element("span", { class: "log" }, foreignText(row.log)),
    element("span", { class: "host" }, sender),
    element("span", { class: "app" }, foreignText(row.app)),
    messageCell(row, highlighter),
  );
}
