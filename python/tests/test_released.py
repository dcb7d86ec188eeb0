"""What a release stored still opens, and its encoders give the same numbers."""

import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, assert_verified

import saltern
from _saltern import native

RELEASED = ROOT / "testdata" / "released" / "7ac0e2e" / "learning"


def unpickle(name):
    return pickle.loads((RELEASED / name).read_bytes())


def test_a_pickled_game_goes_on():
    game = unpickle("game.pickle")
    assert game.snapshot() == np.load(RELEASED / "answers.npz")["snapshot"]
    assert (game.names, game.state.turn, game.state.turns_left) == (
        ("hungarian", "priority"),
        60,
        61,
    )
    assert_verified(game.play(["random", "random"]))


def test_a_pickled_environment_keeps_its_settings():
    env = unpickle("parallel_env.pickle")
    env.reset()
    assert (env.game.names, env.game.state.turns_left) == (("idle", "player_1"), 9)


def test_encoders_and_networks_give_the_same_answers():
    state = unpickle("game.pickle").state
    ships = native.SingleShips([1, 2, 3], 32, 300, "survey-v1")
    for action in [1, 0, 0, 3, 0, 3, 0, 2]:
        ships.step(np.full(3, action))
    dqn, unet = ((RELEASED / it / "weights.safetensors").read_bytes() for it in ("dqn", "unet"))
    found = {
        "pooled-v1": state.planes(1),
        "seats-v1": state.planes(1, "seats-v1"),
        "window-v1": state.window(state.ships.id[state.ships.owner == 1][0]),
        "survey-v1": ships.observe(),
        "q_values": ships.q_values(dqn),
        "unet_scores": native.UNet(unet).assess(state._state, 1)[0],
    }
    expected = np.load(RELEASED / "answers.npz")
    for name, values in found.items():
        np.testing.assert_allclose(values, expected[name], atol=1e-6, err_msg=name)


@pytest.mark.parametrize(
    "flags",
    [
        "dqn -o dqn --turns 20 --games 4 --steps 300 --warm-up 0 --width 8",
        "unet -o unet --replays games --levels 2 --filters 2 --units 2 --updates 100 --batch 2"
        " --validation 8",
        "ppo -o ppo --start unet/weights.safetensors --rounds 2 --size 8 --turns 10",
    ],
)
def test_each_trainer_resumes(train, flags):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    header, first = Path(flags.split()[0], "curves.csv").read_text().splitlines()
    done = train(f"{flags} --checkpoints 2 --device cpu --json")
    curve = json.loads(done.out)["curve"]
    assert "resuming after" in done.err
    assert len(curve) == 2
    assert curve[0] == pytest.approx(
        dict(zip(header.split(","), map(float, first.split(",")), strict=True))
    )


LATER = ROOT / "testdata" / "released" / "17d0f46" / "learning"


def test_weights_of_earlier_encoders_play_the_games_that_they_did():
    fleet = f"fleet@{LATER / 'fleet.safetensors'}"
    assert saltern.play([fleet, fleet], size=32, seed=1).scores == (75169, 72481)
    champion = f"champion@{ROOT / 'recipes/revision-5/champion.toml'}"
    game = saltern.play([champion, "hpt", "hpt", "hpt"], size=32, seed=1, turns=150)
    assert game.scores == (27448, 32693, 25251, 22503)


def test_a_run_of_fleet_resumes_with_the_settings_that_its_refusal_names(train):
    shutil.copytree(LATER, ".", dirs_exist_ok=True)
    flags = "fleet -o fleet --rounds 2 --checkpoints 1 --games 1 --size 12 --turns 30 --width 4"
    flags += " --validation 1 --gate 0 --pool 0 --device cpu --json"
    changed = re.search("was made with (.*): repeat", train(flags, status=2).err)[1]
    done = train(f"{flags} {changed.replace(',', '')}")
    assert "resuming after" in done.err
    assert [point["games"] for point in json.loads(done.out)["curve"]] == [1, 2]
