let place = "";
let isTabbing = false;
document.addEventListener("keydown", ({ key }) => (isTabbing ||= key === "Tab"), true);
document.addEventListener("pointerdown", () => (isTabbing = false), true);

/**
 * Leads the reader to a stop's new words. On a small screen the last stop may have been read far down the page, and the
 * button that the keyboard was on may have gone with it.
 * @param {{ data: { place: string } }} component
 */
export default function render({ data }) {
  const words = document.querySelector(".st-key-lesson-text, .st-key-lesson-ending");
  const isNew = place && place !== data.place;
  place = data.place;
  if (isNew) document.querySelector(":--page")?.scrollIntoView({ block: "start" });
  if (!(words instanceof HTMLElement)) return;
  words.ariaLive = "polite";
  if (!isNew || !isTabbing) return;
  words.tabIndex = -1;
  words.focus({ preventScroll: true });
}
