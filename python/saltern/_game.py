"""One game, turn by turn."""

import secrets
from collections.abc import Iterable, Sequence

from _saltern import native
from saltern import _checks
from saltern._bots import Bot, name_of, named_bot
from saltern._checks import MAX_SEED, MAX_TURNS, Constants, whole, whole_or_none
from saltern._notebook import framed
from saltern._replay import FilePath, Replay, load_replay
from saltern._state import Line, State


class Game:
    """A game under the exact rules. It can be copied and pickled, and a notebook shows it.

    A `seed` gives the same map as on the official engine; without one, the map is a random one.
    The length is the contest's for the size unless `turns` is given. `constants` changes some of
    the official constants, as in `{"INITIAL_ENERGY": 9000}`.
    """

    # Pickles name the class, so they must not name a private module.
    __module__ = "saltern"

    def __init__(
        self,
        *,
        size: int = 32,
        players: int = 2,
        seed: int | None = None,
        turns: int | None = None,
        constants: Constants | None = None,
    ) -> None:
        seed = secrets.randbits(32) if seed is None else whole("seed", seed, 0, MAX_SEED)
        self._game = native.Game(_checks.game_settings(size, players, turns, constants), seed)
        self._line, self._shares_line = Line(), False

    @classmethod
    def _of(cls, game: native.Game, line: Line | None = None) -> "Game":
        """A copy of a game shares its `line` of play, until the copy goes on."""
        self = cls.__new__(cls)
        self._game, self._line, self._shares_line = game, line or Line(), line is not None
        return self

    @classmethod
    def from_snapshot(
        cls, snapshot: str, *, turns: int | None = None, constants: Constants | None = None
    ) -> "Game":
        """As on the official engine, the game is on turn 1 and its ships are numbered from 0."""
        turns = whole_or_none("turns", turns, 1, MAX_TURNS)
        return cls._of(
            native.Game.from_snapshot(snapshot, turns, _checks.constants_json(constants))
        )

    @classmethod
    def from_replay(cls, replay: Replay | FilePath, turn: int | None = None) -> "Game":
        """The recorded game just before `turn` is played, or at its end, with all its history."""
        replay = replay if isinstance(replay, Replay) else load_replay(replay)
        played = replay.turns if turn is None else whole("turn", turn, 1, replay.turns + 1) - 1
        return cls._of(native.Game.from_replay(replay._replay, played))

    def __repr__(self) -> str:
        state = self.state
        stage = "over" if self.is_over else f"turn {state.turn}"
        banks = list(zip(self.names, state.banks.tolist(), strict=True))
        return f"<Game {state.width}x{state.height}, seed {self.seed}, {stage}, {banks}>"

    @property
    def state(self) -> State:
        """The position now. It stays as it is when the game goes on."""
        return State(self._game.state(), self._line, self._game)

    @property
    def seed(self) -> int:
        return self._game.seed()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._game.names())

    @property
    def is_over(self) -> bool:
        return self._game.is_over()

    @property
    def ranks(self) -> tuple[int, ...]:
        """Each seat's place, from 1, if the game ends here."""
        return tuple(rank for rank, _ in self._game.placings())

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's bank if the game ends here, or 0 for a player that is out."""
        return tuple(score for _, score in self._game.placings())

    def step(self, commands: Iterable[Iterable[str]]) -> None:
        """Plays a turn with a list of commands for each seat, such as `[["g", "m 0 n"], []]`.

        Commands for which an engine would terminate a player raise `ValueError` instead, and the
        game stays as it was.
        """
        self._game.step(_checks.command_lists(commands))
        if self._shares_line:
            self._line, self._shares_line = Line(), False

    def play(self, bots: Sequence[Bot | str]) -> "Game":
        """Plays to the end with a function, a name or a command in each seat. Returns self."""
        if isinstance(bots, str) or len(bots) != len(self.names):
            raise ValueError(f"bots is {bots!r}, but must be a list of {len(self.names)}")
        players = [named_bot(bot) if isinstance(bot, str) else bot for bot in bots]
        for seat, bot in enumerate(players):
            if not callable(bot):
                raise TypeError(f"bots[{seat}] is {bot!r}, but must be a function or a name")
            self._game.rename(seat, name_of(bot))
        while not self.is_over:
            state = self.state
            self.step(bot(state, seat) for seat, bot in enumerate(players))
        return self

    def clone(self) -> "Game":
        """A game that goes on independently of this one."""
        return self._of(self._game.copy(), self._line)

    def snapshot(self) -> str:
        """The position as text, for `from_snapshot` and `halite --from-snapshot`."""
        return self._game.snapshot()

    def save_replay(self, path: FilePath) -> None:
        """Writes an official replay, plain if `path` ends in `.json`.

        It replaces an earlier replay, and raises `FileExistsError` for any other file. A game
        that is not over is saved as a whole game of the turns played so far.
        """
        self._game.save_replay(path)

    def to_html(self) -> str:
        """The viewer's page for the game so far, which needs no other file."""
        return self._game.to_html()

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    def __copy__(self) -> "Game":
        return self.clone()

    def __deepcopy__(self, memo: object) -> "Game":
        return self.clone()

    def __getstate__(self) -> bytes:
        return self._game.to_bytes()

    def __setstate__(self, replay: bytes) -> None:
        self._game = native.Game.from_bytes(replay)
        self._line, self._shares_line = Line(), False


def play(
    bots: Sequence[Bot | str],
    *,
    size: int = 32,
    seed: int | None = None,
    turns: int | None = None,
    constants: Constants | None = None,
) -> Game:
    """Plays a whole game between functions, built-in bots and shell commands."""
    players = 1 if isinstance(bots, str) else len(bots)
    return Game(size=size, players=players, seed=seed, turns=turns, constants=constants).play(bots)
