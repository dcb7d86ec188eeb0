// Moving through time: play, step, speed and the scrubber.

import { area, el, fill, onClick, part, setText, svg } from "./dom.js";
import { jump } from "./events.js";
import { clamp } from "./numbers.js";
import { colourOf } from "./players.js";

/** @import { Game } from "./game.js" */
/** @import { View } from "./view.js" */

/** In turns a second. */
const SPEEDS = [1, 2, 5, 10, 20, 40, 80];
/** In seconds. After a longer wait, as in a hidden tab, play goes on from where it was. */
const LONGEST_FRAME = 0.25;

/** @type {(view: View) => void} */
export function togglePlay(view) {
  const { playing, moment } = view.now;
  if (playing) view.seek(moment);
  else view.set({ playing: true, moment: moment === view.game.last ? 0 : moment });
}

/** @type {(view: View, steps: number) => void} */
export function shiftSpeed(view, steps) {
  view.set({ speed: SPEEDS[clamp(SPEEDS.indexOf(view.now.speed) + steps, 0, SPEEDS.length - 1)] });
}

/** @type {(view: View) => void} */
export function mountTransport(view) {
  const { game } = view;
  const [scrubber, turn] = [part("scrubber", HTMLInputElement), part("turn", HTMLInputElement)];
  const speed = part("speed", HTMLSelectElement);
  scrubber.max = `${game.last}`;
  scrubber.oninput = () => view.seek(scrubber.valueAsNumber);
  turn.onfocus = () => {
    view.seek(view.now.moment);
    // A frame that is still due would write over what is typed.
    view.flush();
    turn.select();
  };
  const showTurn = () => {
    turn.value = view.now.moment === game.last ? "End" : `${view.now.moment + 1}`;
  };
  turn.onchange = () => {
    if (/^\s*\d+\s*$/.test(turn.value)) view.seek(Number(turn.value) - 1);
    showTurn();
  };
  turn.onkeydown = (event) => {
    if (event.key === "Enter") turn.blur();
  };
  fill(
    speed,
    SPEEDS.map((rate) => el("option", { value: `${rate}` }, `${rate} turns/s`)),
  );
  speed.onchange = () => view.set({ speed: Number(speed.value) });
  setText(area("turns"), `/ ${game.last}`);
  area("marks").append(marks(game));

  onClick("play", () => togglePlay(view));
  for (const [name, direction] of Object.entries({ previous: -1, next: 1 })) {
    onClick(`${name}-turn`, () => view.seek(view.now.moment + direction));
    onClick(`${name}-collision`, () => jump(view, direction, "collision", "self"));
    onClick(`${name}-dropoff`, () => jump(view, direction, "dropoff"));
  }
  view.watch(["moment"], () => {
    scrubber.value = `${view.now.moment}`;
    showTurn();
  });
  view.watch(["speed"], () => {
    speed.value = `${view.now.speed}`;
  });
  mountClock(view);
}

/** @type {(view: View) => void} */
function mountClock(view) {
  const glides = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let [request, before, phase] = [0, 0, 0];
  const tick = (/** @type {number} */ time) => {
    if (!view.now.playing) return;
    phase += clamp((time - before) / 1000, 0, LONGEST_FRAME) * view.now.speed;
    const moment = view.now.moment + Math.floor(phase);
    [before, phase] = [time, phase % 1];
    if (moment >= view.game.last) view.seek(moment);
    else view.set({ moment, phase: glides ? phase : 0 });
    view.flush();
    request = requestAnimationFrame(tick);
  };
  view.watch(["playing"], () => {
    const { playing } = view.now;
    area("play").ariaLabel = playing ? "Pause" : "Play";
    cancelAnimationFrame(request);
    [before, phase] = [performance.now(), 0];
    if (playing) request = requestAnimationFrame(tick);
  });
}

/** Ticks along the scrubber: dropoffs above it in their owners' colours, and collisions below. @type {(game: Game) => SVGElement} */
function marks(game) {
  /** @type {(incidents: Incident[], top: number, stroke: string) => SVGElement} */
  const ticks = (incidents, top, stroke) =>
    svg("path", { d: incidents.map(({ moment }) => `M${moment} ${top}v6`).join(""), stroke });
  const dropoffs = game.incidentsOf("dropoff");
  return svg(
    "svg",
    { viewBox: `0 0 ${Math.max(1, game.last)} 28`, preserveAspectRatio: "none" },
    ticks(game.incidentsOf("collision", "self"), 19, "#ffffff59"),
    ...game.names.map((_, seat) =>
      ticks(
        dropoffs.filter((it) => it.host === seat),
        3,
        colourOf(seat),
      ),
    ),
  );
}
