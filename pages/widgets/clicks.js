/**
 * A double click on a button counts once, whatever the first click has put under the pointer. Quick clicks that are
 * meant all count: every one on Undo, and three or more on a button that adds something.
 */

const BUTTONS =
  ":--button, :--submit-button, :--download-button, :--menu-button, :--popover, :--multiselect-tag, .player .act";
const [UNDO, ADD] = [".st-key-undo", '[class*="st-key-repeatable"]'];
const DOUBLE_TAP_MS = 400;
const SAME_SPOT_PIXELS = 4;
/** Someone who keeps on clicking for longer means it. */
const BURST_MS = 700;
const ANSWER_MS = 3000;

/** @type {{ first: MouseEvent, last: MouseEvent, length: number, button: HTMLElement | null } | undefined} */
let burst;
/** @type {HTMLElement[]} Streamlit merges clicks that it has yet to act on, so each waits for the one before. */
const waiting = [];
let [answerTimer, clicksAnswered] = [0, 0];

function sendNext() {
  clearTimeout(answerTimer);
  answerTimer = 0;
  const button = waiting.shift();
  if (!button) return;
  if (!button.isConnected || button.matches(":disabled")) return sendNext();
  answerTimer = setTimeout(sendNext, ANSWER_MS);
  button.click();
}

/**
 * The browser counts the clicks of a mouse, but not the taps on every screen.
 * @param {MouseEvent} click
 * @param {MouseEvent} earlier
 */
function follows(click, earlier) {
  const distance = Math.hypot(click.clientX - earlier.clientX, click.clientY - earlier.clientY);
  return click.detail > 1 || (click.timeStamp - earlier.timeStamp < DOUBLE_TAP_MS && distance < SAME_SPOT_PIXELS);
}

/** @param {MouseEvent} click */
function guard(click) {
  const isByPointer = click.isTrusted && click.detail > 0;
  if (!isByPointer || !(click.target instanceof Element)) return;
  const button = click.target.closest(BUTTONS) && click.target.closest("button");
  if (!burst || !follows(click, burst.last)) burst = { first: click, last: click, length: 0, button };
  burst.last = click;
  const length = ++burst.length;
  const meant = burst.button;
  if (meant?.closest(`${UNDO}, ${ADD}`)) {
    const times = meant.closest(UNDO) || length === 1 || length > 3 ? 1 : length === 3 ? 2 : 0;
    waiting.push(...Array(times).fill(meant));
    if (!answerTimer) sendNext();
  } else if (length === 1 || !(meant || button) || (length > 2 && click.timeStamp - burst.first.timeStamp > BURST_MS)) {
    return;
  }
  click.preventDefault();
  click.stopImmediatePropagation();
}

function endBurst() {
  burst = undefined;
}

/**
 * A finger on a chart scrolls the page. Plotly would take its drag for a zoom.
 * @param {TouchEvent} touch
 */
function letScroll(touch) {
  if (touch.target instanceof Element && touch.target.closest(".js-plotly-plot")) touch.stopPropagation();
}

window.addEventListener("click", guard, true);
window.addEventListener("touchstart", letScroll, { capture: true, passive: true });
for (const typing of ["keydown", "beforeinput"]) window.addEventListener(typing, endBurst, true);

/** @param {{ data: { answered: number } }} component how many clicks the server has acted on */
export default function render({ data }) {
  if (data.answered !== clicksAnswered) sendNext();
  clicksAnswered = data.answered;
}
