"""A bot as a Python function.

One game, in-process:             python examples/miner_bot.py
Many, over the official protocol: saltern arena "python examples/miner_bot.py --serve" random
"""

import sys

import numpy as np

import saltern
from saltern import Action

STEPS = {
    Action.STAY: (0, 0),
    Action.NORTH: (0, -1),
    Action.SOUTH: (0, 1),
    Action.EAST: (1, 0),
    Action.WEST: (-1, 0),
}


def distances(state: saltern.State, x: int, y: int) -> np.ndarray:
    """The moves from (x, y) to every cell of the torus."""
    dx, dy = abs(np.arange(state.width) - x), abs(np.arange(state.height) - y)
    return np.add.outer(np.minimum(dy, state.height - dy), np.minimum(dx, state.width - dx))


def miner(state: saltern.State, me: int) -> list[str]:
    yard = state.structures[state.structures.owner == me][0]
    from_home = distances(state, yard.x, yard.y)
    ships = state.ships[state.ships.owner == me]
    stranded = ships.cargo < state.halite[ships.y, ships.x] // 10

    commands = []
    taken = set(zip(ships.x[stranded], ships.y[stranded], strict=True))
    for ship in ships[~stranded]:
        if ship.cargo > 700 or from_home[ship.y, ship.x] + 10 > state.turns_left:
            way_to_go = from_home
        else:
            worth = state.halite / (distances(state, ship.x, ship.y) + 1) ** 2
            y, x = divmod(int(worth.argmax()), state.width)
            way_to_go = distances(state, x, y)
        ends = {
            action: ((ship.x + dx) % state.width, (ship.y + dy) % state.height)
            for action, (dx, dy) in STEPS.items()
        }
        _, action = min(((it in taken, way_to_go[it[1], it[0]]), way) for way, it in ends.items())
        taken.add(ends[action])
        commands.append(saltern.command(ship.id, action))

    if state.turn < 120 and state.banks[me] >= 1000 and (yard.x, yard.y) not in taken:
        commands.append(saltern.SPAWN)
    return commands


if __name__ == "__main__":
    if "--serve" in sys.argv:
        saltern.serve(miner)
    else:
        game = saltern.play([miner, "random"], size=32, seed=1)
        game.save_replay("miner.hlt")
        print(dict(zip(game.names, game.scores, strict=True)))
