"""The game as a bot sees it, and the talk with the engine. You should not need to change this."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Cell = tuple[int, int]
"""x grows to the east, and y to the south."""

STAY = "o"
DIRECTIONS = {STAY: (0, 0), "n": (0, -1), "s": (0, 1), "e": (1, 0), "w": (-1, 0)}
SPAWN = "g"


@dataclass
class Ship:
    id: int
    cell: Cell
    cargo: int

    def move(self, direction: str) -> str:
        return f"m {self.id} {direction}"

    def construct(self) -> str:
        return f"c {self.id}"


@dataclass
class Player:
    shipyard: Cell
    bank: int = 0
    ships: list[Ship] = field(default_factory=list)
    dropoffs: list[Cell] = field(default_factory=list)


class Game:
    def __init__(self) -> None:
        self.constants: dict[str, Any] = json.loads(input())
        count, self.seat = _numbers()
        self.players = [Player((x, y)) for _, x, y in (_numbers() for _ in range(count))]
        self.me = self.players[self.seat]
        self.width, self.height = _numbers()
        rows = [_numbers() for _ in range(self.height)]
        self.halite = {(x, y): rows[y][x] for y in range(self.height) for x in range(self.width)}
        self.turn = 0
        self._logged = False

    @property
    def turns_left(self) -> int:
        """This turn included."""
        return int(self.constants["MAX_TURNS"]) - self.turn + 1

    def shift(self, cell: Cell, dx: int, dy: int) -> Cell:
        """The map wraps at every edge."""
        return (cell[0] + dx) % self.width, (cell[1] + dy) % self.height

    def step(self, cell: Cell, direction: str) -> Cell:
        return self.shift(cell, *DIRECTIONS[direction])

    def distance(self, a: Cell, b: Cell) -> int:
        dx, dy = abs(a[0] - b[0]), abs(a[1] - b[1])
        return min(dx, self.width - dx) + min(dy, self.height - dy)

    def can_move(self, ship: Ship) -> bool:
        return ship.cargo >= self.halite[ship.cell] // int(self.constants["MOVE_COST_RATIO"])

    def log(self, cell: Cell, text: str) -> None:
        """Writes a remark about a cell to seat-N.flog, for `saltern view --flog`."""
        remark = json.dumps({"t": self.turn, "x": cell[0], "y": cell[1], "msg": text})
        with Path(f"seat-{self.seat}.flog").open("a" if self._logged else "w") as file:
            file.write((",\n" if self._logged else "[\n") + remark)
        self._logged = True

    def _read_turn(self) -> None:
        (self.turn,) = _numbers()
        for _ in self.players:
            seat, ships, dropoffs, bank = _numbers()
            player = self.players[seat]
            player.bank = bank
            rows = sorted(_numbers() for _ in range(ships))
            player.ships = [Ship(number, (x, y), cargo) for number, x, y, cargo in rows]
            player.dropoffs = [(x, y) for _, x, y in (_numbers() for _ in range(dropoffs))]
        for _ in range(*_numbers()):
            x, y, amount = _numbers()
            self.halite[x, y] = amount


def run(name: str, play: Callable[[Game], list[str]]) -> None:
    """Answers each turn with the commands from `play`, until the game ends."""
    # The engine reads stdout, so the bot's own print() is sent to stderr.
    engine, sys.stdout = sys.stdout, sys.stderr
    game = Game()
    print(name, file=engine, flush=True)
    while True:
        try:
            game._read_turn()
        except EOFError:
            return
        print(" ".join(play(game)), file=engine, flush=True)


def _numbers() -> list[int]:
    return [int(word) for word in input().split()]
