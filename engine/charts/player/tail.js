/** @import { Chart, Recording, Resource, Tail } from "./types.d.ts" */
import { PHASES, Replay } from "./replay.js";

const MOST_NEW_POINTS = 40;
const HEADROOM = 1.08;

/** @type {<T extends Record<string, unknown[]>>(earlier: T, later: T) => T} */
const joined = (earlier, later) =>
  /** @type {any} */ (
    Object.fromEntries(Object.entries(earlier).map(([name, column]) => [name, column.concat(later[name] ?? [])]))
  );

/**
 * A recording with what has happened since it was made. The base is left as it is, for the next tail.
 * @type {(base: Recording, tail: Tail) => Recording}
 */
export function withTail(base, tail) {
  const entries = base.feed.text.length;
  const entry = tail.events.entry.map((each) => (each < 0 ? each : each + entries));
  const recording = {
    ...base,
    end: tail.end,
    jobs: base.jobs.concat(tail.jobs),
    jobQueues: base.jobQueues.concat(tail.jobQueues),
    nodes: joined(base.nodes, tail.nodes),
    events: joined(base.events, { ...tail.events, entry }),
    cost: joined(base.cost, tail.cost),
    wait: joined(base.wait, tail.wait),
    feed: joined(base.feed, tail.feed),
    resources: base.resources.map((each, place) => ({
      ...each,
      perAsk: each.perAsk.concat(tail.resources[place].perAsk),
      perNode: each.perNode.concat(tail.resources[place].perNode),
    })),
    charts: { ...base.charts, preemptions: tail.preemptions ?? base.charts.preemptions },
  };
  return withLongerLines(recording, base.end, tail.events.time);
}

/** @type {(recording: Recording, shapes?: object[]) => Recording} Veils the spans in which a cluster was not seen. */
export function withGaps(recording, shapes) {
  return withCharts(recording, (chart) => ({
    ...chart,
    figure: { ...chart.figure, layout: { ...chart.figure.layout, shapes } },
  }));
}

/** @type {(recording: Recording, change: (chart: Chart, resource?: Resource) => Chart) => Recording} */
function withCharts(recording, change) {
  const charts = Object.entries(recording.charts).map(([name, chart]) => [name, change(chart)]);
  const resources = recording.resources.map((each) => ({
    ...each,
    chart: change(each.chart, each),
    flavors: each.flavors.map(({ name, chart }) => ({ name, chart: change(chart) })),
  }));
  return { ...recording, charts: Object.fromEntries(charts), resources };
}

/**
 * The lines go on with the replay's own counts. One that it does not count, such as a limit, keeps its last value.
 * @type {(recording: Recording, from: number, changes: number[]) => Recording}
 */
function withLongerLines(recording, from, changes) {
  const instants = [...new Set(changes)];
  const stride = Math.ceil(instants.length / MOST_NEW_POINTS);
  const times = [...instants.filter((_, place) => (instants.length - 1 - place) % stride === 0), recording.end];
  const replay = new Replay(recording);
  const counts = times.map((time) => {
    replay.moveTo(replay.at(time));
    return {
      pools: replay.poolPhases.map((phases) => phases.slice()),
      pending: replay.pendingByQueue.slice(),
      use: new Map(recording.resources.map((each) => [each, replay.useByQueue(each)])),
      capacity: new Map(recording.resources.map((each) => [each, replay.capacity(each.perNode)])),
    };
  });
  return withCharts(recording, (chart, resource) => {
    const { data, layout } = chart.figure;
    const stacked = times.map(() => 0);
    let peak = 0;
    const traces = data.map((trace) => {
      const { key, role } = trace.meta;
      if (role === "stems" || role === "victims") return trace;
      const names = role in PHASES ? recording.pools : recording.queues.name;
      const members = (chart.keys[key]?.members ?? []).map((name) => names.indexOf(name));
      const total = (/** @type {(member: number) => number} */ of) => members.reduce((sum, each) => sum + of(each), 0);
      const added = counts.map(({ pools, pending, use, capacity }, place) => {
        let value;
        if (role in PHASES) stacked[place] += value = total((pool) => pools[pool][PHASES[role]]);
        else if (role === "pending") value = total((queue) => pending[queue]);
        else if (role === "use" && resource) value = total((queue) => use.get(resource)?.[queue] ?? 0);
        else return (role === "capacity" && resource ? capacity.get(resource) : undefined) ?? trace.y.at(-1) ?? null;
        peak = Math.max(peak, value, stacked[place]);
        return value;
      });
      const kept = trace.x.filter((seconds) => seconds <= from / 1000).length;
      const x = [...trace.x.slice(0, kept), ...times.map((time) => time / 1000)];
      const values = trace.customdata?.slice(0, kept);
      const customdata = values && [...values, ...times.map(() => values[kept - 1])];
      return { ...trace, x, y: [...trace.y.slice(0, kept), ...added], customdata };
    });
    const xaxis = { ...layout.xaxis, range: range(Math.max(layout.xaxis.range[1], recording.end / 1000)) };
    const yaxis = { ...layout.yaxis, range: range(Math.max(layout.yaxis.range[1], peak * HEADROOM)) };
    return { ...chart, figure: { data: traces, layout: { ...layout, xaxis, yaxis } } };
  });
}

/** @type {(top: number) => [number, number]} */
const range = (top) => [0, top];
