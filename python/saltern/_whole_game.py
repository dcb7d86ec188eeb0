"""What `parallel_env` and `VectorEnv` share: whole games, with a row of arrays for each learner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from _saltern import native
from saltern import _checks
from saltern._actions import Action
from saltern._checks import MAX_THREADS, Constants, whole, whole_or_none
from saltern._game import Game
from saltern._seeds import map_seed
from saltern._state import plane_names

Reward: TypeAlias = Literal["bank", "deposit", "rank"]
ShipReward: TypeAlias = Literal["gain", "deposit"]

MAX_GAMES = 65_536


@dataclass
class Buffers:
    planes: NDArray[np.float32]
    mask: NDArray[np.bool_]
    ship_ids: NDArray[np.int32]
    ship_rewards: NDArray[np.float32]

    def read_only(self) -> "Buffers":
        views = [array.view() for array in vars(self).values()]
        for view in views:
            view.flags.writeable = False
        return Buffers(*views)


@dataclass
class Rows:
    """What each learner is told after a turn."""

    planes: NDArray[np.float32]
    rewards: NDArray[np.float64]
    over: NDArray[np.bool_]
    info: dict[str, Any]


class Games:
    def __init__(
        self,
        games: int,
        *,
        size: int,
        players: int,
        bots: Mapping[int, str] | None,
        turns: int | None,
        constants: Constants | None,
        encoder: str,
        reward: Reward,
        ship_reward: ShipReward,
        threads: int | None,
        reuse_buffers: bool,
    ) -> None:
        rules = _checks.rules(size, players, turns, constants)
        seats = _seats(bots, players)
        self.count = whole("games", games, 1, MAX_GAMES)
        self.learners = tuple(seat for seat, bot in enumerate(seats) if bot is None)
        self.shape = (self.count * len(self.learners), int(size), int(size))
        self._planes = len(plane_names(encoder, players))
        # Made first, so that a request too large for memory is Python's error and not an abort.
        self._buffers = self._new_buffers()
        # A step rewrites only what has changed, so nobody else may write there.
        self._views = self._buffers.read_only() if reuse_buffers else None
        threads = whole_or_none("threads", threads, 1, MAX_THREADS)
        choices = (encoder, reward, ship_reward)
        self._games = native.Games(rules, games, seats, choices, threads, reuse_buffers)
        self._random: list[np.random.Generator] = []
        # The map of each game that is to begin. A step that is refused leaves them drawn.
        self._maps: list[int | None] = [None] * self.count
        self.over = np.zeros(self.count, bool)

    def observation_space(self) -> spaces.Space[Any]:
        # Wrecks heap halite on a cell without limit.
        return spaces.Box(0, np.inf, (self._planes, *self.shape[1:]), np.float32)

    def reset(self, seeds: list[int | None]) -> Rows:
        if not self._random:
            self._random = [np.random.default_rng() for _ in seeds]
        for game, seed in enumerate(seeds):
            if seed is not None:
                self._random[game] = np.random.default_rng(seed)
        self._maps = list(map(map_seed, seeds, self._random))
        return self._advance(np.zeros(self.shape, np.int64), np.zeros(self.shape[0], np.int64))

    def step(self, moves: NDArray[np.int64], spawns: NDArray[np.int64]) -> Rows:
        """Plays a turn in each game, except that one that is over gives way to a new one."""
        if not self._random:
            raise ResetNeeded("there is no game before reset()")
        for game in self.over.nonzero()[0].tolist():
            self._maps[game] = map_seed(self._maps[game], self._random[game])
        return self._advance(moves, spawns)

    def game(self, index: int) -> Game:
        game = self._games.game(whole("index", index, 0, self.count - 1))
        if game is None:
            raise ResetNeeded("there is no game before reset()")
        return Game._of(game)

    def _new_buffers(self) -> Buffers:
        rows, *board = self.shape
        return Buffers(
            np.empty((rows, self._planes, *board), np.float32),
            np.zeros((rows, len(Action), *board), bool),
            np.empty(self.shape, np.int32),
            np.empty(self.shape, np.float32),
        )

    def _advance(self, moves: NDArray[np.int64], spawns: NDArray[np.int64]) -> Rows:
        buffers = self._buffers if self._views else self._new_buffers()
        told = self._games.advance(self._maps, moves, spawns, buffers)
        if told is None:
            _checks.refuse_choice("actions['moves']", moves, len(Action))
        (rewards, facts), buffers = told, self._views or buffers
        self._maps = [None] * self.count
        seed, turn, score, rank, illegal, can_spawn = facts.T.copy()
        self.over = rank[:: len(self.learners)] > 0
        spawn_mask = np.ones((len(rewards), 2), bool)
        spawn_mask[:, 1] = can_spawn
        info = {
            "action_mask": {"moves": buffers.mask, "spawn": spawn_mask},
            "ship_ids": buffers.ship_ids,
            "ship_rewards": buffers.ship_rewards,
            "illegal": illegal,
            "score": score,
            "rank": rank,
            "turn": turn,
            "seed": seed,
        }
        return Rows(buffers.planes, rewards, rank > 0, info)


def _seats(bots: Mapping[int, str] | None, players: int) -> list[str | None]:
    if not isinstance(bots, Mapping | None):
        raise TypeError(f"bots is {bots!r}, but must map seats to names, as in {{1: 'random'}}")
    seats: list[str | None] = [None] * players
    for seat, bot in (bots or {}).items():
        if not isinstance(bot, str):
            raise TypeError(f"bots[{seat!r}] is {bot!r}, but must be a built-in bot's name")
        seats[whole("a seat in bots", seat, 0, players - 1)] = bot
    if None not in seats:
        raise ValueError("bots fills every seat, and leaves none for a learner")
    return seats


def reset_seed(seed: int | None) -> int | None:
    return whole_or_none("seed", seed, 0, 2**128)
