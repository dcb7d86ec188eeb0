// All about one ship or one cell: in the panel when selected, and in a tooltip under the mouse.

import { Camera } from "#camera";
import { championOnShip, championOnSpawn } from "#champion";
import { plot } from "#charts";
import { byId, el, fill, link, typedById } from "#dom";
import { headline } from "#events";
import { isAfloat, tripsOf } from "#game";
import { plural, sum, whole } from "#numbers";
import { badge } from "#players";
import { hiddenNote, remarkLine, remarksOnShip } from "#thoughts";

/** @import { Game } from "#game" */
/** @import { View } from "#view" */

const TOOLTIP_REMARKS = 10;

/** @type {Record<string, string | undefined>} */
const ORDER_WORDS = {
  n: "heading north",
  s: "heading south",
  e: "heading east",
  w: "heading west",
  c: "building a dropoff",
  d: "depositing",
};

/** @type {(view: View) => void} */
export function mountInspector(view) {
  const { game } = view;
  let followMoment = () => {};
  view.watch(["ship"], () => {
    const { ship } = view.state;
    byId("ship").hidden = !ship;
    followMoment = ship ? showShip(view, ship) : () => {};
  });
  view.watch(["ship", "cell", "moment", "remarks", "analysis", "tab"], () => {
    const { ship, cell, tab } = view.state;
    if (tab !== "inspect") return;
    followMoment();
    byId("inspect-hint").hidden = ship !== null || cell !== null;
    fill(byId("cell"), cell === null ? [] : cellFacts(view, cell, Number.POSITIVE_INFINITY));
  });

  const finder = typedById("find-ship", HTMLInputElement);
  finder.oninput = () => finder.setCustomValidity("");
  finder.onkeydown = (event) => {
    if (event.key === "Escape") return finder.blur();
    if (event.key !== "Enter" || finder.value.trim() === "") return;
    const id = finder.value.replace(/^\s*(ship)?[\s#:=]*/i, "");
    const ship = game.shipNumbered(id ? Number(id) : null);
    finder.setCustomValidity(ship ? "" : `This game has no ship ${id}.`);
    if (!ship) return finder.reportValidity();
    view.visitShip(ship);
    finder.value = "";
    return finder.blur();
  };
  view.watch(["pointer", "moment", "centre", "zoom", "remarks"], () => showTooltip(view));
}

/** @type {(view: View) => void} */
function showTooltip(view) {
  const [tooltip, { pointer, boardSize }] = [byId("tooltip"), view.state];
  const cell = pointer && new Camera(view).cellAt(pointer);
  tooltip.hidden = cell === null;
  if (!pointer || cell === null) return;
  fill(tooltip, cellFacts(view, cell, TOOLTIP_REMARKS));
  const [x, y] = pointer.map((at, axis) =>
    at < boardSize[axis] / 2 ? `${at + 16}px` : `calc(${at - 16}px - 100%)`,
  );
  tooltip.style.transform = `translate(${x}, ${y})`;
}

/** @type {(view: View, cell: number, mostRemarks: number) => Child[]} */
function cellFacts(view, cell, mostRemarks) {
  const { game, state } = view;
  const structure = game.structuresAt(state.moment).find((site) => site.cell === cell);
  const ship = game.shipOn(state.moment, cell);
  const remarks = state.remarks.filter((remark) => remark.cell === cell && remark.message);
  const events = game.data.events.filter(
    (event) =>
      event.cell === cell && (event.moment === state.moment || event.moment === state.moment - 1),
  );
  const owner = (/** @type {number} */ seat) => badge(seat, game.names[seat]);
  const halite = `${whole(game.haliteAt(state.moment)[cell])} halite`;
  return [
    el("h3", {}, game.place(cell), el("span", "quiet", halite)),
    structure
      ? el("p", {}, structure.shipyard ? "Shipyard of " : "Dropoff of ", owner(structure.owner))
      : null,
    structure?.shipyard ? championOnSpawn(view, structure.owner) : null,
    ship && el("p", {}, shipLink(view, ship.id), " of ", owner(ship.owner)),
    ship && el("p", "quiet", describeShip(game, ship, state.moment)),
    ship && championOnShip(view, ship),
    ...events.flatMap((event) => [
      el("h3", {}, headline(game, event), el("span", "quiet", `turn ${event.moment + 1}`)),
      ...event.ships.map(({ id, owner: seat, cargo }) =>
        el("p", {}, shipLink(view, id), " of ", owner(seat), `, with ${whole(cargo)}`),
      ),
    ]),
    ...remarks.slice(0, mostRemarks).map((remark) => remarkLine(remark)),
    remarks.length > mostRemarks && el("p", "quiet", "Click to see the other remarks."),
  ];
}

/** A ship that was lost as it spawned has no history to link to. @type {(view: View, id: number | null) => Child} */
function shipLink(view, id) {
  const ship = view.game.shipNumbered(id);
  return ship
    ? link(`Ship ${id}`, () => view.visitShip(ship))
    : `a new ship${id === null ? "" : ` (${id})`}`;
}

/** @type {(game: Game, ship: ShipHistory, moment: number) => string} */
function describeShip(game, ship, moment) {
  const age = moment - ship.first;
  const gain = ship.mined[age] + ship.bonus[age];
  const stays = gain > 0 ? `mining ${whole(gain)}` : "staying";
  const isStuck = /[nsew]/.test(ship.orders[age]) && game.stepOf(ship, moment).every((d) => !d);
  return [
    `Carrying ${whole(ship.cargo[age])}`,
    ship.inspired[age] === "1" && "inspired",
    moment < game.last && (ORDER_WORDS[ship.orders[age]] ?? stays) + (isStuck ? " in vain" : ""),
  ]
    .filter(Boolean)
    .join(", ");
}

/** @type {(view: View, ship: ShipHistory) => Child[]} */
function describeFate(view, ship) {
  const { game } = view;
  const fate = game.fateOf(ship);
  const { terminated } = game.data.players[ship.owner];
  const cargo = whole(
    fate?.ships.find((lost) => lost.id === ship.id)?.cargo ?? ship.cargo.at(-1) ?? 0,
  );
  if (!fate) {
    return isAfloat(ship, game.last) || terminated === null
      ? [`Afloat at the end, with ${cargo}.`]
      : [`Lost with ${cargo} when its player was terminated on turn ${terminated}.`];
  }
  const when = link(`turn ${fate.moment + 1}`, () => view.visitEvent(fate));
  const where = ` at ${game.place(fate.cell)} on `;
  if (fate.kind === "dropoff") return [`Became a dropoff${where}`, when, "."];
  if (fate.kind === "capture") return [`Captured with ${cargo}${where}`, when, "."];
  if (fate.kind === "pile_up") return [`Came home for good${where}`, when, "."];
  const others = fate.ships
    .filter((other) => other.id !== ship.id)
    .flatMap(({ id, owner }, index) => [
      index ? " and " : "",
      shipLink(view, id),
      " of ",
      badge(owner, game.names[owner]),
    ]);
  return [`Sank with ${cargo}${where}`, when, others.length > 0 && ", against ", ...others, "."];
}

/** Shows a ship's whole life, and returns a function that marks the present in it. @type {(view: View, ship: ShipHistory) => () => void} */
function showShip(view, ship) {
  const { game } = view;
  const trips = tripsOf(ship);
  const totals = {
    Mined: sum(ship.mined),
    Bonus: sum(ship.bonus),
    Delivered: sum(ship.deliveries.map(([, amount]) => amount)),
  };
  const [chart, moveCursor] = plot(view, [{ seat: ship.owner, values: ship.cargo }], ship.first);
  const rows = trips.map(({ from, to, delivered }) => {
    const amounts =
      delivered === null ? ["–", "–"] : [delivered, delivered / (to - from)].map(whole);
    const turns = link(`${from + 1}–${to}`, () => view.seek(from));
    return el(
      "tr",
      {},
      ...[turns, `${to - from}`, ...amounts].map((content) => el("td", {}, content)),
    );
  });
  fill(byId("ship-name"), [`Ship ${ship.id}`, badge(ship.owner, game.names[ship.owner])]);
  fill(
    byId("ship-totals"),
    Object.entries(totals).map(([name, total]) =>
      el("div", {}, el("dt", {}, name), el("dd", {}, whole(total))),
    ),
  );
  fill(byId("ship-fate"), describeFate(view, ship));
  fill(byId("ship-cargo"), [chart]);
  fill(byId("trips"), rows);
  byId("trip-count").textContent = plural(trips.length, "trip");

  return () => {
    const { moment } = view.state;
    const cell = ship.cells[moment - ship.first];
    const absence = moment < ship.first ? "Not built yet." : "No longer afloat.";
    const now = () => `${describeShip(game, ship, moment)}, at ${game.place(cell)}.`;
    byId("ship-now").textContent = cell === undefined ? absence : now();
    fill(byId("ship-champion"), [championOnShip(view, ship)]);
    fill(byId("ship-remarks"), [...remarksOnShip(view, ship), hiddenNote(view)]);
    moveCursor();
    trips.forEach(({ from, to }, index) => {
      rows[index].classList.toggle("current", from <= moment && moment < to);
    });
  };
}
