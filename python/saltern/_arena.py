"""The arena's statistics for bots in Python."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Literal

from _saltern import native
from saltern import _checks
from saltern._bots import Bot, BuiltIn, name_of
from saltern._checks import MAX_SEED, MAX_SIDE, MAX_TURNS, Constants, whole, whole_or_none
from saltern._state import Line, State


class Results(dict[str, Any]):
    """The object that a command prints with `--json`. Printing it gives the command's text."""

    __module__ = "saltern"

    def __init__(self, data: str, text: str) -> None:
        super().__init__(json.loads(data))
        self._text = text

    def __str__(self) -> str:
        return self._text


def arena(
    bots: Sequence[Bot | str],
    *,
    games: int | None = None,
    players: int | Sequence[int] = 2,
    sizes: int | Sequence[int] = (32, 40, 48, 56, 64),
    seed: int | None = None,
    turns: int | None = None,
    constants: Constants | None = None,
    gauntlet: bool = False,
    sprt: Literal["wins", "margin"] | None = None,
) -> Results:
    """Plays the games of `saltern arena` in this process, one at a time and with no clock.

    Nothing is stored. A bot's exception ends the run, and reaches you.
    """
    if isinstance(bots, str) or not all(isinstance(it, str) or callable(it) for it in bots):
        raise TypeError(f"bots is {bots!r}, but must be a list of functions and names")
    if sprt not in (None, "wins", "margin"):
        raise ValueError(f"sprt is {sprt!r}, but must be None, 'wins' or 'margin'")
    options = {
        "games": whole_or_none("games", games, 1, 2**53),
        "players": _listed("players", players, 4),
        "sizes": _listed("sizes", sizes, MAX_SIDE),
        "seed": whole_or_none("seed", seed, 0, MAX_SEED),
        "turns": whole_or_none("turns", turns, 1, MAX_TURNS),
        "constants": _checks.constants_json(constants),
        "gauntlet": bool(gauntlet),
        "sprt": sprt,
    }
    entered = [
        (it, BuiltIn(it).native) if isinstance(it, str) else (name_of(it), _seated(it))
        for it in bots
    ]
    return Results(*native.run_arena(entered, options))


def _listed(name: str, values: int | Sequence[int], most: int) -> list[int]:
    return [
        whole(name, it, 1, most) for it in (values if isinstance(values, Sequence) else [values])
    ]


def _seated(bot: Bot) -> Callable[[native.State, int], list[str]]:
    lines: dict[int, Line] = {}

    def play(position: native.State, me: int) -> list[str]:
        if position.dimensions()[3] == 1:
            lines[me] = Line()
        lines[me].positions.append(position)
        return _checks.command_list(me, bot(State(position, lines[me]), me))

    return play
