"""The U-Net of the bot unet. `crates/models/src/unet` plays it, and `docs/unet.md` draws it.

Between layers a signal has the shape (boards, height, width, channels), so that wrapping, doubling
and looking around a ship are all one quick gathering of rows.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from _saltern import native
from saltern._actions import Action
from saltern.train._files import Weights
from saltern.train._settings import InputError

KERNEL = 3
SHIP_KERNEL = 5
BOARD_UNITS = 64
# Standardising would make a plane that is nearly constant huge wherever it is not.
LEAST_DEVIATION = 0.15


class Shape(NamedTuple):
    planes: int
    levels: int
    """How often the board is halved."""
    filters: int
    """Those of the halved boards. The whole board has half as many."""
    units: int
    """Those of the two layers that see one ship."""
    heads: bool


class Outputs(NamedTuple):
    """The first three have a row for each cell that was asked about, and the rest for each board.
    All but the features are logits. Without heads, the last two are empty."""

    features: Tensor
    scores: Tensor
    sites: Tensor
    spawn: Tensor


class UNet(nn.Module):  # type: ignore[misc]
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        inputs, wide, narrow = shape.planes + 1, shape.filters, shape.filters // 2
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.stem = nn.Conv2d(inputs, narrow, KERNEL)
        self.down = nn.ModuleList(
            nn.ModuleList([nn.Conv2d(count, wide, KERNEL), nn.Conv2d(wide, wide, KERNEL)])
            for count in [narrow] + [wide] * (shape.levels - 1)
        )
        self.up = nn.ModuleList(
            nn.Conv2d(2 * wide, count, KERNEL) for count in [wide] * (shape.levels - 2) + [narrow]
        )
        near = nn.Conv2d(inputs + 2 * narrow, shape.units, SHIP_KERNEL)
        self.ship = nn.ModuleList([near, nn.Linear(shape.units, shape.units)])
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
                nn.init.zeros_(layer.bias)
        self.actions = nn.Linear(shape.units, len(Action))
        nn.init.normal_(self.actions.weight, std=0.01)
        if shape.heads:
            self.site = nn.Linear(shape.units, 1)
            self.board = nn.Linear(inputs + wide, BOARD_UNITS)
            self.verdict = nn.Linear(BOARD_UNITS, 1)
            self.verdict.register_load_state_dict_pre_hook(_drop_value_head)

    def standardise(self, planes: Tensor) -> None:
        """Makes inputs like `planes` have a mean of 0, and a deviation of at most 1."""
        deviation, mean = torch.std_mean(_inputs(planes), (0, 1, 2))
        self.mean.copy_(mean)
        self.scale.copy_(1 / deviation.clamp(LEAST_DEVIATION))

    def forward(self, planes: Tensor, cells: Tensor) -> Outputs:
        """`planes` are an encoder's. Each row of `cells` is a board, a y and an x."""
        patches, summary = self.trunk(planes, cells)
        features = self.features(patches)
        scores = self.actions(features)
        if not self.shape.heads:
            return Outputs(features, scores, *planes.new_empty(2, 0))
        spawn = self.verdict(self.board(summary).relu_())[:, 0]
        return Outputs(features, scores, self.site(features)[:, 0], spawn)

    def trunk(self, planes: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        """What the last layers see around each cell, and a summary of each board."""
        inputs = (_inputs(planes) - self.mean) * self.scale
        levels = [stem := _convolve(self.stem, inputs)]
        for first, second in self.down:
            levels.append(_convolve(second, _convolve(first, _pool(levels[-1]))))
        decoded = bottom = levels.pop()
        for layer in self.up:
            decoded = _convolve(layer, _join([levels.pop()], decoded))

        # The last layers are convolutions too, but only the cells of ships need their answers.
        boards, ys, xs = cells.T
        around = torch.arange(SHIP_KERNEL, device=cells.device) - SHIP_KERNEL // 2
        top = _join([inputs, stem], decoded)
        patches = _gather(top, boards, ys[:, None] + around, xs[:, None] + around).flatten(1)
        return patches, torch.cat([inputs.mean((1, 2)), bottom.mean((1, 2))], 1)

    def features(self, patches: Tensor) -> Tensor:
        near, hidden = self.ship
        filters = near.weight.permute(0, 2, 3, 1).flatten(1)
        return hidden(nn.functional.linear(patches, filters, near.bias).relu_()).relu_()


def load(start: str) -> tuple[UNet, Weights]:
    """The network that a file or a built-in bot's name stands for, and its weights."""
    weights = Weights.read(start, "unet")
    try:
        native.UNet(weights.to_bytes())
    except ValueError as cause:
        raise InputError(f"{start}: {cause}") from cause
    arrays = dict(weights.arrays)
    _drop_value_head(None, arrays, "verdict.")
    weights = weights._replace(arrays=arrays)
    levels = sum(name.startswith("down.") and name.endswith(".0.bias") for name in arrays)
    filters, units = len(arrays["down.0.0.bias"]), len(arrays["ship.0.bias"])
    network = UNet(Shape(len(arrays["mean"]) - 1, levels, filters, units, "site.bias" in arrays))
    weights.load_into(network, start)
    return network, weights


def _drop_value_head(_layer: object, arrays: dict[str, Tensor], prefix: str, *_: object) -> None:
    """Earlier files have a second output in the last layer of the board, which decided nothing."""
    for name in arrays.keys() & {f"{prefix}weight", f"{prefix}bias"}:
        arrays[name] = arrays[name][:1]


def _inputs(planes: Tensor) -> Tensor:
    """The root of the halite is added, since small amounts matter late in a game."""
    cells = planes.permute(0, 2, 3, 1)
    return torch.cat([cells, cells[..., :1].sqrt()], 3)


def _gather(signal: Tensor, boards: Tensor, ys: Tensor, xs: Tensor) -> Tensor:
    """For each of `boards`, the cells in its rows `ys` and its columns `xs`, which wrap."""
    _, height, width, channels = signal.shape
    rows = boards[:, None] * height + ys % height
    places = rows[:, :, None] * width + (xs % width)[..., None, :]
    picked = signal.reshape(-1, channels).index_select(0, places.flatten())
    return picked.view(*places.shape, channels)


def _window(signal: Tensor, ys: range, xs: range, zoom: int = 1) -> Tensor:
    """The same stretch of every board, after each cell has grown to `zoom` by `zoom`."""
    boards, rows, columns = (
        torch.arange(it.start, it.stop, device=signal.device) for it in (range(len(signal)), ys, xs)
    )
    return _gather(signal, boards, rows // zoom, columns // zoom)


def _convolve(layer: nn.Conv2d, signal: Tensor) -> Tensor:
    (_, height, width, _), margin = signal.shape, KERNEL // 2
    wrapped = _window(signal, range(-margin, height + margin), range(-margin, width + margin))
    return layer(wrapped.permute(0, 3, 1, 2)).relu_().permute(0, 2, 3, 1)


def _pool(signal: Tensor) -> Tensor:
    _, height, width, _ = signal.shape
    if height % 2 or width % 2:
        signal = _window(signal, range(height + height % 2), range(width + width % 2))
    return nn.functional.max_pool2d(signal.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)


def _join(fine: list[Tensor], coarse: Tensor) -> Tensor:
    _, height, width, _ = fine[0].shape
    return torch.cat([*fine, _window(coarse, range(height), range(width), zoom=2)], 3)
