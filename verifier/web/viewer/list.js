// The list of matches: a page at a time, new ones as they are sealed, ticks, and the keys that move through it.

import { byId, element, foreignText } from "../common/elements.js";
import { currentState, go } from "./address.js";
import { highlighterFor, keyOf, rowElement } from "./rows.js";
import { Question } from "./server.js";
import { grouped } from "./words.js";

/** @import {Listeners} from "./server.js" */
/** @import {Query, Row} from "./types.js" */

const MOST_ROWS_WHILE_FOLLOWING = 1000;

/**
 * @param {string} text
 * @param {() => void} action
 */
function actionButton(text, action) {
  const button = element("button", { type: "button" }, text);
  button.onclick = action;
  return button;
}

export class EntryList {
  /** The keys of the ticked records. They stay from one search to the next. @type {Set<string>} */
  ticked = new Set();
  onNews = () => {};

  #question = new Question("entries", "Searching");
  #list = byId("rows", HTMLElement);
  #end = byId("list-end", HTMLElement);
  /** By log, the last row that was listed. @type {Map<number, Row>} */
  #lastRows = new Map();
  #namesLog;
  #listeners;

  /**
   * @param {boolean} namesLog
   * @param {Listeners} listeners
   */
  constructor(namesLog, listeners) {
    this.#namesLog = namesLog;
    this.#listeners = listeners;
    this.#list.onclick = (event) => this.#onClick(event);
    this.#list.onkeydown = (event) => this.#onKey(event);
    byId("tick-all", HTMLInputElement).onclick = () => {
      if (this.ticked.size > 0) this.ticked.clear();
      else for (const item of this.#items()) this.ticked.add(item.dataset.key ?? "");
      this.#showTicks();
    };
  }

  clear() {
    this.#question.cancel();
    this.#list.replaceChildren();
    this.#end.replaceChildren();
    this.#lastRows.clear();
  }

  /**
   * Resolves when the first page has come.
   * @param {Query} query
   */
  search(query) {
    this.clear();
    byId("scroller", HTMLElement).scrollTop = 0;
    return this.#loadPage(query);
  }

  cancel() {
    if (!this.#question.isRunning) return;
    this.#question.cancel();
    this.#end.replaceChildren(
      element("p", {}, "The search was cancelled, so there may be more."),
      actionButton("Search again", () => go({})),
    );
  }

  /** @param {string} key */
  markOpen(key) {
    for (const item of this.#items()) item.ariaCurrent = String(item.dataset.key === key);
  }

  /** @param {number} step */
  moveFocus(step) {
    const items = this.#items();
    const current = items.findIndex((item) => item.tabIndex === 0);
    const isInside = this.#list.contains(document.activeElement);
    const item = items[Math.max(current, 0) + (isInside ? step : 0)];
    if (!item) return;
    this.#focus(item);
    const { open } = currentState();
    if (open && step !== 0 && open !== item.dataset.key) go({ open: item.dataset.key }, { replaces: true });
  }

  #items() {
    return Array.from(this.#list.querySelectorAll("li"));
  }

  /** @param {HTMLElement} item */
  #focus(item) {
    this.#list.querySelector("li[tabindex='0']")?.setAttribute("tabindex", "-1");
    item.tabIndex = 0;
    item.focus();
  }

  /** @param {Query} query */
  #loadPage(query) {
    const highlighter = highlighterFor(query.filters);
    const after = Array.from(this.#lastRows.values(), ({ logIndex, seq }) => ({ logIndex, seq }));
    this.#end.replaceChildren();
    return new Promise((resolve) => {
      /** @type {Listeners} */
      const listeners = {
        ...this.#listeners,
        row: (row) => {
          this.#lastRows.set(row.logIndex, row);
          this.#list.append(this.#item(row, highlighter));
        },
        page: ({ hasMore, hints }) => {
          this.#question.isInBackground = true;
          this.#showEnd(query, hasMore, hints);
          resolve(undefined);
        },
        news: ({ rows, hasGap }) => this.#addNews(rows, hasGap, highlighter),
      };
      this.#question.ask({ ...query, after }, listeners).then(resolve);
    });
  }

  /**
   * @param {Row} row
   * @param {?RegExp} highlighter
   */
  #item(row, highlighter) {
    const item = rowElement(row, highlighter, this.#namesLog);
    const box = element("input", {
      type: "checkbox",
      tabindex: "-1",
      "aria-label": `Tick record ${row.seq}`,
    });
    box.checked = this.ticked.has(keyOf(row));
    item.prepend(box);
    item.ariaCurrent = String(currentState().open === keyOf(row));
    if (this.#list.children.length === 0) item.tabIndex = 0;
    return item;
  }

  /**
   * @param {Row[]} rows Oldest first.
   * @param {boolean} hasGap
   * @param {?RegExp} highlighter
   */
  #addNews(rows, hasGap, highlighter) {
    if (hasGap) this.#list.replaceChildren();
    for (const row of rows) this.#list.prepend(this.#item(row, highlighter));
    const excess = this.#items().slice(MOST_ROWS_WHILE_FOLLOWING);
    for (const item of excess) item.remove();
    if (hasGap || excess.length > 0) this.#end.replaceChildren("Stop following to see older entries.");
    else if (this.#end.querySelector(".empty")) this.#end.replaceChildren();
    this.onNews();
  }

  /**
   * @param {Query} query
   * @param {boolean} hasMore
   * @param {string[]} hints
   */
  #showEnd(query, hasMore, hints) {
    const advice = hints.map((hint) => element("p", {}, foreignText(hint)));
    if (this.#list.children.length === 0) {
      const { q, since, until, log } = currentState();
      const empty = element(
        "div",
        { class: "empty" },
        element(
          "h3",
          {},
          query.follows ? "Nothing matches yet. New entries will appear here." : "Nothing matches",
        ),
        ...advice,
        (since || until) && actionButton("Search all time", () => go({ since: "", until: "" })),
        (q || log) && actionButton("Remove the filters", () => go({ q: "", log: "" })),
      );
      this.#end.replaceChildren(empty);
    } else if (!hasMore) {
      this.#end.replaceChildren(...advice, "That is all that matches.");
    } else if (query.follows) {
      this.#end.replaceChildren("Stop following to see older entries.");
    } else {
      const more = () => {
        this.#focus(this.#items()[this.#items().length - 1]);
        this.#loadPage(query);
      };
      this.#end.replaceChildren(
        ...advice,
        actionButton(query.isOldestFirst ? "Show newer entries" : "Show older entries", more),
      );
    }
  }

  /** @param {string} key */
  #toggleTick(key) {
    if (!this.ticked.delete(key)) this.ticked.add(key);
    this.#showTicks();
  }

  #showTicks() {
    for (const box of this.#list.querySelectorAll("input")) {
      box.checked = this.ticked.has(box.parentElement?.dataset.key ?? "");
    }
    const count = this.ticked.size;
    byId("tick-all", HTMLInputElement).checked = count > 0;
    byId("ticked", HTMLElement).textContent = count > 0 ? `${grouped(count)} ticked` : "Tick all";
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const item = event.target instanceof Element ? event.target.closest("li") : null;
    const key = item?.dataset.key;
    if (!item || !key) return;
    this.#focus(item);
    if (event.target instanceof HTMLInputElement) this.#toggleTick(key);
    else if (getSelection()?.isCollapsed) go({ open: currentState().open === key ? "" : key });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const key = event.target instanceof HTMLLIElement ? event.target.dataset.key : undefined;
    if (!key) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp")
      this.moveFocus(event.key === "ArrowDown" ? 1 : -1);
    else if (event.key === " ") this.#toggleTick(key);
    else if (event.key === "Enter") go({ open: currentState().open === key ? "" : key });
    else return;
    event.preventDefault();
  }
}
