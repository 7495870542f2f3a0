/** @import { Chart } from "./types.d.ts" */
import { div } from "./dom.js";

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "autosize", showAxisDragHandles: false };
const SCALED_ROLES = ["use", "admitted", "guaranteed", "pending"];
const UNFOCUSED_OPACITY = 0.12;

/** One Plotly figure, drawn again in place. Its key, ticks and hover are the player's, which follow the playhead. */
export class Plot {
  #figure = div("figure-area");
  root = div("plot", this.#figure);
  #listening = false;
  #zoomed;

  /** @param {(zoom: [number, number] | null) => void} zoomed */
  constructor(zoomed) {
    this.#zoomed = zoomed;
    // A finger scrolls the page. Plotly would take its drag for a zoom.
    this.root.addEventListener("touchstart", (touch) => touch.stopPropagation(), { capture: true, passive: true });
  }

  /**
   * @param {Chart} chart
   * @param {number} focus the key whose traces stand out, or -1
   * @param {[number, number]} range in milliseconds, like the ticks
   * @param {number[]} ticks
   * @param {{ l: number, r: number }} margin
   */
  async draw({ figure }, focus, range, ticks, margin) {
    const seconds = (/** @type {number} */ time) => time / 1000;
    const traces = figure.data.map((trace) => {
      const faded = focus >= 0 && trace.meta.key !== focus && trace.meta.role !== "capacity";
      return { ...trace, opacity: faded ? UNFOCUSED_OPACITY : 1 };
    });
    // A queue that stands out gets the chart's whole height, if it is small beside the others.
    const own = figure.data.filter(({ meta }) => meta.key === focus && SCALED_ROLES.includes(meta.role));
    const peak = Math.max(0, ...own.flatMap((trace) => trace.y.map(Number)));
    const top = Math.min(figure.layout.yaxis.range[1], peak * 1.5 || Infinity);
    const layout = {
      ...structuredClone(figure.layout), // Plotly writes to what it is given.
      width: this.root.clientWidth,
      height: this.root.clientHeight,
      margin: { ...margin },
      showlegend: false,
      hovermode: false,
      yaxis: { ...structuredClone(figure.layout.yaxis), range: [0, top] },
      xaxis: { ...figure.layout.xaxis, range: range.map(seconds), tickvals: ticks.map(seconds), showticklabels: false },
    };
    const drawn = await window.Plotly?.react(this.#figure, traces, layout, CONFIG);
    if (this.#listening) return;
    this.#listening = true;
    drawn?.on("plotly_relayout", (changes) => {
      const [from, to] = [changes["xaxis.range[0]"], changes["xaxis.range[1]"]];
      this.#zoomed(typeof from === "number" && typeof to === "number" ? [from * 1000, to * 1000] : null);
    });
  }
}
