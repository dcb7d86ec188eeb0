"""The whole game with each ship as an agent."""

import dataclasses
import json
import numbers
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _saltern import native
from saltern._actions import Action
from saltern._bots import Bot, name_of
from saltern._checks import Constants, choices, whole
from saltern._episodes import Episodes, Opponents, game_seeds
from saltern._follower import Follower
from saltern._game import Game
from saltern._state import State, Table, frozen, table

ENCODER = "local-v2"
_FIRST_GAME = np.zeros(1, np.int64)


@dataclasses.dataclass(frozen=True)
class FleetRules:
    """What a fleet does by rule. A bot needs the rules that its policy was trained under."""

    __module__ = "saltern"

    ships: int = 200
    """A player buys ships while it has fewer than this."""
    spawn_until: float = 0.6
    """It buys them only in this share of the game."""
    spawn_halite: int = 1500
    """It buys them only while the map has this much halite for each ship at sea."""
    dropoff_ships: int = 12
    """It builds a dropoff once it has this many ships for each structure. With 0 it builds none."""
    dropoff_halite: int = 200
    """The mean halite that a site needs around it."""
    avoid_collisions: bool = True
    """Whether one assignment over the policy's scores keeps the player's ships from meeting."""

    def _native(self) -> native.FleetRules:
        counts = ("ships", "spawn_halite", "dropoff_ships", "dropoff_halite")
        rules: dict[str, Any] = {it: whole(it, getattr(self, it), 0, 10**9) for it in counts}
        if not isinstance(self.spawn_until, numbers.Real):
            raise TypeError(f"spawn_until is {self.spawn_until!r}, but must be a number")
        if not 0 <= self.spawn_until <= 1:
            raise ValueError(f"spawn_until is {self.spawn_until}, but must be 0 to 1")
        rules |= {
            "spawn_until": float(self.spawn_until),
            "avoid_collisions": bool(self.avoid_collisions),
        }
        return native.FleetRules(json.dumps(rules))


class Ships(NamedTuple):
    """The learners' living ships, with a row for each: by game, then by seat, then by age."""

    observations: NDArray[np.uint8]
    """The encoder `local-v2`, in which 100 stands for 1."""
    masks: NDArray[np.bool_]
    """Which of the six actions are legal."""
    ids: NDArray[np.int64]
    """No two ships of an environment ever have the same."""
    table: Table
    """`player` (a row of `players`), and the ship's `id`, `x`, `y` and `cargo` in its game."""
    players: Table
    """For each learner: `game`, `seat`, `turn`, `turns_left`, `bank`, `ships`, `halite_left`, and
    the map's `size`."""
    directions: NDArray[np.int64]
    """Each ship's orientation: action `a` in its picture is `directions[ship, a]` on the map."""
    maps: NDArray[np.int32] | None
    """With `maps=True`, four planes for each row of `players`, indexed by y and x as on the map:
    halite, the cargo of own ships and of enemies (-1 without a ship), and structures (1 own, -1
    enemy). A map that is smaller than the environment's largest lies in the top left corner."""


class ShipStep(NamedTuple):
    """What became of a turn. `rewards` and `next_rows` have a row for each ship that acted."""

    ships: Ships
    """As they stand now."""
    rewards: Table
    """The halite that it `mined`, `burned`, `lost` by sinking, and `deposited`."""
    next_rows: NDArray[np.int64]
    """Its row in `ships`, or -1 if it sank, became a dropoff, or its game ended."""
    finished: dict[int, Game]
    """The games that ended, by their place. A new one has begun in each."""


class ShipEnv:
    """Many games, with a row for each living ship of the seats that `bots` leaves free.

    A ship sees the map turned so that its home lies between east and south-east, and its actions
    are read in that picture, unless `by_map` is true. With `maps`, it also gives the raw maps.
    Each game draws its `size` and its opponents from their lists.
    """

    __module__ = "saltern"

    observation_size = native.SHIP_BYTES
    # An environment that was pickled without these settings has their defaults.
    _by_map, _has_maps = False, False

    def __init__(
        self,
        games: int = 32,
        *,
        size: int | Sequence[int] = 32,
        players: int = 2,
        bots: Opponents | None = None,
        rules: FleetRules = FleetRules(),
        turns: int | None = None,
        constants: Constants | None = None,
        threads: int | None = None,
        by_map: bool = False,
        maps: bool = False,
    ) -> None:
        sizes = size if isinstance(size, Sequence) and size else [size]
        self._games = Episodes(games, sizes, players, bots, turns, constants, threads)  # type: ignore[arg-type]
        self.rules, self.seats = rules, self._games.learners
        self._by_map, self._has_maps = bool(by_map), bool(maps)
        _native_rules(rules)
        # Each game's number among all that the environment has played.
        self._numbers = np.arange(-self._games.count, 0, dtype=np.int64)
        self._ids = np.zeros(0, np.int64)

    def reset(self, seed: int | Sequence[int | None] | None = None) -> Ships:
        """Starts game `i` on the map of `seed + i` or `seed[i]`, which fixes those after it."""
        with self._games.exclusive():
            count = self._games.count
            self._start(dict(enumerate(game_seeds(seed, count, count * len(self.seats)))))
            return self._observe()

    def step(self, actions: ArrayLike, spawns: ArrayLike | None = None) -> ShipStep:
        """Plays a turn with an `Action` for each ship, or five or six scores, of which it wants
        the highest. With `spawns`, 0 or 1 for each row of `players`, the learners make their own
        purchases, and `CONSTRUCT` counts. Without, the rules make them."""
        games = self._games
        with games.exclusive():
            games.check_begun()
            scores, before = _scores(actions, len(self._ids)), self._ids
            if self._by_map:
                scores = _in_pictures(scores, self._directions)
            if spawns is not None:
                spawns = choices("spawns", spawns, (games.count * len(self.seats),), 2) > 0
            buys = None if spawns is None else np.asarray(spawns).tolist()
            games.ask_functions([True] * games.count)
            flows, over = games.native.step_ships(_native_rules(self.rules), scores, buys)
            finished = {index: games.game(index) for index, it in enumerate(over) if it}
            if finished:
                self._start(dict.fromkeys(finished))
            ships = self._observe()
        _, old, new = np.intersect1d(before, ships.ids, assume_unique=True, return_indices=True)
        next_rows = np.full(len(before), -1, np.int64)
        next_rows[old] = new
        return ShipStep(ships, table(flows, "mined burned lost deposited"), next_rows, finished)

    def set_bots(self, bots: Opponents) -> None:
        """Changes the opponents of the games that begin from now on."""
        self._games.set_bots(bots)

    def game(self, index: int) -> Game:
        """A copy of one game as it stands, to save, view or look into."""
        return self._games.game(index)

    def _start(self, seeds: dict[int, int | None]) -> None:
        self._games.start(seeds)
        self._numbers[list(seeds)] = self._numbers.max() + 1 + np.arange(len(seeds))

    def _observe(self) -> Ships:
        side = self._games.largest_size if self._has_maps else None
        ships = _ships(*self._games.native.observe_ships(side), self._numbers)
        self._ids, self._directions = ships.ids.copy(), ships.directions
        return ships


