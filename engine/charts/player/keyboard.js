/** @import { Player } from "./player.js" */

const TYPING = "textarea, [contenteditable], input:not([type=range], [type=checkbox], [type=radio])";
const OVERLAYS = "[role=dialog], [role=menu], [role=listbox]";
const PRESSABLE = "button, a, select, summary, input:not([type=range])";
const SLIDERS = "[role=slider], [type=range]:not(.scrubber *)";

/**
 * Space plays and the arrows step, except where the keys already mean something: in a field, a dialog or a slider
 * of the page, and on a control that was reached with Tab. One that was merely clicked does not keep them.
 * @param {Player} player
 */
export function listenToKeys(player) {
  let tabbing = false;
  document.addEventListener("pointerdown", () => (tabbing = false), true);

  /** @param {KeyboardEvent} event */
  function take(event) {
    const { key, target } = event;
    tabbing ||= key === "Tab";
    if (![" ", "ArrowLeft", "ArrowRight"].includes(key) || event.altKey || event.ctrlKey || event.metaKey) return false;
    if (!player.root.isConnected || !(target instanceof Element)) return false;
    if (target.closest(`${TYPING}, ${OVERLAYS}`)) return false;
    const owned =
      key === " " ? tabbing && target.matches(PRESSABLE) : target.matches(tabbing ? `${SLIDERS}, select` : SLIDERS);
    if (owned) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  document.addEventListener("keyup", take, true);
  document.addEventListener(
    "keydown",
    (event) => {
      if (!take(event)) return;
      if (event.key !== " ") player.step(event.key === "ArrowLeft" ? -1 : 1, event.shiftKey);
      else if (!event.repeat) player.togglePlay();
    },
    true,
  );
}
