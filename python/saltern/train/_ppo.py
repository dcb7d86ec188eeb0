"""Proximal policy optimisation (Schulman et al., 2017), for any network that steers ships.

Each ship is an agent that is paid for its own halite, and all share the network. Each round has the
bot itself play some whole games, in Rust, and then learns from them.
"""

import copy
import dataclasses

import numpy as np
import torch

from saltern._seeds import FIRST_DRAWN
from saltern.train._files import Point, Weights
from saltern.train._muon import Muon
from saltern.train._ppo_settings import Settings
from saltern.train._rollouts import Games
from saltern.train._run import Run
from saltern.train._update import Agent, learn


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
