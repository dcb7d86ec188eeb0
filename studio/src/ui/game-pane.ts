// One game: running it, or opening its file, and showing it.

import { engine } from "../engine/engine.ts";
import type { GameResult, Source } from "../engine/worker.ts";
import type { Job } from "../sandbox/messages.ts";
import { playGame, prepare } from "../sandbox/pool.ts";
import { languageOf } from "../work/program.ts";
import type { Workspace } from "../work/workspace.ts";
import type { CodePane } from "./code-pane.ts";
import {
  byId,
  type Child,
  download,
  el,
  fill,
  messageOf,
  number,
  onClick,
  onSubmit,
} from "./dom.ts";
import { OutputPane } from "./output-pane.ts";
import { showPane } from "./panes.ts";
import { chosenSetup } from "./setup-form.ts";
import { Viewer } from "./viewer.ts";

const PLACES = ["First", "Second", "Third", "Fourth"];

export class GamePane {
  /** Where the next game opens, if a link has asked for a turn. */
  wantedTurn: number | null = null;
  readonly viewer = new Viewer((turn) => this.#output.showTurn(turn));
  #workspace: Workspace;
  #code: CodePane;
  #output: OutputPane;
  #running: AbortController | null = null;
  #shown: { source: Source; name: string } | null = null;

  constructor(workspace: Workspace, code: CodePane) {
    this.#workspace = workspace;
    this.#code = code;
    this.#output = new OutputPane({
      toTurn: (turn) => {
        showPane("game");
        this.viewer.seek(turn);
      },
      toLine: (file, line) => {
        code.showError(file, line);
        code.editor.focus();
      },
    });
    workspace.listen((change) => {
      if (change !== "opened") return;
      this.#running?.abort();
      this.#output.clear(languageOf(workspace.bot));
      // If this fails, Run tries again and gives the reason.
      prepare(workspace.bot.id, languageOf(workspace.bot)).catch(() => {});
    });
    onSubmit(byId("setup"), () => (this.#running ? this.#running.abort() : this.run()));
    onClick("save-replay", async () => {
      if (this.#shown) download(this.#shown.name, await engine.call("file", this.#shown.source));
    });
  }

  /** Plays the open bot, or one of its versions, and shows the game. */
  run(job: Job = { program: this.#workspace.bot, setup: chosenSetup() }): Promise<void> {
    const { program, setup } = job;
    const [{ id }, language] = [this.#workspace.bot, languageOf(program)];
    const name = `${setup.opponent}-${setup.players}p-${setup.size}-seed-${setup.seed}.hlt`;
    return this.#exclusively(async (signal) => {
      this.#code.editor.clearMarks();
      if (language === "python") {
        this.#status("Starting Python…");
        await prepare(id, language, signal);
      }
      this.#status("Playing…");
      const game = await playGame(id, job, signal);
      // The same turn of the same map shows what an edit has changed.
      const usualTurn = this.wantedTurn ?? (name === this.#shown?.name ? this.viewer.turn : 1);
      const turn = (result: GameResult | null): number => result?.fault?.turn ?? usualTurn;
      const source = game.transcript;
      this.#output.clear(language);
      const result = await this.viewer.show({ source, flog: game.flog, turn }, signal);
      [this.#shown, this.wantedTurn] = [{ source, name }, null];
      if (!result) return;
      this.#output.showGame(game, result);
      this.#output.showTurn(this.viewer.turn);
      const { file, line } = game.failure ?? {};
      const isUnedited = file && program.files[file] === this.#workspace.bot.files[file];
      if (isUnedited && line) this.#code.showError(file, line);
      this.#showResult(result, job);
      // On a phone the game lies below the code.
      byId(result.fault ? "output" : "results").scrollIntoView({ block: "nearest" });
    });
  }

  openReplay(file: File): Promise<void> {
    return this.#exclusively(async (signal) => {
      this.#status("Opening…");
      const source = new Uint8Array(await file.arrayBuffer());
      await this.viewer.show({ source, turn: () => 1 }, signal).catch((cause) => {
        signal.throwIfAborted();
        throw new Error(`${file.name} cannot be opened: ${messageOf(cause)}.`, { cause });
      });
      this.#output.clear(languageOf(this.#workspace.bot));
      this.#shown = null;
      this.#status(file.name);
    });
  }

  /** Stops what is running, and lets the Run button stop `action`. */
  async #exclusively(action: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#running?.abort();
    const running = new AbortController();
    this.#setRunning(running);
    showPane("game");
    try {
      await action(running.signal);
    } catch (error) {
      if (this.#running === running) this.#status(running.signal.aborted && "Stopped");
      throw error;
    } finally {
      if (this.#running === running) this.#setRunning(null);
    }
  }

  #setRunning(running: AbortController | null): void {
    this.#running = running;
    byId("run").textContent = running ? "Stop" : "Run";
    byId("run").classList.toggle("busy", running !== null);
    byId("save-replay").hidden = this.#shown === null;
  }

  #showResult({ rank, score, rivalScore, fault }: GameResult, { setup }: Job): void {
    const isDuel = setup.players === 2;
    const verdict = fault ? "Terminated" : isDuel ? ["Won", "Lost"][rank - 1] : PLACES[rank - 1];
    const rivals = `${isDuel ? "" : "a mean of "}${number(rivalScore)}`;
    const scores = fault ? "" : ` ${number(score)} to ${rivals}`;
    const game = el("span", "quiet", ` · ${setup.opponent}, seed ${setup.seed}`);
    fill(byId("result"), el("strong", rank === 1 ? "good" : "bad", verdict), scores, game);
  }

  #status(text: Child): void {
    fill(byId("result"), text && el("span", "quiet", text));
  }
}
