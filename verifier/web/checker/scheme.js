// The default signature scheme, mmm(ed25519), and the tree that it is made of, isum(ed25519,D).
// docs/libsign/library.md gives both.

import { bytesOf, CannotCheck, eightBytes, joinBytes, Reader, sameBytes, sha256 } from "./bytes.js";
import { ed25519Accepts } from "./ed25519.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */

const DEPTH_OF_EPOCHS = 5;

/**
 * @param {string} tag
 * @param {(Bytes | bigint | number)[]} fields
 */
function taggedHash(tag, ...fields) {
  const encoded = fields.map((field) =>
    field instanceof Uint8Array ? joinBytes(eightBytes(field.length), field) : eightBytes(field),
  );
  return sha256([tag.length], bytesOf(tag), ...encoded);
}

/**
 * @param {Bytes} root
 * @param {number} depth
 * @param {bigint} leaf
 * @param {Bytes} digest
 * @param {Reader} signature
 */
async function treeAccepts(root, depth, leaf, digest, signature) {
  const siblings = Array.from({ length: depth }, () => signature.bytes(32)).reverse();
  const key = signature.bytes(32);
  const signed = signature.bytes(64);
  let node = await taggedHash("leaf", key);
  for (const [below, sibling] of siblings.entries()) {
    const children = (leaf >> BigInt(below)) & 1n ? [sibling, node] : [node, sibling];
    node = await taggedHash("node", below + 1, ...children);
  }
  return sameBytes(node, root) && ed25519Accepts(key, digest, signed);
}

/**
 * @param {Bytes} publicKey
 * @param {bigint} period
 * @param {Bytes} envelope
 * @param {Bytes} signature
 */
async function mmmAccepts(publicKey, period, envelope, signature) {
  const epoch = (period + 1n).toString(2).length - 1;
  if (epoch >= 32 || signature.length !== 384 + 32 * epoch) return false;
  const parts = new Reader(signature);
  const certificate = new Reader(parts.bytes(256));
  const epochKey = parts.bytes(32);
  const certified = await taggedHash("epoch", epoch, epochKey);
  return (
    (await treeAccepts(publicKey, DEPTH_OF_EPOCHS, BigInt(epoch), certified, certificate)) &&
    treeAccepts(epochKey, epoch, period + 1n - (1n << BigInt(epoch)), envelope, parts)
  );
}

/**
 * @param {{scheme: string, key: Bytes}} publicKey
 * @param {bigint} period Counted from the key's own first, so not negative.
 * @param {Bytes} message
 * @param {Bytes} signature
 */
export async function schemeAccepts({ scheme, key }, period, message, signature) {
  const context = await taggedHash("ratchetlog-sign/1", bytesOf(scheme), key);
  const envelope = await taggedHash("message", context, period, message);
  if (scheme === "mmm(ed25519)") return mmmAccepts(key, period, envelope, signature);

  const depth = Number(/^isum\(ed25519,(\d|[12]\d|3[0-2])\)$/.exec(scheme)?.[1]);
  if (Number.isNaN(depth)) {
    throw new CannotCheck(
      `The signature scheme ${scheme} is not supported by this page. Use the command “ratchetlog check”.`,
    );
  }
  const fits = period < 1n << BigInt(depth) && signature.length === 96 + 32 * depth;
  return fits && treeAccepts(key, depth, period, envelope, new Reader(signature));
}
