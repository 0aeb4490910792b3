// The banner, which always shows the verdict on the whole of every log, whatever is being searched for.

import { byId, element, foreignText } from "../common/elements.js";
import { progressText } from "./activity.js";
import { addressWith } from "./address.js";
import { Question } from "./server.js";
import { counted, grouped, shownTime, TRUST_LEVELS } from "./words.js";

/** @import {Finding, Verdict} from "./types.js" */

const PARTIAL_ADVICE =
  "A mirror's copy or an export never proves its end. If that is what these stores are, start the viewer with --partial.";

/** @param {string} text As `verify` prints it. */
function summaryList(text) {
  const lines = text.split("\n").filter(Boolean);
  const pairs = lines.map((line) => line.match(/^(?:(\w[\w -]*):)? *(.*)$/s) ?? []);
  return element(
    "dl",
    { class: "pairs" },
    ...pairs.flatMap(([, name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

export class Banner {
  /** @type {Verdict[]} */
  #verdicts = [];
  /** What any check or search has met. It stays, so that no later answer can hide it. @type {Map<string, Finding>} */
  #findings = new Map();
  #question = new Question("verdict", "");
  #failure = "";
  #checkedAt = 0;
  /** @type {?string} */
  #breakIn = null;
  #logs;
  #onMarks;

  /**
   * @param {string[]} logs
   * @param {() => void} onMarks
   */
  constructor(logs, onMarks) {
    this.#logs = logs;
    this.#onMarks = onMarks;
    const name = logs.length === 1 ? logs[0] : counted(logs.length, "log");
    byId("log-names", HTMLElement).replaceChildren(foreignText(name));
    byId("verdict-open", HTMLButtonElement).onclick = () =>
      byId("verdict-dialog", HTMLDialogElement).showModal();
    byId("check-again", HTMLButtonElement).onclick = () => {
      this.#findings.clear();
      this.#check();
    };
  }

  /** @param {string} log Empty for all. */
  marksOf(log) {
    return this.#verdicts
      .filter((verdict) => !log || verdict.log === log)
      .flatMap(({ marks, log: name }) =>
        marks.map((mark) => (this.#logs.length > 1 ? { ...mark, text: `${name}: ${mark.text}` } : mark)),
      );
  }

  /**
   * Withdraws the verdict at once if it was for another break-in.
   * @param {string} breakIn
   * @param {Promise<unknown>} [turn] The new check waits for this.
   */
  async assume(breakIn, turn) {
    if (breakIn === this.#breakIn) return;
    this.#breakIn = breakIn;
    this.#withdraw();
    await turn;
    if (breakIn === this.#breakIn) this.#check();
  }

  /** @param {Finding[]} findings */
  add(findings) {
    if (findings.length === 0) return;
    for (const finding of findings) this.#findings.set(`${finding.log} ${finding.message}`, finding);
    this.#show();
  }

  #withdraw() {
    this.#question.cancel();
    this.#question.progress = null;
    this.#verdicts = [];
    this.#failure = "";
    this.#checkedAt = 0;
    this.#show();
  }

  async #check() {
    this.#withdraw();
    const began = 1000 * Date.now();
    const answer = this.#question.ask(
      { breakIn: this.#breakIn },
      {
        progress: () => this.#showBanner(),
        error: (text) => {
          this.#failure = text;
          this.#show();
        },
        verdict: (verdict) => {
          this.#verdicts.push(verdict);
          this.add(verdict.findings);
          this.#onMarks();
        },
      },
    );
    if (!(await answer)) return;
    if (this.#verdicts.length === this.#logs.length) this.#checkedAt = began;
    else this.#failure = "The check ended early.";
    this.#show();
  }

  #state() {
    if (this.#findings.size > 0) return "tampered";
    if (this.#failure) return "unchecked";
    if (!this.#checkedAt) return "checking";
    return this.#verdicts.some(({ verdict }) => verdict === "exposed") ? "exposed" : "intact";
  }

  #sentences() {
    const [finding] = this.#findings.values();
    const sentences = [];
    if (finding) {
      const log = this.#logs.length > 1 ? `${finding.log}: ` : "";
      const more = this.#findings.size > 1 ? `, and ${grouped(this.#findings.size - 1)} more` : "";
      sentences.push(
        `${log}${finding.message}${more}.`.replace(
          /^(record|seal|the )/,
          (word) => word[0].toUpperCase() + word.slice(1),
        ),
      );
    }
    if (this.#failure) return [...sentences, this.#failure.trim()];
    if (!this.#checkedAt)
      return [...sentences, `Checking every seal${progressText(this.#question.progress)}`];

    const counts = TRUST_LEVELS.map((_, level) =>
      this.#verdicts.reduce((sum, each) => sum + each.counts[level], 0),
    );
    if (this.#state() === "intact") {
      sentences.push(
        `Every record (${grouped(counts[0])}) matched its seal at ${shownTime(this.#checkedAt).slice(11, 19)} UTC.`,
      );
    } else {
      const levels = TRUST_LEVELS.flatMap((name, level) =>
        counts[level] || level === 0 ? [`${grouped(counts[level])} ${name}`] : [],
      );
      sentences.push(`${levels.join(", ")}.`);
    }
    const { lastTrusted } = this.#verdicts[0];
    if (this.#breakIn && this.#logs.length === 1 && lastTrusted !== null) {
      sentences.push(`Last trusted: ${shownTime(lastTrusted).slice(0, 19)} UTC.`);
    }
    if (!finding && this.#verdicts.some(({ isComplete }) => !isComplete)) {
      sentences.push("The stores are not proved to hold the whole log.");
    }
    if (this.#verdicts.some(({ mayBeCutShort }) => mayBeCutShort))
      sentences.push("A seal is overdue, so the end may be missing.");
    const warnings = this.#verdicts.reduce((sum, each) => sum + each.warnings, 0);
    if (warnings > 0) sentences.push(`Details has ${counted(warnings, "warning")}.`);
    return sentences;
  }

  #showBanner() {
    const state = this.#state();
    const word = state[0].toUpperCase() + state.slice(1);
    byId("banner", HTMLElement).dataset.verdict = state;
    if (byId("verdict-word", HTMLElement).textContent !== word)
      byId("verdict-word", HTMLElement).textContent = word;
    byId("verdict-line", HTMLElement).replaceChildren(foreignText(this.#sentences().join(" ")));
    document.title = `${word} · ${byId("log-names", HTMLElement).textContent} · ratchetlog`;
  }

  /** @param {Finding} finding */
  #findingItem({ log, kind, message, seqs }) {
    const isFleet = this.#logs.length > 1;
    const view = { q: `--seq ${seqs}`, log: isFleet ? log : "", since: "", until: "", follow: "", open: "" };
    const link = element("a", { href: "#" }, "Show these records");
    link.onclick = () => {
      link.href = addressWith(view);
      byId("verdict-dialog", HTMLDialogElement).close();
    };
    const text = foreignText(`${isFleet ? `${log}: ` : ""}${message}`);
    return element("li", {}, element("b", {}, kind), " ", text, " ", seqs && link);
  }

  #show() {
    this.#showBanner();
    const findings = [...this.#findings.values()];
    const isFleet = this.#logs.length > 1;
    const worstFirst = this.#verdicts.toSorted((one, other) => other.findingCount - one.findingCount);
    const details = element(
      "div",
      {},
      this.#failure && element("p", { class: "notice bad" }, foreignText(this.#failure.trim())),
      findings.length > 0 &&
        element("ul", { id: "findings" }, ...findings.map((each) => this.#findingItem(each))),
      findings.some(({ kind }) => kind === "truncated") && element("p", { class: "notice" }, PARTIAL_ADVICE),
      ...worstFirst.map(({ log, verdict, text }) =>
        element(
          "details",
          isFleet ? {} : { open: "" },
          element("summary", {}, foreignText(log), `: ${verdict}`),
          summaryList(text),
        ),
      ),
      element(
        "p",
        {},
        this.#checkedAt
          ? `Checked at ${shownTime(this.#checkedAt).slice(0, 19)} UTC.`
          : "The check is not complete.",
      ),
    );
    byId("verdict-details", HTMLElement).replaceChildren(details);
  }
}
