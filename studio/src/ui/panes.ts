// The three tabs beside the code, and the divider between the two.

import { preference, setPreference } from "../work/store.ts";
import { byId, onClick, selectTab } from "./dom.ts";

const PANES = ["game", "match", "lessons"] as const;

export function showPane(shown: (typeof PANES)[number]): void {
  for (const pane of PANES) byId(pane).hidden = pane !== shown;
  selectTab(byId("panes"), (tab) => tab.id === `tab-${shown}`);
}

export function mountPanes(): void {
  for (const pane of PANES) onClick(`tab-${pane}`, () => showPane(pane));
  showPane("game");
  mountDivider();
}

function mountDivider(): void {
  const divider = byId("divider");
  const setShare = (percent: number): void => {
    const share = Math.round(Math.min(70, Math.max(25, percent)));
    divider.ariaValueNow = String(share);
    document.body.style.setProperty("--code-share", `${share}%`);
    setPreference("code share", share);
  };
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) setShare((100 * clientX) / innerWidth);
  };
  divider.onkeydown = ({ key }) => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (step !== 0) setShare(Number(divider.ariaValueNow) + 3 * step);
  };
  const share = Number(preference("code share"));
  if (share) setShare(share);
}
