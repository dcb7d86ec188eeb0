"""The whole game for Stable-Baselines3, which must be installed."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from saltern._bots import Bot
from saltern._fleet import FleetRules, ShipEnv, Ships, ship_bot

__all__ = ["ShipVecEnv"]

# The halite that a reward of 1 stands for.
_UNIT = 200
_RULES = FleetRules(ships=12)


class ShipVecEnv(VecEnv):
    """A `ShipEnv` whose sub-environments are slots that each hold one ship for its life.

    There are `rules.ships` slots for each learner, and slot `i` belongs to row `i % learners` of
    `Ships.players`. An empty one shows zeros, and ends each step. A ship is paid for its deposits,
    with the share `shaping` of its cargo in advance.

    It is its own monitor, so do not wrap it in `VecMonitor`. The episodes that it reports, to the
    logs and to `evaluate_policy`, are whole games, and their return is the learner's score.
    """

    def __init__(
        self, games: int = 4, *, rules: FleetRules = _RULES, shaping: float = 0.8, **settings: Any
    ) -> None:
        self.env, self._shaping = ShipEnv(games, rules=rules, **settings), shaping
        self.render_mode, self._by_map = None, bool(settings.get("by_map"))
        self._learners = games * len(self.env.seats)
        observations = spaces.Box(0, 2.55, (self.env.observation_size,), np.float32)
        if rules.ships < 1:
            raise ValueError(f"rules.ships is {rules.ships}, but there must be at least one slot")
        super().__init__(self._learners * rules.ships, observations, spaces.Discrete(5))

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
        # A ship that is gone sees nothing.
        nothing = np.zeros(self.env.observation_size, np.float32)
        ended = {"terminal_observation": nothing, "TimeLimit.truncated": False}
        infos: list[dict[str, Any]] = [ended.copy() if done else {} for done in dones.tolist()]
        for index, game in step.finished.items():
            for row, seat in enumerate(self.env.seats, index * len(self.env.seats)):
                for info in infos[row :: self._learners]:
                    info["episode"] = {"r": game.scores[seat], "l": game.state.turn - 1}
        return self._fill(rows, step.ships), rewards.astype(np.float32), dones, infos

    def _fill(self, rows: NDArray[np.int64], ships: Ships) -> NDArray[np.float32]:
        """Gives the new ships the free slots, and returns each slot's observation."""
        new = np.setdiff1d(np.arange(len(ships.ids)), rows)
        for row, learner in zip(new, ships.table.player[new], strict=True):
            slots = rows[learner :: self._learners]
            slots[np.flatnonzero(slots < 0)[:1]] = row
        self._rows, self._ships = rows, ships
        observations = np.zeros((self.num_envs, self.env.observation_size), np.float32)
        observations[rows >= 0] = _scaled(ships.observations[rows[rows >= 0]])
        return observations

    def bot(self, model: BaseAlgorithm) -> Bot:
        """The bot that plays `model` under this environment's rules."""

        def sb3(observations: NDArray[np.uint8], masks: NDArray[np.bool_]) -> NDArray[Any]:
            return model.predict(_scaled(observations))[0]

        return ship_bot(sb3, self.env.rules, by_map=self._by_map)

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
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


def _scaled(observations: NDArray[np.uint8]) -> NDArray[np.float32]:
    return observations.astype(np.float32) / np.float32(100)
