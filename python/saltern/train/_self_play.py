"""Train the network of the bot unet by self-play."""

import dataclasses

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from saltern._actions import Action
from saltern._state import POOLED, plane_names
from saltern.train import _ppo, _ppo_settings, _unet, _update
from saltern.train._files import Weights
from saltern.train._rollouts import Experience
from saltern.train._run import Run
from saltern.train._settings import InputError, setting
from saltern.train._unet import SHIP_KERNEL, Shape, UNet
from saltern.train._update import Outputs

BOT = "unet"
CRITIC_UNITS = 64
# The boards that go through the trunk at a time.
TRUNK_BATCH = 32


@dataclasses.dataclass(frozen=True)
class Settings(_ppo_settings.Settings):
    last_layers: bool = setting(False, "train only the layers that see one ship; needs --start")
    temperature: float = setting(1.0, "divides the logits of --start", 0.01, 100.0)


METHODS = {
    "fine-tune": Settings(),
    "last-layers": Settings(
        start="unet",
        last_layers=True,
        temperature=0.25,
        rounds=300,
        turns=0,
        ships=200,
        spawn_until=0.57,
        spawn_halite=600,
        dropoff_ships=14,
        dropoff_halite=160,
        shaping=0.6,
        trades=2.0,
        gamma=0.99,
        batch=4096,
        rate=0.002,
        anchor=0.02,
        checkpoints=4,
        against="unet",
        validation=20,
        gate=60,
    ),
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


class Agent(_update.Agent):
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
        heads = (said.sites, said.spawn) if self.network.shape.heads else ()
        return Outputs(said.scores[:, : Action.CONSTRUCT], values[:, 0], heads)


class LastLayersAgent(Agent):
    """The trunk stays as it is, so a board passes through it once, and a batch is of any ships."""

    _seen: Experience | None = None

    def matrices(self) -> list[Tensor]:
        return [layer.weight for layer in self.network.ship]

    def groups(self, experience: Experience) -> int:
        return len(experience.steps)

    def inputs(self, experience: Experience, groups: NDArray[np.int64]) -> tuple[np.ndarray, ...]:
        if self._seen is not experience:
            self._seen, self._patches = experience, self._pass_trunk(experience)
        return groups, self._patches.take(groups, 0)

    def _pass_trunk(self, experience: Experience) -> NDArray[np.float32]:
        near, boards = self.network.ship[0].weight, np.arange(len(experience.boards))
        patches = np.empty((len(experience.steps), near[0].numel()), np.float32)
        for group in np.split(boards, boards[TRUNK_BATCH::TRUNK_BATCH]):
            rows, *inputs = super().inputs(experience, group)
            with torch.no_grad():
                seen, _ = self.network.trunk(
                    *(torch.from_numpy(it).to(near.device) for it in inputs)
                )
            patches[rows] = seen.cpu().numpy()
        return patches

    def forward(self, patches: Tensor) -> Outputs:  # type: ignore[override]
        network = self.network
        features = network.features(patches)
        # The middle cell of a patch begins with the planes of the ship's own cell.
        own_cell = patches.unflatten(1, (SHIP_KERNEL**2, -1))[:, SHIP_KERNEL**2 // 2]
        values = self.critic(torch.cat([features.detach(), own_cell[:, : network.shape.planes]], 1))
        sites = (network.site(features)[:, 0],) if network.shape.heads else ()
        return Outputs(network.actions(features)[:, : Action.CONSTRUCT], values[:, 0], sites)


def train(s: Settings, run: Run) -> None:
    network, start = _unet.load(s.start) if s.start else (None, Weights(BOT, POOLED, {}))
    planes = len(plane_names(start.encoder, s.players))
    network = network or UNet(Shape(planes, levels=2, filters=16, units=64, heads=False))
    if network.shape.planes != planes:
        raise InputError(f"{s.start} is not for games of {s.players} players")
    if s.four_players and planes != len(plane_names(start.encoder, 4)):
        raise InputError(f"{s.start} is not for games of 4 players")
    if s.last_layers and not s.start:
        raise InputError("--last-layers needs --start, since the other layers stay as they are")
    if s.keep < 1 and not s.last_layers:
        raise InputError("--keep needs --last-layers, since the trunk works on whole boards")
    for array in network.actions.parameters():
        array.data /= s.temperature
    _ppo.train(s, run, (LastLayersAgent if s.last_layers else Agent)(network, s.size), start)


def without_rules(start: str) -> Weights:
    """Weights from this trainer that play by the parameters of `unet`, not by their own rules."""
    weights = Weights.read(start, BOT)
    temperature = weights.training.get("settings", {}).get("temperature")
    if temperature is None:
        raise InputError(f"{start}: the weights are not from the trainer ppo")
    # The parameters are on the scale of the logits before training divided them.
    arrays = {
        name: array * temperature if name.startswith("actions.") else array
        for name, array in weights.arrays.items()
    }
    return weights._replace(arrays=arrays, rules=None)
