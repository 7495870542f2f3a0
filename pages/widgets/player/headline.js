/** @import { Resource } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { div, write } from "./dom.js";
import { amount, clock, money } from "./format.js";
import { BOOTING, DRAINING, READY } from "./replay.js";

/** @type {(values: Iterable<number>) => number} */
const sum = (values) => [...values].reduce((total, value) => total + value, 0);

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
  #cost = figure("cost", "Cost so far");
  root = div("headline", ...[this.#nodes, this.#use, this.#pending, this.#wait, this.#cost].map((each) => each.root));

  /** @param {Replay} replay */
  load({ recording: { noun } }) {
    this.#nodes.root.title = "The pools' nodes that have booted, including those that are draining";
    this.#use.root.title = `What running ${noun}s have requested, out of what the nodes offer`;
    this.#pending.root.title = `The ${noun}s that are waiting for a node`;
    this.#wait.root.title = `From arrival to start, over all ${noun}s so far. A pending ${noun} counts its wait until now`;
    this.#cost.root.title = "Every node is paid for from its launch to its removal, busy or not";
  }

  /** @type {(replay: Replay, resource: Resource) => void} */
  show(replay, resource) {
    const { cost, wait, priced } = replay.recording;
    const booted = replay.poolPhases.map((counts) => counts[READY] + counts[DRAINING]);
    const booting = sum(replay.poolPhases.map((counts) => counts[BOOTING]));
    const seconds = replay.read(wait);
    write(this.#nodes.value, amount(sum(booted.slice(0, -1))));
    write(this.#nodes.detail, booting ? `+ ${amount(booting)} booting` : "none booting");
    write(this.#use.label, `${resource.title} use`);
    write(this.#use.value, amount(sum(replay.useByQueue(resource))));
    write(this.#use.detail, `of ${amount(replay.capacity(resource.perNode))} ${resource.unit}`);
    write(this.#pending.value, amount(sum(replay.pendingByQueue)));
    write(this.#pending.detail, `${amount(sum(replay.runningByJob))} running`);
    write(this.#wait.value, clock(seconds < 10 ? Math.round(seconds * 10) * 100 : seconds * 1000));
    write(this.#cost.value, priced ? money(replay.read(cost)) : "no prices");
  }
}
