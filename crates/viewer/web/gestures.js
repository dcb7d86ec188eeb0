// The mouse and fingers on the board: drag, pinch, wheel and tap.

import { Camera } from "#camera";
import { byId } from "#dom";

/** @import { View } from "#view" */

/** A press that travels fewer pixels is a tap. */
const TAP_PIXELS = 6;
/** A finger is less exact than a small cell, so it takes a ship from this many pixels away. */
const FINGER_PIXELS = 14;

/** @type {(view: View) => void} */
export function mountGestures(view) {
  const board = byId("board");
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let travelled = 0;
  /** @type {(event: MouseEvent) => Point} */
  const pointOf = (event) => [event.offsetX, event.offsetY];

  board.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    board.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointOf(event));
    travelled = pressed.size > 1 ? TAP_PIXELS : 0;
  });
  board.addEventListener("pointermove", (event) => {
    const [from, to] = [pressed.get(event.pointerId), pointOf(event)];
    view.set({ pointer: from || event.pointerType === "touch" ? null : to });
    if (!from) return;
    pressed.set(event.pointerId, to);
    travelled += distance(from, to);
    if (travelled < TAP_PIXELS) return;
    new Camera(view).drag([(to[0] - from[0]) / pressed.size, (to[1] - from[1]) / pressed.size]);
    const other = [...pressed.values()].find((point) => point !== to);
    if (!other || distance(from, other) === 0) return;
    const middle = /** @type {Point} */ (to.map((value, axis) => (value + other[axis]) / 2));
    new Camera(view).zoom(distance(to, other) / distance(from, other), middle);
  });
  board.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId) || travelled >= TAP_PIXELS) return;
    tap(view, pointOf(event), event.pointerType === "touch" ? FINGER_PIXELS : 0);
  });
  board.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  board.addEventListener("pointerleave", () => view.set({ pointer: null }));
  board.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad arrives as small turns of the wheel with Ctrl held.
      const rate = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
      new Camera(view).zoom(Math.exp(-event.deltaY * rate), pointOf(event));
    },
    { passive: false },
  );
}

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(view: View, point: Point, reach: number) => void} */
function tap(view, point, reach) {
  const [camera, { game, state }] = [new Camera(view), view];
  const cell = camera.cellAt(point);
  let ship = cell === null ? null : game.shipOn(state.moment, cell);
  let nearest = ship ? 0 : reach;
  for (const candidate of game.shipsAt(state.moment)) {
    camera.at(game.positionOf(candidate, state.moment, state.phase), (x, y) => {
      if (distance([x, y], point) < nearest) [ship, nearest] = [candidate, distance([x, y], point)];
    });
  }
  view.set({ ship, cell: ship ? null : cell });
  if (cell !== null) view.set({ tab: "inspect" });
}
