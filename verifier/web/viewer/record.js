// The panel for one record: all that it says, its seal, and the entries around it.

import { fromBase64, textOf } from "../checker/bytes.js";
import { byId, element, foreignText } from "../common/elements.js";
import { addressWith, go } from "./address.js";
import { choiceButtons, fieldChoice, nameChoice } from "./facets.js";
import { keyOf, recordOfKey, rowElement, trustLabel } from "./rows.js";
import { Question } from "./server.js";
import { SEVERITY_NAMES, TRUST_MEANINGS, typedTime } from "./words.js";

/** @import {Listeners} from "./server.js" */
/** @import {Query, Row} from "./types.js" */

const PLAIN_MEMBERS = [
  "procid",
  "msgid",
  "facility",
  "severity",
  "received_at",
  "event_time",
  "transport",
  "peer",
  "full_length",
  "log",
];
const MOST_FIELDS_SHOWN = 500;
const MOST_CHARACTERS_SHOWN = 65_536;

/** @param {[string, (Node | string)[]][]} pairs */
const pairList = (pairs) =>
  element(
    "dl",
    { class: "pairs" },
    ...pairs.flatMap(([name, value]) => [element("dt", {}, foreignText(name)), element("dd", {}, ...value)]),
  );

/** @param {string} text */
const longText = (text) =>
  element(
    "div",
    { class: "quote" },
    foreignText(text.slice(0, MOST_CHARACTERS_SHOWN)),
    text.length > MOST_CHARACTERS_SHOWN && element("p", {}, "Download the record to see the rest."),
  );

/**
 * @param {Row} row
 * @param {Record<string, any>} members As `show --output json` gives them.
 */
function recordBody(row, members) {
  const body = element(
    "div",
    {},
    element("p", { class: "meaning" }, trustLabel(row.trust), ": ", TRUST_MEANINGS[row.trust]),
  );
  if (row.redacted !== null) {
    body.append(
      element("p", {}, "An officer's order has removed its content. The reason given:"),
      longText(row.redacted),
    );
    return body;
  }
  if (row.severity !== null) members.severity = SEVERITY_NAMES[row.severity];
  /** @type {[string, Node[]][]} */
  const pairs = [];
  for (const name of /** @type {const} */ (["host", "app"])) {
    if (row[name]) pairs.push([name, choiceButtons(nameChoice(name, row[name]), name)]);
  }
  for (const name of PLAIN_MEMBERS)
    if (members[name] !== null) pairs.push([name, [foreignText(String(members[name]))]]);
  const fields = Object.entries(members.fields ?? {}).flatMap(([name, values]) =>
    [values].flat().map((value) => [name, value]),
  );
  body.append(longText(members.message), pairList(pairs));
  if (fields.length > 0) {
    const shown = fields.slice(0, MOST_FIELDS_SHOWN);
    body.append(
      element("h3", {}, shown.length < fields.length ? `The first ${shown.length} fields` : "Fields"),
      pairList(shown.map(([name, value]) => [name, choiceButtons(fieldChoice(name, value), name)])),
    );
  }
  const raw = textOf(fromBase64(members.raw_b64) ?? new Uint8Array());
  const around = { q: "", since: typedTime(row.time - 60e6), until: typedTime(row.time + 60e6), follow: "" };
  const breakIn = element("button", { type: "button" }, "The break-in began here");
  breakIn.onclick = () => go({ breakin: members.received_at });
  const nearby = element("button", { type: "button" }, "Everything within a minute");
  nearby.onclick = () => go(around);
  body.append(
    element("details", {}, element("summary", {}, "The bytes received"), longText(raw)),
    element("p", { class: "actions" }, breakIn, nearby),
  );
  return body;
}

/** @param {?Record<string, string>} seal */
function sealDetails(seal) {
  if (!seal) return element("p", {}, "No authentic seal covers this record.");
  return pairList(Object.entries(seal).map(([name, value]) => [name, [foreignText(value)]]));
}

/** @param {Row} row */
function neighbourItem(row) {
  const item = rowElement(row, null);
  const time = item.querySelector("time");
  time?.replaceChildren(element("a", { href: addressWith({ open: keyOf(row) }) }, ...time.childNodes));
  return item;
}

export class RecordPanel {
  #question = new Question("record", "Finding neighbours");
  #anySender = byId("any-sender", HTMLInputElement);
  #listeners;

  /** @param {Listeners} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
    byId("record-close", HTMLButtonElement).onclick = () => go({ open: "" });
  }

  cancel() {
    this.#question.cancel();
  }

  /**
   * @param {string} key Empty to close the panel.
   * @param {Query} query
   */
  show(key, query) {
    byId("record", HTMLElement).hidden = !key;
    this.cancel();
    if (!key) return;
    const record = recordOfKey(key);
    const [body, seal, neighbours] = ["record-body", "record-seal", "neighbours"].map((id) =>
      byId(id, HTMLElement),
    );
    for (const part of [body, seal, neighbours]) part.replaceChildren();
    byId("record-title", HTMLElement).replaceChildren("Record ", foreignText(record.seq ?? ""));
    this.#anySender.onchange = () => this.show(key, query);
    this.#question.ask(
      { ...query, record, isOfAnySender: this.#anySender.checked },
      {
        findings: this.#listeners.findings,
        warnings: this.#listeners.warnings,
        error: (text) => body.prepend(element("p", { class: "notice bad" }, foreignText(text))),
        record: ({ row, members }) => {
          body.append(recordBody(row, JSON.parse(members)));
          seal.replaceChildren(
            element("h3", {}, row.trust === "tampered" ? "The seal that should vouch for it" : "Seal"),
          );
        },
        seal: (members) => seal.append(sealDetails(members)),
        neighbours: (/** @type {Row[]} */ rows) => {
          neighbours.append(...rows.map(neighbourItem));
          neighbours.querySelector(`[data-key="${CSS.escape(key)}"]`)?.setAttribute("aria-current", "true");
        },
      },
    );
  }
}
