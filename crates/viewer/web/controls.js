// The controls above the board, and the tabs beside it.

import { Camera } from "./camera.js";
import { area, el, onClick, part } from "./dom.js";
import { SHADINGS } from "./ground.js";

/** @import { View } from "./view.js" */

export const ZOOM_STEP = 1.5;

/** Chooses the next option of a list. @type {(id: string) => void} */
export function cycle(id) {
  const select = part(id, HTMLSelectElement);
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
}

/** @type {(view: View) => void} */
export function mountControls(view) {
  const [ground, heatOf, moves] = ["ground", "heat-of", "moves"].map((id) =>
    part(id, HTMLSelectElement),
  );
  heatOf.append(...view.game.names.map((name, seat) => el("option", { value: `${seat}` }, name)));
  const read = () => {
    view.set({ ground: ground.value, heatOf: Number(heatOf.value), moves: moves.value });
    heatOf.hidden = ground.value in SHADINGS;
  };
  ground.onchange = heatOf.onchange = moves.onchange = read;
  read();

  bindSwitch(view, "show-thoughts", "showThoughts");
  bindSwitch(view, "follow", "follow");
  onClick("zoom-in", () => new Camera(view).zoom(ZOOM_STEP));
  onClick("zoom-out", () => new Camera(view).zoom(1 / ZOOM_STEP));
  onClick("zoom-reset", () => new Camera(view).reset());

  for (const tab of ["why", "inspect", "events", "thoughts"]) {
    onClick(`tab-${tab}`, () => view.set({ tab }));
    view.watch(["tab"], () => {
      area(`tab-${tab}`).ariaSelected = `${view.now.tab === tab}`;
      area(`panel-${tab}`).hidden = view.now.tab !== tab;
    });
  }
}

/** @type {(view: View, id: string, key: "showThoughts" | "follow") => void} */
function bindSwitch(view, id, key) {
  const box = part(id, HTMLInputElement);
  box.onchange = () => view.set({ [key]: box.checked });
  view.watch([key], () => {
    box.checked = view.now[key];
  });
}
