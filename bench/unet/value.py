"""How often a network's value head names the winner of a duel, beside a count of the assets.

    python bench/unet/value.py WEIGHTS --replays FOLDER [--turn 200]

It needs `pip install '.[train]'`, and weights with heads for the encoder pooled-v1.
"""

import argparse

import numpy as np
import torch
from numpy.typing import NDArray

from saltern import Dataset, plane_names
from saltern.train import _unet
from saltern.train._batches import Examples


def assets(planes: NDArray[np.float32], side: str) -> NDArray[np.float32]:
    """A side's bank, cargo, and ships and dropoffs at their prices, in thousands of halite."""
    names = plane_names("pooled-v1", 2)
    bank, cargo, ships, dropoffs = (
        planes[:, names.index(f"{side}_{it}")] for it in ("bank", "cargo", "ships", "dropoffs")
    )
    total: NDArray[np.float32] = (cargo + ships + 4 * dropoffs).sum((1, 2))
    total += np.expm1(4 * bank[:, 0, 0])
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights")
    parser.add_argument("--replays", required=True)
    parser.add_argument("--turn", type=int, default=200)
    choices = parser.parse_args()
    network, weights = _unet.load(choices.weights)
    turns = range(choices.turn, choices.turn + 1)
    data = Dataset(choices.replays, players=2, turns=turns, encoder=weights.encoder)
    by_head = by_assets = 0
    for batch in data.batches(16, shuffle=False, augment=False):
        examples = Examples.of(batch, torch.device("cpu"))
        with torch.inference_mode():
            values = network(examples.planes, examples.cells).value.numpy()
        leads = assets(batch.planes, "own") - assets(batch.planes, "enemy")
        by_head += int((values * batch.value > 0).sum())
        by_assets += int((leads * batch.value > 0).sum())
    print(
        f"Turn {choices.turn} of {len(data.paths)} duels, from both seats: the value head is right "
        f"in {by_head / len(data):.1%}, and the lead in assets in {by_assets / len(data):.1%}"
    )


if __name__ == "__main__":
    main()
