// The board: the ground, and over it the thoughts and the pieces.

import { Camera } from "./camera.js";
import { area, part, penOf, setText } from "./dom.js";
import { isAfloat } from "./game.js";
import { Ground, SEA, SHADINGS } from "./ground.js";
import { whole } from "./numbers.js";
import { drawSelection, drawStructures, drawTrail, drawWrecks, INK } from "./pieces.js";
import { colourOf } from "./players.js";
import { drawShips, LEGIBLE_CELL } from "./ships.js";
import { drawRemarks } from "./thoughts.js";

/** @import { View } from "./view.js" */

/** From this size in pixels, cells have lines between them. */
const RULED_CELL = 16;

/** @type {(view: View) => void} */
export function mountBoard(view) {
  const canvas = part("board", HTMLCanvasElement);
  const [pen, ground] = [penOf(canvas), new Ground(view.game)];
  const measure = () => view.set({ frame: [canvas.clientWidth, canvas.clientHeight] });
  new ResizeObserver(measure).observe(canvas);
  measure();

  view.watch(["ship", "follow", "moment", "phase"], () => {
    const { ship, follow, moment, phase } = view.now;
    if (!(follow && ship && isAfloat(ship, moment))) return;
    const [x, y] = view.game.positionOf(ship, moment, phase);
    view.set({ centre: [x + 0.5, y + 0.5] });
  });
  view.watch(["moment", "ground", "heatOf"], () => {
    ground.update(view.now);
    setText(area("scale-most"), whole(ground.most));
  });
  view.watch(["ground", "heatOf"], () => {
    const { ground: kind, heatOf } = view.now;
    const stops = SHADINGS[kind] ? SEA : [SEA[0], heatOf < 0 ? "#fff" : colourOf(heatOf)];
    area("scale").style.background = `linear-gradient(90deg, ${stops})`;
  });
  view.watch(
    [
      "moment",
      "phase",
      "ship",
      "cell",
      "centre",
      "zoom",
      "frame",
      "ground",
      "heatOf",
      "moves",
      "remarks",
    ],
    () => drawBoard(pen, new Camera(view), ground),
  );
}

/** @type {(pen: Pen, camera: Camera, ground: Ground) => void} */
function drawBoard(pen, camera, ground) {
  const { frame } = camera.view.now;
  const [width, height] = frame.map((side) => Math.round(side * devicePixelRatio));
  if (width === 0 || height === 0) return;
  if (pen.canvas.width !== width || pen.canvas.height !== height) {
    Object.assign(pen.canvas, { width, height });
  }
  pen.clearRect(0, 0, width, height);
  pen.save();
  pen.scale(width / frame[0], height / frame[1]);
  // A clip at whole pixels is much cheaper than a soft one.
  const [left, top] = [camera.left, camera.top].map(Math.round);
  pen.beginPath();
  pen.rect(left, top, Math.round(camera.width), Math.round(camera.height));
  pen.clip();
  pen.font = `600 ${Math.round(camera.scale * 0.27)}px Inter, system-ui, sans-serif`;
  [pen.textAlign, pen.textBaseline] = ["center", "middle"];
  [pen.lineCap, pen.lineJoin] = ["round", "round"];

  ground.draw(pen, camera);
  drawRules(pen, camera);
  drawRemarks(pen, camera);
  if (camera.scale >= LEGIBLE_CELL) drawAmounts(pen, camera, ground);
  drawStructures(pen, camera);
  drawTrail(pen, camera);
  drawShips(pen, camera);
  drawWrecks(pen, camera);
  drawSelection(pen, camera);
  [pen.strokeStyle, pen.lineWidth] = ["#283852", 2];
  pen.strokeRect(camera.left, camera.top, camera.width, camera.height);
  pen.restore();
}

/** The lines between cells, and lighter ones where the map's edges meet. @type {(pen: Pen, camera: Camera) => void} */
function drawRules(pen, { x, y, scale, left, top, width, height, view }) {
  const choose = (/** @type {boolean} */ isSeam) => {
    pen.fillStyle = isSeam ? "#ffffff40" : `${INK}66`;
    return isSeam || scale >= RULED_CELL;
  };
  for (let column = Math.floor(x) + 1; (column - x) * scale < width - 1; column++) {
    const at = Math.round(left + (column - x) * scale);
    if (choose(column === view.game.width)) pen.fillRect(at, top, 1, height);
  }
  for (let row = Math.floor(y) + 1; (row - y) * scale < height - 1; row++) {
    const at = Math.round(top + (row - y) * scale);
    if (choose(row === view.game.height)) pen.fillRect(left, at, width, 1);
  }
}

/** @type {(pen: Pen, camera: Camera, ground: Ground) => void} */
function drawAmounts(pen, camera, ground) {
  const { game, now } = camera.view;
  const covered = new Set(game.shipsAt(now.moment).map((it) => it.cells[now.moment - it.first]));
  ground.amounts.forEach((amount, cell) => {
    if (amount === 0 || covered.has(cell)) return;
    camera.at(game.point(cell), (x, y) => {
      pen.fillStyle = ground.isLight[cell] ? `${INK}cc` : "#ffffff8c";
      pen.fillText(`${amount}`, x, y);
    });
  });
}
