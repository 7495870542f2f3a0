/** Reading the Ray clusters of a run at the playhead. Each function takes the replay of the whole run. */
/** @import { Replay } from "./replay.js" */
import { BOOTING } from "./replay.js";

/**
 * A head or a worker whose pod is on a node. The job and the host are numbers in the whole run's recording.
 * @typedef {{ cluster: Replay, node: number, job: number, host: number }} RayPod
 */

/** @type {(values: Iterable<number>) => number} */
export const sum = (values) => [...values].reduce((total, value) => total + value, 0);

/** @type {(cluster: string, name: string) => string} The name by which a pool or node is asked about. */
export const qualified = (cluster, name) => (cluster ? `${cluster}/${name}` : name);

/** @type {(replay: Replay) => Replay[]} */
export const clustersInFocus = ({ focus, clusters }) => (focus ? [focus] : clusters);

/** @type {(replay: Replay) => RayPod[]} */
export function rayPods({ clusters, position }) {
  return clusters.flatMap((cluster) => {
    const { job = [], host = [], since = [], until = [] } = cluster.child?.stays ?? {};
    const present = [...host.keys()].filter((node) => since[node] <= position && position < until[node]);
    return present.map((node) => ({ cluster, node, job: job[node], host: host[node] }));
  });
}

/**
 * Gives a function that counts the tasks or pods of some jobs in a state, as the charts of those layers do.
 * @type {(replay: Replay, layer: "tasks" | "pods") => (jobs: string[], state: string) => number}
 */
export function counter(replay, layer) {
  const starting = new Int32Array(replay.pendingByJob.length);
  for (const { cluster, node, job } of layer === "pods" ? rayPods(replay) : [])
    starting[job] += Number(cluster.phases[node] === BOOTING);
  /** @type {(name: string, state: string) => number} */
  const count = (name, state) => {
    const [owner, job] = replay.jobs.get(name) ?? [replay, -1];
    const notJoined = owner === replay ? starting[job] : 0;
    if (state === "running") return owner.runningByJob[job] - notJoined;
    if (state === "unstarted") return owner.pendingByJob[job] - owner.heldByJob[job];
    return state === "held" ? owner.heldByJob[job] : notJoined;
  };
  return (jobs, state) => sum(jobs.map((name) => count(name, state)));
}

/**
 * What a head's or a worker's tasks hold of each resource that it offers Ray, the scarcest first.
 * @type {(cluster: Replay, node: number) => { held: number, offered: number, unit: string }[]}
 */
export function loadOf({ recording, holdings }, node) {
  return recording.resources
    .filter(({ perNode }) => perNode[node])
    .map(({ perAsk, perNode, lent, unit }) => {
      const byJob = [...holdings[node]].map(([job, each]) => (each.running - (lent ? each.lending : 0)) * perAsk[job]);
      return { held: sum(byJob), offered: perNode[node], unit };
    })
    .sort((left, right) => right.held / right.offered - left.held / left.offered);
}
