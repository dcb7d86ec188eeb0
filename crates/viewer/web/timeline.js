// Moving through time: play, step, speed and the scrubber.

import { byId, el, fill, onClick, setText, svg, typedById } from "#dom";
import { jump } from "#events";
import { clamp } from "#numbers";
import { colourOf } from "#players";

/** @import { Game } from "#game" */
/** @import { View } from "#view" */

/** In turns a second. */
const SPEEDS = [1, 2, 5, 10, 20, 40, 80];
/** In seconds. After a longer wait, as in a hidden tab, play goes on from where it was. */
const LONGEST_FRAME = 0.25;
/** @type {Record<string, EventKind[]>} */
const JUMPS = { collision: ["collision", "self_collision"], dropoff: ["dropoff"] };

/** @type {(view: View) => void} */
export function togglePlay(view) {
  const { playing, moment } = view.state;
  if (playing) view.seek(moment);
  else view.set({ playing: true, moment: moment === view.game.last ? 0 : moment });
}

/** @type {(view: View, steps: number) => void} */
export function shiftSpeed(view, steps) {
  view.set({
    speed: SPEEDS[clamp(SPEEDS.indexOf(view.state.speed) + steps, 0, SPEEDS.length - 1)],
  });
}

/** @type {(view: View) => void} */
export function mountTimeline(view) {
  const { game } = view;
  const [scrubber, turn] = [
    typedById("scrubber", HTMLInputElement),
    typedById("turn", HTMLInputElement),
  ];
  const speed = typedById("speed", HTMLSelectElement);
  scrubber.max = `${game.last}`;
  scrubber.oninput = () => view.seek(scrubber.valueAsNumber);
  turn.onfocus = () => {
    view.seek(view.state.moment);
    // A frame that is still due would write over what is typed.
    view.flush();
    turn.select();
  };
  const showTurn = () => {
    turn.value = view.state.moment === game.last ? "End" : `${view.state.moment + 1}`;
  };
  turn.onchange = () => {
    if (/^\s*\d+\s*$/.test(turn.value)) view.seek(Number(turn.value) - 1);
    showTurn();
  };
  turn.onkeydown = (event) => {
    if (event.key === "Escape") showTurn();
    if (event.key === "Enter" || event.key === "Escape") turn.blur();
  };
  fill(
    speed,
    SPEEDS.map((rate) => el("option", { value: `${rate}` }, `${rate}/s`)),
  );
  speed.onchange = () => view.set({ speed: Number(speed.value) });
  setText(byId("turns"), `/ ${game.last}`);
  byId("marks").append(marks(game));

  onClick("play", () => togglePlay(view));
  for (const [name, direction] of Object.entries({ previous: -1, next: 1 })) {
    onClick(`${name}-turn`, () => view.seek(view.state.moment + direction));
    for (const [target, kinds] of Object.entries(JUMPS)) {
      const button = typedById(`${name}-${target}`, HTMLButtonElement);
      button.onclick = () => jump(view, direction, ...kinds);
      button.disabled = game.eventsOf(...kinds).length === 0;
    }
  }
  view.watch(["moment"], () => {
    scrubber.value = `${view.state.moment}`;
    showTurn();
  });
  view.watch(["speed"], () => {
    speed.value = `${view.state.speed}`;
  });
  mountPlayback(view);
}

/** @type {(view: View) => void} */
function mountPlayback(view) {
  const isAnimated = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let [request, before, phase] = [0, 0, 0];
  const tick = (/** @type {number} */ time) => {
    if (!view.state.playing) return;
    phase += clamp((time - before) / 1000, 0, LONGEST_FRAME) * view.state.speed;
    const moment = view.state.moment + Math.floor(phase);
    [before, phase] = [time, phase % 1];
    if (moment >= view.game.last) view.seek(moment);
    else view.set({ moment, phase: isAnimated ? phase : 0 });
    view.flush();
    request = requestAnimationFrame(tick);
  };
  view.watch(["playing"], () => {
    const { playing } = view.state;
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    cancelAnimationFrame(request);
    [before, phase] = [performance.now(), 0];
    if (playing) request = requestAnimationFrame(tick);
  });
}

/** Ticks under the graph: collisions, and over them dropoffs in their owners' colours. @type {(game: Game) => SVGElement} */
function marks(game) {
  /** @type {(events: GameEvent[], length: number, stroke: string) => SVGElement} */
  const ticks = (events, length, stroke) =>
    svg("path", { d: events.map(({ moment }) => `M${moment} 1v${length}`).join(""), stroke });
  const dropoffs = (/** @type {number} */ seat) =>
    game.eventsOf("dropoff").filter((event) => event.beneficiary === seat);
  return svg(
    "svg",
    { viewBox: `0 0 ${Math.max(1, game.last)} 9`, preserveAspectRatio: "none" },
    ticks(game.eventsOf("collision", "self_collision"), 5, "#ffffff59"),
    ...game.names.map((_, seat) => ticks(dropoffs(seat), 8, colourOf(seat))),
  );
}
