// Unpacks what the page holds, and shows it.

import { mountBoard } from "./board.js";
import { mountCharts } from "./charts.js";
import { mountControls } from "./controls.js";
import { area, part } from "./dom.js";
import { mountEvents } from "./events.js";
import { Game } from "./game.js";
import { mountGestures } from "./gestures.js";
import { mountInspector } from "./inspector.js";
import { mountKeys } from "./keys.js";
import { showLibrary } from "./library.js";
import { mountScoreboard } from "./scoreboard.js";
import { mountAddress, mountShare } from "./share.js";
import { mountThoughts } from "./thoughts.js";
import { mountTransport } from "./transport.js";
import { View } from "./view.js";
import { mountWaterfall } from "./waterfall.js";

/** A parcel is JSON, deflated and then in base64. @type {(name: string) => Promise<unknown>} */
async function unpack(name) {
  const parcel = document.getElementById(`parcel-${name}`);
  if (!parcel) return null;
  const text = atob(parcel.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).json();
}

/** Returns a function to hand the game's f-logs to. @type {(data: Chronicle) => (flogs: Flog[]) => void} */
function showGame(data) {
  const view = new View(new Game(data));
  document.title = `${view.game.names.join(" vs ")} · Saltern`;
  area("source").textContent = data.source.split("/").at(-1) ?? "";
  area("source").title = `${data.source}\nEngine ${data.engine}`;
  area("facts").textContent = `${data.width} × ${data.height} · seed ${data.seed}`;
  area("game").hidden = area("game-actions").hidden = false;

  // The board draws the remarks and the panels need to be in sight, so those come first.
  mountControls(view);
  const addThoughts = mountThoughts(view);
  mountBoard(view);
  mountGestures(view);
  mountTransport(view);
  mountScoreboard(view);
  mountCharts(view);
  mountWaterfall(view);
  mountInspector(view);
  mountEvents(view);
  mountShare(view);
  mountAddress(view);
  mountKeys(view);
  view.flush();
  performance.mark("drawn");
  return addThoughts;
}

async function start() {
  const number = new URLSearchParams(location.search).get("game");
  // A page with a list holds its games under their numbers, and a served game is alone.
  const suffix = document.getElementById("parcel-game") ? "" : `-${number}`;
  const chronicle = await unpack(`game${suffix}`);
  if (!chronicle) return showLibrary(/** @type {Library} */ (await unpack("library")));
  Object.assign(part("back", HTMLAnchorElement), { hidden: !number, href: location.pathname });
  const addThoughts = showGame(/** @type {Chronicle} */ (chronicle));
  const flogs = await unpack(`thoughts${suffix}`);
  if (flogs) addThoughts(/** @type {Flog[]} */ (flogs));
}

start().then(
  () => {
    area("notice").hidden = true;
  },
  (error) => {
    area("notice").textContent = `This page cannot be shown: ${error}`;
    throw error;
  },
);
