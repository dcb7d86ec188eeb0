// Drawing ships. Each look is drawn once and then copied, which is several times faster than
// stroking hundreds of outlines on every frame.

import { el, penOf } from "./dom.js";
import { clamp } from "./numbers.js";
import { INK, outline } from "./pieces.js";
import { colourOf, shapeOf } from "./players.js";

/** @import { Camera } from "./camera.js" */
/** @typedef {[owner: number, eighths: number, order: string, inspired: boolean]} Look */

/** From this size in pixels, cells and ships show their numbers. */
export const LEGIBLE_CELL = 30;
/** In cells. The pointer reaches into the next one. */
const SPRITE_SIDE = 1.5;

/** @type {Record<string, number | undefined>} */
const HEADINGS = { e: 0, s: Math.PI / 2, w: Math.PI, n: -Math.PI / 2 };
const NOSE = new Path2D("M.68 0 .4-.2V.2Z");
const WAKE = new Path2D("M-.36 0-.68-.17V.17Z");
const SPARK = new Path2D("M.33-.53.39-.39.53-.33.39-.27.33-.13.27-.27.13-.33.27-.39Z");

/** The looks that have been drawn, all at one size and with one kind of pointer. */
const sprites = { style: "", /** @type {Map<string, HTMLCanvasElement>} */ drawn: new Map() };

/** @type {(pen: Pen, camera: Camera) => void} */
export function drawShips(pen, camera) {
  const { game, now } = camera.view;
  const density = pen.getTransform().a;
  const side = Math.ceil(SPRITE_SIDE * camera.scale * density);
  if (sprites.style !== `${side} ${now.moves}`) sprites.drawn.clear();
  sprites.style = `${side} ${now.moves}`;

  pen.save();
  // Copies at whole device pixels stay sharp.
  pen.resetTransform();
  pen.font = `600 ${Math.round(camera.scale * density * 0.27)}px Inter, system-ui, sans-serif`;
  [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [INK, "#fff", 3 * density];
  for (const ship of game.shipsAt(now.moment)) {
    const age = now.moment - ship.first;
    const order = now.moves === "none" ? "o" : ship.orders[now.moves === "next" ? age : age - 1];
    const eighths = Math.round(8 * clamp(ship.cargo[age] / Math.max(1, game.data.hold), 0, 1));
    camera.at(game.positionOf(ship, now.moment, now.phase), (x, y) => {
      /** @type {Look} */
      const look = [ship.owner, eighths, order, ship.inspired[age] === "1"];
      const sprite = sprites.drawn.get(`${look}`) ?? newSprite(look, side, now.moves);
      pen.drawImage(sprite, Math.round(x * density - side / 2), Math.round(y * density - side / 2));
      if (camera.scale < LEGIBLE_CELL) return;
      pen.strokeText(`${ship.cargo[age]}`, x * density, y * density);
      pen.fillText(`${ship.cargo[age]}`, x * density, y * density);
    });
  }
  pen.restore();
}

/** @type {(look: Look, side: number, moves: string) => HTMLCanvasElement} */
function newSprite(look, side, moves) {
  const [owner, eighths, order, inspired] = look;
  const pen = penOf(el("canvas", { width: side, height: side }));
  pen.transform(side / SPRITE_SIDE, 0, 0, side / SPRITE_SIDE, side / 2, side / 2);
  pen.lineJoin = "round";
  const heading = HEADINGS[order];
  if (heading !== undefined) {
    pen.rotate(heading);
    drawFlag(pen, moves === "next" ? NOSE : WAKE, colourOf(owner));
    pen.rotate(-heading);
  }
  pen.save();
  drawHull(pen, owner, eighths / 8);
  pen.restore();
  if (inspired) drawFlag(pen, SPARK, "#fff");
  sprites.drawn.set(`${look}`, pen.canvas);
  return pen.canvas;
}

/** A hull that fills with cargo. @type {(pen: Pen, owner: number, load: number) => void} */
function drawHull(pen, owner, load) {
  const [shape, colour] = [shapeOf(owner), colourOf(owner)];
  pen.scale(0.34, 0.34);
  pen.fillStyle = INK;
  pen.fill(shape);
  outline(pen, shape, colour, 0.34);
  if (load === 0) return;
  pen.scale(0.86 * Math.sqrt(load), 0.86 * Math.sqrt(load));
  pen.fillStyle = colour;
  pen.fill(shape);
}

/** @type {(pen: Pen, path: Path2D, colour: string) => void} */
function drawFlag(pen, path, colour) {
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colour, INK, 0.09];
  pen.stroke(path);
  pen.fill(path);
}
