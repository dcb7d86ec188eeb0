"""Replay memory for whole episodes, with n-step returns and priorities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


class Batch(NamedTuple):
    observations: Floats
    actions: Integers
    returns: Floats
    # What was seen n steps on, and the factor of its value, which is 0 past the episode's end.
    later: Floats
    discounts: Floats
    # What undoes the bias of priorities.
    weights: Floats


class Memory:
    """The latest episodes, which all have one length."""

    def __init__(
        self, episodes: int, length: int, shape: tuple[int, ...], gamma: float, n_step: int
    ) -> None:
        self._length, self._gamma, self._n_step = length, gamma, n_step
        self.capacity = episodes * length
        self._observations = np.zeros((self.capacity, *shape), np.float32)
        self._actions = np.zeros(self.capacity, np.int64)
        self._returns = np.zeros(self.capacity, np.float32)
        self.errors = np.zeros(self.capacity, np.float32)
        self.added = 0

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, observations: Floats, actions: Integers, rewards: Floats) -> None:
        """Each array has a row for each episode."""
        returns = rewards.copy()
        for ahead in range(1, min(self._n_step, self._length)):
            returns[:, :-ahead] += self._gamma**ahead * rewards[:, ahead:]
        places = (self.added + np.arange(actions.size)) % self.capacity
        # High enough to be drawn soon. The very highest would crowd out all the older steps.
        self.errors[places] = np.quantile(self.errors[: len(self)], 0.9) if len(self) else 1
        self._observations[places] = observations.reshape(-1, *self._observations.shape[1:])
        self._actions[places] = actions.ravel()
        self._returns[places] = returns.ravel()
        self.added += actions.size

    def draw(
        self, rng: np.random.Generator, batches: int, size: int, alpha: float, beta: float
    ) -> list[tuple[Integers, Floats]]:
        """The places and weights of batches, by the error to the power `alpha` (Schaul et al.,
        2016). Drawing a round's batches at once needs no sum tree."""
        priorities = (self.errors[: len(self)].astype(np.float64) + 1e-3) ** alpha
        priorities /= priorities.sum()
        places = rng.choice(len(self), (batches, size), p=priorities)
        weights = priorities[places] ** -beta
        return list(zip(places, (weights / weights.mean()).astype(np.float32), strict=True))

    def batch(self, places: Integers, weights: Floats) -> Batch:
        goes_on = places % self._length + self._n_step < self._length
        return Batch(
            self._observations[places],
            self._actions[places],
            self._returns[places],
            self._observations[places + goes_on * self._n_step],
            (goes_on * self._gamma**self._n_step).astype(np.float32),
            weights,
        )

    def remember_errors(self, places: Integers, errors: Floats) -> None:
        if not np.isfinite(errors).all():
            raise FloatingPointError("the training has diverged: try a lower --rate")
        self.errors[places] = np.abs(errors)
