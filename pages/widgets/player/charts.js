/** @import { Chart, Recording, Resource } from "./types.d.ts" */
/** @import { Tooltip } from "./dom.js" */
/** @import { Server } from "./server.js" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, offer, span } from "./dom.js";
import { clock, roundTime } from "./format.js";
import { Legend } from "./legend.js";
import { Plot } from "./plot.js";

const TICK_SPACING = 76;
const NARROWEST_ZOOM = 10;
const DOUBLE_CLICK_TIME = 350;

/** @type {(word: string, meaning: string) => HTMLElement} */
const term = (word, meaning) => element("dfn", { title: meaning }, word);

const TITLES = { nodes: "Nodes", use: "use ", pending: "Pending ", preemptions: "Preemptions" };

/**
 * The sentence under a chart's heading, which explains its terms.
 * @type {(name: keyof typeof TITLES, legend: Legend, recording: Recording) => (Node | string)[]}
 */
function explanation(name, legend, { noun, groupNoun: group, admission }) {
  const pool = term("pool", "Also called a node group, a node pool or a node type");
  const guarantee = term("guarantee", "A queue below its guarantee may preempt queues that are above theirs");
  const max = term("max", "The most that a queue may use, even when there is room");
  const held = term("held", `It waits for quota, so the scheduler and the autoscaler do not see it`);
  const nominal = term("nominal quota", "What the queue owns. Its limit is the most that it can reach by borrowing");
  const preempted = term("preempted", "It counts when it is chosen, and runs on for its grace period");
  if (name === "nodes") return ["A ", pool, " is a group of similar nodes. Hatched nodes are booting or draining."];
  if (name === "pending" && admission)
    return [`A ${noun} is `, held, ` until ${admission} admits it. Hatched is admitted, but on no node.`];
  if (name === "pending") return [`A ${noun} is pending until it starts on a node.`];
  if (name === "preemptions") return [`A ${noun} is `, preempted, " when it is stopped to make room for another."];
  if (admission && legend.hasLimits)
    return ["Shaded is borrowed beyond the ", nominal, ". Hatched is admitted, but on no node."];
  if (legend.hasDrift) return ["The line is what really runs. Hatched is what the queue's counter reports."];
  if (group === "namespace") return [`What each namespace's ${noun}s request, once they are on a node.`];
  if (!legend.hasLimits)
    return [
      `What each queue's running ${noun}s use. No queue has ${admission ? "quota" : "a guarantee or a max"} of it.`,
    ];
  return ["A queue may take back its ", guarantee, " from others, and may never pass its ", max, "."];
}

/** The four charts on their one time axis. The playhead is a layer above them, so playing never redraws them. */
export class Charts {
  #group = new Text("by queue");
  #nouns = new Text("pods");
  /** @type {Replay | undefined} */
  #replay;
  /** @type {[number, number] | null} */
  #zoom = null;
  /** The span of time in view, and where it lies across the plots in pixels. */
  #view = { from: 0, to: 1, left: 0, width: 1 };
  #picker = element("select", { "aria-label": "Resource" });
  #flavor = element("select", { "aria-label": "Flavor", class: "flavor" });
  #split = element("select", { "aria-label": "Split what is pending" });
  /** @type {Chart | null} The server makes it on request. */
  #byReason = null;
  #server;
  #playhead = div("playhead");
  #crosshair = div("crosshair");
  #overlay = div("overlay", this.#playhead, this.#crosshair);
  #ticks = div("ticks");
  #unzoom = button({ class: "unzoom" }, () => this.#zoomTo(null), "Show the whole run");
  #zoomIn = button({ class: "zoom-in", title: "Around the playhead" }, () => this.#zoomOnPlayhead(), "Zoom in");
  #hint = span("muted", "or drag across a chart");
  #seekTimer = 0;
  #zoomedAt = 0;
  #rows;

