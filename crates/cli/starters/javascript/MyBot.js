// A first Halite III bot: each ship mines a rich cell nearby, and comes home when it is full.

const { DIRECTIONS, SPAWN, STAY, move, run } = require("./halite.js");

/** @import {Cell, Direction, Ship} from "./halite.js" */
/** @typedef {InstanceType<typeof import("./halite.js").Game>} Game */

const FULL = 900; // A ship with this much cargo goes home.
const POOR = 50; // A cell with less halite than this is not worth mining.
const SIGHT = 6; // How far a ship looks for a better cell.
const LAST_SPAWN = 200; // With fewer turns left than this, a new ship would not earn its price.

/** @type {Set<number>} */
const returning = new Set();

/** @param {Game} game */
function play(game) {
  const { me } = game;
  const claimed = new Set();
  const plans = me.ships.map((ship) => ({ ship, target: chooseTarget(game, ship, claimed) }));

  // Two ships on one cell both sink, so each takes a cell that no other has taken. Those that
  // stay choose first, and then the one on the shipyard, which others may be waiting to enter.
  /** @param {{ship: Ship, target: Cell}} plan */
  const priority = ({ ship, target }) =>
    2 * Number(target !== ship.cell) + Number(ship.cell !== me.shipyard);
  const commands = [];
  const taken = new Set();
  for (const { ship, target } of plans.sort((a, b) => priority(a) - priority(b))) {
    const direction = steer(game, ship.cell, target, taken);
    taken.add(game.step(ship.cell, direction));
    commands.push(move(ship, direction));
  }

  const affordable = me.bank >= game.constants.NEW_ENTITY_ENERGY_COST;
  if (affordable && game.turnsLeft > LAST_SPAWN && !taken.has(me.shipyard)) commands.push(SPAWN);
  return commands;
}

/**
 * Where the ship wants to be. No two ships go to mine the same cell.
 * @type {(game: Game, ship: Ship, claimed: Set<Cell>) => Cell}
 */
function chooseTarget(game, ship, claimed) {
  const home = game.me.shipyard;
  if (ship.cell === home) returning.delete(ship.id);
  else if (ship.cargo >= FULL) returning.add(ship.id);

  let target = ship.cell;
  if (game.canMove(ship)) {
    if (returning.has(ship.id)) return home;
    if (ship.cell.halite < POOR) target = bestCell(game, ship.cell, claimed);
  }
  claimed.add(target);
  return target;
}

/**
 * The unclaimed cell in sight with the most halite for its distance.
 * @type {(game: Game, from: Cell, claimed: Set<Cell>) => Cell}
 */
function bestCell(game, from, claimed) {
  let best = { cell: from, worth: -1 };
  for (let dy = -SIGHT; dy <= SIGHT; dy++) {
    for (let dx = -SIGHT; dx <= SIGHT; dx++) {
      const cell = game.shift(from, dx, dy);
      const worth = cell.halite / (game.distance(from, cell) + 1);
      const free = !claimed.has(cell) && cell !== game.me.shipyard;
      if (free && worth > best.worth) best = { cell, worth };
    }
  }
  return best.cell;
}

/**
 * The direction that ends nearest to the target, on a cell that is not taken.
 * @type {(game: Game, cell: Cell, target: Cell, taken: Set<Cell>) => Direction}
 */
function steer(game, cell, target, taken) {
  /** @param {Direction} way */
  const distance = (way) => game.distance(game.step(cell, way), target);
  const free = DIRECTIONS.filter((way) => !taken.has(game.step(cell, way)));
  return free.sort((a, b) => distance(a) - distance(b))[0] ?? STAY;
}

run("starter", play);
