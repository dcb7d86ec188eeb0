// The choice of a game.

import { opponents } from "studio:content";

export interface Setup {
  opponent: string;
  size: number;
  players: number;
  seed: number;
}

export const SIZES = [32, 40, 48, 56, 64];
export const PLAYERS = [2, 4];
export const MAX_SEED = 2 ** 32 - 1;
export const DEFAULT_SETUP: Setup = { opponent: "novice", size: 32, players: 2, seed: 1 };

/** The setup in `fields`, whose values may be numbers or text. */
export function readSetup(fields: Record<string, unknown>): Setup {
  const all = { ...DEFAULT_SETUP, ...fields };
  const [size, players, seed] = [all.size, all.players, all.seed].map(Number);
  const opponent = String(all.opponent);
  if (!opponents.some(({ name }) => name === opponent)) {
    throw new Error(`There is no opponent called “${opponent}”.`);
  }
  if (!SIZES.includes(size) || !PLAYERS.includes(players)) {
    throw new Error("The studio plays maps of 32, 40, 48, 56 or 64, with 2 or 4 players.");
  }
  if (!Number.isInteger(seed) || seed < 0 || seed > MAX_SEED) {
    throw new Error(`A seed is a whole number from 0 to ${MAX_SEED}.`);
  }
  return { opponent, size, players, seed };
}
