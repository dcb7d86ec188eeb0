// The graph behind the scrubber: each player's chance of coming first, as a band in its colour.

import { byId, el, fill, setText, svg } from "#dom";
import { maximum, percent, whole } from "#numbers";
import { colourOf, markOf } from "#players";

/** @import { View } from "#view" */

/** More than the graph has pixels. */
const MOST_POINTS = 1000;

/** Stacks shares of 0 to 1 from the bottom, the first lowest. @type {(shares: number[][], colours: string[]) => SVGElement} */
export function bands(shares, colours) {
  const last = Math.max(1, shares[0].length - 1);
  const count = Math.min(last, MOST_POINTS);
  const moments = Array.from({ length: count + 1 }, (_, i) => Math.round((i * last) / count));
  const tops = moments.map(() => 0);
  const paths = shares.map((values, index) => {
    const edge = () => moments.map((moment, i) => `${moment} ${(100 - 100 * tops[i]).toFixed(1)}`);
    const below = edge().reverse();
    moments.forEach((moment, i) => {
      tops[i] += values[moment] ?? values[0];
    });
    return svg("path", { d: `M${[...edge(), ...below].join(" ")}Z`, fill: colours[index] });
  });
  const half = svg("path", { d: `M0 50H${last}`, class: "half" });
  const box = { class: "bands", viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none" };
  return svg("svg", { ...box, "aria-hidden": "true" }, ...paths, half);
}

/** @type {(view: View) => void} */
export function mountChances(view) {
  const { names } = view.game;
  // A player alone always comes first, so its graph is of the score that it is heading for.
  const isSolo = names.length === 1;
  const readings = names.map(() => new Text());
  view.watch(["analysis"], () => {
    const { analysis } = view.state;
    if (!analysis) return;
    const { chances, scores } = analysis;
    const title = isSolo ? "Expected score" : "Chance to win";
    setText(byId("chance-title"), chances.length > 0 ? title : "No graph of chances");
    if (chances.length === 0) return;
    const top = isSolo ? maximum(scores[0]) : 1000;
    const shares = (isSolo ? scores : chances).map((all) => all.map((value) => value / top));
    fill(byId("chance-graph"), [
      bands(
        shares,
        names.map((_, seat) => colourOf(seat)),
      ),
    ]);
    const reading = (/** @type {string} */ title, /** @type {number} */ seat) =>
      el("span", { className: "badge", title }, markOf(seat), readings[seat]);
    fill(byId("chances"), names.map(reading));
  });
  view.watch(["analysis", "moment"], () => {
    const { analysis, moment } = view.state;
    analysis?.chances.forEach((chances, seat) => {
      const text = isSolo ? whole(analysis.scores[seat][moment]) : percent(chances[moment] / 1000);
      setText(readings[seat], text);
    });
  });
}
