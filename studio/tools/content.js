// What the studio takes from the rest of the project: the starters and the lessons.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readLessons } from "./lessons.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** @type {(...parts: string[]) => string} */
export const read = (...parts) => readFileSync(join(...parts), "utf8");

/** @type {(language: string, entry: string) => import("../src/work/program.ts").Program} */
function starter(language, entry) {
  const folder = join(ROOT, "crates/cli/starters", language);
  const names = readdirSync(folder).filter((name) => /\.(py|js)$/.test(name));
  return { entry, files: Object.fromEntries(names.map((name) => [name, read(folder, name)])) };
}

export const starters = {
  javascript: starter("javascript", "MyBot.js"),
  python: starter("python", "bot.py"),
};

export const lessons = readLessons(read(ROOT, "docs/tutorial.md"), {
  javascript: starters.javascript.files["MyBot.js"],
  python: starters.python.files["bot.py"],
});
