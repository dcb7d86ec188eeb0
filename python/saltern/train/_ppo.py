"""Proximal policy optimisation (Schulman et al., 2017), for any network that steers ships.

Each ship is an agent that is paid for its own halite, and all share the network. Each round has the
bot itself play some whole games, in Rust, and then learns from them.
"""

import copy
import dataclasses
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from saltern._actions import Action
from saltern._checks import MAX_PLAYERS, MAX_SEED, MAX_SIDE, MAX_TURNS
from saltern._fleet import FleetRules
from saltern._seeds import FIRST_DRAWN
from saltern.train._files import Point, Weights
from saltern.train._muon import Muon
from saltern.train._rollouts import Experience, Games, advantages, nearby_gains
from saltern.train._run import Round, Run
from saltern.train._settings import setting

MAX_GRADIENT_NORM = 0.5
# With --start the critic is new, so the network's rate rises over this many rounds.
WARM_UP_ROUNDS = 10
# With --keep, this share of the kept steps is drawn evenly, for the critic's sake.
EVEN_SHARE = 0.4
LEAST_CHANCE = 1e-30
# Without these instructions, bfloat16 is slower than float32.
CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@dataclasses.dataclass(frozen=True)
class Settings:
    start: str = setting("", "weights or a built-in bot to go on from; else a new network")
    seed: int = setting(1, "of the maps, the first weights and every draw", 0, MAX_SEED)
    rounds: int = setting(200, "the rounds in all", 1, 10**9)
    minutes: float = setting(0.0, "train for so long by the clock, in place of --rounds", 0.0, 1e6)
    games: int = setting(2, "the games in a round", 1, 4096)
    size: int = setting(32, "the side of the maps", 8, MAX_SIDE)
    players: int = setting(2, "the players in a game", 1, MAX_PLAYERS)
    four_players: float = setting(
        0.0, "the share of the training games with four instead", 0.0, 1.0
    )
    turns: int = setting(400, "the length of a game, or with 0 the contest's", 0, MAX_TURNS)
    opponent: tuple[str, ...] = setting(
        (), "a bot or a shell command to train against; may be repeated"
    )
    pool: float = setting(0.0, "the share of the games against those and past selves", 0.0, 1.0)

    ships: int = setting(25, "a player buys ships while it has fewer", 1, 10_000)
    spawn_until: float = setting(0.5, "and only in this share of the game", 0.0, 1.0)
    spawn_halite: int = setting(0, "and while the map has this much for each ship", 0, 10**6)
    dropoff_ships: int = setting(
        0, "the ships for each structure before a dropoff; 0 builds none", 0, 10_000
    )
    dropoff_halite: int = setting(200, "the mean halite that a dropoff needs around it", 0, 10**6)
    avoid_collisions: bool = setting(True, "keep own ships apart by an assignment")

    shaping: float = setting(0.8, "the share of cargo that is paid in advance", 0.0, 1.0)
    trades: float = setting(
        0.0, "the weight of cargo when ships collide in a duel; 0 counts only own losses", 0.0, 10.0
    )
    concessions: float = setting(
        0.0, "the share that a ship is charged of the bonus that it gives to enemies", 0.0, 10.0
    )
    depletion: float = setting(
        0.0, "and of what the halite that it mines would later have added to its lead", 0.0, 10.0
    )
    interest: float = setting(
        0.0, "and of 1.5%% of its cargo a turn, while money buys ships", 0.0, 10.0
    )
    neighbours: float = setting(
        0.0, "the weight of the advantages of the ships nearby, the enemies' as a loss", 0.0, 1.0
    )
    gamma: float = setting(0.98, "the discount", 0.0, 1.0)
    gae_lambda: float = setting(0.9, "the decay of later errors in an advantage", 0.0, 1.0)
    epochs: int = setting(1, "the passes over a round's games", 1, 100)
    keep: float = setting(
        1.0, "learn from about this share of the steps, mostly those that teach most", 0.001, 1.0
    )
    precision: str = setting(
        "float32",
        "of the updates; auto is bfloat16 on a CPU that has instructions for it",
        *("float32", "bfloat16", "auto"),
    )
    batch: int = setting(64, "the boards in an update, or for fleet the ships", 1, 65_536)
    rate: float = setting(0.0001, "the learning rate, which falls evenly to 0", 0.0, 1.0)
    critic_rate: float = setting(0.003, "that of the critic, which always starts anew", 0.0, 1.0)
    clip: float = setting(0.2, "the change in a move's chance that an update may use", 0.0, 1.0)
    entropy: float = setting(0.0, "the reward for uncertain moves, at the start", 0.0, 1.0)
    final_entropy: float = setting(
        0.0, "and at the end; below 0 it makes the bot decisive", -1.0, 1.0
    )
    anchor: float = setting(0.1, "the cost of straying from the weights of --start", 0.0, 100.0)

    checkpoints: int = setting(20, "how often to validate and save", 1, 100_000)
    against: str = setting("priority", "the bot or the shell command to validate against")
    validation: int = setting(8, "the games of a validation", 1, 10_000)
    gate: int = setting(
        0,
        "the most games for beating the best weights; 0 goes by validation halite",
        0,
        10_000,
    )

    @property
    def sizes(self) -> range:
        return range(self.size, self.size + 1)

    @property
    def rules(self) -> FleetRules:
        names = (field.name for field in dataclasses.fields(FleetRules))
        return FleetRules(**{name: getattr(self, name) for name in names})


