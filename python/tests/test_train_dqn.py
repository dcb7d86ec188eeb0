"""`python -m saltern.train dqn` in miniature, and its weights in Rust."""

import dataclasses
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from support import run, run_json, train_through_a_kill

from _saltern.native import SingleShips
from saltern.train import _dqn
from saltern.train._files import Weights
from saltern.train._memory import Memory

TINY = "--turns 20 --games 4 --steps 300 --warm-up 0 --width 8 --device cpu"


@pytest.fixture
def train(train):
    return lambda flags, status=0: train(f"dqn {flags}", status)


def test_it_survives_a_kill_and_learns_to_mine_and_come_home():
    flags = "-o run --turns 30 --steps 150000 --width 64 --rate 0.003 --refresh 1000 --device cpu"
    results = train_through_a_kill(f"dqn {flags}")
    steps = [point["steps"] for point in results["curve"]]
    assert steps == sorted(set(steps))
    assert len(steps) == 40 == len(Path("run/curves.csv").read_text().splitlines()) - 1
    assert "td_error" in Path("run/curves.svg").read_text()
    learned = results["best"]["validation_halite"]
    assert learned > max(300, 2 * results["curve"][0]["training_halite"])

    bot = "dqn@run/weights.safetensors"
    study = run_json("saltern", "study", bot, "--seed", 10_001, "--games", 64, "--turns", 30)
    assert study["bots"][bot]["mean"] == pytest.approx(learned, rel=0.02)


@pytest.mark.parametrize("encoder", ["survey-v1", "window-v1"])
def test_rust_and_pytorch_give_the_same_q_values(encoder):
    torch.manual_seed(1)
    ships, rng = SingleShips([1, 2, 3], 32, 300, encoder), np.random.default_rng(1)
    for _ in range(30):
        ships.step(rng.integers(5, size=3))
    network = _dqn.QNetwork(ships.observe().shape[1:], layers=2, width=20)
    arrays = {name: 3 * it for name, it in network.state_dict().items()}
    network.load_state_dict(arrays)
    expected = network(torch.from_numpy(ships.observe())).detach().numpy()
    found = ships.q_values(Weights("dqn", encoder, arrays).to_bytes())
    assert np.ptp(expected, axis=0).min() > 1e-3
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("reward", ["deposit", "end", "interval"])
def test_the_trainer_plays_the_game_of_the_environment(reward):
    settings = dataclasses.replace(_dqn.METHODS["paper"], reward=reward, size=8, turns=95)
    network = _dqn.QNetwork((3, 33, 33), layers=1, width=1)
    episode = _dqn.play(settings, network, [7], 1.0, np.random.default_rng(3))
    env = gymnasium.make("saltern/SingleShip-v0", reward=reward, size=8, turns=95)
    first, _ = env.reset(seed=7)
    windows, paid, *_ = zip(*(env.step(action) for action in episode.actions[0]), strict=True)
    assert np.array_equal(episode.observations[0], [first, *windows[:-1]])
    assert sum(paid) > 0
    assert _dqn.UNIT * _dqn.rewards(settings, episode)[0] == pytest.approx(paid)
    shaped = _dqn.UNIT * _dqn.rewards(dataclasses.replace(settings, shaping=0.8), episode)
    assert shaped.sum() == pytest.approx(sum(paid), abs=0.01)
    assert np.count_nonzero(shaped) > np.count_nonzero(paid)


def test_returns_stop_at_the_end_of_an_episode_and_errors_set_the_chances():
    memory = Memory(episodes=2, length=3, shape=(), gamma=0.5, n_step=2)
    steps = np.arange(6, dtype=np.float32).reshape(2, 3)
    memory.add(steps, np.zeros((2, 3), np.int64), steps)
    batch = memory.batch(np.arange(6), np.ones(6))
    assert batch.returns.tolist() == [0.5, 2, 2, 5, 6.5, 5]
    assert batch.discounts.tolist() == [0.25, 0, 0, 0.25, 0, 0]
    assert batch.later[[0, 3]].tolist() == [2, 5]

    memory.remember_errors(np.arange(6), np.array([1, 1, 1, 1, 1, -25]))
    [(places, weights)] = memory.draw(np.random.default_rng(1), 1, 4000, alpha=0.5, beta=1)
    assert np.mean(places == 5) == pytest.approx(0.5, abs=0.03)
    assert np.mean((places == 5) * weights) == pytest.approx(1 / 6, abs=0.02)


def test_a_seed_fixes_the_weights(train):
    def arrays(folder, seed):
        train(f"-o {folder} --seed {seed} {TINY}")
        data = Path(folder, "weights.safetensors").read_bytes()
        return data[8 + int.from_bytes(data[:8], "little") :]

    assert arrays("a", 1) == arrays("b", 1) != arrays("c", 2)


def test_bad_input_is_refused_by_name_and_nothing_is_lost(train):
    assert "--gamma is nan" in train("-o run --gamma nan", status=2).err
    assert "--device abacus" in train("-o run --device abacus", status=2).err
    train(f"-o run {TINY}")
    checkpoint, weights = Path("run/checkpoint.pt"), Path("run/weights.safetensors")
    before = weights.read_bytes()
    weights.unlink()
    assert "resuming after" in train(f"-o run {TINY}").err
    assert "was made with --seed 1" in train(f"-o run {TINY} --seed 2", status=2).err
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    assert "checkpoint.pt: the checkpoint is damaged" in train(f"-o run {TINY}", status=2).err
    checkpoint.unlink()
    assert "would be written over" in train(f"-o run {TINY}", status=2).err
    assert weights.read_bytes() == before

    Path("later").write_bytes(before.replace(b"survey-v1", b"survey-v9"))
    refusal = run("saltern", "study", "dqn@later", status=2).stderr
    assert 'later: the weights are for the encoder "survey-v9"' in refusal
