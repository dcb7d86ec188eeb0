// Sandboxes that are kept ready between games.

import { type Language, languageOf } from "../work/program.ts";
import type { Job } from "./messages.ts";
import type { PlayedGame } from "./played-game.ts";
import { Sandbox } from "./sandbox.ts";

/** How many games a match plays at a time. It leaves a core to the page. */
export const PARALLEL_GAMES = Math.max(1, Math.min(4, navigator.hardwareConcurrency - 1));

let idle: Sandbox[] = [];

/** A worker in which one bot has run is never shown another's code. */
function acquire(botId: string, language: Language): Sandbox {
  const fits = (sandbox: Sandbox): boolean =>
    sandbox.language === language && (sandbox.usedBy ?? botId) === botId;
  for (const sandbox of idle) if (!fits(sandbox)) sandbox.close();
  idle = idle.filter(fits);
  return idle.shift() ?? new Sandbox(language);
}

/** Gets a sandbox ready for this bot. It runs none of the bot's code. */
export function prepare(botId: string, language: Language, signal?: AbortSignal): Promise<void> {
  const sandbox = acquire(botId, language);
  idle.unshift(sandbox);
  sandbox.whenReady().catch(() => {
    idle = idle.filter((other) => other !== sandbox);
    sandbox.close();
  });
  return sandbox.whenReady(signal);
}

export async function playGame(botId: string, job: Job, signal: AbortSignal): Promise<PlayedGame> {
  signal.throwIfAborted();
  const sandbox = acquire(botId, languageOf(job.program));
  try {
    const game = await sandbox.play(botId, job, signal);
    // Sandboxes share a process.
    if (sandbox.isDead) for (const other of [sandbox, ...idle.splice(0)]) other.close();
    else idle.push(sandbox);
    return game;
  } catch (error) {
    sandbox.close();
    throw error;
  }
}
