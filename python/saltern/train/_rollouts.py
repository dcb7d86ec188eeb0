"""The games of a PPO run: those that it learns from, its validation, and its gate."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from _saltern import native
from saltern._bots import BuiltIn, named_bot
from saltern._checks import MAX_SEED, game_settings
from saltern._seeds import FIRST_DRAWN
from saltern._state import Table, table
from saltern.train._files import Point
from saltern.train._settings import InputError

# The halite that a value of 1 stands for.
UNIT = 200
# The share of its future that a ship is paid in a trade between equal fleets. It is below 1, so
# that even trades are not sought. It grows with our fleet over theirs, within these bounds, since
# each ship is a larger share of the smaller fleet.
PAID_FUTURE = 0.7
FLEET_RATIOS = (0.5, 1.6)
# A move is also judged by the ships within this distance, which it may inspire.
NEIGHBOURHOOD = 4
# The maps that validate are never trained on.
FIRST_VALIDATION_SEED = 20_001
PAST_SELVES = 5
# The gate asks whether a challenger wins its even share of the games, or this many times that.
GATE_GAIN = 1.3
# It promotes one that is no better at most once in this many times.
GATE_ODDS = 20
GATE_BATCH = 4

STEP_COLUMNS = (
    "turn free action built cargo deposited traded_for conceded depletion interest"
    " fleet_percent next players side seat board y x"
)


class Experience(NamedTuple):
    steps: Table
    """A row for each ship in each turn, as `ShipStep` in `crates/env/src/rollout.rs`."""
    observations: NDArray[Any]
    """The inputs of all steps, end to end, for a network that sees each ship's surroundings."""
    boards: NDArray[np.float32]
    """A row of planes for each board, for a network that sees the whole map."""
    deposited: float
    """By the mean learner."""
    rewards: NDArray[np.float32] | None = None
    """Each step's, in halite, if a function of the user's gave them."""
    estimates: NDArray[np.float32] | None = None
    """Each step's chance of its action and its value, if the games recorded them."""


class Fixture(NamedTuple):
    """A game to be played."""

    size: int
    seed: int
    seats: Sequence[Any]
    """An opponent, a policy, or `None` for the learner, whose steps are recorded."""


class Played(NamedTuple):
    """As `Experience`, for one game."""

    observations: NDArray[Any]
    boards: NDArray[np.float32]
    steps: NDArray[np.int64]
    end: native.Game
    estimates: NDArray[np.float32]
    rewards: NDArray[np.float32] | None = None


