"""What `parallel_env` and `VectorEnv` share: games as planes, with a row for each learner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from _saltern import native
from saltern._actions import Action
from saltern._checks import Constants, refuse_choice
from saltern._episodes import Episodes, Opponents
from saltern._state import plane_names

Reward: TypeAlias = Literal["bank", "deposit", "rank"]
ShipReward: TypeAlias = Literal["gain", "deposit"]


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


class Boards(Episodes):
    def __init__(
        self,
        games: int,
        *,
        size: int,
        players: int,
        bots: Opponents | None,
        turns: int | None,
        constants: Constants | None,
        encoder: str,
        reward: Reward,
        ship_reward: ShipReward,
        threads: int | None,
        copy: bool,
    ) -> None:
        self._choices, self._copy = (encoder, reward, ship_reward), copy
        super().__init__(games, [size], players, bots, turns, constants, threads)
        self.shape = (self.count * len(self.learners), int(size), int(size))
        self._planes = len(plane_names(encoder, players))
        self._over = np.zeros(self.count, bool)
        # A request too large for memory is then Python's error, before Rust would abort.
        self._new_buffers()

    def _connect(self) -> None:
        super()._connect()
        self._board = native.BoardSettings(*self._choices)
        self._buffers: Buffers | None = None

    def observation_space(self, planes: int | None = None) -> spaces.Space[Any]:
        # Wrecks heap halite on a cell without limit.
        return spaces.Box(0, np.inf, (planes or self._planes, *self.shape[1:]), np.float32)

    def reset(self, seeds: Mapping[int, int | None]) -> Rows:
        with self.exclusive():
            if len(seeds) < self.count:
                self.check_begun()
            self.start(seeds)
            nothing = np.zeros(self.shape, np.int64), np.zeros(self.shape[0], np.int64)
            return self._advance([False] * self.count, *nothing)

    def step(self, moves: NDArray[np.int64], spawns: NDArray[np.int64]) -> Rows:
        """Plays a turn in each game, except that one that is over gives way to a new one."""
        with self.exclusive():
            self.check_begun()
            if not native.are_actions(moves):
                refuse_choice("actions['moves']", moves, len(Action))
            plays = (~self._over).tolist()
            self.ask_functions(plays)
            if not all(plays):
                self.start(dict.fromkeys(self._over.nonzero()[0].tolist()))
            return self._advance(plays, moves, spawns)

    def _new_buffers(self) -> Buffers:
        rows, *board = self.shape
        return Buffers(
            np.empty((rows, self._planes, *board), np.float32),
            np.zeros((rows, len(Action), *board), bool),
            np.empty(self.shape, np.int32),
            np.empty(self.shape, np.float32),
        )

    def _advance(self, plays: list[bool], *actions: NDArray[np.int64]) -> Rows:
        buffers = self._buffers or self._new_buffers()
        reused = buffers is self._buffers
        rewards, facts = self.native.step_boards(self._board, plays, actions, buffers, reused)
        if not self._copy:
            # The next step rewrites only what has changed, so nobody else may write there.
            self._buffers, buffers = buffers, buffers.read_only()
        seed, turn, score, rank, illegal, can_spawn = facts.T.copy()
        self._over = rank[:: len(self.learners)] > 0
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
