// Bytes, their hashes, and the encodings of docs/format.md.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** The evidence does not hold. Its message completes "This proves nothing: ...". */
export class Refusal extends Error {}

/** The page cannot tell whether the evidence holds. Its message is a sentence. */
export class CannotCheck extends Error {}

/**
 * @param {unknown} holds
 * @param {string} cause
 * @returns {asserts holds}
 */
export function demand(holds, cause = "it is damaged") {
  if (!holds) throw new Refusal(cause);
}

/** @param {string} text */
export const bytesOf = (text) => new TextEncoder().encode(text);

/** @param {Bytes} bytes */
export const hexOf = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {Bytes} one @param {Bytes} other */
export const sameBytes = (one, other) =>
  one.length === other.length && one.every((byte, at) => byte === other[at]);

/** @param {(Bytes | number[])[]} parts */
export function joinBytes(...parts) {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** @param {(Bytes | number[])[]} parts */
export async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", joinBytes(...parts)));
}

/** @param {bigint | number} value */
export function eightBytes(value) {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigInt64(0, BigInt(value));
  return bytes;
}

/** @param {bigint | number} value */
export function varintBytes(value) {
  const bytes = [];
  let rest = BigInt(value);
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return [...bytes, Number(rest)];
}

/**
 * Null unless it is padded base64 in its one spelling.
 * @param {string} text
 */
export function fromBase64(text) {
  try {
    const binary = atob(text);
    return btoa(binary) === text ? Uint8Array.from(binary, (character) => character.charCodeAt(0)) : null;
  } catch {
    return null;
  }
}

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * A byte that is not part of valid UTF-8 becomes the lone surrogate U+DC00 plus its value, so none is lost.
 * @param {Bytes} bytes
 */
export function textOf(bytes) {
  /** @param {Bytes} part */
  const decoded = (part) => {
    try {
      return STRICT_UTF8.decode(part);
    } catch {
      return null;
    }
  };
  const whole = decoded(bytes);
  if (whole !== null) return whole;
  let text = "";
  for (let at = 0; at < bytes.length; ) {
    const lead = bytes[at];
    const size = lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const character = lead < 0x80 ? String.fromCharCode(lead) : decoded(bytes.subarray(at, at + size));
    text += character ?? String.fromCharCode(0xdc00 + lead);
    at += character === null ? 1 : size;
  }
  return text;
}

/** Reading past the end throws a Refusal. */
export class Reader {
  /** @param {Bytes} bytes */
  constructor(bytes) {
    this.rest = bytes;
  }

  /** @param {bigint | number} size */
  bytes(size) {
    demand(size <= this.rest.length);
    const taken = this.rest.subarray(0, Number(size));
    this.rest = this.rest.subarray(Number(size));
    return taken;
  }

  /** @param {1 | 2 | 4} size */
  unsigned(size) {
    return this.bytes(size).reduce((value, byte) => value * 256 + byte, 0);
  }

  i64() {
    const bytes = this.bytes(8);
    return new DataView(bytes.buffer, bytes.byteOffset).getBigInt64(0);
  }

  varint() {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const byte = this.unsigned(1);
      value |= BigInt(byte & 0x7f) << shift;
      demand(shift < 64n && value < 1n << 64n && (byte !== 0 || shift === 0n));
      if (byte < 0x80) return value;
    }
  }

  counted() {
    return this.bytes(this.unsigned(4));
  }

  /**
   * @template Item
   * @param {() => Item} read
   */
  list(read) {
    const count = this.unsigned(4);
    demand(count <= 100_000);
    return Array.from({ length: count }, read);
  }

  end() {
    demand(this.rest.length === 0);
  }
}
