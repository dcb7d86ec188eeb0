// Why it was won: the gap between two banks, built up from the entries of the ledger.

import { byId, el, fill, typedById } from "#dom";
import { signed, whole } from "#numbers";
import { colourOf } from "#players";
import { verdict } from "#verdict";

/** @import { Game } from "#game" */
/** @import { View } from "#view" */
/** @typedef {{ label: string, meaning: string, sign: number, amounts: number[], from: number, gap: number }} Step */

/** @type {(view: View) => void} */
export function mountWaterfall(view) {
  const { game } = view;
  const { players, rejection } = game.data;
  if (rejection !== null) {
    fill(byId("panel-why"), [el("p", "quiet", `This replay has no ledger: ${rejection}.`)]);
    return;
  }
  const ranked = players.map((_, seat) => seat).sort((a, b) => players[a].rank - players[b].rank);
  const choosers = ["why-first", "why-second"].map((id) => typedById(id, HTMLSelectElement));
  const when = typedById("why-when", HTMLSelectElement);
  let shown = "";
  const update = () => {
    const moment = when.value === "end" ? game.last : view.state.moment;
    const seats = [...new Set(choosers.map((chooser) => Number(chooser.value)))];
    if (view.state.tab !== "why" || shown === `${seats} ${moment}`) return;
    shown = `${seats} ${moment}`;
    showGap(game, seats, moment);
  };
  choosers.forEach((chooser, place) => {
    fill(
      chooser,
      game.shortNames.map((name, seat) => el("option", { value: `${seat}` }, name)),
    );
    chooser.value = `${ranked[place] ?? ranked[0]}`;
    chooser.onchange = update;
  });
  byId("why-pair").hidden = players.length === 1;
  when.onchange = update;
  view.watch(["moment", "tab"], update);
}

/** With one seat, the steps lead to its own bank. @type {(game: Game, seats: number[], moment: number) => Step[]} */
function stepsOf(game, seats, moment) {
  let total = 0;
  const steps = game.data.ledger.flatMap(({ key, label, meaning, sign, amounts: all }) => {
    const amounts = seats.map((seat) => all[seat][moment]);
    const gap = sign * (amounts[0] - (amounts[1] ?? 0));
    total += gap;
    // Rows stay put while the game plays, so the end decides which are shown.
    const matters = key !== "start" && seats.some((seat) => all[seat][game.last] !== 0);
    return gap !== 0 || matters ? [{ label, meaning, sign, amounts, from: total - gap, gap }] : [];
  });
  const banks = seats.map((seat) =>
    game.data.ledger.reduce((bank, { sign, amounts }) => bank + sign * amounts[seat][moment], 0),
  );
  const meaning = "The sum of the entries above.";
  return [...steps, { label: "Bank", meaning, sign: 1, amounts: banks, from: 0, gap: total }];
}

/** @type {(game: Game, seats: number[], moment: number) => void} */
function showGap(game, seats, moment) {
  const steps = stepsOf(game, seats, moment);
  const ends = steps.map((step) => step.from + step.gap);
  const [low, high] = [Math.min(0, ...ends), Math.max(1, ...ends)];
  const percent = (/** @type {number} */ amount) => `${(100 * amount) / (high - low)}%`;
  const rows = steps.map(({ label, meaning, amounts, from, gap }) => {
    const [bar, zero, joint] = ["bar", "zero", "joint"].map((kind) => el("div", kind));
    const favoured = seats[gap < 0 ? 1 : 0];
    bar.style.left = percent(Math.min(from, from + gap) - low);
    bar.style.width = percent(Math.abs(gap));
    bar.style.background = favoured === undefined ? "#6f8aa6" : colourOf(favoured);
    zero.style.left = percent(-low);
    joint.style.left = percent(from + gap - low);
    const both = seats.length > 1 && el("small", {}, amounts.map(whole).join(" vs "));
    return el(
      "tr",
      { title: meaning },
      el("th", { scope: "row" }, label, both),
      el("td", "track", zero, joint, bar),
      el("td", {}, signed(gap)),
    );
  });
  fill(byId("waterfall"), rows);
  fill(byId("verdict"), verdict(game, seats, steps, moment));
}
