/** Making and updating elements. Text only ever goes in as text, so no name can become markup. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @type {(className: string, ...children: (Node | string)[]) => HTMLDivElement} */
export const div = (className, ...children) => element("div", { class: className }, ...children);

/** @type {(className: string, ...children: (Node | string)[]) => HTMLSpanElement} */
export const span = (className, ...children) => element("span", { class: className }, ...children);

/** @type {(attributes: Record<string, string>, click: (event: MouseEvent) => void, ...children: (Node | string)[]) => HTMLButtonElement} */
export function button(attributes, click, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", click);
  return made;
}

/**
 * The second click of a double click does nothing, even if the first has put this button under the pointer.
 * @type {typeof button}
 */
export const singleClickButton = (attributes, click, ...children) =>
  button(attributes, (event) => event.detail < 2 && click(event), ...children);

/** @type {(colour: string, shape?: string) => HTMLSpanElement} */
export function swatch(colour, shape = "") {
  const made = span(`swatch ${shape}`);
  made.style.color = colour;
  return made;
}

/**
 * Leaves unchanged text alone, which spares the browser a layout on most frames.
 * @type {(target: HTMLElement, text: string) => void}
 */
export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Leaves in place the children that stay, so that they keep the keyboard's focus and a click that has begun.
 * @type {(parent: HTMLElement, children: (Node | string)[]) => void}
 */
export function setChildren(parent, children) {
  for (const old of [...parent.childNodes]) if (!children.includes(old)) old.remove();
  children.forEach((child, place) => {
    const there = parent.childNodes[place] ?? null;
    if (child !== there) parent.insertBefore(typeof child === "string" ? new Text(child) : child, there);
  });
}

/**
 * Replaces a menu's options, each a value and its label, and keeps its choice if that is still among them.
 * @type {(menu: HTMLSelectElement, options: string[][], chosen: string, otherwise: string) => void}
 */
export function offer(menu, options, chosen, otherwise) {
  // An open menu would close.
  if ([...menu.options].map(({ value, text }) => [value, text]).join() !== options.join())
    menu.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  menu.value = options.some(([value]) => value === chosen) ? chosen : otherwise;
}

const ICONS = {
  play: "M4.5 2.5v11l9-5.5z",
  pause: "M3.5 2.5h3v11h-3zM9.5 2.5h3v11h-3z",
  reset: "M2.5 3h2v10h-2zM13.5 3v10L5.5 8z",
  back: "M10 2.6l1.4 1.4-4 4 4 4-1.4 1.4L4.6 8z",
  forward: "M6 2.6L4.6 4l4 4-4 4L6 13.4 11.4 8z",
  jump: "M11.5 3h2v10h-2zM2.5 3v10l8-5z",
  more: "M1 6.5h3v3H1zM6.5 6.5h3v3h-3zM12 6.5h3v3h-3z",
  act: "M9.5 1L3 9.2h4L6.2 15 13 6.5H8.8z",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(namespace, "svg");
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return picture;
}

/** @typedef {Pick<MouseEvent, "clientX" | "clientY" | "offsetX" | "offsetY">} Spot */

/** One box of details that follows the pointer. */
export class Tooltip {
  root = div("tooltip");

  constructor() {
    this.hide();
  }

  /** @type {(pointer: Spot, heading: string, rows: (Node | string)[][]) => void} */
  show(pointer, heading, rows) {
    this.root.replaceChildren(element("b", {}, heading), ...rows.map((cells) => div("line", ...cells)));
    this.root.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.root;
    const left = pointer.clientX + 16 + width < innerWidth ? pointer.clientX + 16 : pointer.clientX - 16 - width;
    const top = Math.min(pointer.clientY + 12, innerHeight - height - 8);
    this.root.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
  }

  hide() {
    this.root.hidden = true;
  }
}
