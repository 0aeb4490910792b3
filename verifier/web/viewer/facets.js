// The hosts, apps and fields of the matches, with counts. A click includes or excludes one.

import { byId, element, foreignText } from "../common/elements.js";
import { currentState, go } from "./address.js";
import { exactPattern, hasFilter, toggleFilter } from "./filters.js";
import { abbreviated, grouped, SEVERITY_NAMES } from "./words.js";

/** @import {Counts, Filter, Summary} from "./types.js" */
/** @typedef {{label: string, isOn: boolean, include: () => void, exclude?: () => void}} Choice */

const VALUES_AT_FIRST = 7;

/** The groups that the user has opened or closed, and those that list all their values. */
const flippedGroups = new Set();
const lengthenedGroups = new Set();

/**
 * @param {string} label
 * @param {Filter} wanted
 * @param {Filter} [unwanted]
 * @returns {Choice}
 */
const choiceOf = (label, wanted, unwanted) => ({
  label,
  isOn: hasFilter(wanted),
  include: () => toggleFilter(wanted, unwanted),
  exclude: unwanted && (() => toggleFilter(unwanted, wanted)),
});

/**
 * @param {"host" | "app"} member
 * @param {string} name
 */
export const nameChoice = (member, name) =>
  choiceOf(name, [`--${member}`, exactPattern(name)], [`--exclude-${member}`, exactPattern(name)]);

/**
 * @param {string} name
 * @param {string} value
 */
export const fieldChoice = (name, value) =>
  choiceOf(
    value,
    ["--field", `${name}=${exactPattern(value)}`],
    ["--field", `${name}!=${exactPattern(value)}`],
  );

/** @param {string} digit */
function severityChoice(digit) {
  const name = SEVERITY_NAMES[Number(digit)];
  return choiceOf(name, ["--priority", `${name}..${name}`]);
}

/** @param {string} log */
function logChoice(log) {
  const isOn = currentState().log === log;
  return { label: log, isOn, include: () => go({ log: isOn ? "" : log }) };
}

/**
 * A button that includes the value, and one that excludes it.
 * @param {Choice} choice
 * @param {string} key Finds the button again when the list is drawn anew.
 * @param {Node[]} more
 */
export function choiceButtons({ label, isOn, include, exclude }, key, ...more) {
  const attributes = {
    type: "button",
    "data-key": `+${key}`,
    "aria-pressed": String(isOn),
    title: "Only this",
  };
  const only = element("button", { class: "include", ...attributes }, foreignText(label), ...more);
  only.onclick = include;
  if (!exclude) return [only];
  const without = element(
    "button",
    { type: "button", class: "exclude", "data-key": `-${key}`, title: "Leave this out" },
    "−",
  );
  without.ariaLabel = `Leave out ${label}`;
  without.onclick = exclude;
  return [only, without];
}

/**
 * @param {string} id
 * @param {Node[]} heading
 * @param {Counts} counts
 * @param {(value: string) => Choice} choose
 * @param {boolean} isOpenAtFirst
 */
function facetGroup(id, heading, counts, choose, isOpenAtFirst) {
  const list = element("ul");
  const fill = () => {
    const shown = lengthenedGroups.has(id) ? counts.values : counts.values.slice(0, VALUES_AT_FIRST);
    list.replaceChildren();
    for (const [value, count] of shown) {
      const number = element("span", { class: "number" }, abbreviated(count));
      const item = element("li", {}, ...choiceButtons(choose(value), `${id}=${value}`, number));
      item.style.setProperty("--share", `${(100 * count) / counts.total}%`);
      list.append(item);
    }
    const others = shown.reduce((rest, [, count]) => rest - count, counts.total);
    if (shown.length < counts.values.length) {
      const more = element(
        "button",
        { type: "button", class: "link" },
        `${counts.values.length - shown.length} more`,
      );
      more.onclick = () => {
        lengthenedGroups.add(id);
        fill();
        list.children[shown.length].querySelector("button")?.focus();
      };
      list.append(element("li", { class: "rest" }, more));
    } else if (others > 0) {
      list.append(element("li", { class: "rest" }, `${grouped(others)} with other values`));
    }
  };
  const group = element(
    "details",
    { "data-group": id },
    element("summary", { "data-key": id }, ...heading),
    list,
  );
  group.open = isOpenAtFirst !== flippedGroups.has(id);
  if (group.open) fill();
  group.ontoggle = () => {
    if (group.open === isOpenAtFirst) flippedGroups.delete(id);
    else flippedGroups.add(id);
    if (list.children.length === 0) fill();
  };
  return group;
}

/** @param {Partial<Summary>} summary */
function fieldGroups({ fields = [], entries = 0, searchedForFields = 0 }) {
  if (fields.length === 0) return [];
  const isSample = searchedForFields < entries;
  return [
    element(
      "h3",
      {},
      "Fields",
      isSample && element("small", {}, ` in the oldest ${grouped(searchedForFields)} matches`),
    ),
    ...fields
      .toSorted((one, other) => other.counts.total - one.counts.total)
      .map(({ name, counts }) => {
        const heading = [foreignText(name), element("span", { class: "number" }, abbreviated(counts.total))];
        return facetGroup(`field:${name}`, heading, counts, (value) => fieldChoice(name, value), false);
      }),
  ];
}

/**
 * @param {Partial<Summary>} summary
 * @param {boolean} isFleet
 */
export function showFacets(summary, isFleet) {
  const severities = summary.severities && {
    ...summary.severities,
    values: summary.severities.values.toSorted(),
  };
  /** @type {[string, Counts | undefined, (value: string) => Choice][]} */
  const members = [
    ["Logs", isFleet ? summary.logs : undefined, logChoice],
    ["Hosts", summary.hosts, (name) => nameChoice("host", name)],
    ["Apps", summary.apps, (name) => nameChoice("app", name)],
    ["Severity", severities, severityChoice],
  ];
  const box = byId("facets", HTMLElement);
  const focused = box.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  box.replaceChildren(
    ...members.flatMap(([title, counts, choose]) =>
      counts?.total ? [facetGroup(title, [element("h3", {}, title)], counts, choose, true)] : [],
    ),
    ...fieldGroups(summary),
  );
  const again =
    focused && (box.querySelector(`[data-key="${CSS.escape(focused)}"]`) ?? box.querySelector("summary"));
  if (again instanceof HTMLElement) again.focus();
}
