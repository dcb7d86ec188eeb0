"""A replay as arrays."""

import json
from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from _saltern import native
from saltern._checks import PICKLE_VERSION, unpickled
from saltern._notebook import framed
from saltern._state import Table, frozen, table

FilePath: TypeAlias = str | PathLike[str]


class Replay:
    """A recorded game. A notebook shows it in the viewer.

    Row `t` of `halite` and of `banks` is the position after `t` turns. The tables are NumPy record
    arrays, and their turns count from 1.
    """

    width: int
    height: int
    turns: int
    seed: int
    names: tuple[str, ...]
    ranks: tuple[int, ...]
    scores: tuple[int, ...]

    # Pickles name the class, so they must not name a private module.
    __module__ = "saltern"

    def __init__(self, replay: native.Replay) -> None:
        self._replay = replay
        self.width, self.height, self.turns, self.seed = replay.dimensions()
        self.names, self.ranks, self.scores = zip(*replay.players(), strict=True)

    def __repr__(self) -> str:
        scores = list(zip(self.names, self.scores, strict=True))
        return f"<Replay {self.width}x{self.height}, {self.turns} turns, {scores}>"

    @cached_property
    def constants(self) -> Mapping[str, Any]:
        """The game's constants under their official names."""
        return MappingProxyType(json.loads(self._replay.constants()))

    @cached_property
    def halite(self) -> NDArray[np.int64]:
        """Each cell's halite, of shape (turns + 1, height, width)."""
        halite = np.empty((self.turns + 1, self.height, self.width), np.int64)
        turns, x, y, amounts = self._replay.cells().T
        ends = np.searchsorted(turns, np.arange(self.turns + 2))
        board = self._replay.production()
        for turn in range(self.turns + 1):
            changed = slice(ends[turn], ends[turn + 1])
            board[y[changed], x[changed]] = amounts[changed]
            halite[turn] = board
        return frozen(halite)

    @cached_property
    def banks(self) -> NDArray[np.int64]:
        """Each player's halite, of shape (turns + 1, players)."""
        return frozen(self._replay.banks_and_spawns()[:, 0].reshape(-1, len(self.names)))

    @cached_property
    def spawns(self) -> NDArray[np.bool_]:
        """Who bought a ship in each turn, of shape (turns + 1, players). Row 0 is the start."""
        return frozen(
            self._replay.banks_and_spawns()[:, 1].astype(bool).reshape(-1, len(self.names))
        )

    @cached_property
    def ships(self) -> Table:
        """Each ship before each turn: `turn`, `id`, `owner`, `x`, `y`, `cargo`, `inspired`, and
        the `action` that it was then given. The ships at the end are under `turns + 1`."""
        return table(self._replay.ships(), "turn id owner x y cargo inspired action")

    @cached_property
    def structures(self) -> Table:
        """`turn` (0 if it was there from the start), `owner`, `x`, `y` and `shipyard` (0 or 1)."""
        return table(self._replay.structures(), "turn owner x y shipyard")

    @cached_property
    def wrecks(self) -> Table:
        """Each ship that sank: `turn`, `id`, `owner`, `x` and `y`."""
        return table(self._replay.wrecks(), "turn id owner x y")

    def verify(self) -> None:
        """Plays the commands again, and raises `ReplayError` unless the same game results."""
        self._replay.verify()

    def to_html(self) -> str:
        """The viewer's page, which needs no other file."""
        return self._replay.to_html()

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    def __getstate__(self) -> tuple[int, Any]:
        replay, path = self._replay.to_parts()
        return PICKLE_VERSION, (replay, str(path))

    def __setstate__(self, pickled: tuple[int, Any]) -> None:
        Replay.__init__(self, native.Replay.from_parts(*unpickled(pickled)))


def load_replay(path: FilePath) -> Replay:
    """Reads a replay of any engine version, compressed or plain."""
    return Replay(native.Replay(path))
