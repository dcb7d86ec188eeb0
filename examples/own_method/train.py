"""Trains a network of one's own, with its own features and reward, and ends in a hand-in.

pip install '.[train]'
python examples/own_method/train.py run
saltern play "python run/hand-in/MyBot.py" novice
"""

import argparse
import shutil
from pathlib import Path
from typing import Any

import MyBot
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import saltern
from saltern.train import fit


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(MyBot.FEATURES, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(64, 5), nn.Linear(64, 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(inputs)
        return self.policy(hidden), self.value(hidden)


def features(ships: saltern.Ships) -> NDArray[np.float32]:
    assert ships.maps is not None
    rows = []
    for player, turns_left in enumerate(ships.players["turns_left"]):
        own = ships.table["player"] == player
        if own.any():
            xs, ys = ships.table["x"][own], ships.table["y"][own]
            rows.append(MyBot.features(ships.maps[player], xs, ys, turns_left))
    return np.concatenate(rows)


def reward(ships: saltern.Ships, step: saltern.ShipStep) -> NDArray[np.float64]:
    """Half of a ship's halite is paid when it is mined, and half when it reaches the bank."""
    flows = step.rewards
    gained = flows["mined"] - flows["burned"] - flows["lost"]
    return np.asarray((gained + flows["deposited"]) / 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--size", type=int, default=32)
    parser.add_argument("--turns", type=int, default=0, help="0 is the contest's length")
    options = vars(parser.parse_args())
    folder = options.pop("folder")

    torch.manual_seed(1)
    network = Network()
    settings: dict[str, Any] = {"batch": 256, "rate": 0.01, "gamma": 0.97, "gate": 0}
    settings |= {"against": "novice", "validation": 4, **MyBot.RULES, **options}
    trained = fit(network, folder, features=features, reward=reward, by_map=True, **settings)

    hand_in = folder / "hand-in"
    hand_in.mkdir(exist_ok=True)
    shutil.copy(MyBot.__file__, hand_in)
    arrays = {name: array.cpu().numpy() for name, array in network.state_dict().items()}
    np.savez(hand_in / "weights.npz", **arrays)
    print(f"Mean validation score: {trained.best['validation_score']:.0f}. Hand in {hand_in}")


if __name__ == "__main__":
    main()
