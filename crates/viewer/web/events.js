// Collisions, dropoffs and captures: in words, in a list, and as places to jump to.

import { byId, checkbox, el, fill } from "#dom";
import { whole } from "#numbers";
import { markOf } from "#players";

/** @import { Game } from "#game" */
/** @import { View } from "#view" */

/** @type {Record<EventKind, [one: string, many: string]>} */
const KIND_NAMES = {
  collision: ["Collision", "Collisions"],
  self_collision: ["Own ships collide", "Own ships"],
  dropoff: ["Dropoff", "Dropoffs"],
  capture: ["Capture", "Captures"],
  pile_up: ["Final pile-up", "Final pile-ups"],
};

/** @type {(game: Game, event: GameEvent) => string} */
export const headline = (game, event) =>
  `${KIND_NAMES[event.kind][0]} at ${game.place(event.cell)}`;

/** Goes to the next or previous event among `kinds`. @type {(view: View, direction: number, ...kinds: EventKind[]) => void} */
export function jump(view, direction, ...kinds) {
  const events = view.game.eventsOf(...kinds);
  if (direction < 0) events.reverse();
  const { event, moment } = view.state;
  // One turn may have several, so the last one visited counts for more than the turn.
  const place = event?.moment === moment ? events.indexOf(event) : -1;
  const earliest = direction > 0 && event?.moment !== moment ? 0 : 1;
  const isAhead = (/** @type {GameEvent} */ other) =>
    (other.moment - moment) * direction >= earliest;
  const next = place < 0 ? events.find(isAhead) : events[place + 1];
  if (!next) return;
  view.visitEvent(next);
  if (view.state.tab !== "events") view.set({ tab: "inspect" });
}

/** @type {(view: View) => void} */
export function mountEvents(view) {
  const { game } = view;
  const all = /** @type {EventKind[]} */ (Object.keys(KIND_NAMES));
  /** @type {Set<EventKind>} */
  const shown = new Set(all.filter((kind) => kind !== "pile_up"));
  /** @type {Map<GameEvent, HTMLElement> | null} */
  let rows = null;
  /** @type {HTMLElement | undefined} */
  let current;

  const refill = () => {
    rows = new Map(game.eventsOf(...shown).map((event) => [event, eventRow(view, event)]));
    fill(byId("event-list"), [...rows.values(), !rows.size && el("p", "quiet", "None.")]);
  };
  const filters = all.map((kind) => {
    const count = game.eventsOf(kind).length;
    const toggle = (/** @type {boolean} */ checked) => {
      if (checked) shown.add(kind);
      else shown.delete(kind);
      refill();
    };
    const text = `${KIND_NAMES[kind][1]} ${whole(count)}`;
    return count > 0 && checkbox(text, shown.has(kind), toggle);
  });
  fill(byId("event-filters"), filters);

  view.watch(["tab", "event"], () => {
    if (view.state.tab !== "events") return;
    if (!rows) refill();
    current?.removeAttribute("aria-current");
    current = view.state.event ? rows?.get(view.state.event) : undefined;
    current?.setAttribute("aria-current", "true");
    // Only the list scrolls: on a phone the board has to stay in sight.
    const list = byId("event-list");
    const top = current?.offsetTop ?? list.scrollTop;
    if (top < list.scrollTop || top > list.scrollTop + 0.9 * list.clientHeight) {
      list.scrollTop = top - list.clientHeight / 2;
    }
  });
}

/** @type {(view: View, event: GameEvent) => HTMLElement} */
function eventRow(view, event) {
  const cargoes = event.ships.map(({ id, owner, cargo }) => {
    const title = `${id === null ? "A new ship" : `Ship ${id}`} of ${view.game.names[owner]}, with ${whole(cargo)} halite`;
    return el("span", { className: "badge", title }, markOf(owner), whole(cargo));
  });
  return el(
    "button",
    { className: "event", onclick: () => view.visitEvent(event) },
    el("span", "quiet", `${event.moment + 1}`),
    el("span", {}, headline(view.game, event)),
    el("span", "cargoes", ...cargoes),
  );
}
