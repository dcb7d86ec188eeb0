// One player's findings and turning points: as a list, and as marks on the time line.

import { championOnShip, championOnSpawn } from "#champion";
import { byId, el, fill, setText, typedById } from "#dom";
import { percent, whole } from "#numbers";

/** @import { View } from "#view" */

/** @type {(view: View) => SeatReview | undefined} */
function currentReview({ game, state }) {
  const reviews = state.analysis?.reviews ?? [];
  const rank = (/** @type {SeatReview} */ it) => game.data.players[it.seat].rank;
  const chosen = reviews.find((it) => it.seat === state.reviewSeat);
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

/** @type {(view: View, example: Example) => void} */
function visitExample(view, example) {
  view.seek(example.turn - 1);
  view.set({ ship: view.game.shipNumbered(example.ship), example, tab: "review" });
  view.visitCell(cellOf(view, example));
}

/** Goes to the next or previous example in the list. @type {(view: View, direction: number) => void} */
export function jumpToExample(view, direction) {
  const examples = currentReview(view)?.findings.flatMap((finding) => finding.examples) ?? [];
  if (examples.length === 0) return;
  // Two findings may share a place, so the one last chosen counts for more than the place.
  const at = view.state.example ? examples.indexOf(view.state.example) : -1;
  const next = examples.at(at < 0 ? Math.min(0, direction) : (at + direction) % examples.length);
  if (next) visitExample(view, next);
}

/** @type {(view: View) => void} */
export function mountReview(view) {
  const chooser = typedById("review-seat", HTMLSelectElement);
  chooser.onchange = () => view.set({ reviewSeat: Number(chooser.value) });
  /** @type {Map<Example, HTMLElement>} */
  const rows = new Map();
  const advice = el("div");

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

  view.watch(["analysis", "reviewSeat", "moment", "cell", "ship", "example", "tab"], () => {
    const [{ analysis, moment, ship, example, tab }, review] = [view.state, currentReview(view)];
    if (tab !== "review" || !analysis || !review) return;
    const score = whole(analysis.scores[review.seat][moment]);
    const verb = moment === view.game.last ? "Scored" : "Heading for";
    setText(byId("review-outlook"), `${verb} ${score}`);

    const current = [example, ...rows.keys()].find((it) => it && isCurrent(view, it));
    const row = current && rows.get(current);
    for (const other of rows.values()) other.ariaCurrent = other === row ? "true" : null;
    const onShip = ship && championOnShip(view, ship);
    const isShipyard = view.game.data.structures[review.seat].cell === view.state.cell;
    fill(advice, [onShip || (isShipyard && championOnSpawn(view, review.seat))]);
    if (!row) return byId("findings").prepend(advice);
    row.after(advice);
    // Only the panel scrolls: on a phone the board has to stay in sight.
    const panel = byId("panel-review");
    const top = row.offsetTop - panel.scrollTop;
    if (top < 0 || top > panel.clientHeight - 2 * row.clientHeight) {
      panel.scrollTop = row.offsetTop - panel.clientHeight / 2;
    }
  });
}

/** It adds each example's row to `rows`. @type {(view: View, review: SeatReview, rows: Map<Example, HTMLElement>) => Child[]} */
function reviewList(view, { findings, turning_points: points }, rows) {
  /** @type {(heading: string, text: string, visit: () => void) => HTMLElement} */
  const row = (heading, text, visit) => {
    const onclick = (/** @type {MouseEvent} */ click) => {
      visit();
      // On a phone the board is above the list. The keyboard's focus should stay in sight instead.
      if (click.detail > 0) byId("stage").scrollIntoView({ block: "nearest" });
    };
    return el("button", { className: "example", onclick }, el("span", "quiet", heading), text);
  };
  const sections = findings.map(({ title, cost, summary, advice, examples }, index) => {
    for (const it of examples) {
      const heading = `Turn ${it.turn} at ${view.game.place(cellOf(view, it))}`;
      rows.set(
        it,
        row(heading, it.text, () => visitExample(view, it)),
      );
    }
    return el(
      "section",
      "finding",
      el("h3", {}, el("span", "pin", `${index + 1}`), title, el("span", "cost", whole(cost))),
      el("p", {}, summary),
      el("p", "advice", advice),
      ...examples.map((example) => rows.get(example) ?? null),
    );
  });
  const falls = points.map(({ turn, before, after, why }) =>
    row(`Turn ${turn}`, `${percent(before)} to ${percent(after)}: ${why}.`, () =>
      view.seek(turn - 1),
    ),
  );
  const key = "Each cost is the halite that mending that fault alone would gain.";
  return [
    el("p", "quiet", findings.length > 0 ? key : "No fault costs this player enough to list."),
    ...sections,
    falls.length > 0 &&
      el("section", "finding", el("h3", {}, "Where its chance fell most"), ...falls),
  ];
}

/** A pin for each example, with its finding's number. The list is the keyboard's way to them. @type {(view: View, review: SeatReview) => HTMLElement[]} */
function marks(view, { findings }) {
  const pins = findings.flatMap(({ title, examples }, index) =>
    examples.map((example) => {
      const pin = el("button", { className: "pin", tabIndex: -1 }, `${index + 1}`);
      pin.title = pin.ariaLabel = `${title}, turn ${example.turn}`;
      pin.onclick = () => visitExample(view, example);
      pin.style.left = `${(100 * (example.turn - 1)) / Math.max(1, view.game.last)}%`;
      return pin;
    }),
  );
  // Where pins overlap, the costliest is on top.
  return pins.reverse();
}
