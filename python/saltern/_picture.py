"""A position as an image, for the render mode `rgb_array`."""

import numpy as np
from numpy.typing import NDArray

from saltern._state import State

CELL = 12
SEA, HALITE = np.array([10, 20, 45]), np.array([215, 235, 255])
PLAYERS = np.array([[255, 140, 30], [40, 220, 130], [240, 80, 190], [250, 225, 50]])


def check_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode is {render_mode!r}, but must be None or 'rgb_array'")
    return render_mode


def picture(state: State) -> NDArray[np.uint8]:
    """Richer cells are brighter. A structure is a frame and a ship a square, in a seat's colour."""
    richness = np.sqrt(state.halite.clip(max=1000) / 1000)[..., None]
    cells = (SEA + richness * (HALITE - SEA)).astype(np.uint8)
    image: NDArray[np.uint8] = cells.repeat(CELL, 0).repeat(CELL, 1)

    def paint(x: int, y: int, margin: int, colour: NDArray[np.int64]) -> None:
        image[y * CELL :, x * CELL :][margin : CELL - margin, margin : CELL - margin] = colour

    for owner, x, y, _ in state.structures.tolist():
        paint(x, y, 0, PLAYERS[owner % len(PLAYERS)])
        paint(x, y, 2, SEA)
    for _, owner, x, y, _, _ in state.ships.tolist():
        paint(x, y, 3, PLAYERS[owner % len(PLAYERS)])
    return image
