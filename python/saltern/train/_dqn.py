"""Train the bot dqn on the single-ship game.

Each round plays some whole games side by side, and then learns from the replay memory.
"""

import copy
import dataclasses
import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from _saltern.native import SingleShips
from saltern._checks import MAX_SEED, MAX_SIDE, MAX_TURNS
from saltern._seeds import FIRST_DRAWN
from saltern.train._files import Weights
from saltern.train._memory import Batch, Floats, Integers, Memory
from saltern.train._run import Run
from saltern.train._settings import InputError, setting

BOT = "dqn"
ACTIONS = 5
# The halite that a Q-value of 1 stands for.
UNIT = 200
# The maps that choose the best weights are neither trained on nor those of the study.
VALIDATION_SEEDS = range(10_001, 10_065)
# The filters and the side of each convolution, for an encoder of planes (Mnih et al., 2015).
CONVOLUTIONS = [(32, 8), (64, 4), (64, 3)]


@dataclasses.dataclass(frozen=True)
class Settings:
    start: str = setting("", "weights or a built-in bot to go on from, with the same network")
    seed: int = setting(1, "of the maps, the first weights and every draw", 0, MAX_SEED)
    steps: int = setting(4_000_000, "the turns to play in all", 1, 10**12)
    size: int = setting(32, "the side of the maps", 8, MAX_SIDE)
    turns: int = setting(300, "the length of a game", 2, MAX_TURNS)
    reward: str = setting("deposit", "when deposits are paid", "deposit", "end", "interval")
    interval: int = setting(10, "the turns between payments, for that reward", 1, MAX_TURNS)
    shaping: float = setting(0.8, "the share of cargo that is paid in advance", 0.0, 1.0)
    encoder: str = setting("survey-v1", "what the network sees", "survey-v1", "window-v1")
    layers: int = setting(2, "the dense hidden layers", 1, 16)
    width: int = setting(128, "the units in each", 1, 2048)
    games: int = setting(32, "the games in a round", 1, 4096)
    memory: int = setting(300_000, "the steps in the replay memory", 1, 10**8)
    warm_up: int = setting(10_000, "the steps that it must hold before learning", 0, 10**8)
    batch: int = setting(256, "the steps in an update", 1, 65_536)
    reuse: float = setting(4.0, "the steps learned from for each one played", 0.01, 1000.0)
    refresh: int = setting(4000, "the steps between copies to the target network", 1, 10**9)
    rate: float = setting(0.001, "Adam's learning rate", 0.0, 1.0)
    anneal: bool = setting(True, "lower the rate evenly to 0")
    gamma: float = setting(0.98, "the discount", 0.0, 1.0)
    n_step: int = setting(3, "the rewards in a return", 1, 1000)
    double: bool = setting(True, "let the online network choose the target's action")
    priority: float = setting(0.5, "the power of the error in a step's chance", 0.0, 1.0)
    gap: float = setting(0.5, "the share of an action's regret that is charged again", 0.0, 1.0)
    epsilon: float = setting(0.02, "the final share of random actions", 0.0, 1.0)
    exploration: float = setting(0.1, "the share of the run in which that falls from 1", 1e-6, 1.0)
    checkpoints: int = setting(40, "how often to validate and save", 1, 100_000)


METHODS = {
    "ours": Settings(),
    "paper": Settings(
        steps=1_000_000,
        shaping=0.0,
        encoder="window-v1",
        layers=1,
        width=256,
        games=1,
        memory=50_000,
        batch=32,
        reuse=8.0,
        refresh=1000,
        anneal=False,
        gamma=0.99,
        n_step=1,
        double=False,
        priority=0.0,
        gap=0.0,
        epsilon=0.01,
    ),
}


