/** Draws one figure with the page's own Plotly.js, as wide as its place. */

/** @typedef {{ data: object[], layout: { height: number, font?: object } }} Figure */

const CONFIG = { displayModeBar: false, showTips: false };

/** @type {WeakMap<Element, ResizeObserver>} Streamlit calls `render` again for new data, with no clean-up between. */
const observers = new WeakMap();

const loaded = new Promise((resolve) => {
  if (window.Plotly) resolve(null);
  else window.addEventListener("plotly-loaded", resolve, { once: true });
});

/** @param {{ parentElement: HTMLElement, data: Figure }} component */
export default function render({ parentElement, data: { data, layout } }) {
  const plot = parentElement.querySelector("div") ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(plot.style, { height: `${layout.height}px`, contain: "inline-size" });
  // It also reports the size that there is now.
  const observer = new ResizeObserver(async () => {
    await loaded;
    const [width, font] = [plot.clientWidth, { family: getComputedStyle(plot).fontFamily, ...layout.font }];
    if (width) await window.Plotly?.react(plot, data, { ...layout, width, font }, CONFIG);
  });
  observers.get(plot)?.disconnect();
  observers.set(plot, observer);
  observer.observe(plot);
  return () => observer.disconnect();
}