class Outputs(NamedTuple):
    """With a row for each ship."""

    logits: Tensor
    values: Tensor
    others: tuple[Tensor, ...] = ()
    """Whatever else the network says. PPO does not train it, so the anchor keeps it as it was."""


class Agent(nn.Module):  # type: ignore[misc]
    """A `network`, which the bot plays, and a `critic`, which only training needs."""

    network: nn.Module
    critic: nn.Module

    def matrices(self) -> list[Tensor]:
        """Those of the network that Muon trains. Adam has the rest."""
        return []

    def played(self) -> Mapping[str, Tensor]:
        """The arrays with which the games of a round are played."""
        return dict(self.network.state_dict())

    def groups(self, experience: Experience) -> int:
        """Into how many inseparable groups the steps fall."""
        raise NotImplementedError

    def inputs(self, experience: Experience, groups: NDArray[np.int64]) -> tuple[Any, ...]:
        """The rows of the steps in `groups`, and then the arguments of `forward` for them."""
        raise NotImplementedError


def train(s: Settings, run: Run, agent: Agent, start: Weights, games: Games | None = None) -> None:
    """`start` names the model and the encoder, and has any earlier training."""
    agent.to(run.device)
    anchor = copy.deepcopy(agent) if s.start and s.anchor else None
    rules = dataclasses.asdict(s.rules)
    games = games or Games(s, run.jobs)
    data = {
        "training_seeds_from": FIRST_DRAWN,
        "validation_seeds": list(games.validation_seeds),
        "start": start.training or None,
    }

    by_muon = {id(it) for it in agent.matrices()}
    by_adam = [it for it in agent.network.parameters() if id(it) not in by_muon]
    groups = [{"params": by_adam}, {"params": agent.critic.parameters()}]
    optimisers = {"optimiser": torch.optim.Adam(groups, fused=True)}
    if by_muon:
        optimisers["muon"] = Muon(agent.matrices(), s.rate, decay=0)
    run.resume(agent=agent, games=games, **optimisers)

    def weights() -> Weights:
        return start._replace(arrays=agent.network.state_dict(), training=data, rules=rules)

    def checkpoint(figures: Point, rng: np.random.Generator, played: int) -> None:
        file = weights().to_bytes()
        point = {"games": played, **games.validate(file), **figures}
        if s.gate and run.best_weights:
            is_best = games.wins_gate(file, run.best_weights, rng)
        else:
            is_best = run.improves(point, "validation_halite")
        games.remember(file)
        run.record(
            point | {"ship_steps": games.steps, "promoted": int(is_best)}, weights(), is_best
        )

    if s.start and s.gate and not run.curve:
        checkpoint({}, np.random.default_rng(s.seed), 0)
    for now in run.rounds(s.rounds, minutes=s.minutes):
        experience = games.play(weights()._replace(arrays=agent.played()).to_bytes(), now.rng)
        figures = learn(s, now, agent, anchor, optimisers, experience)
        if run.is_due():
            figures = {"training_halite": experience.deposited, **figures}
            checkpoint(figures, now.rng, (now.number + 1) * s.games)


