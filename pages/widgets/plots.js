/** Draws one figure with the page's own Plotly.js, as wide as its place. */

/** @typedef {{ data: object[], layout: { height: number } }} Figure */

const CONFIG = { displayModeBar: false, showTips: false };

const loaded = new Promise((resolve) => {
  if (window.Plotly) resolve(null);
  else window.addEventListener("plotly-loaded", resolve, { once: true });
});

/** @param {{ parentElement: HTMLElement, data: Figure }} component */
export default function render({ parentElement, data: { data, layout } }) {
  const found = parentElement.querySelector("div");
  const plot = found ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(plot.style, { height: `${layout.height}px`, overflow: "hidden", contain: "inline-size" });
  const draw = async () => {
    await loaded;
    if (plot.clientWidth) await window.Plotly?.react(plot, data, { ...layout, width: plot.clientWidth }, CONFIG);
  };
  sizes.get(plot)?.disconnect();
  const size = new ResizeObserver(draw); // It also reports the size that there is now.
  sizes.set(plot, size);
  size.observe(plot);
  return () => size.disconnect();
}

/** @type {WeakMap<Element, ResizeObserver>} Streamlit calls `render` again for new data, with no clean-up between. */
const sizes = new WeakMap();
