// A match: the open code, and perhaps a kept version, against one opponent on the same maps.

import { engine } from "../engine/engine.ts";
import type { Summary } from "../engine/worker.ts";
import type { Setup } from "../work/setup.ts";
import { versionsOf } from "../work/store.ts";
import type { Workspace } from "../work/workspace.ts";
import { byId, type Child, el, fill, onClick, onSubmit, table } from "./dom.ts";
import type { GamePane } from "./game-pane.ts";
import { conclusion, type Plan, Series, type Side } from "./series.ts";
import { chosenSetup } from "./setup-form.ts";
import { askForVersion } from "./versions.ts";

export function mountMatchPane(workspace: Workspace, games: GamePane): void {
  const series = new Series(byId("start-match"), byId("match-report"), (job) => games.run(job));
  const baseline = byId<HTMLSelectElement>("baseline");
  let listed: string | undefined;
  workspace.listen((change) => {
    if (change === "typed") return;
    if (change === "opened") series.clear();
    const versions = versionsOf(workspace.bot.id);
    const ids = versions.map(({ id }) => id).join();
    if (ids === listed) return;
    listed = ids;
    const options = versions.map(({ id, name }) => el("option", { value: id }, name));
    fill(baseline, ...options, el("option", { value: "" }, "no other version"));
  });

  const plan = (): Plan => {
    const { bot } = workspace;
    const old = versionsOf(bot.id).filter(({ id }) => id === baseline.value);
    const sides = [
      { name: "Your code", program: bot },
      ...old.map((version) => ({ name: version.name, program: version })),
    ];
    const setup = chosenSetup();
    return {
      botId: bot.id,
      sides,
      setup,
      maps: Number(byId<HTMLSelectElement>("maps").value),
      conclude: async ([current, before = []]) =>
        report(sides, setup, await engine.call("summarise", current, before)),
    };
  };
  onSubmit(byId("match-form"), () => series.toggle(plan));
  onClick("keep-baseline", () => askForVersion(workspace));
}

function report(sides: Side[], { opponent, players, size }: Setup, summary: Summary): Child[] {
  const [{ gain }, [own]] = [summary, summary.sides];
  const sign = gain?.sign ?? own.sign;
  const headlines = gain
    ? ["The change did harm.", "The change made no clear difference.", "The change helped."]
    : ["weaker than", "not clearly stronger or weaker than", "stronger than"].map(
        (words) => `Your code is ${words} ${opponent}.`,
      );
  const measured = gain
    ? `Against ${opponent} on the same ${own.games} maps, your margin differs from that of ` +
      `“${sides[1].name}” by ${gain.margin} points, and your halite by ${gain.score}.`
    : `It won ${own.wins} of ${own.games} games, with a margin of ${own.margin}%.`;
  const terminations = summary.sides.map(({ terminations, games }, side) =>
    terminations > 0
      ? ` ${sides[side].name} was terminated in ${terminations} of ${games} games, each of which counts as the worst margin.`
      : "",
  );
  const advice = sign === 0 ? " More maps would narrow the interval." : "";
  const rows = summary.sides.map(({ wins, games, winRate, score, margin }, side) => [
    sides[side].name,
    `${wins} of ${games}`,
    winRate,
    score,
    margin,
  ]);
  return [
    conclusion(
      ["bad", "", "good"][sign + 1],
      headlines[sign + 1],
      measured + terminations.join("") + advice,
    ),
    table(["Version", "Wins", "Wins, %", "Halite", "Margin, %"], rows),
    el(
      "small",
      {},
      `${players} players on ${size} × ${size}. The margin is the lead over the opponent, as a ` +
        "share of the two scores' mean. Intervals are 95%.",
    ),
  ];
}
