// The page inside another's frame, as in the studio.

/** @import { View } from "#view" */

/** Adds the parent's rules to the page's own. @type {(style: string) => void} */
export const addStyle = (style) => document.querySelector("style")?.append(style);

/**
 * The parent sends `{turn}` to seek, `{tab}` to open a tab, and `{analysis}` as JSON once it has
 * worked that out. It is sent `{turn, tab}` at first, and whenever either changes, and
 * `{isDragging}` when a file is dragged in, which the parent could not see otherwise.
 * @type {(view: View) => void}
 */
export function mountFrame(view) {
  view.watch(["moment", "tab"], () => {
    parent.postMessage({ turn: view.state.moment + 1, tab: view.state.tab }, "*");
  });
  addEventListener("dragenter", ({ dataTransfer }) => {
    if (dataTransfer?.types.includes("Files")) parent.postMessage({ isDragging: true }, "*");
  });
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.turn !== undefined) view.seek(data.turn - 1);
    if (data.tab !== undefined) view.set({ tab: data.tab });
    if (data.analysis !== undefined) view.set({ analysis: JSON.parse(data.analysis) });
    // Browsers give no animation frames to a frame that is out of sight.
    view.flush();
  });
  view.flush();
}
