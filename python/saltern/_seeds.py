"""Which map an environment plays next."""

import numpy as np

from saltern._checks import MAX_SEED

# Maps with small seeds are left for evaluation.
FIRST_DRAWN = 2**16


def map_seed(seed: int | None, random: np.random.Generator) -> int:
    """The seed given to `reset` if a map can have it, and otherwise a drawn one."""
    if seed is not None and seed <= MAX_SEED:
        return seed
    return int(random.integers(FIRST_DRAWN, MAX_SEED, endpoint=True))
