// Choosing, making, opening and downloading bots.

import { starters } from "studio:content";
import { decodeText, fromZip, toZip } from "../work/archive.ts";
import { LANGUAGES, type Language, MAX_PROGRAM } from "../work/program.ts";
import { allBots, loadBot } from "../work/store.ts";
import type { Workspace } from "../work/workspace.ts";
import type { CodePane } from "./code-pane.ts";
import {
  attempt,
  button,
  byId,
  closeDialog,
  download,
  el,
  fill,
  messageOf,
  notify,
  onClick,
  showDialog,
} from "./dom.ts";
import type { GamePane } from "./game-pane.ts";
import { showVersions } from "./versions.ts";

/** As for a league's hand-in, and for `saltern`'s replays. */
const [MAX_ZIP, MAX_REPLAY] = [20 << 20, 1 << 30];

export function mountBotMenu(workspace: Workspace, code: CodePane, games: GamePane): void {
  const list = byId<HTMLSelectElement>("bots");
  workspace.listen((change) => {
    if (change === "typed") return;
    const { bot } = workspace;
    const saved = allBots().filter((other) => other !== null);
    const bots = saved.some(({ id }) => id === bot.id) ? saved : [...saved, bot];
    fill(list, ...bots.map(({ id, name }) => el("option", { value: id }, name)));
    list.value = bot.id;
  });
  list.onchange = async () => {
    await attempt(() => workspace.open(loadBot(list.value) ?? workspace.bot));
    list.value = workspace.bot.id;
  };

  onClick("new", () => {
    const choice = (language: Language): Node => {
      const create = (): void => {
        workspace.create(`My ${LANGUAGES[language]} bot`, starters[language]);
        closeDialog();
      };
      return button(LANGUAGES[language], create, "primary");
    };
    const text = "Both starters play the same game. Python downloads about 6 MB the first time.";
    const choices = el("div", "controls", choice("javascript"), choice("python"));
    showDialog("A new bot", el("p", "quiet", text), choices);
  });
  onClick("download", () => download(`${workspace.bot.name}.zip`, toZip(workspace.bot)));
  onClick("show-versions", () => showVersions(workspace));

  const open = async (file: File): Promise<void> => {
    notify("");
    const [isZip, isSource] = [/\.zip$/i.test(file.name), /\.(py|js)$/.test(file.name)];
    try {
      const limit = isZip ? MAX_ZIP : isSource ? MAX_PROGRAM : MAX_REPLAY;
      if (file.size > limit) throw new Error(`It is over the limit of ${limit >> 20} MiB.`);
      if (isZip) return openZip(workspace, file.name, new Uint8Array(await file.arrayBuffer()));
      if (isSource) {
        workspace.putFile(
          file.name,
          decodeText(file.name, new Uint8Array(await file.arrayBuffer())),
        );
        return code.showFile(file.name);
      }
    } catch (cause) {
      throw new Error(`${file.name} cannot be opened. ${messageOf(cause)}`, { cause });
    }
    await games.openReplay(file);
  };
  acceptFiles(async (files) => {
    for (const file of files) await attempt(() => open(file));
  });
}

function openZip(workspace: Workspace, name: string, zip: Uint8Array): void {
  const { program, leftOut } = fromZip(zip);
  workspace.create(name.replace(/\.zip$/i, ""), program);
  if (leftOut.length === 0) return;
  const names = leftOut.slice(0, 10).join(", ") + (leftOut.length > 10 ? ", …" : "");
  notify(
    `These files are large, are not text or lie outside the bot's folder, and were left out: ${names}`,
  );
}

/** From the Open button, or dropped anywhere on the page. */
function acceptFiles(take: (files: File[]) => void): void {
  const picker = byId<HTMLInputElement>("picker");
  onClick("open", () => picker.click());
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  };
  const { body } = document;
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    // The class lays a sheet over the page, so that neither the editor nor a frame takes the file.
    const hasLeft = event.type === "dragleave" && event.target === body;
    body.classList.toggle("dropping", event.type !== "drop" && !hasLeft);
    if (event.type === "drop") take([...event.dataTransfer.files]);
  };
  addEventListener("pointermove", () => body.classList.remove("dropping"));
  for (const name of ["dragenter", "dragover", "dragleave", "drop"] as const) {
    addEventListener(name, onDrag, true);
  }
}
