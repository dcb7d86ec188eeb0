"""Checks of what callers pass in. Every error names the argument and what is wrong with it."""

import json
import operator
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _saltern import native

Constants: TypeAlias = Mapping[str, int | float | bool]

MAX_SEED = 2**32 - 1
MAX_SIDE = 256
MAX_PLAYERS = 16
MAX_TURNS = 100_000
MAX_THREADS = 1024
PICKLE_VERSION = 1


def unpickled(pickled: tuple[int, Any]) -> Any:
    """What was stored beside `PICKLE_VERSION`."""
    if pickled[0] != PICKLE_VERSION:
        raise ValueError(f"the pickle has version {pickled[0]}, and is of a later Saltern")
    return pickled[1]


def whole(name: str, value: Any, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be a whole number") from None
    if not low <= number <= high:
        raise ValueError(f"{name} is {number}, but must be {low} to {high}")
    return number


def whole_or_none(name: str, value: Any, low: int, high: int) -> int | None:
    return None if value is None else whole(name, value, low, high)


def integers(name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """`value` as a contiguous array."""
    try:
        given = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is no array: {error}") from None
    if given.shape != shape:
        raise ValueError(f"{name} has shape {given.shape}, but must have {shape}")
    if given.dtype.kind not in "biu":
        raise TypeError(f"{name} has dtype {given.dtype}, but must have an integer one")
    array = given.astype(np.int64, order="C", copy=False)
    return array if array.flags.aligned else array.copy()


def choices(name: str, value: ArrayLike, shape: tuple[int, ...], count: int) -> NDArray[np.int64]:
    """`value` as a contiguous array, whose elements must be 0 to `count - 1`."""
    array = integers(name, value, shape)
    # Seen as unsigned, negative numbers are too large as well, so that one pass finds both kinds.
    if array.view(np.uint64).max(initial=0) >= count:
        refuse_choice(name, np.asarray(value), count)
    return array


def refuse_choice(name: str, array: NDArray[Any], count: int) -> NoReturn:
    """Names the first element of `array` that is not 0 to `count - 1`."""
    index = np.unravel_index(((array < 0) | (array >= count)).argmax(), array.shape)
    place = str([int(it) for it in index]) if array.shape else ""
    raise ValueError(f"{name}{place} is {array[index]}, but must be 0 to {count - 1}")


def constants_json(constants: Constants | None) -> str:
    if not isinstance(constants, Mapping | None):
        raise TypeError(f"constants is {constants!r}, but must be a mapping such as a dict")
    table = {}
    for key, given in (constants or {}).items():
        value: Any = given
        table[key] = value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, int | float) or not abs(value) < 2**63:
            raise ValueError(f"the constant {key} is {value!r}, but must be a finite number")
    return json.dumps(table)


def game_settings(
    size: int, players: int, turns: int | None, constants: Constants | None
) -> native.GameSettings:
    return native.GameSettings(
        whole("size", size, 1, MAX_SIDE),
        whole("players", players, 1, MAX_PLAYERS),
        whole_or_none("turns", turns, 1, MAX_TURNS),
        constants_json(constants),
    )


def command_lists(commands: Iterable[Iterable[str]]) -> list[list[str]]:
    """Each seat's commands as a list."""
    if isinstance(commands, str | Mapping) or not isinstance(commands, Iterable):
        raise TypeError(f"commands is {commands!r}, but must hold a list for each player")
    return [command_list(seat, own) for seat, own in enumerate(commands)]


def command_list(seat: int, commands: Iterable[str]) -> list[str]:
    if isinstance(commands, str) or not isinstance(commands, Iterable):
        raise TypeError(f"player {seat} gave {commands!r}, but must give a list of commands")
    listed = list(commands)
    for command in listed:
        if not isinstance(command, str):
            raise TypeError(f"player {seat} gave {command!r}, but a command is text like 'm 3 n'")
    return listed
