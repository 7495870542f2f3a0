/** What recording.py and __init__.py send. Times are milliseconds, except in figures, where they are seconds. */

export interface Playhead {
  time: number;
  /** How many events of the log have happened. */
  position: number;
}

export interface Cue {
  playhead: { time: number; position: number | null };
  resets_view: boolean;
  token: string;
}

export interface Projection {
  charts: string[];
}

export interface Component {
  parentElement: HTMLElement;
  /** A `Head` as a line of JSON, and then the `Recording` as gzipped JSON. */
  data: Uint8Array<ArrayBuffer>;
  setStateValue(name: "playhead", value: Cue["playhead"] & { cue: string }): void;
  setTriggerValue(name: "act", value: { cluster: string }): void;
}

export interface Head {
  digest: string;
  cue: Cue;
  projection: Projection | null;
  /** For a real cluster there is only this. The rest comes through the relay. */
  observed?: LiveHead;
}

export interface LiveHead {
  identity: string;
  name: string;
  cue: { time: number | null; token: string } | null;
}

export interface LiveRequest {
  identity: string;
  serial: number;
  /** Of the base and of the view that the player has. */
  digest: string;
  version: string;
  wantsRun: boolean;
  /** The moment whose pending pods are wanted, or null for the present. */
  time: number | null;
  words: string;
  whatIf: string;
}

/** The first line of what engine/api/watching.py sends. */
export interface LiveReply {
  identity: string;
  serial: number | null;
  status: Status;
  /** Set if a tail follows, and perhaps a base. */
  version?: string | null;
  digest?: string;
  time?: number | null;
  pending?: PendingList | null;
  /** By the key of a group. */
  answers?: Record<string, OurAnswer> | null;
  working?: boolean;
  failure?: string;
}

export interface Status {
  state: "reading" | "listing" | "live" | "lost" | "silent" | "recorded" | "failed";
  why?: string;
  context?: string;
  note?: string;
  /** Milliseconds since 1970. */
  beganAt?: number;
  end?: number;
  gaps?: { start: number; end: number | null; why: string }[];
  shapes?: object[];
  limitations?: string[];
}

export type PendingList = { groups: PendingGroup[]; leftOut: number };
export type PendingGroup = Record<"key" | "pod" | "job" | "message" | "node", string> &
  Record<"count" | "since", number>;
export type OurAnswer = { differs: boolean; sentences: string[] };

/** What has happened since a recording was made. Its columns go on from the recording's, with no differences. */
export type Tail = Pick<Recording, "end" | "jobs" | "jobQueues" | "nodes" | "events" | "cost" | "wait" | "feed"> & {
  resources: Pick<Resource, "perAsk" | "perNode">[];
  preemptions: Chart | null;
};

export interface Subject {
  kind: "job" | "cluster" | "queue" | "namespace" | "pool" | "node" | "event";
  name: string;
}

export interface Request {
  /** Of the recording that it is about. */
  digest: string;
  question: (Subject & Playhead) | null;
  /** Whether the pending asks by reason are wanted. */
  chart: boolean;
  /** The Ray cluster that they are wanted for, or empty for the whole run. */
  cluster: string;
  /** The part that the recording lacks which is wanted next. */
  addition: Addition | "";
  serial: number;
}

/** What pages/widgets/simulate/why.py sends. */
export interface Reply {
  digest: string;
  /** Of the request; null if the server has had none for this recording. */
  serial: number | null;
  /** Whether a worker is still at it, so that the player should ask again. */
  more: boolean;
  applied: string | null;
  explained: {
    question: Request["question"];
    headline: string;
    chain: { lead: string; links: Link[] } | null;
    answers: Answer[];
    fixes: Fix[];
    searching: boolean;
    verdict: string;
    /** What the import made up or ignored. */
    caveats: string[];
  } | null;
  chart: Chart | null;
  cluster: string;
  /** `packed` is those parts of a `Recording`, as gzipped JSON in base 64. */
  addition?: { name: Addition; packed: string } | null;
}

export type Addition = "feed" | "findings" | "details";

export type Answer = Record<"title" | "code" | "noun" | "text" | "note", string> & {
  count: number;
  about: Subject[];
  is_cause: boolean;
};
export type Link = Record<"layer" | "system" | "code" | "text", string> & { about: Subject[]; is_cause: boolean };
export type Fix = Record<"change" | "gain" | "others" | "flags", string>;
export type Finding = Record<"code" | "title" | "text" | "cluster", string> & { time: number; subject: Subject | null };

/** What alone.py sends with a run that has no server. */
export interface Carried {
  /** The `Recording` as gzipped JSON, in base 64. */
  recording: string;
  answers: (Pick<NonNullable<Reply["explained"]>, "headline" | "chain" | "answers"> & {
    question: Subject & Playhead;
    fixable: boolean;
  })[];
  /** The pending asks by reason, for the whole run and by Ray cluster. Empty for a long or an observed run. */
  byReason: Record<string, Chart>;
  caveats: string[];
  gaps: object[];
  isObserved: boolean;
  inNotebook: boolean;
}

