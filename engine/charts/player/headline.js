/** @import { Resource } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { div, write } from "./dom.js";
import { amount, clock, counted, money } from "./format.js";
import { BOOTING, DRAINING, READY } from "./replay.js";
import { clustersInFocus, sum } from "./stack.js";

/** @type {(name: string, label: string) => Record<"root" | "label" | "value" | "detail", HTMLElement>} */
function figure(name, label) {
  const parts = { label: div("label", label), value: div("value"), detail: div("detail") };
  const root = div("figure", parts.label, parts.value, parts.detail);
  root.dataset.figure = name;
  return { root, ...parts };
}

/** The five figures that sum up a moment. */
export class Headline {
  #nodes = figure("nodes", "Nodes");
  #use = figure("use", "");
  #pending = figure("pending", "Pending");
  #wait = figure("wait", "Mean wait");
  #cost = figure("cost", "");
  root = div("headline", ...[this.#nodes, this.#use, this.#pending, this.#wait, this.#cost].map((each) => each.root));

  /** @param {Replay} replay */
  load({ focus, recording, clusters }) {
    const { noun } = (focus ?? { recording }).recording;
    const [node, ask] = [focus ? "worker" : "node", clusters.length && !focus ? "task or pod" : noun];
    write(this.#nodes.label, focus ? "Workers" : "Nodes");
    this.#nodes.root.title = focus
      ? "The workers that have joined this Ray cluster"
      : "The pools' nodes that have booted, including those that are draining";
    this.#use.root.title = `What running ${noun}s have requested, out of what the ${node}s offer`;
    this.#pending.root.title = clusters.length
      ? "The tasks that are waiting for a worker, and the pods that are waiting for a node"
      : `The ${noun}s that are waiting for a node`;
    this.#wait.root.title = `From arrival to start, over every ${ask} so far. One that is pending counts its wait until now`;
    this.#cost.root.title = "Every node is paid for from its launch to its removal, busy or not";
    write(this.#cost.label, focus ? "Total cost" : "Cost so far");
    write(this.#cost.detail, !recording.priced ? "no prices" : focus ? "of all nodes" : "");
  }

  /** @type {(whole: Replay, resource: Resource) => void} */
  show(whole, resource) {
    const replay = whole.focus ?? whole;
    const { cost, priced } = whole.recording;
    const pools = replay.poolPhases.slice(0, -1);
    const booting = sum((whole.focus ? pools : replay.poolPhases).map((counts) => counts[BOOTING]));
    const seconds = replay.read(replay.recording.wait);
    write(this.#nodes.value, amount(sum(pools.map((counts) => counts[READY] + counts[DRAINING]))));
    write(this.#nodes.detail, `${booting ? `+ ${amount(booting)}` : "none"} ${whole.focus ? "to join" : "booting"}`);
    write(this.#use.label, `${resource.title} use`);
    write(this.#use.value, amount(sum(replay.useByQueue(resource))));
    write(this.#use.detail, `of ${amount(replay.capacity(resource.perNode))} ${resource.unit}`);
    this.#showPending(whole);
    write(this.#wait.value, clock(seconds < 10 ? Math.round(seconds * 10) * 100 : seconds * 1000));
    write(this.#cost.value, priced ? money(whole.read(cost)) : "–");
  }

  /** @param {Replay} replay */
  #showPending(replay) {
    const { focus, pendingByJob, runningByJob, clusters, isLayered } = replay;
    const pods = sum(focus?.child ? focus.child.podJobs.map((job) => pendingByJob[job]) : pendingByJob);
    const tasks = sum(clustersInFocus(replay).map((cluster) => sum(cluster.pendingByJob)));
    const others = isLayered ? counted(pods, "pod") : counted(tasks, "task");
    write(this.#pending.label, !clusters.length ? "Pending" : isLayered ? "Pending tasks" : "Pending pods");
    write(this.#pending.value, amount(isLayered ? tasks : pods));
    write(this.#pending.detail, clusters.length ? `and ${others}` : `${amount(sum(runningByJob))} running`);
  }
}
