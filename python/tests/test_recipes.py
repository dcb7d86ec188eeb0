"""The recipes in miniature, and the hashes of the shipped networks."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import ROOT, run, run_json

from saltern.train import _recipe

RECIPES = ROOT / "recipes"
GAMES = ROOT / "testdata/released/7ac0e2e/learning/games"


@pytest.mark.parametrize("name", ["dqn", "fleet", "moves", "svm", "unet"])
def test_each_recipe_runs_in_miniature(train, name):
    flags = f"recipe {RECIPES / name}.toml -o run --replays {GAMES} --miniature --json"
    results = json.loads(train(flags).out)
    bot = "champion" if name == "moves" else name
    run("saltern", "play", f"{bot}@{results['weights']}", "idle", "--turns=5", "--no-replay")
    again = train(flags)
    assert (json.loads(again.out), again.err) == (results, "")


@pytest.mark.parametrize("recipe", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_recipes_hash_is_that_of_the_shipped_network(recipe):
    pinned = re.findall(r'^sha256 = "(\w+)"', recipe.read_text(), re.M)
    name = "corrections" if recipe.stem == "champion" else recipe.stem
    shipped = [
        _recipe.arrays_sha256(file) for file in ROOT.glob(f"crates/*/data/{name}.safetensors")
    ]
    if recipe.stem in ("dqn", "moves"):
        assert not pinned, "a recipe that has made the shipped network is no longer listed here"
    else:
        assert pinned == shipped


def test_another_hash_another_recipe_and_a_mistake_are_refused(train):
    text = """version = 1
        output = "moves.safetensors"
        sha256 = "00"
        [[stage]]
        run = "saltern train moves REPLAYS -o moves.safetensors --epochs 1"
    """
    for old, new, status, message in [
        ("", "", 1, ", not 00"),
        ("--epochs 1", "--epochs 2", 2, "has stages of another recipe"),
        ("saltern train", "rm", 2, "own.toml: `run` is 'rm moves"),
        ("output", "outptu", 2, "own.toml: `outptu` is unknown"),
        ("[[stage]]", "[[stage]", 2, "line 4"),
    ]:
        Path("own.toml").write_text(text.replace(old, new), "utf-16")
        assert message in train(f"recipe own.toml -o run --replays {GAMES}", status).err
    assert "--replays" in train(f"recipe {RECIPES}/svm.toml -o other", status=2).err


def test_the_champions_recipe_gives_the_same_file_after_a_kill_and_on_other_cores():
    text = run("saltern", "train", "champion", "--print-recipe").stdout
    assert text == (RECIPES / "champion.toml").read_text("utf-8")
    small = {"games": 24, "games_per_round": 2, "games_per_checkpoint": 4, "critic_steps": 2}
    small |= {"sizes": "[16]\nturns = 100", "validation_duels": 1, "final_duels": 4}
    for key, value in (small | {"final_games_of_four": 4}).items():
        text = re.sub(f"^{key} = .*", f"{key} = {value}", text, flags=re.M)
    Path("small.toml").write_text(re.sub("^sha256 = .*", "", text, flags=re.M))
    command = ["saltern", "train", "champion", "--recipe=small.toml", "-o"]
    whole = run_json(*command, "whole", "--jobs=1")
    with subprocess.Popen([*command, "broken"]) as training:
        while not Path("broken/checkpoint.safetensors").exists() and training.poll() is None:
            time.sleep(0.005)
        training.kill()
    resumed = run_json(*command, "broken", "--jobs=3")
    assert resumed | {"bot": ""} == whole | {"bot": ""}
    assert [match["players"] for match in whole["matches"]] == [2, 4]
    files = {Path(it, "corrections.safetensors").read_bytes() for it in ("whole", "broken")}
    assert len(files) == 1
    run("saltern", "play", whole["bot"], "idle", "--turns=5", "--no-replay")


def test_a_champion_with_two_networks_of_its_own_can_be_saved_and_played():
    files = [
        next(ROOT.glob(f"crates/*/data/{name}.safetensors")) for name in ("moves", "corrections")
    ]
    own = [shutil.copy(file, ".") for file in files]
    run("saltern", "versions", "save", "both", "champion@" + ",".join(own))
    for file in own:
        Path(file).unlink()
    flags = ["hpt", "--size=32", "--seed=1", "--turns=100", "--no-replay"]
    saved, shipped = (
        run_json("saltern", "play", bot, *flags) for bot in ("saved:both", "champion")
    )
    assert saved["stats"] == shipped["stats"]
