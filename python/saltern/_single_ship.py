"""`saltern/SingleShip-v0`"""

from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from saltern._actions import SPAWN, Action
from saltern._checks import MAX_SIDE, MAX_TURNS, whole
from saltern._game import Game
from saltern._picture import check_mode, picture
from saltern._seeds import map_seed

_Window = NDArray[np.float32]


class SingleShipEnv(gymnasium.Env[_Window, np.int64]):
    """One ship mines a two-player map, whose other player does nothing.

    The first turn buys the ship, so an episode has `turns - 1` steps. An action is one of the first
    five of `Action`, and a ship without the fuel to move stays. The observation is the encoder
    `window-v1`. The rewards add up to the halite deposited, which is paid at each `"deposit"`, at
    the `"end"`, or at an `"interval"` of so many turns and at the end.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012

    def __init__(
        self,
        *,
        reward: Literal["deposit", "end", "interval"] = "deposit",
        interval: int = 10,
        size: int = 32,
        turns: int = 300,
        render_mode: str | None = None,
    ) -> None:
        self._size = whole("size", size, 8, MAX_SIDE)
        self._turns = whole("turns", turns, 2, MAX_TURNS)
        interval = whole("interval", interval, 1, MAX_TURNS)
        intervals = {"deposit": 1, "end": self._turns, "interval": interval}
        if reward not in intervals:
            raise ValueError(f"reward is {reward!r}, but must be deposit, end or interval")
        self.render_mode = check_mode(render_mode)
        self._interval = intervals[reward]
        self._game: Game | None = None
        self._paid = 0
        self.observation_space = gymnasium.spaces.Box(0, 1, (3, 33, 33), np.float32)
        self.action_space = gymnasium.spaces.Discrete(5)

    @property
    def game(self) -> Game:
        """A copy of the episode's game, to save, view or look into."""
        if self._game is None:
            raise ResetNeeded("there is no game before reset()")
        return self._game.clone()

    def render(self) -> Any:
        return picture(self.game.state) if self.render_mode else None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Window, dict[str, Any]]:
        """Starts on the map of `seed`, which also determines the maps of the later episodes."""
        super().reset(seed=seed)
        seed = map_seed(seed, self.np_random)
        self._game, self._paid = Game(size=self._size, seed=seed, turns=self._turns), 0
        self._game.step([[SPAWN], []])
        info = {"cargo": 0, "deposited": 0, "turns_left": self._turns - 1, "seed": seed}
        return self._game.state.window(0), info

    def step(self, action: np.int64 | int) -> tuple[_Window, float, bool, bool, dict[str, Any]]:
        if self._game is None or self._game.is_over:
            raise ResetNeeded("there is no episode under way: call reset()")
        number = whole("action", action, 0, Action.WEST)
        window, cargo, deposited, turns_left, over = self._game._game.step_single_ship(number)
        reward = 0
        if over or (self._turns - turns_left) % self._interval == 0:
            reward, self._paid = deposited - self._paid, deposited
        info = {"cargo": cargo, "deposited": deposited, "turns_left": turns_left}
        return window, float(reward), over, False, info
