// A bot's standard streams, with the engine at their other end.

import { LiveGame } from "studio:wasm";
import type { Setup } from "../work/setup.ts";
import { type Failure, LIMITS, REASONS, type Report } from "./messages.ts";

/** So many prints of a turn are sent at once, to be seen even if the bot then hangs. */
const PROMPT_PRINTS = 10;

/** The files that a bot has written. */
export interface WrittenFiles {
  /** What was added to `.log` files since the last call. The official kits log that way. */
  newLogText(): string;
  flog(): string;
}

export class Connection {
  isOver = false;
  files: WrittenFiles | undefined;
  #game: LiveGame;
  #send: (report: Report) => void;
  #input: string;
  #line = "";
  #hasName = false;
  #askedAt = 0;
  #prints = { waiting: "", total: 0, thisTurn: 0 };

  constructor(setup: Setup, send: (report: Report) => void) {
    this.#game = new LiveGame(JSON.stringify(setup));
    this.#send = send;
    this.#input = this.#game.greeting();
  }

  /** All that the engine has sent and the bot has not read. */
  read(): string {
    const input = this.#input;
    this.#input = "";
    return input;
  }

  /** Standard output. */
  write(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.#line + lines[0];
    if (lines.some((line) => line.length > LIMITS.line)) this.end({ reason: REASONS.line });
    this.#line = this.isOver ? "" : (lines.pop() ?? "");
    for (const line of lines) if (!this.isOver) this.#answer(line);
  }

  /** Standard error. */
  print(text: string): void {
    if (this.isOver || !text) return;
    const prints = this.#prints;
    prints.total += text.length;
    if (prints.total > LIMITS.prints) this.end({ reason: REASONS.prints });
    else prints.waiting += text;
    if (++prints.thisTurn <= PROMPT_PRINTS) this.#flush();
  }

  /** Ends the game for the bot. Only the first call counts. */
  end(failure: Failure | null): void {
    if (this.isOver) return;
    [this.isOver, this.#input] = [true, ""];
    this.#prints.waiting += (this.files?.newLogText() ?? "").slice(0, LIMITS.line);
    this.#flush();
    this.#send({ kind: "end", text: this.files?.flog() ?? "", failure });
    this.#game.free();
  }

  #answer(line: string): void {
    const milliseconds = performance.now() - this.#askedAt;
    this.print(this.files?.newLogText() ?? "");
    if (this.isOver) return;
    this.#flush();
    this.#prints.thisTurn = 0;
    try {
      if (this.#hasName) this.#send({ kind: "turn", text: this.#game.play(line), milliseconds });
      else this.#send({ kind: "name", text: line });
    } catch (error) {
      const detail =
        `The line was: ${line.slice(0, 200)}\n` +
        "Commands look like “g”, “m 7 n” and “c 7”. The engine reads all of standard output, so " +
        "anything else must be printed to standard error.";
      this.end({ reason: String(error), detail });
      return;
    }
    this.#hasName = true;
    const frame = this.#game.frame();
    if (frame === undefined) this.end(null);
    else this.#input += frame;
    this.#askedAt = performance.now();
  }

  #flush(): void {
    if (this.#prints.waiting) this.#send({ kind: "print", text: this.#prints.waiting });
    this.#prints.waiting = "";
  }
}
