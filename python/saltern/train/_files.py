"""The contents of a run's files."""

import csv
import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import safetensors.torch
import torch
from matplotlib.figure import Figure
from torch import Tensor

from _saltern import native
from saltern.train._settings import InputError

Point = dict[str, float]


class Weights(NamedTuple):
    """A weights file, as `crates/models/src/weights` reads it."""

    model: str
    encoder: str
    arrays: Mapping[str, Tensor]
    training: Mapping[str, Any] = {}
    rules: Mapping[str, Any] | None = None

    @classmethod
    def read(cls, start: str, model: str) -> "Weights":
        """The weights of `model` that a file or a built-in bot's name stands for."""
        try:
            file, found, encoder, training = native.read_weights(start)
        except ValueError as cause:
            raise InputError(f"{start}: {cause}") from cause
        if found != model:
            raise InputError(f"{start}: the weights are for {found!r}, not {model}")
        return cls(model, encoder, safetensors.torch.load(file), json.loads(training))

    def load_into(self, network: torch.nn.Module, start: str) -> None:
        shapes = {name: it.shape for name, it in network.state_dict().items()}
        if shapes != {name: it.shape for name, it in self.arrays.items()}:
            raise InputError(f"{start}: its layers are not those that these settings make")
        network.load_state_dict(self.arrays)

    def to_file(self) -> bytes:
        """As `to_bytes`, which is faster, but always the same bytes for the same weights."""
        return native.canonical_weights(self.to_bytes())

    def to_bytes(self) -> bytes:
        # The copy parts arrays that share memory, which the format does not allow.
        arrays = {
            name: self.arrays[name].to("cpu", torch.float32, copy=True).contiguous()
            for name in sorted(self.arrays)
        }
        if not all(it.isfinite().all() for it in arrays.values()):
            raise FloatingPointError("the training has diverged: try a lower --rate")
        digest = hashlib.sha256(b"".join(it.numpy().tobytes() for it in arrays.values()))
        fields = {
            "version": "2",
            "model": self.model,
            "encoder": self.encoder,
            "sha256": digest.hexdigest(),
            "training": json.dumps(self.training, allow_nan=False),
        }
        rules = {"rules": json.dumps(self.rules)} if self.rules else {}
        return bytes(safetensors.torch.save(arrays, fields | rules))


def rounded(start: str) -> bytes:
    """A weights file with each number rounded to 8 significant bits, and all else as it was."""
    try:
        file, model, encoder, training = native.read_weights(start)
    except ValueError as cause:
        raise InputError(f"{start}: {cause}") from cause
    arrays = {name: it.bfloat16() for name, it in safetensors.torch.load(file).items()}
    rules = json.loads(metadata(file).get("rules", "null"))
    return Weights(model, encoder, arrays, json.loads(training), rules).to_file()


def metadata(file: bytes) -> dict[str, str]:
    return dict(json.loads(file[8 : 8 + int.from_bytes(file[:8], "little")])["__metadata__"])


def padded(array: Tensor, columns: int) -> Tensor:
    """`array`, with zeros after the end of each row."""
    return torch.nn.functional.pad(array, (0, columns - array.shape[-1]))


def _columns(points: Sequence[Point]) -> list[str]:
    return list(dict.fromkeys(name for point in reversed(points) for name in point))


def curves_csv(points: Sequence[Point]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, _columns(points), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: f"{it:.10g}" for name, it in point.items()} for point in points)
    return text.getvalue().encode()


def curves_svg(points: Sequence[Point]) -> bytes:
    """A small plot of each figure against the first."""
    across, *names = _columns(points)
    rows = (len(names) + 1) // 2
    figure = Figure((8, 2.4 * rows))
    figure.subplots_adjust(0.1, 0.2 / rows, 0.97, 1 - 0.15 / rows, wspace=0.3, hspace=0.6)
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, 2, place, title=name, xlabel=across)
        axes.plot(*zip(*((it[across], it[name]) for it in points if name in it), strict=True), ".-")
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Description": ", ".join(names)})
    return file.getvalue()
