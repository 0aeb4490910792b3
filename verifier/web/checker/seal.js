// Reads the hashed body of a seal.

import { bytesOf, demand, hexOf, Reader, sameBytes } from "./bytes.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {ReturnType<typeof readSeal>} Seal */

export const TAGS = {
  bookmarks: 0x0001,
  hiddenBookmarks: 0x0002,
  archive: 0x0003,
  step: 0x0004,
  discontinuity: 0x8001,
  successor: 0x8002,
  pruned: 0x8003,
};

const SEAL_TITLE = bytesOf("ratchetlog seal 1\n");
const KIND_CLOSING = 2;

/** @param {bigint} value */
const isOrdinal = (value) => value >= 0n && value < 1n << 61n;

/** @param {number} tag @param {Bytes} value */
function isSoundExtension(tag, value) {
  const fields = new Reader(value);
  if (tag === TAGS.hiddenBookmarks || tag === TAGS.successor) return value.length === 32;
  if (tag === TAGS.archive) return [fields.i64(), fields.i64(), fields.i64(), fields.i64()].every(isOrdinal);
  if (tag === TAGS.step) return [32, 64, 96].includes(value.length);
  if (tag === TAGS.pruned) return value.length === 8;
  return tag !== TAGS.bookmarks;
}

/** @param {Reader} body */
function readExtensions(body) {
  /** @type {Map<number, Bytes>} */
  const extensions = new Map();
  for (let last = -1; body.rest.length > 0; ) {
    const tag = body.unsigned(2);
    const value = body.counted();
    demand(tag > last && isSoundExtension(tag, value));
    extensions.set(tag, value);
    last = tag;
  }
  return extensions;
}

/** @param {Bytes} body */
export function readSeal(body) {
  const fields = new Reader(body);
  demand(sameBytes(fields.bytes(SEAL_TITLE.length), SEAL_TITLE));
  const [log, key] = [hexOf(fields.bytes(32)), hexOf(fields.bytes(32))];
  const [number, period, kind] = [fields.i64(), fields.i64(), fields.unsigned(1)];
  const [sealedAt, run, firstSeq, count] = [fields.i64(), fields.i64(), fields.i64(), fields.i64()];
  demand([number, period, firstSeq, run].every(isOrdinal) && run <= number && kind <= KIND_CLOSING);

  const closes = kind === KIND_CLOSING;
  if (closes) {
    const [hasDeadline, deadline] = [fields.unsigned(1), fields.i64()];
    demand(count === 0n && (hasDeadline === 1 || (hasDeadline === 0 && deadline === 0n)));
  } else {
    const [earliest, latest] = [fields.i64(), fields.i64()];
    demand(count > 0n && count <= 65536n && earliest <= latest);
  }
  const batch = fields.bytes(closes ? 0 : 32);
  const root = fields.bytes(32);
  demand(fields.unsigned(1) <= 1);
  fields.bytes(64); // The link to the seal before, and the tail commitment.

  const extensions = readExtensions(fields);
  const prunedBefore = new Reader(extensions.get(TAGS.pruned) ?? new Uint8Array(8)).i64();
  demand(prunedBefore >= 0n && prunedBefore <= period);
  demand(closes || !(extensions.has(TAGS.discontinuity) || extensions.has(TAGS.successor)));
  return {
    body,
    log,
    key,
    number,
    period,
    closes,
    sealedAt,
    firstSeq,
    endSeq: firstSeq + count,
    batch,
    root,
    extensions,
  };
}

/** @param {Seal} seal */
export function isUnderstood(seal) {
  return [...seal.extensions.keys()].every((tag) => tag < 0x8000 || Object.values(TAGS).includes(tag));
}
