// The board: the cells, and over them the thoughts, structures and ships.

import { Camera } from "#camera";
import { CellLayer, HALITE_COLOURS, SHADINGS } from "#cells";
import { drawChampion } from "#champion";
import { byId, contextOf, setText, typedById } from "#dom";
import { DARK, drawSelection, drawStructures, drawTrail, drawWrecks } from "#drawing";
import { isAfloat } from "#game";
import { whole } from "#numbers";
import { colourOf } from "#players";
import { drawShips, LEGIBLE_CELL } from "#ships";
import { drawRemarks } from "#thoughts";

/** @import { View } from "#view" */

/** From this size in pixels, cells have lines between them. */
const GRID_CELL = 16;

/** @type {(view: View) => void} */
export function mountBoard(view) {
  const canvas = typedById("board", HTMLCanvasElement);
  const [context, cells] = [contextOf(canvas), new CellLayer(view.game)];
  const measure = () => view.set({ boardSize: [canvas.clientWidth, canvas.clientHeight] });
  new ResizeObserver(measure).observe(canvas);
  measure();

  view.watch(["ship", "follow", "moment", "phase"], () => {
    const { ship, follow, moment, phase } = view.state;
    if (!(follow && ship && isAfloat(ship, moment))) return;
    const [x, y] = view.game.positionOf(ship, moment, phase);
    view.set({ centre: [x + 0.5, y + 0.5] });
  });
  view.watch(["moment", "shading", "heatOf"], () => {
    cells.update(view.state);
    setText(byId("scale-most"), whole(cells.most));
  });
  view.watch(["shading", "heatOf"], () => {
    const { shading: kind, heatOf } = view.state;
    const stops = SHADINGS[kind]
      ? HALITE_COLOURS
      : [HALITE_COLOURS[0], heatOf < 0 ? "#fff" : colourOf(heatOf)];
    byId("scale").style.background = `linear-gradient(90deg, ${stops})`;
  });
  view.watch(
    [
      "moment",
      "phase",
      "ship",
      "cell",
      "centre",
      "zoom",
      "boardSize",
      "shading",
      "heatOf",
      "moves",
      "remarks",
      "analysis",
      "playing",
    ],
    () => drawBoard(context, new Camera(view), cells),
  );
}

/** @type {(context: Context, camera: Camera, cells: CellLayer) => void} */
function drawBoard(context, camera, cells) {
  const { boardSize } = camera.view.state;
  const [width, height] = boardSize.map((side) => Math.round(side * devicePixelRatio));
  if (width === 0 || height === 0) return;
  if (context.canvas.width !== width || context.canvas.height !== height) {
    Object.assign(context.canvas, { width, height });
  }
  context.clearRect(0, 0, width, height);
  context.save();
  context.scale(width / boardSize[0], height / boardSize[1]);
  // A clip at whole pixels is much cheaper than a soft one.
  const [left, top] = [camera.left, camera.top].map(Math.round);
  context.beginPath();
  context.rect(left, top, Math.round(camera.width), Math.round(camera.height));
  context.clip();
  context.font = `600 ${Math.round(camera.scale * 0.27)}px Inter, system-ui, sans-serif`;
  [context.textAlign, context.textBaseline] = ["center", "middle"];
  [context.lineCap, context.lineJoin] = ["round", "round"];

  cells.draw(context, camera);
  drawGrid(context, camera);
  drawRemarks(context, camera);
  if (camera.scale >= LEGIBLE_CELL) drawAmounts(context, camera, cells);
  drawStructures(context, camera);
  drawTrail(context, camera);
  drawShips(context, camera);
  drawWrecks(context, camera);
  drawSelection(context, camera);
  drawChampion(context, camera);
  [context.strokeStyle, context.lineWidth] = ["#283852", 2];
  context.strokeRect(camera.left, camera.top, camera.width, camera.height);
  context.restore();
}

/** The lines between cells, and lighter ones where the map's edges meet. @type {(context: Context, camera: Camera) => void} */
function drawGrid(context, { x, y, scale, left, top, width, height, view }) {
  const choose = (/** @type {boolean} */ isSeam) => {
    context.fillStyle = isSeam ? "#ffffff40" : `${DARK}66`;
    return isSeam || scale >= GRID_CELL;
  };
  for (let column = Math.floor(x) + 1; (column - x) * scale < width - 1; column++) {
    const at = Math.round(left + (column - x) * scale);
    if (choose(column === view.game.width)) context.fillRect(at, top, 1, height);
  }
  for (let row = Math.floor(y) + 1; (row - y) * scale < height - 1; row++) {
    const at = Math.round(top + (row - y) * scale);
    if (choose(row === view.game.height)) context.fillRect(left, at, width, 1);
  }
}

/** @type {(context: Context, camera: Camera, cells: CellLayer) => void} */
function drawAmounts(context, camera, cells) {
  const { game, state } = camera.view;
  const covered = new Set(
    game.shipsAt(state.moment).map((ship) => ship.cells[state.moment - ship.first]),
  );
  cells.amounts.forEach((amount, cell) => {
    if (amount === 0 || covered.has(cell)) return;
    camera.at(game.point(cell), (x, y) => {
      context.fillStyle = cells.isLight[cell] ? `${DARK}cc` : "#ffffff8c";
      context.fillText(`${amount}`, x, y);
    });
  });
}
