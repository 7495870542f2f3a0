/** @import { Recording } from "./types.d.ts" */
import { GONE } from "./replay.js";

const LARGEST_PITCH = 42;
const LABEL_HEIGHT = 20;

/**
 * Gives each node the first free seat of its pool for life, so that no tile moves while the run plays.
 * @type {(recording: Recording) => { seats: number[], counts: number[] }}
 */
export function seat({ events, nodes, pools }) {
  const counts = pools.map(() => 0);
  /** @type {number[][]} */
  const vacant = pools.map(() => []);
  const sorted = pools.map(() => true);
  const [seats, phases] = [nodes.pool.map(() => 0), nodes.pool.map(() => 0)];
  events.phase.forEach((change, index) => {
    if (!change) return;
    const node = events.node[index];
    const pool = nodes.pool[node];
    if (!phases[node]) {
      if (!sorted[pool]) vacant[pool].sort((left, right) => right - left);
      sorted[pool] = true;
      seats[node] = vacant[pool].pop() ?? counts[pool]++;
    }
    phases[node] += change;
    if (phases[node] === GONE) {
      vacant[pool].push(seats[node]);
      sorted[pool] = false;
    }
  });
  return { seats, counts };
}

/**
 * The largest tiles with which every seat fits. Each pool has its own labelled rows, unless the labels would take
 * half of the room; then the pools run on from one another.
 * @param {number[]} counts of each pool's seats
 * @param {number} width
 * @param {number} height
 */
export function arrange(counts, width, height) {
  const apart = counts.filter(Boolean).length * LABEL_HEIGHT <= height / 2;
  for (let pitch = LARGEST_PITCH; ; pitch -= pitch > 1 ? 1 : pitch / 4) {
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
