"""The PPO trainer of `fleet`, for a module, features and a reward of the user's own."""

import copy
import dataclasses
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import safetensors.torch
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from saltern._actions import Action
from saltern._bots import Bot
from saltern._fleet import FleetRules, ShipEnv, Ships, ShipStep, ship_bot
from saltern._game import play
from saltern.train import _fleet, _ppo, _ppo_settings, _update
from saltern.train._files import Point, Weights
from saltern.train._rollouts import STEP_COLUMNS, Experience, Fixture, Games, Played
from saltern.train._run import Run
from saltern.train._settings import InputError, changed

Features: TypeAlias = Callable[[Ships], ArrayLike]
Reward: TypeAlias = Callable[[Ships, ShipStep], ArrayLike]

MODEL = "custom"
MOVES = int(Action.CONSTRUCT)
STRUCTURES_PLANE = 3
# Adam trains every layer here, and needs a lower rate than Muon does.
DEFAULTS = dataclasses.replace(
    _fleet.METHODS["duel"],
    rate=0.002,
    batch=2048,
    shaping=0.6,
    gae_lambda=0.9,
    trades=0.0,
    concessions=0.0,
    depletion=0.0,
    interest=0.0,
    neighbours=0.0,
    keep=1.0,
    precision="float32",
)
# These shape the network of `fleet`, or need what only its games in Rust record.
UNUSED_SETTINGS = {
    "start",
    "anchor",
    "layers",
    "width",
    "trades",
    "concessions",
    "depletion",
    "interest",
    "neighbours",
}


class Trained(NamedTuple):
    """The result of `fit`."""

    bot: Bot
    """The best weights, playing as they did in training."""
    rules: FleetRules
    weights: Path
    """Their file, which `safetensors.torch.load_file` opens."""
    best: Point
    """Their figures."""
    curve: list[Point]
    """The figures of each checkpoint."""


def default_features(ships: Ships) -> NDArray[np.float32]:
    """The observations, with 1 standing for 1."""
    return ships.observations.astype(np.float32) * np.float32(_fleet.INPUT_SCALE)


def fit(
    module: nn.Module,
    folder: str | os.PathLike[str],
    *,
    features: Features = default_features,
    reward: Reward | None = None,
    by_map: bool = False,
    device: str | None = None,
    threads: int = 1,
    **settings: Any,
) -> Trained:
    """Trains `module` to steer ships, with the pool, gate, curves and resuming of `fleet`.

    `features(ships)` gives an array with a row for each ship, and `module` takes a batch of those
    rows and returns five logits and a value for each. `reward(ships, step)` gives each ship's
    reward, in halite. `by_map` is as in `ShipEnv`. `settings` are the flags of
    `python -m saltern.train fleet`. The module is left with the best weights.
    """
    if not isinstance(module, nn.Module):
        raise TypeError(f"module is {module!r}, but must be a torch.nn.Module")
    if unused := sorted(UNUSED_SETTINGS & settings.keys()):
        raise InputError(f"the setting {unused[0]} is only for Saltern's own networks")
    s = changed(DEFAULTS, settings, str)
    run = Run(Path(folder), (MODEL, MODEL), s, device, threads)
    # PPO compares the chances in play with those in an update, so dropout must not change them.
    policy = Policy(module.to(run.device).eval(), features, by_map)
    start = Weights(MODEL, "by-map" if by_map else "by-picture", {})
    _ppo.train(s, run, Agent(module), start, CustomGames(s, policy, reward))
    module.load_state_dict(safetensors.torch.load(run.best_weights))
    results = run.results()
    weights = Path(results["weights"])
    return Trained(policy.bot(s.rules), s.rules, weights, results["best"], results["curve"])


def module_bot(
    module: nn.Module,
    rules: FleetRules,
    *,
    features: Features = default_features,
    by_map: bool = False,
) -> Bot:
    """The bot that plays `module` as `fit` trained it, under these `rules`."""
    return Policy(module.eval(), features, by_map).bot(rules)


def _outputs(module: nn.Module, inputs: Tensor) -> _update.Outputs:
    outputs, ships = module(inputs), len(inputs)
    shapes = [tuple(part.shape) for part in outputs] if isinstance(outputs, tuple) else None
    if shapes not in ([(ships, MOVES), (ships,)], [(ships, MOVES), (ships, 1)]):
        expected = f"logits of shape ({ships}, {MOVES}) and values of shape ({ships},)"
        found = shapes or type(outputs).__name__
        raise ValueError(f"the module gave {found}, but must give a tuple of {expected}")
    return _update.Outputs(outputs[0], outputs[1].reshape(ships))


def _rows(name: str, values: ArrayLike, ships: Ships) -> NDArray[Any]:
    # The copy keeps the rows if the function reuses its array.
    rows = np.array(values)
    if rows.shape[:1] != ships.ids.shape or not np.isfinite(rows).all():
        expected = f"a row of finite numbers for each of {len(ships.ids)} ships"
        raise ValueError(f"{name} gave an array of shape {rows.shape}, but must give {expected}")
    return rows.astype(np.float32) if rows.dtype == np.float64 else rows


