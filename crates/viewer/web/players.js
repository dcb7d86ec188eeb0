// Telling players apart. Each has a shape as well as a colour, so colour is never the only sign.

import { el, svg } from "#dom";

// The first four are two dark and two light, and in each pair one is bluish and one yellowish, so
// they stay apart for people who confuse red and green.
const COLOURS = ["#3d9eff", "#ff6d24", "#f7ea48", "#ffa3d7", "#2fd6a3", "#f4f4f4", "#8f8cff"];

// A circle, a diamond, a square and a hexagon, of about the same byId and radius 1.
const OUTLINES = [
  "M-1 0A1 1 0 0 1 1 0A1 1 0 0 1-1 0Z",
  "M0-1.2 1.2 0 0 1.2-1.2 0Z",
  "M-.86-.86H.86V.86H-.86Z",
  "M0-1.1.95-.55V.55L0 1.1-.95.55V-.55Z",
];
const SHAPES = OUTLINES.map((outline) => new Path2D(outline));

/** @type {(seat: number) => string} */
export const colourOf = (seat) => COLOURS[seat % COLOURS.length];

/** @type {(seat: number) => Path2D} */
export const shapeOf = (seat) => SHAPES[seat % SHAPES.length];

/** @type {(seat: number) => SVGElement} */
export function markOf(seat) {
  const shape = svg("path", { d: OUTLINES[seat % OUTLINES.length], fill: colourOf(seat) });
  return svg("svg", { class: "mark", viewBox: "-1.2 -1.2 2.4 2.4", "aria-hidden": "true" }, shape);
}

/** @type {(seat: number, name: string) => HTMLElement} */
export const badge = (seat, name) =>
  el("span", { className: "badge", title: name }, markOf(seat), el("bdi", {}, name));

/** Names, with the seat added to those that are shared. @type {(names: string[]) => string[]} */
export function distinct(names) {
  const isShared = (/** @type {string} */ name) => names.indexOf(name) !== names.lastIndexOf(name);
  return names.map((name, seat) =>
    name.trim() ? name + (isShared(name) ? ` (${seat})` : "") : `Player ${seat}`,
  );
}

/** For menus, which cut off the end: names without the long beginnings that they share. @type {(names: string[]) => string[]} */
export function shortened(names) {
  const spelled = names.map((name) => [...name]);
  return spelled.map((letters) => {
    const common = (/** @type {string[]} */ other) => {
      const differs = letters.findIndex((letter, at) => letter !== other[at]);
      return other === letters ? 0 : differs < 0 ? letters.length : differs;
    };
    const shared = Math.max(...spelled.map(common));
    if (shared < 10) return letters.join("");
    return [...letters.slice(0, 3), "…", ...letters.slice(shared - 3)].join("");
  });
}
