// Between the torus and the screen. The board never shows a cell twice.

import { clamp, wrap } from "#numbers";

/** @import { View } from "#view" */

/** In CSS pixels. */
const LARGEST_CELL = 96;

/** The camera as the view now has it. Screen points are CSS pixels from the board's corner. */
export class Camera {
  /** @param {View} view */
  constructor(view) {
    const { game, state } = view;
    this.view = view;
    /** The side of a cell on the screen. */
    this.scale =
      state.zoom * Math.min(state.boardSize[0] / game.width, state.boardSize[1] / game.height);
    this.width = Math.min(state.boardSize[0], game.width * this.scale);
    this.height = Math.min(state.boardSize[1], game.height * this.scale);
    this.left = (state.boardSize[0] - this.width) / 2;
    this.top = (state.boardSize[1] - this.height) / 2;
    /** The point of the map at the top left. */
    this.x = wrap(state.centre[0] - this.width / 2 / this.scale, game.width);
    this.y = wrap(state.centre[1] - this.height / 2 / this.scale, game.height);
  }

  /**
   * Calls `draw` with the middle of the cell at `point`, wherever that is in sight or nearly so.
   * @param {Point} point @param {(x: number, y: number) => void} draw
   */
  at([x, y], draw) {
    const { scale, view } = this;
    const { width, height } = view.game;
    const first = wrap(x + 1.5 - this.x, width) - 1;
    for (let v = wrap(y + 1.5 - this.y, height) - 1; v < this.height / scale + 1; v += height) {
      for (let u = first; u < this.width / scale + 1; u += width) {
        draw(this.left + u * scale, this.top + v * scale);
      }
    }
  }

  /** @param {Point} screen */
  cellAt([x, y]) {
    const [u, v, { width, height }] = [x - this.left, y - this.top, this.view.game];
    if (!(u >= 0 && v >= 0 && u < this.width && v < this.height)) return null;
    const column = wrap(Math.floor(this.x + u / this.scale), width);
    return wrap(Math.floor(this.y + v / this.scale), height) * width + column;
  }

  /** Drags the map. @param {Point} offset on the screen */
  drag([dx, dy]) {
    const [x, y] = this.view.state.centre;
    this.view.set({ centre: [x - dx / this.scale, y - dy / this.scale], follow: false });
  }

  /** Zooms on what is under `screen`, or else on the selection if that is in sight. @param {number} factor @param {Point} [screen] */
  zoom(factor, screen) {
    const { zoom, centre, boardSize, follow } = this.view.state;
    const next = clamp(zoom * factor, 1, Math.max(1, (zoom * LARGEST_CELL) / this.scale));
    const shift = (/** @type {number} */ axis) =>
      screen && !follow
        ? ((screen[axis] - boardSize[axis] / 2) / this.scale) * (1 - zoom / next)
        : 0;
    this.view.set({ zoom: next, centre: [centre[0] + shift(0), centre[1] + shift(1)] });
    const selected = this.view.selectedCell();
    if (screen || selected === undefined) return;
    this.at(this.view.game.point(selected), () => this.view.reveal(selected));
  }

  reset() {
    const { width, height } = this.view.game;
    this.view.set({ zoom: 1, centre: [width / 2, height / 2], follow: false });
  }
}
