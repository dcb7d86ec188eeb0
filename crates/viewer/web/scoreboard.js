// The players' standing at this moment, and at the end.

import { byId, el, setText } from "#dom";
import { whole } from "#numbers";
import { badge } from "#players";
import { exitOf } from "#verdict";

/** @import { View } from "#view" */

/** @type {(view: View) => void} */
export function mountScoreboard(view) {
  const { game } = view;
  const { bank, ships, cargo, mined } = game.series;
  game.data.players.forEach((player, seat) => {
    const { rank, score } = player;
    const cells = ["bank", "", "wide", "", "wide"].map((kind) => el("td", kind));
    const fault = exitOf(player) && el("span", "fault", exitOf(player));
    const place = el(
      "span",
      { className: rank === 1 ? "rank won" : "rank", title: "Rank" },
      `${rank}`,
    );
    const name = el("th", { scope: "row" }, badge(seat, game.names[seat]), fault);
    byId("scores").append(el("tr", {}, name, ...cells, el("td", {}, whole(score), place)));

    const dropoffs = game.data.structures.filter((site) => site.owner === seat && !site.shipyard);
    view.watch(["moment"], () => {
      const { moment } = view.state;
      const built = dropoffs.filter((dropoff) => dropoff.since <= moment).length;
      const [inBank, fleet, afloat, taken] = [bank, ships, cargo, mined].map(
        (series) => series[seat][moment],
      );
      for (const [column, value] of [inBank, fleet, built, afloat, taken].entries()) {
        setText(cells[column], whole(value));
      }
    });
  });
}
