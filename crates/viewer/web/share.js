// Taking a turn elsewhere: as a link, a command, a snapshot or JSON.

import { byId, el, fill, onClick, typedById } from "#dom";
import { linkedNote, reviewedSeat } from "#review";

/** @import { Game } from "#game" */
/** @import { View } from "#view" */

/** In milliseconds. Browsers refuse a page that changes its address on every frame. */
const ADDRESS_DELAY = 250;

/** @type {(view: View) => string} */
function fragment(view) {
  const { game } = view;
  const { moment, ship, cell, event, tab } = view.state;
  const note = linkedNote(view);
  return [
    `#turn=${moment + 1}`,
    ship && `&ship=${ship.id}`,
    cell !== null && `&cell=${game.point(cell)}`,
    event?.moment === moment && `&event=${game.data.events.indexOf(event) + 1}`,
    tab === "review" && `&review=${reviewedSeat(view) ?? ""}`,
    note && note.last > note.first && `&until=${note.last}`,
    note && `&note=${encodeURIComponent(note.text)}`,
  ]
    .filter(Boolean)
    .join("");
}

/** Keeps the address and the view in step. @type {(view: View) => void} */
export function mountAddress(view) {
  let timer = 0;
  const read = (/** @type {string} */ address) => {
    const fields = new URLSearchParams(new URL(address).hash.slice(1));
    const { game } = view;
    const numbers = (/** @type {string} */ name) =>
      (fields.get(name) ?? "").split(",").map((text) => Number.parseInt(text, 10));
    const [[turn], [id], [x, y], [event]] = ["turn", "ship", "cell", "event"].map(numbers);
    const ship = game.shipNumbered(id);
    view.set({ ship, cell: null, event: game.data.events[event - 1] ?? null });
    if (ship) view.visitShip(ship);
    if (!Number.isNaN(turn)) view.seek(turn - 1);
    if (x >= 0 && x < game.width && y >= 0 && y < game.height) {
      view.visitCell(y * game.width + x);
      view.set({ tab: "inspect" });
    }
    const [[seat], [until], text] = [numbers("review"), numbers("until"), fields.get("note") ?? ""];
    const hasNote = turn > 0 && (text !== "" || until > turn);
    view.set({ note: hasNote ? { first: turn, last: Math.max(until || 0, turn), text } : null });
    if (fields.has("review")) view.set({ tab: "review", reviewSeat: seat >= 0 ? seat : null });
  };
  read(location.href);
  // The timer below may have written over the new address by the time that its event arrives.
  addEventListener("hashchange", (event) => read(event.newURL));
  // A page inside a notebook has no address of its own.
  if (location.protocol === "about:") return;
  view.watch(["moment", "ship", "cell", "event", "tab", "reviewSeat", "note", "playing"], () => {
    clearTimeout(timer);
    if (view.state.playing || (!location.hash && fragment(view) === "#turn=1")) return;
    timer = setTimeout(() => history.replaceState(null, "", fragment(view)), ADDRESS_DELAY);
  });
}

/** The position in the form of the official engine's `--from-snapshot`. @type {(game: Game, moment: number) => string} */
function snapshot(game, moment) {
  const list = (/** @type {(string | number)[]} */ items) =>
    items.map((item) => `${item},`).join("");
  const at = (/** @type {number} */ cell) => game.point(cell).join("-");
  const [structures, ships] = [game.structuresAt(moment), game.shipsAt(moment)];
  const dropoffs = structures.filter((structure) => !structure.shipyard);
  const players = game.data.players.map(({ bank }, seat) => {
    const bases = structures
      .filter(({ owner }) => owner === seat)
      .map((site) => (site.shipyard ? "" : `${dropoffs.indexOf(site)}-`) + at(site.cell));
    const fleet = ships
      .filter(({ owner }) => owner === seat)
      .map(
        ({ id, first, cells, cargo }) =>
          `${id}-${at(cells[moment - first])}-${cargo[moment - first]}`,
      );
    return `${seat};${bank[moment]};${list(bases)};${list(fleet)};`;
  });
  return `${game.data.snapshotHeader};${list([...game.haliteAt(moment)])};${players.join("")}`;
}

/** @type {(game: Game, moment: number) => string} */
function shipsAsJson(game, moment) {
  const ships = game.shipsAt(moment).map(({ id, owner, first, cells, cargo, inspired, orders }) => {
    const age = moment - first;
    const [x, y] = game.point(cells[age]);
    return {
      id,
      owner,
      x,
      y,
      cargo: cargo[age],
      inspired: inspired[age] === "1",
      order: orders[age],
    };
  });
  return JSON.stringify(ships);
}

/** @type {(game: Game, moment: number) => HTMLElement} */
function playOnField({ data: { file, rejection } }, moment) {
  if (rejection !== null) return el("p", "quiet", `This game cannot be played on: ${rejection}.`);
  if (file === null) return el("p", "quiet", "To play on from here, open the game's replay file.");
  const command = `saltern play --from ${file} --turn ${moment + 1}`;
  const field = copyField("command", "Play on from here", command);
  field.append(el("small", {}, "The champion takes every seat, unless you add a bot for each."));
  return field;
}

/** @type {(id: string, name: string, text: string) => HTMLElement} */
function copyField(id, name, text) {
  const input = el("input", { id, readOnly: true, value: text, onfocus: () => input.select() });
  const copy = async () => {
    input.select();
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Press Ctrl+C";
    }
  };
  const button = el("button", { id: `copy-${id}`, onclick: copy }, "Copy");
  return el("div", "copy", el("label", { htmlFor: id }, name), input, button);
}

/** @type {(view: View) => void} */
export function openShare(view) {
  const { game } = view;
  const { moment } = view.state;
  const isOver = moment === game.last;
  view.seek(moment);
  byId("share-title").textContent = isOver ? "The end of the game" : `Turn ${moment + 1}`;
  fill(byId("share-fields"), [
    copyField(
      "link",
      "Link to this turn and selection",
      location.href.split("#")[0] + fragment(view),
    ),
    !isOver && playOnField(game, moment),
    copyField("snapshot", "Snapshot, for halite --from-snapshot", snapshot(game, moment)),
    copyField("json", "Ships and their orders, as JSON", shipsAsJson(game, moment)),
  ]);
  typedById("share", HTMLDialogElement).showModal();
}

/** @type {(view: View) => void} */
export const mountShare = (view) => onClick("open-share", () => openShare(view));
