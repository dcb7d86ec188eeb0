// A bot as a zip.

import { strToU8, type UnzipFileInfo, unzipSync, zipSync } from "fflate";
import { MAX_PROGRAM, type Program, readProgram } from "./program.ts";

/** The main files of `saltern new` and of the official kits. */
const ENTRIES = ["bot.py", "MyBot.py", "MyBot.js"];
const CLUTTER = /(^|\/)(\.|__MACOSX\/|__pycache__\/|node_modules\/|venv\/)|\/$/;
const CODE = /\.(py|js)$/;

export function toZip({ files }: Program): Uint8Array<ArrayBuffer> {
  const entries = Object.entries(files).map(([path, text]) => [path, strToU8(text)]);
  return new Uint8Array(zipSync(Object.fromEntries(entries)));
}

export function decodeText(path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** The bot in a zip, and the files that were left out because they are large or are not text. */
export function fromZip(zip: Uint8Array): { program: Program; leftOut: string[] } {
  const leftOut: string[] = [];
  const leaveOut = (path: string, cause: unknown): void => {
    if (CODE.test(path)) throw cause;
    leftOut.push(path);
  };
  let room = MAX_PROGRAM;
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean => {
    if (CLUTTER.test(name.replaceAll("\\", "/"))) return false;
    if (originalSize > room) {
      leaveOut(name, new Error(`${name} takes the bot over the studio's limit of 1 MiB.`));
      return false;
    }
    room -= originalSize;
    return true;
  };
  const texts = new Map<string, string>();
  for (const [name, bytes] of Object.entries(unzipSync(zip, { filter }))) {
    // PowerShell's Compress-Archive writes backslashes.
    const path = name.replaceAll("\\", "/");
    try {
      texts.set(path, decodeText(path, bytes));
    } catch (error) {
      leaveOut(path, error);
    }
  }

  const mains = [...texts.keys()].filter((path) => ENTRIES.includes(path.replace(/.*\//, "")));
  if (mains.length === 0) throw new Error(`It has none of ${ENTRIES.join(", ")}.`);
  if (mains.length > 1) throw new Error(`It has several bots: ${mains.join(", ")}.`);
  const folder = mains[0].replace(/[^/]*$/, "");
  const files: [string, string][] = [];
  for (const [path, text] of texts) {
    if (path.startsWith(folder)) files.push([path.slice(folder.length), text]);
    else leftOut.push(path);
  }
  const entry = mains[0].slice(folder.length);
  return { program: readProgram({ entry, files: Object.fromEntries(files) }), leftOut };
}
