"""Training samples from many replays."""

import copy
import itertools
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from _saltern import native
from saltern._actions import Action
from saltern._checks import (
    MAX_PLAYERS,
    MAX_SIDE,
    MAX_THREADS,
    MAX_TURNS,
    whole,
    whole_or_none,
)
from saltern._replay import FilePath, Replay, load_replay
from saltern._state import POOLED, plane_names

_MANY = 2**62


@dataclass(frozen=True)
class Batch:
    """Turns of players, all on maps of one size, laid out as in the whole-game environments."""

    planes: NDArray[np.float32]
    """The observations: (samples, planes, height, width)."""
    move_mask: NDArray[np.bool_]
    """The legal actions: (samples, 6, height, width)."""
    moves: NDArray[np.int64]
    """The actions taken, and -1 where the player has no ship: (samples, height, width)."""
    builds_in: NDArray[np.int32]
    """The turns until the player builds a dropoff on each cell, or -1: (samples, height, width)."""
    can_spawn: NDArray[np.bool_]
    spawn: NDArray[np.bool_]
    value: NDArray[np.float32]
    """How the game ended for the player, as the reward `"rank"` has it."""
    game: NDArray[np.int64]
    """The place of the sample's replay in `Dataset.paths`."""
    seat: NDArray[np.int64]
    turn: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.planes)


@dataclass(frozen=True)
class _Game:
    path: Path
    recording: native.Demonstration
    shape: tuple[int, int, int]
    values: tuple[float, ...]
    turns: dict[int, range]
    """The turns to learn from, by seat."""


