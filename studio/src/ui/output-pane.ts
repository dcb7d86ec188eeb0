// What the bot printed on the turn that is shown, and why it failed.

import type { GameResult } from "../engine/worker.ts";
import type { PlayedGame } from "../sandbox/played-game.ts";
import type { Language } from "../work/program.ts";
import { button, byId, el, fill, number, onClick } from "./dom.ts";

/** In characters. Laying out more would stall the page. */
const MAX_SHOWN = 20_000;
const CONTEST_MILLISECONDS = 2000;

interface Links {
  toTurn(turn: number): void;
  toLine(file: string, line: number): void;
}

export class OutputPane {
  #prints = new Map<number, string>();
  #turn = 1;
  #hint = "";
  #links: Links;

  constructor(links: Links) {
    this.#links = links;
    onClick("earlier-print", () => links.toTurn(this.#neighbours()[0] ?? 1));
    onClick("later-print", () => links.toTurn(this.#neighbours()[1] ?? 1));
  }

  clear(language: Language): void {
    const print = language === "python" ? "print(…)" : "console.log(…)";
    this.#hint = `${print} appears here, on its turn. game.log(cell, text) writes on the board.`;
    this.#prints = new Map();
    byId("failure").hidden = true;
    this.showTurn(1);
  }

  showGame({ prints, failure, slowest }: PlayedGame, { fault }: GameResult): void {
    // The viewer has no turn 0, so what was printed at the start goes with turn 1.
    this.#prints = new Map(prints);
    if (prints.has(0)) this.#prints.set(1, `${prints.get(0)}${prints.get(1) ?? ""}`).delete(0);
    const box = byId("failure");
    box.hidden = !fault && slowest.milliseconds <= CONTEST_MILLISECONDS;
    const turnLink = (turn: number): Node =>
      button(`turn ${turn}`, () => this.#links.toTurn(turn), "link");
    if (!fault) {
      const time = ` took ${(slowest.milliseconds / 1000).toFixed(1)} seconds. A contest allows 2.`;
      fill(box, el("p", "warning", "Your bot's ", turnLink(slowest.turn), time));
      return;
    }
    const { file, line, detail } = failure ?? {};
    const place =
      file && line && button(`${file}, line ${line}`, () => this.#links.toLine(file, line), "link");
    const when = fault.turn > 0 ? ["on ", turnLink(fault.turn)] : ["at its start"];
    fill(
      box,
      el(
        "p",
        "bad",
        "Your bot was ended ",
        ...when,
        ...(place ? [", in ", place] : []),
        `: ${fault.reason}`,
      ),
      detail && el("pre", {}, detail),
    );
  }

  showTurn(turn: number): void {
    this.#turn = turn;
    const [text, hasAny] = [this.#prints.get(turn) ?? "", this.#prints.size > 0];
    const rest = text.length - MAX_SHOWN;
    byId("prints-title").textContent = hasAny ? `Prints on turn ${turn}` : "Prints";
    byId("prints").className = hasAny ? "long" : "";
    fill(
      byId("prints"),
      text.slice(0, MAX_SHOWN),
      rest > 0 && el("span", "quiet", `\n… and ${number(rest)} more characters`),
      !text && el("span", "quiet", hasAny ? "Nothing on this turn." : this.#hint),
    );
    const [earlier, later] = this.#neighbours();
    byId<HTMLButtonElement>("earlier-print").disabled = earlier === undefined;
    byId<HTMLButtonElement>("later-print").disabled = later === undefined;
  }

  /** The nearest turns with prints, before and after the one shown. */
  #neighbours(): [number | undefined, number | undefined] {
    const turns = [...this.#prints.keys()].sort((a, b) => a - b);
    return [turns.findLast((turn) => turn < this.#turn), turns.find((turn) => turn > this.#turn)];
  }
}
