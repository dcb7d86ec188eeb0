// Puts the page together, and opens the right bot.

import { starters } from "studio:content";
import { mountBotMenu } from "./ui/bot-menu.ts";
import { CodePane } from "./ui/code-pane.ts";
import { attempt, byId, notify, onClick, showDialog } from "./ui/dom.ts";
import { GamePane } from "./ui/game-pane.ts";
import { mountLessonsPane } from "./ui/lessons-pane.ts";
import { mountMatchPane } from "./ui/match-pane.ts";
import { mountPanes } from "./ui/panes.ts";
import { mountSetupForm } from "./ui/setup-form.ts";
import { followLink, mountLeague, mountSharing } from "./ui/sharing.ts";
import { askForVersion } from "./ui/versions.ts";
import { allBots, preference } from "./work/store.ts";
import { Workspace } from "./work/workspace.ts";

/** A newcomer's first game opens where the fleets are at work. */
const WELCOME_TURN = 120;

const saved = allBots();
const last = saved.find((bot) => bot?.id === preference("bot")) ?? saved.findLast((bot) => bot);
const workspace = new Workspace(last ?? Workspace.draft("My bot", starters.javascript));

mountPanes();
mountSetupForm();
const code = new CodePane(workspace);
const games = new GamePane(workspace, code);
mountBotMenu(workspace, code, games);
mountMatchPane(workspace, games);
mountLessonsPane(workspace, games);
mountSharing(workspace, games);
mountLeague(workspace);

onClick("close-notice", () => notify(""));
onClick("show-help", () =>
  showDialog("Saltern Studio", byId<HTMLTemplateElement>("help").content.cloneNode(true)),
);
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
  event.preventDefault();
  attempt(() => (event.key === "s" ? askForVersion(workspace) : games.run()));
});

if (saved.includes(null)) {
  notify("Some saved bots are damaged, or are from a later studio. They were left as they are.");
}
if (!followLink(workspace, games)) {
  workspace.open(workspace.bot);
  // Only the untouched starter runs unasked: a saved bot may once have come from a link.
  if (!last) {
    games.wantedTurn = WELCOME_TURN;
    await attempt(() => games.run());
  }
}
// Without it the studio still works online, as it does on plain HTTP to another machine.
navigator.serviceWorker?.register("service-worker.js").catch(() => {});
