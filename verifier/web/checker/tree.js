// Stretches of a log's Merkle tree.

import { bytesOf, demand, Reader, sha256 } from "./bytes.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */

/**
 * The largest perfect subtree that starts at `begin` and stays before `end`.
 * @param {bigint} begin
 * @param {bigint} end
 */
function firstSubtreeSize(begin, end) {
  const fits = 1n << BigInt((end - begin).toString(2).length - 1);
  const aligned = begin & -begin;
  return aligned > 0n && aligned < fits ? aligned : fits;
}

/** The leaves from `begin` to before `end`, as the fewest perfect subtrees of the whole tree. */
export class TreeRange {
  /** @type {{node: Bytes, size: bigint}[]} */
  subtrees = [];

  /** @param {bigint} begin @param {string} cause What is said if nodes do not fit. */
  constructor(begin, cause) {
    this.begin = begin;
    this.end = begin;
    this.cause = cause;
  }

  /** @param {Bytes} node @param {bigint} size */
  async append(node, size) {
    let added = { node, size };
    this.end += size;
    for (;;) {
      const left = this.subtrees.at(-1);
      if (left?.size !== added.size || this.end % (2n * added.size) !== 0n) break;
      this.subtrees.pop();
      added = { node: await sha256([1], left.node, added.node), size: 2n * added.size };
    }
    this.subtrees.push(added);
  }

  /**
   * Extends it up to `end`, with the nodes that stand for what lies between.
   * @param {bigint} end
   * @param {Bytes} nodes
   */
  async bridge(end, nodes) {
    const rest = new Reader(nodes);
    while (this.end < end && rest.rest.length >= 32)
      await this.append(rest.bytes(32), firstSubtreeSize(this.end, end));
    demand(this.end === end && rest.rest.length === 0, this.cause);
  }

  batchDigest() {
    return sha256(bytesOf("ratchetlog batch 1\n"), ...this.subtrees.map(({ node }) => node));
  }

  /** It must begin at 0, and not be empty. */
  async root() {
    let [root, ...lefts] = this.subtrees.map(({ node }) => node).reverse();
    for (const left of lefts) root = await sha256([1], left, root);
    return root;
  }
}