class QNetwork(nn.Module):  # type: ignore[misc]
    """A dueling network (Wang et al., 2016). `crates/models/src/ship/network.rs` plays it."""

    def __init__(self, shape: Sequence[int], layers: int, width: int) -> None:
        super().__init__()
        planes, side, _ = shape
        self.convolutions = nn.ModuleList()
        for filters, kernel in CONVOLUTIONS if side > 1 else []:
            half = kernel // 2
            self.convolutions.append(nn.Conv2d(planes, filters, kernel, stride=half, padding=half))
            planes, side = filters, (side + 2 * half - kernel) // half + 1
        inputs = [planes * side * side] + [width] * (layers - 1)
        self.layers = nn.ModuleList(nn.Linear(count, width) for count in inputs)
        self.head = nn.Linear(width, 1 + ACTIONS)

    def forward(self, signal: Tensor) -> Tensor:
        for convolution in self.convolutions:
            signal = convolution(signal).relu_()
        signal = signal.flatten(1)
        for layer in self.layers:
            signal = layer(signal).relu_()
        value, advantages = self.head(signal).split([1, ACTIONS], dim=1)
        return value + advantages - advantages.mean(1, keepdim=True)


class Episodes(NamedTuple):
    """A row for each game. The cargo and all deposits so far are as they stand after each step."""

    observations: Floats
    actions: Integers
    cargo: Integers
    deposited: Integers


class GameLog:
    """The replay memory's part of a checkpoint. Its observations would take up to gigabytes, so
    this keeps the maps and the actions, and plays the games again."""

    def __init__(self, settings: Settings, memory: Memory) -> None:
        self._s, self._memory = settings, memory
        rounds = math.ceil(memory.capacity / (settings.games * (settings.turns - 1)))
        self._rounds: deque[tuple[list[int], Tensor]] = deque(maxlen=rounds)

    def add(self, seeds: list[int], episodes: Episodes) -> None:
        self._rounds.append((seeds, torch.tensor(episodes.actions, dtype=torch.uint8)))
        self._memory.add(episodes.observations, episodes.actions, rewards(self._s, episodes))

    def state_dict(self) -> dict[str, Any]:
        errors = torch.from_numpy(self._memory.errors)
        return {"rounds": list(self._rounds), "added": self._memory.added, "errors": errors}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        s = self._s
        self._memory.added = state["added"] - sum(it.numel() for _, it in state["rounds"])
        for seeds, actions in state["rounds"]:
            ships = SingleShips(seeds, s.size, s.turns, s.encoder)
            turns = actions.T.long().contiguous().numpy()
            self.add(seeds, _episodes([(ships.observe(), it, *ships.step(it).T) for it in turns]))
        self._memory.errors[:] = state["errors"].numpy()