class Policy(NamedTuple):
    module: nn.Module
    features: Features
    by_map: bool

    def draw(self, ships: Ships) -> tuple[NDArray[Any], NDArray[np.float32]]:
        """Each ship's features, and scores whose best is a draw from the module's chances."""
        inputs = _rows("features", self.features(ships), ships)
        with torch.no_grad():
            batch = torch.from_numpy(inputs).to(next(self.module.parameters()).device)
            logits = _outputs(self.module, batch).logits.float().cpu().numpy()
        # The position seeds the draws, so that a bot plays as it did in training.
        scores = np.empty_like(logits)
        for row, (_, seat, turn, _, _, _, halite_left, _) in enumerate(ships.players.tolist()):
            own = ships.table["player"] == row
            rng = np.random.default_rng([halite_left, turn, seat])
            scores[own] = logits[own] + rng.gumbel(size=logits[own].shape)
        return inputs, scores

    def bot(self, rules: FleetRules) -> Bot:
        def policy(ships: Ships) -> NDArray[np.float32]:
            return self.draw(ships)[1]

        policy.__name__ = type(self.module).__name__
        return ship_bot(policy, rules, by_map=self.by_map, takes_ships=True)


class Agent(_update.Agent):
    """The module holds its own critic."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.network, self.critic = module, nn.Module()

    def groups(self, experience: Experience) -> int:
        return len(experience.steps)

    def inputs(self, experience: Experience, groups: NDArray[np.int64]) -> tuple[np.ndarray, ...]:
        return groups, experience.observations.take(groups, 0)

    def forward(self, inputs: Tensor) -> _update.Outputs:
        return _outputs(self.network, inputs)


class CustomGames(Games):
    """Plays one game at a time, in `ShipEnv`."""

    def __init__(
        self, settings: _ppo_settings.Settings, policy: Policy, reward: Reward | None
    ) -> None:
        super().__init__(settings, 1)
        self._policy, self._reward = policy, reward

    def policy(self, weights: bytes) -> Policy:
        module = copy.deepcopy(self._policy.module)
        module.load_state_dict(safetensors.torch.load(weights))
        return self._policy._replace(module=module)

    def play_all(self, policy: Policy, fixtures: Sequence[Fixture]) -> list[Played]:
        return [self._play(policy, fixture) for fixture in fixtures]

    def _play(self, policy: Policy, fixture: Fixture) -> Played:
        (size, seed, seats), rules, turns = fixture, self._s.rules, self._s.turns or None
        bots = {
            seat: bot.bot(rules) if isinstance(bot, Policy) else bot
            for seat, bot in enumerate(seats)
            if bot is not None
        }
        record = _Record(self._reward)
        if len(bots) == len(seats):
            return record.finish(play(list(bots.values()), size=size, seed=seed, turns=turns)._game)
        layout: dict[str, Any] = {"size": size, "players": len(seats), "turns": turns}
        env = ShipEnv(1, bots=bots, rules=rules, by_map=policy.by_map, maps=True, **layout)
        ships = env.reset(seed)
        while True:
            if len(ships.ids):
                inputs, scores = policy.draw(ships)
                step = env.step(scores)
                record.add(ships, inputs, scores.argmax(1), step)
            else:
                step = env.step([])
            if step.finished:
                return record.finish(step.finished[0]._game)
            ships = step.ships


class _Record:
    """The steps of one game, as the games in Rust record them."""

    def __init__(self, reward: Reward | None) -> None:
        self._reward, self._count = reward, 0
        self._inputs: list[NDArray[Any]] = []
        self._steps = [np.zeros((0, len(STEP_COLUMNS.split())), np.int64)]
        self._rewards = [np.zeros(0, np.float32)]

    def add(
        self, ships: Ships, inputs: NDArray[Any], actions: NDArray[np.int64], step: ShipStep
    ) -> None:
        assert ships.maps is not None
        assert step.ships.maps is not None
        table, is_gone = ships.table, step.next_rows < 0
        cells = table["player"], STRUCTURES_PLANE, table["y"], table["x"]
        built = is_gone & (step.ships.maps[cells] > ships.maps[cells]) & (not step.finished)
        free = ships.masks[:, Action.NORTH] & ~built
        self._count += len(inputs)
        columns = {
            "turn": ships.players["turn"][0],
            "free": free,
            "action": np.where(free, actions, Action.STAY),
            "built": built,
            "cargo": table["cargo"],
            "deposited": step.rewards["deposited"],
            "traded_for": -1,
            "next": np.where(is_gone, -1, self._count + step.next_rows),
        }
        rows = np.empty((len(inputs), len(STEP_COLUMNS.split())), np.int64)
        for place, name in enumerate(STEP_COLUMNS.split()):
            rows[:, place] = columns.get(name, 0)
        self._inputs.append(inputs)
        self._steps.append(rows)
        if self._reward is not None:
            rewards = _rows("reward", self._reward(ships, step), ships)
            self._rewards.append(rewards.astype(np.float32).reshape(len(inputs)))

    def finish(self, end: Any) -> Played:
        inputs = np.concatenate(self._inputs) if self._inputs else np.zeros(0, np.float32)
        rewards = None if self._reward is None else np.concatenate(self._rewards)
        nothing = np.zeros(0, np.float32)
        return Played(inputs, nothing, np.concatenate(self._steps), end, nothing, rewards)
