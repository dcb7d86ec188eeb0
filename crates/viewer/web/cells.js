// The colour of each cell: its halite, or a heat map of the game so far.

import { contextOf, el } from "#dom";
import { clamp } from "#numbers";
import { colourOf } from "#players";

/** @import { Game } from "#game" */
/** @import { Camera } from "#camera" */

/** From no halite to the most. They are greys and blues, which leaves the bright hues to players. */
export const HALITE_COLOURS = ["#080e1a", "#15263f", "#335175", "#7793b0", "#e3ecf4"];

/** @type {(hex: string) => number[]} */
const channels = (hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));

/** @type {(from: number[], to: number[], share: number) => number[]} */
const blend = (from, to, share) => from.map((value, i) => value + (to[i] - value) * share);

const SHADES = Array.from({ length: 256 }, (_, shade) => {
  const place = (shade / 256) * (HALITE_COLOURS.length - 1);
  const below = Math.floor(place);
  return blend(channels(HALITE_COLOURS[below]), channels(HALITE_COLOURS[below + 1]), place - below);
});

/** For each shading, the power to which a cell's share of the richest is raised. @type {Record<string, number | undefined>} */
export const SHADINGS = { halite: 0.62, faint: 0.35 };

/** The map as a picture with a pixel for each cell. */
export class CellLayer {
  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    this.canvas = el("canvas", { width: game.width, height: game.height });
    this.context = contextOf(this.canvas);
    this.image = this.context.createImageData(game.width, game.height);
    this.image.data.fill(255);
    /** The amounts that are shown, by cell. @type {Float64Array} */
    this.amounts = game.haliteAt(0);
    /** The amount that has the brightest colour. */
    this.most = 1;
    /** Whether each cell is so bright that it needs dark writing. */
    this.isLight = new Uint8Array(game.width * game.height);
  }

  /** @param {Readonly<ViewState>} state */
  update({ shading, moment, heatOf }) {
    const power = SHADINGS[shading];
    const colour = power ? this.#halite(moment, power) : this.#heat(shading, moment, heatOf);
    for (let cell = 0; cell < this.amounts.length; cell++) {
      const rgb = colour(cell);
      for (let channel = 0; channel < 3; channel++)
        this.image.data[4 * cell + channel] = rgb[channel];
      this.isLight[cell] = Number(0.3 * rgb[0] + 0.6 * rgb[1] + 0.1 * rgb[2] > 135);
    }
    this.context.putImageData(this.image, 0, 0);
  }

  /** @param {number} moment @param {number} power @returns {(cell: number) => number[]} */
  #halite(moment, power) {
    this.amounts = this.game.haliteAt(moment);
    this.most = Math.max(1, this.game.data.maxCellHalite);
    return (cell) => SHADES[Math.floor(255 * clamp(this.amounts[cell] / this.most, 0, 1) ** power)];
  }

  /**
   * A cell has the colour of the player with the most in it.
   * @param {string} kind @param {number} moment @param {number} only @returns {(cell: number) => number[]}
   */
  #heat(kind, moment, only) {
    const totals = new Float64Array(this.isLight.length);
    const [best, leaders] = [new Float64Array(totals.length), new Uint8Array(totals.length)];
    this.game.names.forEach((_, seat) => {
      if (only >= 0 && seat !== only) return;
      heatOfSeat(this.game, kind, moment, seat).forEach((amount, cell) => {
        totals[cell] += amount;
        if (amount > best[cell]) [best[cell], leaders[cell]] = [amount, seat];
      });
    });
    // The spills of a few wrecks would otherwise leave every other cell dark.
    const sorted = totals.filter((total) => total > 0).sort();
    [this.amounts, this.most] = [totals, sorted[Math.floor(0.99 * sorted.length)] ?? 1];
    const colours = this.game.names.map((_, seat) => channels(colourOf(seat)));
    // They stop short of the full colour, so that ships stand out.
    const strength = (/** @type {number} */ total) => 0.8 * Math.min(1, total / this.most) ** 0.8;
    return (cell) => blend(SHADES[12], colours[leaders[cell]], strength(totals[cell]));
  }

  /** @param {Context} context @param {Camera} camera */
  draw(context, camera) {
    const { scale, left, top } = camera;
    const [mapWidth, mapHeight] = [this.game.width * scale, this.game.height * scale];
    context.imageSmoothingEnabled = false;
    for (let y = top - camera.y * scale; y < top + camera.height; y += mapHeight) {
      for (let x = left - camera.x * scale; x < left + camera.width; x += mapWidth) {
        // Whole pixels leave no hairline where the map repeats.
        const [u, v] = [Math.round(x), Math.round(y)];
        context.drawImage(
          this.canvas,
          u,
          v,
          Math.round(x + mapWidth) - u,
          Math.round(y + mapHeight) - v,
        );
      }
    }
  }
}

/** @type {(game: Game, kind: string, moment: number, seat: number) => Float64Array} */
function heatOfSeat(game, kind, moment, seat) {
  const heat = new Float64Array(game.width * game.height);
  if (kind === "wrecks") {
    for (const { cell, ships, moment: when } of game.eventsOf("collision", "self_collision")) {
      if (when < moment) heat[cell] += ships.filter((ship) => ship.owner === seat).length;
    }
    return heat;
  }
  for (const ship of game.data.ships) {
    if (ship.owner !== seat) continue;
    const gains = kind === "mining" ? ship.mined : ship.bonus;
    const ages = Math.min(gains.length, moment - ship.first);
    for (let age = 0; age < ages; age++) heat[ship.cells[age]] += gains[age];
  }
  return heat;
}
