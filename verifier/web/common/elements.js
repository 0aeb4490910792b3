// Builds the page's elements. Text only ever becomes text nodes, so nothing that a sender wrote can be markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

// Controls, characters of no width, and those that reorder what follows. A lone surrogate stands for a stray byte.
export const STEERS_DISPLAY =
  /([^\P{Cc}\t]|[\u061c\u200b\u200e\u200f\ufeff\u2028-\u202e\u2060-\u2069]|\p{Cs})/u;

/** @param {string} character */
function escaped(character) {
  const code = character.charCodeAt(0);
  if (character === "\n") return "\\n";
  if (character === "\r") return "\\r";
  const isByte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
  return isByte
    ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}`
    : `\\u${code.toString(16).padStart(4, "0")}`;
}

/**
 * Someone else's text, isolated from the text around it, with all that could mislead the eye spelled out.
 * @param {string} text
 */
export function foreignText(text) {
  const made = element("bdi", { class: "said", dir: "ltr" });
  for (const [index, part] of text.split(STEERS_DISPLAY).entries()) {
    made.append(index % 2 === 0 ? part : element("span", { class: "escape" }, escaped(part)));
    if (part === "\n") made.append(element("br"));
  }
  return made;
}
