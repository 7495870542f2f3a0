/**
 * Gives the Back button one step for each thing that a visitor does. Streamlit adds more: it changes the query and the
 * page in separate steps, and takes the parameters that address.js keeps for a change of the query.
 *
 * It also announces every change of the address, which the browser does not.
 */

const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];

/** @type {string[]} */
let ignored = [];
let mayAddStep = false;

/** @param {string | URL} address */
function placeOf(address) {
  const url = new URL(address, location.href);
  for (const name of ignored) url.searchParams.delete(name);
  url.searchParams.sort();
  return url.href;
}

const announce = () => window.dispatchEvent(new Event("address-changed"));

history.pushState = (state, unused, address) => {
  const addsStep = mayAddStep && placeOf(address ?? location.href) !== placeOf(location.href);
  if (addsStep) mayAddStep = false;
  (addsStep ? push : replace)(state, unused, address);
  announce();
};
history.replaceState = (state, unused, address) => {
  replace(state, unused, address);
  announce();
};
window.addEventListener("popstate", announce);
for (const input of ["click", "keydown", "change", "drop"]) {
  const allowStep = (/** @type {Event} */ event) => {
    if (!(event instanceof MouseEvent && event.detail === 2)) mayAddStep = true;
  };
  window.addEventListener(input, allowStep, true);
}

/** @param {{ data: { ignored: string[] } }} component */
export default function render({ data }) {
  ignored = data.ignored;
}
