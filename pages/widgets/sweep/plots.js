const CONFIG = { displayModeBar: false, showTips: false, responsive: true };

const loaded = new Promise((resolve) => {
  if (window.Plotly) resolve(null);
  else window.addEventListener("plotly-loaded", resolve, { once: true });
});

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Streamlit calls this whenever the data changes. The charts are drawn again in place, and keep their zoom. */
export default async function render({ parentElement, data, setTriggerValue }) {
  await loaded;
  const root = parentElement.querySelector(".sweep-plots") ?? parentElement.appendChild(element("div", "sweep-plots"));
  while (root.children.length > data.length) {
    window.Plotly.purge(root.lastElementChild.lastElementChild);
    root.lastElementChild.remove();
  }
  while (root.children.length < data.length) {
    root.append(element("figure", "", element("figcaption", ""), element("div", "sweep-plot")));
  }
  for (const [index, [title, figure]] of data.entries()) {
    const [caption, plot] = root.children[index].children;
    caption.textContent = title;
    const uirevision = `${figure.layout.xaxis.title.text}/${figure.layout.yaxis.title.text}`;
    
    await window.Plotly.react(plot, figure.data, { ...figure.layout, uirevision }, CONFIG);
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", ({ points: [point] }) => {
      if (Number.isInteger(point.customdata)) setTriggerValue("point", { number: point.customdata });
    });
  }
}
