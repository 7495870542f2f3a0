/** An input sends its text only on Enter or on losing the focus. This sends it on a drop, an Escape or a click. */

const IN_A_MENU = ":--popover-body :--text-input input";
const EDITORS_LIST = '[class*="st-key-input-"] input[role=combobox]';

function commit() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/**
 * A list forgets what was typed into it, so this picks the option that spells it, which may be a new one.
 * @param {Event} event
 */
function pickTyped({ target }) {
  const list = document.activeElement;
  if (!(list instanceof HTMLInputElement && list.matches(EDITORS_LIST) && target instanceof Element)) return;
  if (target.closest("[role=listbox]") || list.closest(":--element")?.contains(target)) return;
  const typed = list.value.trim();
  for (const option of document.querySelectorAll("[role=option]:not([aria-selected=true])"))
    if (option instanceof HTMLElement && [typed, `Add: ${typed}`].includes(option.innerText.trim()))
      return option.click();
}

/** @type {(type: string, listener: (event: Event) => void) => void} Before Streamlit hears of it. */
const listen = (type, listener) => window.addEventListener(type, listener, true);

listen("drop", commit);
listen("change", ({ target }) => target instanceof HTMLInputElement && target.type === "file" && commit());
listen("keydown", (event) => {
  if (event instanceof KeyboardEvent && event.key === "Escape" && document.activeElement?.matches(IN_A_MENU)) commit();
});
listen("pointerdown", pickTyped);

export default function render() {}
