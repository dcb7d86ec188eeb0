"""The files of a run, each written whole or not at all."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Point = dict[str, float]


def replace(path: Path, data: bytes) -> None:
    staged = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with staged.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def weights_file(
    model: str, encoder: str, training: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> bytes:
    """A safetensors file with the metadata that `crates/models/src/weights.rs` reads."""
    header: dict[str, Any] = {}
    data = bytearray()
    for name, array in arrays.items():
        start = len(data)
        data += np.asarray(array, "<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": [start, len(data)]}
    header["__metadata__"] = {
        "version": "1",
        "model": model,
        "encoder": encoder,
        "sha256": hashlib.sha256(data).hexdigest(),
        "training": json.dumps(training, allow_nan=False),
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text + bytes(data)


def weights_of(file: bytes) -> tuple[dict[str, str], dict[str, NDArray[np.float32]]]:
    """The metadata and the arrays of a weights file, which Rust must have accepted."""
    end = 8 + int.from_bytes(file[:8], "little")
    header, data = json.loads(file[8:end]), file[end:]
    metadata = header.pop("__metadata__")
    return metadata, {
        name: np.frombuffer(data[slice(*it["data_offsets"])], "<f4").reshape(it["shape"]).copy()
        for name, it in header.items()
    }


def curves_csv(points: Sequence[Point]) -> bytes:
    rows = [list(points[0]), *([f"{it:.10g}" for it in point.values()] for point in points)]
    return "".join(",".join(row) + "\n" for row in rows).encode()


def curves_svg(points: Sequence[Point]) -> bytes:
    """A small plot of each figure against the first."""
    across, *names = points[0]
    end = points[-1][across]
    panels = []
    for index, name in enumerate(names):
        values = [point[name] for point in points]
        low, high = min(0, *values), max(0, *values)
        line = " ".join(
            f"{60 + 250 * point[across] / end:.1f},"
            f"{150 - 120 * (point[name] - low) / (high - low or 1):.1f}"
            for point in points
        )
        panels.append(
            f'<g transform="translate({index % 2 * 330} {index // 2 * 180})">'
            f'<text x="60" y="20" font-weight="bold">{name}</text>'
            '<path d="M60 30V150H310" fill="none" stroke="#888"/>'
            f'<polyline points="{line}" fill="none" stroke="#0072b2" stroke-width="2"/>'
            f'<g text-anchor="end"><text x="55" y="35">{high:.4g}</text>'
            f'<text x="55" y="152">{low:.4g}</text>'
            f'<text x="310" y="166">{end:,.0f} {across}</text></g></g>\n'
        )
    size = f'width="660" height="{(len(names) + 1) // 2 * 180}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
        f'<rect {size} fill="white"/>\n{"".join(panels)}</svg>\n'
    ).encode()
