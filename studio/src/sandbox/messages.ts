// What passes between the page and a bot's worker, and the limits that both of them apply.

import type { Program } from "../work/program.ts";
import type { Setup } from "../work/setup.ts";

const MIB = 1 << 20;

export const LIMITS = {
  /** The contest allows 2. This is more, so that a slow or busy machine does not end a bot. */
  turnSeconds: 10,
  line: MIB,
  prints: 8 * MIB,
  files: 32 * MIB,
  memory: 1024 * MIB,
};

export const REASONS = {
  time: `it gave no answer for ${LIMITS.turnSeconds} seconds`,
  line: "it wrote a line of more than 1 MiB to the engine",
  prints: "it printed more than 8 MiB",
  files: "it wrote more than 32 MiB to files",
  memory: "it ran out of memory",
};

export interface PythonFiles {
  script: string;
  binary: ArrayBuffer;
  library: ArrayBuffer;
}

/** The worker's first message from the page. Each later one is a `Job`. */
export interface Greeting {
  python: PythonFiles | null;
}

export interface Job {
  program: Program;
  setup: Setup;
}

export interface Failure {
  reason: string;
  /** A traceback, or advice. */
  detail?: string;
  file?: string;
  line?: number;
}

export type Report =
  /** The worker can take a job. */
  | { kind: "ready" }
  | { kind: "broken"; text: string }
  | { kind: "name"; text: string }
  | { kind: "print"; text: string }
  | { kind: "turn"; text: string; milliseconds: number }
  /** `text` is the f-log. */
  | { kind: "end"; text: string; failure: Failure | null };

/** What Rust makes a game from. */
export interface Transcript {
  setup: Setup;
  name: string | null;
  /** The commands of every seat. */
  turns: string[];
  failure: string | null;
}
