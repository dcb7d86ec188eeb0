"""The examples, the starter bots, and the code in the docs."""

import os
import re
import sys
from pathlib import Path

from support import ROOT, run, run_json

import saltern

EXAMPLES = ROOT / "examples"


def blocks(page):
    """The language and the text of each block of code in a page of the docs."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def beats_random(command):
    flags = ["--games=4", "--players=2,4", "--one-vs-three", "--one-game-per-seed", "--sizes=32"]
    results = run_json("saltern", "arena", command, "random", *flags, "--seed=1", "--no-timeout")
    return results["bots"][0]["wins"] == results["games"] == 4


def test_the_bot_wins_in_process_and_in_the_arena_and_its_replay_is_analysed():
    run(sys.executable, EXAMPLES / "miner_bot.py")
    replay = saltern.load_replay("miner.hlt")
    assert replay.ranks == (1, 2)
    analysis = run(sys.executable, EXAMPLES / "replay_analysis.py", "miner.hlt").stdout
    assert f"miner: {replay.scores[0]} halite" in analysis
    assert beats_random(f'python "{EXAMPLES / "miner_bot.py"}" --serve')


def test_stable_baselines_learns_to_deposit():
    command = [sys.executable, EXAMPLES / "single_ship_ppo.py", "--steps=60000"]
    output = run(*command, env=os.environ | {"OMP_NUM_THREADS": "1"}).stdout
    before, after = map(int, re.findall(r"\d+", output))
    assert after > before + 500


def test_the_code_in_the_manual_runs():
    Path("replays").mkdir()
    for seed in range(3):
        saltern.play(["hungarian", "random"], seed=seed, turns=40).save_replay(
            f"replays/{seed}.hlt"
        )
    code = [
        text for language, text in blocks("python.md") + blocks("fleet.md") if language == "python"
    ]
    assert len(code) >= 6
    Path("manual.py").write_text("\n".join(code))
    run(sys.executable, "manual.py")


def test_the_fleet_example_learns():
    flags = ["--rounds=25", "--size=12", "--turns=60", "--steps=60"]
    command = [sys.executable, EXAMPLES / "fleet_ppo.py", *flags]
    output = run(*command, env=os.environ | {"OMP_NUM_THREADS": "1"}).stdout
    before, after = map(int, re.findall(r"\d+", output.splitlines()[-1]))
    assert after > before + 1000
