/** The pods inside a node's tile, where Ray runs inside Kubernetes. */
/** @import { Resource, Subject } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
/** @import { RayPod } from "./stack.js" */
import { element, span, swatch } from "./dom.js";
import { hatch } from "./drawing.js";
import { amount, counted } from "./format.js";
import { BOOTING, READY } from "./replay.js";
import { loadOf, qualified, sum } from "./stack.js";

/**
 * A pod, or a job's many pods. `share` is of its node, and `busy` of the pod itself.
 * @typedef {object} Slot
 * @property {string} name
 * @property {string} text
 * @property {Subject} subject
 * @property {number} job
 * @property {number} share
 * @property {number} busy
 * @property {boolean} [isHatched]
 */

const SMALLEST_SHARE = 0.14;
const [MOST_APART, MOST_ROWS] = [4, 12];
const [NAMED_FROM, FRAMED_FROM, NAME_HEIGHT] = [44, 18, 11];

/**
 * From the bottom up. A node that has none of the resource is filled by its first resource instead.
 * @type {(replay: Replay, picked: Resource, node: number, pods: RayPod[]) => Slot[]}
 */
export function slotsOf({ recording, holdings }, picked, node, pods) {
  const { perAsk, perNode } = [picked, ...recording.resources].find((each) => each.perNode[node]) ?? picked;
  const share = (/** @type {number} */ job) => perAsk[job] / (perNode[node] || 1);
  const others = [...holdings[node]].flatMap(([job, { running, stuck, placeholders }]) => {
    const name = recording.jobs[job];
    const subject = /** @type {Subject} */ ({ kind: "job", name });
    const plain = running - pods.filter((pod) => pod.job === job).length;
    return Object.entries({ pod: plain, "stuck pod": stuck, placeholder: placeholders }).flatMap(([noun, count]) => {
      const together = count > MOST_APART ? count : 1;
      const slot = { name, subject, job, text: counted(count, noun), share: together * share(job) };
      return Array.from({ length: count / together }, () => ({ ...slot, busy: Number(noun === "pod") }));
    });
  });
  return [...others, ...pods.map((pod) => ({ ...describe(pod), job: pod.job, share: share(pod.job) }))];
}

/** @type {(pod: RayPod) => Omit<Slot, "job" | "share">} */
function describe({ cluster, node }) {
  const name = qualified(cluster.name, cluster.recording.nodes.name[node]);
  const named = { name, subject: /** @type {Subject} */ ({ kind: "node", name }) };
  const [phase, [load]] = [cluster.phases[node], loadOf(cluster, node)];
  const tasks = sum([...cluster.holdings[node].values()].map(({ running }) => running));
  const isHead = cluster.recording.nodes.pool[node] === cluster.recording.pools.length - 1;
  if (phase !== READY && !tasks)
    return { ...named, busy: 0, isHatched: true, text: phase === BOOTING ? "has not joined Ray yet" : "terminating" };
  if (!tasks) return { ...named, busy: 0, text: isHead ? "the head, with no tasks" : "idle" };
  const holds = load ? `, ${amount(load.held)} of ${amount(load.offered)} ${load.unit}` : "";
  const busy = Math.min(Math.max(load ? load.held / load.offered : 0, SMALLEST_SHARE), 1);
  return { ...named, busy, text: `${counted(tasks, "task")}${holds}` };
}

/**
 * Where each slot lies in a tile. The frame around them is left to the node itself.
 * @type {(slots: Slot[], tile: number[]) => number[][]}
 */
export function boxesOf(slots, [x, y, side]) {
  const frame = side >= FRAMED_FROM ? 3 : 0;
  const shares = slots.map(({ share }) => Math.max(share, SMALLEST_SHARE));
  const scale = (side - 2 * frame - (side >= NAMED_FROM ? NAME_HEIGHT : 0)) / Math.max(sum(shares), 1);
  let bottom = y + side - frame;
  return shares.map((share) => {
    const [top, lowest] = [Math.round(bottom - share * scale), Math.round(bottom)];
    const gap = Number(lowest - top >= 4);
    bottom -= share * scale;
    return [x + frame, top + gap, side - 2 * frame, lowest - top - gap];
  });
}

/** @type {(pen: CanvasRenderingContext2D, replay: Replay, name: string, slots: Slot[], tile: number[], ink: string) => void} */
export function drawSlots(pen, { recording, focus }, name, slots, tile, ink) {
  boxesOf(slots, tile).forEach(([x, y, width, height], index) => {
    const { job, busy, isHatched } = slots[index];
    const isFaint = focus?.child && !focus.child.podJobs.includes(job);
    const colour = isFaint ? ink : recording.podColours[job];
    [pen.fillStyle, pen.globalAlpha] = [colour, isFaint ? 0.1 : 0.33];
    pen.fillRect(x, y, width, height);
    if (isFaint) return;
    pen.globalAlpha = 1;
    pen.fillRect(x, y, Math.round(width * busy), height);
    if (isHatched) hatch(pen, [x, y, width, height], colour, 1);
  });
  const [x, y, side] = tile;
  const label = [name, name.slice(name.lastIndexOf("-") + 1)].find((text) => pen.measureText(text).width <= side - 5);
  [pen.fillStyle, pen.globalAlpha] = [ink, 0.8];
  if (label && side >= NAMED_FROM) pen.fillText(label, x + 3, y + NAME_HEIGHT - 1);
}

/** @type {(replay: Replay, slots: Slot[], pointed?: Slot) => (Node | string)[][]} For a tooltip, from the top down. */
export function slotRows({ recording }, slots, pointed) {
  const distinct = [...Map.groupBy(slots.toReversed(), ({ name, text }) => `${name} ${text}`).values()];
  const rows = distinct
    .filter((alike, index) => index < MOST_ROWS || (pointed && alike.includes(pointed)))
    .map((alike) => {
      const [{ name, text, job }] = alike;
      const word = element(pointed && alike.includes(pointed) ? "b" : "span", { class: "word" }, name);
      return [span("name", swatch(recording.podColours[job]), word), span("cell", text)];
    });
  return distinct.length > rows.length ? [...rows, [`and ${amount(distinct.length - rows.length)} more`]] : rows;
}
