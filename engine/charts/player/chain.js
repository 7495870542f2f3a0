/** @import { Link, Subject } from "./types.d.ts" */
import { button, div, element, span } from "./dom.js";

/** An answer's way through the layers: a row of steps, of which one is spelled out, or all of them. */
export class ChainView {
  root = div("chain");
  /** @type {Link[]} */
  #links = [];
  #current = 0;
  #showsAll = false;
  #linksTo;

  /** @param {(about: Subject[]) => Node | string} linksTo makes the buttons that ask about these */
  constructor(linksTo) {
    this.#linksTo = linksTo;
  }

  /**
   * It opens on the cause.
   * @param {Link[]} links
   */
  load(links) {
    this.#links = links;
    this.#current = links.findIndex((link) => link.is_cause);
    this.#draw();
    return this.root;
  }

  /** @param {string} [pressed] selects the button that keeps the keyboard's focus */
  #draw(pressed) {
    const toggle = () => {
      this.#showsAll = !this.#showsAll;
      this.#draw(".all");
    };
    const all = button({ class: "link all" }, toggle, this.#showsAll ? "One step at a time" : "Read all steps");
    const steps = this.#showsAll ? [] : this.#links.map((link, index) => this.#step(link, index));
    const shown = this.#showsAll ? this.#links : [this.#links[this.#current]];
    this.root.replaceChildren(
      element("div", { class: "steps", role: "group", "aria-label": "Steps through the layers" }, ...steps, all),
      ...shown.map(({ system, text, about, code, is_cause }) => {
        const attributes = { class: `told${is_cause ? " cause" : ""}`, "data-step": code };
        const who = element("b", {}, `${system}${is_cause ? " (the cause)" : ""}: `);
        return element("div", attributes, who, text, this.#linksTo(about));
      }),
    );
    const kept = pressed && this.root.querySelector(pressed);
    if (kept instanceof HTMLElement) kept.focus({ preventScroll: true });
  }

  /** @type {(link: Link, index: number) => HTMLElement} */
  #step({ system, text, is_cause }, index) {
    const open = () => {
      this.#current = index;
      this.#draw('[aria-pressed="true"]');
    };
    const attributes = { class: is_cause ? "cause" : "", title: text, "aria-pressed": `${index === this.#current}` };
    return span("step", button(attributes, open, system));
  }
}
