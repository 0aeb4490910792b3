// What one can do with the histogram: point at it, drag to zoom, and move the break-in.

import { byId, element, foreignText } from "../common/elements.js";
import { go } from "./address.js";
import { drawPlot, LANES, markIcon, PLOT, Scale, sumOf } from "./plot.js";
import { grouped, shownLength, shownTime, typedTime } from "./words.js";

/** @import {Bars} from "./plot.js" */
/** @import {Mark} from "./types.js" */

const LEAST_DRAG = 4; // Pixels.
const MOST_MARKS_IN_TIP = 5;

/**
 * @param {number} from
 * @param {number} to
 */
const zoomTo = (from, to) => go({ since: typedTime(from), until: typedTime(to - 1), follow: "" });

/**
 * @param {number} lane
 * @param {number} count
 */
const laneKey = (lane, count) =>
  element("span", { class: "key" }, element("i", { class: LANES[lane] }), `${grouped(count)} ${LANES[lane]}`);

export class Chart {
  /** @type {?Bars} */
  #bars = null;
  /** @type {Mark[]} */
  #marks = [];
  /** @type {?number} */
  #breakIn = null;
  #scale = new Scale({ from: 0, to: 1 }, 1);
  #box = byId("chart", HTMLElement);
  #plot = byId("plot", HTMLElement);
  #flag = byId("flag", HTMLElement);
  #tip = byId("tip", HTMLElement);
  #isDragging = false;

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.#box);
    this.#plot.onpointerdown = (event) => this.#dragToZoom(event);
    this.#plot.onpointermove = (event) => this.#showTip(this.#xOf(event));
    this.#plot.onpointerleave = () => this.#tip.toggleAttribute("hidden", true);
    this.#flag.onpointerdown = (event) => this.#dragFlag(event);
    this.#flag.onkeydown = (event) => this.#moveFlagByKey(event);
    const moves = {
      earlier: [-0.5, -0.5],
      later: [0.5, 0.5],
      "zoom-out": [-0.5, 0.5],
      "zoom-in": [0.25, -0.25],
    };
    for (const [id, [ofStart, ofEnd]] of Object.entries(moves)) {
      byId(id, HTMLButtonElement).onclick = () => {
        if (!this.#bars) return;
        const { from, to } = this.#bars;
        zoomTo(from + ofStart * (to - from), to + ofEnd * (to - from));
      };
    }
  }

  /**
   * @param {?Bars} bars
   * @param {Mark[]} marks
   * @param {?number} breakIn
   */
  show(bars, marks, breakIn) {
    this.#bars = bars;
    this.#marks = marks.filter(({ from, to }) => bars && to >= bars.from && from <= bars.to);
    this.#breakIn = breakIn;
    this.#draw();
  }

  #draw() {
    const bars = this.#bars;
    this.#flag.hidden = !bars;
    this.#plot.replaceChildren();
    const legend = byId("legend", HTMLElement);
    legend.replaceChildren();
    if (!bars) return;
    this.#scale = new Scale(bars, this.#box.clientWidth);
    this.#plot.append(drawPlot(bars, this.#marks, this.#scale));
    if (!this.#isDragging) this.#placeFlag(this.#breakIn);
    for (const lane of LANES.keys()) {
      const count = sumOf(Array.from(bars.bars.values(), (counts) => counts[lane]));
      if (count > 0) legend.append(laneKey(lane, count));
    }
    for (const kind of new Set(this.#marks.map((mark) => mark.kind))) {
      legend.append(element("span", { class: "key" }, markIcon(kind), kind));
    }
    legend.append(element("span", { class: "key" }, `${shownLength(bars.step)} a bar, UTC`));
  }

  /** @param {?number} time */
  #placeFlag(time) {
    const { span, width } = this.#scale;
    const x = this.#scale.xOf(time ?? span.to);
    const isInView = time !== null && time >= span.from && time <= span.to;
    const label =
      time === null ? "‹ Drag to set a break-in" : `Break-in ${shownTime(time).slice(isInView ? 11 : 0, 19)}`;
    this.#flag.textContent = label;
    this.#flag.ariaValueText = time === null ? "none" : shownTime(time);
    this.#flag.ariaValueNow = String(Math.round((100 * x) / width));
    this.#box.dataset.breakIn = time === null ? "none" : x > width / 2 ? "right" : "left";
    this.#box.style.setProperty("--break-in", `${x}px`);
  }

