"""Halite III for Python: the exact engine, learning environments, bots and replays.

>>> import saltern
>>> saltern.play(["hungarian", "idle"], size=32, seed=7).ranks
(1, 2)

Importing this package registers `saltern/SingleShip-v0` with Gymnasium.
"""

import gymnasium

from _saltern.native import VERSION, ReplayError
from saltern._actions import SPAWN, Action, ActionMask, BoardAction, command
from saltern._arena import Results, arena
from saltern._bots import Bot, board_bot, built_in, serve, single_ship_bot
from saltern._dataset import Batch, Dataset
from saltern._fleet import FleetRules, ShipEnv, Ships, ShipStep, ship_bot
from saltern._game import Game, play
from saltern._parallel import ParallelEnv, parallel_env
from saltern._replay import Replay, load_replay
from saltern._review import review
from saltern._single_ship import SingleShipEnv
from saltern._state import Evaluation, State, plane_names
from saltern._vector import VectorEnv

__version__: str = VERSION

__all__ = [
    "SPAWN",
    "Action",
    "ActionMask",
    "Batch",
    "BoardAction",
    "Bot",
    "Dataset",
    "Evaluation",
    "FleetRules",
    "Game",
    "ParallelEnv",
    "Replay",
    "ReplayError",
    "Results",
    "ShipEnv",
    "ShipStep",
    "Ships",
    "SingleShipEnv",
    "State",
    "VectorEnv",
    "arena",
    "board_bot",
    "built_in",
    "command",
    "load_replay",
    "parallel_env",
    "plane_names",
    "play",
    "review",
    "serve",
    "ship_bot",
    "single_ship_bot",
]

# Naming the module lets a worker process that has not imported it make the environment.
gymnasium.register("saltern/SingleShip-v0", entry_point="saltern:SingleShipEnv")
