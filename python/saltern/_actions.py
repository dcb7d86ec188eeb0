"""What ships can do: as numbers for networks, as commands for engines, and as a space."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, Final, SupportsIndex, TypeAlias, TypedDict

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from saltern._checks import choices, integers, whole

SPAWN: Final = "g"
"""The command that buys a ship."""


class Action(IntEnum):
    """One ship's action. North is towards smaller y, and east towards larger x."""

    STAY = 0
    NORTH = 1
    SOUTH = 2
    EAST = 3
    WEST = 4
    CONSTRUCT = 5


BoardAction: TypeAlias = Mapping[str, Any]
"""A player's whole turn: `moves`, an `Action` for each cell, and `spawn`, 0 or 1."""


class ActionMask(TypedDict):
    """Which actions are legal, each taken alone."""

    moves: NDArray[np.bool_]
    """Indexed by action, y and x. Where the player has no ship, only staying is legal."""
    spawn: NDArray[np.bool_]
    """Indexed by 0 and 1."""


def command(ship: SupportsIndex, action: SupportsIndex) -> str:
    """The command that makes the ship with this id take `action`."""
    ship, action = whole("ship", ship, 0, 2**53), whole("action", action, 0, Action.CONSTRUCT)
    return f"c {ship}" if action == Action.CONSTRUCT else f"m {ship} {'onsew'[action]}"


def unpack(
    name: str, action: BoardAction, shape: tuple[int, ...], *, scan_moves: bool = True
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The checked moves, of `shape`, and spawns of one action or of a batch of them.

    Without `scan_moves`, the values of the moves are left for the caller to check.
    """
    if not isinstance(action, Mapping):
        raise TypeError(f"{name} is a {type(action).__name__}, but must be a dict: moves and spawn")
    if action.keys() != {"moves", "spawn"}:
        raise ValueError(f"{name} has the keys {list(action)}, but must have moves and spawn")
    moves = (f"{name}['moves']", action["moves"], shape)
    return (
        choices(*moves, len(Action)) if scan_moves else integers(*moves),
        choices(f"{name}['spawn']", action["spawn"], shape[:-2], 2),
    )


def action_space(size: int, rows: tuple[int, ...] = ()) -> spaces.Dict:
    """The space of a `BoardAction`, or of `rows` of them. It and its parts take an `ActionMask`."""
    moves = _MaskedMultiDiscrete(np.full((*rows, size, size), len(Action)), action_axis=-3)
    spawn = _MaskedMultiDiscrete(np.full(rows, 2), action_axis=-1) if rows else _MaskedDiscrete(2)
    return spaces.Dict({"moves": moves, "spawn": spawn})


class _MaskedDiscrete(spaces.Discrete):
    """Gymnasium's own takes a mask only as `int8`."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


class _MaskedMultiDiscrete(spaces.MultiDiscrete):
    """Gymnasium's own takes a mask only as a nested tuple with an array for each cell."""

    def __init__(self, counts: NDArray[np.int64], action_axis: int = -1, **options: Any) -> None:
        super().__init__(counts, **options)
        self._action_axis = action_axis

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if not isinstance(mask, np.ndarray) or probability is not None:
            return super().sample(mask, probability)
        noise = self.np_random.random(mask.shape, dtype=np.float32)
        return np.where(mask, noise, -1).argmax(self._action_axis)
