/** @import { Replay } from "./replay.js" */
/** @import { ChartName, Legend } from "./legend.js" */
import { element } from "./dom.js";

/** @type {(word: string, meaning: string) => HTMLElement} */
const term = (word, meaning) => element("dfn", { title: meaning }, word);

/**
 * The sentence under a chart's heading, which explains its terms.
 * @type {(name: ChartName, legend: Legend, replay: Replay) => (Node | string)[]}
 */
export function explanation(name, legend, { recording, focus, clusters }) {
  const { noun, groupNoun: group, admission } = recording;
  const pool = term("pool", "also called a node group, a node pool or a node type");
  const guarantee = term("guarantee", "a queue below its guarantee may preempt queues that are above theirs");
  const max = term("max", "the most that a queue may use, even when there is room");
  const held = term("held", `it waits for quota, so the scheduler and the autoscaler do not see it`);
  const nominal = term("nominal quota", "what the queue owns. Its limit is the most that it can reach by borrowing");
  const preempted = term("preempted", "it counts when it is chosen, and runs on for its grace period");
  const starting = term("starting", "it is on a node, and has not joined its Ray cluster yet");
  if (name === "tasks") return ["Hatched tasks wait for room on a Ray worker."];
  if (name === "pods" && admission)
    return ["Dotted pods are ", held, ", hatched have no node, and pale are ", starting, "."];
  if (name === "pods") return ["A Ray worker is a pod. Hatched pods have no node, and pale ones are ", starting, "."];
  if (name === "nodes" && focus)
    return ["Those that ever hold one of its pods. Hatched nodes are booting or draining."];
  if (name === "use" && focus) return ["What its tasks hold, out of what its head and workers offer Ray."];
  if (name === "pending" && clusters.length && legend.isByReason)
    return ["A task that waits for a worker counts under what holds that worker's pod."];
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
