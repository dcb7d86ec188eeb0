"""What a bot should mend next."""

import os
import warnings
from collections.abc import Iterable
from typing import TypeAlias

from _saltern import native
from saltern._arena import Results
from saltern._checks import whole_or_none
from saltern._game import Game
from saltern._replay import FilePath, Replay

_Played: TypeAlias = Game | Replay | FilePath


def review(
    games: _Played | Iterable[_Played], player: str | int | None = None, *, run: int | None = None
) -> Results:
    """The review of `saltern review`, for any mix of games, replays, files, folders and databases.

    `player` is a name or a seat. Without one, it is the loser of a single game, or the bot that is
    in most of several. `run` chooses among a database's runs. A file that cannot be reviewed is
    left out with a warning, and listed under `omitted`.
    """
    listed = [games] if isinstance(games, Game | Replay | str | os.PathLike) else list(games)
    name = None if player is None else str(player)
    sources = [_source(game) for game in listed]
    results = Results(*native.review_games(sources, name, whole_or_none("run", run, 1, 2**53)))
    for omission in results["omitted"]:
        warnings.warn(f"{omission['path']}: not reviewed: {omission['reason']}", stacklevel=2)
    if not results["games"]:
        raise ValueError(f"there is no game to review with {player=}")
    return results


def _source(game: _Played) -> native.Replay | FilePath:
    if isinstance(game, Game):
        return game._game.to_replay()
    return game._replay if isinstance(game, Replay) else game
