/** @import { Child, Curve, Kind, Playhead, Recording, Resource } from "./types.d.ts" */

/** As `Phase` in engine/analysis/changes.py. A node is 0 until it is launched. */
export const [BOOTING, READY, DRAINING, GONE] = [1, 2, 3, 4];
/** @type {Record<string, number>} By the role of a trace. */
export const PHASES = { ready: READY, booting: BOOTING, draining: DRAINING };

/** @typedef {{ running: number, placeholders: number, victims: number, lending: number, stuck: number }} Holding */

/**
 * The first index below `count` at which a test holds that also holds for all later ones; or else `count`.
 * @type {(count: number, holds: (index: number) => boolean) => number}
 */
export function firstIndex(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {string} text */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<any>} */
export const unzip = (bytes) =>
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

/** @type {(steps: number[]) => number[]} In place. */
export function addUp(steps) {
  for (let index = 1; index < steps.length; index++) steps[index] += steps[index - 1];
  return steps;
}

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<Recording>} */
export async function unpack(bytes) {
  /** @type {Recording} */
  const recording = await unzip(bytes);
  risingColumns(recording).forEach(addUp);
  return recording;
}

/** @type {(recording: Recording) => number[][]} Those that are sent as differences. */
function risingColumns({ events, cost, wait, clusters, details }) {
  const inside = clusters.flatMap(({ positions, recording }) => [positions, ...risingColumns(recording)]);
  const ofDetails = details.map(({ time }) => time);
  return [events.time, events.entry, cost.time, cost.position, wait.time, wait.position, ...ofDetails, ...inside];
}

/** A run's counts at the playhead. It knows no rules: moving adds up the changes that were recorded, or undoes them. */
export class Replay {
  time = 0;
  position = 0;

  /** @type {Replay | null} The one Ray cluster that is shown. */
  focus = null;
  /** Whether the page shows tasks, pods and nodes, and not queues. */
  isLayered = false;

  /**
   * @param {Recording} recording
   * @param {Child} [child] if it is a Ray cluster's, which the whole run's replay then moves
   */
  constructor(recording, child) {
    const { events, jobQueues, nodes, pools, queues } = recording;
    /** @type {Recording} */
    this.recording = recording;
    this.child = child;
    this.name = child?.name ?? "";
    /** @type {Replay[]} */
    this.clusters = recording.clusters.map((each) => new Replay(each.recording, each));
    /** @type {Map<string, [Replay, number]>} By name: the replay that counts a job, and its number there. */
    this.jobs = new Map();
    for (const owner of [this, ...this.clusters])
      owner.recording.jobs.forEach((name, job) => this.jobs.set(name, [owner, job]));
    this.length = events.time.length;
    this.runningByJob = new Int32Array(jobQueues.length);
    this.pendingByJob = new Int32Array(jobQueues.length);
    this.heldByJob = new Int32Array(jobQueues.length);
    this.stuckByJob = new Int32Array(jobQueues.length);
    this.lendingByJob = new Int32Array(jobQueues.length);
    this.pendingByQueue = new Int32Array(queues.name.length);
    this.heldByQueue = new Int32Array(queues.name.length);
    this.phases = new Int8Array(nodes.name.length);
    /** For each pool, its nodes in each phase. */
    this.poolPhases = pools.map(() => new Int32Array(GONE + 1));
    /** @type {Map<number, Holding>[]} For each node, what each job has on it. */
    this.holdings = nodes.name.map(() => new Map());
    this.entries = this.countEntries();
    this.moveTo(this.start);
  }

  /** For each entry of the feed: how many events it has, how many have happened, and the span that they lie in. */
  countEntries() {
    const { events, feed } = this.recording;
    const [size, happened, first, position] = Array.from({ length: 4 }, () => new Int32Array(feed.text.length));
    events.entry.forEach((entry, index) => {
      if (entry < 0) return;
      if (!size[entry]++) first[entry] = index;
      if (index < this.position) happened[entry]++;
      position[entry] = index + 1;
    });
    return { size, happened, first, position };
  }

  get start() {
    return { time: 0, position: this.recording.start };
  }

  get atStart() {
    return this.time === 0 && this.position === this.recording.start;
  }

  get atEnd() {
    return this.time === this.recording.end && this.position === this.length;
  }

  /** The entry of the last event that has happened, or -1. */
  get latestEntry() {
    let index = this.position - 1;
    while (index >= 0 && this.recording.events.entry[index] < 0) index--;
    return index < 0 ? -1 : this.recording.events.entry[index];
  }

  /** How many entries have begun to happen. */
  get entriesBegun() {
    return firstIndex(this.entries.first.length, (entry) => this.entries.first[entry] >= this.position);
  }

  /** @param {Playhead} playhead */
  moveTo({ time, position }) {
    while (this.position < position) this.#add(this.position++, 1);
    while (this.position > position) this.#add(--this.position, -1);
    this.time = time;
    for (const cluster of this.clusters) {
      const indexes = cluster.child?.positions ?? [];
      cluster.moveTo({ time, position: firstIndex(indexes.length, (index) => indexes[index] >= position) });
    }
  }

