/** Plotly.js comes as data. As a component's script, Streamlit would decode and hash it each time that it is drawn. */

/** @type {Promise<void> | undefined} */
let loading;

/** @param {Uint8Array<ArrayBuffer>} source */
async function load(source) {
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await import(address);
  URL.revokeObjectURL(address);
}

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** @param {{ data: Uint8Array<ArrayBuffer>, setStateValue: (name: "loaded", value: true) => void }} component */
export default async function render({ data, setStateValue }) {
  await (loading ??= load(data));
  // Streamlit sends changes from a timer, and a click that is sent with this one is lost, since only the fragment reruns.
  // So a click that waited for the library goes first, and the charts, which also hold clicks up, are drawn afterwards.
  await nextTask();
  await nextTask();
  setStateValue("loaded", true);
  await nextTask();
  window.dispatchEvent(new Event("plotly-loaded"));
}
