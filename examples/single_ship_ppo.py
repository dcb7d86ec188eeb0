"""Trains Stable-Baselines3's PPO on the single ship, and then plays the policy as a bot.

pip install stable-baselines3
python examples/single_ship_ppo.py --steps 200000
"""

import argparse
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import saltern


def features(window: np.ndarray) -> np.ndarray:
    """The halite around the ship, its cargo, and the way home: enough for a small network."""
    halite, cargo, home = window
    y, x = np.argwhere(home)[0] - 16
    own = [cargo[16, 16], np.sign(x), np.sign(y), (abs(x) + abs(y)) / 16]
    return np.append(halite[14:19, 14:19], own).astype(np.float32) * 3


class Guided(gymnasium.Wrapper[Any, Any, Any, Any]):
    """A ship that moves at random hardly ever deposits, so a third is paid early, for mining."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(-3, 6, (29,))
        self.cargo = 0

    def reset(self, **arguments: Any) -> tuple[np.ndarray, dict[str, Any]]:
        window, info = self.env.reset(**arguments)
        self.cargo = 0
        return features(window), info

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        window, deposited, terminated, truncated, info = self.env.step(action)
        loaded, self.cargo = info["cargo"] - self.cargo, info["cargo"]
        return features(window), (float(deposited) + loaded / 3) / 100, terminated, truncated, info


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200_000)
    steps = parser.parse_args().steps

    env = make_vec_env(lambda: Guided(gymnasium.make("saltern/SingleShip-v0")), 16, seed=1000)
    model = PPO("MlpPolicy", env, n_steps=128, batch_size=256, gamma=0.97, seed=1000, device="cpu")
    bot = saltern.single_ship_bot(lambda window: int(model.predict(features(window))[0]))

    def mean_deposit() -> float:
        games = [saltern.play([bot, "idle"], seed=seed, turns=300) for seed in range(1, 6)]
        return float(np.mean([game.scores[0] - 4000 for game in games]))

    print(f"Mean deposit before training: {mean_deposit():.0f}")
    model.learn(steps)
    print(f"Mean deposit after training: {mean_deposit():.0f}")


if __name__ == "__main__":
    main()
