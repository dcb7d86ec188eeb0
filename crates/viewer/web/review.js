// One player's findings and turning points: as a list, and as marks on the time line.

import { championOnShip, championOnSpawn } from "#champion";
import { byId, el, fill, setText, typedById } from "#dom";
import { percent, whole } from "#numbers";

/** @import { View } from "#view" */

/** @type {(view: View) => SeatReview | undefined} */
function currentReview({ game, state }) {
  const reviews = state.analysis?.reviews ?? [];
  const rank = (/** @type {SeatReview} */ { seat }) => game.data.players[seat].rank;
  const chosen = reviews.find(({ seat }) => seat === state.reviewSeat);
  return chosen ?? reviews.toSorted((a, b) => rank(b) - rank(a))[0];
}

/** The seat under review, which is at first the one that came last. @type {(view: View) => number | null} */
export const reviewedSeat = (view) => currentReview(view)?.seat ?? view.state.reviewSeat;

/** @type {(view: View, example: Example) => number} */
const cellOf = ({ game }, { x, y }) => y * game.width + x;

/** @type {(view: View, example: Example) => boolean} */
function isCurrent(view, example) {
  const { moment, cell, ship } = view.state;
  const isSameShip = example.ship === null || example.ship === (ship?.id ?? example.ship);
  return example.turn === moment + 1 && cellOf(view, example) === cell && isSameShip;
}

/** @type {(example: Example) => Note} */
const noteOf = ({ turn, text }) => ({ first: turn, last: turn, text });

/** @type {(note: Note) => string} */
const turnsOf = ({ first, last }) => (last > first ? `Turns ${first} to ${last}` : `Turn ${first}`);

/** The note that an address has to carry, since the page's own examples lack it. @type {(view: View) => Note | null} */
export function linkedNote(view) {
  const { note, moment } = view.state;
  if (!note || moment + 1 !== note.first) return null;
  const isOwn = (/** @type {Example} */ { turn, text }) =>
    turn === note.first && text === note.text;
  return currentReview(view)?.examples.some(isOwn) ? null : note;
}

/** @type {(view: View, example: Example) => void} */
function visitExample(view, example) {
  view.seek(example.turn - 1);
  view.set({ ship: view.game.shipNumbered(example.ship), example, tab: "review" });
  view.set({ note: noteOf(example) });
  view.visitCell(cellOf(view, example));
}

/** Goes to the next or previous example in the list. @type {(view: View, direction: number) => void} */
export function jumpToExample(view, direction) {
  const examples = currentReview(view)?.examples ?? [];
  if (examples.length === 0) return;
  // Two findings may share a place, so the one last chosen counts for more than the place.
  const at = view.state.example ? examples.indexOf(view.state.example) : -1;
  const next = examples.at(at < 0 ? Math.min(0, direction) : (at + direction) % examples.length);
  if (next) visitExample(view, next);
}

/** @type {(view: View) => void} */
export function mountReview(view) {
  const chooser = typedById("review-seat", HTMLSelectElement);
  chooser.onchange = () => view.set({ reviewSeat: Number(chooser.value), note: null });
  /** @type {Map<Example, HTMLElement>} */
  const rows = new Map();
  const advice = el("div");
  const linked = el("p", { className: "example", ariaCurrent: "true" });
  mountNote(view);

  view.watch(["analysis", "reviewSeat"], () => {
    const [{ analysis }, review] = [view.state, currentReview(view)];
    if (!analysis) return;
    const option = (/** @type {SeatReview} */ { seat }) =>
      el("option", { value: `${seat}` }, view.game.shortNames[seat]);
    fill(chooser, analysis.reviews.map(option));
    [chooser.value, chooser.hidden] = [`${review?.seat}`, !review];
    const notes = [...analysis.notes, ...(review?.notes ?? [])];
    if (!review && notes.length === 0) {
      notes.push("This page holds no findings. `saltern view` on the game's replay shows them.");
    }
    rows.clear();
    fill(byId("findings"), [
      ...notes.map((note) => el("p", "quiet", note)),
      ...(review ? reviewList(view, review, rows) : []),
    ]);
    fill(byId("finding-marks"), review ? marks(view, review) : []);
  });

  view.watch(["analysis", "reviewSeat", "moment", "cell", "ship", "example", "note", "tab"], () => {
    const [{ analysis, moment, ship, example, note, tab }, review] = [
      view.state,
      currentReview(view),
    ];
    if (tab !== "review" || !analysis || !review) return;
    const score = whole(analysis.scores[review.seat][moment]);
    const verb = moment === view.game.last ? "Scored" : "Heading for";
    setText(byId("review-outlook"), `${verb} ${score}`);

    const visitor = linkedNote(view);
    // Two findings may have examples at one place, and the note says which was chosen.
    const here = [example, ...rows.keys()].filter((own) => !visitor && own && isCurrent(view, own));
    const current = here.find((own) => own?.text === note?.text) ?? here[0];
    if (current && !note) view.set({ note: noteOf(current) });
    linked.remove();
    if (visitor) {
      fill(linked, [el("span", "quiet", turnsOf(visitor)), visitor.text]);
      byId("findings").prepend(linked);
    }
    const row = visitor ? linked : current && rows.get(current);
    for (const other of rows.values()) other.ariaCurrent = other === row ? "true" : null;
    const onShip = ship && championOnShip(view, ship);
    const isShipyard = view.game.data.structures[review.seat].cell === view.state.cell;
    fill(advice, [onShip || (isShipyard && championOnSpawn(view, review.seat))]);
    if (!row) return byId("findings").prepend(advice);
    row.after(advice);
    // Only the panel scrolls: on a phone the board has to stay in sight.
    const panel = byId("panel-review");
    if (row === linked) return panel.scrollTo(0, 0);
    const top = row.offsetTop - panel.scrollTop;
    if (top < 0 || top > panel.clientHeight - 2 * row.clientHeight) {
      panel.scrollTop = row.offsetTop - panel.clientHeight / 2;
    }
  });
}

