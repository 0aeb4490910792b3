// Ties the viewer together: each change of the address becomes questions to the server.

import { byId, foreignText } from "../common/elements.js";
import { addNotes, clearNotes, showActivity, showProblem } from "./activity.js";
import { currentState, go, watchAddress } from "./address.js";
import { setUpControls, showControls } from "./controls.js";
import { setUpDownloads } from "./downloads.js";
import { learnFilters, parseFilters } from "./filters.js";
import { EntryList } from "./list.js";
import { Overview } from "./overview.js";
import { RecordPanel } from "./record.js";
import { Question } from "./server.js";
import { Banner } from "./verdict.js";

/** @import {State} from "./address.js" */
/** @import {Listeners} from "./server.js" */
/** @import {Query, SettledView, Setup} from "./types.js" */

// How many milliseconds the first entries have the processors to themselves.
const HEAD_START = 500;

/**
 * Throws an Error if the search box cannot be read.
 * @param {State} state
 * @returns {Query}
 */
function queryOf(state) {
  const times = /** @type {const} */ (["since", "until", "time"]).filter((name) => state[name]);
  return {
    filters: [...parseFilters(state.q), ...times.map((name) => [`--${name}`, state[name]])],
    breakIn: state.breakin,
    log: state.log,
    isOldestFirst: state.order === "oldest",
    follows: Boolean(state.follow),
  };
}

class Page {
  #settling = new Question("view", "");
  /** With exact times. Null if the search is at fault. @type {?Query} */
  #query = null;
  #searched = "";
  /** The break-in as it was typed, and as it was read. "2h" must not move with each search. */
  #breakIn = { typed: "", exact: "" };

  /** @param {Setup} setup */
  constructor(setup) {
    /** @type {Listeners} */
    const listeners = {
      error: showProblem,
      findings: (findings) => this.banner.add(findings),
      warnings: (text) => addNotes(text.split("\n")),
    };
    this.banner = new Banner(setup.logs, () => this.overview.showMarks());
    this.list = new EntryList(setup.logs.length > 1, listeners);
    /** @type {Overview} */
    this.overview = new Overview(setup, listeners, (log) => this.banner.marksOf(log));
    this.record = new RecordPanel(listeners);
    this.list.onNews = () => this.overview.refreshSoon();
    learnFilters(setup.filters);
    setUpControls(setup.filters);
    setUpDownloads(this.list.ticked, () => this.#query, listeners);
    byId("cancel", HTMLButtonElement).onclick = () => this.#cancel();
    byId("facets-box", HTMLDetailsElement).open = matchMedia("(min-width: 800px)").matches;
    addEventListener("keydown", (event) => this.#onKey(event));
    watchAddress(setup.breakIn, (state, isRepeat) => this.#show(state, isRepeat));
  }

  /**
   * @param {State} state
   * @param {boolean} isRepeat
   */
  #show(state, isRepeat) {
    const search = JSON.stringify({ ...state, open: "" });
    if (search !== this.#searched || isRepeat) {
      this.#searched = search;
      showControls(state);
      this.#search(state);
    } else if (this.#query) {
      const hadFocus = byId("record", HTMLElement).contains(document.activeElement);
      this.record.show(state.open, this.#query);
      this.list.markOpen(state.open);
      if (hadFocus && !state.open) this.list.moveFocus(0);
    }
  }

  /** @param {State} state */
  #search(state) {
    clearNotes();
    this.#query = null;
    this.#settling.cancel();
    const error = (/** @type {string} */ text) => {
      showProblem(text);
      this.list.clear();
      this.overview.clear();
      byId("record", HTMLElement).hidden = true;
      byId("command", HTMLElement).replaceChildren();
      // A fault in the search must not bring a verdict that leaves out the break-in.
      this.banner.assume(state.breakin === this.#breakIn.typed ? this.#breakIn.exact : state.breakin);
    };
    try {
      const query = queryOf(state);
      if (query.breakIn === this.#breakIn.typed) query.breakIn = this.#breakIn.exact;
      const view = (/** @type {SettledView} */ settled) => {
        this.#breakIn = { typed: state.breakin, exact: settled.breakIn };
        this.#ask({ ...query, filters: settled.filters, breakIn: settled.breakIn }, settled);
      };
      this.#settling.ask(query, { view, error });
    } catch (fault) {
      error(/** @type {Error} */ (fault).message);
    }
  }

  /**
   * @param {Query} query
   * @param {SettledView} view
   */
  async #ask(query, view) {
    this.#query = query;
    addNotes(view.notes);
    byId("command", HTMLElement).replaceChildren(foreignText(view.command));
    const headStart = Promise.race([
      this.list.search(query),
      new Promise((resolve) => setTimeout(resolve, HEAD_START)),
    ]);
    this.overview.begin(query, view.breakInTime);
    this.record.show(currentState().open, query);
    this.banner.assume(query.breakIn, headStart);
    await headStart;
    if (this.#query === query) this.overview.read();
  }

  #cancel() {
    this.list.cancel();
    this.record.cancel();
    this.overview.giveUp();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const isTyping = event.target instanceof Element && event.target.matches("input[type=text], select");
    if (event.key === "Escape") {
      if (currentState().open) go({ open: "" });
      else if (!byId("activity", HTMLElement).hidden) this.#cancel();
      else if (isTyping) this.list.moveFocus(0);
    } else if (isTyping) {
      return;
    } else if (event.key === "/") {
      byId("q", HTMLInputElement).focus();
    } else if (event.key === "?") {
      byId("help-dialog", HTMLDialogElement).showModal();
    } else if (event.key === "j" || event.key === "k") {
      this.list.moveFocus(event.key === "j" ? 1 : -1);
    } else {
      return;
    }
    event.preventDefault();
  }
}

Question.onChange = showActivity;
new Question("setup", "").ask({}, { setup: (setup) => new Page(setup), error: showProblem });
