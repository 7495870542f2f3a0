/** What each queue has on a node, for the node map. */
/** @import { Resource } from "./types.d.ts" */
/** @import { Holding, Replay } from "./replay.js" */
import { span, swatch } from "./dom.js";
import { amount, counted } from "./format.js";

const SMALLEST_SHARE = 0.06;

/** @type {(replay: Replay, node: number) => [queue: number, jobs: [job: number, holding: Holding][]][]} */
function byQueue({ holdings, recording }, node) {
  return [...Map.groupBy(holdings[node], ([job]) => recording.jobQueues[job])].sort(([left], [right]) => left - right);
}

/**
 * A node's stripes from the bottom up. Asks that hold none of the resource still get a sliver, so that no busy node
 * looks empty; a node that has none of it is filled by its first resource instead.
 * @type {(replay: Replay, picked: Resource, node: number) => { queue: number, part: keyof Holding, share: number }[]}
 */
export function bandsOf(replay, picked, node) {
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

/** @type {(replay: Replay, resource: Resource, node: number) => Node[][]} For a tooltip. */
export function queueRows(replay, resource, node) {
  const { queues, noun } = replay.recording;
  return byQueue(replay, node).map(([queue, jobs]) => {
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
}