def train(settings: Settings, run: Run) -> None:
    s, length = settings, settings.turns - 1
    shape = SingleShips([], s.size, s.turns, s.encoder).observe().shape[1:]
    online = QNetwork(shape, s.layers, s.width).to(run.device)
    start = Weights.read(s.start, BOT) if s.start else Weights(BOT, s.encoder, {})
    if start.encoder != s.encoder:
        raise InputError(f"{s.start} needs --encoder {start.encoder}")
    if s.start:
        start.load_into(online, s.start)
    target = copy.deepcopy(online)
    optimiser = torch.optim.Adam(online.parameters(), s.rate, fused=True)
    memory = Memory(max(s.games, s.memory // length), length, shape, s.gamma, s.n_step)
    log = GameLog(s, memory)
    run.resume(online=online, target=target, optimiser=optimiser, memory=log)

    round_steps = s.games * length
    rounds = math.ceil(s.steps / round_steps)
    updates = math.ceil(round_steps * s.reuse / s.batch)
    refresh = math.ceil(s.refresh * s.reuse / s.batch)
    for number, _, progress, rng in run.rounds(rounds):
        epsilon = max(s.epsilon, 1 - progress / s.exploration)
        seeds = rng.integers(FIRST_DRAWN, MAX_SEED, s.games, endpoint=True).tolist()
        episodes = play(s, online, seeds, epsilon, rng)
        log.add(seeds, episodes)

        mean_error = 0.0
        if len(memory) >= min(s.warm_up, s.memory // length * length):
            optimiser.param_groups[0]["lr"] = s.rate * (1 - progress if s.anneal else 1)
            drawn = memory.draw(rng, updates, s.batch, s.priority, beta=0.5 + progress / 2)
            for update, (places, corrections) in enumerate(drawn, number * updates):
                errors = learn(s, online, target, optimiser, memory.batch(places, corrections))
                memory.remember_errors(places, errors)
                mean_error += float(np.abs(errors).mean()) / updates
                if update % refresh == 0:
                    target.load_state_dict(online.state_dict())

        if run.is_due():
            validation = play(s, online, VALIDATION_SEEDS, 0, rng)
            point = {
                "steps": (number + 1) * round_steps,
                "validation_halite": float(validation.deposited[:, -1].mean()),
                "training_halite": float(episodes.deposited[:, -1].mean()),
                "td_error": mean_error * UNIT,
            }
            data = {"training_seeds_from": FIRST_DRAWN, "validation_seeds": list(VALIDATION_SEEDS)}
            weights = Weights(
                BOT, s.encoder, online.state_dict(), data | {"start": start.training or None}
            )
            run.record(point, weights, run.improves(point, "validation_halite"))


def play(
    s: Settings, network: QNetwork, seeds: Sequence[int], epsilon: float, rng: np.random.Generator
) -> Episodes:
    """A game on each map, with the share `epsilon` of the actions at random."""
    ships, device = SingleShips(list(seeds), s.size, s.turns, s.encoder), network.head.weight.device
    shape = (s.turns - 1, len(seeds))
    explores, random_actions = rng.random(shape) < epsilon, rng.integers(ACTIONS, size=shape)
    steps = []
    with torch.inference_mode():
        for explore, random in zip(explores, random_actions, strict=True):
            seen = ships.observe()
            best = network(torch.from_numpy(seen).to(device)).argmax(1).cpu().numpy()
            actions = np.where(explore, random, best)
            steps.append((seen, actions, *ships.step(actions).T))
    return _episodes(steps)


def _episodes(steps: Sequence[tuple[Any, ...]]) -> Episodes:
    return Episodes(*(np.stack(part, axis=1) for part in zip(*steps, strict=True)))


def rewards(s: Settings, episodes: Episodes) -> Floats:
    """As in `SingleShip-v0`. Shaping pays for cargo in advance, and takes that back when the cargo
    is burned, deposited or left at sea, so a game's rewards still add up to its deposits."""
    interval = {"deposit": 1, "end": s.turns, "interval": s.interval}[s.reward]
    is_paid = np.arange(2, s.turns + 1) % interval == 0
    paid = np.maximum.accumulate(episodes.deposited * is_paid, axis=1)
    owed = episodes.cargo + episodes.deposited - paid
    credit = paid + s.shaping * owed
    credit[:, -1] = episodes.deposited[:, -1]
    return np.asarray(np.diff(credit, axis=1, prepend=0) / UNIT, np.float32)


def learn(
    s: Settings, online: QNetwork, target: QNetwork, optimiser: torch.optim.Optimizer, batch: Batch
) -> Floats:
    """One update. Returns each step's error before it."""
    device = online.head.weight.device
    seen, actions, returns, later, discounts, weights = (
        torch.from_numpy(part).to(device) for part in batch
    )
    actions = actions[:, None]
    q_values = online(seen)
    with torch.no_grad():
        later_values = target(later)
        # Choosing by one network and valuing by the other curbs optimism (van Hasselt, 2016).
        choice = (online(later) if s.double else later_values).argmax(1, keepdim=True)
        td_target = returns + discounts * later_values.gather(1, choice)[:, 0]
        if s.gap:
            # A wasted turn costs a fiftieth of a position's value, which the network's own errors
            # would hide. Advantage learning widens that gap (Bellemare et al., 2016).
            present = target(seen)
            td_target -= s.gap * (present.amax(1) - present.gather(1, actions)[:, 0])
    taken = q_values.gather(1, actions)[:, 0]
    loss = (weights * nn.functional.huber_loss(taken, td_target, reduction="none")).mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return np.asarray((td_target - taken.detach()).cpu().numpy())
