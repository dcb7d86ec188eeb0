// The dialogs for a bot's name and its kept versions.

import { starters } from "studio:content";
import { languageOf } from "../work/program.ts";
import { allBots, type Version, versionsOf } from "../work/store.ts";
import { Workspace } from "../work/workspace.ts";
import { button, closeDialog, el, showDialog, table, textForm } from "./dom.ts";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function versionForm(workspace: Workspace, then: () => void): Node {
  const name = `Version ${versionsOf(workspace.bot.id).length + 1}`;
  return textForm("Name of the version", name, "Keep this version", (text) => {
    workspace.keepVersion(text);
    then();
  });
}

export function askForVersion(workspace: Workspace): void {
  showDialog("Keep this version", versionForm(workspace, closeDialog));
}

export function showVersions(workspace: Workspace): void {
  const { bot } = workspace;
  const back = (): void => showVersions(workspace);
  const confirm = (what: string, action: () => void): void => {
    const choices = [button("Keep it", back, "primary"), button("Delete for good", action)];
    showDialog(`Delete ${what}?`, el("div", "controls", ...choices));
  };
  const row = (version: Version): (Node | string)[] => {
    const restore = (): void => {
      workspace.replace(version, `Before restoring ${version.name}`.slice(0, 60));
      closeDialog();
    };
    const remove = (): void =>
      confirm(`the version “${version.name}”`, () => {
        workspace.removeVersion(version.id);
        back();
      });
    const actions = el("span", {}, button("Restore", restore), button("Delete", remove, "plain"));
    return [version.name, el("span", "quiet", TIME.format(version.time || 0)), actions];
  };
  const rename = (): void => {
    const form = textForm("Name of the bot", bot.name, "Rename", (name) => {
      workspace.rename(name);
      closeDialog();
    });
    showDialog("Rename this bot", form);
  };
  const removeBot = (): void =>
    confirm(`“${bot.name}” and all its versions`, () => {
      const other = allBots().findLast((saved) => saved && saved.id !== bot.id);
      workspace.remove(other ?? Workspace.draft("My bot", starters[languageOf(bot)]));
      closeDialog();
    });

  const versions = versionsOf(bot.id);
  showDialog(
    `Versions of ${bot.name}`,
    versionForm(workspace, back),
    versions.length > 0
      ? table(["Name", "Kept", ""], versions.map(row))
      : el(
          "p",
          "quiet",
          "A version is a copy that you can go back to, or compare with in a match.",
        ),
    el("div", "controls", button("Rename this bot", rename), button("Delete this bot", removeBot)),
  );
}
