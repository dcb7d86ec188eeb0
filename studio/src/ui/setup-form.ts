// The opponent, the map and the number of players.

import { opponents } from "studio:content";
import { isRecord } from "../work/program.ts";
import { DEFAULT_SETUP, PLAYERS, readSetup, type Setup, SIZES } from "../work/setup.ts";
import { preference, setPreference } from "../work/store.ts";
import { attempt, byId, el, fill, onClick } from "./dom.ts";

const field = (name: string): HTMLInputElement => byId<HTMLInputElement>(name);

export function chosenSetup(): Setup {
  const names = Object.keys(DEFAULT_SETUP);
  return readSetup(Object.fromEntries(names.map((name) => [name, field(name).value])));
}

export function chooseSetup(setup: Partial<Setup>): void {
  for (const [name, value] of Object.entries(setup)) field(name).value = String(value);
  setPreference("setup", chosenSetup());
}

export function mountSetupForm(): void {
  const option = (value: string | number, label: string, title = ""): Node =>
    el("option", { value: String(value), title }, label);
  fill(byId("opponent"), ...opponents.map(({ name, summary }) => option(name, name, summary)));
  fill(byId("players"), ...PLAYERS.map((count) => option(count, `${count} players`)));
  fill(byId("size"), ...SIZES.map((size) => option(size, `${size} × ${size}`)));
  try {
    const last = preference("setup");
    chooseSetup(readSetup(isRecord(last) ? last : {}));
  } catch {
    chooseSetup(DEFAULT_SETUP);
  }
  byId("setup").addEventListener("change", () => attempt(() => chooseSetup({})));
  onClick("shuffle", () => chooseSetup({ seed: 1 + Math.floor(Math.random() * 99_999) }));
}
