// Ed25519 by the browser's own code, but as strict as libsodium. Browsers accept keys of small order, with which
// anyone can sign.

import { CannotCheck } from "./bytes.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */

const FIELD_SIZE = 2n ** 255n - 19n;
const GROUP_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const Y_OF_ORDER_8 = 2707385501144840649318225287225658788936804267575313519463743609750303402022n;
const Y_OF_SMALL_ORDER = [0n, 1n, FIELD_SIZE - 1n, Y_OF_ORDER_8, FIELD_SIZE - Y_OF_ORDER_8];

/** @param {Bytes} bytes */
const littleEndian = (bytes) => bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);

/** @param {Bytes} point */
function isSoundPoint(point) {
  const y = BigInt.asUintN(255, littleEndian(point));
  return y < FIELD_SIZE && !Y_OF_SMALL_ORDER.includes(y);
}

/**
 * @param {Bytes} key 32 bytes.
 * @param {Bytes} message
 * @param {Bytes} signature 64 bytes.
 */
export async function ed25519Accepts(key, message, signature) {
  const isInRange = littleEndian(signature.subarray(32)) < GROUP_ORDER;
  if (!isInRange || !isSoundPoint(key) || !isSoundPoint(signature.subarray(0, 32))) return false;
  try {
    const imported = await crypto.subtle.importKey("raw", key, "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", imported, signature, message);
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "NotSupportedError")) return false;
    throw new CannotCheck("This browser cannot check Ed25519 signatures. Use a newer one.");
  }
}
