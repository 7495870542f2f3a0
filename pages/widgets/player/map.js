/** @import { Resource } from "./types.d.ts" */
/** @import { Tooltip } from "./dom.js" */
/** @import { Player } from "./player.js" */
/** @import { Holding, Replay } from "./replay.js" */
import { div, element, span, swatch } from "./dom.js";
import { amount, counted } from "./format.js";
import { BOOTING, DRAINING, GONE, READY } from "./replay.js";
import { arrange, seat } from "./seating.js";

/** @type {Record<number, string>} The phases in which a node is on the map. */
const PHASE_NAMES = { [BOOTING]: "booting", [READY]: "ready", [DRAINING]: "draining" };
const SMALLEST_SHARE = 0.06;

/** A tile for each node, filled from the bottom with the colours of the queues on it. */
export class NodeMap {
  #canvas = element("canvas", { role: "img" });
  #area = div("area", this.#canvas);
  #marks = span("marks");
  #grouping = element("select", { "aria-label": "Group the nodes" });
  root = div("map panel", div("heading", element("h3", {}, "Node map"), this.#marks, this.#grouping), this.#area);
  /** @type {ReturnType<typeof seat>} */
  #seating = { titles: [], counts: [], groups: [], seats: [] };
  /** @type {ReturnType<typeof arrange>} */
  #plan = { pitch: 0, columns: 1, groups: [], height: 0 };
  /** @type {{ replay: Replay, resource: Resource, onDecision: boolean } | undefined} */
  #shown;
  /** What the picture was last drawn from. */
  #drawn = "";

  /**
   * @param {Player} player
   * @param {Tooltip} tooltip
   */
  constructor(player, tooltip) {
    this.#grouping.append(new Option("by pool", "pool"), new Option("by zone", "zone"));
    this.#grouping.addEventListener("change", () => {
      if (this.#shown) this.load(this.#shown.replay);
      this.#draw();
    });
    window.addEventListener("resize", () => this.#draw());
    this.#canvas.addEventListener("pointerleave", () => tooltip.hide());
    this.#canvas.addEventListener("pointermove", (event) => {
      const details = this.#describe(this.#nodeAt(event));
      this.#canvas.classList.toggle("on-node", Boolean(details));
      if (details) tooltip.show(event, details.heading, details.rows);
      else tooltip.hide();
    });
    this.#canvas.addEventListener("click", (event) => {
      const name = this.#shown?.replay.recording.nodes.name[this.#nodeAt(event)];
      if (name) player.ask({ kind: "node", name });
    });
  }

  /** @param {Replay} replay */
  load({ recording }) {
    const { events } = recording;
    this.#grouping.hidden = !recording.zones.length;
    this.#seating = seat(recording, recording.zones.length && this.#grouping.value === "zone" ? "zone" : "pool");
    this.#drawn = "";
    /** @type {[string, boolean][]} */
    const marks = [
      ["free", true],
      ["booting", events.phase.includes(BOOTING, recording.start)],
      ["cordoned", recording.nodes.cordoned.includes(1)],
      ["victim", events.victims.includes(1)],
      ["placeholder", events.placeholders.includes(1)],
      ["stuck", events.stuck.includes(1)],
    ];
    this.#marks.replaceChildren(
      ...marks.filter(([, seen]) => seen).map(([name]) => span("mark", swatch("", name), name)),
    );
  }

  /** @type {(replay: Replay, resource: Resource, onDecision: boolean) => void} */
  show(replay, resource, onDecision) {
    this.#shown = { replay, resource, onDecision };
    this.#draw();
  }

  #draw() {
    const width = this.#area.clientWidth;
    const pen = this.#canvas.getContext("2d");
    if (!this.#shown || !width || !pen) return;
    const { replay, resource, onDecision } = this.#shown;
    const { recording, phases } = replay;
    const { titles, counts, groups, seats } = this.#seating;
    const { color: ink, fontFamily, maxHeight } = getComputedStyle(this.#area);
    const drawn = [replay.position, resource.name, onDecision, width, maxHeight, ink].join();
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const { height } = (this.#plan = arrange(counts, width, parseFloat(maxHeight)));
    this.#area.style.height = `${height}px`;
    [this.#canvas.width, this.#canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    [pen.font, pen.fillStyle, pen.globalAlpha] = [`12px ${fontFamily}`, ink, 0.7];
    if (!phases.length) pen.fillText("No node is ever up.", 0, 14);
    this.#plan.groups.forEach(({ labelled, top }, group) => {
      if (!labelled) return;
      const [size, ...others] = new Set(resource.perNode.filter((_, node) => groups[node] === group));
      const each = size && !others.length ? ` · ${amount(size)} ${resource.unit} a node` : "";
      pen.fillText(`${titles[group]}${each}`, 0, top - 5);
    });
    // A dot marks a seat whose node is gone or yet to come.
    pen.globalAlpha = 0.25;
    const taken = counts.map((count) => new Uint8Array(count));
    phases.forEach((phase, node) => {
      if (PHASE_NAMES[phase]) taken[groups[node]][seats[node]] = 1;
    });
    taken.forEach((places, group) => {
      places.forEach((isTaken, place) => {
        const [x, y, side] = this.#box(group, place);
        const dot = Math.min(side / 5, 3);
        if (!isTaken) pen.fillRect(x + (side - dot) / 2, y + (side - dot) / 2, dot, dot);
      });
    });
    let up = 0;
    phases.forEach((phase, node) => {
      if (!PHASE_NAMES[phase]) return;
      up++;
      this.#drawNode(pen, replay, resource, node, ink);
    });
    const touched = onDecision ? (recording.events.node[replay.position - 1] ?? -1) : -1;
    if (touched >= 0) {
      const [x, y, side] = this.#boxOf(touched);
      [pen.globalAlpha, pen.strokeStyle, pen.lineWidth] = [1, ink, 2];
      pen.strokeRect(x, y, side, side);
    }
    const label = `A map of ${counted(up, "node")}, coloured by the ${recording.groupNoun}s on each`;
    this.#canvas.setAttribute("aria-label", label);
  }

  /** @type {(pen: CanvasRenderingContext2D, replay: Replay, resource: Resource, node: number, ink: string) => void} */
  #drawNode(pen, replay, resource, node, ink) {
    const { recording, phases } = replay;
    const [x, y, side] = this.#boxOf(node);
    [pen.fillStyle, pen.globalAlpha] = [ink, phases[node] === BOOTING ? 0.05 : 0.14];
    pen.fillRect(x, y, side, side);
    const bands = bandsOf(replay, resource, node);
    const scale =
      side /
      Math.max(
        1,
        bands.reduce((sum, band) => sum + band.share, 0),
      );
    let bottom = y + side;
    for (const { queue, share, part } of bands) {
      const top = Math.round(bottom - share * scale);
      [pen.fillStyle, pen.globalAlpha] = [recording.queues.colour[queue], part === "running" ? 1 : 0.35];
      pen.fillRect(x, top, side, Math.round(bottom) - top);
      if (part === "victims") hatch(pen, [x, top, side, Math.round(bottom) - top], recording.queues.colour[queue], 1);
      bottom -= share * scale;
    }
    if (phases[node] !== READY) hatch(pen, [x, y, side, side], ink, 0.4);
    if (recording.nodes.cordoned[node]) cross(pen, [x, y, side], ink);
  }

  /** @type {(group: number, place: number) => [number, number, number, number]} */
  #box(group, place) {
    const { pitch, columns, groups } = this.#plan;
    const [index, gap] = [groups[group].offset + place, pitch > 16 ? 3 : pitch > 3 ? 1 : 0];
    return [
      1 + (index % columns) * pitch,
      groups[group].top + Math.floor(index / columns) * pitch,
      pitch - gap,
      pitch - gap,
    ];
  }

  /** @type {(node: number) => [number, number, number, number]} */
  #boxOf(node) {
    return this.#box(this.#seating.groups[node], this.#seating.seats[node]);
  }

  /** @type {(pointer: MouseEvent) => number} */
  #nodeAt({ offsetX: x, offsetY: y }) {
    const replay = this.#shown?.replay;
    if (!replay) return -1;
    return replay.phases.findIndex((phase, each) => {
      const [left, top] = this.#boxOf(each);
      return phase > 0 && phase < GONE && x >= left && y >= top && Math.max(x - left, y - top) < this.#plan.pitch;
    });
  }

  /** @type {(node: number) => { heading: string, rows: (Node | string)[][] } | null} */
  #describe(node) {
    if (!this.#shown || node < 0) return null;
    const { replay, resource } = this.#shown;
    const { nodes, queues, noun, pools, zones } = replay.recording;
    const rows = byQueue(replay, node).map(([queue, jobs]) => {
      const total = (/** @type {keyof Holding} */ part) => jobs.reduce((sum, [, holding]) => sum + holding[part], 0);
      const held = jobs.reduce(
        (sum, [job, { running, lending }]) => sum + (running - (resource.lent ? lending : 0)) * resource.perAsk[job],
        0,
      );
      const facts = [
        total("running") && `${counted(total("running"), noun)}, ${amount(held)} ${resource.unit}`,
        total("victims") && `${amount(total("victims"))} being preempted`,
        total("stuck") && `${counted(total("stuck"), noun)} stuck`,
        total("placeholders") && counted(total("placeholders"), "placeholder"),
      ];
      const name = span("name", swatch(queues.colour[queue]), span("word", queues.label[queue]));
      return [name, span("cell", facts.filter(Boolean).join(", "))];
    });
    const [name, pool] = [nodes.name[node], pools[nodes.pool[node]]];
    const state = [PHASE_NAMES[replay.phases[node]], nodes.cordoned[node] && "cordoned"];
    const place = [!name.startsWith(pool) && `pool ${pool}`, zones[nodes.zone[node]]];
    return {
      heading: [name, ...state, ...place, nodes.machine[node]].filter(Boolean).join(", "),
      rows: rows.length ? rows : [["Nothing runs here"]],
    };
  }
}

