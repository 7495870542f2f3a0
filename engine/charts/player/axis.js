import { button, div, span } from "./dom.js";
import { clock, roundTime } from "./format.js";

const TICK_SPACING = 76;
const NARROWEST_ZOOM = 10;
/** When the playhead leaves the zoom, the zoom moves on until this share of it lies behind the playhead. */
const SHARE_BEHIND = 0.2;

/** @typedef {[number, number]} Range In milliseconds. */

/** The time axis that the charts share, with its zoom. The playhead is a layer above them, so playing never redraws them. */
export class TimeAxis {
  /** @type {Range | null} */
  zoom = null;
  #end = 0;
  #playheadAt = 0;
  /** The span of time in view, and where it lies across the plots in pixels. */
  #view = { from: 0, to: 1, left: 0, width: 1 };
  #playhead = div("playhead");
  #ticks = div("ticks");
  #unzoom = button({ class: "unzoom" }, () => this.#showAll(), "Show the whole run");
  #zoomIn = button({ class: "zoom-in", title: "Around the playhead" }, () => this.#zoomOnPlayhead(), "Zoom in");
  #hint = span("muted", "or drag across a chart");
  root = div("axis", div("gutter", this.#zoomIn, this.#hint, this.#unzoom), this.#ticks);
  overlay = div("overlay", this.#playhead);
  #zoomed;

  /** @param {() => void} zoomed */
  constructor(zoomed) {
    this.#zoomed = zoomed;
  }

  /** @type {(end: number, resetsView: boolean) => void} */
  load(end, resetsView) {
    this.#end = end;
    if (resetsView || (this.zoom && this.zoom[0] >= end)) this.zoom = null;
  }

  /**
   * @param {number} whole the length of time in view with no zoom
   * @param {number} left in pixels, like the width
   * @param {number} width
   * @returns {{ range: Range, ticks: number[] }}
   */
  draw(whole, left, width) {
    const [from, to] = this.zoom ?? [0, whole];
    const apart = roundTime(((to - from) * TICK_SPACING) / width);
    const ticks = [];
    for (let time = Math.ceil(from / apart) * apart; time <= to; time += apart) ticks.push(time);
    this.#view = { from, to, left, width };
    this.#ticks.replaceChildren(
      ...ticks.map((time) => {
        const tick = span("tick", clock(time, apart));
        tick.style.left = `${left + ((time - from) / (to - from)) * width}px`;
        return tick;
      }),
    );
    [this.#unzoom.hidden, this.#hint.hidden] = [!this.zoom, Boolean(this.zoom)];
    return { range: [from, to], ticks };
  }

  /** @param {number} time */
  movePlayhead(time) {
    const hasMoved = time !== this.#playheadAt;
    this.#playheadAt = time;
    if (hasMoved) this.#follow(time);
    const { from, to, width } = this.#view;
    const share = Math.min(Math.max((time - from) / (to - from), -0.01), 1.1);
    this.#playhead.style.transform = `translateX(${(share * width).toFixed(1)}px)`;
  }

  /**
   * What lies so many pixels from a plot's left edge, or null in its margins.
   * @param {number} x
   */
  locate(x) {
    const { from, to, left, width } = this.#view;
    const offset = x - left;
    const perPixel = (to - from) / width;
    const step = roundTime(perPixel / 2); // So that an answer is about 9m58s, and not 9m57.132s.
    const time = Math.round((from + offset * perPixel) / step) * step;
    return offset < 0 || offset > width ? null : { offset, perPixel, time };
  }

  /** @param {Range | null} zoom */
  zoomTo(zoom) {
    const end = this.#end;
    const from = Math.max(zoom?.[0] ?? 0, 0);
    const to = Math.max(Math.min(zoom?.[1] ?? end, end), from + NARROWEST_ZOOM);
    this.zoom = zoom && to - from < end ? [from, to] : null;
    this.#zoomed();
  }

  /** Its button goes, so the one beside it takes the keyboard's focus. */
  #showAll() {
    this.zoomTo(null);
    this.#zoomIn.focus({ preventScroll: true });
  }

  /**
   * It turns a page rather than scrolls, since every move of the zoom draws the charts again.
   * @param {number} time
   */
  #follow(time) {
    if (!this.zoom) return;
    const [from, to] = this.zoom;
    if (time < from || time > to) this.#zoomAround(time, to - from, time > to ? SHARE_BEHIND : 1 - SHARE_BEHIND);
  }

  #zoomOnPlayhead() {
    this.#zoomAround(this.#playheadAt, (this.#view.to - this.#view.from) / 2, 0.5);
  }

  /** @type {(time: number, length: number, shareBehind: number) => void} */
  #zoomAround(time, length, shareBehind) {
    const from = Math.max(Math.min(time - length * shareBehind, this.#end - length), 0);
    this.zoomTo([from, from + length]);
  }
}
