/** @import { Subject } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { element } from "./dom.js";
import { amount } from "./format.js";
import { GONE } from "./replay.js";

/** @type {Subject} It follows the playhead. */
export const LATEST_EVENT = { kind: "event", name: "" };
const PROMPT = "Pick a job, queue, pool, node or event…";

/** @type {(subject: Subject, remark?: string) => HTMLOptionElement} */
function option(subject, remark = "") {
  const { kind, name } = subject;
  const label = kind === "event" ? "The event at the playhead" : `${kind[0].toUpperCase()}${kind.slice(1)} ${name}`;
  return new Option(`${label}${remark}`, JSON.stringify({ kind, name }));
}

/** A menu of all that can be asked about. It is filled when it is reached, since a run can have thousands of jobs. */
export class SubjectPicker {
  root = element("select", { "aria-label": "Ask why about" });
  /** @type {Replay | undefined} */
  #replay;
  /** @type {Subject | null} */
  #subject = null;

  /** @param {(subject: Subject | null) => void} picked */
  constructor(picked) {
    for (const type of ["pointerdown", "focus"]) this.root.addEventListener(type, () => this.#fill());
    this.root.addEventListener("change", () => picked(JSON.parse(this.root.value)));
  }

  /** @param {Replay} replay */
  load(replay) {
    this.#replay = replay;
  }

  /** @param {Subject | null} subject */
  choose(subject) {
    this.#subject = subject;
    if (!this.root.length) this.root.append(new Option(PROMPT, "null"));
    const wanted = subject ? option(subject) : this.root.options[0];
    this.root.value = wanted.value;
    if (this.root.selectedIndex < 0) this.root.append(Object.assign(wanted, { selected: true }));
  }

  #fill() {
    if (!this.#replay) return;
    const { recording, pendingByJob, phases } = this.#replay;
    /** @type {(label: string, kind: Subject["kind"], names: string[], remarks?: string[]) => HTMLElement | string} */
    const group = (label, kind, names, remarks = []) => {
      const options = names.map((name, place) => option({ kind, name }, remarks[place]));
      return names.length ? element("optgroup", { label }, ...options) : "";
    };
    const counts = [...pendingByJob].filter(Boolean).map((count) => ` (${amount(count)} pending)`);
    const jobs = (/** @type {boolean} */ waiting) =>
      recording.jobs.filter((_, job) => pendingByJob[job] > 0 === waiting);
    const nodes = recording.nodes.name.filter((_, node) => phases[node] && phases[node] < GONE);
    this.root.replaceChildren(
      new Option(PROMPT, "null"),
      option(LATEST_EVENT),
      group("Jobs that wait", "job", jobs(true), counts),
      group("Queues", "queue", recording.queues.name),
      group("Pools", "pool", recording.pools.slice(0, -1)),
      group("Nodes that are up", "node", nodes),
      group("Other jobs", "job", jobs(false)),
    );
    this.choose(this.#subject);
  }
}
