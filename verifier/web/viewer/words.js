// Numbers, times and labels as the page writes them. Times are microseconds since 1970, and shown in UTC.

export const TRUST_LEVELS = ["trusted", "suspect", "post-compromise", "tampered"];
export const SEVERITY_NAMES = ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"];

/** @type {Record<string, string>} */
export const TRUST_MEANINGS = {
  trusted: "it is exactly as it was sealed, by a key that no known intruder had.",
  suspect: "it is dated before the break-in, but its key may still have been there to take.",
  "post-compromise": "it is dated after the break-in, so the intruder may have written it.",
  tampered: "no authentic seal vouches for it. Believe nothing that it says.",
};

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en-US");

/** @param {number} number */
export const abbreviated = (number) =>
  number.toLocaleString("en-US", { notation: number < 10_000 ? "standard" : "compact" });

/**
 * @param {number} number
 * @param {string} one
 */
export const counted = (number, one, several = `${one}s`) =>
  `${grouped(number)} ${number === 1 ? one : several}`;

/**
 * Such as 2026-03-04 14:00:00.000
 * @param {number} time
 */
export const shownTime = (time) =>
  new Date(Math.floor(time / 1000)).toISOString().slice(0, -1).replace("T", " ");

/**
 * As `--since` takes it, with no more digits than it needs.
 * @param {number} time
 */
export function typedTime(time) {
  const whole = Math.max(0, Math.round(time));
  const fraction = `.${String(whole % 1e6).padStart(6, "0")}`.replace(/\.?0*$/, "");
  return `${shownTime(whole).slice(0, 19).replace(" ", "T")}${fraction}Z`;
}

/** @param {number} length */
export function shownLength(length) {
  const units = Object.entries({ d: 86_400e6, h: 3600e6, min: 60e6, s: 1e6 });
  const [name, size] = units.find(([, each]) => length >= each) ?? ["ms", 1000];
  return `${Math.round((10 * length) / size) / 10} ${name}`;
}
