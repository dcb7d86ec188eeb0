"""The replays that a U-Net learns from, and their batches as tensors."""

import hashlib
import itertools
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from saltern._actions import Action
from saltern._dataset import Batch, Dataset
from saltern.train._settings import InputError

# A ship is on a site if its owner builds a dropoff within this distance and these turns. Building
# itself is too rare to learn from, and comes too late to save up for.
SITE_RADIUS = 2
SITE_TURNS = 20


class Examples(NamedTuple):
    """A batch. From `cells` to `sites` there is a row for each ship that has the fuel to move."""

    planes: Tensor
    cells: Tensor
    legal: Tensor
    moves: Tensor
    sites: Tensor
    can_spawn: Tensor
    spawn: Tensor

    @classmethod
    def of(cls, batch: Batch, device: torch.device) -> "Examples":
        cells = np.argwhere(batch.move_mask[:, Action.NORTH])
        boards, ys, xs = cells.T
        _, height, width = batch.moves.shape
        soon = (batch.builds_in >= 0) & (batch.builds_in < SITE_TURNS)
        sites = np.zeros(len(cells), bool)
        for dy, dx in itertools.product(range(-SITE_RADIUS, SITE_RADIUS + 1), repeat=2):
            if abs(dy) + abs(dx) <= SITE_RADIUS:
                sites |= soon[boards, (ys + dy) % height, (xs + dx) % width]
        ships = cells, batch.move_mask[boards, :, ys, xs], batch.moves[boards, ys, xs], sites
        arrays = batch.planes, *ships, batch.can_spawn, batch.spawn
        return cls(*(torch.from_numpy(it).to(device) for it in arrays))


def read(paths: Sequence[str], **choices: Any) -> Dataset:
    """A `Dataset`, with what was skipped on stderr and every refusal as an `InputError`."""
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        try:
            return Dataset(paths, **choices)
        except OSError as cause:
            raise InputError(f"{cause.filename}: {cause.strerror}") from cause
        except ValueError as cause:
            raise InputError(f"{', '.join(paths)}: {cause}") from cause


def draw(data: Dataset, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Augmented batches without end."""
    while True:
        yield from data.batches(size, seed=int(rng.integers(2**62)))


class GameList:
    """The part of a checkpoint that keeps a run to its games. With others, it would resume with
    another split, and validate on games that it has learned."""

    def __init__(self, *sets: Dataset) -> None:
        names = [(len(it), [path.name for path in it.paths]) for it in sets]
        self._digest = hashlib.sha256(ascii(names).encode()).hexdigest()

    def state_dict(self) -> dict[str, str]:
        return {"digest": self._digest}

    def load_state_dict(self, state: dict[str, str]) -> None:
        if state != self.state_dict():
            advice = "put them back, or choose another folder and --start from its weights"
            raise InputError(f"the replays have changed since this run began: {advice}")