@overload
def ship_bot(
    policy: Callable[[NDArray[np.uint8], NDArray[np.bool_]], ArrayLike],
    rules: FleetRules = ...,
    spawn: Callable[[State, int], bool] | None = ...,
    *,
    by_map: bool = ...,
    takes_ships: Literal[False] = ...,
) -> Bot: ...
@overload
def ship_bot(
    policy: Callable[[Ships], ArrayLike],
    rules: FleetRules = ...,
    spawn: Callable[[State, int], bool] | None = ...,
    *,
    by_map: bool = ...,
    takes_ships: Literal[True],
) -> Bot: ...
def ship_bot(
    policy: Callable[..., ArrayLike],
    rules: FleetRules = FleetRules(),
    spawn: Callable[[State, int], bool] | None = None,
    *,
    by_map: bool = False,
    takes_ships: bool = False,
) -> Bot:
    """A bot from `policy(observations, masks)`, as trained in `ShipEnv` under `rules`.

    With `takes_ships` it is `policy(ships)`, and gets all that `ShipEnv` gives, the maps too.
    `by_map` is as in `ShipEnv`. `spawn(state, me)` is for a policy that makes its own purchases.
    """
    follower, checked = Follower(native.FleetEncoder()), _native_rules(rules)

    def bot(state: State, me: int) -> list[str]:
        seen = follower.answer(state, me)
        ships = _ships(seen, native.describe_ships(state._state, me, takes_ships), _FIRST_GAME)
        actions: ArrayLike = []
        if len(ships.ids):
            actions = policy(ships) if takes_ships else policy(*seen)
        scores = _scores(actions, len(ships.ids))
        if by_map:
            scores = _in_pictures(scores, ships.directions)
        buys = None if spawn is None else bool(spawn(state, me))
        return checked.commands(state._state, me, scores, buys)

    bot.__name__ = name_of(policy)
    return bot


def _native_rules(rules: FleetRules) -> native.FleetRules:
    if not isinstance(rules, FleetRules):
        raise TypeError(f"rules is {rules!r}, but must be a FleetRules, as in FleetRules(ships=12)")
    return rules._native()


def _ships(
    seen: tuple[NDArray[np.uint8], NDArray[np.bool_]],
    description: tuple[Any, ...],
    game_numbers: NDArray[np.int64],
) -> Ships:
    rows, players, directions, maps = description
    return Ships(
        *seen,
        game_numbers[players[rows[:, 0], 0]] << 32 | rows[:, 1],
        table(rows, "player id x y cargo"),
        table(players, "game seat turn turns_left bank ships halite_left size"),
        frozen(directions),
        maps,
    )


def _in_pictures(scores: NDArray[np.float32], directions: NDArray[np.int64]) -> NDArray[np.float32]:
    """Scores by the map's directions, in the order of each ship's own picture."""
    return np.take_along_axis(scores, directions, 1)


def _scores(actions: ArrayLike, ships: int) -> NDArray[np.float32]:
    """Six for each ship. One that is refused the action that it names would rather stay."""
    given, scores = np.asarray(actions), np.zeros((ships, len(Action)), np.float32)
    if given.ndim >= 2:
        if given.shape not in ((ships, 5), (ships, 6)):
            expected = f"({ships}, 5) or ({ships}, 6) for scores, or ({ships},) for actions"
            raise ValueError(f"actions has shape {given.shape}, but must have {expected}")
        if np.isnan(given).any():
            raise ValueError("actions has a score that is NaN")
        scores[:, Action.CONSTRUCT] = -np.inf
        scores[:, : given.shape[1]] = given
    elif given.size or ships:
        scores[:, Action.STAY] = 1
        scores[np.arange(ships), choices("actions", given, (ships,), len(Action))] = 2
    return scores