  /**
   * @param {Player} player
   * @param {HTMLElement} scrubber
   * @param {Tooltip} tooltip
   * @param {Server} server
   */
  constructor(player, scrubber, tooltip, server) {
    this.#server = server;
    this.#rows = /** @type {const} */ (["nodes", "use", "pending", "preemptions"]).map((name) => {
      const plot = new Plot((zoom) => this.#zoomTo(zoom));
      const legend = new Legend(name, (subject) => {
        this.#draw();
        if (subject) player.ask(subject);
      });
      const about = element("p", { class: "about" });
      const heading = element(
        "h3",
        {},
        name === "use" ? this.#picker : "",
        TITLES[name],
        name === "use" ? this.#group : "",
      );
      if (name === "use") heading.append(this.#flavor);
      if (name === "pending") heading.append(this.#nouns, this.#split);
      const root = element(
        "section",
        { class: "chart", "data-chart": name },
        div("gutter", heading, about, legend.root),
        plot.root,
      );
      this.#followPointer(plot.root, legend, player, tooltip);
      return { name, root, plot, legend, about, heading };
    });
    const axis = div("axis", div("gutter", this.#zoomIn, this.#hint, this.#unzoom), this.#ticks);
    this.root = div("charts", scrubber, div("plots", ...this.#rows.map((row) => row.root), this.#overlay), axis);
    this.#crosshair.hidden = true;
    const refill = () => {
      this.#fill();
      player.refresh();
    };
    this.#split.append(new Option("by queue", ""), new Option("by reason", "reason"));
    for (const menu of [this.#picker, this.#flavor, this.#split]) menu.addEventListener("change", refill);
    server.onReply(({ chart }) => {
      if (!chart || this.#byReason) return;
      this.#byReason = chart;
      server.send({ chart: false });
      refill();
    });
    new ResizeObserver(() => this.#draw()).observe(this.#overlay);
  }

  /** @returns {Resource} */
  get resource() {
    if (!this.#replay) throw new Error("No run is loaded.");
    return this.#replay.recording.resources[this.#picker.selectedIndex];
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load(replay, resetsView) {
    const { resources, end } = replay.recording;
    if (replay !== this.#replay) this.#byReason = null;
    if (resetsView) this.#split.value = this.#flavor.value = "";
    this.#replay = replay;
    if (resetsView || (this.#zoom && this.#zoom[0] >= end)) this.#zoom = null;
    if (resetsView) for (const row of this.#rows) row.legend.focus = null;
    const names = resources.map(({ name, title }) => /** @type {[string, string]} */ ([name, title]));
    offer(this.#picker, names, resetsView ? "" : this.#picker.value, resources[0].name);
    this.#fill();
  }

  /** @type {(names: string[]) => void} */
  limitTo(names) {
    for (const { name, root } of this.#rows) root.hidden = !names.includes(name);
    this.#fill();
  }

  /** @param {Replay} replay */
  show(replay) {
    this.movePlayhead(replay.time);
    for (const row of this.#rows) row.legend.show(replay, this.resource);
  }

  /** @param {number} time */
  movePlayhead(time) {
    const { from, to, width } = this.#view;
    const share = Math.min(Math.max((time - from) / (to - from), -0.01), 1.1);
    this.#playhead.style.transform = `translateX(${(share * width).toFixed(1)}px)`;
  }

  #fill() {
    const recording = this.#replay?.recording;
    if (!recording) return;
    const { flavors } = this.resource;
    const names = flavors.map(({ name }) => /** @type {[string, string]} */ ([name, name]));
    offer(this.#flavor, [["", "all flavors"], ...names], this.#flavor.value, "");
    this.#flavor.hidden = !flavors.length;
    const narrowed = flavors.find(({ name }) => name === this.#flavor.value)?.chart;
    this.#group.data = flavors.length ? "in" : `by ${recording.groupNoun}`;
    this.#nouns.data = `${recording.noun}s`;
    this.#split.options[0].text = `by ${recording.groupNoun}`;
    const isAwaited = Boolean(this.#split.value) && !this.#byReason;
    if (isAwaited) this.#server.send({ chart: true });
    const pending = (this.#split.value && this.#byReason) || recording.charts.pending;
    const charts = { ...recording.charts, use: narrowed ?? this.resource.chart, pending };
    for (const { name, root, legend, about } of this.#rows) {
      legend.load(charts[name], recording, charts[name] === narrowed);
      root.ariaBusy = `${name === "pending" && isAwaited}`;
      root.classList.toggle("empty", legend.chart.empty);
      about.replaceChildren(...explanation(name, legend, recording));
    }
    this.#draw();
  }

  #draw() {
    const shown = this.#rows.filter(({ root }) => !root.hidden);
    const across = shown[0]?.plot.root.clientWidth;
    if (!this.#replay || !across) return;
    const { margin, xaxis } = this.#rows[0].legend.chart.figure.layout;
    const [from, to] = this.#zoom ?? [0, xaxis.range[1] * 1000];
    const [left, width] = [margin.l, across - margin.l - margin.r];
    if (width <= 0) return;
    const apart = roundTime(((to - from) * TICK_SPACING) / width);
    const ticks = [];
    for (let time = Math.ceil(from / apart) * apart; time <= to; time += apart) ticks.push(time);
    this.#view = { from, to, left, width };
    this.root.style.setProperty("--left", `${margin.l}px`);
    this.root.style.setProperty("--right", `${margin.r}px`);
    this.#ticks.replaceChildren(
      ...ticks.map((time) => {
        const tick = span("tick", clock(time, apart));
        tick.style.left = `${left + ((time - from) / (to - from)) * width}px`;
        return tick;
      }),
    );
    [this.#unzoom.hidden, this.#hint.hidden] = [!this.#zoom, Boolean(this.#zoom)];
    for (const { root, plot, legend, heading } of shown) {
      root.classList.remove("tight");
      root.classList.toggle("tight", legend.isCramped);
      heading.tabIndex = root.classList.contains("tight") ? 0 : -1;
      plot.draw(legend.chart, legend.focusedKey, [from, to], ticks);
    }
    this.movePlayhead(this.#replay.time);
  }

  #zoomOnPlayhead() {
    if (!this.#replay) return;
    const half = (this.#view.to - this.#view.from) / 2;
    const from = Math.max(Math.min(this.#replay.time - half / 2, this.#replay.recording.end - half), 0);
    this.#zoomTo([from, from + half]);
  }

  /** @param {[number, number] | null} zoom */
  #zoomTo(zoom) {
    clearTimeout(this.#seekTimer);
    this.#zoomedAt = performance.now();
    const end = this.#replay?.recording.end ?? 0;
    const from = Math.max(zoom?.[0] ?? 0, 0);
    const to = Math.max(Math.min(zoom?.[1] ?? end, end), from + NARROWEST_ZOOM);
    this.#zoom = zoom && to - from < end ? [from, to] : null;
    this.#draw();
  }

  /** @type {(plot: HTMLElement, legend: Legend, player: Player, tooltip: Tooltip) => void} */
  #followPointer(plot, legend, player, tooltip) {
    /** @param {MouseEvent} event */
    const locate = (event) => {
      const { from, to, left, width } = this.#view;
      const offset = event.clientX - plot.getBoundingClientRect().left - left;
      const perPixel = (to - from) / width;
      return offset < 0 || offset > width ? null : { offset, perPixel, time: from + offset * perPixel };
    };
    const leave = () => {
      tooltip.hide();
      this.#crosshair.hidden = true;
    };
    plot.addEventListener("pointerleave", leave);
    plot.addEventListener("pointermove", (event) => {
      const spot = locate(event);
      if (!spot || event.buttons || legend.chart.empty) return leave();
      const { time, rows } = legend.describe(spot.time, spot.perPixel, this.resource);
      tooltip.show(event, clock(time, this.#zoom ? roundTime(spot.perPixel * 10) : Infinity), rows);
      this.#crosshair.hidden = false;
      this.#crosshair.style.transform = `translateX(${spot.offset}px)`;
    });
    // The clicks that end a drag, or make up the double click that zooms out, must not move the playhead.
    plot.addEventListener("click", (event) => {
      const spot = locate(event);
      if (!spot) return;
      const { time } = legend.describe(spot.time, spot.perPixel, this.resource);
      clearTimeout(this.#seekTimer);
      if (performance.now() - this.#zoomedAt < DOUBLE_CLICK_TIME) return;
      this.#seekTimer = setTimeout(() => player.seekTime(time), this.#zoom ? DOUBLE_CLICK_TIME : 0);
    });
  }
}
