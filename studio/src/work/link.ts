// A bot and a game in an address. They are in the fragment, which no server is sent.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { checkSize, isRecord, MAX_PROGRAM, type Program, readProgram } from "./program.ts";
import { readSetup, type Setup } from "./setup.ts";

const FORMAT = 1;
/** In characters. It also bounds the time that unpacking takes. */
const MAX_CODE = 200_000;

export interface Link {
  name: string;
  program: Program;
  setup: Setup;
  turn: number;
}

export const toBase64 = (bytes: Uint8Array): string => btoa(strFromU8(bytes, true));

export function toFragment({ name, program: { entry, files }, setup, turn }: Link): string {
  const packed = deflateSync(strToU8(JSON.stringify({ version: FORMAT, name, entry, files })));
  const code = toBase64(packed).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (code.length > MAX_CODE) throw new Error("This bot is too large for a link. Download it.");
  const fields = Object.entries({ ...setup, turn, code });
  return `#${new URLSearchParams(fields.map(([key, value]) => [key, String(value)]))}`;
}

/** Null if the fragment holds no bot. */
export function fromFragment(fragment: string): Link | null {
  const { code, turn, ...setup } = Object.fromEntries(new URLSearchParams(fragment.slice(1)));
  if (code === undefined) return null;
  if (code.length > MAX_CODE) throw new Error("It is too long.");
  const fields = unpack(code);
  if (fields.version !== FORMAT) throw new Error("It was made by a later version of the studio.");
  const program = readProgram(fields);
  checkSize(program);
  const name = String(fields.name).slice(0, 60);
  return { name, program, setup: readSetup(setup), turn: Number.parseInt(turn, 10) || 1 };
}

function unpack(code: string): Record<string, unknown> {
  try {
    const packed = strToU8(atob(code.replaceAll("-", "+").replaceAll("_", "/")), true);
    const json = inflateSync(packed, { out: new Uint8Array(4 * MAX_PROGRAM) });
    const fields: unknown = JSON.parse(strFromU8(json));
    if (isRecord(fields)) return fields;
  } catch {
    // Every cause has the one message below.
  }
  throw new Error("It is damaged, or was cut short.");
}
