// The open bot's files, the editor, and whether the work is saved.

import type { Change, Workspace } from "../work/workspace.ts";
import {
  button,
  byId,
  closeDialog,
  fill,
  notify,
  onClick,
  selectTab,
  showDialog,
  textForm,
} from "./dom.ts";
import { Editor } from "./editor.ts";

const NOT_SAVED =
  "Your work is not being saved, because the browser's storage is full or switched off. " +
  "Download the bot, or delete some versions.";

export class CodePane {
  readonly editor: Editor;
  #workspace: Workspace;
  #path = "";
  #wasUnsaved = false;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.editor = new Editor(byId("editor"), (path, text) => workspace.type(path, text));
    workspace.listen((change) => this.#update(change));
    onClick("add-file", () => {
      const form = textForm("File name", "", "Add", (path) => this.#add(path));
      showDialog("Add a file", form);
    });
    onClick("delete-file", () => {
      const path = this.#path;
      workspace.removeFile(path);
      notify(`${path} was deleted. The bot as it was is under Versions.`);
    });
    addEventListener("beforeunload", (event) => workspace.isUnsaved && event.preventDefault());
  }

  showFile(path: string): void {
    const { entry, files } = this.#workspace.bot;
    this.#path = Object.hasOwn(files, path) ? path : entry;
    this.editor.show(this.#path, files[this.#path]);
    selectTab(byId("files"), (tab) => tab.textContent === this.#path);
    byId("delete-file").hidden = this.#path === entry;
  }

  showError(path: string, line: number): void {
    this.showFile(path);
    if (path === this.#path) this.editor.markLine(line);
  }

  #add(path: string): void {
    if (!Object.hasOwn(this.#workspace.bot.files, path)) this.#workspace.putFile(path, "");
    closeDialog();
    this.showFile(path);
    this.editor.focus();
  }

  #update(change: Change): void {
    const { bot, isUnsaved, isDraft } = this.#workspace;
    const status = isUnsaved ? "Not saved" : isDraft ? "" : "Saved";
    const saved = byId("saved");
    if (saved.textContent !== status) saved.textContent = status;
    saved.className = isUnsaved ? "bad" : "";
    if (isUnsaved !== this.#wasUnsaved) notify(isUnsaved ? NOT_SAVED : "", "bad");
    this.#wasUnsaved = isUnsaved;
    if (change === "typed" || change === "listed") return;

    if (change === "opened") this.editor.reset();
    const others = Object.keys(bot.files).filter((path) => path !== bot.entry);
    const tab = (path: string): Node =>
      Object.assign(
        button(path, () => this.showFile(path)),
        { role: "tab" },
      );
    fill(byId("files"), ...[bot.entry, ...others.sort()].map(tab));
    this.showFile(change === "opened" ? bot.entry : this.#path);
  }
}
