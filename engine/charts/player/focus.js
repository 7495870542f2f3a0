/** @import { Replay } from "./replay.js" */
import { element, offer, span } from "./dom.js";

const [LAYERS, KUBERNETES] = ["layers", "kubernetes"];

/** The menu of what the page shows where Ray runs inside Kubernetes: every layer, one Ray cluster, or the queues. */
export class Focus {
  #menu = element("select", { "aria-label": "Focus" });
  root = element("label", { class: "focus" }, span("muted", "Showing"), this.#menu);

  /** @param {() => void} changed */
  constructor(changed) {
    this.#menu.addEventListener("change", changed);
  }

  /**
   * It marks the choice on the replay, where the other parts read it.
   * @type {(replay: Replay, resetsView: boolean) => void}
   */
  load(replay, resetsView) {
    const named = replay.clusters.map(({ name }) => [`/${name}`, `Ray cluster ${name}`]);
    const options = [[LAYERS, "Tasks, pods and nodes"], ...named, [KUBERNETES, "Queues and preemptions"]];
    offer(this.#menu, options, resetsView ? "" : this.#menu.value, LAYERS);
    this.root.hidden = !named.length;
    replay.isLayered = named.length > 0 && this.#menu.value !== KUBERNETES;
    replay.focus = replay.clusters.find(({ name }) => `/${name}` === this.#menu.value) ?? null;
  }
}
