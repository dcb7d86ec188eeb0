"""Bots as Python functions: built-in ones, trained policies, and any of them under an engine."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, SupportsIndex, TextIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from _saltern import native
from saltern._actions import SPAWN, Action, ActionMask, BoardAction, command
from saltern._checks import command_list, whole
from saltern._follower import Follower
from saltern._state import POOLED, Line, State, plane_names

Bot: TypeAlias = Callable[[State, int], Iterable[str]]
"""Takes a position and its own seat, and gives its commands for the turn."""


class BuiltIn:
    def __init__(self, name: str) -> None:
        self.__name__ = name.partition("@")[0]
        self.native = native.BuiltInBot(name)
        self._name, self._follower = name, Follower(self.native)

    def __call__(self, state: State, me: int) -> list[str]:
        return list(self._follower.answer(state, me))

    def __deepcopy__(self, memo: object) -> "BuiltIn":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return BuiltIn, (self._name,)


class ShellBot:
    """A shell command, with a process for each game and seat that it is asked about."""

    def __init__(self, line: str) -> None:
        self.__name__, self.native = line, native.ShellBot(line)
        self._follower = Follower(_Process(line, []))

    def __call__(self, state: State, me: int) -> list[str]:
        return list(self._follower.answer(state, me))

    def __deepcopy__(self, memo: object) -> "ShellBot":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return ShellBot, (self.__name__,)


class _Process:
    """A process cannot be copied, so a fork starts another and shows it the positions so far."""

    def __init__(self, line: str, positions: list[native.State]) -> None:
        self._line, self._positions = line, positions
        self._bot: native.ShellBot | None = None

    def fork(self) -> "_Process":
        return _Process(self._line, self._positions.copy())

    def play(self, state: native.State, me: int) -> list[str]:
        if self._bot is None:
            self._bot = native.ShellBot(self._line)
            for position in self._positions:
                self._bot.play(position, me)
        self._positions.append(state)
        return self._bot.play(state, me)


def named_bot(text: str) -> BuiltIn | ShellBot:
    """As on the command line: `NAME`, `NAME@FILE`, or else a shell command."""
    return ShellBot(text) if native.ShellBot.is_command(text) else BuiltIn(text)


def built_in(name: str) -> Bot:
    """The bot `NAME` or `NAME@FILE`, to be asked what it would do.

    It answers as if it had played that seat from the first turn of the position's game.
    """
    return BuiltIn(name)


def board_bot(
    policy: Callable[[NDArray[np.float32], ActionMask], BoardAction], encoder: str = POOLED
) -> Bot:
    """A bot from `policy(observation, action_mask)`, as trained in the whole-game environments."""
    plane_names(encoder)

    def bot(state: State, me: int) -> list[str]:
        return state.commands(me, policy(state.planes(me, encoder), state.action_mask(me)))

    bot.__name__ = name_of(policy)
    return bot


def single_ship_bot(policy: Callable[[NDArray[np.float32]], SupportsIndex]) -> Bot:
    """A bot from `policy(observation)`, as trained in `SingleShip-v0`. It keeps one ship."""

    def bot(state: State, me: int) -> list[str]:
        ships = state.ships.id[state.ships.owner == me]
        if len(ships) == 0:
            return [SPAWN] if state.banks[me] >= state.constants["NEW_ENTITY_ENERGY_COST"] else []
        action = whole("the policy's action", policy(state.window(ships[0])), 0, Action.WEST)
        return [command(ships[0], action)]

    bot.__name__ = name_of(policy)
    return bot


def name_of(bot: object) -> str:
    return str(getattr(bot, "__name__", type(bot).__name__))


def serve(bot: Bot, name: str | None = None) -> None:
    """Plays one game for the engine on stdin and stdout, over the official protocol.

    Meanwhile whatever the program prints goes to stderr, where it cannot be taken for a command.
    """
    with _stdout_for_the_engine() as engine:
        feed, line = native.Feed(), Line()
        print(*(name or name_of(bot)).split(), file=engine, flush=True)
        while (state := feed.next_state()) is not None:
            line.positions.append(state)
            commands = command_list(feed.me(), bot(State(state, line), feed.me()))
            print(*" ".join(commands).split(), file=engine, flush=True)


@contextmanager
def _stdout_for_the_engine() -> Iterator[TextIO]:
    # Swapping the descriptor catches compiled libraries too, and what was printed but not flushed.
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as engine:
        os.dup2(2, 1)
        sys.stdout.flush()
        try:
            with redirect_stdout(sys.stderr):
                yield engine
        finally:
            os.dup2(engine.fileno(), 1)
