// What a bot's worker has reported of one game, checked as it comes.

import { isRecord } from "../work/program.ts";
import type { Setup } from "../work/setup.ts";
import { type Failure, LIMITS, REASONS, type Transcript } from "./messages.ts";

/** More than the worker sends in the longest game. */
const MAX_REPORTS = 20_000;
const MAX_TURNS = 500;
const MAX_COMMANDS = 64 << 20;

export class PlayedGame {
  /** What the bot printed, by turn. Turn 0 is its start. */
  readonly prints = new Map<number, string>();
  failure: Failure | null = null;
  flog: string | undefined;
  slowest = { turn: 0, milliseconds: 0 };
  readonly setup: Setup;
  #name: string | null = null;
  #turns: string[] = [];
  #totals = { reports: 0, prints: 0, commands: 0 };

  constructor(setup: Setup) {
    this.setup = setup;
  }

  get transcript(): Transcript {
    const failure = this.failure?.reason.toWellFormed() ?? null;
    return { setup: this.setup, name: this.#name, turns: this.#turns, failure };
  }

  take(report: unknown): "printed" | "answered" | "ended" | "cut off" {
    const cutOff = (reason = "it interfered with the studio"): "cut off" => {
      this.failure = { reason };
      return "cut off";
    };
    const totals = this.#totals;
    if (++totals.reports > MAX_REPORTS || !isRecord(report)) return cutOff();
    const { kind, text } = report;
    if (typeof text !== "string") return cutOff();
    const turn = this.#name === null ? 0 : this.#turns.length + 1;

    if (kind === "print") {
      this.prints.set(turn, (this.prints.get(turn) ?? "") + text.slice(0, LIMITS.prints));
      totals.prints += text.length;
      return totals.prints > LIMITS.prints ? cutOff(REASONS.prints) : "printed";
    }
    if (kind === "name" && turn === 0) {
      this.#name = text.slice(0, 100).toWellFormed();
      return "answered";
    }
    if (kind === "turn" && turn >= 1 && turn <= MAX_TURNS) {
      totals.commands += text.length;
      if (totals.commands > MAX_COMMANDS) return cutOff("it sent more than 64 MiB of commands");
      this.#turns.push(text);
      const milliseconds = Number(report.milliseconds);
      if (milliseconds > this.slowest.milliseconds) this.slowest = { turn, milliseconds };
      return "answered";
    }
    if (kind !== "end") return cutOff();
    this.flog = text.slice(0, LIMITS.files) || undefined;
    this.failure = isRecord(report.failure) ? readFailure(report.failure) : null;
    return "ended";
  }
}

function readFailure({ reason, detail, file, line }: Record<string, unknown>): Failure {
  const text = (value: unknown, most: number): string | undefined =>
    typeof value === "string" ? value.slice(0, most) : undefined;
  return {
    reason: text(reason, 400) ?? "it failed",
    detail: text(detail, 10_000),
    file: text(file, 1000),
    line: Number.isInteger(line) ? Number(line) : undefined,
  };
}
