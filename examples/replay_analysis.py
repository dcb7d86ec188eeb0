"""How each player used its ships in some replays.

python examples/replay_analysis.py replays/*.hlt
"""

import sys

import numpy as np

import saltern


def describe(replay: saltern.Replay) -> None:
    left = replay.halite.sum(axis=(1, 2))
    half = np.flatnonzero(left <= left[0] / 2)
    mined = f"half of the halite was gone by turn {half[0]}" if len(half) else "over half is left"
    print(f"{replay.width} x {replay.height}, seed {replay.seed}: {mined}")

    ships = replay.ships[replay.ships.turn <= replay.turns]
    under = replay.halite[ships.turn - 1, ships.y, ships.x]
    for seat in np.argsort(replay.ranks):
        own = ships.owner == seat
        print(f"  {replay.names[seat]}: {replay.scores[seat]} halite,", end=" ")
        print(f"{replay.spawns[:, seat].sum()} ships, {np.sum(replay.wrecks.owner == seat)} sunk")
        staying = own & (ships.action == saltern.Action.STAY)
        if staying.any():
            share, inspired = staying.sum() / own.sum(), ships.inspired[staying].mean()
            print(f"    its ships stayed in {share:.0%} of their turns,", end=" ")
            print(f"on a median of {np.median(under[staying]):.0f} halite, {inspired:.0%} inspired")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for path in sys.argv[1:]:
        describe(saltern.load_replay(path))
