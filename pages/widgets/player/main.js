/** @import { Component } from "./types.d.ts" */
import { Player } from "./player.js";
import { unpack } from "./replay.js";

/** One player outlives reruns and visits to other pages, and with it the playhead, the zoom and the filter. */
const player = new Player();

/** @type {Promise<unknown>} Each update waits for the one before, and the first for Plotly.js. */
let updating = new Promise((resolve) => {
  if (window.Plotly) resolve(null);
  else window.addEventListener("plotly-loaded", resolve, { once: true });
});
let digest = "";

/** @param {Component} component */
async function update(component) {
  const { recording, cue } = component.data;
  const changed = recording.digest === digest ? null : await unpack(recording.packed);
  digest = recording.digest;
  player.attach(component);
  player.load(changed, cue);
}

/**
 * Streamlit calls this whenever the data or the theme changes, and what it returns when the page is left.
 * @param {Component} component
 */
export default async function render(component) {
  const updated = updating.then(() => update(component));
  updating = updated.catch(() => null); // Streamlit shows the error; later updates still get their turn.
  await updated;
  return () => {
    if (!player.root.isConnected) player.pause();
  };
}
