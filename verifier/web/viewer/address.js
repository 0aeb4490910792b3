// The view lives in the address, after the #, so that Back, reloading and bookmarks work.

const DEFAULT_STATE = {
  q: "",
  since: "",
  until: "",
  time: "",
  breakin: "",
  log: "",
  order: "",
  follow: "",
  open: "",
};

/** @typedef {typeof DEFAULT_STATE} State */

const STATE_NAMES = /** @type {(keyof State)[]} */ (Object.keys(DEFAULT_STATE));

export function currentState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const state = { ...DEFAULT_STATE };
  for (const name of STATE_NAMES) state[name] = given.get(name) ?? state[name];
  return state;
}

/** @param {Partial<State>} changes */
export function addressWith(changes) {
  const state = { ...currentState(), ...changes };
  const changed = STATE_NAMES.filter((name) => state[name] !== DEFAULT_STATE[name]);
  return `#${new URLSearchParams(changed.map((name) => [name, state[name]]))}`;
}

/**
 * Shows another view. If nothing changes, it searches again.
 * @param {Partial<State>} changes
 */
export function go(changes, { replaces = false } = {}) {
  const address = addressWith(changes);
  const isSame = address === addressWith({});
  history[replaces || isSame ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new CustomEvent("popstate", { detail: isSame ? "again" : null }));
}

/**
 * Calls back now, and whenever the view changes.
 * @param {string} breakIn What `serve` was started with.
 * @param {(state: State, isRepeat: boolean) => void} show
 */
export function watchAddress(breakIn, show) {
  DEFAULT_STATE.breakin = breakIn;
  addEventListener("popstate", (event) =>
    show(currentState(), "detail" in event && event.detail === "again"),
  );
  show(currentState(), false);
}
