/**
 * @typedef {{ data: object[], layout: Record<"xaxis" | "yaxis", { title: { text: string } }> }} Figure
 * @typedef {HTMLElement & {
 *   on(name: "plotly_click", listener: (click: { points: { customdata?: unknown }[] }) => void): void,
 *   removeAllListeners(name: string): void,
 * }} Plot
 * @typedef {{
 *   parentElement: HTMLElement,
 *   data: [string, Figure][],
 *   setTriggerValue(name: "point", value: { number: number }): void,
 * }} Component
 */

const CONFIG = { displayModeBar: false, showTips: false, responsive: true };

const loaded = new Promise((resolve) => {
  if (window.Plotly) resolve(null);
  else window.addEventListener("plotly-loaded", resolve, { once: true });
});

/**
 * @param {string} tag
 * @param {string} className
 * @param {HTMLElement[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Streamlit calls this whenever the data changes. The charts are drawn again in place, and keep their zoom.
 * @param {Component} component
 */
export default async function render({ parentElement, data, setTriggerValue }) {
  await loaded;
  const root = parentElement.querySelector(".sweep-plots") ?? parentElement.appendChild(element("div", "sweep-plots"));
  for (const spare of [...root.children].slice(data.length)) {
    window.Plotly?.purge(/** @type {Plot} */ (spare.lastElementChild));
    spare.remove();
  }
  while (root.children.length < data.length) {
    root.append(element("figure", "", element("figcaption", ""), element("div", "sweep-plot")));
  }
  for (const [index, [title, figure]] of data.entries()) {
    const [caption, plot] = /** @type {[HTMLElement, Plot]} */ ([...root.children[index].children]);
    caption.textContent = title;
    const uirevision = `${figure.layout.xaxis.title.text}/${figure.layout.yaxis.title.text}`;

    await window.Plotly?.react(plot, figure.data, { ...figure.layout, uirevision }, CONFIG);
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", ({ points: [point] }) => {
      if (typeof point.customdata === "number") setTriggerValue("point", { number: point.customdata });
    });
  }
}
