// Links to a bot and its game, and handing in to a league.

import { toZip } from "../work/archive.ts";
import { fromFragment, toBase64, toFragment } from "../work/link.ts";
import { isRecord } from "../work/program.ts";
import { Workspace } from "../work/workspace.ts";
import { button, byId, el, messageOf, notify, onClick, showDialog } from "./dom.ts";
import type { GamePane } from "./game-pane.ts";
import { chooseSetup, chosenSetup } from "./setup-form.ts";

const plainAddress = (): string => location.href.replace(/#.*/, "");

/** Opens the bot in the page's address as a new one, and does not run it. */
export function followLink(workspace: Workspace, games: GamePane): boolean {
  try {
    const link = fromFragment(location.hash);
    if (!link) return false;
    const { hash } = location;
    workspace.open(Workspace.draft(`${link.name} (shared)`, link.program));
    history.replaceState(null, "", hash);
    chooseSetup(link.setup);
    games.wantedTurn = link.turn;
    notify(
      "This code came from a link. It runs when you press Run, cut off from the network and from your own bots.",
    );
    return true;
  } catch (cause) {
    notify(`This link cannot be opened. ${messageOf(cause)}`, "bad");
    return false;
  }
}

export function mountSharing(workspace: Workspace, games: GamePane): void {
  // The address holds a link's bot until that is saved or left, so that a reload shows the same.
  workspace.listen((change) => {
    const isStale = change === "opened" || !workspace.isDraft;
    if (isStale && location.hash) history.replaceState(null, "", plainAddress());
  });
  addEventListener("hashchange", () => followLink(workspace, games));
  onClick("share", () => {
    const { bot } = workspace;
    const [setup, { turn }] = [chosenSetup(), games.viewer];
    const value = plainAddress() + toFragment({ name: bot.name, program: bot, setup, turn });
    const input = el("input", { id: "link", ariaLabel: "Link", readOnly: true, value });
    input.onfocus = () => input.select();
    const copy = async (): Promise<void> => {
      input.select();
      try {
        await navigator.clipboard.writeText(value);
        copyButton.textContent = "Copied";
      } catch {
        copyButton.textContent = "Press Ctrl+C";
      }
    };
    const copyButton = button("Copy", copy, "primary");
    const text = `The link holds your code, and leads to turn ${turn} against ${setup.opponent} with seed ${setup.seed}. Anyone who has it can read the code.`;
    showDialog("Share this bot", el("p", "quiet", text), el("div", "controls", input, copyButton));
  });
}

/**
 * A league answers `league.json` with the addresses of its pages. The zip is left for the student's
 * own page, which holds the token and asks before it uploads. So the studio never has the token.
 */
export async function mountLeague(workspace: Workspace): Promise<void> {
  const league: unknown = await fetch("league.json", { cache: "no-store" })
    .then((response) => response.json())
    .catch(() => null);
  if (!isRecord(league)) return;
  Object.assign(byId("league"), { hidden: false, href: league.home, textContent: league.title });
  byId("hand-in").hidden = false;
  onClick("hand-in", () => {
    const handIn = { version: 1, name: "bot.zip", base64: toBase64(toZip(workspace.bot)) };
    localStorage.setItem("saltern-hand-in", JSON.stringify(handIn));
    location.assign(String(league.hand_in));
  });
}
