"""Plays each effort against the champion of an earlier release, and plots strength against CPU.

    python bench/champion-effort/plot.py EARLIER_SALTERN FOLDER

It needs `saltern` on the path, matplotlib and idle cores. The matches resume from FOLDER, where it
also writes strength.png.
"""

import argparse
import json
import shlex
import subprocess
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

# The duels of each effort. Those with rollouts take seconds each.
GAMES = {0: 200, 1: 500, 2: 100, 3: 100, 4: 100}


def duels(bots: list[str], games: int, database: Path) -> dict[str, Any]:
    """The results of the first of `bots`."""
    command = ["saltern", "arena", *bots, "--names", "ours,earlier", "--games", str(games)]
    command += ["--seed", "990021", "--one-game-per-seed", "--no-timeout", "--db", str(database)]
    report = subprocess.check_output([*command, "--json"])
    results: list[dict[str, Any]] = json.loads(report)["bots"]
    return next(bot for bot in results if bot["name"] == "ours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    opponent = shlex.join([arguments.earlier, "bot", "champion"])
    for effort, games in GAMES.items():
        file = arguments.folder / f"{effort}.toml"
        file.write_text(f"effort = {effort}\n")
        ours = duels([f"champion@{file}", opponent], games, file.with_suffix(".db"))
        seconds = ours["mean_game_ms"] / 1000
        mean, low, high = (100 * ours["win_rate"][key] for key in ("mean", "low", "high"))
        print(
            f"effort {effort}: {ours['wins']} of {games} ({low:.0f}-{high:.0f}%), {seconds:.2f} s"
        )
        axes.errorbar(seconds, mean, [[mean - low], [high - mean]], fmt="o", color="C0", capsize=3)
        axes.text(seconds, low - 1, f"effort {effort}", ha="center", va="top")

    axes.axhline(50, color="grey", linestyle=":")
    axes.set_xscale("log")
    axes.set_xticks([0.1, 0.3, 1, 3, 10], ["0.1", "0.3", "1", "3", "10"])
    axes.set(xlim=(0.04, 20), ylim=(40, 103), xlabel="Seconds of thinking in a game")
    axes.set_ylabel("Duels won, % with the 95% interval")
    figure.savefig(arguments.folder / "strength.png", dpi=120)


if __name__ == "__main__":
    main()