class Games:
    """Its part of a checkpoint is the past selves, and the count of ship-steps.

    The games are played in Rust. For another network, override `policy` and `play_all`.
    """

    def __init__(self, settings: Any, threads: int) -> None:
        self._s, self._threads = settings, threads
        self._past: list[bytes] = []
        self.steps = 0
        self.validation_seeds = range(
            FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + settings.validation
        )
        try:
            counts = {settings.players, 4} if settings.four_players else {settings.players}
            for size, players in itertools.product(settings.sizes, counts):
                game_settings(size, players, settings.turns or None, None)
            self._against, *self._opponents = map(named_bot, [settings.against, *settings.opponent])
            for bot, players in itertools.product([self._against, *self._opponents], counts):
                if isinstance(bot, BuiltIn):
                    bot.native.check_players(players)
        except ValueError as cause:
            raise InputError(str(cause)) from cause
        if settings.opponent and not settings.pool:
            raise InputError("--opponent needs --pool, the share of the games against it")
        if settings.gate and settings.players == 1:
            raise InputError("a player alone beats nobody: give --gate 0")

    def state_dict(self) -> dict[str, Any]:
        return {"past": self._past, "steps": self.steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._past, self.steps = state["past"], state["steps"]

    def policy(self, weights: bytes) -> Any:
        """What takes a seat with these weights."""
        return native.Policy(weights)

    def play_all(self, policy: Any, fixtures: Sequence[Fixture]) -> list[Played]:
        games = [
            (
                native.Game(game_settings(size, len(seats), self._s.turns or None, None), seed),
                [getattr(bot, "native", bot) for bot in seats],
            )
            for size, seed, seats in fixtures
        ]
        return [Played(*results) for results in policy.play(games, self._threads)]

    def remember(self, weights: bytes) -> None:
        if self._s.pool:
            self._past = [*self._past, weights][-PAST_SELVES:]

    def play(self, weights: bytes, rng: np.random.Generator) -> Experience:
        """A round. The policy has every seat, or one seat against a bot or a past self."""
        pools: list[Sequence[Any]] = [self._opponents, [self.policy(past) for past in self._past]]
        pools, games = [it for it in pools if it], []
        for seed in _draw_seeds(rng, self._s.games):
            players = 4 if rng.random() < self._s.four_players else self._s.players
            seats: list[Any] = [None] * players
            if pools and rng.random() < self._s.pool:
                pool = pools[rng.integers(len(pools))]
                seats = [pool[int(rng.integers(len(pool)))]] * players
                seats[rng.integers(players)] = None
            games.append(Fixture(self._s.sizes[rng.integers(len(self._s.sizes))], seed, seats))
        observations, boards, parts, ends, estimates, rewards = zip(
            *self.play_all(self.policy(weights), games), strict=True
        )

        following, board = (STEP_COLUMNS.split().index(it) for it in ("next", "board"))
        steps_before = boards_before = 0
        for part in parts:
            part[part[:, following] >= 0, following] += steps_before
            part[:, board] += boards_before
            steps_before, boards_before = (
                steps_before + len(part),
                part[:, board].max(initial=boards_before - 1) + 1,
            )
        self.steps += steps_before
        deposits = [
            amount
            for (*_, seats), end in zip(games, ends, strict=True)
            for player, amount in zip(seats, end.deposited(), strict=True)
            if player is None
        ]
        steps = table(np.concatenate(parts), STEP_COLUMNS)
        planes = np.concatenate(boards).reshape(max(boards_before, 1), -1)
        paid = None if rewards[0] is None else np.concatenate(rewards)
        # A game without ships has no rows, and so does not know the shape of one.
        seen = np.concatenate([rows for rows in observations if len(rows)] or observations)
        recorded = np.concatenate(estimates).reshape(-1, 2)
        mean = float(np.mean(deposits))
        return Experience(steps, seen, planes, mean, paid, recorded if len(recorded) else None)

    def validate(self, weights: bytes) -> Point:
        ranks, scores, deposits = zip(
            *self._contest(weights, self._against, self.validation_seeds), strict=True
        )
        return {
            "validation_halite": float(np.mean(deposits)),
            "validation_score": float(np.mean(scores)),
            "win_rate": ranks.count(1) / len(ranks),
        }

    def wins_gate(self, challenger: bytes, best: bytes, rng: np.random.Generator) -> bool:
        """Wald's sequential test, with one game on each fresh map. Undecided is a loss."""
        even, evidence, rival = 1 / self._s.players, 0.0, self.policy(best)
        for played in range(0, self._s.gate, GATE_BATCH):
            seeds = _draw_seeds(rng, min(GATE_BATCH, self._s.gate - played))
            for rank, _, _ in self._contest(challenger, rival, seeds, played):
                evidence += math.log(
                    GATE_GAIN if rank == 1 else (1 - GATE_GAIN * even) / (1 - even)
                )
                if abs(evidence) >= math.log(GATE_ODDS):
                    return evidence > 0
        return False

    def _contest(
        self, weights: bytes, rival: Any, seeds: Sequence[int], first: int = 0
    ) -> list[tuple[int, int, int]]:
        """The policy's rank, score and deposits in each game. Seats and sizes rotate."""
        policy, players, games = self.policy(weights), self._s.players, []
        for index, seed in enumerate(seeds, first):
            seats = [policy if seat == index % players else rival for seat in range(players)]
            games.append(Fixture(self._s.sizes[index % len(self._s.sizes)], seed, seats))
        ends = enumerate((played.end for played in self.play_all(policy, games)), first)
        return [
            (*end.placings()[index % players], end.deposited()[index % players])
            for index, end in ends
        ]


def _draw_seeds(rng: np.random.Generator, count: int) -> list[int]:
    return [int(it) for it in rng.integers(FIRST_DRAWN, MAX_SEED, count, endpoint=True)]


def advantages(
    steps: Table,
    values: NDArray[np.float32],
    shaping: float,
    gamma: float,
    gae_lambda: float,
    trades: float,
    rewards: NDArray[np.float32] | None = None,
    charges: NDArray[np.float64] | float = 0.0,
) -> NDArray[np.float32]:
    """Generalised advantage estimates (Schulman et al., 2016), along the life of each ship.

    Shaping pays for cargo in advance, and takes that back when it is burned, sunk or left at sea.
    With `trades`, a ship that sinks an enemy in a duel is paid that many times the difference in
    cargo, and most of its own future, since the enemy has lost as much. `rewards`, in halite,
    take the place of deposits and shaping. `charges` are taken off either.
    """
    # A ship without a next step has -1 for it, which finds the 0 that is appended here.
    following, turns = np.array(steps.next), np.array(steps.turn)
    order = np.argsort(turns, kind="stable")
    if rewards is None:
        rewards = steps.deposited + shaping * (np.append(steps.cargo, 0)[following] - steps.cargo)
    errors = (rewards - charges) / UNIT + gamma * np.append(values, 0)[following] - values
    if trades:
        rows = np.flatnonzero(steps.traded_for >= 0)
        sunk = steps[rows].view(np.recarray)
        unpaid = 1 - PAID_FUTURE * np.clip(sunk.fleet_percent / 100, *FLEET_RATIOS)
        errors[rows] = trades * (sunk.traded_for - sunk.cargo) / UNIT - unpaid * values[rows]
    # A ship is neither paid nor blamed for the rule that makes it a dropoff.
    results = np.append(np.where(steps.built, 0, errors), 0).astype(np.float32)
    for rows in np.split(order, np.flatnonzero(np.diff(turns[order])) + 1)[::-1]:
        results[rows] += gamma * gae_lambda * results[following[rows]]
    return results[:-1]


def nearby_gains(steps: Table, gains: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each step, the `gains` of its player's other ships nearby, less the mean opponent's."""
    rows = np.asarray(steps).view(np.int64).reshape(len(steps), -1)
    return native.nearby_gains(rows, gains, NEIGHBOURHOOD)
