/** @import { Resource } from "./types.d.ts" */
/** @import { Slot } from "./map_pods.js" */
/** @import { Spot, Tooltip } from "./dom.js" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { div, element, span, swatch } from "./dom.js";
import { cross, hatch } from "./drawing.js";
import { amount, counted } from "./format.js";
import { boxesOf, drawSlots, slotRows, slotsOf } from "./map_pods.js";
import { bandsOf, queueRows } from "./map_queues.js";
import { BOOTING, DRAINING, GONE, READY } from "./replay.js";
import { arrange, seat } from "./seating.js";
import { rayPods, sum } from "./stack.js";

/** @type {Record<number, string>} The phases in which a node is on the map. */
const PHASE_NAMES = { [BOOTING]: "booting", [READY]: "ready", [DRAINING]: "draining" };
const [LARGEST_PITCH, LARGEST_PITCH_WITH_PODS] = [42, 70];

/** A tile for each node, filled from the bottom with the colours of the queues on it, or with its pods. */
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
  /** @type {Map<number, Slot[]>} By node, where the tiles hold pods. */
  #slots = new Map();
  /** @type {Spot | undefined} */
  #pointer;
  #tooltip;

  /**
   * @param {Player} player
   * @param {Tooltip} tooltip
   */
  constructor(player, tooltip) {
    this.#tooltip = tooltip;
    this.#grouping.append(new Option("by pool", "pool"), new Option("by zone", "zone"));
    this.#grouping.addEventListener("change", () => {
      if (this.#shown) this.load(this.#shown.replay);
      this.#draw();
    });
    window.addEventListener("resize", () => this.#draw());
    this.#canvas.addEventListener("pointerleave", () => this.#pointAt(undefined));
    this.#canvas.addEventListener("pointermove", ({ clientX, clientY, offsetX, offsetY }) =>
      this.#pointAt({ clientX, clientY, offsetX, offsetY }),
    );
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#nodeAt(event);
      const name = this.#shown?.replay.recording.nodes.name[node];
      if (name) player.ask(this.#slotAt(event, node)?.subject ?? { kind: "node", name }, "map");
    });
  }

  /** @param {Replay} replay */
  load({ recording, isLayered }) {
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
    const ofQueues = marks.filter(([, seen]) => seen).map(([name]) => [name, name]);
    const ofPods = Object.entries({ busy: "busy", idle: "idle", booting: "starting or stopping" });
    this.#marks.replaceChildren(
      ...(isLayered ? ofPods : ofQueues).map(([shape, text]) => span("mark", swatch("", shape), text)),
    );
  }

  /** @type {(replay: Replay, resource: Resource, onDecision: boolean) => void} */
  show(replay, resource, onDecision) {
    const { resources } = replay.recording;
    const ofNodes = resources.find(({ name }) => name === resource.name) ?? resources[0];
    this.#shown = { replay, resource: ofNodes, onDecision };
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
    const largest = replay.isLayered ? LARGEST_PITCH_WITH_PODS : LARGEST_PITCH;
    const { height } = (this.#plan = arrange(counts, width, parseFloat(maxHeight), largest));
    this.#area.style.height = `${height}px`;
    [this.#canvas.width, this.#canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    [pen.font, pen.fillStyle, pen.globalAlpha] = [`12px ${fontFamily}`, ink, 0.7];
    if (!phases.length) pen.fillText("No node is ever up.", 0, 14);
    this.#plan.groups.forEach(({ labelled, top }, group) => {
      if (!labelled) return;
      const [size, ...others] = new Set(resource.perNode.filter((_, node) => groups[node] === group));
      const unit = size === 1 ? resource.unit.replace(/(?<=^GPU|^core)s$/, "") : resource.unit;
      const each = size && !others.length ? ` · ${amount(size)} ${unit} a node` : "";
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
    const pods = Map.groupBy(rayPods(replay), ({ host }) => host);
    this.#slots.clear();
    pen.font = `10px ${fontFamily}`;
    phases.forEach((phase, node) => {
      if (!PHASE_NAMES[phase]) return;
      up++;
      if (replay.isLayered) this.#slots.set(node, slotsOf(replay, resource, node, pods.get(node) ?? []));
      this.#drawNode(pen, replay, resource, node, ink);
    });
    const touched = onDecision ? (recording.events.node[replay.position - 1] ?? -1) : -1;
    if (touched >= 0) {
      const [x, y, side] = this.#boxOf(touched);
      [pen.globalAlpha, pen.strokeStyle, pen.lineWidth] = [1, ink, 2];
      pen.strokeRect(x, y, side, side);
    }
    const filling = replay.isLayered ? "with the pods" : `coloured by the ${recording.groupNoun}s`;
    const label = `A map of ${counted(up, "node")}, ${filling} on each`;
    this.#canvas.setAttribute("aria-label", label);
    if (this.#canvas.matches(":hover")) this.#pointAt(this.#pointer);
  }

  /** @param {Spot | undefined} pointer */
  #pointAt(pointer) {
    this.#pointer = pointer;
    const details = pointer && this.#describe(this.#nodeAt(pointer), pointer);
    this.#canvas.classList.toggle("on-node", Boolean(details));
    if (details) this.#tooltip.show(pointer, details.heading, details.rows);
    else this.#tooltip.hide();
  }

  /** @type {(pen: CanvasRenderingContext2D, replay: Replay, resource: Resource, node: number, ink: string) => void} */
  #drawNode(pen, replay, resource, node, ink) {
    const { recording, phases } = replay;
    const [x, y, side] = this.#boxOf(node);
    [pen.fillStyle, pen.globalAlpha] = [ink, phases[node] === BOOTING ? 0.05 : 0.14];
    pen.fillRect(x, y, side, side);
    const slots = this.#slots.get(node);
    if (slots) drawSlots(pen, replay, recording.nodes.name[node], slots, [x, y, side], ink);
    const bands = slots ? [] : bandsOf(replay, resource, node);
    const scale = side / Math.max(1, sum(bands.map(({ share }) => share)));
    let bottom = y + side;
    for (const { queue, share, part } of bands) {
      const top = Math.round(bottom - share * scale);
      [pen.fillStyle, pen.globalAlpha] = [recording.queues.colour[queue], part === "running" ? 1 : 0.35];
      pen.fillRect(x, top, side, Math.round(bottom) - top);
      if (part === "victims") hatch(pen, [x, top, side, Math.round(bottom) - top], recording.queues.colour[queue], 1);
      bottom -= share * scale;
    }
    if (phases[node] !== READY) hatch(pen, [x, y, side, side], ink, slots ? 0.22 : 0.4);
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

  /** @type {(pointer: Spot) => number} */
  #nodeAt({ offsetX: x, offsetY: y }) {
    const replay = this.#shown?.replay;
    if (!replay) return -1;
    return replay.phases.findIndex((phase, each) => {
      const [left, top] = this.#boxOf(each);
      return phase > 0 && phase < GONE && x >= left && y >= top && Math.max(x - left, y - top) < this.#plan.pitch;
    });
  }

  /** @type {(pointer: Spot, node: number) => Slot | undefined} */
  #slotAt({ offsetX: x, offsetY: y }, node) {
    const slots = this.#slots.get(node) ?? [];
    const boxes = boxesOf(slots, this.#boxOf(node));
    return slots[
      boxes.findIndex(([left, top, wide, high]) => x >= left && x < left + wide && y >= top && y <= top + high)
    ];
  }

  /** @type {(node: number, pointer: Spot) => { heading: string, rows: (Node | string)[][] } | null} */
  #describe(node, pointer) {
    if (!this.#shown || node < 0) return null;
    const { replay, resource } = this.#shown;
    const { nodes, pools, zones } = replay.recording;
    const slots = this.#slots.get(node);
    const rows = slots ? slotRows(replay, slots, this.#slotAt(pointer, node)) : queueRows(replay, resource, node);
    const [name, pool] = [nodes.name[node], pools[nodes.pool[node]]];
    const state = [PHASE_NAMES[replay.phases[node]], nodes.cordoned[node] && "cordoned"];
    const place = [!name.startsWith(pool) && `pool ${pool}`, zones[nodes.zone[node]]];
    return {
      heading: [name, ...state, ...place, nodes.machine[node]].filter(Boolean).join(", "),
      rows: rows.length ? rows : [["Nothing runs here"]],
    };
  }
}
