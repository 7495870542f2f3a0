/** Fits the charts' keys into the window. What has no room is folded away in whole lines, and is never cut off. */
import { button, write } from "./dom.js";
import { sum } from "./stack.js";

const FEWEST_LINES = 2;

/** The lines of one key, and the button that stands for those that have no room. */
export class Fold {
  /** @type {HTMLElement[]} */
  lines = [];
  /** How many lines have room, counting the button's. */
  #most = Infinity;
  button = button({ class: "fold", "aria-expanded": "false" }, () => this.#toggle());

  /** In lines. */
  get height() {
    return Math.min(this.#most, this.lines.filter((line) => !line.hidden).length);
  }

  /** Of the reasons for waiting, those that hold at the playhead keep their place. */
  update() {
    const listed = this.lines.filter((line) => !line.hidden);
    const isIdle = (/** @type {HTMLElement} */ line) => Number(line.classList.contains("idle"));
    const kept = listed.toSorted((one, other) => isIdle(one) - isIdle(other));
    if (listed.length > this.#most) kept.length = this.#most - 1;
    if (kept.at(-1)?.matches(".reason")) kept.pop();
    for (const line of listed) line.classList.toggle("folded", !kept.includes(line));
    const folded = listed.filter((line) => line.matches(".key.folded")).length;
    this.button.hidden = !folded;
    write(this.button, this.button.ariaExpanded === "true" ? "Show fewer" : `Show ${folded} more`);
  }

  /** @param {number} most */
  limitTo(most) {
    [this.#most, this.button.ariaExpanded] = [most, "false"];
    this.update();
  }

  #toggle() {
    this.button.ariaExpanded = `${this.button.ariaExpanded !== "true"}`;
    this.update();
  }
}

/**
 * First the sentences that explain the charts give way, and then the longest keys.
 * @param {HTMLElement} room
 * @param {{ root: HTMLElement, legend: { fold: Fold } }[]} charts
 * @param {number} most lines that any key may have
 */
export function fitKeys(room, charts, most) {
  const heightOf = (/** @type {Element} */ part) => part.getBoundingClientRect().height;
  const overflows = () => sum([...room.querySelectorAll(".chart, .axis")].map(heightOf)) > heightOf(room) + 1;
  for (const { root, legend } of charts) {
    root.style.flex = "";
    root.classList.remove("tight");
    legend.fold.limitTo(most);
  }
  if (overflows()) for (const { root } of charts) root.classList.add("tight");
  const folds = charts.map(({ legend }) => legend.fold);
  // A lower key gives way sooner, since it mostly repeats the colours of those above it.
  const spare = (/** @type {Fold} */ fold) => fold.height + folds.indexOf(fold);
  while (overflows()) {
    const [longest] = folds
      .filter((fold) => fold.height > FEWEST_LINES)
      .sort((one, other) => spare(other) - spare(one));
    if (!longest) break;
    longest.limitTo(longest.height - 1);
  }
  // A key may gain a line while the run plays, and its chart must stay as it was drawn.
  const heights = charts.map(({ root }) => heightOf(root));
  charts.forEach(({ root }, place) => (root.style.flex = `1 1 ${heights[place]}px`));
}
