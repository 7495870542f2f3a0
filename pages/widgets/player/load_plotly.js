/** Plotly.js comes as data. As a component's script, Streamlit would decode and hash it each time that it is drawn. */

/** @type {Promise<void> | undefined} */
let loading;

/** @param {Uint8Array<ArrayBuffer>} source */
async function load(source) {
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await import(address);
  URL.revokeObjectURL(address);
  window.dispatchEvent(new Event("plotly-loaded"));
}

/** @param {{ data: Uint8Array<ArrayBuffer>, setStateValue: (name: "loaded", value: true) => void }} component */
export default async function render({ data, setStateValue }) {
  await (loading ??= load(data));
  setStateValue("loaded", true);
}
