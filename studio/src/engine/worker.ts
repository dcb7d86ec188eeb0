// The Rust side, off the page's thread. No bot of the user's runs here.

import init, { FinishedGame, signature, summarise } from "studio:wasm";
import type { Transcript } from "../sandbox/messages.ts";
import type { Setup } from "../work/setup.ts";

export type Source = Transcript | Uint8Array;

export interface GameResult {
  rank: number;
  score: number;
  rivalScore: number;
  margin: number;
  fault: { turn: number; reason: string } | null;
}

/** Each estimate is text with its 95% interval. A `sign` is 0 if the margin's interval holds 0. */
export interface Summary {
  sides: {
    games: number;
    wins: number;
    terminations: number;
    winRate: string;
    score: string;
    margin: string;
    sign: number;
  }[];
  gain: { sign: number; margin: string; score: string } | null;
}

const open = (source: Source): FinishedGame =>
  source instanceof Uint8Array
    ? FinishedGame.fromFile(source)
    : FinishedGame.fromTranscript(JSON.stringify(source));

function use<T>(game: FinishedGame, action: (game: FinishedGame) => T): T {
  const value = action(game);
  game.free();
  return value;
}

const resultOf = (game: FinishedGame): GameResult => JSON.parse(game.result());

const calls = {
  result: (transcript: Transcript): GameResult => use(open(transcript), resultOf),
  page: (source: Source, style: string, flog?: string): [string, GameResult | null] =>
    use(open(source), (game) => [game.page(style, flog), resultOf(game)]),
  analysis: (source: Source): string => use(open(source), (game) => game.analysis()),
  file: (source: Source): Uint8Array => use(open(source), (game) => game.toFile()),
  summarise: (current: GameResult[], old: GameResult[]): Summary =>
    JSON.parse(summarise(JSON.stringify(current), JSON.stringify(old))),
  selfPlay: (setup: Setup): GameResult =>
    use(FinishedGame.fromSelfPlay(JSON.stringify(setup)), resultOf),
  signature,
};

export type Calls = typeof calls;

export interface Request {
  module: WebAssembly.Module;
  name: keyof Calls;
  parameters: unknown[];
}

/** After a trap, which is a panic or a lack of memory, the worker must not be used again. */
export type Reply = { value: unknown } | { error: string; isTrap: boolean };

let ready: Promise<unknown> | undefined;

addEventListener("message", async ({ data, ports: [port] }: MessageEvent<Request>) => {
  let reply: Reply;
  try {
    ready ??= init({ module_or_path: data.module });
    await ready;
    reply = { value: Reflect.apply(calls[data.name], null, data.parameters) };
  } catch (error) {
    reply = { error: String(error), isTrap: typeof error !== "string" };
  }
  port.postMessage(reply);
});
