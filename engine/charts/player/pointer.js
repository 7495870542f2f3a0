/** @import { Resource } from "./types.d.ts" */
/** @import { Range, TimeAxis } from "./axis.js" */
/** @import { Tooltip } from "./dom.js" */
/** @import { Legend } from "./legend.js" */
/** @import { Player } from "./player.js" */
import { div } from "./dom.js";
import { clock, roundTime } from "./format.js";

const DOUBLE_CLICK_TIME = 350;

/** What the pointer does on the charts: hovering reads them, a click moves the playhead, and a drag zooms. */
export class Pointer {
  #crosshair = div("crosshair");
  #seekTimer = 0;
  #zoomedAt = 0;
  #axis;
  #player;
  #tooltip;

  /**
   * @param {TimeAxis} axis
   * @param {Player} player
   * @param {Tooltip} tooltip
   */
  constructor(axis, player, tooltip) {
    this.#axis = axis;
    this.#player = player;
    this.#tooltip = tooltip;
    this.#crosshair.hidden = true;
    axis.overlay.append(this.#crosshair);
  }

  /** @param {Range | null} zoom that of a drag, or null for a double click */
  zoom(zoom) {
    clearTimeout(this.#seekTimer);
    this.#axis.zoomTo(zoom);
    this.#zoomedAt = performance.now(); // After the redraw, which can take longer than a double click.
  }

  /** @type {(plot: HTMLElement, legend: Legend, resource: () => Resource) => void} */
  follow(plot, legend, resource) {
    /** @param {MouseEvent} event */
    const locate = ({ clientX }) => this.#axis.locate(clientX - plot.getBoundingClientRect().left);
    plot.addEventListener("pointerleave", () => this.#leave());
    plot.addEventListener("pointermove", (event) => {
      const spot = locate(event);
      if (!spot || event.buttons || event.pointerType === "touch" || legend.chart.empty) return this.#leave();
      const { time, rows } = legend.describe(spot.time, spot.perPixel, resource());
      this.#tooltip.show(event, clock(time, this.#axis.zoom ? roundTime(spot.perPixel * 10) : Infinity), rows);
      this.#crosshair.hidden = false;
      this.#crosshair.style.transform = `translateX(${spot.offset}px)`;
    });
    plot.addEventListener("click", (event) => {
      const spot = locate(event);
      if (spot) this.#seek(legend.describe(spot.time, spot.perPixel, resource()).time);
    });
  }

  #leave() {
    this.#tooltip.hide();
    this.#crosshair.hidden = true;
  }

  /**
   * The clicks that end a drag, or make up the double click that zooms out, must not move the playhead.
   * @param {number} time
   */
  #seek(time) {
    clearTimeout(this.#seekTimer);
    if (performance.now() - this.#zoomedAt < DOUBLE_CLICK_TIME) return;
    this.#seekTimer = setTimeout(() => this.#player.seekTime(time), this.#axis.zoom ? DOUBLE_CLICK_TIME : 0);
  }
}
