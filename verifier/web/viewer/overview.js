// Keeps the histogram, the count and the facets in step with the search. An index gives them at once, without
// trust; reading every match then fills in the colours.

import { byId } from "../common/elements.js";
import { Chart } from "./chart.js";
import { showFacets } from "./facets.js";
import { barsOf, sumOf } from "./plot.js";
import { Question } from "./server.js";
import { counted } from "./words.js";

/** @import {Listeners} from "./server.js" */
/** @import {Mark, Query, Setup, Summary} from "./types.js" */

// With any other filter, an index would have to read the records too.
const QUICKLY_COUNTED = [
  "--since",
  "--until",
  "--time",
  "--host",
  "--app",
  "--exclude-host",
  "--exclude-app",
  "--word",
];
const LEAST_REFRESH_PAUSE = 2000; // Milliseconds.

export class Overview {
  #chart = new Chart();
  #reading = new Question("summary", "Counting");
  #estimating = new Question("estimate", "");
  /** @type {Partial<Summary>} */
  #summary = {};
  /** @type {Partial<Summary>} */
  #estimate = {};
  #isWhole = false;
  /** @type {?Query} */
  #query = null;
  /** @type {?number} */
  #breakIn = null;
  #refreshAt = 0;
  #refreshTimer = 0;
  #setup;
  #listeners;
  #marksOf;

  /**
   * @param {Setup} setup
   * @param {Listeners} listeners
   * @param {(log: string) => Mark[]} marksOf
   */
  constructor(setup, listeners, marksOf) {
    this.#setup = setup;
    this.#listeners = listeners;
    this.#marksOf = marksOf;
  }

  /**
   * The last answer stays in view, greyed, until the first part of the new one.
   * @param {Query} query
   * @param {?number} breakIn
   */
  begin(query, breakIn) {
    this.cancel();
    this.#query = query;
    this.#breakIn = breakIn;
    this.#summary = {};
    this.#estimate = {};
    this.#isWhole = false;
    document.body.classList.add("stale");
    if (!this.#setup.hasIndex || !query.filters.every(([name]) => QUICKLY_COUNTED.includes(name))) return;
    this.#estimating.ask(query, {
      estimate: (estimate) => {
        this.#estimate = estimate;
        this.#show();
      },
    });
  }

  /** Starts to read every match, unless the search was cancelled meanwhile. */
  async read(isRefresh = false) {
    if (!this.#query) return;
    const began = performance.now();
    /** @type {Partial<Summary>} */
    let newest = {};
    const summary = (/** @type {Summary} */ part) => {
      newest = part;
      if (isRefresh) return;
      this.#summary = part;
      this.#show();
    };
    const error = (/** @type {string} */ text) => {
      this.#listeners.error(text);
      this.#show();
    };
    if (!(await this.#reading.ask(this.#query, { ...this.#listeners, summary, error }, isRefresh))) return;
    this.#estimating.cancel();
    this.#summary = newest;
    this.#estimate = {};
    this.#isWhole = true;
    this.#refreshAt = performance.now() + Math.max(LEAST_REFRESH_PAUSE, 10 * (performance.now() - began));
    this.#show();
  }

  /** For a log that is followed. The longer counting takes, the more rarely it is done. */
  refreshSoon() {
    const refresh = () => {
      this.#refreshTimer = 0;
      if (this.#reading.isRunning || performance.now() < this.#refreshAt) this.refreshSoon();
      else this.read(true);
    };
    this.#refreshTimer ||= setTimeout(refresh, LEAST_REFRESH_PAUSE / 4);
  }

  cancel() {
    this.#reading.cancel();
    this.#estimating.cancel();
    clearTimeout(this.#refreshTimer);
    this.#refreshTimer = 0;
    this.#query = null;
  }

  /** Shows what there is so far, which may be nothing. */
  giveUp() {
    const log = this.#query?.log;
    this.cancel();
    this.#show(log);
  }

  clear() {
    this.#summary = {};
    this.#estimate = {};
    this.#isWhole = false;
    this.giveUp();
  }

  showMarks() {
    if (!document.body.classList.contains("stale")) this.#show();
  }

  #show(log = this.#query?.log ?? "") {
    document.body.classList.remove("stale");
    const bars = barsOf(this.#summary.histogram ?? null, this.#estimate.histogram ?? null);
    this.#chart.show(bars, this.#marksOf(log), this.#breakIn);
    const { hosts = this.#summary.hosts, apps = this.#summary.apps } = this.#estimate;
    showFacets({ ...this.#summary, hosts, apps }, this.#setup.logs.length > 1);
    const count = counted(sumOf(Array.from(bars?.bars.values() ?? [], sumOf)), "entry", "entries");
    const isKnown = this.#isWhole || this.#estimate.histogram;
    byId("count", HTMLElement).textContent = isKnown ? count : bars ? `${count} so far` : "Entries";
  }
}
