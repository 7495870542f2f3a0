/** Gives a chart back what thinning took from it, within a zoom. */
/** @import { Chart, Detail, Key, Recording, Trace } from "./types.d.ts" */
/** @import { Range } from "./axis.js" */
import { firstIndex } from "./replay.js";

/** As in engine/charts/chart.py and preemptions.py, for a zoom that still has more points than pixels. */
const [SPANS, MOST_PINS, CROWDED_SPANS] = [700, 600, 120];
const [HEAD_SIZE, HEADROOM] = [9, 1.13];

/** @typedef {{ trace: Trace, arrays: [string, Detail][] }} Line */

/**
 * Outside the zoom its lines stay as they are, since the legend reads some of them at the playhead.
 * @type {(chart: Chart, recording: Recording, zoom: Range | null) => Chart}
 */
export function inDetail(chart, recording, zoom) {
  if (!zoom) return chart;
  const { data } = chart.figure;
  if (data.some(({ meta }) => meta.crowded)) return withPins(chart, recording, zoom);
  const lines = chart.keys.some(({ counts }) => counts.length)
    ? linesByReason(chart, recording)
    : data.map((trace) => ({ trace, arrays: detailsOf(trace, recording) }));
  // The lines of a stack, and the two edges of a band, have to share their times.
  const groups = Map.groupBy(lines, ({ trace }) => trace.stackgroup ?? trace.legendgroup ?? trace);
  return { ...chart, figure: { ...chart.figure, data: [...groups.values()].flatMap((each) => restored(each, zoom)) } };
}

/** @type {(trace: Trace, recording: Recording) => Line["arrays"]} */
const detailsOf = ({ detail = {} }, { details }) =>
  details.length ? Object.entries(detail).map(([array, number]) => [array, details[number]]) : [];

/** @type {WeakMap<Key, Detail>} */
const countsOverTime = new WeakMap();

/**
 * A reason that holds only between two of the run's readings has no band until it is zoomed in on.
 * @type {(chart: Chart, recording: Recording) => Line[]}
 */
function linesByReason({ figure: { data }, keys }, { events, end }) {
  return keys.flatMap((key, number) => {
    const detail = countsOverTime.get(key) ?? {
      time: [0, ...key.positions.map((position) => events.time[position - 1]), end],
      value: [0, ...key.counts, key.counts.at(-1) ?? 0],
    };
    countsOverTime.set(key, detail);
    const trace = data.find(({ meta }) => meta.key === number) ?? {
      ...data[0],
      y: data[0].y.map(() => 0),
      meta: { key: number, role: "pending" },
      fillcolor: key.colour,
    };
    const lasts =
      data.includes(trace) || detail.value.some((asks, at) => asks && detail.time[at + 1] > detail.time[at]);
    return lasts ? [{ trace, arrays: /** @type {Line["arrays"]} */ ([["y", detail]]) }] : [];
  });
}

/** @type {(lines: Line[], zoom: Range) => Trace[]} */
function restored(lines, [from, until]) {
  const details = lines.flatMap(({ arrays }) => arrays.map(([, detail]) => detail));
  // A real cluster's lines go on beyond their details.
  const to = Math.min(until, details[0]?.time.at(-1) ?? 0);
  if (to <= from) return lines.map(({ trace }) => trace);
  const changes = details.flatMap(({ time }) => time.slice(after(time, from), after(time, to)));
  const times = peaks([...Float64Array.from(new Set([from, ...changes])).sort()], details);
  return lines.map(({ trace, arrays }) => {
    const [head, tail] = [firstIndex(trace.x.length, (at) => trace.x[at] >= from / 1000), after(trace.x, to / 1000)];
    /** @type {(thinned: unknown[], inside: number[]) => unknown[]} */
    const spliced = (thinned, inside) => thinned.slice(0, head).concat(inside, thinned.slice(tail));
    const seconds = times.map((time) => time / 1000);
    const values = arrays.map(([array, detail]) => {
      return [array, spliced(trace[/** @type {"y"} */ (array)], valuesAt(detail, times))];
    });
    return { ...trace, x: spliced(trace.x, seconds), ...Object.fromEntries(values) };
  });
}

/** @type {(rising: number[], time: number) => number} The index of the first that is later. */
const after = (rising, time) => firstIndex(rising.length, (index) => rising[index] > time);

/** @type {(detail: Detail, times: number[]) => number[]} */
function valuesAt({ time, value }, times) {
  let next = after(time, times[0]);
  return times.map((wanted) => {
    while (time[next] <= wanted) next++;
    return value[next - 1];
  });
}

/**
 * Of too many times, each span's last, and those at which the lines add up to most and to least.
 * @type {(times: number[], details: Detail[]) => number[]}
 */
function peaks(times, details) {
  if (times.length <= 3 * SPANS) return times;
  const sums = new Float64Array(times.length);
  for (const detail of details) valuesAt(detail, times).forEach((value, at) => (sums[at] += value));
  const width = (times[times.length - 1] - times[0]) / SPANS;
  const spans = Map.groupBy(times.keys(), (at) => Math.floor((times[at] - times[0]) / width));
  const kept = [...spans.values()].flatMap((span) => [
    span.reduce((most, at) => (sums[at] > sums[most] ? at : most)),
    span.reduce((least, at) => (sums[at] < sums[least] ? at : least)),
    span[span.length - 1],
  ]);
  return [...Int32Array.from(new Set([0, ...kept])).sort()].map((at) => times[at]);
}

/**
 * Preemptions that shared a pin get one for each instant, or for each of the zoom's own spans.
 * @type {(chart: Chart, recording: Recording, zoom: Range) => Chart}
 */
function withPins(chart, { events }, [from, to]) {
  const victims = chart.keys.map(({ positions }) =>
    positions.map((position) => events.time[position - 1]).filter((time) => from <= time && time <= to),
  );
  const isCrowded = victims.reduce((sum, times) => sum + new Set(times).size, 0) > MOST_PINS;
  const span = isCrowded ? (to - from) / CROWDED_SPANS : 1;
  /** @type {Map<number, number>} */
  const heights = new Map();
  const pins = victims.map((times) =>
    [...Map.groupBy(times, (time) => Math.max(Math.floor(time / span) * span, from))].map(([time, { length }]) => {
      const top = (heights.get(time) ?? 0) + length;
      heights.set(time, top);
      return { x: time / 1000, count: length, top };
    }),
  );
  const data = chart.figure.data.map((trace) => {
    const own = pins[trace.meta.key];
    if (trace.meta.role === "stems") {
      const y = own.flatMap(({ count, top }) => [top - count, top, null]);
      return { ...trace, x: own.flatMap(({ x }) => [x, x, x]), y };
    }
    const marker = { ...trace.marker, ...(isCrowded ? {} : { size: HEAD_SIZE }) };
    const [x, y] = [own.map((pin) => pin.x), own.map((pin) => pin.top)];
    return { ...trace, x, y, customdata: own.map((pin) => pin.count), marker };
  });
  const top = Math.max(1, ...heights.values());
  /** @type {[number, number]} */
  const range = [0, top * HEADROOM];
  const yaxis = { ...chart.figure.layout.yaxis, range, tickformat: ",~r", dtick: top < 5 ? 1 : undefined };
  return { ...chart, figure: { data, layout: { ...chart.figure.layout, yaxis } } };
}
