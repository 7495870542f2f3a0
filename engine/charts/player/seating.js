/** @import { Recording } from "./types.d.ts" */
import { GONE } from "./replay.js";

/**
 * Titles and counts of seats are by group. Groups and seats are by node.
 * @typedef {{ titles: string[], counts: number[], groups: number[], seats: number[] }} Seating
 */

const LABEL_HEIGHT = 20;

/**
 * Gives each node the first free seat of its pool or zone for life, so that no tile moves while the run plays.
 * @type {(recording: Recording, by: "pool" | "zone") => Seating}
 */
export function seat({ events, nodes, pools, zones }, by) {
  const [titles, groups] = by === "zone" ? [zones, nodes.zone] : [pools, nodes.pool];
  const counts = titles.map(() => 0);
  /** @type {number[][]} */
  const vacant = titles.map(() => []);
  const sorted = titles.map(() => true);
  const [seats, phases] = [nodes.pool.map(() => 0), nodes.pool.map(() => 0)];
  events.phase.forEach((change, index) => {
    if (!change) return;
    const node = events.node[index];
    const group = groups[node];
    if (!phases[node]) {
      if (!sorted[group]) vacant[group].sort((left, right) => right - left);
      sorted[group] = true;
      seats[node] = vacant[group].pop() ?? counts[group]++;
    }
    phases[node] += change;
    if (phases[node] === GONE) {
      vacant[group].push(seats[node]);
      sorted[group] = false;
    }
  });
  return { titles, groups, seats, counts };
}

/**
 * The largest tiles with which every seat fits. Each group has its own labelled rows, unless the labels would take
 * half of the room; then the groups run on from one another.
 * @param {number[]} counts of each group's seats
 * @param {number} width
 * @param {number} height
 * @param {number} largest pitch
 */
export function arrange(counts, width, height, largest) {
  const apart = counts.filter(Boolean).length * LABEL_HEIGHT <= height / 2;
  for (let pitch = largest; ; pitch -= pitch > 1 ? 1 : pitch / 4) {
    const columns = Math.max(Math.floor(width / pitch), 1);
    let [bottom, offset] = [1, 0];
    const groups = counts.map((count) => {
      const labelled = apart && count > 0;
      const group = { labelled, top: apart ? bottom + LABEL_HEIGHT : 1, offset };
      if (labelled) bottom = group.top + Math.ceil(count / columns) * pitch;
      if (!apart) offset += count;
      return group;
    });
    bottom += Math.ceil(offset / columns) * pitch;
    if (bottom <= height || pitch < 0.2)
      return { pitch, columns, groups, height: Math.max(Math.ceil(bottom), LABEL_HEIGHT) };
  }
}
