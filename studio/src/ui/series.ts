// Many games with a progress bar, for a match or a boss.

import { engine } from "../engine/engine.ts";
import type { GameResult } from "../engine/worker.ts";
import type { Job } from "../sandbox/messages.ts";
import { PARALLEL_GAMES, playGame } from "../sandbox/pool.ts";
import type { Program } from "../work/program.ts";
import { MAX_SEED, type Setup } from "../work/setup.ts";
import { button, type Child, el, fill, number, table } from "./dom.ts";

export interface Side {
  name: string;
  program: Program;
}

export interface Plan {
  botId: string;
  sides: Side[];
  /** Of the first map. The others have the next seeds. */
  setup: Setup;
  maps: number;
  /** Makes what stands above the list of games, from the results by side and then by map. */
  conclude(results: GameResult[][]): Child[] | Promise<Child[]>;
}

export class Series {
  #start: HTMLElement;
  #report: HTMLElement;
  #watch: (job: Job) => Promise<void>;
  #running: AbortController | null = null;

  constructor(start: HTMLElement, report: HTMLElement, watch: (job: Job) => Promise<void>) {
    [this.#start, this.#report, this.#watch] = [start, report, watch];
  }

  /** Stops the games, and removes their report. */
  clear(): void {
    this.#running?.abort();
    fill(this.#report);
  }

  /** What the start button does: it plays the plan, or stops the one that is being played. */
  async toggle(makePlan: () => Plan): Promise<void> {
    if (this.#running) return this.clear();
    const [plan, running, label] = [makePlan(), new AbortController(), this.#start.textContent];
    this.#running = running;
    this.#start.textContent = "Stop";
    this.#start.classList.add("busy");
    try {
      const games = await this.#play(plan, running.signal);
      const conclusion = await plan.conclude(games.map((side) => side.map(({ result }) => result)));
      running.signal.throwIfAborted();
      fill(this.#report, ...conclusion, this.#list(plan.sides, games));
      this.#report.firstElementChild?.scrollIntoView({ block: "nearest" });
    } catch (error) {
      this.clear();
      throw error;
    } finally {
      this.#running = null;
      this.#start.textContent = label;
      this.#start.classList.remove("busy");
    }
  }

  async #play({ botId, sides, setup, maps }: Plan, signal: AbortSignal): Promise<Game[][]> {
    const total = maps * sides.length;
    const bar = el("progress", { max: total, value: 0, ariaLabel: "Games played" });
    const count = el("p", "quiet", `0 of ${total} games`);
    fill(this.#report, bar, count);
    count.scrollIntoView({ block: "nearest" });
    const games: Game[][] = sides.map(() => []);
    let next = 0;
    const work = async (): Promise<void> => {
      while (next < total) {
        const [map, side] = [Math.floor(next / sides.length), next++ % sides.length];
        const seed = (setup.seed + map) % (MAX_SEED + 1);
        const job = { program: sides[side].program, setup: { ...setup, seed } };
        const { transcript } = await playGame(botId, job, signal);
        games[side][map] = { job, result: await engine.call("result", transcript) };
        count.textContent = `${++bar.value} of ${total} games`;
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_GAMES }, work));
    return games;
  }

  /** A game is played again to be watched, which saves keeping them all. */
  #list(sides: Side[], games: Game[][]): Node {
    const cell = ({ job, result: { rank, score, rivalScore, fault } }: Game): Node => {
      const text = fault
        ? `Terminated on turn ${fault.turn}`
        : `${rank === 1 ? "Won" : "Lost"} ${number(score)} to ${number(rivalScore)}`;
      const link = button(text, () => this.#watch(job), `link ${rank === 1 ? "good" : "bad"}`);
      return Object.assign(link, { title: "Watch this game" });
    };
    const rows = games[0].map(({ job }, map) => [
      String(job.setup.seed),
      ...games.map((side) => cell(side[map])),
    ]);
    return table(["Seed", ...sides.map(({ name }) => name)], rows);
  }
}

interface Game {
  job: Job;
  result: GameResult;
}

export const conclusion = (kind: string, headline: string, text: string): Node =>
  el("p", { className: "conclusion", role: "status" }, el("strong", kind, headline), text);
