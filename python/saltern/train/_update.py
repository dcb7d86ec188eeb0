"""What PPO learns from the games of one round."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from saltern._actions import Action
from saltern.train._files import Point
from saltern.train._ppo_settings import Settings
from saltern.train._rollouts import Experience, advantages, nearby_gains
from saltern.train._run import Round

MAX_GRADIENT_NORM = 0.5
# With --start the critic is new, so the network's rate rises over this many rounds.
WARM_UP_ROUNDS = 10
# With --keep, this share of the kept steps is drawn evenly, for the critic's sake.
EVEN_SHARE = 0.4
LEAST_CHANCE = 1e-30
# Without these instructions, bfloat16 is slower than float32.
CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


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


class _Targets(NamedTuple):
    """With a row for each step."""

    free: Tensor
    actions: Tensor
    log_probs: Tensor
    """Those of the actions, in the games."""
    gains: Tensor
    returns: Tensor
    shares: Tensor
    """The chance with which the step is learned from."""


def learn(
    s: Settings,
    now: Round,
    agent: Agent,
    anchor: Agent | None,
    optimisers: Mapping[str, torch.optim.Optimizer],
    experience: Experience,
) -> Point:
    """A round's updates. Returns their mean losses."""
    if len(experience.steps) == 0:
        return {}
    left, warmth = 1 - now.progress, min((now.number + 1) / WARM_UP_ROUNDS, 1) if s.start else 1
    for optimiser in optimisers.values():
        for group, rate in zip(
            optimiser.param_groups, (s.rate * warmth, s.critic_rate), strict=False
        ):
            group["lr"] = rate * left
    targets, explained = _targets(s, agent, experience)
    count, device = agent.groups(experience), targets.free.device

    logged, bonus = defaultdict(list), s.entropy * left + s.final_entropy * now.progress
    for _ in range(s.epochs):
        kept = np.arange(count)
        if s.keep < 1:
            kept = np.flatnonzero(now.rng.random(count, np.float32) < targets.shares.cpu().numpy())
        for rows, inputs in _batches(s, agent, experience, now.rng.permutation(kept)):
            with _precision(s.precision, device):
                outputs = agent(*inputs)
            batch = _Targets(*(column[rows] for column in targets))
            log_probs = _log_probs(outputs.logits, batch.free)
            # A step that is seldom kept stands for the others like it.
            weights = batch.shares.reciprocal()
            weights /= weights.sum()
            terms = _terms(s.clip, log_probs, outputs.values.float(), batch)
            parts = {name: it @ weights for name, it in terms.items()}
            loss = parts["policy_loss"] + parts["value_loss"] - bonus * parts["entropy"]
            if anchor is not None:
                with torch.no_grad():
                    first = anchor(*inputs)
                first_log_probs = _log_probs(first.logits, batch.free)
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


def _batches(
    s: Settings, agent: Agent, experience: Experience, order: NDArray[np.int64]
) -> Iterator[tuple[Tensor, list[Tensor]]]:
    device = next(agent.parameters()).device
    for groups in np.array_split(order, math.ceil(len(order) / s.batch)) if len(order) else ():
        rows, *inputs = (torch.from_numpy(it).to(device) for it in agent.inputs(experience, groups))
        yield rows, inputs


def _targets(s: Settings, agent: Agent, experience: Experience) -> tuple[_Targets, float]:
    """Also gives the share of the returns' variance that the critic foresaw."""
    device, steps = next(agent.parameters()).device, experience.steps
    free, actions = (torch.tensor(it, device=device) for it in (steps.free > 0, steps.action))
    if experience.estimates is None:
        chances, values = torch.zeros(2, len(steps), device=device)
        for rows, inputs in _batches(s, agent, experience, np.arange(agent.groups(experience))):
            with torch.no_grad(), _precision(s.precision, device):
                outputs = agent(*inputs)
            log_probs = _log_probs(outputs.logits, free[rows])
            chances[rows] = log_probs.gather(1, actions[rows, None])[:, 0].exp()
            values[rows] = outputs.values.float()
    else:
        chances, values = torch.tensor(experience.estimates.T, device=device).contiguous()
        chances = chances.where(free, 1)
    charges = (
        s.concessions * steps.conceded + s.depletion * steps.depletion + s.interest * steps.interest
    )
    settings = s.shaping, s.gamma, s.gae_lambda, s.trades, experience.rewards, charges
    own = advantages(steps, values.cpu().numpy(), *settings)
    returns = values + (gains := torch.from_numpy(own).to(device))
    explained = (1 - gains.var(correction=0) / (returns.var(correction=0) + 1e-6)).item()
    if s.neighbours:
        gains = gains + s.neighbours * torch.from_numpy(nearby_gains(steps, own)).to(device)
    gains = (gains - gains.mean()) / (gains.std(correction=0) + 1e-6)
    shares = _shares(gains.abs() * (1 - chances), s.keep)
    log_probs = chances.clamp(min=LEAST_CHANCE).log()
    return _Targets(free, actions, log_probs, gains, returns, shares), explained


def _terms(clip: float, log_probs: Tensor, values: Tensor, batch: _Targets) -> dict[str, Tensor]:
    """Each step's losses, and what else the curves show."""
    log_ratio = log_probs.gather(1, batch.actions[:, None])[:, 0] - batch.log_probs
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return {
        "policy_loss": -torch.minimum(ratio * batch.gains, clipped * batch.gains),
        "value_loss": nn.functional.huber_loss(values, batch.returns, reduction="none"),
        "entropy": -(log_probs.exp() * log_probs).sum(1),
        # An estimate of the divergence from the policy that played.
        "kl": ratio - 1 - log_ratio,
    }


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
