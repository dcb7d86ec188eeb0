"""Improve the bot unet by self-play, with proximal policy optimisation.

Each ship is an agent that is paid for its own halite, and all share the network. Each round plays
some whole games side by side, and then learns from them (Schulman et al., 2017).
"""

import copy
import dataclasses
import math

import numpy as np
import torch
from torch import Tensor, nn

from saltern._actions import Action
from saltern._checks import MAX_PLAYERS, MAX_SEED, MAX_SIDE, MAX_TURNS
from saltern._seeds import FIRST_DRAWN
from saltern._state import POOLED, plane_names
from saltern._vector import VectorEnv
from saltern.train import _unet
from saltern.train._run import Run, is_due
from saltern.train._self_play import Experience, Fleets, play
from saltern.train._settings import InputError, setting
from saltern.train._unet import Answer, Shape, UNet

BOT = "unet"
# The maps that choose the best weights are never trained on.
FIRST_VALIDATION_SEED = 20_001
CRITIC_UNITS = 64
LONGEST_GRADIENT = 0.5


@dataclasses.dataclass(frozen=True)
class Settings:
    start: str = setting("", "weights to go on from; without any, a small new network")
    seed: int = setting(1, "of the maps, the first weights and every draw", 0, MAX_SEED)
    rounds: int = setting(200, "the rounds in all", 1, 10**9)
    games: int = setting(2, "the games in a round, and in a validation", 1, 4096)
    size: int = setting(32, "the side of the maps", 8, MAX_SIDE)
    players: int = setting(2, "the players in a game", 1, MAX_PLAYERS)
    turns: int = setting(400, "the length of a game", 2, MAX_TURNS)
    ships: int = setting(25, "a player buys ships while it has fewer", 1, 10_000)
    spawn_until: float = setting(0.5, "and only in this share of the game", 0.0, 1.0)
    shaping: float = setting(0.8, "the share of cargo that is paid in advance", 0.0, 1.0)
    gamma: float = setting(0.98, "the discount", 0.0, 1.0)
    gae_lambda: float = setting(0.9, "the decay of later errors in an advantage", 0.0, 1.0)
    epochs: int = setting(1, "the passes over a round's games", 1, 100)
    batch: int = setting(64, "the boards in an update", 1, 65_536)
    rate: float = setting(0.0001, "Adam's learning rate, which falls evenly to 0", 0.0, 1.0)
    critic_rate: float = setting(0.003, "that of the critic, which always starts anew", 0.0, 1.0)
    clip: float = setting(0.2, "the change in a move's chance that an update may use", 0.0, 1.0)
    entropy: float = setting(0.0, "the reward for keeping moves uncertain", 0.0, 1.0)
    anchor: float = setting(0.1, "the cost of straying from the weights of --start", 0.0, 100.0)
    checkpoints: int = setting(20, "how often to validate and save", 1, 100_000)


METHODS = {
    "fine-tune": Settings(),
    "small": Settings(
        rounds=100, games=16, size=8, turns=50, ships=3, epochs=2, rate=0.002, entropy=0.01
    ),
}


class Agent(nn.Module):  # type: ignore[misc]
    """The network, and a critic of each ship's prospects that reads it but does not change it."""

    def __init__(self, network: UNet) -> None:
        super().__init__()
        self.network = network
        inputs = network.shape.units + network.shape.planes
        self.critic = nn.Sequential(
            nn.Linear(inputs, CRITIC_UNITS), nn.ReLU(), nn.Linear(CRITIC_UNITS, 1)
        )

    def forward(self, planes: Tensor, cells: Tensor, free: Tensor) -> tuple[Tensor, Tensor, Answer]:
        """The log chances of each ship's five moves, its value, and all that the network said."""
        answer, (boards, ys, xs) = self.network(planes, cells), cells.T
        seen = torch.cat([answer.features.detach(), planes[boards, :, ys, xs]], 1)
        return log_chances(answer, free), self.critic(seen)[:, 0], answer


