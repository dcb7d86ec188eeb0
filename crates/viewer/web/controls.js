// The controls above the board, and the tabs beside it.

import { Camera } from "#camera";
import { SHADINGS } from "#cells";
import { byId, el, onClick, typedById } from "#dom";

/** @import { View } from "#view" */

export const ZOOM_STEP = 1.5;

/** Chooses the next option of a list. @type {(id: string) => void} */
export function cycle(id) {
  const select = typedById(id, HTMLSelectElement);
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
}

/** @type {(view: View) => void} */
export function mountControls(view) {
  const [shading, heatOf, moves] = ["ground", "heat-of", "moves"].map((id) =>
    typedById(id, HTMLSelectElement),
  );
  heatOf.append(
    ...view.game.shortNames.map((name, seat) => el("option", { value: `${seat}` }, name)),
  );
  const read = () => {
    view.set({ shading: shading.value, heatOf: Number(heatOf.value), moves: moves.value });
    heatOf.hidden = shading.value in SHADINGS;
  };
  shading.onchange = heatOf.onchange = moves.onchange = read;
  read();

  bindSwitch(view, "show-thoughts", "showThoughts");
  bindSwitch(view, "follow", "follow");
  onClick("zoom-in", () => new Camera(view).zoom(ZOOM_STEP));
  onClick("zoom-out", () => new Camera(view).zoom(1 / ZOOM_STEP));
  onClick("zoom-reset", () => new Camera(view).reset());

  // While the game plays, the panels' links are replaced too often for a click to end on one.
  for (const type of ["pointerdown", "focusin"]) {
    byId("details").addEventListener(type, ({ target }) => {
      if (target instanceof Element && target.closest(".link")) view.seek(view.state.moment);
    });
  }
  for (const tab of ["why", "review", "inspect", "events", "thoughts"]) {
    onClick(`tab-${tab}`, () => view.set({ tab }));
    view.watch(["tab"], () => {
      byId(`tab-${tab}`).ariaSelected = `${view.state.tab === tab}`;
      byId(`panel-${tab}`).hidden = view.state.tab !== tab;
    });
  }
}

/** @type {(view: View, id: string, key: "showThoughts" | "follow") => void} */
function bindSwitch(view, id, key) {
  const box = typedById(id, HTMLInputElement);
  box.onchange = () => view.set({ [key]: box.checked });
  view.watch([key], () => {
    box.checked = view.state[key];
  });
}
