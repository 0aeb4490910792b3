// Reads one record from an uncompressed block, and works out its leaf hash.

import { demand, eightBytes, Reader, sha256, varintBytes } from "./bytes.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {ReturnType<typeof readRecord>} LogRecord */

export const TRANSPORTS = ["udp", "tcp", "tls", "relp", "unix", "journal", "file", "kafka", "saots", "self"];

/** @param {bigint} step */
const timeOfStep = (step) => (step >> 1n) ^ -(step & 1n);

/** @param {Reader} block */
function onlyNumberOfColumn(block) {
  const column = new Reader(block.bytes(block.varint()));
  const value = column.varint();
  column.end();
  return value;
}

/** @param {Bytes} raw @param {bigint} at */
function nameIn(raw, at) {
  const [start, length] = [Number(at >> 8n), Number(at & 0xffn)];
  demand(at === 0n || (length > 0 && start + length <= raw.length));
  return raw.subarray(start, start + length);
}

/** @param {Bytes} content */
export function readRecord(content) {
  const block = new Reader(content);
  demand(block.unsigned(1) === 0);
  const columns = Array.from({ length: 13 }, () => onlyNumberOfColumn(block));
  const [receivedStep, kind, priority, eventStep] = columns;
  const namesAt = columns.slice(4, 8);
  const [messageStart, messageTrim, fullLength, labelSizes, rawSize] = columns.slice(8);
  const labels = new Reader(block.bytes(block.varint()));
  const peer = labels.bytes(labelSizes % 2048n > 0n ? (labelSizes % 2048n) - 1n : 0);
  const sd = labels.bytes(labelSizes >> 11n);
  const raw = block.bytes(rawSize);
  labels.end();
  block.end();

  const hasEventTime = kind % 2n === 1n;
  demand(kind / 2n < TRANSPORTS.length && priority <= 192n && (hasEventTime || eventStep === 0n));
  demand(raw.length <= 1 << 20 && peer.length <= 1024 && sd.length <= 2 << 20);
  demand(
    messageStart + messageTrim <= rawSize &&
      (fullLength === 0n || (fullLength > rawSize && fullLength < 1n << 63n)),
  );
  const [host, app, procid, msgid] = namesAt.map((at) => nameIn(raw, at));
  return {
    receivedAt: timeOfStep(receivedStep),
    transport: Number(kind / 2n),
    priority: priority > 0n ? Number(priority) - 1 : null,
    eventTime: hasEventTime ? timeOfStep(eventStep) : null,
    message: raw.subarray(Number(messageStart), Number(rawSize - messageTrim)),
    ...{ namesAt, messageStart, fullLength, host, app, procid, msgid, peer, sd, raw },
  };
}

/** @param {Bytes} salt @param {bigint} seq @param {LogRecord} record */
export function leafHash(salt, seq, record) {
  const { namesAt, messageStart, message, fullLength, peer, sd } = record;
  return sha256(
    [0],
    salt,
    varintBytes(seq),
    eightBytes(record.receivedAt),
    [record.transport, record.priority ?? 0xff],
    record.eventTime === null ? [0] : [1, ...eightBytes(record.eventTime)],
    ...[...namesAt, messageStart, message.length, fullLength, peer.length, sd.length].map(varintBytes),
    peer,
    sd,
    record.raw,
  );
}
