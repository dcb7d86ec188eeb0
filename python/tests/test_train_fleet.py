"""`python -m saltern.train fleet` in miniature, its weights in Rust, and Stable-Baselines3."""

import csv
import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from support import run_json
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import saltern
from _saltern import native
from saltern._state import table
from saltern.sb3 import ShipVecEnv
from saltern.train import _fleet, _rollouts, _update
from saltern.train._files import Weights

SMALL = "--size 12 --turns 60 --ships 4 --spawn-halite 0 --width 32 --batch 256 --device cpu"


def test_it_learns_and_the_bot_gets_the_scores_of_its_validation(train):
    flags = "--rounds 30 --games 12 --rate 0.01 --checkpoints 3 --against random --validation 4"
    results = json.loads(train(f"fleet -o run {SMALL} {flags} --json").out)
    first, best = results["curve"][0], results["best"]
    assert best["validation_halite"] > 1.3 * first["validation_halite"]

    scores = []
    for index in range(4):
        bots = ["fleet@run/weights.safetensors", "random"][:: -1 if index % 2 else 1]
        flags = ["--size=12", "--turns=60", f"--seed={20_001 + index}", "--no-replay"]
        scores.append(run_json("saltern", "play", *bots, *flags)["stats"][str(index % 2)]["score"])
    assert np.mean(scores) == best["validation_score"]

    figures = {"policy_loss", "value_loss", "entropy", "kl", "win_rate"}
    with Path("run/curves.csv").open() as file:
        assert figures < set(next(csv.DictReader(file)))
    events = EventAccumulator("run/tensorboard").Reload()
    assert figures < set(events.Tags()["scalars"])
    assert [it.step for it in events.Scalars("kl")] == [120, 240, 360]


def test_rust_draws_its_moves_with_the_chances_that_pytorch_gives():
    torch.manual_seed(1)
    agent = _fleet.Agent(_fleet.Network([16]))
    torch.nn.init.normal_(agent.network.head.weight, std=2)
    rules = vars(saltern.FleetRules())
    weights = Weights("fleet", "local-v3", agent.played(), {}, rules).to_bytes()
    played = _rollouts.Games(_fleet.METHODS["duel"], 1).play(weights, np.random.default_rng(1))
    free = np.flatnonzero(played.steps.free)
    outputs = agent(torch.tensor(agent.inputs(played, free)[1]))
    chances, values = outputs.logits.softmax(1).detach().numpy(), outputs.values.detach().numpy()
    drawn = chances[np.arange(len(free)), played.steps.action[free]]
    assert drawn.mean() == pytest.approx((chances**2).sum(1).mean(), abs=0.02)
    assert drawn.mean() > 0.35
    np.testing.assert_allclose(played.estimates[free], np.stack([drawn, values], 1), atol=1e-4)

    steps, following = played.steps, played.steps.next[played.steps.next >= 0]
    assert np.array_equal(steps.turn[following], steps.turn[steps.next >= 0] + 1)
    assert len(set(following)) == len(following)


def test_advantages_follow_each_ship_to_its_end():
    # One ship mines 400 and delivers it, one mines 200 and sinks, and one becomes a dropoff.
    rows = [
        (1, 0, 0, 0, 4),
        (1, 0, 0, 0, 3),
        (1, 1, 900, 950, -1),
        (2, 0, 200, 0, -1),
        (2, 0, 400, 400, 5),
        (3, 0, 0, 0, -1),
    ]
    steps = table(np.array(rows), "turn built cargo deposited next")
    found = _rollouts.advantages(steps, np.array([0, 1, 3, 0, 0, 0]), 0.5, 0.5, 1, 0)
    assert found.tolist() == [1.5, 0.25 - 1, 0, -0.5, 1, 0]


def test_a_trade_pays_the_difference_in_cargo():
    trades = [(100, 700, 100), (700, 100, 100), (100, -1, 100), (100, 100, 150), (100, 100, 900)]
    rows = [(1, 0, 0, -1, *trade) for trade in trades]
    steps = table(np.array(rows), "turn built deposited next cargo traded_for fleet_percent")
    found = _rollouts.advantages(steps, np.full(5, 10), 0.5, 0.5, 1, 2)
    assert found.tolist() == pytest.approx([6 - 3, -6 - 3, -0.25 - 10, 0.5, 1.2])


def test_the_games_record_what_a_ship_costs_its_fleet_and_who_is_near():
    settings = dataclasses.replace(_fleet.METHODS["duel"], games=1, pool=0.0)
    weights = native.read_weights("fleet")[0]
    steps = _rollouts.Games(settings, 1).play(weights, np.random.default_rng(1)).steps
    early, late = steps[steps.turn < 100], steps[steps.turn > 300]
    assert np.abs(early.interest - 0.015 * early.cargo).max() <= 0.51
    assert not late.interest.any()
    assert steps.conceded.min() == 0 < steps.conceded.max()
    # Near home a ship takes its own fleet's halite, and near the enemy the enemy's.
    assert early.depletion.mean() > 0 > steps.depletion.min()

    gains = np.random.default_rng(2).random(len(steps), np.float32)
    rows = np.flatnonzero(steps.turn == 200)
    ships = steps[rows]
    apart = np.abs([ships.x - ships.x[:, None], ships.y - ships.y[:, None]])
    near = (np.minimum(apart, 32 - apart).sum(0) <= 4) & ~np.eye(len(rows), dtype=bool)
    expected = (near * np.where(ships.seat == ships.seat[:, None], 1, -1)) @ gains[rows]
    np.testing.assert_allclose(_rollouts.nearby_gains(steps, gains)[rows], expected, atol=1e-4)


