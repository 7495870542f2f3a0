/** @import { Chart, Key, Resource, Subject, Trace } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, span, swatch, write } from "./dom.js";
import { Fold } from "./folding.js";
import { amount, counted } from "./format.js";
import { firstIndex, PHASES } from "./replay.js";
import { counter } from "./stack.js";

/** @typedef {"tasks" | "pods" | "nodes" | "use" | "pending" | "preemptions"} ChartName */

/** @type {Record<ChartName, string[]>} The roles of the traces that each chart's key has columns for. */
const COLUMNS = {
  tasks: ["running", "unstarted"],
  pods: ["running", "starting", "unstarted", "held"],
  nodes: ["ready", "booting", "draining"],
  use: ["use", "reported", "admitted", "borrowed", "guaranteed", "max"],
  pending: ["pending", "held", "unplaced"],
  preemptions: ["victims"],
};
/** @type {Record<string, string>} */
const HEADINGS = {
  use: "now",
  guaranteed: "guar.",
  max: "max",
  pending: "now",
  victims: "so far",
  unstarted: "pending",
};
/** @type {Record<string, string>} */
const UNDER_ADMISSION = { admitted: "adm.", borrowed: "borr.", guaranteed: "nom.", max: "limit", unplaced: "no node" };
/** @type {Record<string, string>} What a tooltip calls each. */
const WORDS = { reported: "reported", guaranteed: "guarantee", max: "max", held: "held", unplaced: "on no node" };
/** @type {Record<string, string>} */
const WORDS_UNDER_ADMISSION = { admitted: "admitted", borrowed: "borrowed", guaranteed: "nominal quota", max: "limit" };
const SNAP_PIXELS = 6;

/** A chart's key, as a small table of its values at the playhead. A click on a line makes it stand out. */
export class Legend {
  root = div("legend");
  fold = new Fold();
  /** @type {Chart | undefined} */
  #chart;
  /** @type {string | null} */
  focus = null;
  /** @type {{ key: Key, members: number[], traces: Map<string, Trace>, cells: HTMLElement[], row: HTMLElement }[]} */
  #lines = [];
  /** @type {string[]} */
  #roles = [];
  /** @type {"pool" | "queue" | "namespace"} */
  #kind = "pool";
  /** @type {Map<string, number>} The pools or the queues. */
  #numbers = new Map();
  #noun = "";
  /** The Ray cluster whose own tasks the chart counts, if it is one's. */
  #cluster = "";
  #words = WORDS;
  /** @type {Map<string, string>} Under admission a queue goes by its own name, which leaves room for more columns. */
  #shortNames = new Map();
  /** Whether the chart is narrowed to a flavor, of which the replay knows nothing. */
  #isNarrowed = false;
  #name;
  #focused;

  /**
   * @param {ChartName} name
   * @param {(subject: Subject | null) => void} focused with what now stands out, if it can be asked about
   */
  constructor(name, focused) {
    this.#name = name;
    this.#focused = focused;
  }

  get chart() {
    if (!this.#chart) throw new Error("No chart is loaded.");
    return this.#chart;
  }

  get focusedKey() {
    return this.chart.keys.findIndex((key) => identity(key) === this.focus);
  }

  get isByReason() {
    return this.chart.keys.some(({ counts }) => counts.length);
  }

  get #layer() {
    return this.#name === "tasks" || this.#name === "pods" ? this.#name : null;
  }

  get hasLimits() {
    return this.#roles.length > 1;
  }

  get hasDrift() {
    return this.#roles.includes("reported");
  }

