/** @import { Kind } from "./types.d.ts" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { button, div, span, write } from "./dom.js";
import { isDecision, progress } from "./feed.js";
import { clock } from "./format.js";

/** While playing, a caption stays so long that it can be read, unless that leaves it this share of the run behind. */
const [READING_TIME, FURTHEST_BEHIND] = [1500, 0.05];
const MOST_ENTRIES_SEARCHED = 5000;
const OPENING =
  "Press Play to watch the run unfold. The charts already show all of it: click one to go to that moment.";

/** @type {Record<Kind, number>} */
const INTEREST = {
  action: 6,
  preemption: 5,
  scaling: 4,
  arrival: 3,
  admission: 3,
  note: 2,
  placement: 1,
  reservation: 1,
  ending: 1,
  start: 0,
};

/** One sentence on what is happening at the playhead. */
export class Caption {
  #time = span("time");
  #text = span("text");
  #shownAt = -Infinity;
  #entry = -1;
  /** What was last fitted, and into what width. */
  #fitted = "";
  #why;

  /** @param {Player} player */
  constructor(player) {
    const attributes = { class: "ask-why", "aria-label": "Why this event?" };
    this.#why = button(attributes, () => player.askAboutEntry(this.#entry), "Why?");
    this.root = div("caption", this.#time, this.#text, this.#why);
  }

  load() {
    [this.#shownAt, this.#entry] = [-Infinity, -1];
  }

  /**
   * @param {Replay} replay
   * @param {number} rate of play, or 0 at rest
   * @param {boolean} onDecision
   */
  show(replay, rate, onDecision) {
    const now = performance.now();
    const { feed, closing, end } = replay.recording;
    const ended = replay.atEnd && !onDecision;
    const stretch = rate ? Math.min(rate * READING_TIME, end * FURTHEST_BEHIND) : end / 100;
    let entry = onDecision ? replay.latestEntry : mostNotable(replay, stretch);
    const beingRead = rate && (now - this.#shownAt) * rate < stretch;
    if (beingRead && INTEREST[feed.kind[entry]] <= INTEREST[feed.kind[this.#entry]]) return;
    if ((replay.atStart && !rate) || (ended && !(feed.kind[entry] === "action" && replay.timeOf(entry) === end)))
      entry = -1;
    if (!rate) this.#shownAt = -Infinity;
    else if (entry !== this.#entry && feed.kind[entry] !== "start") this.#shownAt = now;
    this.#entry = entry;
    const idle =
      replay.focus && !replay.atStart ? `Nothing has happened in Ray cluster ${replay.focus.name} yet.` : OPENING;
    write(this.#time, entry < 0 ? "" : clock(replay.timeOf(entry)));
    this.#why.hidden = !isDecision(replay, entry);
    this.root.dataset.kind = feed.kind[entry] ?? "";
    if (entry < 0) this.#fit([ended ? closing : idle], "");
    else this.#fit(feed.text[entry].split(/(?<=\.) /), progress(replay, entry));
  }

  /**
   * The charts would jump if the caption changed its height. So a long text gets smaller type and then loses its last
   * parts, and the caption grows only for a first part that is still too long.
   * @type {(parts: string[], ending: string) => void}
   */
  #fit(parts, ending) {
    const whole = parts.join(" ") + ending;
    const fitted = `${this.root.clientWidth} ${whole}`;
    if (fitted === this.#fitted) return;
    [this.#fitted, this.#text.title] = [fitted, whole];
    const overflows = () => this.root.offsetHeight > parseFloat(getComputedStyle(this.root).minHeight);
    write(this.#text, whole);
    this.root.classList.remove("small");
    this.root.classList.toggle("small", overflows());
    for (let kept = parts.length - 1; kept > 0 && overflows(); kept--)
      write(this.#text, parts.slice(0, kept).join(" ") + ending);
  }
}

/**
 * The most notable entry of the last stretch of time, or else of the last instant at which anything happened.
 * @type {(replay: Replay, stretch: number) => number}
 */
function mostNotable(replay, stretch) {
  let latest = replay.entriesBegun - 1;
  while (latest >= 0 && !replay.shows(latest)) latest--;
  if (latest < 0) return -1;
  const since = Math.min(replay.time - stretch, replay.timeOf(latest));
  const interest = (/** @type {number} */ entry) => INTEREST[replay.recording.feed.kind[entry]];
  let best = latest;
  for (let entry = latest; entry >= Math.max(latest - MOST_ENTRIES_SEARCHED, 0); entry--) {
    if (replay.timeOf(entry) < since) break;
    if (replay.shows(entry) && interest(entry) > interest(best)) best = entry;
  }
  return best;
}
