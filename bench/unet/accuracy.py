"""How often networks make the move of a player in replays, for ships that are free to move.

    python bench/unet/accuracy.py WEIGHTS... --replays FOLDER [--player teccles] [--size 32]

It needs `pip install '.[train]'`. The 95% intervals come from resampling whole games.
"""

import argparse

import numpy as np
import torch
from numpy.typing import NDArray

from saltern import Action, Dataset
from saltern.train import _unet
from saltern.train._batches import Examples

EVERY = 10
RESAMPLES = 2000


def tally(network: _unet.UNet, data: Dataset) -> NDArray[np.int64]:
    """For each game and each action: how often it was taken, and how often that was foreseen."""
    counts = np.zeros((len(data.paths), len(Action), 2), np.int64)
    for batch in data.batches(16, shuffle=False, augment=False):
        examples = Examples.of(batch, torch.device("cpu"))
        with torch.inference_mode():
            scores = network(examples.planes, examples.cells).scores
        hits = scores.masked_fill(~examples.legal, -torch.inf).argmax(1) == examples.moves
        places = batch.game[examples.cells[:, 0].numpy()], examples.moves.numpy()
        np.add.at(counts, places, np.stack([np.ones(len(hits), np.int64), hits.numpy()], 1))
    return counts


def percentages(counts: NDArray[np.int64]) -> tuple[float, float, float]:
    taken, foreseen = counts.sum(0).T
    accuracy, commonest = 100 * foreseen.sum() / taken.sum(), 100 * taken.max() / taken.sum()
    return accuracy, commonest, accuracy - commonest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights", nargs="+")
    parser.add_argument("--replays", required=True)
    parser.add_argument("--player", default="teccles")
    parser.add_argument("--size", type=int)
    parser.add_argument("--players", type=int)
    choices = vars(parser.parse_args())
    files, replays = choices.pop("weights"), choices.pop("replays")
    for file in files:
        network, weights = _unet.load(file)
        data = Dataset(replays, turns=range(1, 1000, EVERY), encoder=weights.encoder, **choices)
        counts = tally(network, data)
        draws = np.random.default_rng(1).integers(len(counts), size=(RESAMPLES, len(counts)))
        low, high = np.percentile([percentages(counts[it]) for it in draws], [2.5, 97.5], axis=0)
        rows = zip(("accuracy", "commonest", "lead"), percentages(counts), low, high, strict=True)
        figures = ", ".join("{} {:.1f} ({:.1f} to {:.1f})".format(*row) for row in rows)
        print(f"{file}: {len(counts)} games, {counts[..., 0].sum():,} moves, {figures}")


if __name__ == "__main__":
    main()
