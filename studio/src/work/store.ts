// What is kept in the browser. It is in localStorage, whose writes are done when the call returns,
// so that a reload straight after a keystroke loses nothing. Each record has a key of its own, so
// that two tabs never write over each other's lists.

import { isRecord, type Program, readProgram } from "./program.ts";

/** The version of every record. */
const FORMAT = 1;
const PREFIX = "saltern-studio/";

export interface Bot extends Program {
  id: string;
  name: string;
  /** Names this save. */
  stamp: string;
  /** The stamp of the save that this one was made from. */
  parent: string;
}

export interface Version extends Program {
  id: string;
  name: string;
  /** When it was kept, in milliseconds since 1970. */
  time: number;
}

type Fields = Record<string, unknown>;

export const newId = (): string =>
  Date.now().toString(36) + crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

export const botKey = (id: string): string => `${PREFIX}bots/${id}`;

/** The storage, unless the browser denies it. Reading then finds nothing, and writing throws. */
function storage(): Storage | null {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function write(key: string, fields: object): void {
  localStorage.setItem(key, JSON.stringify({ ...fields, version: FORMAT }));
}

/** Null for a record that is missing, damaged or of a later format. */
function parse<T>(text: string | null | undefined, read: (fields: Fields) => T): T | null {
  try {
    const fields: unknown = JSON.parse(text ?? "");
    return isRecord(fields) && fields.version === FORMAT ? read(fields) : null;
  } catch {
    return null;
  }
}

const keysIn = (folder: string): string[] =>
  Object.keys(storage() ?? {})
    .filter((key) => key.startsWith(PREFIX + folder))
    .sort();

export const parseBot = (text: string | null | undefined): Bot | null =>
  parse(text, (fields) => ({
    ...readProgram(fields),
    id: String(fields.id),
    name: String(fields.name),
    stamp: String(fields.stamp),
    parent: String(fields.parent),
  }));

export const hasBot = (id: string): boolean => Boolean(storage()?.getItem(botKey(id)));
export const loadBot = (id: string): Bot | null => parseBot(storage()?.getItem(botKey(id)));
export const writeBot = (bot: Bot): void => write(botKey(bot.id), bot);

/** The saved bots, oldest first. Those that cannot be read are left as they are, and are null. */
export const allBots = (): (Bot | null)[] =>
  keysIn("bots/").map((key) => parseBot(localStorage.getItem(key)));

export function removeBot(id: string): void {
  for (const key of [botKey(id), ...keysIn(`versions/${id}/`)]) storage()?.removeItem(key);
}

/** The newest first. */
export function versionsOf(botId: string): Version[] {
  const read = (fields: Fields): Version => ({
    ...readProgram(fields),
    id: String(fields.id),
    name: String(fields.name),
    time: Number(fields.time),
  });
  return keysIn(`versions/${botId}/`)
    .flatMap((key) => parse(localStorage.getItem(key), read) ?? [])
    .sort((a, b) => b.time - a.time);
}

export function writeVersion(botId: string, name: string, { entry, files }: Program): void {
  const version: Version = { id: newId(), name, time: Date.now(), entry, files };
  write(`${PREFIX}versions/${botId}/${version.id}`, version);
}

export const removeVersion = (botId: string, id: string): void =>
  localStorage.removeItem(`${PREFIX}versions/${botId}/${id}`);

export const preference = (name: string): unknown =>
  parse(storage()?.getItem(`${PREFIX}preferences/${name}`), (fields) => fields.value);

export function setPreference(name: string, value: unknown): void {
  try {
    write(`${PREFIX}preferences/${name}`, { value });
  } catch {
    // It is no loss of work, and the next save of the code reports the cause.
  }
}
