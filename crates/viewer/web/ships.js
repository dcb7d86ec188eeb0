// Drawing ships. Each sprite is drawn once and then copied, which is several times faster than
// stroking hundreds of outlines on every frame.

import { contextOf, el } from "#dom";
import { DARK, outline } from "#drawing";
import { clamp } from "#numbers";
import { colourOf, shapeOf } from "#players";

/** @import { Camera } from "#camera" */
/** @typedef {[owner: number, eighths: number, order: string, inspired: boolean]} Sprite */

/** From this size in pixels, cells and ships show their numbers. */
export const LEGIBLE_CELL = 30;
/** In cells. The pointer reaches into the next one. */
const SPRITE_SIDE = 1.5;

/** @type {Record<string, number | undefined>} */
const HEADINGS = { e: 0, s: Math.PI / 2, w: Math.PI, n: -Math.PI / 2 };
const NEXT_MOVE_POINTER = new Path2D("M.68 0 .4-.2V.2Z");
const LAST_MOVE_POINTER = new Path2D("M-.36 0-.68-.17V.17Z");
const INSPIRED_MARK = new Path2D("M.33-.53.39-.39.53-.33.39-.27.33-.13.27-.27.13-.33.27-.39Z");

/** The sprites that have been drawn, all at one size and with one kind of pointer. */
const sprites = { style: "", /** @type {Map<string, HTMLCanvasElement>} */ drawn: new Map() };

/** @type {(context: Context, camera: Camera) => void} */
export function drawShips(context, camera) {
  const { game, state } = camera.view;
  const density = context.getTransform().a;
  const side = Math.ceil(SPRITE_SIDE * camera.scale * density);
  if (sprites.style !== `${side} ${state.moves}`) sprites.drawn.clear();
  sprites.style = `${side} ${state.moves}`;

  context.save();
  // Copies at whole device pixels stay sharp.
  context.resetTransform();
  context.font = `600 ${Math.round(camera.scale * density * 0.27)}px Inter, system-ui, sans-serif`;
  [context.strokeStyle, context.fillStyle, context.lineWidth] = [DARK, "#fff", 3 * density];
  for (const ship of game.shipsAt(state.moment)) {
    const age = state.moment - ship.first;
    const order =
      state.moves === "none" ? "o" : ship.orders[state.moves === "next" ? age : age - 1];
    const eighths = Math.round(8 * clamp(ship.cargo[age] / Math.max(1, game.data.capacity), 0, 1));
    camera.at(game.positionOf(ship, state.moment, state.phase), (x, y) => {
      /** @type {Sprite} */
      const parts = [ship.owner, eighths, order, ship.inspired[age] === "1"];
      const sprite = sprites.drawn.get(`${parts}`) ?? newSprite(parts, side, state.moves);
      context.drawImage(
        sprite,
        Math.round(x * density - side / 2),
        Math.round(y * density - side / 2),
      );
      if (camera.scale < LEGIBLE_CELL) return;
      context.strokeText(`${ship.cargo[age]}`, x * density, y * density);
      context.fillText(`${ship.cargo[age]}`, x * density, y * density);
    });
  }
  context.restore();
}

/** @type {(parts: Sprite, side: number, moves: string) => HTMLCanvasElement} */
function newSprite(parts, side, moves) {
  const [owner, eighths, order, inspired] = parts;
  const context = contextOf(el("canvas", { width: side, height: side }));
  context.transform(side / SPRITE_SIDE, 0, 0, side / SPRITE_SIDE, side / 2, side / 2);
  context.lineJoin = "round";
  const heading = HEADINGS[order];
  if (heading !== undefined) {
    context.rotate(heading);
    drawMark(context, moves === "next" ? NEXT_MOVE_POINTER : LAST_MOVE_POINTER, colourOf(owner));
    context.rotate(-heading);
  }
  context.save();
  drawBody(context, owner, eighths / 8);
  context.restore();
  if (inspired) drawMark(context, INSPIRED_MARK, "#fff");
  sprites.drawn.set(`${parts}`, context.canvas);
  return context.canvas;
}

/** A shape that fills with cargo. @type {(context: Context, owner: number, load: number) => void} */
function drawBody(context, owner, load) {
  const [shape, colour] = [shapeOf(owner), colourOf(owner)];
  context.scale(0.34, 0.34);
  context.fillStyle = DARK;
  context.fill(shape);
  outline(context, shape, colour, 0.34);
  if (load === 0) return;
  context.scale(0.86 * Math.sqrt(load), 0.86 * Math.sqrt(load));
  context.fillStyle = colour;
  context.fill(shape);
}

/** @type {(context: Context, path: Path2D, colour: string) => void} */
function drawMark(context, path, colour) {
  [context.fillStyle, context.strokeStyle, context.lineWidth] = [colour, DARK, 0.09];
  context.stroke(path);
  context.fill(path);
}