def test_steps_are_kept_by_the_size_of_their_gradient():
    shares = _update._shares(torch.tensor([0.0, 0.0, 0.0, 1.0, 1.0, 10.0]), 0.5)
    assert shares.tolist() == pytest.approx([0.2, 0.2, 0.2, 0.35, 0.35, 1])


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_weights_of_each_precision_can_be_rounded_and_played(train, precision):
    flags = f"{SMALL} --rounds 2 --games 2 --checkpoints 1 --validation 1 --gate 0"
    train(f"fleet -o run {flags} --precision {precision}")
    train("round run/weights.safetensors -o round.safetensors")
    exact, rounded = (
        Weights.read(it, "fleet") for it in ("run/weights.safetensors", "round.safetensors")
    )
    assert rounded.training["settings"]["precision"] == precision
    for name, array in exact.arrays.items():
        assert torch.equal(rounded.arrays[name], array.bfloat16().float())
    saltern.play(["fleet@round.safetensors", "idle"], size=12, seed=1, turns=5)


@pytest.mark.parametrize(("chance", "low", "high"), [(0.5, 0, 0.05), (0.7, 0.85, 1)])
def test_the_gate_seldom_promotes_an_equal_and_mostly_a_better_one(monkeypatch, chance, low, high):
    games, rng = _rollouts.Games(_fleet.METHODS["duel"], 1), np.random.default_rng(1)

    def contest(challenger, rival, seeds, first):
        return [(1 if rng.random() < chance else 2, 0, 0) for _ in seeds]

    monkeypatch.setattr(games, "_contest", contest)
    weights = native.read_weights("fleet")[0]
    monkeypatch.setattr(native, "Policy", bytes)
    assert low <= np.mean([games.wins_gate(weights, weights, rng) for _ in range(2000)]) <= high


def test_the_start_stays_the_best_until_it_is_beaten(train):
    flags = "--rounds 1 --checkpoints 1 --games 1 --validation 1 --gate 2 --json"
    results = json.loads(train(f"fleet -o run --start fleet {SMALL} {flags}").out)
    assert [point["promoted"] for point in results["curve"]] == [1, 0]
    shipped, kept = (Weights.read(it, "fleet") for it in ("fleet", "fleet@run/weights.safetensors"))
    assert all(torch.equal(it, kept.arrays[name]) for name, it in shipped.arrays.items())


def test_the_clock_can_end_a_run(train):
    flags = f"fleet -o run {SMALL} --games 1 --validation 1 --gate 0 --checkpoints 1 --json"
    first = json.loads(train(f"{flags} --minutes 0.002").out)["curve"]
    assert json.loads(train(f"{flags} --minutes 0.002").out)["curve"] == first


def test_stable_baselines_learns_the_whole_game():
    torch.set_num_threads(1)
    rules = saltern.FleetRules(ships=4, spawn_halite=0)
    env = ShipVecEnv(8, size=12, turns=60, rules=rules, threads=1)
    model = PPO("MlpPolicy", env, 1e-3, 60, 256, n_epochs=4, gamma=0.97, seed=1000, device="cpu")

    def mean_score():
        games = [
            saltern.play([env.bot(model), "idle"], size=12, seed=it, turns=60) for it in range(8)
        ]
        return np.mean([game.scores[0] for game in games])

    before = mean_score()
    model.learn(80_000)
    assert mean_score() > before + 1000
    assert {it["l"] for it in model.ep_info_buffer} == {60}


def test_stable_baselines_evaluates_real_games_and_gets_terminal_observations():
    class Sitter:
        def predict(self, observations, **_):
            return np.zeros(len(observations), int), None

    # The bank pays for three ships, which bring nothing home, so most slots stay empty.
    rules, constants = saltern.FleetRules(ships=8), {"INITIAL_ENERGY": 3500}
    env = ShipVecEnv(2, size=16, turns=12, rules=rules, constants=constants)
    assert evaluate_policy(Sitter(), env, 5, return_episode_rewards=True) == ([500] * 5, [12] * 5)
    for _ in range(12):
        _, _, dones, infos = env.step(np.zeros(env.num_envs, int))
        assert ["terminal_observation" in info for info in infos] == dones.tolist()


def test_a_shell_command_can_be_an_opponent(train, monkeypatch):
    curves = []
    for folder, bot in [("inside", "novice"), ("outside", "sh-novice")]:
        flags = f"--opponent {bot} --against {bot} --pool 1 --rounds 1 --games 2 --validation 2"
        with monkeypatch.context() as patch:
            named = _rollouts.named_bot
            patch.setattr(
                _rollouts,
                "named_bot",
                lambda text, named=named: named(text.replace("sh-", "saltern bot ")),
            )
            results = train(f"fleet -o {folder} {SMALL} {flags} --checkpoints 1 --json")
        curves.append(json.loads(results.out)["best"] | {"cpu_seconds": 0})
    assert curves[0] == curves[1]
    assert "is no program on the PATH" in train("fleet -o typo --against novise", status=2).err
