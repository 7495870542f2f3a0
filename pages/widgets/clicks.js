const BUTTONS = ".stButton, .stFormSubmitButton, .stDownloadButton, .stMenuButton, .stPopover, [data-tag], .player .act";
const MAY_REPEAT = '.st-key-undo, [class*="st-key-repeatable"]';
const TOO_SOON_MS = 200;
const SAME_SPOT_PIXELS = 4;
const BURST_MS = 700;

/** @type {{ click: MouseEvent, onButton: boolean } | undefined} */
let accepted;

/**
 * The browser counts the clicks of a burst. Someone who keeps on clicking after the second means it.
 * @param {MouseEvent} click
 * @param {MouseEvent} earlier
 */
function repeats(click, earlier) {
  const gap = click.timeStamp - earlier.timeStamp;
  if (click.detail > 1) return click.detail === 2 || gap < BURST_MS;
  const distance = Math.hypot(click.clientX - earlier.clientX, click.clientY - earlier.clientY);
  return gap < TOO_SOON_MS && distance < SAME_SPOT_PIXELS; // A double tap is not counted.
}

/** @param {MouseEvent} click */
function guard(click) {
  const isByPointer = click.isTrusted && click.detail > 0;
  if (!isByPointer || !(click.target instanceof Element)) return;
  const button = click.target.closest("button");
  const onButton = Boolean(button?.closest(BUTTONS) && !button.closest(MAY_REPEAT));
  if (accepted && (onButton || accepted.onButton) && repeats(click, accepted.click)) {
    click.preventDefault();
    click.stopImmediatePropagation();
  } else {
    accepted = { click, onButton };
  }
}

/** A double click on a button counts once, whatever the first click has put under the pointer. */
export default function listen() {
  window.addEventListener("click", guard, true);
  return () => window.removeEventListener("click", guard, true);
}
