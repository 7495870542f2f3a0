/** @import { Subject } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { element, write } from "./dom.js";
import { amount } from "./format.js";
import { GONE } from "./replay.js";

/** @type {Subject} It follows the playhead. */
export const LATEST_EVENT = { kind: "event", name: "" };

/** @type {(subject: Subject, pending?: number) => string} */
function label({ kind, name }, pending = 0) {
  if (kind === "event") return "The event at the playhead";
  return `${kind[0].toUpperCase()}${kind.slice(1)} ${name}${pending ? ` (${amount(pending)} pending)` : ""}`;
}

/** A menu of all that can be asked about. It is filled when it is reached, since a run can have thousands of jobs. */
export class SubjectPicker {
  root = element("select", { "aria-label": "Ask why about" });
  /** @type {Replay | undefined} */
  #replay;
  /** @type {Subject | null} */
  #subject = null;
  /** @type {Map<string, number>} */
  #jobNumbers = new Map();
  /** @type {Map<number, HTMLOptionElement>} By the job's number. */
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
    this.#jobNumbers = new Map(replay.recording.jobs.map((name, job) => [name, job]));
    this.#jobOptions.clear();
    this.#filledAt = null;
    this.root.replaceChildren();
    this.choose(this.#subject);
  }

  /**
   * The counts follow the playhead. Entries change places only at rest, so that none moves from under the pointer.
   * @type {(replay: Replay, playing: boolean) => void}
   */
  show(replay, playing) {
    if (!playing && this.#filledAt !== null && this.#filledAt !== replay.position) this.#fill();
    for (const [job, option] of this.#jobOptions)
      write(option, label({ kind: "job", name: replay.recording.jobs[job] }, replay.pendingByJob[job]));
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
    return new Option(`Pick a job, ${this.#replay?.recording.groupNoun ?? "queue"}, pool, node or event…`, "null");
  }

  /** @param {Subject} subject */
  #option({ kind, name }) {
    const job = kind === "job" ? this.#jobNumbers.get(name) : undefined;
    const pending = job === undefined ? 0 : this.#replay?.pendingByJob[job];
    const option = new Option(label({ kind, name }, pending), JSON.stringify({ kind, name }));
    if (job !== undefined) this.#jobOptions.set(job, option);
    return option;
  }

  #fill() {
    if (!this.#replay) return;
    const { recording, pendingByJob, phases, position } = this.#replay;
    this.#filledAt = position;
    /** @type {(title: string, kind: Subject["kind"], names: string[]) => HTMLElement | string} */
    const group = (title, kind, names) => {
      const options = names.map((name) => this.#option({ kind, name }));
      return names.length ? element("optgroup", { label: title }, ...options) : "";
    };
    const jobs = (/** @type {boolean} */ waiting) =>
      recording.jobs.filter((_, job) => pendingByJob[job] > 0 === waiting);
    const nodes = recording.nodes.name.filter((_, node) => phases[node] && phases[node] < GONE);
    const listsNamespaces = recording.groupNoun === "namespace" || recording.namespaces.length > 1;
    this.root.replaceChildren(
      this.#prompt(),
      this.#option(LATEST_EVENT),
      group("Jobs that wait", "job", jobs(true)),
      group("Queues", "queue", recording.groupNoun === "queue" ? recording.queues.name : []),
      group("Namespaces", "namespace", listsNamespaces ? recording.namespaces : []),
      group("Pools", "pool", recording.pools.slice(0, -1)),
      group("Nodes that are up", "node", nodes),
      group("Other jobs", "job", jobs(false)),
    );
    this.choose(this.#subject);
  }
}
