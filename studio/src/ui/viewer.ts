// The viewer of `saltern view`, in a frame that cannot reach the page.

import { Engine, engine } from "../engine/engine.ts";
import type { GameResult, Source } from "../engine/worker.ts";
import { attempt, byId, el } from "./dom.ts";
import style from "./viewer.css" with { type: "text" };

interface Request {
  source: Source;
  flog?: string;
  /** The turn to open at, given the user's result. */
  turn(result: GameResult | null): number;
}

export class Viewer {
  /** The turn on screen. */
  turn = 1;
  /** The viewer's tab, which stays open from one game to the next. */
  #tab = "review";
  #frame: HTMLIFrameElement | undefined;
  #onFirstPicture: (() => void) | undefined;
  /** A review takes longer than a game, so it has a worker that the next game need not wait for. */
  #reviewer = new Engine();

  constructor(onTurn: (turn: number) => void) {
    addEventListener("message", ({ source, data }) => {
      if (source !== this.#frame?.contentWindow || !Number.isInteger(data?.turn)) return;
      if (this.#onFirstPicture) return this.#onFirstPicture();
      [this.turn, this.#tab] = [data.turn, String(data.tab)];
      onTurn(data.turn);
    });
  }

  /** Returns when the game is on screen. Its review follows. */
  async show({ source, flog, turn }: Request, signal: AbortSignal): Promise<GameResult | null> {
    const [html, result] = await engine.call("page", source, style, flog);
    signal.throwIfAborted();
    const frame = el("iframe", { title: "The game", className: "loading", srcdoc: html });
    frame.sandbox.add("allow-scripts", "allow-forms");
    const firstTurn = turn(result);
    await new Promise<void>((resolve, reject) => {
      [this.#frame, this.#onFirstPicture] = [frame, resolve];
      signal.addEventListener("abort", () => reject(signal.reason));
      byId("game").append(frame);
    });
    [this.#onFirstPicture, this.turn] = [undefined, Math.max(1, firstTurn)];
    const tab = this.#tab === "thoughts" && !flog ? "review" : this.#tab;
    frame.contentWindow?.postMessage({ turn: this.turn, tab }, "*");
    // The last game stays until now, so that the pane does not flash.
    for (const other of [...byId("game").children]) if (other !== frame) other.remove();
    frame.className = "";

    this.#reviewer.abort();
    attempt(async () => {
      const analysis = await this.#reviewer.call("analysis", source);
      frame.contentWindow?.postMessage({ analysis }, "*");
    });
    return result;
  }

  seek(turn: number): void {
    this.#frame?.contentWindow?.postMessage({ turn }, "*");
  }
}
