"""A position between two turns."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from _saltern import native
from saltern._actions import ActionMask, BoardAction, unpack
from saltern._checks import MAX_PLAYERS, PICKLE_VERSION, command_lists, unpickled, whole

Table: TypeAlias = np.recarray[Any, np.dtype[np.record]]
_Array = TypeVar("_Array", bound=np.ndarray[Any, Any])

POOLED = "pooled-v1"
SEATS = "seats-v1"


def frozen(array: _Array) -> _Array:
    """Writing to a copy would change nothing in the game, so it is made an error."""
    array.flags.writeable = False
    return array


def table(rows: NDArray[np.int64], columns: str) -> Table:
    dtype = np.dtype((np.record, [(name, np.int64) for name in columns.split()]))
    return frozen(rows.reshape(-1).view(dtype).view(np.recarray))


def plane_names(encoder: str = POOLED, players: int = 2) -> tuple[str, ...]:
    """The names of an encoder's planes, in order."""
    return tuple(native.plane_names(encoder, whole("players", players, 1, MAX_PLAYERS)))


class Evaluation(NamedTuple):
    """By seat."""

    win_chance: tuple[float, ...]
    score: tuple[int, ...]
    """The halite that it can expect to end with."""


@dataclass(eq=False)
class Line:
    """One line of play. Its positions follow each other, so a bot's memory belongs to it."""

    positions: list[native.State] = field(default_factory=list)
    """Those so far, unless a game records them."""
    root: "State | None" = None
    """For a line that looks ahead, the position that it left."""


class State:
    """A position, which is all that the protocol tells a bot. It never changes.

    Its tables are NumPy record arrays: `state.ships.cargo` is a column, and each of `state.ships`
    has `.x`, `.y` and so on.
    """

    width: int
    height: int
    players: int
    turn: int
    """The turn to be played next, from 1."""
    turns_left: int
    """The coming turn included: 1 on the last."""

    # Pickles name the class, so they must not name a private module.
    __module__ = "saltern"

    def __init__(
        self, state: native.State, line: Line | None = None, game: native.Game | None = None
    ) -> None:
        """`state` is the latest position of `line`, and of the `game` that records it, if any."""
        self._state, self._line, self._game = state, line or Line([state]), game
        self._index = len(self._line.positions) - 1
        self.width, self.height, self.players, self.turn, self.turns_left = state.dimensions()

    def __repr__(self) -> str:
        return f"<State {self.width}x{self.height}, turn {self.turn}, banks {self.banks.tolist()}>"

    @cached_property
    def constants(self) -> Mapping[str, Any]:
        """The game's constants under their official names, such as `MAX_ENERGY`."""
        return MappingProxyType(json.loads(self._state.constants()))

    @cached_property
    def halite(self) -> NDArray[np.int64]:
        """Each cell's halite, indexed by y and x."""
        return frozen(self._state.halite())

    @cached_property
    def banks(self) -> NDArray[np.int64]:
        """Each player's halite."""
        return frozen(np.array(self._state.banks(), np.int64))

    @cached_property
    def ships(self) -> Table:
        """`id`, `owner`, `x`, `y`, `cargo` and `inspired` (0 or 1), by owner and then by id."""
        return table(self._state.ships(), "id owner x y cargo inspired")

    @cached_property
    def structures(self) -> Table:
        """`owner`, `x`, `y` and `shipyard` (0 for a dropoff), by owner and then by age."""
        return table(self._state.structures(), "owner x y shipyard")

    def after(self, commands: Iterable[Iterable[str]]) -> "State":
        """The position after a turn with these commands, as `Game.step` takes them."""
        after, line = self._state.after(command_lists(commands)), self._line
        if line.root is None:
            line = Line([], self)
        elif line.positions[-1] is not self._state:
            line = Line(line.positions[: self._index + 1], line.root)
        line.positions.append(after)
        return State(after, line)

    def evaluate(self) -> Evaluation:
        """Who is likely to win from here, by the model behind the review and the viewer's graph."""
        chances, scores = self._state.evaluate()
        return Evaluation(tuple(chances), tuple(scores))

    def planes(self, me: int, encoder: str = POOLED) -> NDArray[np.float32]:
        """What player `me` observes in `parallel_env` and `VectorEnv`."""
        return self._state.planes(self._seat(me), encoder)

    def action_mask(self, me: int) -> ActionMask:
        """The legal actions of player `me`, laid out as its `planes` are."""
        moves, can_spawn = self._state.mask(self._seat(me))
        return {"moves": moves, "spawn": np.array([True, can_spawn])}

    def commands(self, me: int, action: BoardAction) -> list[str]:
        """The commands that `action` means in those environments. Illegal parts are left out."""
        moves, spawn = unpack("action", action, (self.height, self.width))
        return self._state.commands(self._seat(me), moves, bool(spawn))

    def window(self, ship: SupportsIndex) -> NDArray[np.float32]:
        """What the ship with this id would observe in `SingleShip-v0`."""
        return self._state.window(whole("ship", ship, 0, 2**53))

    def __copy__(self) -> "State":
        return self

    def __deepcopy__(self, memo: object) -> "State":
        return self

    def __getstate__(self) -> tuple[int, Any]:
        return PICKLE_VERSION, self._state.to_parts()

    def __setstate__(self, pickled: tuple[int, Any]) -> None:
        State.__init__(self, native.State.from_parts(unpickled(pickled)))

    def _since(self, turn: int) -> list[native.State]:
        """The positions of its line after that of `turn`, up to this one."""
        if self._game is None:
            return self._line.positions[
                max(self._index + 1 + turn - self.turn, 0) : self._index + 1
            ]
        earlier = self._game.states(turn + 1, self.turn) if turn + 1 < self.turn else []
        return [*earlier, self._state] if turn < self.turn else []

    def _seat(self, me: int) -> int:
        return whole("me", me, 0, self.players - 1)
