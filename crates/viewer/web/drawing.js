// Drawing structures, wrecks and the selection.

import { isAfloat, lastMomentOf, tripsOf } from "#game";
import { clamp } from "#numbers";
import { colourOf } from "#players";

/** @import { Camera } from "#camera" */

export const DARK = "#05080f";

/** The turns for which a wreck stays on the board. */
const WRECK_TURNS = 12;

const CROSS = new Path2D("M-.32-.32.32.32M.32-.32-.32.32");
const BRACKETS = new Path2D("M-.7-.3V-.7H-.3M.3-.7H.7V-.3M.7.3V.7H.3M-.3.7H-.7V.3");
const RING = new Path2D("M-.7 0A.7.7 0 0 1 .7 0A.7.7 0 0 1-.7 0Z");

/** Runs `draw` with the origin in the middle of a cell, and its side as the unit. @type {(context: Context, camera: Camera, point: Point, draw: () => void) => void} */
export function inCell(context, camera, point, draw) {
  camera.at(point, (x, y) => {
    context.save();
    context.transform(camera.scale, 0, 0, camera.scale, x, y);
    draw();
    context.restore();
  });
}

/** A line with a dark edge, which shows on any ground. @type {(context: Context, path: Path2D, colour: string, width: number) => void} */
export function outline(context, path, colour, width) {
  [context.strokeStyle, context.lineWidth] = [DARK, width * 2];
  context.stroke(path);
  [context.strokeStyle, context.lineWidth] = [colour, width];
  context.stroke(path);
}

/** @type {(context: Context, camera: Camera) => void} */
export function drawStructures(context, camera) {
  const { game, state } = camera.view;
  // On a crowded board they reach beyond their cell, or ships would hide them.
  const reach = clamp(9 / camera.scale, 0.5, 0.85);
  for (const { cell, owner, shipyard } of game.structuresAt(state.moment)) {
    const shape = new Path2D();
    shape.roundRect(-reach, -reach, 2 * reach, 2 * reach, reach * (shipyard ? 0.2 : 0.55));
    inCell(context, camera, game.point(cell), () => {
      context.fillStyle = colourOf(owner);
      context.globalAlpha = shipyard ? 1 : 0.5;
      context.fill(shape);
      context.globalAlpha = 1;
      outline(context, shape, shipyard ? "#fff" : colourOf(owner), reach / 4.5);
    });
  }
}

/** @type {(context: Context, camera: Camera) => void} */
export function drawWrecks(context, camera) {
  const { game, state } = camera.view;
  for (const event of game.eventsOf("collision", "self_collision")) {
    const age = state.moment + state.phase - event.moment - 1;
    if (age < 0 || age >= WRECK_TURNS) continue;
    inCell(context, camera, game.point(event.cell), () => {
      context.globalAlpha = 1 - age / WRECK_TURNS;
      outline(context, CROSS, "#fff", 0.16);
      if (age >= 3) return;
      // The ring has an arc in the colour of each ship.
      const arc = (2 * Math.PI) / event.ships.length;
      [context.globalAlpha, context.lineWidth] = [1 - age / 3, 0.16];
      event.ships.forEach(({ owner }, index) => {
        context.strokeStyle = colourOf(owner);
        context.beginPath();
        context.arc(0, 0, 0.7 + age / 10, index * arc, (index + 1) * arc);
        context.stroke();
      });
    });
  }
}

/** The selected ship's whole life, faintly, and its present trip: solid behind it and dotted ahead. @type {(context: Context, camera: Camera) => void} */
export function drawTrail(context, camera) {
  const { game, state } = camera.view;
  const { ship, moment } = state;
  if (!ship) return;
  const route = (/** @type {number} */ from, /** @type {number} */ to) => {
    const path = new Path2D();
    for (let when = from; when < Math.min(to, lastMomentOf(ship) + 1); when++) {
      const [dx, dy] = game.stepOf(ship, when);
      if (dx === 0 && dy === 0) continue;
      camera.at(game.positionOf(ship, when, 0), (x, y) => {
        path.moveTo(x, y);
        path.lineTo(x + dx * camera.scale, y + dy * camera.scale);
      });
    }
    return path;
  };
  const width = clamp(camera.scale / 10, 2, 3);
  context.save();
  [context.strokeStyle, context.lineWidth, context.globalAlpha] = [
    colourOf(ship.owner),
    width * 0.75,
    0.6,
  ];
  context.stroke(route(ship.first, moment));
  context.globalAlpha = 1;
  const trip = tripsOf(ship).find(({ from, to }) => from <= moment && moment < to);
  if (trip) {
    outline(context, route(trip.from, moment), "#fff", width);
    context.setLineDash([0, camera.scale / (camera.scale < 20 ? 2 : 4)]);
    outline(context, route(moment, trip.to), "#fff", width);
  }
  context.restore();
}

/** @type {(context: Context, camera: Camera) => void} */
export function drawSelection(context, camera) {
  const { game, state } = camera.view;
  const size = clamp(16 / camera.scale, 0.85, 2);
  /** @type {(point: Point, path: Path2D) => void} */
  const mark = (point, path) =>
    inCell(context, camera, point, () => {
      context.scale(size, size);
      outline(context, path, "#fff", 2.5 / (camera.scale * size));
    });
  const shipCell = state.ship?.cells[state.moment - state.ship.first];
  if (state.cell !== null && state.cell !== shipCell) mark(game.point(state.cell), BRACKETS);
  if (state.ship && isAfloat(state.ship, state.moment)) {
    mark(game.positionOf(state.ship, state.moment, state.phase), RING);
  }
}
