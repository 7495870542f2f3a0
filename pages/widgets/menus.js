const MENU = ":--popover-body";
const OPENER = ":--popover-button[aria-expanded=true]";
const CONTROLS = "button, a[href], input, select, textarea, summary";

/** @param {KeyboardEvent} event */
function steer(event) {
  if (event.key !== "Tab") return;
  const [menu, opener] = [document.querySelector(MENU), document.querySelector(OPENER)];
  if (!menu || !(opener instanceof HTMLElement)) return;
  const stops = [...menu.querySelectorAll(CONTROLS)]
    .filter((each) => each instanceof HTMLElement)
    .filter((each) => each.tabIndex >= 0 && !each.matches(":disabled") && each.checkVisibility());
  const [first, last] = event.shiftKey ? [stops.at(-1), stops[0]] : [stops[0], stops.at(-1)];
  const next = event.target === opener ? first : event.target === last ? opener : undefined;
  if (!next) return;
  next.focus();
  event.preventDefault();
}

/** Streamlit puts an open menu at the end of the page. This leads Tab from its button into it, and back. */
export default function listen() {
  document.addEventListener("keydown", steer);
  return () => document.removeEventListener("keydown", steer);
}