class Dataset:
    """The turns of chosen players in replay files and folders, kept compact until a batch is made.

    `player` chooses by name ("teccles" also matches the ladder's "teccles v4") and `rank` by place;
    without either, every player teaches. `size`, `players` and `turns` narrow the choice further.
    With an `adviser`, `moves` and `spawn` are what that built-in bot would have done instead.
    A replay that cannot be read or that `verify` does not match is left out with a warning, and is
    listed in `skipped`.
    """

    def __init__(
        self,
        paths: FilePath | Iterable[FilePath],
        *,
        player: str | Iterable[str] | None = None,
        rank: int | None = None,
        size: int | None = None,
        players: int | None = None,
        turns: range | None = None,
        adviser: str | None = None,
        encoder: str = POOLED,
        threads: int | None = None,
    ) -> None:
        plane_names(encoder)
        self.encoder = encoder
        self._adviser = adviser
        self.skipped: dict[Path, str] = {}
        self._threads = whole_or_none("threads", threads, 1, MAX_THREADS)
        self._names = None if player is None else [player] if isinstance(player, str) else [*player]
        self._rank = whole_or_none("rank", rank, 1, MAX_PLAYERS)
        self._size = whole_or_none("size", size, 1, MAX_SIDE)
        self._players = whole_or_none("players", players, 1, MAX_PLAYERS)
        self._turns = range(1, MAX_TURNS + 1) if turns is None else turns
        if not isinstance(self._turns, range) or self._turns.start < 1 or self._turns.step < 1:
            raise ValueError(f"turns is {turns!r}, but must be a rising range from 1 or later")

        files = _replay_files(paths)
        self._games: list[_Game] = []
        with ThreadPoolExecutor(self._threads or os.cpu_count()) as pool:
            for path, game in zip(files, pool.map(self._load, files), strict=True):
                if isinstance(game, str):
                    self.skipped[path] = game
                    warnings.warn(f"skipped {game}", stacklevel=2)
                elif game is not None:
                    self._games.append(game)
        if not self._games:
            raise ValueError(
                f"none of {len(files)} files has a turn to learn from ({len(self.skipped)} were "
                f"skipped) with player={player!r}, {rank=}, {size=}, {players=} and {turns=}"
            )

    def __len__(self) -> int:
        """The number of samples: one for each turn of each chosen player."""
        return sum(len(turns) for game in self._games for turns in game.turns.values())

    @property
    def paths(self) -> list[Path]:
        """The replays that give samples."""
        return [game.path for game in self._games]

    def split(self, held_out: float = 0.1, *, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """Two data sets with no game in common. The second has about the share `held_out`."""
        if not 0 < held_out < 1:
            raise ValueError(f"held_out is {held_out}, but must lie between 0 and 1")
        if len(self._games) < 2:
            raise ValueError("a single game cannot be split")
        count = min(max(round(held_out * len(self._games)), 1), len(self._games) - 1)
        random = np.random.default_rng(whole("seed", seed, 0, _MANY))
        chosen = random.permutation(len(self._games)) < count
        rest, held = copy.copy(self), copy.copy(self)
        rest._games = list(itertools.compress(self._games, ~chosen))
        held._games = list(itertools.compress(self._games, chosen))
        return rest, held

    def batches(
        self,
        batch_size: int,
        *,
        seed: int = 0,
        shuffle: bool = True,
        augment: bool = True,
        skip: int = 0,
    ) -> Iterator[Batch]:
        """One pass over all samples. The last batch of each map size may be smaller.

        `augment` mirrors and shifts each sample at random. The same `seed` gives the same batches,
        so give each epoch its own. `skip` leaves out the first batches, to resume a pass.
        """
        batch_size, seed = whole("batch_size", batch_size, 1, _MANY), whole("seed", seed, 0, _MANY)
        random = np.random.default_rng(seed)
        plan: list[NDArray[np.int32]] = []
        for samples in self._samples_by_shape():
            order = samples[random.permutation(len(samples))] if shuffle else samples
            plan += np.split(order, range(batch_size, len(order), batch_size))
        if shuffle:
            plan = [plan[index] for index in random.permutation(len(plan))]
        return (
            self._encode(plan[index], np.random.default_rng([seed, index + 1]) if augment else None)
            for index in range(whole("skip", skip, 0, _MANY), len(plan))
        )

    def _load(self, path: Path) -> _Game | str | None:
        """A game, or why the file is skipped, or None if it is not wanted."""
        try:
            replay = load_replay(path)
            seats = self._teachers(replay)
            if not seats:
                return None
            recording = native.Demonstration(replay._replay, seats, self._adviser)
        except (OSError, native.ReplayError) as error:
            return str(error)
        wanted, played, count = self._turns, recording.turns(), len(replay.names)
        turns = {
            it: range(wanted.start, min(wanted.stop, played[it] + 1), wanted.step) for it in seats
        }
        shape = (len(plane_names(self.encoder, count)), replay.height, replay.width)
        values = tuple(1 - 2 * (it - 1) / (count - 1) if count > 1 else 0 for it in replay.ranks)
        return _Game(path, recording, shape, values, turns) if any(turns.values()) else None

    def _teachers(self, replay: Replay) -> list[int]:
        if self._size is not None and (replay.width, replay.height) != (self._size, self._size):
            return []
        if self._players not in (None, len(replay.names)):
            return []
        return [
            seat
            for seat, (name, rank) in enumerate(zip(replay.names, replay.ranks, strict=True))
            if self._rank in (None, rank)
            and (self._names is None or any(f"{name} ".startswith(f"{it} ") for it in self._names))
        ]

    def _samples_by_shape(self) -> Iterator[NDArray[np.int32]]:
        """Rows of a game, a seat and a turn."""
        groups = defaultdict(list)
        for index, game in enumerate(self._games):
            for seat, turns in game.turns.items():
                rows = np.full((len(turns), 3), (index, seat, 0), np.int32)
                rows[:, 2] = turns
                groups[game.shape].append(rows)
        return map(np.concatenate, groups.values())

    def _encode(self, samples: NDArray[np.int32], random: np.random.Generator | None) -> Batch:
        count, (depth, height, width) = len(samples), self._games[samples[0, 0]].shape
        variations = np.zeros((count, 4), np.int64)
        if random is not None:
            variations = random.integers([2, 2, width, height], size=(count, 4))
        planes = np.empty((count, depth, height, width), np.float32)
        mask = np.zeros((count, len(Action), height, width), bool)
        moves = np.empty((count, height, width), np.int64)
        boards = planes, mask, moves, np.empty((count, height, width), np.int32)
        rows = [(self._games[game], seat, turn) for game, seat, turn in samples.tolist()]
        requests = [
            (game.recording, seat, turn, variation)
            for (game, seat, turn), variation in zip(rows, variations.tolist(), strict=True)
        ]
        spawns = native.encode_samples(requests, self.encoder, boards, self._threads)
        can_spawn, spawn = np.array(spawns).T.copy()
        value = np.array([game.values[seat] for game, seat, _ in rows], np.float32)
        return Batch(*boards, can_spawn, spawn, value, *samples.T.astype(np.int64, "C"))


def _replay_files(paths: FilePath | Iterable[FilePath]) -> list[Path]:
    """The files that are named, and those below the folders that are named as replays are."""
    found: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        path.stat()
        for file in sorted(_replays_below(path)) if path.is_dir() else [path]:
            # A game that counted twice could fall on both sides of a split.
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _replays_below(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in {".hlt", ".json", ".zst", ""} and file.is_file() and not hidden:
            yield file
