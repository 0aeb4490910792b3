// Reads a bundle, or a proof as a bundle of one record. docs/specification/bundles.md gives the bytes.

import { demand, Reader, textOf } from "./bytes.js";
import { readKeyFile } from "./keys.js";
import { hasTitle, readArmoured } from "./saved_text.js";
import { readSeal } from "./seal.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {ReturnType<typeof readBatch>} Batch */
/** @typedef {ReturnType<typeof readAttested>} Attested */
/** @typedef {{successors: import("./keys.js").Successor[], batches: Batch[], attested: Attested[]}} BundledLog */
/** @typedef {{kind: "bundle" | "proof", note: string, logs: BundledLog[]}} Evidence */

const SALT_SIZE = 16;

/** @param {Reader} input */
function readSuccessors(input) {
  return input.list(() => ({ file: readKeyFile(textOf(input.counted())), handover: input.counted() }));
}

/** @param {Reader} input */
function readBatch(input) {
  const [seal, signature] = [readSeal(input.counted()), input.counted()];
  const members = input.list(() => ({
    nodesBefore: input.counted(),
    seq: input.i64(),
    salt: input.bytes(SALT_SIZE),
    block: input.counted(),
  }));
  demand(members.length > 0);
  return { seal, signature, members, nodesAfter: input.counted() };
}

/** @param {Reader} input */
function readAttested(input) {
  return {
    seal: readSeal(input.counted()),
    signature: input.counted(),
    bookmarks: input.counted(),
    lines: textOf(input.counted()),
    firstBatch: input.unsigned(4),
    nodesBefore: input.list(() => input.counted()),
    nodesAfter: input.counted(),
  };
}

/**
 * @param {Bytes} content
 * @returns {Evidence}
 */
function decodeBundle(content) {
  const input = new Reader(content);
  const note = input.counted();
  const logs = input.list(() => ({
    successors: readSuccessors(input),
    batches: input.list(() => readBatch(input)),
    attested: input.list(() => readAttested(input)),
  }));
  input.end();
  demand(note.length <= 64 << 10 && logs.length > 0 && logs.every((log) => log.batches.length > 0));
  const evidence = { kind: /** @type {const} */ ("bundle"), note: textOf(note), logs };
  demand(countRecords(evidence) <= 100_000);
  return evidence;
}

/**
 * @param {Bytes} content
 * @returns {Evidence}
 */
function decodeProof(content) {
  const input = new Reader(content);
  const successors = readSuccessors(input);
  const [seal, signature] = [readSeal(input.counted()), input.counted()];
  const member = {
    seq: input.i64(),
    salt: input.bytes(SALT_SIZE),
    block: input.counted(),
    nodesBefore: input.counted(),
  };
  const batch = { seal, signature, members: [member], nodesAfter: input.counted() };
  input.end();
  return { kind: "proof", note: "", logs: [{ successors, batches: [batch], attested: [] }] };
}

/** @param {Evidence} evidence */
export function countRecords(evidence) {
  return evidence.logs
    .flatMap((log) => log.batches)
    .reduce((count, batch) => count + batch.members.length, 0);
}

/** @param {string[]} lines */
export const isEvidence = (lines) => hasTitle(lines, "bundle") || hasTitle(lines, "proof");

/** @param {string[]} lines */
export function readEvidence(lines) {
  return hasTitle(lines, "bundle")
    ? readArmoured(lines, "bundle", decodeBundle)
    : readArmoured(lines, "proof", decodeProof);
}
