"""Many whole games at once."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from saltern._actions import BoardAction, action_space, unpack
from saltern._checks import Constants, choices
from saltern._episodes import Opponents, game_seeds
from saltern._game import Game
from saltern._state import POOLED
from saltern._whole_game import Boards, Reward, ShipReward

_Planes = NDArray[np.float32]
_Flags = NDArray[np.bool_]


class VectorEnv(gymnasium.vector.VectorEnv[_Planes, BoardAction, NDArray[Any]]):
    """The games of `parallel_env`, stepped together on `threads` cores without the GIL.

    Each learner is one of Gymnasium's sub-environments: row `i` is game `i // len(seats)` from
    seat `seats[i % len(seats)]`. The step after a game's last starts a new one, and ignores its
    actions. With `copy=False`, which is faster, the observations and the planes in `info` are
    read-only, and every call overwrites them.
    """

    # Pickles name the class, so they must not name a private module.
    __module__ = "saltern"

    def __init__(
        self,
        games: int = 32,
        *,
        size: int = 32,
        players: int = 2,
        bots: Opponents | None = None,
        turns: int | None = None,
        constants: Constants | None = None,
        encoder: str = POOLED,
        reward: Reward = "bank",
        ship_reward: ShipReward = "gain",
        threads: int | None = None,
        copy: bool = True,
    ) -> None:
        self._games = Boards(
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
            copy=copy,
        )
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.seats: tuple[int, ...] = self._games.learners
        self.num_envs = self._games.shape[0]
        self.single_observation_space = self._games.observation_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.single_action_space = action_space(size)
        self.action_space = action_space(size, (self.num_envs,))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[_Planes, dict[str, Any]]:
        """Starts game `i` on the map of `seed + i`, which also determines the maps that follow it.

        A list has a seed for each game, or for each row, and then a game takes that of its first.
        `options={"reset_mask": mask}` starts only the games of the rows in the mask.
        """
        if unknown := set(options or {}) - {"reset_mask"}:
            raise ValueError(f"options has {sorted(unknown)}, but the only one is reset_mask")
        seeds = game_seeds(seed, self._games.count, self.num_envs)
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        mask = choices("reset_mask", mask, (self.num_envs,), 2).reshape(len(seeds), -1)
        if (mask != mask[:, :1]).any():
            raise ValueError("reset_mask must have all the rows of a game, or none of them")
        super().reset(seed=seeds[0])
        rows = self._games.reset({index: it for index, it in enumerate(seeds) if mask[index, 0]})
        return rows.planes, rows.info

    def step(
        self, actions: BoardAction
    ) -> tuple[_Planes, NDArray[np.float64], _Flags, _Flags, dict[str, Any]]:
        # Rust scans the moves, faster than NumPy would.
        moves, spawns = unpack("actions", actions, self._games.shape, scan_moves=False)
        rows = self._games.step(moves, spawns)
        return rows.planes, rows.rewards, rows.over, np.zeros_like(rows.over), rows.info

    def set_bots(self, bots: Opponents) -> None:
        """Changes the opponents of the games that begin from now on."""
        self._games.set_bots(bots)

    def game(self, index: int) -> Game:
        """A copy of one game, to save, view or look into. A finished one lasts to the next step."""
        return self._games.game(index)
