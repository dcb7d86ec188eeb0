// The page's side of the wall around a bot.
//
// A bot runs in a worker of a sandboxed frame. The frame's opaque origin keeps it from the page and
// from all storage, and the frame's policy keeps it from the network. Nothing that comes out of the
// worker is trusted, because the bot shares it with the code that reports on the bot.

import { asset, textAsset } from "../assets.ts";
import type { Language } from "../work/program.ts";
import type { FrameRequest } from "./frame.ts";
import {
  type Greeting,
  type Job,
  LIMITS,
  type PythonFiles,
  REASONS,
  type Report,
} from "./messages.ts";
import { PlayedGame } from "./played-game.ts";

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:";
const TICK_MILLISECONDS = 250;
/** In seconds: how long a frame has to show that it is alive, and Python to leave a finished game. */
const GRACE = 3;

/**
 * Calls `action` after some seconds in which `reset` was not called. It counts ticks and reads no
 * clock, so the time in which the machine slept or the page was frozen is not held against a bot.
 */
function watchdog(seconds: number, action: () => void): { reset(): void; stop(): void } {
  let ticks = 0;
  const stop = (): void => clearInterval(timer);
  const timer = setInterval(() => {
    if (++ticks * TICK_MILLISECONDS < 1000 * seconds) return;
    stop();
    action();
  }, TICK_MILLISECONDS);
  const reset = (): void => {
    ticks = 0;
  };
  return { reset, stop };
}

async function pythonFiles(): Promise<PythonFiles> {
  const [script, binary, library] = await Promise.all([
    textAsset(`${PYTHON_FOLDER}python.js`),
    asset(`${PYTHON_FOLDER}pyodide.asm.wasm`),
    asset(`${PYTHON_FOLDER}python_stdlib.zip`),
  ]);
  // They may have been fetched before the service worker was there to keep them.
  navigator.serviceWorker?.ready.then(({ active }) => active?.postMessage("keep python"));
  return { script, binary, library };
}

export class Sandbox {
  readonly language: Language;
  /** The bot that has run in the present worker, and may have left code there. */
  usedBy: string | null = null;
  /** Whether the frame's process is gone. */
  isDead = false;
  #ready: Promise<void>;
  #frame = document.createElement("iframe");
  #channel = new MessageChannel();

  constructor(language: Language) {
    this.language = language;
    this.#ready = this.#load().then(() => this.#startWorker());
    // Whoever plays next hears of a failure.
    this.#ready.catch(() => {});
  }

  /** Settles when the worker can take a job. */
  whenReady(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      this.#ready.then(resolve, reject);
    });
  }

  async play(botId: string, job: Job, signal: AbortSignal): Promise<PlayedGame> {
    await this.whenReady(signal);
    signal.throwIfAborted();
    this.usedBy = botId;
    const [game, port] = [new PlayedGame(job.setup), this.#channel.port1];
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        clock.stop();
        port.onmessage = null;
        signal.removeEventListener("abort", abort);
      };
      const abort = (): void => {
        leave();
        reject(signal.reason);
      };
      const clock = watchdog(LIMITS.turnSeconds, async () => {
        leave();
        // A browser ends the whole process of a worker whose heap is full.
        this.isDead = !(await this.#isAlive());
        game.failure = { reason: this.isDead ? REASONS.memory : REASONS.time };
        this.#prepareNext(false);
        resolve(game);
      });
      signal.addEventListener("abort", abort);
      port.onmessage = ({ data }: MessageEvent<unknown>) => {
        const progress = game.take(data);
        if (progress === "answered") clock.reset();
        if (progress !== "ended" && progress !== "cut off") return;
        leave();
        this.#prepareNext(progress === "ended" && this.language === "python");
        resolve(game);
      };
      port.postMessage(job);
    });
  }

  close(): void {
    this.#channel.port1.close();
    this.#frame.remove();
  }

  async #load(): Promise<void> {
    const [binary, script, frameScript] = await Promise.all([
      asset("saltern.wasm"),
      textAsset("sandbox.js"),
      textAsset("frame.js"),
    ]);
    const frame = Object.assign(this.#frame, { hidden: true, className: "sandbox" });
    frame.sandbox.add("allow-scripts");
    const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
    frame.srcdoc = `<!doctype html>${policy}<script>${frameScript}</script>`;
    await new Promise((resolve) => {
      frame.onload = resolve;
      document.body.append(frame);
    });
    this.#tellFrame({ kind: "load", binary, script });
  }

  async #startWorker(): Promise<void> {
    this.#channel.port1.close();
    [this.#channel, this.usedBy] = [new MessageChannel(), null];
    const { port1, port2 } = this.#channel;
    this.#tellFrame({ kind: "start" }, port2);
    const python = this.language === "python" ? await pythonFiles() : null;
    port1.postMessage({ python } satisfies Greeting);
    await new Promise<void>((resolve, reject) => {
      port1.onmessage = ({ data }: MessageEvent<Report>) =>
        data.kind === "ready" ? resolve() : reject(new Error(`No bot can start: ${data.text}`));
    });
  }

  /** Python takes seconds to start, so its worker is kept if it comes back from the bot. */
  #prepareNext(mayComeBack: boolean): void {
    this.#ready = new Promise((resolve) => {
      if (!mayComeBack) return resolve(this.#startWorker());
      const clock = watchdog(GRACE, () => resolve(this.#startWorker()));
      this.#channel.port1.onmessage = () => {
        clock.stop();
        this.#channel.port1.onmessage = null;
        resolve();
      };
    });
    this.#ready.catch(() => {});
  }

  #isAlive(): Promise<boolean> {
    return new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      watchdog(GRACE, () => resolve(false));
      port1.onmessage = () => resolve(true);
      this.#tellFrame({ kind: "ping" }, port2);
    });
  }

  #tellFrame(request: FrameRequest, ...ports: MessagePort[]): void {
    this.#frame.contentWindow?.postMessage(request, "*", ports);
  }
}
