"""The whole game for Stable-Baselines3, which must be installed."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv

from saltern._bots import Bot
from saltern._fleet import FleetRules, ShipEnv, Ships, ship_bot

__all__ = ["ShipVecEnv"]

# The halite that a reward of 1 stands for.
_UNIT = 200
_RULES = FleetRules(ships=12)


class ShipVecEnv(VecEnv):
    """A `ShipEnv` whose sub-environments are slots that each hold one ship for its life.

    There are `rules.ships` slots for each learner. An empty one shows zeros, and ends each step.
    A ship is paid for its deposits, with the share `shaping` of its cargo in advance. The episodes
    that Stable-Baselines3 reports are games, and their reward is the first learner's score.
    """

    def __init__(
        self, games: int = 4, *, rules: FleetRules = _RULES, shaping: float = 0.8, **settings: Any
    ) -> None:
        self.env, self._shaping = ShipEnv(games, rules=rules, **settings), shaping
        self.render_mode = None
        observations = spaces.Box(0, 2.55, (self.env.observation_size,), np.float32)
        super().__init__(
            games * len(self.env.seats) * rules.ships, observations, spaces.Discrete(5)
        )

    def reset(self) -> NDArray[np.float32]:
        seed = self._seeds[0]
        self._reset_seeds()
        return self._fill(np.full(self.num_envs, -1), self.env.reset(seed))

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(
        self,
    ) -> tuple[NDArray[np.float32], NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        # An empty slot has the row -1, which finds the last place of each of these arrays.
        actions = np.zeros(len(self._ships.ids) + 1, np.int64)
        actions[self._rows] = self._actions
        step = self.env.step(actions[:-1])
        loaded = np.append(step.ships.table.cargo, 0)[step.next_rows] - self._ships.table.cargo
        rewards = np.append(step.rewards.deposited + self._shaping * loaded, 0)[self._rows] / _UNIT
        rows = np.append(step.next_rows, -1)[self._rows]
        dones = rows < 0
        infos: list[dict[str, Any]] = [{} for _ in rows]
        for index, game in step.finished.items():
            infos[index]["episode"] = {
                "r": game.scores[self.env.seats[0]],
                "l": game.state.turn - 1,
            }
        return self._fill(rows, step.ships), rewards.astype(np.float32), dones, infos

    def _fill(self, rows: NDArray[np.int64], ships: Ships) -> NDArray[np.float32]:
        """Gives the new ships the free slots, and returns each slot's observation."""
        new, free = np.setdiff1d(np.arange(len(ships.ids)), rows), np.flatnonzero(rows < 0)
        rows[free[: len(new)]] = new[: len(free)]
        self._rows, self._ships = rows, ships
        observations = np.zeros((self.num_envs, self.env.observation_size), np.float32)
        observations[rows >= 0] = _scaled(ships.observations[rows[rows >= 0]])
        return observations

    def bot(self, model: BaseAlgorithm) -> Bot:
        """The bot that plays `model` under this environment's rules."""

        def sb3(observations: NDArray[np.uint8], masks: NDArray[np.bool_]) -> NDArray[Any]:
            return model.predict(_scaled(observations))[0]

        return ship_bot(sb3, self.env.rules)

    def close(self) -> None:
        pass

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        """The slots share one `ShipEnv`, whose method is called once."""
        result = getattr(self.env, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _scaled(observations: NDArray[np.uint8]) -> NDArray[np.float32]:
    return observations.astype(np.float32) / np.float32(100)
