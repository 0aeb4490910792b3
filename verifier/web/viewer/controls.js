// The search form, the chips that show its filters, and the help.

import { byId, element, foreignText } from "../common/elements.js";
import { currentState, go } from "./address.js";
import { currentFilters, formatFilters, parseFilters, toggleFilter } from "./filters.js";

/** @import {State} from "./address.js" */
/** @import {FilterHelp} from "./types.js" */

const TEXT_BOXES = /** @type {const} */ (["q", "since", "until", "breakin"]);
const CHOICES = /** @type {const} */ (["time", "order"]);
const FILTERS_WITH_A_CONTROL = /** @type {const} */ (["since", "until", "time"]);

/** @param {string} id */
const textBox = (id) => byId(id, HTMLInputElement);

/** What the form says. A pasted --since moves from the search box to its own. */
function typedState() {
  const state = currentState();
  for (const name of TEXT_BOXES) state[name] = textBox(name).value.trim();
  try {
    const filters = parseFilters(state.q);
    const others = filters.filter(([option, value]) => {
      const name = FILTERS_WITH_A_CONTROL.find((each) => option === `--${each}`);
      if (name) state[name] = value === "received" ? "" : value;
      return !name;
    });
    if (others.length < filters.length) state.q = formatFilters(others);
  } catch {
    // The search itself reports it.
  }
  return state;
}

/**
 * @param {string} name
 * @param {string} value
 * @param {() => void} remove
 */
function chip(name, value, remove) {
  const kind = name.startsWith("exclude") ? "chip excludes" : "chip";
  const made = element(
    "button",
    { type: "button", class: kind, title: "Remove this filter" },
    name,
    foreignText(value),
    "×",
  );
  made.onclick = () => {
    remove();
    textBox("q").focus();
  };
  return made;
}

/** @param {State} state */
export function showControls(state) {
  for (const name of TEXT_BOXES) textBox(name).value = state[name];
  for (const name of CHOICES) byId(name, HTMLSelectElement).value = state[name];
  const recent = byId("recent", HTMLSelectElement);
  recent.value = state.until ? "" : state.since || "all";
  if (recent.selectedIndex < 0) recent.value = "";
  byId("follow", HTMLButtonElement).ariaPressed = String(Boolean(state.follow));
  const chips = currentFilters().map((filter) =>
    chip(filter[0].slice(2), filter[1] ?? "", () => toggleFilter(filter)),
  );
  if (state.log) chips.unshift(chip("log", state.log, () => go({ log: "" })));
  byId("chips", HTMLElement).replaceChildren(...chips);
}

/** @param {FilterHelp[]} filters */
export function setUpControls(filters) {
  byId("search", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    go(typedState());
  };
  const [recent, time, order] = ["recent", "time", "order"].map((id) => byId(id, HTMLSelectElement));
  recent.onchange = () =>
    go({ ...typedState(), since: recent.value === "all" ? "" : recent.value, until: "" });
  time.onchange = () => go({ ...typedState(), time: time.value });
  order.onchange = () => go({ ...typedState(), order: order.value, follow: "" });
  byId("follow", HTMLButtonElement).onclick = () =>
    go(currentState().follow ? { follow: "" } : { ...typedState(), follow: "1", order: "", until: "" });

  const copy = byId("copy", HTMLButtonElement);
  copy.onclick = async () => {
    await navigator.clipboard.writeText(byId("command", HTMLElement).textContent ?? "");
    copy.textContent = "Copied";
  };
  copy.onblur = () => copy.replaceChildren("Copy");

  byId("help-open", HTMLButtonElement).onclick = () => byId("help-dialog", HTMLDialogElement).showModal();
  for (const { name, shortName, value, help } of filters) {
    const usage = `${shortName && `${shortName}, `}${name} ${value.replace(/^TEXT:/, "")}`;
    byId("filter-help", HTMLElement).append(
      element("dt", {}, element("code", {}, usage)),
      element("dd", {}, help),
    );
  }
  for (const button of document.querySelectorAll("[data-closes]")) {
    button.addEventListener("click", () => button.closest("dialog")?.close());
  }
}
