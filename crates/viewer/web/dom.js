// Making elements. Text only ever becomes text nodes, so users' words cannot turn into markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or the class alone
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, children);
  return element;
}

/** @type {(parent: Element, children: Child[]) => void} */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Node[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function typedById(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no element "${id}"`);
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => typedById(id, HTMLElement);

/** @type {(id: string, action: () => void) => void} */
export const onClick = (id, action) => byId(id).addEventListener("click", action);

/** @type {(element: Node, text: string) => void} */
export function setText(element, text) {
  // Changing a text node is cheaper than replacing it.
  const node = element.firstChild ?? element;
  if (node.textContent !== text) node.textContent = text;
}

/** @type {(text: string, action: () => void) => HTMLElement} */
export const link = (text, action) => el("button", { className: "link", onclick: action }, text);

/** @type {(text: string, checked: boolean, change: (checked: boolean) => void) => HTMLElement} */
export function checkbox(text, checked, change) {
  const input = el("input", { type: "checkbox", checked, onchange: () => change(input.checked) });
  return el("label", "chip", input, el("span", {}, text));
}

/** @type {(canvas: HTMLCanvasElement) => Context} */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}
