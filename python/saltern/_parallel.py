"""The whole game for PettingZoo."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from saltern._actions import BoardAction, action_space, unpack
from saltern._checks import Constants
from saltern._episodes import Opponents, game_seeds
from saltern._game import Game
from saltern._picture import check_mode, picture
from saltern._state import POOLED, SEATS, plane_names
from saltern._whole_game import Boards, Reward, Rows, ShipReward

_Observations: TypeAlias = dict[str, NDArray[np.float32]]
_Infos: TypeAlias = dict[str, dict[str, Any]]


class ParallelEnv(pettingzoo.ParallelEnv[str, NDArray[np.float32], BoardAction]):
    """The whole game, with an agent `player_K` in each seat that `bots` leaves free.

    An agent sees the map from its own side, and its actions are read from that side too. An illegal
    action is dropped, and counted in `info["illegal"]`. All agents terminate together.
    """

    metadata = {"name": "saltern_halite_v0", "render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012

    def __init__(
        self,
        size: int = 32,
        players: int = 2,
        *,
        bots: Opponents | None = None,
        turns: int | None = None,
        constants: Constants | None = None,
        encoder: str = POOLED,
        reward: Reward = "bank",
        ship_reward: ShipReward = "gain",
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = check_mode(render_mode)
        self._games = Boards(
            1,
            size=size,
            players=players,
            bots=bots,
            turns=turns,
            constants=constants,
            encoder=encoder,
            reward=reward,
            ship_reward=ship_reward,
            threads=1,
            copy=True,
        )
        self.possible_agents = [f"player_{seat}" for seat in self._games.learners]
        self.agents = []
        self.observation_spaces = {
            it: self._games.observation_space() for it in self.possible_agents
        }
        self.action_spaces = {agent: action_space(size) for agent in self.possible_agents}
        self.state_space = self._games.observation_space(len(plane_names(SEATS, players)))

    def observation_space(self, agent: str) -> spaces.Space[NDArray[np.float32]]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[BoardAction]:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """A copy of the episode's game, to save, view or look into."""
        return self._games.game(0)

    def state(self) -> NDArray[np.float32]:
        """The whole position, as the encoder `seats-v1` shows it to seat 0."""
        return self.game.state.planes(0, SEATS)

    def set_bots(self, bots: Opponents) -> None:
        """Changes the opponents of the games that begin from now on."""
        self._games.set_bots(bots)

    def render(self) -> Any:
        return picture(self.game.state) if self.render_mode else None

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observations, _Infos]:
        """Starts on the map of `seed`, which also determines the maps of the later episodes."""
        rows = self._games.reset(dict(enumerate(game_seeds(seed, 1, 1))))
        self.agents = list(self.possible_agents)
        return self._by_agent(rows.planes), self._infos(rows)

    def step(
        self, actions: Mapping[str, BoardAction]
    ) -> tuple[_Observations, dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        if not self.agents:
            raise ResetNeeded("there is no episode under way: call reset()")
        if not isinstance(actions, Mapping):
            raise TypeError(f"actions is a {type(actions).__name__}, but must be a dict by agent")
        if actions.keys() != set(self.agents):
            raise ValueError(f"actions has the keys {list(actions)}, but must have {self.agents}")
        board = self._games.shape[1:]
        parts = [unpack(f"actions[{agent!r}]", actions[agent], board) for agent in self.agents]
        moves, spawns = zip(*parts, strict=True)
        rows = self._games.step(np.stack(moves), np.stack(spawns))
        if rows.over.any():
            self.agents = []
        return (
            self._by_agent(rows.planes),
            self._by_agent(rows.rewards.tolist()),
            self._by_agent(rows.over.tolist()),
            dict.fromkeys(self.possible_agents, False),
            self._infos(rows),
        )

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        # Version 0.1.0 stored only the arguments.
        if "_ezpickle_kwargs" in pickled:
            ParallelEnv.__init__(self, **pickled["_ezpickle_kwargs"])
        else:
            vars(self).update(pickled)

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, rows, strict=True))

    def _infos(self, rows: Rows) -> _Infos:
        return self._by_agent(_row(rows.info, index) for index in range(len(rows.rewards)))


def _row(columns: Any, index: int) -> Any:
    if isinstance(columns, dict):
        return {key: _row(column, index) for key, column in columns.items()}
    return columns[index].item() if columns.ndim == 1 else columns[index]


parallel_env = ParallelEnv
"""PettingZoo's usual name for the constructor."""
