// The keyboard. One table makes both the shortcuts and their help.

import { Camera } from "#camera";
import { cycle, ZOOM_STEP } from "#controls";
import { byId, el, fill, onClick, typedById } from "#dom";
import { jump } from "#events";
import { lastMomentOf } from "#game";
import { jumpToExample } from "#review";
import { openShare } from "#share";
import { shiftSpeed, togglePlay } from "#timeline";

/** @import { View } from "#view" */

/** @type {Record<string, string | undefined>} */
const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  "=": "+",
  ",": "←",
  ".": "→",
};

/** What each group of keys does, with the action of each key. @type {(view: View) => Record<string, Record<string, () => void>>} */
function shortcuts(view) {
  const step = (/** @type {number} */ turns) => () => view.seek(view.state.moment + turns);
  const pan = (/** @type {number} */ x, /** @type {number} */ y) => () => {
    const camera = new Camera(view);
    const pixels = camera.scale * Math.ceil(camera.width / camera.scale / 16);
    camera.drag([-x * pixels, -y * pixels]);
  };
  const zoom = (/** @type {number} */ factor) => () => new Camera(view).zoom(factor);
  const findShip = () => {
    view.set({ tab: "inspect" });
    view.flush();
    byId("find-ship").focus();
  };
  const toFate = () => view.state.ship && view.seek(lastMomentOf(view.state.ship));
  return {
    "Play or pause": { Space: () => togglePlay(view) },
    "One turn": { "←": step(-1), "→": step(1) },
    "Ten turns": { "Shift ←": step(-10), "Shift →": step(10) },
    "Start, end": { Home: () => view.seek(0), End: () => view.seek(view.game.last) },
    "Go to a turn": { G: () => byId("turn").focus() },
    "Slower, faster": { "[": () => shiftSpeed(view, -1), "]": () => shiftSpeed(view, 1) },
    "Next, previous collision": {
      C: () => jump(view, 1, "collision", "self_collision"),
      "Shift C": () => jump(view, -1, "collision", "self_collision"),
    },
    "Next, previous dropoff": {
      D: () => jump(view, 1, "dropoff"),
      "Shift D": () => jump(view, -1, "dropoff"),
    },
    "Next, previous finding": {
      R: () => jumpToExample(view, 1),
      "Shift R": () => jumpToExample(view, -1),
    },
    Pan: { I: pan(0, -1), J: pan(-1, 0), K: pan(0, 1), L: pan(1, 0) },
    "Zoom in, out": { "+": zoom(ZOOM_STEP), "-": zoom(1 / ZOOM_STEP) },
    "Whole map": { 0: () => new Camera(view).reset() },
    "Halite or heat maps": { H: () => cycle("ground") },
    "Next, last or no moves": { M: () => cycle("moves") },
    "Show or hide thoughts": { T: () => view.set({ showThoughts: !view.state.showThoughts }) },
    "Find a ship by its id": { "/": findShip },
    "Follow the ship": { F: () => view.set({ follow: !view.state.follow }) },
    "Go to the ship's fate": { X: toFate },
    "Select nothing": {
      Esc: () => view.set({ ship: null, cell: null, note: null, follow: false }),
    },
    "Link, snapshot, play on": { S: () => openShare(view) },
    "This help": { "?": openHelp },
  };
}

const openHelp = () => typedById("help", HTMLDialogElement).showModal();

/** @type {(event: KeyboardEvent) => string} */
function nameOfKey({ key, shiftKey }) {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && /^[A-Z←→]$/.test(name) ? `Shift ${name}` : name;
}

/** Whether the key belongs to the browser, or to the control that has the focus. @type {(event: KeyboardEvent) => boolean} */
function isTaken(event) {
  const { target, key } = event;
  // Some layouts type brackets with AltGr, which counts as Ctrl and Alt.
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (isChord && !event.getModifierState("AltGraph")) return true;
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof Element)) return false;
  if (target.matches("input:not([type=range], [type=checkbox])")) return true;
  return key === " " && target.matches("button, select, [type=checkbox]");
}

/** @type {(view: View) => void} */
export function mountKeys(view) {
  const groups = Object.entries(shortcuts(view));
  const actions = new Map(groups.flatMap(([, keys]) => Object.entries(keys)));
  addEventListener("keydown", (event) => {
    const action = actions.get(nameOfKey(event));
    if (!action || isTaken(event)) return;
    event.preventDefault();
    action();
  });
  // After a click, Space should play and not press the same control again.
  addEventListener("click", ({ detail, target }) => {
    if (target instanceof HTMLDialogElement) target.close();
    const focused = document.activeElement;
    const isPressed = focused instanceof HTMLElement && focused.matches("button, [type=checkbox]");
    if (detail > 0 && isPressed) focused.blur();
  });
  onClick("open-help", openHelp);
  const rows = groups.map(([purpose, keys]) => {
    const caps = Object.keys(keys).map((key) => el("kbd", {}, key));
    return el("div", {}, el("dt", {}, purpose), el("dd", {}, ...caps));
  });
  fill(byId("shortcuts"), rows);
}
