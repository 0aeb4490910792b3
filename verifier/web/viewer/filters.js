// The text of the search box, to the filters of `show` and back. The server judges their values.

import { currentState, go } from "./address.js";

/** @import {Filter, FilterHelp} from "./types.js" */

/** @type {FilterHelp[]} */
let knownFilters = [];

/** @param {FilterHelp[]} filters */
export function learnFilters(filters) {
  knownFilters = filters;
}

const QUOTED_PART = /'([^']*)'|"([^"]*)"/g;

/**
 * Quotes work as in a shell, but a backslash is an ordinary character, since patterns need it.
 * @param {string} text
 */
function splitWords(text) {
  return Array.from(text.matchAll(/(?:'[^']*'|"[^"]*"|\S)+/g), ([typed]) => ({
    word: typed.replace(QUOTED_PART, "$1$2"),
    isOption: /^--?[a-z]/i.test(typed),
  }));
}

/**
 * Throws an Error that says what to change.
 * @param {string} text
 */
export function parseFilters(text) {
  /** @type {Filter[]} */
  const filters = [];
  const words = splitWords(text);
  for (let next = words.shift(); next; next = words.shift()) {
    if (!next.isOption) {
      filters.push(["--word", next.word]);
      continue;
    }
    const [, name, joined] = next.word.match(/^(--[^=]*|-.)(?:=?(.+)|=)?$/s) ?? [];
    const option = knownFilters.find((each) => each.name === name || each.shortName === name);
    if (!option)
      throw new Error(`${name} is not a filter. Press ? for the list, or put it in quotes to search for it.`);
    const value = option.value ? (joined ?? words.shift()?.word) : undefined;
    if (option.value && value === undefined) throw new Error(`${name} needs a value after it.`);
    filters.push(value === undefined ? [option.name] : [option.name, value]);
  }
  return filters;
}

/** @param {string} word */
const quotedWord = (word) => (/^[^\s'"-][^\s'"]*$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

/** @param {Filter[]} filters */
export const formatFilters = (filters) =>
  filters
    .flatMap(([name, ...value]) => [...(name === "--word" ? [] : [name]), ...value.map(quotedWord)])
    .join(" ");

/**
 * A pattern for just that name or value. A control character or a stray byte matches only its own kind, so that
 * leaving out a host with such a name cannot hide an honest one.
 * @param {string} value
 */
export const exactPattern = (value) =>
  value
    .replace(/[*?[]/g, "[$&]")
    .replace(/[^ -~\P{ASCII}]/gu, "[! -~]")
    .replace(/\ufffd+/g, "[! -~]*");

/**
 * @param {Filter} one
 * @param {Filter} other
 */
const isSameFilter = (one, other) => one[0] === other[0] && one[1] === other[1];

export function currentFilters() {
  try {
    return parseFilters(currentState().q);
  } catch {
    return [];
  }
}

/** @param {Filter} filter */
export const hasFilter = (filter) => currentFilters().some((each) => isSameFilter(each, filter));

/**
 * Adds the filter, or removes it if it is there.
 * @param {Filter} filter
 * @param {Filter} [opposite] Goes in either case.
 */
export function toggleFilter(filter, opposite = filter) {
  const takesOneValue = filter[0] === "--priority";
  const others = currentFilters().filter(
    (each) =>
      !isSameFilter(each, filter) &&
      !isSameFilter(each, opposite) &&
      !(takesOneValue && each[0] === filter[0]),
  );
  go({ q: formatFilters(hasFilter(filter) ? others : [...others, filter]) });
}
