/** @import { Kind } from "./types.d.ts" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, offer, singleClickButton, span, write } from "./dom.js";
import { amount, clock } from "./format.js";
import { firstIndex } from "./replay.js";

/** @type {[Kind | "", string][]} */
const FILTERS = [
  ["", "All kinds"],
  ["scaling", "Scaling"],
  ["preemption", "Preemptions"],
  ["arrival", "Arrivals"],
  ["admission", "Admissions"],
  ["placement", "Placements"],
  ["reservation", "Reservations"],
  ["ending", "Endings"],
  ["action", "Actions"],
  ["note", "Notes"],
];
/** Only so many entries on each side of the playhead are on the page, however long the feed is. */
const [REACH_PLAYING, REACH_AT_REST, REACH_MORE] = [12, 40, 200];
const REDRAW_INTERVAL = 300;

/** @type {Kind[]} */
const DECISIONS = ["admission", "placement", "reservation", "preemption", "scaling"];

/** @type {(replay: Replay, entry: number) => boolean} */
export const isDecision = (replay, entry) => DECISIONS.includes(replay.recording.feed.kind[entry]);

/**
 * For an entry that the playhead stands inside: how far in.
 * @type {(replay: Replay, entry: number) => string}
 */
export function progress({ entries: { happened, size } }, entry) {
  const partly = happened[entry] && happened[entry] < size[entry];
  return partly ? ` (${amount(happened[entry])} of ${amount(size[entry])} so far)` : "";
}

/** The entries around the playhead, oldest first. Those to come are faint, and a click goes to any. */
export class Feed {
  #kind = element("select", { "aria-label": "Kind of event" });
  #search = element("input", { type: "search", placeholder: "Job, pool, any word…", "aria-label": "Filter events" });
  #list = element("div", { class: "entries", role: "group", "aria-label": "Events" });
  root = div("feed panel", div("heading", this.#kind, this.#search), this.#list);
  #player;
  /** @type {number[] | null} The entries that pass the filter; null when they have to be found again. */
  #matches = null;
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** @type {Map<string | null, string>} */
  #colours = new Map();
  #drawn = { position: -1, playing: false, at: 0 };

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
    offer(this.#kind, FILTERS, "", "");
    for (const filter of [this.#kind, this.#search]) {
      filter.addEventListener("input", () => {
        this.#matches = null;
        player.refresh();
      });
    }
    this.#list.addEventListener("keydown", (event) => {
      if (!["ArrowUp", "ArrowDown"].includes(event.key) || !(event.target instanceof Element)) return;
      const next = event.key === "ArrowUp" ? event.target.previousElementSibling : event.target.nextElementSibling;
      if (next instanceof HTMLElement) next.focus();
      event.preventDefault();
    });
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load({ recording: { queues } }, resetsView) {
    if (resetsView) this.#kind.value = this.#search.value = "";
    this.#colours = new Map(queues.name.map((name, queue) => [name, queues.colour[queue]]));
    this.#matches = null;
    this.#rows.clear();
  }

  /** A list that was resized, or taken off the page, has to be scrolled to the playhead again. */
  forget() {
    this.#drawn = { position: -1, playing: false, at: 0 };
  }

  /** @type {(replay: Replay, playing: boolean) => void} */
  show(replay, playing) {
    const [drawn, now] = [this.#drawn, performance.now()];
    const same = drawn.position === replay.position || (playing && now - drawn.at < REDRAW_INTERVAL);
    if (this.#matches && same && drawn.playing === playing) return;
    this.#drawn = { position: replay.position, playing, at: now };
    const matches = (this.#matches ??= this.#filter(replay));
    const begun = replay.entriesBegun;
    const split = firstIndex(matches.length, (index) => matches[index] >= begun);
    const reach = playing ? REACH_PLAYING : REACH_AT_REST;
    this.#draw(replay, matches, split - reach, split + reach);
    const row = this.#rows.get(replay.latestEntry) ?? this.#rows.get(matches[split - 1]);
    this.#list.scrollTop = row ? row.offsetTop + row.offsetHeight - 0.75 * this.#list.clientHeight : 0;
  }

  /** @param {Replay} replay */
  #filter(replay) {
    const { feed } = replay.recording;
    const [kind, words] = [this.#kind.value, this.#search.value.toLowerCase().split(" ").filter(Boolean)];
    return [...feed.text.keys()].filter((entry) => {
      if ((kind && feed.kind[entry] !== kind) || !replay.shows(entry)) return false;
      const text = words.length ? `${feed.text[entry]} ${feed.queue[entry] ?? ""}`.toLowerCase() : "";
      return words.every((word) => text.includes(word));
    });
  }

  /** @type {(replay: Replay, matches: number[], from: number, to: number) => void} */
  #draw(replay, matches, from, to) {
    const latest = replay.latestEntry;
    const shown = matches.slice(Math.max(from, 0), to);
    const focused = document.activeElement;
    this.#rows = new Map(shown.map((entry) => [entry, this.#rows.get(entry) ?? this.#row(replay, entry)]));
    for (const [entry, row] of this.#rows) {
      row.classList.toggle("ahead", !replay.entries.happened[entry]);
      row.classList.toggle("latest", entry === latest);
      row.tabIndex = entry === (this.#rows.has(latest) ? latest : shown[0]) ? 0 : -1;
      write(/** @type {HTMLElement} */ (row.querySelector(".progress")), progress(replay, entry));
    }
    const earlier = () => {
      const height = this.#list.scrollHeight - this.#list.scrollTop;
      this.#draw(replay, matches, from - REACH_MORE, to);
      this.#list.scrollTop = this.#list.scrollHeight - height;
    };
    const later = () => this.#draw(replay, matches, from, to + REACH_MORE);
    const why = singleClickButton({ class: "ask-why" }, () => this.#player.askAboutEntry(latest), "Why this?");
    const offersWhy = !this.#drawn.playing && isDecision(replay, latest);
    const { partial, lacks } = replay.recording;
    const awaited = partial ? "Events are listed once the run is over." : "Listing the events…";
    const empty = lacks.includes("feed") ? awaited : "Nothing happens in this run.";
    const none = replay.recording.feed.text.length ? "No event matches the filter." : empty;
    this.#list.replaceChildren(
      from > 0 ? button({ class: "more" }, earlier, `${amount(from)} earlier`) : "",
      ...[...this.#rows].flatMap(([entry, row]) => (entry === latest && offersWhy ? [row, why] : [row])),
      to < matches.length ? button({ class: "more" }, later, `${amount(matches.length - to)} later`) : "",
      matches.length ? "" : div("none", none),
    );
    if (focused instanceof HTMLElement && this.#list.contains(focused)) focused.focus({ preventScroll: true });
  }

  /** @type {(replay: Replay, entry: number) => HTMLElement} */
  #row(replay, entry) {
    const { kind, text, queue } = replay.recording.feed;
    const [, what, why] = /** @type {string[]} */ (
      /^((?:Ray cluster \S+: )?.*?)((?::|\. The first:) .*)?$/s.exec(text[entry])
    );
    const row = singleClickButton(
      { class: "entry", "data-kind": kind[entry] },
      () => this.#player.seekEntry(entry),
      span("time", clock(replay.timeOf(entry))),
      span("text", span("what", what), span("why", why ?? ""), span("progress")),
    );
    row.style.setProperty("--queue", this.#colours.get(queue[entry]) ?? "var(--line)");
    return row;
  }
}
