// The players' standing at this moment, and at the end.

import { area, el, setText } from "./dom.js";
import { whole } from "./numbers.js";
import { badge } from "./players.js";

/** @import { View } from "./view.js" */

/** @type {(view: View) => void} */
export function mountScoreboard(view) {
  const { game } = view;
  const { bank, ships, cargo, mined } = game.series;
  game.data.players.forEach(({ rank, score, terminated }, seat) => {
    const cells = ["bank", "", "wide", "", "wide"].map((kind) => el("td", kind));
    const fault =
      terminated !== null && el("span", "fault", `terminated on turn ${terminated + 1}`);
    const place = el(
      "span",
      { className: rank === 1 ? "rank won" : "rank", title: "Rank" },
      `${rank}`,
    );
    const name = el("th", { scope: "row" }, badge(seat, game.names[seat]), fault);
    area("scores").append(el("tr", {}, name, ...cells, el("td", {}, whole(score), place)));

    const dropoffs = game.data.structures.filter((it) => it.owner === seat && !it.shipyard);
    view.watch(["moment"], () => {
      const { moment } = view.now;
      const built = dropoffs.filter((dropoff) => dropoff.since <= moment).length;
      const [inBank, fleet, afloat, taken] = [bank, ships, cargo, mined].map(
        (it) => it[seat][moment],
      );
      for (const [column, value] of [inBank, fleet, built, afloat, taken].entries()) {
        setText(cells[column], whole(value));
      }
    });
  });
}
