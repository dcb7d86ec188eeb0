"""A hand-in that plays the network of train.py. It needs NumPy and weights.npz, and no Saltern.

train.py imports `features` and `RULES` from here, so the bot sees what training saw.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

RULES: dict[str, Any] = {"ships": 30, "spawn_until": 0.5, "spawn_halite": 0, "dropoff_ships": 0}
SIGHT = 2
FEATURES = 3 * (2 * SIGHT + 1) ** 2 + 9
# The letter and the step of each of the network's five outputs.
MOVES = [("o", 0, 0), ("n", 0, -1), ("s", 0, 1), ("e", 1, 0), ("w", -1, 0)]
# In these last turns, ships may sink each other on the shipyard.
STACKING_TURNS = 15

Whole = NDArray[Any]


def features(planes: Whole, xs: Whole, ys: Whole, turns_left: int) -> NDArray[np.float32]:
    """A row for the ship on each of these cells. `planes` are one player's `Ships.maps`."""
    size, around = planes.shape[-1], np.arange(-SIGHT, SIGHT + 1)
    rows, columns = (ys[:, None] + around) % size, (xs[:, None] + around) % size
    halite, own, enemy, _ = planes[:, rows[:, :, None], columns[:, None, :]].reshape(4, len(xs), -1)
    (home_y,), (home_x,) = np.nonzero(planes[3] == 1)
    dx, dy = ((way + size // 2) % size - size // 2 for way in (home_x - xs, home_y - ys))
    cargo, distance = planes[1, ys, xs] / 1000, abs(dx) + abs(dy)
    hurry = np.clip(2 - (turns_left - distance) / 10, 0, 2)
    # Which way is home matters the more, the more the ship carries and the less time is left.
    ways = [side * (cargo + hurry) for side in (dy < 0, dy > 0, dx > 0, dx < 0)]
    scalars = [*ways, cargo, hurry, distance / 8, distance == 0, np.full(len(xs), turns_left / 400)]
    parts = [np.sqrt(halite / 250), own >= 0, enemy >= 0, np.stack(scalars, 1)]
    return np.concatenate(parts, 1, dtype=np.float32)


def logits(weights: Any, inputs: NDArray[np.float32]) -> Any:
    for layer in ("body.0", "body.2"):
        inputs = np.maximum(inputs @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
    return inputs @ weights["policy.weight"].T + weights["policy.bias"]


def orders(planes: Whole, ships: Whole, scores: Any, turns_left: int) -> Iterator[tuple[str, Any]]:
    """Each ship's command and next cell. Training kept ships apart by an optimal assignment. Here
    they choose in turn, and may enter a cell only once its ship has chosen to leave."""
    size, taken = planes.shape[-1], {(x, y) for _, x, y, _ in ships}
    for index in np.argsort(-ships[:, 3], kind="stable"):
        ship, x, y, cargo = ships[index]
        taken.discard((x, y))
        for move in np.argsort(-scores[index]) if cargo >= planes[0, y, x] // 10 else [0]:
            letter, dx, dy = MOVES[move]
            cell = (x + dx) % size, (y + dy) % size
            may_stack = turns_left <= STACKING_TURNS and planes[3, cell[1], cell[0]] == 1
            if cell not in taken or may_stack or move == 0:
                taken.add(cell)
                yield f"m {ship} {letter}", cell
                break


def read() -> list[int]:
    return [int(word) for word in (sys.stdin.readline() or sys.exit()).split()]


def main() -> None:
    weights = dict(np.load(Path(__file__).with_name("weights.npz")))
    turns = json.loads(input())["MAX_TURNS"]
    players, me = read()
    shipyards = {owner: (x, y) for owner, x, y in (read() for _ in range(players))}
    _, size = read()
    planes, rng = np.zeros((4, size, size), np.int64), np.random.default_rng(me)
    planes[0] = [read() for _ in range(size)]
    for owner, (x, y) in shipyards.items():
        planes[3, y, x] = 1 if owner == me else -1
    print("own-method", flush=True)
    while True:
        [turn], planes[1:3], banks, fleets = read(), -1, {}, {}
        for _ in range(players):
            owner, count, dropoffs, banks[owner] = read()
            fleets[owner] = np.array([read() for _ in range(count)], np.int64).reshape(-1, 4)
            _, xs, ys, cargoes = fleets[owner].T
            planes[1 if owner == me else 2, ys, xs] = cargoes
            for _, x, y in (read() for _ in range(dropoffs)):
                planes[3, y, x] = -1
        for x, y, halite in (read() for _ in range(read()[0])):
            planes[0, y, x] = halite

        ships, turns_left, chosen = fleets[me], turns + 1 - turn, {}
        if len(ships):
            scores = logits(weights, features(planes, ships[:, 1], ships[:, 2], turns_left))
            chosen = dict(orders(planes, ships, scores + rng.gumbel(size=scores.shape), turns_left))
        wants_ship = len(ships) < RULES["ships"] and turn <= RULES["spawn_until"] * turns
        spawns = wants_ship and banks[me] >= 1000 and shipyards[me] not in chosen.values()
        print(*chosen, "g" if spawns else "", flush=True)


if __name__ == "__main__":
    main()
