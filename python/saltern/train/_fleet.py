"""Train the bot fleet, a small network for each ship, by self-play."""

import dataclasses
import itertools
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from _saltern.native import POLICY_BYTES, SHIP_BYTES
from saltern._actions import Action
from saltern._checks import MAX_SIDE
from saltern.train import _ppo, _ppo_settings, _update
from saltern.train._files import Weights, padded
from saltern.train._rollouts import Experience
from saltern.train._run import Run
from saltern.train._settings import InputError, setting
from saltern.train._update import Outputs

BOT = "fleet"
ENCODER, EARLIER_ENCODER = "local-v3", "local-v2"
# The contest's sizes are this far apart.
SIZE_STEP = 8
# What an input is for each byte of the encoder, as in `crates/models/src/fleet/policy.rs`.
INPUT_SCALE = 0.01


@dataclasses.dataclass(frozen=True)
class Settings(_ppo_settings.Settings):
    largest: int = setting(0, "also play larger maps up to this side, in steps of 8", 0, MAX_SIDE)
    layers: int = setting(2, "the hidden layers, unless --start settles them", 1, 16)
    width: int = setting(128, "the units in each", 1, 2048)

    @property
    def sizes(self) -> range:
        return range(self.size, max(self.size, self.largest) + 1, SIZE_STEP)


_DUEL = Settings(
    rounds=300,
    games=4,
    turns=0,
    pool=0.25,
    ships=200,
    spawn_until=0.6,
    spawn_halite=1200,
    dropoff_ships=16,
    dropoff_halite=175,
    shaping=0.85,
    trades=2.0,
    concessions=0.7,
    depletion=1.0,
    interest=0.7,
    keep=0.5,
    precision="auto",
    gamma=0.99,
    gae_lambda=0.8,
    batch=1024,
    rate=0.006,
    entropy=0.01,
    final_entropy=-0.005,
    anchor=0.0,
    checkpoints=6,
    validation=20,
    gate=100,
)
METHODS = {
    "duel": _DUEL,
    "contest": dataclasses.replace(
        _DUEL,
        rounds=560,
        largest=64,
        four_players=0.15,
        opponent=("hpt",),
        trades=1.5,
        concessions=0.5,
        neighbours=0.3,
        gae_lambda=0.85,
        keep=0.4,
        batch=4096,
        rate=0.002,
        entropy=0.005,
        checkpoints=4,
        against="hungarian",
        validation=10,
    ),
}


class Network(nn.Module):  # type: ignore[misc]
    """`crates/models/src/fleet` plays it."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        pairs = itertools.pairwise([POLICY_BYTES, *widths])
        self.layers = nn.ModuleList(itertools.starmap(nn.Linear, pairs))
        self.head = nn.Linear(widths[-1], int(Action.CONSTRUCT))
        for layer in self.layers:
            nn.init.orthogonal_(layer.weight, 2**0.5)
        nn.init.normal_(self.head.weight, std=0.01)


def _with_all_inputs(arrays: Mapping[str, Tensor], prefix: str = "") -> dict[str, Tensor]:
    """`arrays`, with weights of 0 for the inputs that the earlier encoder lacks."""
    first = f"{prefix}layers.0.weight"
    return {
        name: padded(it, POLICY_BYTES) if name == first and it.shape[-1:] == (SHIP_BYTES,) else it
        for name, it in arrays.items()
    }


class Agent(_update.Agent):
    """The critic is one more head on the network's last layer."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.critic = network, nn.Linear(network.head.in_features, 1)

    def matrices(self) -> list[Tensor]:
        return [layer.weight for layer in self.network.layers]

    def played(self) -> Mapping[str, Tensor]:
        return {**self.network.state_dict(), **self.critic.state_dict(prefix="critic.")}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        super().load_state_dict(_with_all_inputs(state, "network."))

    def groups(self, experience: Experience) -> int:
        return len(experience.steps)

    def inputs(self, experience: Experience, groups: NDArray[np.int64]) -> tuple[np.ndarray, ...]:
        return groups, experience.observations.reshape(-1, POLICY_BYTES).take(groups, 0)

    def forward(self, observations: Tensor) -> Outputs:
        first, *others = self.network.layers
        # Bytes are exact in bfloat16, and there are fewer weights to scale.
        is_short = torch.is_autocast_enabled(observations.device.type)
        signal = observations.to(torch.bfloat16 if is_short else torch.float32)
        signal = nn.functional.linear(signal, INPUT_SCALE * first.weight, first.bias).relu_()
        for layer in others:
            signal = layer(signal).relu_()
        return Outputs(self.network.head(signal), self.critic(signal)[:, 0])


def train(s: Settings, run: Run) -> None:
    start = Weights.read(s.start, BOT) if s.start else Weights(BOT, ENCODER, {})
    if start.encoder not in (ENCODER, EARLIER_ENCODER):
        raise InputError(f"{s.start}: the weights are for the encoder {start.encoder!r}")
    start = start._replace(encoder=ENCODER, arrays=_with_all_inputs(start.arrays))
    biases = (start.arrays.get(f"layers.{index}.bias") for index in range(len(start.arrays)))
    network = Network([len(it) for it in biases if it is not None] or [s.width] * s.layers)
    if s.start:
        start.load_into(network, s.start)
    _ppo.train(s, run, Agent(network), start)
