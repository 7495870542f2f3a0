import { button, div, element } from "./dom.js";

/** Panes that share one place. */
export class Tabs {
  #tabs;

  /**
   * @param {Record<string, HTMLElement>} panes by title
   * @param {() => void} switched
   */
  constructor(panes, switched) {
    this.#tabs = Object.entries(panes).map(([title, pane]) => {
      const open = () => {
        this.open(pane);
        switched();
      };
      [pane.role, pane.ariaLabel] = ["tabpanel", title];
      return { pane, tab: button({ role: "tab" }, open, title) };
    });
    const list = element("div", { role: "tablist" }, ...this.#tabs.map(({ tab }) => tab));
    this.root = div("tabs panel", list, ...Object.values(panes));
    this.open(this.#tabs[0].pane);
  }

  /** @param {HTMLElement} chosen */
  open(chosen) {
    for (const { pane, tab } of this.#tabs) [pane.hidden, tab.ariaSelected] = [pane !== chosen, `${pane === chosen}`];
  }
}
