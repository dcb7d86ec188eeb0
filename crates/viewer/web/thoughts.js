// What bots were thinking: the remarks of f-logs, on the board and in a list.

import { byId, checkbox, el, fill, link, typedById } from "#dom";
import { inCell } from "#drawing";
import { plural } from "#numbers";
import { badge } from "#players";
import { contains, normalised } from "#search";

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
  /** @type {{ log: Flog, author: Author }[]} */
  let logs = [];
  /** The authors and topics that are switched off. @type {Set<Author | string>} */
  const hidden = new Set();

  const applyFilters = () => {
    if (logs.length === 0) return;
    const { moment, showThoughts } = view.state;
    const turn = moment + (fromZero.checked ? 0 : 1);
    const wanted = normalised(search.value);
    const all = logs.flatMap(({ log, author }) => remarksOf(log, author, turn));
    const chosen = all.filter((remark) => !hidden.has(remark.author) && !hidden.has(remark.topic));
    const found = chosen.filter(
      (remark) => !wanted || contains(normalised(remark.message), wanted),
    );
    const remarks = showThoughts ? found : [];
    const causes = [
      chosen.length < all.length && "the filters",
      found.length < chosen.length && `the search for “${search.value.trim()}”`,
    ].filter(Boolean);
    const cause = showThoughts ? `by ${causes.join(" and ")}` : "while thoughts are switched off";
    const count = all.length - remarks.length;
    const note = `${plural(count, "remark")} on this turn ${count > 1 ? "are" : "is"} hidden ${cause}.`;
    view.set({ remarks, hiddenRemarks: count > 0 ? note : "" });
  };
  view.watch(["moment", "showThoughts"], applyFilters);
  view.watch(["remarks", "tab"], () => view.state.tab === "thoughts" && listRemarks(view));
  search.oninput = fromZero.onchange = applyFilters;

  /** @type {(text: string, item: Author | string) => HTMLElement} */
  const filter = (text, item) =>
    checkbox(text, true, (shown) => {
      if (shown) hidden.delete(item);
      else hidden.add(item);
      applyFilters();
    });
  return (flogs) => {
    logs = flogs.map((log) => ({ log, author: authorOf(log, view.game.names) }));
    const topics = topicsOf(flogs);
    fill(byId("thought-filters"), [
      ...logs.map(({ author }) => filter(author.name, author)),
      ...(topics.length > 1 ? topics : []).map((topic) => filter(topic || "other", topic)),
    ]);
    byId("tab-thoughts").hidden = byId("thoughts-switch").hidden = false;
    applyFilters();
  };
}

/** @type {(log: Flog, author: Author, turn: number) => Remark[]} */
function remarksOf({ turns, texts, ships }, author, turn) {
  const runs = turns[turn] ?? [];
  return Array.from({ length: runs.length / 4 }, (_, index) => {
    const [cell, message, colour, topic] = runs.slice(4 * index, 4 * index + 4);
    const words = { message: texts[message], colour: texts[colour], topic: texts[topic] };
    return { author, cell, ships: ships[message], ...words };
  });
}

/** @type {(log: Flog, names: string[]) => Author} */
function authorOf({ name, seat, own }, names) {
  if (seat === null || seat >= names.length) return { name, seat: null };
  return { name: own ? names[seat] : name, seat };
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
  const remarks = view.state.remarks
    .filter((remark) => remark.message)
    .sort((a, b) => place(a) - place(b));
  const rows = remarks
    .slice(0, LISTED_REMARKS)
    .map((remark) => el("li", {}, remarkLine(remark, view)));
  const more = remarks.length - rows.length;
  const note = hiddenNote(view);
  fill(byId("remarks"), [
    note && el("li", {}, note),
    ...rows,
    more > 0 && el("li", "quiet", `${plural(more, "more remark")}: search, or hide a topic.`),
    rows.length === 0 && !note && el("li", "quiet", "No remarks on this turn."),
  ]);
}

/** @type {(view: View) => Child} */
export const hiddenNote = ({ state }) =>
  state.hiddenRemarks && el("p", "quiet", state.hiddenRemarks);

/** A remark with its author, and with a link to its cell if `view` is given. @type {(remark: Remark, view?: View) => HTMLElement} */
export function remarkLine({ author, cell, message, colour }, view) {
  const who = author.seat === null ? el("bdi", {}, author.name) : badge(author.seat, author.name);
  const where = view ? [" at ", link(view.game.place(cell), () => view.visitCell(cell))] : [];
  const line = el("div", "remark", message, el("small", {}, who, ...where));
  line.style.borderLeftColor = colour;
  return line;
}

/** The remarks that name a ship or lie on its cell: its owner's first, and other players' apart. @type {(view: View, ship: ShipHistory) => Child[]} */
export function remarksOnShip(view, ship) {
  const cell = ship.cells[view.state.moment - ship.first];
  const relevance = (/** @type {Remark} */ remark) =>
    4 * Number(remark.author.seat === ship.owner) +
    2 * Number(namesShip(remark, ship)) +
    Number(remark.cell === cell);
  const remarks = view.state.remarks
    .filter(
      (remark) =>
        remark.message &&
        remark.topic !== "path" &&
        (remark.cell === cell || namesShip(remark, ship)),
    )
    .sort((a, b) => relevance(b) - relevance(a));
  const others = remarks.filter((remark) => isOpponents(remark, ship));
  return [
    ...remarks
      .filter((remark) => !others.includes(remark))
      .map((remark) => remarkLine(remark, view)),
    others.length > 0 && el("h2", "quiet", "Other players' remarks"),
    ...others.map((remark) => remarkLine(remark, view)),
  ];
}

/** @type {(remark: Remark, ship: ShipHistory) => boolean} */
const isOpponents = ({ author }, ship) => author.seat !== null && author.seat !== ship.owner;

/** @type {(remark: Remark, ship: ShipHistory) => boolean} */
const namesShip = ({ ships }, ship) => ships.includes(ship.id);

/** Its owner's remarks on the selected ship make the others fade. @type {(context: Context, camera: Camera) => void} */
export function drawRemarks(context, camera) {
  const { game, state } = camera.view;
  const { ship, remarks } = state;
  const highlighted = new Set(
    ship ? remarks.filter((remark) => namesShip(remark, ship) && !isOpponents(remark, ship)) : [],
  );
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