export interface Relay {
  data: Reply;
  setStateValue(name: "request", value: Request | LiveRequest): void;
  setTriggerValue(name: "apply" | "undo", value: string | true): void;
}

export interface Recording {
  /** The position once the initial nodes are up, with the pods that already run on them. */
  start: number;
  end: number;
  /** The run is not over. */
  partial: boolean;
  /** For a long run: the parts that are empty until the server is asked for them. */
  lacks: Addition[];
  /** The whole timelines of the traces that were thinned, those of the Ray clusters too. */
  details: Detail[];
  closing: string;
  /** What the scheduler places: "pod" or "task". */
  noun: string;
  /** The title of what admits workloads, or empty. */
  admission: string;
  groupNoun: "queue" | "namespace";
  queues: { name: string[]; label: string[]; colour: string[] };
  namespaces: string[];
  /** The last is that of the head node, which is in no pool of the scenario. */
  pools: string[];
  /** Empty if no node has a zone. */
  zones: string[];
  jobs: string[];
  jobQueues: number[];
  nodes: { name: string[]; machine: string[]; pool: number[]; zone: number[]; cordoned: number[] };
  events: Events;
  cost: Curve;
  wait: Curve;
  priced: boolean;
  findings: Finding[];
  /** `cluster` is the Ray cluster that an entry is about. It is an empty list if the run has none. */
  feed: { kind: Kind[]; text: string[]; queue: (string | null)[]; cluster: string[] };
  /** Tasks and pods are there only with Ray clusters. A Ray cluster's own are its tasks, pods and nodes. */
  charts: Record<"tasks" | "pods" | "nodes" | "pending" | "preemptions", Chart>;
  clusters: Child[];
  /** By job, if there are Ray clusters. */
  podColours: string[];
  /** The first is shown until another is picked. */
  resources: Resource[];
}

/** A Ray cluster inside Kubernetes. Positions, jobs and hosts are those of the whole run's recording. */
export interface Child {
  name: string;
  /** Its nodes are its head and workers, and its jobs its tasks. It has no feed, findings or closing. */
  recording: Recording;
  /** The index of each of its events. */
  positions: number[];
  podJobs: number[];
  /** By its node: see `Stay` in engine/analysis/hosting.py. The host is -1 if its pod is never placed. */
  stays: Record<"job" | "host" | "since" | "until", number[]>;
}

/** A value for each event; see `Changes` in engine/analysis/changes.py. A job, node or entry of -1 is none. */
export type Events = Record<
  | "time"
  | "job"
  | "node"
  | "entry"
  | "pending"
  | "running"
  | "placeholders"
  | "victims"
  | "lending"
  | "stuck"
  | "held"
  | "phase",
  number[]
>;

/** Straight lines between knots. */
export type Curve = Record<"time" | "position" | "value", number[]>;

export type Kind =
  | "start"
  | "arrival"
  | "admission"
  | "placement"
  | "reservation"
  | "preemption"
  | "ending"
  | "scaling"
  | "action"
  | "note";

export interface Resource {
  name: string;
  title: string;
  unit: string;
  /** By job. */
  perAsk: number[];
  /** By node. */
  perNode: number[];
  /** Whether an ask that waits for its nested tasks lends it out. */
  lent: boolean;
  chart: Chart;
  /** The same chart narrowed to each flavor, if there are several. */
  flavors: { name: string; chart: Chart }[];
}

export interface Chart {
  figure: { data: Trace[]; layout: Layout };
  keys: Key[];
  empty: boolean;
}

export interface Key {
  label: string;
  colour: string;
  members: string[];
  claimant: Key | null;
  positions: number[];
  /** For a reason to wait: its asks from each of those positions on. */
  counts: number[];
  /** For preemptions under admission: the system's own word for why. */
  reason: string;
  /** For tasks and pods, whose members are jobs: what a click asks why about. */
  subject: [Subject["kind"], string] | null;
}

export interface Trace {
  x: number[];
  y: (number | null)[];
  /** For the heads of preemptions' pins: the victims that each stands for. For a band: its value. */
  customdata?: number[];
  /** `crowded` is for pins that each stand for a span of time. */
  meta: { key: number; role: string; crowded?: boolean };
  /** If it was thinned: where its arrays are in the recording's `details`. */
  detail?: Record<string, number>;
  stackgroup?: string;
  legendgroup?: string;
  marker?: object;
}

/** Each value holds until the next time. The last time is the end of the run. */
export type Detail = Record<"time" | "value", number[]>;

export interface Layout {
  margin: Record<"l" | "r" | "t" | "b", number>;
  xaxis: { range: [number, number] };
  yaxis: { range: [number, number] };
  shapes?: object[];
}

export interface Plot extends HTMLElement {
  on(name: "plotly_relayout", listener: (changes: Record<string, unknown>) => void): void;
}

declare global {
  interface Window {
    scalescopeRelay?: Relay;
    Plotly?: {
      react(plot: HTMLElement, data: object[], layout: object, config: object): Promise<Plot>;
      purge(plot: Element): void;
    };
  }
}
