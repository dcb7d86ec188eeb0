"""`saltern.train.fit`: a module, features and a reward of one's own."""

import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support import ROOT, run

import saltern
from saltern.train import _files, fit, module_bot
from saltern.train._run import Run

SMALL = {"size": 8, "turns": 20, "games": 2, "validation": 2, "against": "random", "device": "cpu"}


class Module(torch.nn.Module):
    def __init__(self, inputs=2):
        super().__init__()
        torch.manual_seed(1)
        self.norm, self.layer = torch.nn.BatchNorm1d(inputs), torch.nn.Linear(inputs, 6)

    def forward(self, inputs):
        outputs = self.layer(self.norm(inputs))
        return outputs[:, :5], outputs[:, 5]


def features(ships):
    table = ships.table
    return np.stack([table.cargo, ships.maps[table.player, 0, table.y, table.x]], 1) / 1000


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr(_files, "curves_svg", lambda points: b"<svg>cpu_seconds</svg>")


def test_it_learns_the_reward_that_it_is_given_and_the_bot_plays_as_it_was_validated():
    def went_north(ships, step):
        rows = step.next_rows
        moved = (ships.table.y - np.append(step.ships.table.y, 0)[rows]) % 8 == 1
        return 200.0 * (moved & (rows >= 0))

    module, settings = Module(), SMALL | {"rounds": 12, "checkpoints": 1, "rate": 0.3, "gamma": 0}
    trained = fit(module, "run", features=features, reward=went_north, by_map=True, **settings)
    assert module(torch.tensor([[0.2, 0.1]]))[0].softmax(1)[0, saltern.Action.NORTH] > 0.6

    for bot in (trained.bot, module_bot(module, trained.rules, features=features, by_map=True)):
        first = saltern.play([bot, "random"], size=8, turns=20, seed=20_001)
        second = saltern.play(["random", bot], size=8, turns=20, seed=20_002)
        assert (first.scores[0] + second.scores[1]) / 2 == trained.best["validation_score"]


def test_it_resumes_exactly_with_its_pool_and_gate(monkeypatch):
    def train(folder):
        settings = {"rounds": 3, "checkpoints": 3, "pool": 0.9, "opponent": "novice", "gate": 4}
        curve = fit(Module(), folder, features=features, **SMALL, **settings).curve
        checkpoint = torch.load(f"{folder}/checkpoint.pt")
        return [point | {"cpu_seconds": 0} for point in curve], checkpoint["parts"]["games"]["past"]

    unbroken, record = train("unbroken"), Run.record

    def record_and_stop(*arguments):
        record(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Run, "record", record_and_stop)
        with pytest.raises(KeyboardInterrupt):
            train("broken")
    curve, past = train("broken")
    assert curve == unbroken[0]
    assert len(past) == 3
    assert len({Path(it, "weights.safetensors").read_bytes() for it in ("broken", "unbroken")}) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"round": 3}, "there is no setting round"),
        ({"rounds": 0}, "rounds is 0, but must be from 1"),
        ({"rounds": "3"}, "rounds is '3', but must be of the type int"),
        ({"width": 3}, "only for Saltern's own networks"),
        ({"features": lambda ships: np.zeros((99, 2))}, r"features gave an array of shape \(99, 2"),
        ({"reward": lambda ships, step: ships.ids * np.nan}, "reward gave .* finite numbers"),
        ({"module": torch.nn.Linear(2, 5)}, "the module gave Tensor, but must give a tuple"),
    ],
)
def test_misuse_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"module": Module(), "folder": "run", "features": features} | SMALL | changes)


def test_the_example_ends_in_a_hand_in_that_plays_its_network_without_saltern():
    flags = ["--rounds=2", "--size=12", "--turns=40"]
    run(sys.executable, "-B", ROOT / "examples/own_method/train.py", "run", *flags)
    # A large bias settles its move, which shows that the hand-in's weights steer it.
    weights, plays = dict(np.load("run/hand-in/weights.npz")), []
    Path("run/hand-in/saltern.py").write_text("raise ImportError")
    for move in (saltern.Action.STAY, saltern.Action.NORTH):
        np.savez("run/hand-in/weights.npz", **weights | {"policy.bias": 1000 * np.eye(5)[move]})
        state = saltern.play(["python run/hand-in/MyBot.py", "idle"], size=12, turns=3).state
        plays.append(int(state.ships.y[0] - state.structures.y[0]))
    assert plays[0] == 0 > plays[1]
