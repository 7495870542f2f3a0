/** Times and amounts for reading. */

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** @type {[number, string][]} */
const UNITS = [
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "m"],
  [SECOND, "s"],
];

/** The lengths of time that people count in. */
export const ROUND_TIMES = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000].map((count) => count * DAY),
];

/** @type {(atLeast: number) => number} */
export const roundTime = (atLeast) => ROUND_TIMES.find((time) => time >= atLeast) ?? 1000 * DAY;

/**
 * A time in its two largest units, as `format_clock` writes it (`45s`, `2m30s`, `1h05m`), with further units where
 * times that are `apart` would otherwise read the same.
 * @param {number} time in milliseconds
 */
export function clock(time, apart = Infinity) {
  const first = UNITS.findIndex(([size]) => time >= size);
  const decimals = apart < SECOND ? Math.ceil(3 - Math.log10(apart)) : 0;
  if (time < MINUTE) {
    const places = Math.max(decimals, time < 10 * SECOND ? 2 : 0);
    return `${places ? Number((time / SECOND).toFixed(places)) : Math.floor(time / SECOND)}s`;
  }
  let [text, rest] = ["", Math.floor(time)];
  for (const [index, [size, letter]] of UNITS.slice(first).entries()) {
    const fraction = size === SECOND && decimals ? ((rest % size) / size).toFixed(3).slice(1, 2 + decimals) : "";
    text += `${String(Math.floor(rest / size)).padStart(index ? 2 : 1, "0")}${fraction}${letter}`;
    rest %= size;
    if (index && size <= apart) break;
  }
  return text;
}

/**
 * A round length of time, without the zeros: `5m`, `1h30m`.
 * @param {number} time
 */
export const length = (time) => clock(time).replace(/(?<=[dhm])00[hms]$/, "");

/** @type {(time: number) => number} Rounded down to whole seconds. */
export const inSeconds = (time) => Math.max(time - (time % SECOND), 0);

const ROUGH = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 0 });
const FINE = new Intl.NumberFormat("en-GB", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const CENTS = new Intl.NumberFormat("en-GB", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @type {(value: number) => string} */
export const amount = (value) => (value >= 100 ? ROUGH : FINE).format(value < 1e-9 ? 0 : value);

/** @type {(value: number) => string} */
export const money = (value) => `$${(value >= 100_000 ? COMPACT : value >= 1000 ? ROUGH : CENTS).format(value)}`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