def log_chances(answer: Answer, free: Tensor) -> Tensor:
    """A ship that is not `free` must stay. None builds."""
    moves = torch.arange(Action.CONSTRUCT, device=free.device) != Action.STAY
    # Infinity would make the entropy undefined.
    return (
        answer.scores[:, : Action.CONSTRUCT]
        .masked_fill(moves & ~free[:, None], -1e9)
        .log_softmax(1)
    )


def train(settings: Settings, run: Run) -> None:
    s = settings
    network, encoder, earlier = _unet.load(s.start) if s.start else (None, POOLED, None)
    planes = plane_names(encoder, s.players)
    network = network or UNet(Shape(len(planes), levels=2, filters=16, units=64, heads=False))
    if network.shape.planes != len(planes):
        raise InputError(f"{s.start} is not for games of {s.players} players")
    original = copy.deepcopy(network).to(run.device) if s.start and s.anchor else None
    agent = Agent(network).to(run.device)
    groups = [{"params": it.parameters()} for it in (network, agent.critic)]
    optimiser = torch.optim.Adam(groups, fused=True)
    run.resume(agent=agent, optimiser=optimiser)

    fleets = Fleets(planes, s.ships, s.spawn_until * s.turns, s.shaping, s.gamma, s.gae_lambda)
    env = VectorEnv(
        s.games,
        size=s.size,
        players=s.players,
        turns=s.turns,
        encoder=encoder,
        ship_reward="deposit",
        threads=run.threads,
    )
    for number, dice in run.rounds(s.rounds):
        seeds = dice.integers(FIRST_DRAWN, MAX_SEED, s.games, endpoint=True).tolist()
        experience = play(env, seeds, agent, fleets, dice)
        for group, rate in zip(optimiser.param_groups, (s.rate, s.critic_rate), strict=True):
            group["lr"] = rate * (1 - number / s.rounds)
        for _ in range(s.epochs):
            order = dice.permutation(len(experience.planes))
            for boards in np.array_split(order, math.ceil(len(order) / s.batch)):
                learn(s, agent, original, optimiser, experience.of_boards(boards))

        if is_due(number, s.rounds, s.checkpoints):
            seeds = list(range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + s.games))
            validation = play(env, seeds, agent, fleets, np.random.default_rng(s.seed))
            point = {
                "games": (number + 1) * s.games,
                "validation_halite": validation.deposited,
                "training_halite": experience.deposited,
            }
            data = {"training_seeds_from": FIRST_DRAWN, "validation_seeds": seeds, "start": earlier}
            run.record(point, "validation_halite", network, encoder, data)


def learn(
    s: Settings,
    agent: Agent,
    original: UNet | None,
    optimiser: torch.optim.Optimizer,
    experience: Experience,
) -> None:
    """One update."""
    if len(experience.steps.moves) < 2:
        return
    device = agent.network.mean.device
    planes, cells, free, moves, before, advantages, returns = (
        torch.from_numpy(it).to(device) for it in (experience.planes, *experience.steps)
    )
    chances, values, answer = agent(planes, cells, free)
    ratio = (chances.gather(1, moves[:, None])[:, 0] - before).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
    gain = torch.minimum(ratio * advantages, ratio.clamp(1 - s.clip, 1 + s.clip) * advantages)
    entropy = -(chances.exp() * chances).sum(1)
    loss = (nn.functional.huber_loss(values, returns) - gain - s.entropy * entropy).mean()
    if original is not None:
        with torch.no_grad():
            old = original(planes, cells)
        old_chances = log_chances(old, free)
        loss += s.anchor * (old_chances.exp() * (old_chances - chances)).sum(1).mean()
        if original.shape.heads:
            # Self-play does not train the heads, but changes the layers that they read.
            heads = [
                (answer.sites, old.sites),
                (answer.spawn, old.spawn),
                (answer.value, old.value),
            ]
            loss += s.anchor * sum(nn.functional.huber_loss(*pair) for pair in heads)
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(agent.network.parameters(), LONGEST_GRADIENT)
    optimiser.step()
