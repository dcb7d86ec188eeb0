"""A first Halite III bot: each ship mines a rich cell nearby, and comes home when it is full."""

from halite import DIRECTIONS, SPAWN, STAY, Cell, Game, Ship, run

FULL = 900  # A ship with this much cargo goes home.
POOR = 50  # A cell with less halite than this is not worth mining.
SIGHT = 6  # How far a ship looks for a better cell.
LAST_SPAWN = 200  # With fewer turns left than this, a new ship would not earn its price.

returning: set[int] = set()


def play(game: Game) -> list[str]:
    me = game.me
    claimed: set[Cell] = set()
    targets = {ship.id: choose_target(game, ship, claimed) for ship in me.ships}

    # Two ships on one cell both sink, so each takes a cell that no other has taken. Those that
    # stay choose first, and then the one on the shipyard, which others may be waiting to enter.
    commands = []
    taken: set[Cell] = set()
    for ship in sorted(
        me.ships, key=lambda ship: (targets[ship.id] != ship.cell, ship.cell != me.shipyard)
    ):
        direction = steer(game, ship.cell, targets[ship.id], taken)
        taken.add(game.step(ship.cell, direction))
        commands.append(ship.move(direction))

    affordable = me.bank >= game.constants["NEW_ENTITY_ENERGY_COST"]
    if affordable and game.turns_left > LAST_SPAWN and me.shipyard not in taken:
        commands.append(SPAWN)
    return commands


def choose_target(game: Game, ship: Ship, claimed: set[Cell]) -> Cell:
    """Where the ship wants to be. No two ships go to mine the same cell."""
    home = game.me.shipyard
    if ship.cell == home:
        returning.discard(ship.id)
    elif ship.cargo >= FULL:
        returning.add(ship.id)

    if not game.can_move(ship):
        target = ship.cell
    elif ship.id in returning:
        return home
    elif game.halite[ship.cell] >= POOR:
        target = ship.cell
    else:
        span = range(-SIGHT, SIGHT + 1)
        nearby = [game.shift(ship.cell, dx, dy) for dy in span for dx in span]
        target = max(
            (cell for cell in nearby if cell not in claimed and cell != home),
            key=lambda cell: game.halite[cell] / (game.distance(ship.cell, cell) + 1),
            default=ship.cell,
        )
    claimed.add(target)
    return target


def steer(game: Game, cell: Cell, target: Cell, taken: set[Cell]) -> str:
    """The direction that ends nearest to the target, on a cell that is not taken."""
    free = [way for way in DIRECTIONS if game.step(cell, way) not in taken]
    return min(free, key=lambda way: game.distance(game.step(cell, way), target), default=STAY)


if __name__ == "__main__":
    run("starter", play)