/** @type {(replay: Replay, node: number) => [queue: number, jobs: [job: number, holding: Holding][]][]} */
function byQueue({ holdings, recording }, node) {
  return [...Map.groupBy(holdings[node], ([job]) => recording.jobQueues[job])].sort(([left], [right]) => left - right);
}

/**
 * A node's stripes from the bottom up. Asks that hold none of the resource still get a sliver, so that no busy node
 * looks empty; a node that has none of it is filled by its first resource instead.
 * @type {(replay: Replay, picked: Resource, node: number) => { queue: number, part: keyof Holding, share: number }[]}
 */
function bandsOf(replay, picked, node) {
  const { perAsk, perNode, lent } =
    [picked, ...replay.recording.resources].find((each) => each.perNode[node]) ?? picked;
  return byQueue(replay, node).flatMap(([queue, jobs]) =>
    /** @type {const} */ (["running", "victims", "placeholders", "stuck"]).flatMap((part) => {
      let [asks, held] = [0, 0];
      for (const [job, holding] of jobs) {
        const count = holding[part] - (part === "running" ? holding.victims : 0);
        asks += count;
        held += (count - (lent && part === "running" ? holding.lending : 0)) * perAsk[job];
      }
      return asks ? [{ queue, part, share: Math.max(held / (perNode[node] || 1), SMALLEST_SHARE) }] : [];
    }),
  );
}

/** @type {(pen: CanvasRenderingContext2D, box: number[], colour: string) => void} */
function cross(pen, [x, y, side], colour) {
  [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [colour, 0.9, Math.min(side / 6, 2)];
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x + side, y + side);
  pen.moveTo(x + side, y);
  pen.lineTo(x, y + side);
  pen.stroke();
}

/** @type {(pen: CanvasRenderingContext2D, box: number[], colour: string, opacity: number) => void} */
function hatch(pen, [x, y, width, height], colour, opacity) {
  [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [colour, opacity, 1.2];
  pen.beginPath();
  for (let reach = 3; reach < width + height; reach += 5) {
    pen.moveTo(x + Math.max(reach - height, 0), y + Math.min(reach, height));
    pen.lineTo(x + Math.min(reach, width), y + Math.max(reach - width, 0));
  }
  pen.stroke();
}
