// What the champion would do in the present position: in words, and on the board.

import { el, link } from "#dom";
import { inCell, outline } from "#drawing";
import { clamp } from "#numbers";

/** @import { Camera } from "#camera" */
/** @import { View } from "#view" */

const COLOUR = "#5dfdcb";
const ARROW = new Path2D("M.55 0H1.3M.95-.3 1.3 0 .95.3");
const TARGET = new Path2D("M0-.55.55 0 0 .55-.55 0Z");

/** @type {Record<string, [words: string, angle?: number]>} */
const ORDERS = {
  e: ["go east", 0],
  s: ["go south", Math.PI / 2],
  w: ["go west", Math.PI],
  n: ["go north", -Math.PI / 2],
  o: ["stay"],
  c: ["build a dropoff"],
};

/** @type {(view: View, ship: ShipHistory) => (Plan & { order: string }) | null} */
function decisionFor({ state }, ship) {
  const fleet = state.analysis?.champion.find(({ seat }) => seat === ship.owner);
  const [orders, age] = [fleet?.ships[ship.id], state.moment - ship.first];
  const [order, plan] = [orders?.orders[age], orders?.plans.findLast(([since]) => since <= age)];
  return order && plan ? { order, ...plan[1] } : null;
}

/** A sentence on the ship, with a link to its target. @type {(view: View, ship: ShipHistory) => Child} */
export function championOnShip(view, ship) {
  const decision = decisionFor(view, ship);
  if (!decision) return null;
  const { order, reason, target } = decision;
  const agrees = order === ship.orders[view.state.moment - ship.first];
  const action = `The champion would ${agrees ? "also " : ""}${ORDERS[order][0]}`;
  if (!target) return el("p", "champion", action, reason ? `, ${reason}.` : ".");
  const [purpose, cell] = target;
  const where = link(view.game.place(cell), () => view.visitCell(cell));
  const words = reason ? ` ${reason}. It then means ${purpose} ` : `, ${purpose} `;
  return el("p", "champion", action, words, where, ".");
}

/** @type {(view: View, seat: number) => Child} */
export function championOnSpawn({ state }, seat) {
  const spawn = state.analysis?.champion.find((fleet) => fleet.seat === seat)?.spawns[state.moment];
  if (!spawn) return null;
  return el("p", "champion", `The champion would ${spawn === "1" ? "" : "not "}spawn a ship now.`);
}

/** The selected ship's move and target. @type {(context: Context, camera: Camera) => void} */
export function drawChampion(context, camera) {
  const { game, state } = camera.view;
  const { ship, moment, playing } = state;
  const decision = ship && !playing && decisionFor(camera.view, ship);
  if (!ship || !decision) return;
  const size = clamp(20 / camera.scale, 1, 2.5);
  /** @type {(cell: number, path: Path2D, angle: number) => void} */
  const mark = (cell, path, angle) =>
    inCell(context, camera, game.point(cell), () => {
      context.scale(size, size);
      context.rotate(angle);
      outline(context, path, COLOUR, 2.5 / (camera.scale * size));
    });
  const [, angle] = ORDERS[decision.order];
  if (decision.target) mark(decision.target[1], TARGET, 0);
  if (angle !== undefined) mark(ship.cells[moment - ship.first], ARROW, angle);
}
