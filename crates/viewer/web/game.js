// A recorded game, and what can be worked out from it.

import { shortest, sum } from "#numbers";
import { distinct, shortened } from "#players";

export class Game {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.width = data.width;
    this.height = data.height;
    /** The moment at which the game is over, which is also its number of turns. */
    this.last = data.changes.length;
    this.names = distinct(data.players.map((player) => player.name));
    this.shortNames = shortened(this.names);
    this.series = seriesOf(data);
    this.cached = { moment: 0, halite: Float64Array.from(data.halite) };
  }

  /** Each cell's halite, in an array that the next call overwrites. @param {number} moment */
  haliteAt(moment) {
    const { cached } = this;
    while (cached.moment !== moment) {
      const sign = Math.sign(moment - cached.moment);
      const changes = this.data.changes[sign > 0 ? cached.moment : cached.moment - 1];
      for (let i = 0; i < changes.length; i += 2)
        cached.halite[changes[i]] += sign * changes[i + 1];
      cached.moment += sign;
    }
    return cached.halite;
  }

  /** @param {number} moment */
  shipsAt(moment) {
    return this.data.ships.filter((ship) => isAfloat(ship, moment));
  }

  /** @param {number} moment @param {number} cell */
  shipOn(moment, cell) {
    return this.data.ships.find((ship) => ship.cells[moment - ship.first] === cell) ?? null;
  }

  /** @param {number | null} id */
  shipNumbered(id) {
    return this.data.ships.find((ship) => ship.id === id) ?? null;
  }

  /** @param {number} moment */
  structuresAt(moment) {
    return this.data.structures.filter((structure) => structure.since <= moment);
  }

  /** @param {ShipHistory} ship */
  fateOf(ship) {
    return ship.fate === null ? null : this.data.events[ship.fate];
  }

  /** @param {number} cell @returns {Point} */
  point(cell) {
    return [cell % this.width, Math.floor(cell / this.width)];
  }

  /** @param {number} cell */
  place(cell) {
    return `(${this.point(cell).join(", ")})`;
  }

  /** The step that a ship takes after `moment`. @param {ShipHistory} ship @param {number} moment @returns {Point} */
  stepOf(ship, moment) {
    const from = ship.cells[moment - ship.first];
    const to = ship.cells[moment - ship.first + 1] ?? this.fateOf(ship)?.cell ?? from;
    const [[x, y], [toX, toY]] = [this.point(from), this.point(to)];
    return [shortest(toX - x, this.width), shortest(toY - y, this.height)];
  }

  /** Where a ship is, part of the way through its step. @param {ShipHistory} ship @param {number} moment @param {number} phase @returns {Point} */
  positionOf(ship, moment, phase) {
    const [x, y] = this.point(ship.cells[moment - ship.first]);
    const [dx, dy] = phase ? this.stepOf(ship, moment) : [0, 0];
    return [x + dx * phase, y + dy * phase];
  }

  /** @param {EventKind[]} kinds */
  eventsOf(...kinds) {
    return this.data.events.filter((event) => kinds.includes(event.kind));
  }
}

/** @type {(ship: ShipHistory, moment: number) => boolean} */
export const isAfloat = (ship, moment) => moment >= ship.first && moment <= lastMomentOf(ship);

/** @type {(ship: ShipHistory) => number} */
export const lastMomentOf = (ship) => ship.first + ship.cells.length - 1;

/** @type {(ship: ShipHistory) => Trip[]} */
export function tripsOf(ship) {
  /** @type {Trip[]} */
  const trips = [];
  let from = ship.first;
  for (const [moment, delivered] of ship.deliveries) {
    trips.push({ from, to: moment + 1, delivered });
    from = moment + 1;
  }
  const to = lastMomentOf(ship) + (ship.fate === null ? 0 : 1);
  if (to > from) trips.push({ from, to, delivered: null });
  return trips;
}

/** Totals by seat and then by moment; `mined` and `bonus` are running sums. @param {PageData} data */
function seriesOf(data) {
  const moments = data.changes.length + 1;
  const blank = () => data.players.map(() => new Float64Array(moments));
  const [ships, cargo, mined, bonus] = [blank(), blank(), blank(), blank()];
  for (const ship of data.ships) {
    for (let age = 0, moment = ship.first; age < ship.cells.length; age++, moment++) {
      ships[ship.owner][moment] += 1;
      cargo[ship.owner][moment] += ship.cargo[age];
      if (moment + 1 === moments) break;
      mined[ship.owner][moment + 1] += ship.mined[age];
      bonus[ship.owner][moment + 1] += ship.bonus[age];
    }
  }
  const left = new Float64Array(moments);
  left[0] = sum(data.halite);
  data.changes.forEach((changes, moment) => {
    for (let i = 1; i < changes.length; i += 2) left[moment + 1] += changes[i];
  });
  for (const line of [...mined, ...bonus, left]) {
    for (let moment = 1; moment < moments; moment++) line[moment] += line[moment - 1];
  }
  const bank = data.players.map((player) => Float64Array.from(player.bank));
  return { bank, ships, cargo, mined, bonus, left };
}
