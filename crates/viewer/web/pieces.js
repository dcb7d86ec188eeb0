// Drawing structures, wrecks and the selection.

import { isAfloat, lastMomentOf, tripsOf } from "./game.js";
import { clamp } from "./numbers.js";
import { colourOf } from "./players.js";

/** @import { Camera } from "./camera.js" */

export const INK = "#05080f";

/** The turns for which a wreck stays on the board. */
const WRECK_TURNS = 12;

const CROSS = new Path2D("M-.32-.32.32.32M.32-.32-.32.32");
const BRACKETS = new Path2D("M-.7-.3V-.7H-.3M.3-.7H.7V-.3M.7.3V.7H.3M-.3.7H-.7V.3");
const HALO = new Path2D("M-.7 0A.7.7 0 0 1 .7 0A.7.7 0 0 1-.7 0Z");

/** Runs `draw` with the origin in the middle of a cell, and its side as the unit. @type {(pen: Pen, camera: Camera, point: Point, draw: () => void) => void} */
export function inCell(pen, camera, point, draw) {
  camera.at(point, (x, y) => {
    pen.save();
    pen.transform(camera.scale, 0, 0, camera.scale, x, y);
    draw();
    pen.restore();
  });
}

/** A line with a dark edge, which shows on any ground. @type {(pen: Pen, path: Path2D, colour: string, width: number) => void} */
export function outline(pen, path, colour, width) {
  [pen.strokeStyle, pen.lineWidth] = [INK, width * 2];
  pen.stroke(path);
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  pen.stroke(path);
}

/** @type {(pen: Pen, camera: Camera) => void} */
export function drawStructures(pen, camera) {
  const { game, now } = camera.view;
  // On a crowded board they reach beyond their cell, or ships would hide them.
  const reach = clamp(9 / camera.scale, 0.5, 0.85);
  for (const { cell, owner, shipyard } of game.structuresAt(now.moment)) {
    const quay = new Path2D();
    quay.roundRect(-reach, -reach, 2 * reach, 2 * reach, reach * (shipyard ? 0.2 : 0.55));
    inCell(pen, camera, game.point(cell), () => {
      pen.fillStyle = colourOf(owner);
      pen.globalAlpha = shipyard ? 1 : 0.5;
      pen.fill(quay);
      pen.globalAlpha = 1;
      outline(pen, quay, shipyard ? "#fff" : colourOf(owner), reach / 4.5);
    });
  }
}

/** @type {(pen: Pen, camera: Camera) => void} */
export function drawWrecks(pen, camera) {
  const { game, now } = camera.view;
  for (const incident of game.data.incidents) {
    const age = now.moment + now.phase - incident.moment - 1;
    if (incident.kind !== "wreck" || age < 0 || age >= WRECK_TURNS) continue;
    if (game.categoryOf(incident) === "pile-up") continue;
    inCell(pen, camera, game.point(incident.cell), () => {
      pen.globalAlpha = 1 - age / WRECK_TURNS;
      outline(pen, CROSS, "#fff", 0.16);
      if (age >= 3) return;
      // The blast has an arc in the colour of each ship.
      const arc = (2 * Math.PI) / incident.ships.length;
      [pen.globalAlpha, pen.lineWidth] = [1 - age / 3, 0.16];
      incident.ships.forEach(({ owner }, index) => {
        pen.strokeStyle = colourOf(owner);
        pen.beginPath();
        pen.arc(0, 0, 0.7 + age / 10, index * arc, (index + 1) * arc);
        pen.stroke();
      });
    });
  }
}

/** The selected ship's whole life, faintly, and its present trip: solid behind it and dotted ahead. @type {(pen: Pen, camera: Camera) => void} */
export function drawTrail(pen, camera) {
  const { game, now } = camera.view;
  const { ship, moment } = now;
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
  pen.save();
  [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [colourOf(ship.owner), width * 0.75, 0.6];
  pen.stroke(route(ship.first, moment));
  pen.globalAlpha = 1;
  const trip = tripsOf(ship).find(({ from, to }) => from <= moment && moment < to);
  if (trip) {
    outline(pen, route(trip.from, moment), "#fff", width);
    pen.setLineDash([0, camera.scale / (camera.scale < 20 ? 2 : 4)]);
    outline(pen, route(moment, trip.to), "#fff", width);
  }
  pen.restore();
}

/** @type {(pen: Pen, camera: Camera) => void} */
export function drawSelection(pen, camera) {
  const { game, now } = camera.view;
  const size = clamp(16 / camera.scale, 0.85, 2);
  /** @type {(point: Point, path: Path2D) => void} */
  const mark = (point, path) =>
    inCell(pen, camera, point, () => {
      pen.scale(size, size);
      outline(pen, path, "#fff", 2.5 / (camera.scale * size));
    });
  if (now.cell !== null) mark(game.point(now.cell), BRACKETS);
  if (now.ship && isAfloat(now.ship, now.moment)) {
    mark(game.positionOf(now.ship, now.moment, now.phase), HALO);
  }
}
