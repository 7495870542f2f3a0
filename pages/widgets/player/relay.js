/**
 * A component with nothing to show. It hands the server's replies, and the means to ask, to server.js.
 * @param {import("../../../engine/charts/player/types.d.ts").Relay} component
 */
export default function render(component) {
  window.scalescopeRelay = component;
  window.dispatchEvent(new Event("relay-updated"));
}
