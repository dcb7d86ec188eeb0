"""Replay memory for whole episodes, with n-step returns and priorities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float32]
Wholes = NDArray[np.int64]


class Batch(NamedTuple):
    observations: Reals
    actions: Wholes
    returns: Reals
    # What was seen n steps on, and the factor of its value, which is 0 past the episode's end.
    later: Reals
    discounts: Reals
    # What undoes the bias of priorities.
    weights: Reals


class Memory:
    """The latest episodes, which all have one length."""

    def __init__(
        self, episodes: int, length: int, shape: tuple[int, ...], gamma: float, n_step: int
    ) -> None:
        self._length, self._gamma, self._n_step = length, gamma, n_step
        self._capacity = episodes * length
        self._observations = np.zeros((self._capacity, *shape), np.float32)
        self._actions = np.zeros(self._capacity, np.int64)
        self._returns = np.zeros(self._capacity, np.float32)
        self._errors = np.zeros(self._capacity, np.float32)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, observations: Reals, actions: Wholes, rewards: Reals) -> None:
        """Each array has a row for each episode."""
        returns = rewards.copy()
        for ahead in range(1, min(self._n_step, self._length)):
            returns[:, :-ahead] += self._gamma**ahead * rewards[:, ahead:]
        places = (self._added + np.arange(actions.size)) % self._capacity
        # High enough to be drawn soon. The very highest would crowd out all the older steps.
        self._errors[places] = np.quantile(self._errors[: len(self)], 0.9) if len(self) else 1
        self._observations[places] = observations.reshape(-1, *self._observations.shape[1:])
        self._actions[places] = actions.ravel()
        self._returns[places] = returns.ravel()
        self._added += actions.size

    def draw(
        self, dice: np.random.Generator, batches: int, size: int, alpha: float, beta: float
    ) -> list[tuple[Wholes, Reals]]:
        """The places and weights of batches, by the error to the power `alpha` (Schaul et al.,
        2016). Drawing a round's batches at once needs no sum tree."""
        priorities = (self._errors[: len(self)].astype(np.float64) + 1e-3) ** alpha
        priorities /= priorities.sum()
        places = dice.choice(len(self), (batches, size), p=priorities)
        weights = priorities[places] ** -beta
        return list(zip(places, (weights / weights.mean()).astype(np.float32), strict=True))

    def batch(self, places: Wholes, weights: Reals) -> Batch:
        goes_on = places % self._length + self._n_step < self._length
        return Batch(
            self._observations[places],
            self._actions[places],
            self._returns[places],
            self._observations[places + goes_on * self._n_step],
            (goes_on * self._gamma**self._n_step).astype(np.float32),
            weights,
        )

    def remember_errors(self, places: Wholes, errors: Reals) -> None:
        if not np.isfinite(errors).all():
            raise FloatingPointError("the training has diverged: try a lower --rate")
        self._errors[places] = np.abs(errors)
