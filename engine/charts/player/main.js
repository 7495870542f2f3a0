/** @import { Component, Head } from "./types.d.ts" */
import { LivePlayer } from "./live.js";
import { Player } from "./player.js";
import { unpack } from "./replay.js";

/**
 * A player outlives reruns and visits to other pages, and with it the playhead, the zoom and the filter. The Simulate
 * page and the projector have one each.
 * @type {Map<boolean, { player: Player, digest: string }>}
 */
const players = new Map();

/** @type {LivePlayer | undefined} */
let live;

/** @type {Promise<unknown>} Each update waits for the one before, and the first for Plotly.js. */
let updating = new Promise((resolve) => {
  if (window.Plotly) resolve(null);
  else window.addEventListener("plotly-loaded", resolve, { once: true });
});

/** @param {Component} component */
async function update(component) {
  const newline = component.data.indexOf("\n".charCodeAt(0));
  /** @type {Head} */
  const { digest, cue, projection, observed } = JSON.parse(
    new TextDecoder().decode(component.data.subarray(0, newline)),
  );
  if (observed) {
    (live ??= new LivePlayer()).open(component, observed);
    return live;
  }
  const projected = Boolean(projection);
  const kept = players.get(projected) ?? { player: new Player(projected), digest: "" };
  players.set(projected, kept);
  const changed = digest === kept.digest ? null : await unpack(component.data.subarray(newline + 1));
  kept.digest = digest;
  kept.player.attach(component.parentElement, component);
  kept.player.load(changed, digest, cue);
  if (projection) kept.player.project(projection);
  return kept.player;
}

/**
 * Streamlit calls this whenever the data or the theme changes, and what it returns when the page is left.
 * @param {Component} component
 */
export default async function render(component) {
  const updated = updating.then(() => update(component));
  updating = updated.catch(() => null); // Streamlit shows the error; later updates still get their turn.
  const player = await updated;
  return () => {
    if (!player.root.isConnected) player.pause();
  };
}
