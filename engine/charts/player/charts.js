/** @import { Chart, Resource } from "./types.d.ts" */
/** @import { Tooltip } from "./dom.js" */
/** @import { ChartName } from "./legend.js" */
/** @import { Server } from "./server.js" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { TimeAxis } from "./axis.js";
import { inDetail } from "./detail.js";
import { div, element, offer, setChildren } from "./dom.js";
import { explanation } from "./explanations.js";
import { fitKeys } from "./folding.js";
import { Legend } from "./legend.js";
import { Plot } from "./plot.js";
import { Pointer } from "./pointer.js";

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

/** Four charts, with their keys and the menus that choose what they show. */
export class Charts {
  #group = new Text("by queue");
  #nouns = new Text("pods");
  /** @type {Replay | undefined} */
  #replay;
  #picker = element("select", { "aria-label": "Resource" });
  #flavor = element("select", { "aria-label": "Flavor", class: "flavor" });
  #split = element("select", { "aria-label": "Split what is pending" });
  /** @type {Map<string, Chart>} By the Ray cluster in focus. The server makes each on request. */
  #byReason = new Map();
  #isProjected = false;
  #plots = div("plots");
  #server;
  #additions;
  #axis = new TimeAxis(() => this.#draw());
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
    const pointer = new Pointer(this.#axis, player, tooltip);
    this.#rows = NAMES.map((name) => {
      const plot = new Plot((zoom) => pointer.zoom(zoom));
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
      pointer.follow(plot.root, legend, () => this.resource);
      return { name, root, plot, legend, about, heading };
    });
    this.root = div("charts", scrubber, this.#plots);
    this.#plots.append(this.#axis.overlay);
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
    new ResizeObserver(() => this.#fit()).observe(this.#axis.overlay);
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
    this.#axis.load(end, resetsView);
    if (resetsView) for (const row of this.#rows) row.legend.focus = null;
    const names = resources.map(({ name, title }) => [name, title]);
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
    this.#axis.movePlayhead(time);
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
    const names = flavors.map(({ name }) => [name, name]);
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
    setChildren(this.#plots, [...rows.map(({ root }) => root), this.#axis.root, this.#axis.overlay]);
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
    const width = across - margin.l - margin.r;
    if (width <= 0) return;
    const { range, ticks } = this.#axis.draw(xaxis.range[1] * 1000, margin.l, width);
    this.root.style.setProperty("--left", `${margin.l}px`);
    this.root.style.setProperty("--right", `${margin.r}px`);
    this.#additions.noteZoom(Boolean(this.#axis.zoom));
    for (const { plot, legend } of shown) {
      const chart = inDetail(legend.chart, this.#replay.recording, this.#axis.zoom);
      legend.readFrom(chart.figure.data);
      plot.draw(chart, legend.focusedKey, range, ticks, margin);
    }
    this.movePlayhead(this.#replay.time);
  }
}
