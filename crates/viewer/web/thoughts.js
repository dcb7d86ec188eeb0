// What bots were thinking: the remarks of f-logs, on the board and in a list.

import { byId, checkbox, el, fill, link, typedById } from "#dom";
import { inCell } from "#drawing";
import { plural } from "#numbers";

/** @import { Camera } from "#camera" */
/** @import { View } from "#view" */

const LISTED_REMARKS = 150;
/** These topics cover many cells and say little, so they are listed last. */
const BACKGROUND_TOPICS = ["danger", "path"];
const CORNER = new Path2D("M-.5-.5H-.12L-.5-.12Z");

/** The filters, which set the view's remarks. Returns a function to hand the logs to. @type {(view: View) => (flogs: Flog[]) => void} */
export function mountThoughts(view) {
  const search = typedById("thought-search", HTMLInputElement);
  const fromZero = typedById("from-zero", HTMLInputElement);
  /** @type {Flog[]} */
  let logs = [];
  /** The logs and topics that are switched off. @type {Set<Flog | string>} */
  const hidden = new Set();

  const applyFilters = () => {
    if (logs.length === 0) return;
    const turn = view.state.moment + (fromZero.checked ? 0 : 1);
    const wanted = search.value.toLowerCase();
    const remarks = logs
      .filter((log) => view.state.showThoughts && !hidden.has(log))
      .flatMap((log) => remarksOf(log, turn))
      .filter((it) => !hidden.has(it.topic) && it.message.toLowerCase().includes(wanted));
    view.set({ remarks });
  };
  view.watch(["moment", "showThoughts"], applyFilters);
  view.watch(["remarks", "tab"], () => view.state.tab === "thoughts" && listRemarks(view));
  search.oninput = fromZero.onchange = applyFilters;

  /** @type {(text: string, item: Flog | string) => HTMLElement} */
  const filter = (text, item) =>
    checkbox(text, true, (shown) => {
      if (shown) hidden.delete(item);
      else hidden.add(item);
      applyFilters();
    });
  return (flogs) => {
    logs = flogs;
    const topics = topicsOf(flogs);
    fill(byId("thought-filters"), [
      ...flogs.map((log) => filter(titleOf(log, view.game.names), log)),
      ...(topics.length > 1 ? topics : []).map((topic) => filter(topic || "other", topic)),
    ]);
    byId("tab-thoughts").hidden = byId("thoughts-switch").hidden = false;
    applyFilters();
  };
}

/** @type {(log: Flog, turn: number) => Remark[]} */
function remarksOf({ turns, texts }, turn) {
  const runs = turns[turn] ?? [];
  return Array.from({ length: runs.length / 4 }, (_, index) => {
    const [cell, message, colour, topic] = runs.slice(4 * index, 4 * index + 4);
    return { cell, message: texts[message], colour: texts[colour], topic: texts[topic] };
  });
}

/** A log whose name gives its seat is called after the player. @type {(log: Flog, names: string[]) => string} */
function titleOf({ name }, names) {
  const seat = name.match(/\.(\d+)\.flog$/) ?? name.match(/^Player (\d+)$/);
  return (seat && names[Number(seat[1])]) ?? name;
}

/** @type {(flogs: Flog[]) => string[]} */
function topicsOf(flogs) {
  /** @type {Set<string>} */
  const topics = new Set();
  for (const { turns, texts } of flogs) {
    for (const runs of Object.values(turns)) {
      for (let i = 3; i < runs.length; i += 4) topics.add(texts[runs[i]]);
    }
  }
  return [...topics].sort();
}

/** @type {(view: View) => void} */
function listRemarks(view) {
  const place = (/** @type {Remark} */ remark) => BACKGROUND_TOPICS.indexOf(remark.topic);
  const remarks = view.state.remarks.filter((it) => it.message).sort((a, b) => place(a) - place(b));
  const visit = (/** @type {number} */ cell) => {
    view.set({ cell });
    view.reveal(cell);
  };
  const rows = remarks.slice(0, LISTED_REMARKS).map((remark) => {
    const where = link(view.game.place(remark.cell), () => visit(remark.cell));
    return el("li", {}, where, remarkLine(remark));
  });
  const more = remarks.length - rows.length;
  fill(byId("remarks"), [
    ...rows,
    more > 0 && el("li", "quiet", `${plural(more, "more remark")}: search, or hide a topic.`),
    rows.length === 0 && el("li", "quiet", "No remarks on this turn."),
  ]);
}

/** @type {(remark: Remark) => HTMLElement} */
export function remarkLine({ message, colour }) {
  const line = el("div", "remark", message);
  line.style.borderLeftColor = colour;
  return line;
}

/** @type {(remark: Remark, ship: ShipHistory) => boolean} */
export function namesShip({ message }, ship) {
  return [...message.matchAll(/\bship[ #:=]*(\d+)/gi)].some(([, id]) => Number(id) === ship.id);
}

/** A remark that names the selected ship makes the others fade. @type {(context: Context, camera: Camera) => void} */
export function drawRemarks(context, camera) {
  const { game, state } = camera.view;
  const { ship, remarks } = state;
  const highlighted = new Set(ship ? remarks.filter((remark) => namesShip(remark, ship)) : []);
  // Many ships' paths cross one cell, and it is drawn once.
  const drawn = new Set();
  for (const remark of [...highlighted, ...remarks]) {
    const { cell, colour, topic } = remark;
    if (drawn.size === drawn.add(`${cell} ${colour} ${topic}`).size) continue;
    inCell(context, camera, game.point(cell), () => {
      // The canvas ignores a colour that it does not know, which leaves the white.
      context.fillStyle = "#fff";
      context.fillStyle = colour;
      context.globalAlpha = highlighted.size === 0 ? 0.65 : highlighted.has(remark) ? 1 : 0.2;
      if (topic === "danger") context.globalAlpha /= 2;
      if (!colour) context.fill(CORNER);
      else if (topic === "path") context.fillRect(-0.1, -0.1, 0.2, 0.2);
      else if (topic !== "target") context.fillRect(-0.5, -0.5, 1, 1);
      else {
        [context.strokeStyle, context.lineWidth] = [context.fillStyle, 0.1];
        context.strokeRect(-0.42, -0.42, 0.84, 0.84);
      }
    });
  }
}