  /** @param {PointerEvent} event */
  #xOf(event) {
    return event.clientX - this.#box.getBoundingClientRect().left;
  }

  /**
   * To a round time that is within a pixel or so.
   * @param {number} x
   */
  #roundTimeAt(x) {
    const grain = [60e6, 1e6, 1e5, 1e4].find((each) => each <= 4 * this.#scale.timePerPixel) ?? 1000;
    return Math.round(this.#scale.timeAt(x) / grain) * grain;
  }

  /**
   * @param {HTMLElement} target
   * @param {PointerEvent} start
   * @param {(x: number) => void} onMove
   * @param {(x: number, hasMoved: boolean) => void} onDrop
   */
  #drag(target, start, onMove, onDrop) {
    if (start.button !== 0 || !this.#bars) return;
    const listening = new AbortController();
    target.setPointerCapture(start.pointerId);
    this.#isDragging = true;
    this.#tip.hidden = true;
    target.addEventListener("pointermove", (event) => onMove(this.#xOf(event)), { signal: listening.signal });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      const finish = (/** @type {PointerEvent} */ event) => {
        listening.abort();
        this.#isDragging = false;
        this.#box.style.removeProperty("--brush-width");
        this.#placeFlag(this.#breakIn);
        if (type === "pointerup")
          onDrop(this.#xOf(event), Math.abs(event.clientX - start.clientX) >= LEAST_DRAG);
      };
      target.addEventListener(type, finish, { signal: listening.signal });
    }
  }

  /** @param {PointerEvent} event */
  #dragToZoom(event) {
    const start = this.#xOf(event);
    const brush = (/** @type {number} */ x) => {
      this.#box.style.setProperty("--brush-left", `${Math.min(start, x)}px`);
      this.#box.style.setProperty("--brush-width", `${Math.abs(x - start)}px`);
    };
    this.#drag(this.#plot, event, brush, (x, hasMoved) => {
      const [from, to] = hasMoved
        ? [Math.min(start, x), Math.max(start, x)].map((each) => this.#roundTimeAt(each))
        : this.#barAt(x);
      if (from < to) zoomTo(from, to);
    });
  }

  /** @param {PointerEvent} event */
  #dragFlag(event) {
    const grip = this.#xOf(event) - this.#scale.xOf(this.#breakIn ?? this.#scale.span.to);
    this.#drag(
      this.#flag,
      event,
      (x) => this.#placeFlag(this.#roundTimeAt(x - grip)),
      (x, hasMoved) => {
        if (!hasMoved) return;
        this.#placeFlag(this.#roundTimeAt(x - grip));
        go({ breakin: typedTime(this.#roundTimeAt(x - grip)) });
      },
    );
  }

  /** @param {KeyboardEvent} event */
  #moveFlagByKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Delete" || event.key === "Backspace") go({ breakin: "" });
    if (!direction || !this.#bars) return;
    event.preventDefault();
    const isSet = this.#breakIn !== null;
    this.#breakIn = this.#scale.nearest((this.#breakIn ?? this.#bars.to) + direction * this.#bars.step);
    this.#placeFlag(this.#breakIn);
    go({ breakin: typedTime(this.#breakIn) }, { replaces: isSet });
  }

  /** @param {number} x */
  #barAt(x) {
    const step = this.#bars?.step ?? 1;
    const start = Math.floor(Math.min(this.#scale.timeAt(x), this.#scale.span.to - 1) / step) * step;
    return [start, start + step];
  }

  /** @param {number} x */
  #showTip(x) {
    this.#tip.hidden = !this.#bars || this.#isDragging || x < PLOT.left;
    if (this.#tip.hidden) return;
    const [start] = this.#barAt(x);
    const counts = this.#bars?.bars.get(start) ?? [];
    const near = this.#marks.filter(
      ({ from, to }) => this.#scale.xOf(from) - 7 <= x && x <= this.#scale.xOf(to) + 7,
    );
    this.#tip.replaceChildren(
      element("b", {}, shownTime(start).replace(".000", "")),
      ...counts.flatMap((count, lane) => (count > 0 ? [laneKey(lane, count)] : [])),
      ...near.slice(0, MOST_MARKS_IN_TIP).map(({ kind, text, from, to }) => {
        const length = kind === "silence" ? ` (${shownLength(to - from)})` : "";
        return element("span", { class: "key" }, markIcon(kind), foreignText(text + length));
      }),
    );
    const left = x > this.#scale.width / 2 ? x - 12 - this.#tip.offsetWidth : x + 12;
    this.#tip.style.left = `${Math.max(0, left)}px`;
  }
}
