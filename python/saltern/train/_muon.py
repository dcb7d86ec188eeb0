"""Muon (Jordan et al., 2024): momentum, with each matrix's step made orthogonal.

PyTorch's own takes no convolutions, and always works in 16 bits, which most CPUs do slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.9
# The quintic that Newton-Schulz iteration uses to push every singular value towards 1.
QUINTIC = (3.4445, -4.7750, 2.0315)
ITERATIONS = 5
# The root mean square of a typical step of Adam at rate 1, so that both can share a rate.
ADAM_STEP = 0.2


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "decay": decay})

    def step(self) -> None:
        [group] = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            velocity = self.state[matrix].setdefault("velocity", torch.zeros_like(matrix))
            velocity.mul_(MOMENTUM).add_(matrix.grad)
            step = _orthogonal(matrix.grad.add(velocity, alpha=MOMENTUM).flatten(1))
            size = group["lr"] * ADAM_STEP * max(step.shape) ** 0.5
            matrix.data.mul_(1 - group["lr"] * group["decay"])
            matrix.data.sub_(step.view(matrix.shape), alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    (a, b, c), result = QUINTIC, matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        square = result @ result.T
        result = result.addmm(square.addmm(square, square, beta=b, alpha=c), result, beta=a)
    return result