/** Shows the note's words under the board, and its turns on the time line. @type {(view: View) => void} */
function mountNote(view) {
  const [caption, range] = [byId("caption"), byId("turn-range")];
  view.watch(["note"], () => {
    const { note } = view.state;
    [caption.hidden, range.hidden] = [!note, !note || note.last === note.first];
    if (!note) return;
    fill(caption, [el("span", "quiet", `${turnsOf(note)}: `), note.text]);
    range.style.left = share(view, note.first - 1);
    range.style.width = share(view, Math.min(note.last, view.game.last) + 1 - note.first);
  });
}

/** The share of the time line that some turns take. @type {(view: View, turns: number) => string} */
const share = ({ game }, turns) => `${(100 * turns) / Math.max(1, game.last)}%`;

/** @type {(row: HTMLElement, visit: () => void) => HTMLElement} */
function leadingTo(row, visit) {
  row.onclick = (click) => {
    click.preventDefault();
    visit();
    // On a phone the board is above the list. The keyboard's focus should stay in sight instead.
    if (click.detail > 0) byId("stage").scrollIntoView({ block: "nearest" });
  };
  return row;
}

/** It adds each example's row to `rows`. @type {(view: View, review: SeatReview, rows: Map<Example, HTMLElement>) => Child[]} */
function reviewList(view, { findings, examples, turning_points: points }, rows) {
  // The Rust side wrote this markup, and escaped every text in it.
  const list = Object.assign(el("div"), { innerHTML: findings });
  list.querySelectorAll("a").forEach((row, index) => {
    rows.set(
      examples[index],
      leadingTo(row, () => visitExample(view, examples[index])),
    );
  });
  const falls = points.map(({ first_turn: first, last_turn: last, before, after, why }) => {
    const note = { first, last, text: `${percent(before)} to ${percent(after)}: ${why}.` };
    const row = el("button", "example", el("span", "quiet", turnsOf(note)), note.text);
    return leadingTo(row, () => {
      view.seek(first - 1);
      view.set({ note });
    });
  });
  const key = "Each cost is an estimate of what mending that fault alone would add to the lead.";
  return [
    el("p", "quiet", list.querySelector("li") ? key : "No fault costs this player enough to list."),
    list,
    falls.length > 0 &&
      el("section", "finding", el("h3", {}, "Where its chance fell most"), ...falls),
  ];
}

/** A pin for each example, with its finding's number. The list is the keyboard's way to them. @type {(view: View, review: SeatReview) => HTMLElement[]} */
function marks(view, { examples }) {
  const pins = examples.map((example) => {
    const [number, title] = example.finding;
    const pin = el("button", { className: "pin", tabIndex: -1 }, `${number}`);
    pin.title = pin.ariaLabel = `${title}, turn ${example.turn}`;
    pin.style.left = share(view, example.turn - 1);
    return leadingTo(pin, () => visitExample(view, example));
  });
  // Where pins overlap, the costliest is on top.
  return pins.reverse();
}
