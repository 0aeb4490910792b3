// Whether a bundle or a proof holds. It holds whole or not at all.

import { STEERS_DISPLAY } from "../common/elements.js";
import { bytesOf, demand, fromBase64, sameBytes, sha256 } from "./bytes.js";
import { KeyTrail } from "./keys.js";
import { leafHash, readRecord } from "./record.js";
import { TAGS } from "./seal.js";
import { TreeRange } from "./tree.js";

/** @typedef {import("./evidence.js").Evidence} Evidence */
/** @typedef {import("./evidence.js").BundledLog} BundledLog */
/** @typedef {import("./keys.js").Key} Key */
/** @typedef {{seq: bigint, seal: import("./seal.js").Seal, record: import("./record.js").LogRecord}} ProvedRecord */
/** @typedef {{name: string, identity: string, fingerprints: Set<string>, records: ProvedRecord[], attesters: Set<string>}} ProvedLog */

/**
 * Returns the log's name, and the fingerprints of the trusted keys that it rests on.
 * @param {BundledLog} log
 * @param {Key[]} keys
 */
async function authenticateSeals(log, keys) {
  const trail = new KeyTrail(log.batches[0].seal.log, keys);
  const signed = [...log.batches, ...log.attested].sort((one, other) =>
    Number(one.seal.period - other.seal.period),
  );
  let followed = 0;
  let name = "";
  for (const { seal, signature } of signed) {
    for (; log.successors[followed]?.file.firstPeriod <= seal.period; followed++)
      await trail.follow(log.successors[followed]);
    name = (await trail.authenticate(seal, signature)).name;
  }
  demand(followed === log.successors.length, "it has a key that signs nothing in it");
  return { name, fingerprints: trail.used };
}

/**
 * Returns the batch's part of the tree.
 * @param {import("./evidence.js").Batch} batch
 * @param {(record: ProvedRecord) => void} take
 */
async function checkMembers({ seal, members, nodesAfter }, take) {
  const range = new TreeRange(seal.firstSeq, `a record of seal ${seal.number} is not what was sealed`);
  for (const { nodesBefore, seq, salt, block } of members) {
    const record = readRecord(block);
    await range.bridge(seq, nodesBefore);
    await range.append(await leafHash(salt, seq, record), 1n);
    take({ seq, seal, record });
  }
  await range.bridge(seal.endSeq, nodesAfter);
  demand(sameBytes(await range.batchDigest(), seal.batch), range.cause);
  return range;
}

/**
 * Returns the names in its lines. Who made those is not checked.
 * @param {import("./evidence.js").Attested} attested
 * @param {TreeRange[]} batches
 */
async function checkAttested({ seal, bookmarks, lines, firstBatch, nodesBefore, nodesAfter }, batches) {
  const tree = new TreeRange(0n, "an attestation is not of these records");
  demand(
    seal.closes && nodesBefore.length > 0 && firstBatch + nodesBefore.length <= batches.length,
    tree.cause,
  );
  for (const [index, nodes] of nodesBefore.entries()) {
    const batch = batches[firstBatch + index];
    await tree.bridge(batch.begin, nodes);
    for (const { node, size } of batch.subtrees) await tree.append(node, size);
  }
  await tree.bridge(seal.endSeq, nodesAfter);
  demand(sameBytes(await tree.root(), seal.root), tree.cause);
  const hidden = seal.extensions.get(TAGS.hiddenBookmarks);
  demand(bookmarks.length === 0 || (hidden && sameBytes(await sha256(bookmarks), hidden)), tree.cause);

  const each = lines.split("\n");
  demand(each.pop() === "" && each.length <= 100, tree.cause);
  return each.map((line) => {
    const [, name, signature] = /^— ([^ \t+]+) (.*)$/s.exec(line) ?? [];
    demand(name && bytesOf(name).length <= 255 && !STEERS_DISPLAY.test(name), tree.cause);
    demand((fromBase64(signature)?.length ?? 0) > 4, tree.cause);
    return name;
  });
}

/**
 * Throws a Refusal unless all of it holds.
 * @param {Evidence} evidence
 * @param {Key[]} keys Those that the reader trusts.
 * @param {() => void} onRecord
 */
export async function checkEvidence(evidence, keys, onRecord) {
  /** @type {ProvedLog[]} */
  const proved = [];
  for (const log of evidence.logs) {
    const identity = log.batches[0].seal.log;
    demand(!proved.some((other) => other.identity === identity), "it has one log twice");
    /** @type {ProvedLog} */
    const result = { ...(await authenticateSeals(log, keys)), identity, records: [], attesters: new Set() };
    /** @type {TreeRange[]} */
    const ranges = [];
    for (const batch of log.batches) {
      // So no record can come twice, in two versions.
      demand((ranges.at(-1)?.end ?? 0n) <= batch.seal.firstSeq, "its records are out of order");
      ranges.push(await checkMembers(batch, (record) => result.records.push(record) && onRecord()));
    }
    for (const attested of log.attested) {
      for (const name of await checkAttested(attested, ranges)) result.attesters.add(name);
    }
    proved.push(result);
  }
  return proved;
}
