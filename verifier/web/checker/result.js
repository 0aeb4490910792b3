// Says in plain words what was and was not proved, and lists the records.

import { element, foreignText } from "../common/elements.js";
import { textOf } from "./bytes.js";
import { TRANSPORTS } from "./record.js";

/** @typedef {import("./check.js").ProvedLog} ProvedLog */
/** @typedef {import("../common/elements.js").Child} Child */

const SEVERITIES = ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"];

/** @param {number} count */
const recordsInWords = (count) => `${count.toLocaleString("en")} ${count === 1 ? "record" : "records"}`;

/** @param {bigint} micros */
function utcTime(micros) {
  const fraction = ((micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const date = new Date(Number((micros - fraction) / 1000n));
  if (Number.isNaN(date.getTime())) return `${micros} µs after 1970`;
  return `${date.toISOString().slice(0, -5).replace("T", " ")}.${String(fraction).padStart(6, "0")} UTC`;
}

/** @param {"holds" | "refused" | "unchecked" | "waiting"} state @param {string} headline @param {Child[]} words */
export function verdictBox(state, headline, ...words) {
  return element(
    "section",
    { class: `verdict ${state}`, "data-state": state },
    element("h2", {}, headline),
    element("p", {}, ...words),
  );
}

/** @param {string} heading @param {(string | false)[]} points */
function pointsUnder(heading, points) {
  const items = points.map((point) => point && element("li", {}, point));
  return element("section", { class: "points" }, element("h2", {}, heading), element("ul", {}, ...items));
}

/** @param {import("./check.js").ProvedRecord} proved */
function recordBlock({ seq, seal, record }) {
  const transport = TRANSPORTS[record.transport];
  const facts = {
    Received: utcTime(record.receivedAt),
    Sealed: `${utcTime(seal.sealedAt)}, in period ${seal.period}`,
    "Came by": transport === "self" ? "the log itself" : transport,
    From: textOf(record.peer),
    "Sender's time": record.eventTime === null ? "" : utcTime(record.eventTime),
    Host: textOf(record.host),
    Program: textOf(record.app),
    Process: textOf(record.procid),
    Kind: textOf(record.msgid),
    Severity: record.priority === null ? "" : SEVERITIES[record.priority % 8],
    Fields: textOf(record.sd),
    Cut:
      record.fullLength > 0n
        ? `it had ${record.fullLength} bytes, of which ${record.raw.length} were sealed`
        : "",
    "As received": record.raw.length > record.message.length ? textOf(record.raw) : "",
  };
  const rows = Object.entries(facts)
    .filter(([, value]) => value !== "")
    .map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, foreignText(value))),
    );
  return element(
    "article",
    { "data-seq": String(seq) },
    element("h3", {}, `Record ${seq}`),
    element("p", { class: "message" }, foreignText(textOf(record.message))),
    element("dl", {}, ...rows),
  );
}

/** @param {ProvedLog} log */
function logSection(log) {
  const section = element(
    "section",
    {},
    element("h2", {}, `${recordsInWords(log.records.length)} of the log `, foreignText(log.name)),
  );
  if (log.attesters.size > 0) {
    const names = [...log.attesters].map((name) => (name === "rfc3161" ? "a time-stamp authority" : name));
    section.append(
      element(
        "p",
        {},
        "Not checked here: the file has statements in the names of ",
        foreignText(names.join(", ")),
        ", which may show by when some of these records existed. The command “ratchetlog check” checks them, given those parties' keys.",
      ),
    );
  }
  for (const record of log.records) section.append(recordBlock(record));
  return section;
}

/** @param {ProvedLog[]} logs @param {string} note @param {import("./keys.js").Key[]} keys */
export function provedResult(logs, note, keys) {
  const fingerprints = logs.flatMap((log) => [...log.fingerprints]);
  const unused = keys
    .filter((key) => !logs.some((log) => log.identity === key.log))
    .map((key) => key.identity);
  const records = logs.flatMap((log) => log.records);
  const hasFiles = records.some(({ record }) => TRANSPORTS[record.transport] === "file");
  return [
    verdictBox(
      "holds",
      `${recordsInWords(records.length)} ${records.length === 1 ? "is" : "are"} as sealed`,
      "Every signature and hash holds under the public key with this fingerprint:",
      ...fingerprints.flatMap((each) => [element("br"), element("code", {}, each)]),
      element("br"),
      "That counts only if the key is the right one. Compare the fingerprint with one that you did not get from whoever gave you this file.",
    ),
    unused.length > 0 &&
      verdictBox(
        "unchecked",
        "A key that you gave vouches for none of this",
        ...unused.flatMap((each) => [element("code", {}, each), element("br")]),
        "If that is the log's real key, the evidence is not from that log.",
      ),
    pointsUnder("What this proves", [
      "Each record below was sealed with the secret key that belongs to that public key, under the number and in the period shown, and no byte of it has changed since.",
      "A period is a short stretch of time, usually a minute, after which the log's host erases its key. Someone who broke into the host in a later period cannot have forged or changed the record.",
    ]),
    pointsUnder("What it does not prove", [
      "That the records are true. The log sealed what it was sent, and a sender can claim any name, time or text.",
      "That the host was sound when it sealed them. Whoever controlled it in that period or earlier, its owner included, could seal anything, with any time.",
      "That these are all. Whoever made the file chose the records, and the log may have others.",
      hasFiles &&
        "That records which came by “file” are as they were first written. A file can be changed before it is read.",
    ]),
    note &&
      element(
        "section",
        {},
        element("h2", {}, "A note from the file's maker, which nothing vouches for"),
        element("p", { class: "note" }, foreignText(note)),
      ),
    ...logs.map(logSection),
  ];
}
