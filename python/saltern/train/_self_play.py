"""Whole games of one policy against itself, and what each ship's moves turned out to be worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from saltern._actions import Action
from saltern._vector import VectorEnv
from saltern.train._memory import Reals, Wholes

# The halite that a value of 1 stands for, and that which is 1 on a plane.
UNIT = 200
HOLD = 1000
# How far each move takes a ship, as y and x.
OFFSETS = np.array([(0, 0), (-1, 0), (1, 0), (0, 1), (0, -1)])


class Fleets(NamedTuple):
    """How ships are bought, and how they are paid."""

    planes: Sequence[str]
    ships: int
    last_spawn: float
    shaping: float
    gamma: float
    gae_lambda: float


class Steps(NamedTuple):
    """A row for each ship in each turn."""

    cells: Wholes
    """Its board, y and x."""
    free: NDArray[np.bool_]
    moves: Wholes
    log_chances: Reals
    advantages: Reals
    returns: Reals


class Experience(NamedTuple):
    planes: Reals
    steps: Steps
    deposited: float
    """By the mean player."""

    def of_boards(self, boards: Wholes) -> "Experience":
        places = np.full(len(self.planes), -1)
        places[boards] = np.arange(len(boards))
        chosen = places[self.steps.cells[:, 0]] >= 0
        steps = Steps._make(column[chosen] for column in self.steps)
        steps.cells[:, 0] = places[steps.cells[:, 0]]
        return Experience(self.planes[boards], steps, self.deposited)


class Turn(NamedTuple):
    """What each ship had, expected and delivered in one turn. Ids are unique across games."""

    ids: Wholes
    cargo: Reals
    values: Reals
    deposits: Reals


def play(
    env: VectorEnv,
    seeds: Sequence[int],
    agent: torch.nn.Module,
    fleets: Fleets,
    dice: np.random.Generator,
) -> Experience:
    """A game on each map, with the moves drawn from the agent's chances."""
    planes, info = env.reset(seed=seeds)
    playing, device = np.ones(env.num_envs, bool), next(agent.parameters()).device
    boards: list[Reals] = []
    turns, choices = [], []
    while playing.any():
        # The environment keeps its array for the next turn.
        planes = planes.copy()
        cells = np.argwhere((info["ship_ids"] >= 0) & playing[:, None, None])
        rows, ys, xs = cells.T
        free = info["action_mask"]["moves"][rows, Action.NORTH, ys, xs]
        with torch.inference_mode():
            said = agent(*(torch.from_numpy(it).to(device) for it in (planes, cells, free)))
        log_chances, values = (it.cpu().numpy() for it in said[:2])
        moves = (log_chances + dice.gumbel(size=log_chances.shape)).argmax(1)
        taken = log_chances[np.arange(len(moves)), moves]
        choices.append((cells + np.array([len(boards) * len(planes), 0, 0]), free, moves, taken))
        boards.append(planes)

        ids = info["ship_ids"][rows, ys, xs] * len(planes) + rows
        cargo = HOLD * planes[rows, fleets.planes.index("own_cargo"), ys, xs]
        orders = np.zeros(info["ship_ids"].shape, np.int64)
        orders[rows, ys, xs] = moves
        spawn = _spawns(fleets, planes, cells, moves) & (info["turn"] <= max(fleets.last_spawn, 1))
        planes, _, over, _, info = env.step({"moves": orders, "spawn": spawn})
        turns.append(Turn(ids, cargo, values, info["ship_rewards"][rows, ys, xs]))
        playing &= ~over

    worth = advantages(turns, fleets)
    returns = worth + np.concatenate([turn.values for turn in turns])
    steps = Steps._make([*map(np.concatenate, zip(*choices, strict=True)), worth, returns])
    deposited = sum(float(turn.deposits.sum()) for turn in turns) / env.num_envs
    return Experience(np.concatenate(boards), steps, deposited)


def _spawns(fleets: Fleets, planes: Reals, cells: Wholes, moves: Wholes) -> NDArray[np.bool_]:
    """Which players have too few ships, and none that ends the turn on the shipyard."""
    rows, (ys, xs) = cells[:, 0], ((cells[:, 1:] + OFFSETS[moves]) % planes.shape[2:]).T
    arrives = planes[rows, fleets.planes.index("own_shipyard"), ys, xs] > 0
    wanted = np.bincount(rows, minlength=len(planes)) < fleets.ships
    wanted[rows[arrives]] = False
    return wanted


def advantages(turns: Sequence[Turn], fleets: Fleets) -> Reals:
    """Generalised advantage estimates (Schulman et al., 2016), along the life of each ship.

    Shaping pays for cargo in advance, and takes that back when it is burned, sunk or left at sea.
    """
    count = 1 + max(int(turn.ids.max(initial=0)) for turn in turns)
    # Going backwards, a ship is first met in its last turn, when all of these are still 0.
    cargo, value, advantage = np.zeros((3, count), np.float32)
    results = []
    for turn in reversed(turns):
        reward = (turn.deposits + fleets.shaping * (cargo[turn.ids] - turn.cargo)) / UNIT
        error = reward + fleets.gamma * value[turn.ids] - turn.values
        advantage[turn.ids] = error + fleets.gamma * fleets.gae_lambda * advantage[turn.ids]
        cargo[turn.ids], value[turn.ids] = turn.cargo, turn.values
        results.append(advantage[turn.ids])
    return np.concatenate(results[::-1])
