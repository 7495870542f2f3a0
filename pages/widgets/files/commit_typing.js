/** @param {Event} event */
function commit(event) {
  const isFile = event.type === "drop" || (event.target instanceof HTMLInputElement && event.target.type === "file");
  if (isFile && document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** An input sends its text when it is left, and dropping a file redraws the page without leaving it. */
export default function listen() {
  const types = ["drop", "change"];
  for (const type of types) window.addEventListener(type, commit, true);
  return () => types.forEach((type) => window.removeEventListener(type, commit, true));
}
