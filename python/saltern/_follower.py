"""Showing a player with memory every position of its game, once and in order."""

from dataclasses import dataclass
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from _saltern import native
from saltern._state import Line, State


class Player(Protocol):
    def fork(self) -> "Player": ...
    def play(self, state: native.State, me: int) -> Any: ...


@dataclass
class _Progress:
    player: Player
    turn: int = 0
    """The latest that it has been shown."""
    answer: Any = None


class Follower:
    """Keeps a copy of `player` for each seat and line of play, as long as that line is in use."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._lines: WeakKeyDictionary[Line, dict[int, _Progress]] = WeakKeyDictionary()

    def answer(self, state: State, me: int) -> Any:
        """What the player gives for `state`, having seen all that led to it."""
        return self._bring_up(state, state._seat(me)).answer

    def _bring_up(self, state: State, me: int) -> _Progress:
        seats, root = self._lines.setdefault(state._line, {}), state._line.root
        if me not in seats or seats[me].turn > state.turn:
            start = _Progress(self._player) if root is None else self._bring_up(root, me)
            seats[me] = _Progress(start.player.fork(), start.turn)
        # It is out of the table meanwhile, so that an interruption leaves nothing half done.
        progress = seats.pop(me)
        for position in state._since(progress.turn):
            progress.answer = progress.player.play(position, me)
        progress.turn, seats[me] = state.turn, progress
        return progress
