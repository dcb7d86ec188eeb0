"""What the environments of the whole game share: seeds, opponents, restarts and copies."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

import numpy as np
from gymnasium.error import ResetNeeded

from _saltern import native
from saltern import _checks
from saltern._bots import Bot, BuiltIn, name_of, named_bot
from saltern._checks import MAX_THREADS, PICKLE_VERSION, Constants, unpickled, whole, whole_or_none
from saltern._game import Game
from saltern._seeds import map_seed
from saltern._state import Line

Opponents: TypeAlias = Mapping[int, str | Bot | Sequence[str | Bot]]
"""By seat: a built-in bot's name, a shell command, a function, or a list to draw from."""

MAX_GAMES = 65_536
_Choice = TypeVar("_Choice")


class Episodes:
    """Games side by side, with learners in the seats that `bots` leaves free."""

    def __init__(
        self,
        games: int,
        sizes: Sequence[int],
        players: int,
        bots: Opponents | None,
        turns: int | None,
        constants: Constants | None,
        threads: int | None,
    ) -> None:
        self._formats = [(size, players, turns, constants and dict(constants)) for size in sizes]
        for it in self._formats:
            _checks.game_settings(*it)
        self.count, self.players = whole("games", games, 1, MAX_GAMES), int(players)
        self._pools = _pools(bots, players)
        self.learners = tuple(seat for seat in range(players) if seat not in self._pools)
        self._threads = whole_or_none("threads", threads, 1, MAX_THREADS)
        self._rngs = [np.random.default_rng() for _ in range(self.count)]
        # By game, once it has begun.
        self._bots: dict[int, dict[int, Bot]] = {}
        self._connect()

    def _connect(self) -> None:
        """Makes the parts that no pickle holds."""
        self.native = native.Episodes(self.count, self.learners, self._threads)
        self._lines: dict[int, Line] = {}
        self._functions: dict[int, dict[int, Bot]] = {}
        self._lock = threading.RLock()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise RuntimeError(
                "another thread is using this environment: give each thread its own, "
                "or hold a lock around each call"
            )
        try:
            yield
        finally:
            self._lock.release()

    @property
    def largest_size(self) -> int:
        return max(size for size, *_ in self._formats)

    def check_begun(self) -> None:
        if not self._bots:
            raise ResetNeeded("there is no game before reset()")

    def set_bots(self, bots: Opponents | None) -> None:
        pools = _pools(bots, self.players)
        if pools.keys() != self._pools.keys():
            raise ValueError(f"bots has the seats {list(pools)}, but must have {list(self._pools)}")
        self._pools = pools

    def start(self, seeds: Mapping[int, int | None]) -> None:
        """Starts these games anew. A seed gives the map, and determines the games after it."""
        games = {}
        for index, seed in seeds.items():
            if seed is not None:
                self._rngs[index] = np.random.default_rng(seed)
            rng = self._rngs[index]
            seed = map_seed(seed, rng)
            games[index] = native.Game(_checks.game_settings(*_draw(self._formats, rng)), seed)
            self._bots[index] = {seat: _draw(pool, rng) for seat, pool in self._pools.items()}
        self._seat_bots(games)

    def _seat_bots(self, games: Mapping[int, native.Game]) -> None:
        starts = []
        for index, game in games.items():
            seats: list[tuple[str, native.BuiltInBot | None]] = [(it, None) for it in game.names()]
            self._lines[index], self._functions[index] = Line(), {}
            for seat, bot in self._bots[index].items():
                seats[seat] = name_of(bot), bot.native if isinstance(bot, BuiltIn) else None
                if not isinstance(bot, BuiltIn):
                    self._functions[index][seat] = bot
            starts.append((index, game, seats))
        self.native.start(starts)

    def ask_functions(self, plays: Sequence[bool]) -> None:
        """Takes the commands of the opponents that are written in Python, for the coming turn."""
        for index, functions in self._functions.items():
            if functions and plays[index]:
                state = self.game(index).state
                for seat, bot in functions.items():
                    self.native.order(index, seat, _checks.command_list(seat, bot(state, seat)))

    def game(self, index: int) -> Game:
        with self.exclusive():
            self.check_begun()
            index = whole("index", index, 0, self.count - 1)
            return Game._of(self.native.game(index), self._lines[index])

    def __getstate__(self) -> tuple[int, Any]:
        made_again = ("native", "_lines", "_functions", "_lock", "_board", "_buffers")
        kept = {name: it for name, it in vars(self).items() if name not in made_again}
        with self.exclusive():
            return PICKLE_VERSION, (kept, {index: self.game(index) for index in self._bots})

    def __setstate__(self, pickled: tuple[int, Any]) -> None:
        kept, games = unpickled(pickled)
        vars(self).update(kept)
        self._connect()
        self._seat_bots({index: game._game for index, game in games.items()})


def _draw(choices: Sequence[_Choice], rng: np.random.Generator) -> _Choice:
    return choices[int(rng.integers(len(choices))) if len(choices) > 1 else 0]


def _pools(bots: Opponents | None, players: int) -> dict[int, list[Bot]]:
    if not isinstance(bots, Mapping | None):
        raise TypeError(f"bots is {bots!r}, but must map seats to bots, as in {{1: 'random'}}")
    pools = {}
    for seat, given in (bots or {}).items():
        listed = given if isinstance(given, list | tuple) else [given]
        pool: list[Any] = [named_bot(bot) if isinstance(bot, str) else bot for bot in listed]
        if not pool or not all(map(callable, pool)):
            raise TypeError(
                f"bots[{seat!r}] is {given!r}, but must be a name, a function or a list"
            )
        for bot in pool:
            if isinstance(bot, BuiltIn):
                bot.native.check_players(players)
        pools[whole("a seat in bots", seat, 0, players - 1)] = pool
    if len(pools) == players:
        raise ValueError("bots fills every seat, and leaves none for a learner")
    return pools


def game_seeds(seed: int | Sequence[int | None] | None, games: int, rows: int) -> list[int | None]:
    """What `reset` was given, for each game: one seed for all, or one for each game or row."""
    if not isinstance(seed, Sequence | np.ndarray):
        first = whole_or_none("seed", seed, 0, 2**128)
        return [None if first is None else first + game for game in range(games)]
    if len(seed) not in (games, rows):
        raise ValueError(f"seed has {len(seed)} values, but there are {games} games in {rows} rows")
    return [whole_or_none("seed", it, 0, 2**128) for it in seed][:: len(seed) // games]
