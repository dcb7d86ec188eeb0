// Collisions, dropoffs and captures: in words, in a list, and as places to jump to.

import { area, checkbox, el, fill } from "./dom.js";
import { whole } from "./numbers.js";
import { markOf } from "./players.js";

/** @import { Game } from "./game.js" */
/** @import { View } from "./view.js" */

/** @type {Record<Category, [one: string, many: string]>} */
const CATEGORY_NAMES = {
  collision: ["Collision", "Collisions"],
  self: ["Own ships collide", "Own ships"],
  dropoff: ["Dropoff", "Dropoffs"],
  capture: ["Capture", "Captures"],
  "pile-up": ["Final pile-up", "Final pile-ups"],
};

/** @type {(game: Game, incident: Incident) => string} */
export const headline = (game, incident) =>
  `${CATEGORY_NAMES[game.categoryOf(incident)][0]} at ${game.place(incident.cell)}`;

/** Goes to the next or previous incident among `categories`. @type {(view: View, direction: number, ...categories: Category[]) => void} */
export function jump(view, direction, ...categories) {
  const incidents = view.game.incidentsOf(...categories);
  if (direction < 0) incidents.reverse();
  const { incident, moment } = view.now;
  // One turn may have several, so the last one visited counts for more than the turn.
  const place = incident?.moment === moment ? incidents.indexOf(incident) : -1;
  const earliest = direction > 0 && incident?.moment !== moment ? 0 : 1;
  const isAhead = (/** @type {Incident} */ it) => (it.moment - moment) * direction >= earliest;
  const next = place < 0 ? incidents.find(isAhead) : incidents[place + 1];
  if (!next) return;
  view.visitIncident(next);
  if (view.now.tab !== "events") view.set({ tab: "inspect" });
}

/** @type {(view: View) => void} */
export function mountEvents(view) {
  const { game } = view;
  const all = /** @type {Category[]} */ (Object.keys(CATEGORY_NAMES));
  /** @type {Set<Category>} */
  const shown = new Set(all.filter((category) => category !== "pile-up"));
  /** @type {Map<Incident, HTMLElement> | null} */
  let rows = null;
  /** @type {HTMLElement | undefined} */
  let current;

  const refill = () => {
    rows = new Map(game.incidentsOf(...shown).map((it) => [it, eventRow(view, it)]));
    fill(area("event-list"), [...rows.values(), !rows.size && el("p", "quiet", "None.")]);
  };
  const filters = all.map((category) => {
    const count = game.incidentsOf(category).length;
    const toggle = (/** @type {boolean} */ checked) => {
      if (checked) shown.add(category);
      else shown.delete(category);
      refill();
    };
    const text = `${CATEGORY_NAMES[category][1]} ${whole(count)}`;
    return count > 0 && checkbox(text, shown.has(category), toggle);
  });
  fill(area("event-filters"), filters);

  view.watch(["tab", "incident"], () => {
    if (view.now.tab !== "events") return;
    if (!rows) refill();
    current?.removeAttribute("aria-current");
    current = view.now.incident ? rows?.get(view.now.incident) : undefined;
    current?.setAttribute("aria-current", "true");
    // Only the list scrolls: on a phone the board has to stay in sight.
    const list = area("event-list");
    const top = current?.offsetTop ?? list.scrollTop;
    if (top < list.scrollTop || top > list.scrollTop + 0.9 * list.clientHeight) {
      list.scrollTop = top - list.clientHeight / 2;
    }
  });
}

/** @type {(view: View, incident: Incident) => HTMLElement} */
function eventRow(view, incident) {
  const cargoes = incident.ships.map(({ id, owner, cargo }) => {
    const title = `Ship ${id} of ${view.game.names[owner]}, with ${whole(cargo)} halite`;
    return el("span", { className: "badge", title }, markOf(owner), whole(cargo));
  });
  return el(
    "button",
    { className: "event", onclick: () => view.visitIncident(incident) },
    el("span", "quiet", `${incident.moment + 1}`),
    el("span", {}, headline(view.game, incident)),
    el("span", "cargoes", ...cargoes),
  );
}
