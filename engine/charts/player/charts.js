/** @import { Chart, Resource } from "./types.d.ts" */
/** @import { Tooltip } from "./dom.js" */
/** @import { ChartName } from "./legend.js" */
/** @import { Server } from "./server.js" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { inDetail } from "./detail.js";
import { button, div, element, offer, span } from "./dom.js";
import { explanation } from "./explanations.js";
import { fitKeys } from "./folding.js";
import { clock, roundTime } from "./format.js";
import { Legend } from "./legend.js";
import { Plot } from "./plot.js";

const TICK_SPACING = 76;
const NARROWEST_ZOOM = 10;
const DOUBLE_CLICK_TIME = 350;
/** When the playhead leaves the zoom, the zoom moves on until this share of it lies behind the playhead. */
const SHARE_BEHIND = 0.2;
/** As in phone.css. */
const PHONE = matchMedia("(width < 720px)");
const [PHONE_MARGIN, PHONE_KEY_LINES] = [{ l: 36, r: 10 }, 5];

/** @type {Record<ChartName, string>} From the top layer down. */
const TITLES = {
  tasks: "Tasks",
  pods: "Pods",
  nodes: "Nodes",
  use: "use ",
  pending: "Pending ",
  preemptions: "Preemptions",
};
const NAMES = /** @type {ChartName[]} */ (Object.keys(TITLES));

