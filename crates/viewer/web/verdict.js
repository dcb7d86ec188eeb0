// The result between two players, in words.

import { el } from "#dom";
import { whole } from "#numbers";
import { badge } from "#players";

/** @import { Game } from "#game" */
/** @import { Step } from "#waterfall" */

/** When and how a player left the game, if it did. @type {(player: PlayerData) => string} */
export function exitOf({ terminated, eliminated }) {
  if (eliminated !== null) return `eliminated on turn ${eliminated}`;
  return terminated === null ? "" : `terminated on turn ${terminated}`;
}

/** The last step is the gap between the banks. @type {(game: Game, seats: number[], steps: Step[], moment: number) => Child[]} */
export function verdict(game, seats, steps, moment) {
  const name = (/** @type {number} */ seat) => badge(seat, game.names[seat]);
  const { gap } = steps[steps.length - 1];
  const [leader, other] = gap < 0 ? seats.toReversed() : seats;
  const amount = el("strong", {}, whole(Math.abs(gap)));
  const isOver = moment === game.last;
  const exits = seats.flatMap((seat) => {
    const exit = isOver && exitOf(game.data.players[seat]);
    return exit ? [" ", name(seat), ` was ${exit}, and scores 0.`] : [];
  });
  if (other === undefined) return [name(leader), " has ", amount, " in the bank.", ...exits];

  const isTie = isOver && game.data.players[leader].score === game.data.players[other].score;
  const ranking = isTie ? tieBreak(game, seats) : [];
  if (gap === 0) {
    return [name(leader), " and ", name(other), " have equal banks.", ...exits, ...ranking];
  }
  const [cause] = steps.slice(0, -1).sort((a, b) => (b.gap - a.gap) * gap);
  const edge = `${whole(Math.abs(cause.gap))} ${cause.sign > 0 ? "more" : "less"}`;
  const why = `. Its largest edge is “${cause.label}”, with ${edge}.`;
  const lead = [name(leader), isOver ? " ends " : " is ", amount, " ahead of ", name(other), why];
  return [...lead, ...exits, ...ranking];
}

/** The rules' tie-breaks, in their order. @type {(game: Game, seats: number[]) => Child[]} */
function tieBreak(game, seats) {
  const { players } = game.data;
  const ranked = seats.toSorted((a, b) => players[a].rank - players[b].rank);
  const [first, second] = ranked.map((seat) => players[seat]);
  if (first.rank === second.rank) return [" They share their rank."];
  const [alive, otherAlive] = [first, second].map(
    ({ terminated, eliminated }) => eliminated ?? (terminated ?? game.last + 2) - 1,
  );
  const turn = first.bank.findLastIndex((bank, at) => at <= alive && bank !== second.bank[at]);
  let reason = "by a tie-break of its engine's own";
  if (alive > otherAlive) reason = "because it stayed in the game longer";
  else if (turn < 0) reason = "by a lot drawn from the seed, since their banks never differed";
  else if (first.bank[turn] > second.bank[turn]) {
    const amounts = `${whole(first.bank[turn])} against ${whole(second.bank[turn])}`;
    reason = `because it led when their banks last differed, with ${amounts} after turn ${turn}`;
  }
  return [" ", badge(ranked[0], game.names[ranked[0]]), ` wins the tie ${reason}.`];
}
