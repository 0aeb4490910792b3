// Reads keys, proofs and bundles as people save them, and as mail delivers them.

import { CannotCheck, fromBase64, Refusal } from "./bytes.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */

const MOST_LINES = 1000;

// Closing lines such as "Thanks" look like base64 too, so only the content can say where it ends.
const MOST_CLOSING_WORDS = 8;

/**
 * The lines that hold something, without a byte order mark, carriage returns, or blanks at either end.
 * @param {Bytes} saved
 */
export function tidyLines(saved) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[saved.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(saved).replaceAll("\u00a0", " ");
  const lines = [];
  for (const [line] of text.matchAll(/[^ \t\r\n](?:[^\r\n]*[^ \t\r\n])?/g)) {
    if (lines.push(line) > MOST_LINES)
      throw new CannotCheck(`It has over ${MOST_LINES} lines. Is it the right file?`);
  }
  return lines;
}

/**
 * Whether the lines have that title. A later format is refused.
 * @param {string[]} lines
 * @param {string} kind
 */
export function hasTitle(lines, kind) {
  if (lines.includes(`ratchetlog ${kind} 1`)) return true;
  if (lines.some((line) => new RegExp(`^ratchetlog ${kind} \\d+$`).test(line))) {
    throw new CannotCheck(`This ${kind} has a later format than this page knows. Get a newer page.`);
  }
  return false;
}

/**
 * @template Content
 * @param {string[]} lines They have the title.
 * @param {string} kind
 * @param {(content: Bytes) => Content} decode Throws a Refusal unless it is given the whole and no more.
 */
export function readArmoured(lines, kind, decode) {
  const title = `ratchetlog ${kind} 1`;
  const after = lines.slice(lines.indexOf(title) + 1);
  if (after.includes(title)) throw new CannotCheck(`The file holds more than one ${kind}. Give each a file.`);
  const end = after.findIndex((line) => /[^A-Za-z0-9+/=]/.test(line));
  const content = end < 0 ? after : after.slice(0, end);
  for (let dropped = 0; dropped <= MOST_CLOSING_WORDS && content.length > 0; dropped++, content.pop()) {
    const bytes = fromBase64(content.join(""));
    try {
      if (bytes) return decode(bytes);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  throw new Refusal("it is damaged");
}
