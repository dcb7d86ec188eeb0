"""The speed of the Python environments. It needs `pip install .` and two idle cores.

    python bench/environments.py [--rounds 5] [--games 32]

Only the time inside `step` and `reset` counts. Each figure is the median of the rounds.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import saltern

# Where each of north, south, east and west leads, as a shift along an axis.
SHIFTS = [(-1, 1), (1, 1), (1, 2), (-1, 2)]
FLEET = 34


@dataclass
class Clock:
    steps: int = 0
    wall: float = 0
    cpu: float = 0

    @contextmanager
    def counting(self, steps: int) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.wall += time.perf_counter() - wall
        self.cpu += time.process_time() - cpu
        self.steps += steps


def check(game: saltern.Game) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "game.hlt"
        game.save_replay(path)
        replay = saltern.load_replay(path)
    replay.verify()
    assert game.is_over
    assert replay.scores == game.scores


def single_ship(episodes: int = 200) -> Clock:
    env, clock = gymnasium.make("saltern/SingleShip-v0"), Clock()
    for seed in range(episodes):
        actions = np.random.default_rng(seed).integers(5, size=299).tolist()
        with clock.counting(len(actions)):
            env.reset(seed=seed)
            for action in actions:
                env.step(action)
    check(env.get_wrapper_attr("game"))
    return clock


def wander(planes: np.ndarray, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Half of the ships move, all one way and onto free cells, so that the fleets stay large."""
    names = saltern.plane_names()
    own, enemy, yard = (
        planes[:, names.index(it)] > 0 for it in ["own_ships", "enemy_ships", "own_shipyard"]
    )
    way = random.integers(4)
    shift, axis = SHIFTS[way]
    blocked = np.roll(own | enemy | yard, -shift, axis)
    moving = own & ~blocked & (yard | (random.random(own.shape[1:]) < 0.5))
    spawn = (own.sum(axis=(1, 2)) < FLEET) & ~(own & yard & ~moving).any(axis=(1, 2))
    return {"moves": moving * (way + 1), "spawn": spawn}


def vector(games: int, threads: int) -> tuple[Clock, float, list[int]]:
    """Also the mean number of ships in a game, and the scores."""
    env = saltern.VectorEnv(
        games, threads=threads, copy=False, constants={"INITIAL_ENERGY": 200_000}
    )
    clock, random, ships = Clock(), np.random.default_rng(0), []
    info: dict[str, Any]
    with clock.counting(0):
        planes, info = env.reset(seed=0)
    for _ in range(400):
        ships.append(np.sum(info["ship_ids"] >= 0) / games)
        actions = wander(planes, random)
        with clock.counting(games):
            planes, _, _, _, info = env.step(actions)
    check(env.game(games - 1))
    return clock, float(np.mean(ships)), info["score"].tolist()


def ship_env(games: int) -> Clock:
    """It counts ship-steps, with fleets as large as those of `vector`."""
    rules = saltern.FleetRules(ships=FLEET, spawn_until=1, spawn_halite=0, dropoff_ships=0)
    env = saltern.ShipEnv(games, rules=rules, threads=1, constants={"INITIAL_ENERGY": 200_000})
    clock, random = Clock(), np.random.default_rng(0)
    with clock.counting(0):
        fleet = env.reset(seed=0)
    for _ in range(400):
        scores = random.random((len(fleet.ids), 5), np.float32)
        with clock.counting(len(scores)):
            step = env.step(scores)
        fleet = step.ships
    check(step.finished[games - 1])
    return clock


def report(name: str, clocks: list[Clock]) -> float:
    rates = sorted(clock.steps / clock.wall for clock in clocks)
    by_cpu = statistics.median(clock.steps / clock.cpu for clock in clocks)
    median = statistics.median(rates)
    print(f"{name}: {median:,.0f} steps a second ({rates[0]:,.0f} to {rates[-1]:,.0f});", end=" ")
    print(f"{by_cpu:,.0f} for each second of CPU")
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--games", type=int, default=32)
    arguments = parser.parse_args()
    rounds = range(arguments.rounds)

    report("SingleShip-v0", [single_ship() for _ in rounds])
    ones, twos = zip(*([vector(arguments.games, it) for it in (1, 2)] for _ in rounds), strict=True)
    _, fleets, scores = ones[0]
    assert all(run[2] == scores for run in ones + twos), "the threads changed a game"
    print(f"VectorEnv: {arguments.games} games of 32 x 32, two learners, {fleets:.1f} ships a game")
    one = report("  one thread", [run[0] for run in ones])
    two = report("  two threads", [run[0] for run in twos])
    print(f"  two threads are {two / one:.2f} times as fast")
    rate = report("ShipEnv, in ships, one thread", [ship_env(arguments.games) for _ in rounds])
    print(f"  that is {rate / (one * fleets):.2f} of VectorEnv's {one * fleets:,.0f} ship-steps")


if __name__ == "__main__":
    main()
