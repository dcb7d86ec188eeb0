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
  /** A review takes longer than a game, so it has a worker that the next game need not wait for. */
  #reviewer = new Engine();

  constructor(onTurn: (turn: number) => void) {
    addEventListener("message", ({ source, data }) => {
      if (source !== this.#frame?.contentWindow) return;
      if (data?.isDragging) document.body.classList.add("dropping");
      if (!Number.isInteger(data?.turn)) return;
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
    // The frame's first message says that it has drawn the game.
    await new Promise<void>((resolve) => {
      addEventListener("message", function listener({ source }) {
        if (source !== frame.contentWindow && frame.isConnected) return;
        removeEventListener("message", listener);
        resolve();
      });
      signal.addEventListener("abort", () => resolve());
      byId("game").append(frame);
    });
    if (signal.aborted) frame.remove();
    signal.throwIfAborted();
    [this.#frame, this.turn] = [frame, Math.max(1, firstTurn)];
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
