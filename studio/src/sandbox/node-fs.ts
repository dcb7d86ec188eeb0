// Node's `fs` for text files, in memory. They start as the bot's own, and last for one game.

import { EventEmitter } from "events";
import path from "path-browserify";
import type { Program } from "../work/program.ts";
import type { Connection } from "./connection.ts";
import { LIMITS, REASONS } from "./messages.ts";

type Write = (text: string) => void;

export function writable(write: Write): EventEmitter {
  const put = (text: unknown, ...rest: unknown[]): boolean => {
    write(String(text ?? ""));
    const callback = rest.at(-1);
    if (typeof callback === "function") queueMicrotask(() => callback());
    return true;
  };
  return Object.assign(new EventEmitter(), { write: put, end: put, close: () => {} });
}

/** `standard` writes to the descriptors 1 and 2. */
export function createFs({ files }: Program, connection: Connection, standard: Write[]): object {
  const absolute = (name: string): string => path.resolve("/", name);
  const texts = new Map(Object.entries(files).map(([name, text]) => [absolute(name), text]));
  const descriptors: Write[] = [() => {}, ...standard];
  let [written, newLog, flog] = [0, "", ""];
  connection.files = {
    newLogText(): string {
      const text = newLog;
      newLog = "";
      return text;
    },
    flog: () => texts.get(flog) ?? "",
  };

  const open = (name: string | number, flags: string): Write => {
    if (typeof name === "number") return descriptors[name];
    const file = absolute(name);
    if (flags.startsWith("w")) texts.set(file, "");
    if (file.endsWith(".flog")) flog = file;
    return (text) => {
      written += text.length;
      if (written > LIMITS.files) {
        connection.end({ reason: REASONS.files });
        throw new Error(REASONS.files);
      }
      texts.set(file, (texts.get(file) ?? "") + text);
      if (file.endsWith(".log")) newLog += text;
    };
  };
  return {
    openSync: (name: string, flags = "r") => descriptors.push(open(name, flags)) - 1,
    closeSync: () => {},
    mkdirSync: () => {},
    existsSync: (name: string) => texts.has(absolute(name)),
    writeSync: (descriptor: number, text: unknown) => descriptors[descriptor](String(text)),
    writeFileSync: (name: string | number, text: unknown) => open(name, "w")(String(text)),
    appendFileSync: (name: string | number, text: unknown) => open(name, "a")(String(text)),
    createWriteStream: (name: string, options?: { flags?: string }) =>
      writable(open(name, options?.flags ?? "w")),
    readFileSync(name: string): string {
      const text = texts.get(absolute(name));
      if (text !== undefined) return text;
      throw Object.assign(new Error(`ENOENT: there is no file ${name}`), { code: "ENOENT" });
    },
  };
}
