// What the user has chosen, and the functions that redraw after a change.
// Work is done only in the frame after a change,
// so a paused page uses no CPU.

import { isAfloat, lastMomentOf } from "#game";
import { clamp } from "#numbers";

/** @import { Game } from "#game" */

export class View {
  /** @type {{ keys: (keyof ViewState)[], update: () => void }[]} */
  #watchers = [];
  /** @type {Set<() => void>} */
  #due = new Set();
  #hasAskedForFrame = false;

  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    /** @type {Readonly<ViewState>} */
    this.state = {
      moment: 0,
      phase: 0,
      playing: false,
      speed: 10,
      ship: null,
      cell: null,
      event: null,
      follow: false,
      centre: [game.width / 2, game.height / 2],
      zoom: 1,
      boardSize: [0, 0],
      pointer: null,
      shading: "halite",
      heatOf: -1,
      moves: "next",
      tab: "why",
      showThoughts: true,
      remarks: [],
      hiddenRemarks: "",
      analysis: null,
      reviewSeat: null,
      example: null,
      note: null,
    };
  }

  /** Calls `update` at first, and after changes of `keys`. @param {(keyof ViewState)[]} keys @param {() => void} update */
  watch(keys, update) {
    this.#watchers.push({ keys, update });
    this.#schedule(update);
  }

  /** @param {Partial<ViewState>} changes */
  set(changes) {
    const before = this.state;
    this.state = { ...before, ...changes };
    for (const { keys, update } of this.#watchers) {
      if (keys.some((key) => before[key] !== this.state[key])) this.#schedule(update);
    }
  }

  /** Does what is due, in the order of watching: a watcher may set what later ones watch. */
  flush() {
    for (const { update } of this.#watchers) if (this.#due.delete(update)) update();
  }

  /** @param {() => void} update */
  #schedule(update) {
    this.#due.add(update);
    if (this.#hasAskedForFrame) return;
    this.#hasAskedForFrame = true;
    requestAnimationFrame(() => {
      this.#hasAskedForFrame = false;
      this.flush();
    });
  }

  /** Pauses at `moment`. @param {number} moment */
  seek(moment) {
    this.set({ moment: clamp(Math.round(moment), 0, this.game.last), phase: 0, playing: false });
  }

  /** Selects a ship, at the nearest moment of its life. @param {ShipHistory} ship */
  visitShip(ship) {
    const { moment } = this.state;
    if (!isAfloat(ship, moment)) this.seek(clamp(moment, ship.first, lastMomentOf(ship)));
    this.set({ ship, cell: null, tab: "inspect" });
    this.reveal(ship.cells[this.state.moment - ship.first]);
  }

  /** Goes to the position just before an event. @param {GameEvent} event */
  visitEvent(event) {
    this.seek(event.moment);
    const { ship } = this.state;
    const isInvolved = event.ships.some(({ id }) => id === ship?.id);
    this.set({ event, cell: event.cell, ship: isInvolved ? ship : null, follow: false });
    this.reveal(event.cell);
  }

  /** Pauses, and selects a cell. @param {number} cell */
  visitCell(cell) {
    this.seek(this.state.moment);
    this.set({ cell, follow: false });
    this.reveal(cell);
  }

  /** The selected cell, or else that of the selected ship. @returns {number | undefined} */
  selectedCell() {
    const { cell, ship, moment } = this.state;
    return cell ?? ship?.cells[moment - ship.first];
  }

  /** Brings a cell to the middle, unless the whole map is in sight. @param {number} cell */
  reveal(cell) {
    const [x, y] = this.game.point(cell);
    if (this.state.zoom > 1) this.set({ centre: [x + 0.5, y + 0.5] });
  }
}
