// The game as a bot sees it, and the talk with the engine. You should not need to change this.

const fs = require("node:fs");
const readline = require("node:readline");

/**
 * x grows to the east, and y to the south. Each cell is one object, so `===` and Set work on cells.
 * @typedef {{x: number, y: number, halite: number}} Cell
 * @typedef {{letter: string, dx: number, dy: number}} Direction
 * @typedef {{id: number, cell: Cell, cargo: number}} Ship
 * @typedef {{shipyard: Cell, bank: number, ships: Ship[], dropoffs: Cell[]}} Player
 */

const STAY = { letter: "o", dx: 0, dy: 0 };
const NORTH = { letter: "n", dx: 0, dy: -1 };
const SOUTH = { letter: "s", dx: 0, dy: 1 };
const EAST = { letter: "e", dx: 1, dy: 0 };
const WEST = { letter: "w", dx: -1, dy: 0 };
const DIRECTIONS = [STAY, NORTH, SOUTH, EAST, WEST];

const SPAWN = "g";
/** @type {(ship: Ship, direction: Direction) => string} */
const move = (ship, direction) => `m ${ship.id} ${direction.letter}`;
/** @type {(ship: Ship) => string} */
const construct = (ship) => `c ${ship.id}`;

class Game {
  turn = 0;
  /** @type {number | undefined} */
  #flog;

  /**
   * @param {Record<string, number>} constants
   * @param {number} seat
   * @param {number[][]} shipyards
   * @param {number[][]} rows
   */
  constructor(constants, seat, shipyards, rows) {
    this.constants = constants;
    this.seat = seat;
    this.width = rows[0].length;
    this.height = rows.length;
    this.rows = rows.map((row, y) => row.map((halite, x) => ({ x, y, halite })));
    /** @type {Player[]} */
    this.players = shipyards.map(([, x, y]) => ({
      shipyard: this.rows[y][x],
      bank: 0,
      ships: [],
      dropoffs: [],
    }));
    this.me = this.players[seat];
  }

  /** This turn included. */
  get turnsLeft() {
    return this.constants.MAX_TURNS - this.turn + 1;
  }

  /** The map wraps at every edge. @type {(cell: Cell, dx: number, dy: number) => Cell} */
  shift(cell, dx, dy) {
    return this.rows[wrap(cell.y + dy, this.height)][wrap(cell.x + dx, this.width)];
  }

  /** @type {(cell: Cell, direction: Direction) => Cell} */
  step(cell, direction) {
    return this.shift(cell, direction.dx, direction.dy);
  }

  /** @type {(a: Cell, b: Cell) => number} */
  distance(a, b) {
    const [dx, dy] = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)];
    return Math.min(dx, this.width - dx) + Math.min(dy, this.height - dy);
  }

  /** @param {Ship} ship */
  canMove(ship) {
    return ship.cargo >= Math.floor(ship.cell.halite / this.constants.MOVE_COST_RATIO);
  }

  /**
   * Writes a remark about a cell to seat-N.flog, for `saltern view --flog`.
   * @type {(cell: Cell, text: string) => void}
   */
  log({ x, y }, text) {
    const separator = this.#flog === undefined ? "[\n" : ",\n";
    this.#flog ??= fs.openSync(`seat-${this.seat}.flog`, "w");
    fs.writeSync(this.#flog, separator + JSON.stringify({ t: this.turn, x, y, msg: text }));
  }
}

/** @type {(value: number, size: number) => number} */
const wrap = (value, size) => ((value % size) + size) % size;

/**
 * Answers each turn with the commands from `play`, until the game ends.
 * @type {(name: string, play: (game: Game) => string[]) => Promise<void>}
 */
async function run(name, play) {
  // The engine reads stdout, so what the bot prints is sent to stderr.
  console.log = console.error;
  const input = readline.createInterface({ input: process.stdin, crlfDelay: Infinity });
  const lines = input[Symbol.asyncIterator]();
  const line = async () => (await lines.next()).value ?? process.exit();
  /** @type {() => Promise<number[]>} */
  const numbers = async () => (await line()).trim().split(" ").map(Number);
  /** @param {number} count */
  const table = (count) => Promise.all(Array.from({ length: count }, numbers));

  const constants = JSON.parse(await line());
  const [count, seat] = await numbers();
  const shipyards = await table(count);
  const [, height] = await numbers();
  const game = new Game(constants, seat, shipyards, await table(height));
  process.stdout.write(`${name}\n`);
  for (;;) {
    [game.turn] = await numbers();
    for (const player of game.players) {
      const [, ships, dropoffs, bank] = await numbers();
      player.bank = bank;
      player.ships = (await table(ships))
        .map(([id, x, y, cargo]) => ({ id, cell: game.rows[y][x], cargo }))
        .sort((a, b) => a.id - b.id);
      player.dropoffs = (await table(dropoffs)).map(([, x, y]) => game.rows[y][x]);
    }
    const [changes] = await numbers();
    for (const [x, y, halite] of await table(changes)) game.rows[y][x].halite = halite;
    process.stdout.write(`${play(game).join(" ")}\n`);
  }
}

module.exports = { DIRECTIONS, EAST, Game, NORTH, SOUTH, SPAWN, STAY, WEST, construct, move, run };
