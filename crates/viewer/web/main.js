// Unpacks what the page holds, and shows it.

import { mountBoard } from "#board";
import { mountChances } from "#chances";
import { mountCharts } from "#charts";
import { mountControls } from "#controls";
import { load, unpack } from "#data";
import { byId, el, fill, typedById } from "#dom";
import { mountEvents } from "#events";
import { addStyle, mountFrame } from "#frame";
import { Game } from "#game";
import { mountGestures } from "#gestures";
import { mountInspector } from "#inspector";
import { mountKeys } from "#keys";
import { showList } from "#list";
import { mountReview } from "#review";
import { mountScoreboard } from "#scoreboard";
import { mountAddress, mountShare } from "#share";
import { mountThoughts } from "#thoughts";
import { mountTimeline } from "#timeline";
import { View } from "#view";
import { mountWaterfall } from "#waterfall";

/** @type {Analysis} */
const NO_ANALYSIS = {
  chances: [],
  scores: [],
  reviews: [],
  champion: [],
  notes: ["The review did not arrive. Reload the page, or run saltern view again."],
};

/** Returns the view, and a function to hand the game's f-logs to. @type {(data: PageData) => [View, (flogs: Flog[]) => void]} */
function showGame(data) {
  const view = new View(new Game(data));
  document.title = `${view.game.names.join(" vs ")} · Saltern`;
  byId("source").textContent = data.name;
  byId("source").title = `${data.file ?? data.name}\nEngine ${data.engine}`;
  byId("facts").textContent = `${data.width} × ${data.height} · seed ${data.seed}`;
  fill(
    byId("notes"),
    data.notes.map((note) => el("p", "fault", note)),
  );
  if (data.back !== null) showBackLink(data.back);
  byId("game").hidden = byId("game-actions").hidden = false;

  // The board draws the remarks and the panels need to be in sight, so those come first.
  mountControls(view);
  const addThoughts = mountThoughts(view);
  mountBoard(view);
  mountGestures(view);
  mountTimeline(view);
  mountChances(view);
  mountScoreboard(view);
  mountCharts(view);
  mountWaterfall(view);
  mountInspector(view);
  mountEvents(view);
  mountReview(view);
  mountShare(view);
  mountAddress(view);
  mountKeys(view);
  view.flush();
  performance.mark("drawn");
  return [view, addThoughts];
}

/** The link to the list, with the search and order that led here. @type {(address: string) => void} */
function showBackLink(address) {
  const link = Object.assign(typedById("back", HTMLAnchorElement), {
    href: address,
    hidden: false,
  });
  const fields = new URLSearchParams(link.search);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (name === "q" || name === "order") fields.set(name, value);
  }
  link.search = `${fields}`;
}

/** @type {(cause: string) => void} */
function showProblem(cause) {
  byId("problem").textContent = `This game cannot be shown: ${cause}.`;
  byId("problem").hidden = false;
}

async function start() {
  const number = new URLSearchParams(location.search).get("game");
  // A page with a list holds its games under their numbers, and a served game is alone.
  const suffix = document.getElementById("data-game") ? "" : `-${number}`;
  const data = await unpack(`game${suffix}`);
  if (!data) return showList(/** @type {GameList} */ (await unpack("list")));
  if (typeof data === "string") return showProblem(data);
  document.getElementById("report")?.remove();
  const frameStyle = await unpack("frame-style");
  if (frameStyle !== null) addStyle(String(frameStyle));
  const [view, addThoughts] = showGame(/** @type {PageData} */ (data));
  const flogs = await unpack(`thoughts${suffix}`);
  if (flogs) addThoughts(/** @type {Flog[]} */ (flogs));
  if (frameStyle !== null) return mountFrame(view);

  const address = await unpack("analysis-address");
  const show = (/** @type {unknown} */ analysis) =>
    view.set({ analysis: /** @type {Analysis | null} */ (analysis) ?? NO_ANALYSIS });
  if (typeof address === "string") load(address).then(show);
  else show(await unpack(`analysis${suffix}`));
}

start().then(
  () => {
    byId("notice").hidden = true;
  },
  (error) => {
    byId("notice").textContent = `This page cannot be shown: ${error}`;
    throw error;
  },
);
