// Draws the histogram: bars coloured by trust, the axes, and marks for what happened to the log.

import { abbreviated, shownTime, TRUST_LEVELS } from "./words.js";

/** @import {Histogram, Mark, Span} from "./types.js" */
/** @typedef {Span & {step: number, bars: Map<number, number[]>}} Bars Each has a count for each lane. */

export const LANES = [...TRUST_LEVELS, "unchecked"];
export const PLOT = { left: 44, right: 14, top: 34, bottom: 132, height: 152 };

/** @type {Record<string, string>} */
const MARK_SHAPES = {
  finding: "m0 -6l6 11h-12z",
  restart: "m-3 -5l8 5l-8 5z",
  prune: "m0 -5l5 5l-5 5l-5 -5z",
  silence: "m-5 -4h10v9h-10z",
};
const TICK_SECONDS = [
  0.001, 0.005, 0.02, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600,
  43_200,
];
const DAY = 86_400e6;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {number[]} counts */
export const sumOf = (counts) => counts.reduce((sum, count) => sum + count, 0);

/**
 * What only the estimate has counted so far is unchecked.
 * @param {?Histogram} checked
 * @param {?Histogram} estimate
 * @returns {?Bars}
 */
export function barsOf(checked, estimate) {
  const parts = [checked, estimate].filter((part) => part !== null);
  if (parts.length === 0) return null;
  const step = Math.max(...parts.map((part) => part.step));
  const bars = new Map();
  for (const [start, counts] of parts.flatMap((part) => part.bins)) {
    const sums = bars.get(start - (start % step)) ?? [];
    bars.set(
      start - (start % step),
      counts.map((count, lane) => count + (sums[lane] ?? 0)),
    );
  }
  for (const counts of bars.values()) counts.push(Math.max(0, counts.pop() - sumOf(counts)));
  const from = Math.min(...parts.map((part) => part.from));
  const to = Math.max(...parts.map((part) => part.to));
  return { from: from - (from % step), to: to - (to % step) + step, step, bars };
}

/** Between times and pixels. */
export class Scale {
  /**
   * @param {Span} span
   * @param {number} width
   */
  constructor(span, width) {
    this.span = span;
    this.width = width;
    this.timePerPixel = (span.to - span.from) / Math.max(1, width - PLOT.left - PLOT.right);
  }

  /** @param {number} time */
  nearest = (time) => Math.min(Math.max(time, this.span.from), this.span.to);
  /** @param {number} time */
  xOf = (time) => PLOT.left + (this.nearest(time) - this.span.from) / this.timePerPixel;
  /** @param {number} x */
  timeAt = (x) => this.nearest(this.span.from + (x - PLOT.left) * this.timePerPixel);
}

/** @param {Scale} scale */
function timeAxis(scale) {
  const least = 110 * scale.timePerPixel;
  const step =
    TICK_SECONDS.map((seconds) => seconds * 1e6).find((each) => each >= least) ??
    Math.ceil(least / DAY) * DAY;
  const ticks = [];
  for (let time = Math.ceil(scale.span.from / step) * step; time <= scale.span.to; time += step) {
    const text = shownTime(time);
    const label =
      time % DAY === 0 ? text.slice(0, 10) : text.slice(11, step < 1e6 ? 23 : step < 60e6 ? 19 : 16);
    const x = scale.xOf(time);
    ticks.push(shape("path", { class: "grid", d: `M${x} ${PLOT.top}V${PLOT.bottom + 4}` }));
    if (x < scale.width - 3.5 * label.length)
      ticks.push(shape("text", { x, y: PLOT.height - 4, "text-anchor": "middle" }, label));
  }
  return ticks;
}

/** @param {number} count */
function roundedUp(count) {
  const power = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
  return power * ([2, 4, 6, 8].find((factor) => factor * power >= count) ?? 10);
}

/**
 * @param {Bars} bars
 * @param {Scale} scale
 */
function stackedBars({ bars, step }, scale) {
  const most = roundedUp(Math.max(0, ...Array.from(bars.values(), sumOf)));
  const height = PLOT.bottom - PLOT.top;
  const shapes = [0, 0.5, 1].flatMap((share) => {
    const y = PLOT.bottom - share * height;
    return [
      shape("path", { class: "grid", d: `M${PLOT.left} ${y}H${scale.width - PLOT.right}` }),
      shape("text", { x: PLOT.left - 6, y: y + 4, "text-anchor": "end" }, abbreviated(share * most)),
    ];
  });
  for (const [start, counts] of bars) {
    const x = scale.xOf(start);
    const width = Math.max(1, scale.xOf(start + step) - x - 1);
    let y = PLOT.bottom;
    for (const [lane, count] of counts.entries()) {
      if (count === 0) continue;
      // One tampered entry among a million must still be seen.
      const size = Math.max((count / most) * height, LANES[lane] === "tampered" ? 5 : 1.5);
      y -= size;
      shapes.push(shape("rect", { class: LANES[lane], x, y, width, height: size }));
    }
  }
  return shapes;
}

/** @param {string} kind */
export const markIcon = (kind) =>
  shape(
    "svg",
    { width: 14, height: 12 },
    shape("path", { class: `mark ${kind}`, d: `M7 6${MARK_SHAPES[kind]}` }),
  );

/**
 * @param {Bars} bars
 * @param {Mark[]} marks Those in view.
 * @param {Scale} scale
 */
export function drawPlot(bars, marks, scale) {
  const bands = marks
    .filter(({ kind }) => kind === "silence" || kind === "finding")
    .map(({ kind, from, to }) => {
      const width = Math.max(1.5, scale.xOf(to) - scale.xOf(from));
      return shape("rect", {
        class: `band ${kind}`,
        x: scale.xOf(from),
        y: PLOT.top,
        width,
        height: PLOT.bottom - PLOT.top,
      });
    });
  const icons = marks
    .toSorted((one, other) => Number(one.kind === "finding") - Number(other.kind === "finding"))
    .map(({ kind, from, to }) => {
      const x = (scale.xOf(from) + scale.xOf(to)) / 2;
      return shape("path", { class: `mark ${kind}`, d: `M${x} ${PLOT.top - 8}${MARK_SHAPES[kind]}` });
    });
  const label = `Entries from ${shownTime(bars.from)} to ${shownTime(bars.to)} UTC`;
  const frame = { width: scale.width, height: PLOT.height, role: "img", "aria-label": label };
  return shape("svg", frame, ...bands, ...timeAxis(scale), ...stackedBars(bars, scale), ...icons);
}
