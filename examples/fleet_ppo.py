"""Trains a fleet from scratch by PPO on ShipEnv, and then plays it as a bot.

pip install torch
python examples/fleet_ppo.py --rounds 100

Every ship is an agent, and all share one network. A round plays some turns of many games, and
learns from them. `python -m saltern.train fleet` is the tuned version, which also plays in Rust.
"""

import argparse
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor, nn

import saltern


@dataclass
class Settings:
    seed: int = 1
    rounds: int = 100
    games: int = 8
    size: int = 32
    turns: int = 400
    steps: int = 100  # The turns in a round.
    shaping: float = 0.8  # The share of a ship's cargo that is paid in advance.
    gamma: float = 0.98
    gae_lambda: float = 0.9
    epochs: int = 2
    batch: int = 512
    rate: float = 0.001
    clip: float = 0.2
    entropy: float = 0.01


class Agent(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        inputs = saltern.ShipEnv.observation_size
        self.layers = nn.Sequential(
            nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 6)
        )

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log probabilities of each ship's five moves, and its value."""
        logits, values = self.layers(observations.float() / 100).split([5, 1], 1)
        return logits.masked_fill(~masks[:, :5], -1e9).log_softmax(1), values[:, 0]

    def act(self, observations: np.ndarray, masks: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """Also scores with Gumbel noise. The best is a draw from the policy, and where two ships
        want one cell, the environment falls back on the next best."""
        with torch.no_grad():
            log_probs, values = self(torch.tensor(observations), torch.tensor(masks))
        return log_probs - torch.empty_like(log_probs).exponential_().log(), log_probs, values


def collect(
    s: Settings, env: saltern.ShipEnv, ships: saltern.Ships, agent: Agent
) -> tuple[saltern.Ships, list[Tensor]]:
    """Plays a round. Returns the ships after it, and columns with a row for each ship and turn."""
    turns = []
    for _ in range(s.steps):
        scores, log_probs, values = agent.act(ships.observations, ships.masks)
        step = env.step(scores.numpy())
        # A ship that is gone has the next row -1, which finds the 0 that is appended.
        loaded = np.append(step.ships.table.cargo, 0)[step.next_rows] - ships.table.cargo
        rewards = torch.tensor((step.rewards.deposited + s.shaping * loaded) / 200).float()
        turns.append((ships, scores.argmax(1), log_probs, values, rewards, step.next_rows))
        ships = step.ships
        for game in step.finished.values():
            print(f"map {game.seed}: scores {game.scores}")

    # Advantages follow each ship backwards through its life, from its value after the round.
    next_values = agent.act(ships.observations, ships.masks)[2]
    advantages, rows = torch.zeros_like(next_values), []
    for seen, actions, log_probs, values, rewards, next_rows in reversed(turns):
        later = next_values + s.gae_lambda * advantages
        advantages = rewards + s.gamma * nn.functional.pad(later, (0, 1))[next_rows] - values
        taken, next_values = log_probs.gather(1, actions[:, None])[:, 0], values
        inputs = torch.tensor(seen.observations), torch.tensor(seen.masks)
        rows.append((*inputs, actions, taken, advantages, advantages + values))
    return ships, [torch.cat(column) for column in zip(*rows, strict=True)]


def learn(s: Settings, agent: Agent, optimiser: torch.optim.Adam, columns: list[Tensor]) -> None:
    for _ in range(s.epochs):
        for rows in torch.randperm(len(columns[0])).split(s.batch):
            observations, masks, actions, taken, advantages, returns = (it[rows] for it in columns)
            log_probs, values = agent(observations, masks)
            ratio = (log_probs.gather(1, actions[:, None])[:, 0] - taken).exp()
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
            clipped = ratio.clamp(1 - s.clip, 1 + s.clip)
            gain = torch.minimum(ratio * advantages, clipped * advantages).mean()
            entropy = -(log_probs.exp() * log_probs).sum(1).mean()
            loss = nn.functional.huber_loss(values, returns) - gain - s.entropy * entropy
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for field in fields(Settings):
        parser.add_argument(f"--{field.name}", type=type(field.default), default=field.default)
    s = Settings(**vars(parser.parse_args()))

    torch.manual_seed(s.seed)
    agent = Agent()
    optimiser = torch.optim.Adam(agent.parameters(), s.rate)
    rules = saltern.FleetRules(dropoff_ships=0)
    bot = saltern.ship_bot(lambda *seen: agent.act(*seen)[0].numpy(), rules)

    def mean_score() -> float:
        games = [
            saltern.play([bot, "idle"], size=s.size, seed=it, turns=s.turns) for it in range(4)
        ]
        return float(np.mean([game.scores[0] for game in games]))

    before = mean_score()
    # Maps from this seed on are never those that the bot is judged on.
    env = saltern.ShipEnv(s.games, size=s.size, turns=s.turns, rules=rules)
    ships = env.reset(seed=1000 * s.seed)
    for number in range(s.rounds):
        optimiser.param_groups[0]["lr"] = s.rate * (1 - number / s.rounds)
        ships, columns = collect(s, env, ships, agent)
        learn(s, agent, optimiser, columns)
    print(f"Mean score before training: {before:.0f}, and after: {mean_score():.0f}")


if __name__ == "__main__":
    main()