def learn(
    s: Settings,
    now: Round,
    agent: Agent,
    anchor: Agent | None,
    optimisers: Mapping[str, torch.optim.Optimizer],
    experience: Experience,
) -> Point:
    """A round's updates. Returns their mean losses."""
    device, steps, count = (
        next(agent.parameters()).device,
        experience.steps,
        agent.groups(experience),
    )
    if len(steps) == 0:
        return {}
    left, warmth = 1 - now.progress, min((now.number + 1) / WARM_UP_ROUNDS, 1) if s.start else 1
    for optimiser in optimisers.values():
        for group, rate in zip(
            optimiser.param_groups, (s.rate * warmth, s.critic_rate), strict=False
        ):
            group["lr"] = rate * left
    free, actions = (torch.tensor(it, device=device) for it in (steps.free > 0, steps.action))

    def batches(order: NDArray[np.int64]) -> Any:
        for groups in np.array_split(order, max(math.ceil(len(order) / s.batch), 1)):
            rows, *inputs = (
                torch.from_numpy(it).to(device) for it in agent.inputs(experience, groups)
            )
            yield rows, inputs

    if experience.estimates is None:
        chances, values = torch.zeros(2, len(steps), device=device)
        with torch.no_grad():
            for rows, inputs in batches(np.arange(count)):
                with _precision(s.precision, device):
                    outputs = agent(*inputs)
                log_probs = _log_probs(outputs.logits, free[rows])
                chances[rows] = log_probs.gather(1, actions[rows, None])[:, 0].exp()
                values[rows] = outputs.values.float()
    else:
        chances, values = torch.tensor(experience.estimates.T, device=device).contiguous()
        chances = chances.where(free, 1)
    old_log_probs = chances.clamp(min=LEAST_CHANCE).log()
    charges = (
        s.concessions * steps.conceded + s.depletion * steps.depletion + s.interest * steps.interest
    )
    settings = s.shaping, s.gamma, s.gae_lambda, s.trades, experience.rewards, charges
    own = advantages(steps, values.cpu().numpy(), *settings)
    returns = values + (gains := torch.from_numpy(own).to(device))
    # The share of the returns' variance that the critic foresaw.
    explained = (1 - gains.var(correction=0) / (returns.var(correction=0) + 1e-6)).item()
    if s.neighbours:
        gains = gains + s.neighbours * torch.from_numpy(nearby_gains(steps, own)).to(device)
    gains = (gains - gains.mean()) / (gains.std(correction=0) + 1e-6)
    shares = _shares(gains.abs() * (1 - chances), s.keep)

    logged, bonus = defaultdict(list), s.entropy * left + s.final_entropy * now.progress
    for _ in range(s.epochs):
        kept = np.arange(count)
        if s.keep < 1:
            kept = np.flatnonzero(now.rng.random(count, np.float32) < shares.cpu().numpy())
        for rows, inputs in batches(now.rng.permutation(kept)) if len(kept) else ():
            with _precision(s.precision, device):
                outputs = agent(*inputs)
            log_probs = _log_probs(outputs.logits, free[rows])
            log_ratio = log_probs.gather(1, actions[rows, None])[:, 0] - old_log_probs[rows]
            ratio, gain = log_ratio.exp(), gains[rows]
            clipped = ratio.clamp(1 - s.clip, 1 + s.clip)
            terms = {
                "policy_loss": -torch.minimum(ratio * gain, clipped * gain),
                "value_loss": nn.functional.huber_loss(
                    outputs.values.float(), returns[rows], reduction="none"
                ),
                "entropy": -(log_probs.exp() * log_probs).sum(1),
                # An estimate of the divergence from the policy that played.
                "kl": ratio - 1 - log_ratio,
            }
            # A step that is seldom kept stands for the others like it.
            weights = shares[rows].reciprocal()
            weights /= weights.sum()
            parts = {name: it @ weights for name, it in terms.items()}
            loss = parts["policy_loss"] + parts["value_loss"] - bonus * parts["entropy"]
            if anchor is not None:
                with torch.no_grad():
                    first = anchor(*inputs)
                first_log_probs = _log_probs(first.logits, free[rows])
                drift = (first_log_probs.exp() * (first_log_probs - log_probs)).sum(1) @ weights
                drift += sum(map(nn.functional.huber_loss, outputs.others, first.others))
                loss += s.anchor * drift
            agent.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.network.parameters(), MAX_GRADIENT_NORM)
            with _precision(s.precision, device):
                for optimiser in optimisers.values():
                    optimiser.step()
            for name, part in parts.items():
                logged[name].append(part.detach())
    means = {name: torch.stack(it).mean().item() for name, it in logged.items()}
    return means | {"explained_variance": explained}


def _precision(name: str, device: Any) -> Any:
    """The context in which matrices are multiplied at the precision of this `name`."""
    is_quick = device.type == "cpu" and CPU_HAS_BFLOAT16
    enabled = name == "bfloat16" or (name == "auto" and is_quick)
    return torch.autocast(device.type, torch.bfloat16, enabled)


def _shares(gradients: Tensor, keep: float) -> Tensor:
    """The chance with which each step is kept, given the size of its policy gradient."""
    if keep == 1:
        return torch.ones_like(gradients)
    relative = gradients / (gradients.mean() + 1e-12)
    return (keep * (EVEN_SHARE + (1 - EVEN_SHARE) * relative)).clamp(max=1)


def _log_probs(logits: Tensor, free: Tensor) -> Tensor:
    """A ship that is not `free` must stay. Infinity would make the entropy undefined."""
    moves = torch.arange(Action.CONSTRUCT, device=free.device) != Action.STAY
    return logits.float().masked_fill(moves & ~free[:, None], -1e9).log_softmax(1)
