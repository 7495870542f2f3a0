/** @import { Subject } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { element, write } from "./dom.js";
import { amount } from "./format.js";
import { GONE } from "./replay.js";
import { clustersInFocus, qualified } from "./stack.js";

/** @type {Subject} It follows the playhead. */
export const LATEST_EVENT = { kind: "event", name: "" };

/** @type {(replay: Replay | undefined, job: string) => number} */
function pendingOf(replay, name) {
  const [owner, job] = replay?.jobs.get(name) ?? [];
  return owner?.pendingByJob[job ?? 0] ?? 0;
}

/** @type {(subject: Subject, replay?: Replay) => string} What a subject is, in the real system's word. */
export function nounOf({ kind, name }, replay) {
  const isInside = replay?.clusters.some((cluster) => name.startsWith(qualified(cluster.name, "")));
  if (kind === "pool" && isInside) return "worker group";
  if (kind === "node" && isInside) return /\/head(-\d+)?$/.test(name) ? "head" : "worker";
  return kind === "cluster" ? "Ray cluster" : kind;
}

/** @type {(subject: Subject, replay?: Replay) => string} */
function label(subject, replay) {
  if (subject.kind === "event") return "The event at the playhead";
  const [noun, pending] = [nounOf(subject, replay), subject.kind === "job" ? pendingOf(replay, subject.name) : 0];
  return `${noun[0].toUpperCase()}${noun.slice(1)} ${subject.name}${pending ? ` (${amount(pending)} pending)` : ""}`;
}

/** A menu of all that can be asked about. It is filled when it is reached, since a run can have thousands of jobs. */
export class SubjectPicker {
  root = element("select", { "aria-label": "Ask why about" });
  /** @type {Replay | undefined} */
  #replay;
  /** @type {Subject | null} */
  #subject = null;
  /** @type {Map<string, HTMLOptionElement>} By the job's name. */
  #jobOptions = new Map();
  /** The position in the log that the menu was filled at; null until it is first reached. */
  #filledAt = /** @type {number | null} */ (null);

  /** @param {(subject: Subject | null) => void} picked */
  constructor(picked) {
    for (const type of ["pointerdown", "focus"]) this.root.addEventListener(type, () => this.#fill());
    this.root.addEventListener("change", () => picked(JSON.parse(this.root.value)));
  }

  /** @param {Replay} replay */
  load(replay) {
    this.#replay = replay;
    this.#jobOptions.clear();
    this.#filledAt = null;
    if (document.activeElement === this.root) return this.#fill();
    this.root.replaceChildren();
    this.choose(this.#subject);
  }

  /**
   * The counts follow the playhead. Entries change places only at rest, so that none moves from under the pointer.
   * @type {(replay: Replay, playing: boolean) => void}
   */
  show(replay, playing) {
    if (!playing && this.#filledAt !== null && this.#filledAt !== replay.position) this.#fill();
    for (const [name, option] of this.#jobOptions) write(option, label({ kind: "job", name }, replay));
  }

  /** @param {Subject | null} subject */
  choose(subject) {
    this.#subject = subject;
    if (!this.root.length) this.root.append(this.#prompt());
    this.root.value = JSON.stringify(subject && { kind: subject.kind, name: subject.name });
    if (subject && this.root.selectedIndex < 0)
      this.root.append(Object.assign(this.#option(subject), { selected: true }));
  }

  #prompt() {
    if (this.#replay?.clusters.length) return new Option("Pick a job, Ray cluster, worker, node or event…", "null");
    return new Option(`Pick a job, ${this.#replay?.recording.groupNoun ?? "queue"}, pool, node or event…`, "null");
  }

  /** @param {Subject} subject */
  #option({ kind, name }) {
    const option = new Option(label({ kind, name }, this.#replay), JSON.stringify({ kind, name }));
    if (kind === "job") this.#jobOptions.set(name, option);
    return option;
  }

  #fill() {
    const replay = this.#replay;
    if (!replay) return;
    const [{ recording, position }, clusters] = [replay, clustersInFocus(replay)];
    this.#filledAt = position;
    /** @type {(title: string, kind: Subject["kind"], names: string[]) => HTMLElement | string} */
    const group = (title, kind, names) => {
      const options = names.map((name) => this.#option({ kind, name }));
      return names.length ? element("optgroup", { label: title }, ...options) : "";
    };
    /** @type {(owners: Replay[], waiting: boolean) => string[]} */
    const jobs = (owners, waiting) =>
      owners.flatMap((owner) => owner.recording.jobs.filter((_, job) => owner.pendingByJob[job] > 0 === waiting));
    /** @type {(owner: Replay) => string[]} */
    const pools = (owner) => owner.recording.pools.slice(0, -1).map((pool) => qualified(owner.name, pool));
    /** @type {(owner: Replay) => string[]} */
    const nodes = ({ recording: own, phases, name }) =>
      own.nodes.name.filter((_, node) => phases[node] && phases[node] < GONE).map((node) => qualified(name, node));
    const clusterNames = replay.clusters.map(({ name }) => name);
    const listsNamespaces = recording.groupNoun === "namespace" || recording.namespaces.length > 1;
    this.root.replaceChildren(
      this.#prompt(),
      this.#option(LATEST_EVENT),
      group("Tasks that wait", "job", jobs(clusters, true)),
      group(clusters.length ? "Pods that wait" : "Jobs that wait", "job", jobs([replay], true)),
      group("Ray clusters", "cluster", clusterNames),
      group("Worker groups", "pool", clusters.flatMap(pools)),
      group("Queues", "queue", recording.groupNoun === "queue" ? recording.queues.name : []),
      group("Namespaces", "namespace", listsNamespaces ? recording.namespaces : []),
      group("Pools", "pool", pools(replay)),
      group("Nodes that are up", "node", nodes(replay)),
      group("Heads and workers", "node", clusters.flatMap(nodes)),
      group("Other jobs", "job", jobs([...clusters, replay], false)),
    );
    this.choose(this.#subject);
  }
}