  /** @type {(chart: Chart, replay: Replay, isNarrowed: boolean) => void} */
  load(chart, replay, isNarrowed) {
    const { recording, name: cluster } = (this.#name !== "nodes" && replay.focus) || replay;
    this.#cluster = cluster;
    const names = this.#name === "nodes" ? recording.pools.slice(0, -1) : recording.queues.name;
    this.#numbers = new Map(names.map((name, number) => [name, number]));
    this.#kind = this.#name === "nodes" ? "pool" : recording.groupNoun;
    if (this.#kind === "namespace") recording.queues.label.forEach((label, number) => this.#numbers.set(label, number));
    const traces = chart.figure.data;
    this.#chart = chart;
    this.#noun = this.isByReason && recording.clusters.length ? "" : recording.noun;
    this.#isNarrowed = isNarrowed;
    const paths = recording.admission && this.#kind === "queue" ? names : [];
    const byName = [...Map.groupBy(paths, (path) => path.slice(path.lastIndexOf(".") + 1))];
    this.#shortNames = new Map(byName.flatMap(([name, alike]) => (alike.length > 1 ? [] : [[alike[0], name]])));
    if (cluster && chart.keys.length === 2 && this.#name === "use") this.#shortNames.set(chart.keys[0].label, "tasks");
    this.#words = { ...WORDS, ...(recording.admission ? WORDS_UNDER_ADMISSION : {}) };
    this.#roles = COLUMNS[this.#name].filter(
      (role, column) => !column || traces.some(({ meta }) => meta.role === role),
    );
    this.#lines = chart.keys.map((key) => {
      const cells = this.#roles.map((role) => span(`cell ${role}`));
      const attributes = { class: "key", title: identity(key), "data-key": identity(key) };
      return {
        key,
        members: key.members.map((name) => this.#numbers.get(name) ?? 0),
        traces: new Map(),
        cells,
        row: button(attributes, () => this.#toggle(key), this.#label(key), ...cells),
      };
    });
    this.readFrom(traces);
    const short = { ...HEADINGS, ...(recording.admission ? UNDER_ADMISSION : {}) };
    const headings = this.#roles.map((role) =>
      Object.assign(span(`cell ${role}`, short[role] ?? role), { title: this.#words[role] ?? "" }),
    );
    const corner = span("name", this.#name === "preemptions" ? "from → for" : "");
    const header =
      chart.empty || (headings.length < 2 && !corner.textContent) ? "" : div("header", corner, ...headings);
    this.root.style.setProperty("--columns", `${this.#roles.length}`);
    this.root.classList.toggle("wide", this.#roles.length > 3);
    this.root.classList.toggle("reasons", this.isByReason);
    this.fold.lines = this.#lines.flatMap(({ key, row }, number) =>
      key.reason === (chart.keys[number - 1]?.reason ?? "") ? [row] : [div("reason", key.reason || "Others"), row],
    );
    this.root.replaceChildren(header, ...this.fold.lines, this.fold.button);
    this.#markFocus();
  }

  /** @param {Trace[]} traces the chart's as they are drawn, which in a zoom have more detail */
  readFrom(traces) {
    for (const line of this.#lines) line.traces.clear();
    for (const trace of traces) this.#lines[trace.meta.key].traces.set(trace.meta.role, trace);
  }

  /** @type {(replay: Replay, resource: Resource) => void} */
  show(whole, resource) {
    const replay = whole.focus ?? whole;
    const inLayer = this.#layer && counter(whole, this.#layer);
    const byQueue = this.#name === "use" ? replay.useByQueue(resource) : replay.pendingByQueue;
    for (const { key, members, traces, cells, row } of this.#lines) {
      const passed = firstIndex(key.positions.length, (index) => key.positions[index] > whole.position);
      // A reason that has no band in the chart is listed only while it holds.
      const isIdleReason = key.counts.length > 0 && !key.counts[passed - 1];
      row.hidden = isIdleReason && !traces.size;
      row.classList.toggle("idle", isIdleReason);
      const total = (/** @type {(member: number) => number} */ of) => members.reduce((sum, each) => sum + of(each), 0);
      /** @type {(role: string) => number | null} Counts come from the replay: a trace has only whole instants. */
      const value = (role) => {
        if (inLayer) return inLayer(key.members, role);
        if (role in PHASES) return total((pool) => nodesIn(whole, pool, PHASES[role]));
        if (role === "victims") return passed;
        if (role === "pending" && !members.length) return key.counts[passed - 1] ?? 0;
        if (role === "held") return total((queue) => replay.heldByQueue[queue]);
        if (role === "unplaced") return total((queue) => byQueue[queue] - replay.heldByQueue[queue]);
        if (role in this.#words) return valueAt(traces.get(role), replay.time);
        if (this.#isNarrowed) return valueAt(traces.get(role) ?? traces.get("capacity"), replay.time);
        if (!traces.has("capacity")) return total((queue) => byQueue[queue]);
        return replay.capacity(resource.perNode);
      };
      this.#roles.forEach((role, column) => {
        const now = value(role);
        write(cells[column], now === null ? (traces.has("capacity") ? "" : "–") : amount(now));
      });
    }
    if (this.isByReason) this.fold.update();
  }

  /**
   * The lines of a tooltip, and the time that they are for: a preemption that is near draws the pointer to it.
   * @type {(time: number, perPixel: number, resource: Resource) => { time: number, rows: (Node | string)[][] }}
   */
  describe(time, perPixel, resource) {
    if (this.#name === "preemptions") return this.#describePins(time, SNAP_PIXELS * perPixel);
    const drawn = this.#lines.filter(({ key, traces }) => traces.size || !key.counts.length);
    const rows = drawn.map(({ key, traces }) => {
      const parts = [...traces].flatMap(([role, trace]) => {
        const value = valueAt(trace, time);
        if (role === "edge" || value === null || (!value && role !== "ready" && role in PHASES)) return [];
        if (this.#layer) return value ? [`${amount(value)} ${HEADINGS[role] ?? role}`] : [];
        if (role === "pending") return [this.#noun ? counted(value, this.#noun) : amount(value)];
        if (role in this.#words) return [`${this.#words[role]} ${amount(value)}`];
        return [`${amount(value)} ${role in PHASES ? role : resource.unit}`];
      });
      const limitsLast = parts.sort((left, right) => Number(/^\D/.test(left)) - Number(/^\D/.test(right)));
      return [this.#label(key), span("cell", limitsLast.join(", ") || "none")];
    });
    return { time, rows };
  }

  /** @type {(time: number, reach: number) => { time: number, rows: (Node | string)[][] }} */
  #describePins(time, reach) {
    const pins = this.#lines.flatMap(({ key, traces }) => {
      const { x = [], customdata = [] } = traces.get("victims") ?? {};
      const all = x.map((seconds, index) => ({ key, time: Math.round(seconds * 1000), count: customdata[index] }));
      return all.filter((pin) => Math.abs(pin.time - time) <= reach);
    });
    if (!pins.length) return { time, rows: [["No preemption here"]] };
    const nearest = pins.reduce((best, pin) => (Math.abs(pin.time - time) < Math.abs(best.time - time) ? pin : best));
    const together = pins.filter((pin) => pin.time === nearest.time);
    return {
      time: nearest.time,
      rows: together.map((pin) => [
        this.#label(pin.key),
        span("cell", [counted(pin.count, this.#noun), pin.key.reason].filter(Boolean).join(", ")),
      ]),
    };
  }

  /** @param {Key} key */
  #label({ label, colour, claimant }) {
    if (!claimant) return span("name", swatch(colour), word(this.#shortNames.get(label) ?? label));
    // Two paths have to share the line, and nearly every path starts alike.
    const long = label.length + claimant.label.length > 16;
    const [from, to] = [label, claimant.label].map((path) =>
      word(this.#shortNames.get(path) ?? (long ? path.replace(/^root\./, "") : path)),
    );
    return span("name", swatch(colour, "stem"), from, span("muted", "→"), swatch(claimant.colour, "head"), to);
  }

  /** @param {Key} key */
  #toggle(key) {
    this.focus = this.focus === identity(key) ? null : identity(key);
    this.#markFocus();
    this.#focused(this.focus === null ? null : this.#subjectOf(key));
  }

  /** @type {(key: Key) => Subject | null} */
  #subjectOf({ subject, claimant, label, members }) {
    if (this.#layer) return subject && { kind: subject[0], name: subject[1] };
    if (claimant || !this.#numbers.has(label) || !members.length) return null;
    return this.#cluster ? { kind: "cluster", name: this.#cluster } : { kind: this.#kind, name: label };
  }

  #markFocus() {
    this.#lines.forEach(({ row }, number) => row.setAttribute("aria-pressed", `${number === this.focusedKey}`));
  }
}

/**
 * With a Ray cluster in focus, only the nodes that ever hold one of its pods count.
 * @type {(replay: Replay, pool: number, phase: number) => number}
 */
function nodesIn({ focus, poolPhases, phases, recording }, pool, phase) {
  if (!focus) return poolPhases[pool][phase];
  const hosts = [...new Set(focus.child?.stays.host)];
  return hosts.filter((node) => phases[node] === phase && recording.nodes.pool[node] === pool).length;
}

/** @type {(name: string) => HTMLElement} A long path breaks between its parts. */
const word = (name) => span("word", ...name.split(/(?<=[./])/).flatMap((part) => [part, element("wbr")]));

/** @type {(key: Key) => string} */
const identity = ({ label, claimant, reason }) =>
  claimant ? `from ${label} for ${claimant.label}${reason && `, ${reason}`}` : label;

/** @type {(trace: Trace | undefined, time: number) => number | null} */
function valueAt(trace, time) {
  if (!trace) return null;
  const next = firstIndex(trace.x.length, (index) => trace.x[index] > time / 1000);
  return (trace.customdata ?? trace.y)[Math.max(next - 1, 0)];
}
