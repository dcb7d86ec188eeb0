"""Train the network of the bot unet by self-play."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from saltern._actions import Action
from saltern._state import POOLED, plane_names
from saltern.train import _ppo, _unet
from saltern.train._files import Weights
from saltern.train._ppo import Outputs, Settings
from saltern.train._rollouts import Experience
from saltern.train._run import Run
from saltern.train._settings import InputError
from saltern.train._unet import Shape, UNet

BOT = "unet"
CRITIC_UNITS = 64

METHODS = {
    "fine-tune": Settings(),
    "small": Settings(
        rounds=100,
        games=16,
        size=8,
        turns=50,
        ships=3,
        epochs=2,
        rate=0.002,
        entropy=0.01,
        against="random",
        validation=16,
    ),
}


class Agent(_ppo.Agent):
    """The critic reads the network's features, but does not change them."""

    def __init__(self, network: UNet, size: int) -> None:
        super().__init__()
        self.network, self._board = network, (network.shape.planes, size, size)
        inputs = network.shape.units + network.shape.planes
        self.critic = nn.Sequential(
            nn.Linear(inputs, CRITIC_UNITS), nn.ReLU(), nn.Linear(CRITIC_UNITS, 1)
        )

    def groups(self, experience: Experience) -> int:
        return len(experience.boards)

    def inputs(self, experience: Experience, groups: NDArray[np.int64]) -> tuple[np.ndarray, ...]:
        places, steps = np.full(len(experience.boards), -1), experience.steps
        places[groups] = np.arange(len(groups))
        rows = np.flatnonzero(places[steps.board] >= 0)
        cells = np.stack([places[steps.board[rows]], steps.y[rows], steps.x[rows]], 1)
        return rows, experience.boards[groups].reshape(-1, *self._board), cells

    def forward(self, planes: Tensor, cells: Tensor) -> Outputs:
        said, (boards, ys, xs) = self.network(planes, cells), cells.T
        values = self.critic(torch.cat([said.features.detach(), planes[boards, :, ys, xs]], 1))
        heads = (said.sites, said.spawn, said.value) if self.network.shape.heads else ()
        return Outputs(said.scores[:, : Action.CONSTRUCT], values[:, 0], heads)


def train(s: Settings, run: Run) -> None:
    network, start = _unet.load(s.start) if s.start else (None, Weights(BOT, POOLED, {}))
    planes = len(plane_names(start.encoder, s.players))
    network = network or UNet(Shape(planes, levels=2, filters=16, units=64, heads=False))
    if network.shape.planes != planes:
        raise InputError(f"{s.start} is not for games of {s.players} players")
    if s.four_players and planes != len(plane_names(start.encoder, 4)):
        raise InputError(f"{s.start} is not for games of 4 players")
    _ppo.train(s, run, Agent(network, s.size), start)
