"""Many whole games at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from saltern._actions import ActionSpace, BoardAction, unpack
from saltern._checks import Constants
from saltern._game import Game
from saltern._state import POOLED
from saltern._whole_game import Games, Reward, ShipReward, reset_seed

_Planes = NDArray[np.float32]
_Flags = NDArray[np.bool_]


class VectorEnv(gymnasium.vector.VectorEnv[_Planes, BoardAction, NDArray[Any]]):
    """The games of `parallel_env`, stepped together on `threads` cores without the GIL.

    Each learner is one of Gymnasium's sub-environments: row `i` is game `i // len(seats)` from
    seat `seats[i % len(seats)]`. The step after a game's last starts a new one, and ignores its
    actions. Unless `copy` is set, the observations and the planes in `info` are read-only, and
    every call overwrites them.
    """

    def __init__(
        self,
        games: int = 32,
        *,
        size: int = 32,
        players: int = 2,
        bots: Mapping[int, str] | None = None,
        turns: int | None = None,
        constants: Constants | None = None,
        encoder: str = POOLED,
        reward: Reward = "bank",
        ship_reward: ShipReward = "gain",
        threads: int | None = None,
        copy: bool = False,
    ) -> None:
        self._games = Games(
            games,
            size=size,
            players=players,
            bots=bots,
            turns=turns,
            constants=constants,
            encoder=encoder,
            reward=reward,
            ship_reward=ship_reward,
            threads=threads,
            reuse_buffers=not copy,
        )
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.seats: tuple[int, ...] = self._games.learners
        self.num_envs = self._games.shape[0]
        self.single_observation_space = self._games.observation_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.single_action_space = ActionSpace.of(size)
        batched = batch_space(self.single_action_space, self.num_envs)
        assert isinstance(batched, spaces.Dict)
        self.action_space = ActionSpace(batched.spaces)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Planes, dict[str, Any]]:
        """Starts game `i` on the map of `seed + i`, or of `seed[i]`, which also determines the
        maps that follow it."""
        if options:
            raise ValueError(f"options is {options!r}, but there are none")
        count = self._games.count
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != count:
                raise ValueError(f"seed has {len(seed)} values, but there are {count} games")
            seeds = [reset_seed(it) for it in seed]
        else:
            first = reset_seed(seed)
            seeds = [None if first is None else first + game for game in range(count)]
        super().reset(seed=seeds[0])
        rows = self._games.reset(seeds)
        return rows.planes, rows.info

    def step(
        self, actions: BoardAction
    ) -> tuple[_Planes, NDArray[np.float64], _Flags, _Flags, dict[str, Any]]:
        # Rust scans the moves, faster than NumPy would.
        moves, spawns = unpack("actions", actions, self._games.shape, scan_moves=False)
        rows = self._games.step(moves, spawns)
        return rows.planes, rows.rewards, rows.over, np.zeros_like(rows.over), rows.info

    def game(self, index: int) -> Game:
        """A copy of one game, to save, view or look into. A finished one lasts to the next step."""
        return self._games.game(index)
