// Public keys, and the way from a trusted key to the one that signed a seal.

import { bytesOf, demand, fromBase64, hexOf, Reader, Refusal, sha256 } from "./bytes.js";
import { schemeAccepts } from "./scheme.js";
import { isUnderstood, readSeal, TAGS } from "./seal.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {import("./seal.js").Seal} Seal */
/** @typedef {ReturnType<typeof readKeyFile>} KeyFile */
/** @typedef {KeyFile & {identity: string, log: string}} Key */
/** @typedef {{file: KeyFile, handover: Bytes}} Successor */

const KEY_FILE = new RegExp(
  [
    "^ratchetlog public key 1\n",
    "name: (?<name>[!-*,-~]{1,200})\n",
    "scheme: (?<scheme>[!-~]+)\n",
    "(?<policy>min-retention: \\d+(?:d|h|min|s|ms|us)\n(?:officer: [0-9a-f]{64}\n)?)",
    "(?:log: (?<log>[0-9a-f]{64})\nfirst-period: (?<first>0|[1-9]\\d{0,17})\n(?<follows>follows: [0-9a-f]{64}\n)?)?",
    "key: (?<key>[A-Za-z0-9+/=]+)\n$",
  ].join(""),
);

/** @param {string} text Exactly as it is hashed. */
export function readKeyFile(text) {
  const parts = KEY_FILE.exec(text)?.groups;
  const key = parts && fromBase64(parts.key);
  demand(parts && key);
  const { name, scheme, policy } = parts;
  /** @type {string | undefined} */
  const namedLog = parts.log;
  return {
    text,
    name,
    scheme,
    policy,
    key,
    namedLog,
    firstPeriod: BigInt(parts.first ?? 0),
    isFresh: !!parts.follows,
  };
}

/**
 * @param {KeyFile} file
 * @returns {Promise<Key>}
 */
export async function identified(file) {
  const identity = hexOf(await sha256(bytesOf(file.text)));
  return { ...file, identity, log: file.namedLog ?? identity };
}

/** @param {Key} key @param {Seal} seal @param {Bytes} signature */
async function hasSigned(key, seal, signature) {
  return schemeAccepts(key, seal.period - key.firstPeriod, await sha256(seal.body), signature);
}

/** A key counts if it is trusted, or if a closing seal of a key that counts names it. */
export class KeyTrail {
  /** @type {Key | null} */
  #named = null;
  #isBroken = false;

  /**
   * The fingerprints of the trusted keys that have signed something.
   * @type {Set<string>}
   */
  used = new Set();

  /** @param {string} log @param {Key[]} trusted Of any logs. */
  constructor(log, trusted) {
    this.log = log;
    this.trusted = trusted.filter((key) => key.log === log);
  }

  /**
   * In the order of their periods. Those up to a trusted key are not needed, and need not hold.
   * @param {Successor} successor
   */
  async follow({ file, handover }) {
    const key = await identified(file);
    const isTrusted = this.trusted.some((each) => each.identity === key.identity);
    this.#isBroken = !isTrusted && (this.#isBroken || !(await this.#handsOverTo(key, handover)));
    this.#named = isTrusted || this.#isBroken ? null : key;
  }

  /**
   * Returns the key that signed the seal, or throws.
   * @param {Seal} seal
   * @param {Bytes} signature
   */
  async authenticate(seal, signature) {
    demand(this.trusted.length > 0 && seal.log === this.log, `it is of another log, ${seal.log}`);
    const key = this.#keyFor(seal.period);
    demand(
      !this.#isBroken && key && key.identity === seal.key,
      `it is signed by key ${seal.key}, for which no key given vouches`,
    );
    demand(await hasSigned(key, seal, signature), "the signature does not match");
    demand(isUnderstood(seal), "it uses a feature that this page does not know");
    if (this.trusted.includes(key)) this.used.add(key.identity);
    return key;
  }

  /**
   * Trusted keys go first, so that they win a tie against a successor that was named with a stolen key.
   * @param {bigint} period
   */
  #keyFor(period) {
    let best = null;
    for (const key of [...this.trusted, this.#named]) {
      if (key && key.firstPeriod <= period && (!best || key.firstPeriod > best.firstPeriod)) best = key;
    }
    return best;
  }

  /** @param {Key} key @param {Bytes} handover */
  async #handsOverTo(key, handover) {
    const fields = new Reader(handover);
    let seal;
    try {
      seal = readSeal(fields.counted());
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
    const signer = this.#keyFor(seal.period);
    if (!signer || !seal.closes || seal.log !== signer.log || seal.key !== signer.identity) return false;
    const isNamed = hexOf(seal.extensions.get(TAGS.successor) ?? new Uint8Array()) === key.identity;
    const carriesOn = key.log === signer.log && key.name === signer.name && key.policy === signer.policy;
    const isNext = !key.isFresh && key.firstPeriod === seal.period + 1n;
    if (this.trusted.includes(signer)) this.used.add(signer.identity);
    return isNamed && carriesOn && isNext && hasSigned(signer, seal, fields.rest);
  }
}