  /**
   * Whether an entry of the feed is about what is shown.
   * @type {(entry: number) => boolean}
   */
  shows(entry) {
    return entry >= 0 && (!this.focus || this.recording.feed.cluster[entry] === this.focus.name);
  }

  /**
   * The playhead at a time, kept within the run. Without a position, it is after all of that instant's events.
   * @type {(time: number, position?: number | null) => Playhead}
   */
  at(time, position = null) {
    const { end, events, start } = this.recording;
    const within = Math.min(Math.max(Math.round(time), 0), end);
    const least = Math.max(
      start,
      firstIndex(this.length, (index) => events.time[index] >= within),
    );
    const most = firstIndex(this.length, (index) => events.time[index] > within);
    return { time: within, position: Math.min(Math.max(position ?? most, least), most) };
  }

  /** @type {(entry: number) => Playhead} */
  after(entry) {
    return this.at(this.timeOf(entry), this.entries.position[entry]);
  }

  /** @type {(entry: number) => number} */
  timeOf(entry) {
    return this.recording.events.time[this.entries.first[entry]];
  }

  /**
   * The playhead one decision on, or one back.
   * @type {(direction: 1 | -1) => Playhead}
   */
  byDecision(direction) {
    const { events, start, end, lacks } = this.recording;
    let position = this.position + direction;
    const hasFeed = !lacks.includes("feed");
    while (hasFeed && position > start && position <= this.length && !this.shows(events.entry[position - 1]))
      position += direction;
    if (position > this.length) return this.at(end);
    return position <= start ? this.start : { time: events.time[position - 1], position };
  }

  /**
   * The next entry of a kind that has not wholly happened, or -1.
   * @type {(kind: Kind) => number}
   */
  next(kind) {
    const kinds = this.recording.feed.kind;
    let entry = kinds.indexOf(
      kind,
      firstIndex(kinds.length, (each) => this.timeOf(each) >= this.time),
    );
    while (entry >= 0 && (this.entries.position[entry] <= this.position || !this.shows(entry)))
      entry = kinds.indexOf(kind, entry + 1);
    return entry;
  }

  /** @type {(curve: Curve) => number} */
  read({ time, position, value }) {
    const ahead = firstIndex(time.length, (knot) => time[knot] > this.time || position[knot] > this.position);
    const behind = ahead - 1;
    if (ahead === time.length || time[ahead] === time[behind]) return value[behind];
    const share = (this.time - time[behind]) / (time[ahead] - time[behind]);
    return value[behind] + share * (value[ahead] - value[behind]);
  }

  /**
   * What each queue's own running asks hold.
   * @type {(resource: Resource) => Float64Array}
   */
  useByQueue({ perAsk, lent }) {
    const use = new Float64Array(this.pendingByQueue.length);
    this.runningByJob.forEach((running, job) => {
      const holding = running + this.stuckByJob[job] - (lent ? this.lendingByJob[job] : 0);
      use[this.recording.jobQueues[job]] += holding * perAsk[job];
    });
    return use;
  }

  /**
   * What the nodes that have booted offer.
   * @type {(perNode: number[]) => number}
   */
  capacity(perNode) {
    return this.phases.reduce(
      (sum, phase, node) => (phase === READY || phase === DRAINING ? sum + perNode[node] : sum),
      0,
    );
  }

  /** @type {(index: number, sign: 1 | -1) => void} */
  #add(index, sign) {
    const { events, jobQueues, nodes } = this.recording;
    const job = events.job[index];
    const node = events.node[index];
    if (events.entry[index] >= 0) this.entries.happened[events.entry[index]] += sign;
    if (job >= 0) {
      this.pendingByQueue[jobQueues[job]] += sign * events.pending[index];
      this.heldByQueue[jobQueues[job]] += sign * events.held[index];
      this.pendingByJob[job] += sign * events.pending[index];
      this.heldByJob[job] += sign * events.held[index];
      this.runningByJob[job] += sign * events.running[index];
      this.stuckByJob[job] += sign * events.stuck[index];
      this.lendingByJob[job] += sign * events.lending[index];
    }
    if (node < 0) return;
    if (job < 0) {
      const counts = this.poolPhases[nodes.pool[node]];
      counts[this.phases[node]]--;
      this.phases[node] += sign * events.phase[index];
      counts[this.phases[node]]++;
      return;
    }
    const holding = this.holdings[node].get(job) ?? { running: 0, placeholders: 0, victims: 0, lending: 0, stuck: 0 };
    holding.running += sign * events.running[index];
    holding.placeholders += sign * events.placeholders[index];
    holding.victims += sign * events.victims[index];
    holding.lending += sign * events.lending[index];
    holding.stuck += sign * events.stuck[index];
    if (holding.running || holding.placeholders || holding.stuck) this.holdings[node].set(job, holding);
    else this.holdings[node].delete(job);
  }
}
