// A bot's code, and the rules that every copy of it obeys, wherever it came from.

export type Language = "python" | "javascript";

export interface Program {
  /** The file that is run. */
  entry: string;
  /** Each file's text, by its path. */
  files: Record<string, string>;
}

/** In characters. Browsers keep about five times as much for a site. */
export const MAX_PROGRAM = 1 << 20;
export const MAX_FILES = 200;

export const LANGUAGES: Record<Language, string> = { javascript: "JavaScript", python: "Python" };

export const languageOf = ({ entry }: Program): Language =>
  entry.endsWith(".py") ? "python" : "javascript";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Refuses a path that would leave the bot's folder, or that some system could not unpack. */
export function checkPath(path: string): void {
  const isPlain = (part: string): boolean =>
    /^[^\\:*?"<>|\p{Cc}]{1,100}$/u.test(part) && !/^(\.+|__proto__)$/.test(part);
  if (!path.split("/").every(isPlain)) throw new Error(`“${path}” cannot be the name of a file.`);
}

/** The program in `value`, which may be anything that a link or an earlier visit left. */
export function readProgram(value: unknown): Program {
  if (!isRecord(value) || typeof value.entry !== "string" || !isRecord(value.files)) {
    throw new Error("It holds no bot.");
  }
  const files: Program["files"] = {};
  for (const [path, text] of Object.entries(value.files)) {
    checkPath(path);
    if (typeof text !== "string") throw new Error(`${path} is not text.`);
    files[path] = text;
  }
  if (!Object.hasOwn(files, value.entry) || !/\.(py|js)$/.test(value.entry)) {
    throw new Error("It has no Python or JavaScript file to run.");
  }
  return { entry: value.entry, files };
}

export function checkSize({ files }: Program): void {
  const texts = Object.values(files);
  if (texts.length > MAX_FILES || texts.join("").length > MAX_PROGRAM) {
    throw new Error(`The bot is over the studio's limit of ${MAX_FILES} files and 1 MiB.`);
  }
}

export const isSame = (a: Program, b: Program): boolean =>
  a.entry === b.entry &&
  Object.keys(a.files).length === Object.keys(b.files).length &&
  Object.entries(a.files).every(([path, text]) => b.files[path] === text);