/** Four charts on their one time axis. The playhead is a layer above them, so playing never redraws them. */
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
  /** @type {Map<string, Chart>} By the Ray cluster in focus. The server makes each on request. */
  #byReason = new Map();
  #isProjected = false;
  #plots = div("plots");
  #server;
  #additions;
  #playhead = div("playhead");
  #crosshair = div("crosshair");
  #overlay = div("overlay", this.#playhead, this.#crosshair);
  #ticks = div("ticks");
  #unzoom = button({ class: "unzoom" }, () => this.#zoomTo(null), "Show the whole run");
  #zoomIn = button({ class: "zoom-in", title: "Around the playhead" }, () => this.#zoomOnPlayhead(), "Zoom in");
  #hint = span("muted", "or drag across a chart");
  #axis = div("axis", div("gutter", this.#zoomIn, this.#hint, this.#unzoom), this.#ticks);
  #playheadAt = 0;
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
    this.#additions = player.additions;
    this.#rows = NAMES.map((name) => {
      const plot = new Plot((zoom) => {
        clearTimeout(this.#seekTimer);
        this.#zoomedAt = performance.now();
        this.#zoomTo(zoom);
      });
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
      if (name === "pending") heading.append(this.#nouns);
      const help = element("button", { type: "button", class: "help", "aria-label": "What this chart shows" });
      const root = element(
        "section",
        { class: "chart", "data-chart": name },
        div("gutter", div("title", heading, help), about, legend.root),
        plot.root,
      );
      this.#followPointer(plot.root, legend, player, tooltip);
      return { name, root, plot, legend, about, heading };
    });
    this.root = div("charts", scrubber, this.#plots);
    this.#plots.append(this.#overlay);
    this.#crosshair.hidden = true;
    const refill = () => {
      this.#fill();
      player.refresh();
    };
    this.#split.append(new Option("by queue", ""), new Option("by reason", "reason"));
    for (const menu of [this.#picker, this.#flavor, this.#split]) menu.addEventListener("change", refill);
    server.onReply(({ chart, cluster }) => {
      if (!chart || this.#byReason.has(cluster)) return;
      this.#byReason.set(cluster, chart);
      server.send({ chart: false });
      refill();
    });
    new ResizeObserver(() => this.#fit()).observe(this.#overlay);
  }

  /** @returns {Resource} */
  get resource() {
    if (!this.#replay) throw new Error("No run is loaded.");
    return (this.#replay.focus ?? this.#replay).recording.resources[this.#picker.selectedIndex];
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load(replay, resetsView) {
    const { resources, end } = (replay.focus ?? replay).recording;
    if (replay !== this.#replay) this.#byReason.clear();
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
    this.#isProjected = true;
    for (const { name, root } of this.#rows) root.hidden = !names.includes(name);
    this.#fill();
  }

  /** @param {Replay} replay */
  show(replay) {
    this.movePlayhead(replay.time);
    for (const row of this.#laidOut) row.legend.show(replay, this.resource);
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
   * It turns a page rather than scrolls, since every move of the zoom draws the charts again.
   * @param {number} time
   */
  #follow(time) {
    if (!this.#zoom || !this.#replay) return;
    const [from, to] = this.#zoom;
    if (time < from || time > to) this.#zoomAround(time, to - from, time > to ? SHARE_BEHIND : 1 - SHARE_BEHIND);
  }

  get #shown() {
    return this.#laidOut.filter(({ root }) => !root.hidden);
  }

  /** The rows for what is in focus, in order. A lesson has them all, and hides those that it does not want. */
  get #laidOut() {
    const replay = this.#replay;
    const layers = [this.#split.value ? "pending" : "tasks", "pods", "nodes", "use"];
    const names = !replay?.isLayered ? NAMES.slice(2) : this.#isProjected ? NAMES : layers;
    return names.flatMap((name) => this.#rows.filter((row) => row.name === name));
  }

  #fill() {
    const replay = this.#replay;
    if (!replay) return;
    const { recording, name: cluster } = replay.focus ?? replay;
    const { flavors } = this.resource;
    const names = flavors.map(({ name }) => /** @type {[string, string]} */ ([name, name]));
    offer(this.#flavor, [["", "all flavors"], ...names], this.#flavor.value, "");
    this.#flavor.hidden = !flavors.length;
    const narrowed = flavors.find(({ name }) => name === this.#flavor.value)?.chart;
    this.#group.data = flavors.length ? "in" : cluster ? "inside Ray" : `by ${recording.groupNoun}`;
    this.#nouns.data = this.#split.value && recording.clusters.length ? "work" : `${recording.noun}s`;
    this.#split.options[0].text = replay.isLayered ? "by state" : `by ${recording.groupNoun}`;
    const byReason = this.#split.value ? this.#byReason.get(cluster) : undefined;
    const isAwaited = Boolean(this.#split.value) && !byReason;
    if (isAwaited) this.#server.send({ chart: true, cluster });
    const pending = byReason ?? replay.recording.charts.pending;
    const charts = { ...recording.charts, use: narrowed ?? this.resource.chart, pending };
    const rows = this.#laidOut;
    this.#arrange(rows);
    for (const { name, root, legend, about } of rows) {
      legend.load(charts[name], replay, charts[name] === narrowed);
      legend.show(replay, this.resource);
      root.ariaBusy = `${name === "pending" && isAwaited}`;
      root.classList.toggle("empty", legend.chart.empty);
      about.replaceChildren(...explanation(name, legend, replay));
    }
    this.#fit();
  }

  #fit() {
    if (!this.#replay || !this.#plots.clientWidth) return;
    fitKeys(this.#plots, this.#shown, PHONE.matches ? PHONE_KEY_LINES : Infinity);
    this.#draw();
  }

  /**
   * The menu that splits what is pending stays at the top layer's chart, and keeps the keyboard's focus.
   * @param {{ name: ChartName, root: HTMLElement, heading: HTMLElement }[]} rows
   */
  #arrange(rows) {
    const hadFocus = document.activeElement === this.#split;
    const roots = [...rows.map(({ root }) => root), this.#axis, this.#overlay];
    if (roots.some((root, place) => root !== this.#plots.children[place])) this.#plots.replaceChildren(...roots);
    const heading = rows.find(({ name }) => name === "tasks" || name === "pending")?.heading;
    if (this.#split.parentElement !== heading) heading?.append(this.#split);
    if (hadFocus) this.#split.focus();
  }

  #draw() {
    const shown = this.#shown;
    const across = shown[0]?.plot.root.clientWidth;
    if (!this.#replay || !across) return;
    const { margin: usual, xaxis } = shown[0].legend.chart.figure.layout;
    const margin = PHONE.matches ? { ...usual, ...PHONE_MARGIN } : usual;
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
    this.#additions.noteZoom(Boolean(this.#zoom));
    for (const { plot, legend } of shown) {
      const chart = inDetail(legend.chart, this.#replay.recording, this.#zoom);
      legend.readFrom(chart.figure.data);
      plot.draw(chart, legend.focusedKey, [from, to], ticks, margin);
    }
    this.movePlayhead(this.#replay.time);
  }

  #zoomOnPlayhead() {
    this.#zoomAround(this.#playheadAt, (this.#view.to - this.#view.from) / 2, 0.5);
  }

  /** @type {(time: number, length: number, shareBehind: number) => void} */
  #zoomAround(time, length, shareBehind) {
    const from = Math.max(Math.min(time - length * shareBehind, (this.#replay?.recording.end ?? 0) - length), 0);
    this.#zoomTo([from, from + length]);
  }

  /** @param {[number, number] | null} zoom */
  #zoomTo(zoom) {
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
      const step = roundTime(perPixel / 2); // So that an answer is about 9m58s, and not 9m57.132s.
      const time = Math.round((from + offset * perPixel) / step) * step;
      return offset < 0 || offset > width ? null : { offset, perPixel, time };
    };
    const leave = () => {
      tooltip.hide();
      this.#crosshair.hidden = true;
    };
    plot.addEventListener("pointerleave", leave);
    plot.addEventListener("pointermove", (event) => {
      const spot = locate(event);
      if (!spot || event.buttons || event.pointerType === "touch" || legend.chart.empty) return leave();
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
