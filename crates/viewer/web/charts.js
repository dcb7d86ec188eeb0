// Line charts over the turns. The lines are drawn once; only a cursor and the readings move.

import { byId, el, setText, svg } from "#dom";
import { abbreviated, clamp, maximum, whole } from "#numbers";
import { colourOf, markOf } from "#players";

/** @import { View } from "#view" */

/** More than a chart has pixels. */
const MOST_POINTS = 1000;

/**
 * A chart that seeks when it is pressed, and a function that moves its cursor. The lines begin at
 * the moment `first`, and a line's seat is null if it is nobody's.
 * @param {View} view
 * @param {{ seat: number | null, values: number[] | Float64Array }[]} lines
 * @param {number} first
 * @returns {[HTMLElement, () => void]}
 */
export function plot(view, lines, first = 0) {
  const span = Math.max(1, lines[0].values.length - 1);
  const top = maximum(lines.map((line) => maximum(line.values)));
  const paths = lines.flatMap(({ seat, values }) => {
    const count = Math.min(values.length, MOST_POINTS);
    const points = Array.from({ length: count }, (_, index) => {
      const at = Math.round((index * (values.length - 1)) / Math.max(1, count - 1));
      return `${at} ${(100 - (96 * values[at]) / top).toFixed(1)}`;
    });
    const [d, colour] = [`M${points.join(" ")}`, seat === null ? "#a9bdd3" : colourOf(seat)];
    const shade = svg("path", { d: `${d}V100H0Z`, fill: colour, class: "shade" });
    return [...(lines.length === 1 ? [shade] : []), svg("path", { d, stroke: colour })];
  });
  const cursor = el("div", "cursor");
  const drawing = svg("svg", { viewBox: `0 0 ${span} 100`, preserveAspectRatio: "none" }, ...paths);
  const startsHigh = lines.some((line) => line.values[0] > 0.7 * top);
  const scale = el("span", startsHigh ? "top right" : "top", abbreviated(top));
  const chart = el("div", "plot", drawing, scale, cursor);

  const seek = (/** @type {PointerEvent} */ event) => {
    const { left, width } = chart.getBoundingClientRect();
    view.seek(first + clamp((event.clientX - left) / width, 0, 1) * span);
  };
  // A finger that lands here may only mean to scroll, so it seeks when it lifts or slides across.
  chart.onpointerdown = (event) => {
    chart.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") seek(event);
  };
  chart.onpointermove = chart.onpointerup = (event) => {
    const isScroll = Math.abs(event.movementY) > Math.abs(event.movementX);
    if (event.pointerType === "touch" && isScroll) return;
    if (chart.hasPointerCapture(event.pointerId)) seek(event);
  };
  const move = () => {
    cursor.style.transform = `translateX(${(100 * (view.state.moment - first)) / span}%)`;
  };
  return [chart, move];
}

/** @type {(view: View) => void} */
export function mountCharts(view) {
  const { bank, ships, cargo, bonus, left } = view.game.series;
  const bySeat = (/** @type {Float64Array[]} */ all) =>
    all.map((values, seat) => ({ seat, values }));
  const share = (/** @type {number} */ value) =>
    `${whole(value)} · ${Math.round((100 * value) / Math.max(1, left[0]))}%`;
  const charts = [
    { title: "Bank", lines: bySeat(bank), format: abbreviated },
    { title: "Ships", lines: bySeat(ships), format: abbreviated },
    { title: "Cargo afloat", lines: bySeat(cargo), format: abbreviated },
    { title: "Inspiration bonus", lines: bySeat(bonus), format: abbreviated },
    { title: "Halite left", lines: [{ seat: null, values: left }], format: share },
  ];
  for (const { title, lines, format } of charts) {
    const [chart, moveCursor] = plot(view, lines);
    const readings = lines.map(() => new Text());
    const legend = lines.map(({ seat }, index) =>
      el("span", "badge", seat !== null && markOf(seat), readings[index]),
    );
    const caption = el("figcaption", {}, el("h2", {}, title), el("span", "readings", ...legend));
    const figure = el("figure", {}, caption, chart);
    figure.style.setProperty("--reading-rows", `${Math.ceil(lines.length / 4)}`);
    byId("charts").append(figure);
    view.watch(["moment"], () => {
      moveCursor();
      for (const [index, { values }] of lines.entries()) {
        setText(readings[index], format(values[view.state.moment]));
      }
    });
  }
}
