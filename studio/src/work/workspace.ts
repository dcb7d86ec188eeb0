// The bot that is open. Every change of it goes through here, which saves it at once, and keeps a
// copy of whatever a change would replace.

import { checkPath, checkSize, isSame, type Program } from "./program.ts";
import * as store from "./store.ts";

/** `opened` is another bot, `replaced` is code that did not come from the editor. */
export type Change = "opened" | "replaced" | "typed" | "listed";

export class Workspace {
  bot: store.Bot;
  /** Whether the browser refused the latest save. */
  isUnsaved = false;
  #listeners: ((change: Change) => void)[] = [];

  constructor(bot: store.Bot) {
    this.bot = bot;
    addEventListener("storage", ({ key, newValue }) => {
      const theirs = key === store.botKey(this.bot.id) && store.parseBot(newValue);
      if (theirs) this.#follow(theirs);
      else this.#tell("listed");
    });
  }

  /** A bot that is saved only once it is changed. */
  static draft(name: string, { entry, files }: Program): store.Bot {
    const names = new Set(store.allBots().map((bot) => bot?.name));
    let free = name;
    for (let number = 2; names.has(free); number++) free = `${name} ${number}`;
    return { id: store.newId(), name: free, entry, files, stamp: "", parent: "" };
  }

  get isDraft(): boolean {
    return !this.isUnsaved && !store.hasBot(this.bot.id);
  }

  listen(listener: (change: Change) => void): void {
    this.#listeners.push(listener);
  }

  open(bot: store.Bot): void {
    if (this.isUnsaved) {
      throw new Error("This bot is not saved. Download it or make room before you open another.");
    }
    this.bot = bot;
    if (!this.isDraft) store.setPreference("bot", bot.id);
    this.#tell("opened");
  }

  /** Saves and opens a new bot. */
  create(name: string, program: Program): void {
    checkSize(program);
    this.open(Workspace.draft(name, program));
    this.#save({}, "listed");
  }

  /** Removes this bot with its versions, and opens `next`. */
  remove(next: store.Bot): void {
    store.removeBot(this.bot.id);
    this.isUnsaved = false;
    this.open(next);
  }

  rename(name: string): void {
    this.#save({ name }, "listed");
  }

  type(path: string, text: string): void {
    this.#save({ files: { ...this.bot.files, [path]: text } }, "typed");
  }

  /** Adds a file, or replaces one. */
  putFile(path: string, text: string): void {
    checkPath(path);
    const program = { entry: this.bot.entry, files: { ...this.bot.files, [path]: text } };
    checkSize(program);
    if (Object.hasOwn(this.bot.files, path)) this.replace(program, `Before replacing ${path}`);
    else this.#save(program, "replaced");
  }

  removeFile(path: string): void {
    const { [path]: _, ...files } = this.bot.files;
    this.replace({ entry: this.bot.entry, files }, `Before deleting ${path}`);
  }

  /** Replaces the code, after keeping it as a version called `copyName` unless one holds it. */
  replace({ entry, files }: Program, copyName: string): void {
    this.#keepCopy(copyName, this.bot);
    this.#save({ entry, files }, "replaced");
  }

  keepVersion(name: string): void {
    store.writeVersion(this.bot.id, name, this.bot);
    this.#save({}, "listed");
  }

  removeVersion(id: string): void {
    store.removeVersion(this.bot.id, id);
    this.#save({}, "listed");
  }

  #keepCopy(name: string, program: Program): void {
    const isKept = store.versionsOf(this.bot.id).some((version) => isSame(version, program));
    if (!isKept) store.writeVersion(this.bot.id, name, program);
  }

  #save(changes: Partial<store.Bot>, change: Change): void {
    const { stamp, id } = this.bot;
    const [stored, wasStored] = [store.loadBot(id), store.hasBot(id)];
    this.bot = { ...this.bot, ...changes };
    // A record that cannot be read may be a later studio's, so this code goes beside it.
    if (wasStored && !stored) this.bot.id = store.newId();
    try {
      if (stored && stored.stamp !== stamp) this.#keepCopy("From another tab", stored);
      const saved = { ...this.bot, stamp: store.newId(), parent: stamp };
      store.writeBot(saved);
      [this.bot, this.isUnsaved] = [saved, false];
      store.setPreference("bot", saved.id);
    } catch {
      this.isUnsaved = true;
    }
    this.#tell(change);
    if (!stored) this.#tell("listed");
  }

  /** Takes over what another tab has saved. */
  #follow(theirs: store.Bot): void {
    if (this.isUnsaved) return;
    // A later save from this tab may already have overtaken the event.
    if (store.loadBot(theirs.id)?.stamp === this.bot.stamp) {
      this.#keepCopy("From another tab", theirs);
      return;
    }
    if (theirs.parent !== this.bot.stamp) this.#keepCopy("Before another tab's change", this.bot);
    this.bot = theirs;
    this.#tell("replaced");
  }

  #tell(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}
