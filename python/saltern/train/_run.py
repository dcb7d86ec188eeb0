"""What every trainer shares: the device, seeds, progress, curves, checkpoints and resuming."""

import dataclasses
import io
import math
import sys
import time
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from saltern.train import _files
from saltern.train._settings import InputError, as_typed

_CHECKPOINT_VERSION = 1
# How often a line of progress goes to a log, where a bar cannot.
_LOG_SECONDS = 30


class Run:
    """One training, kept in a folder. A trainer makes its parts, calls `resume` with them, loops
    over `rounds`, and calls `record` now and then."""

    def __init__(
        self, folder: Path, names: tuple[str, str], settings: Any, device: str | None, threads: int
    ) -> None:
        """`names` are those of the trainer, and of the bot that plays its weights."""
        if not 1 <= threads <= 4096:
            raise InputError(f"--threads is {threads}, but must be from 1 to 4096")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and a folder is needed")
        self.device = _device(device)
        self.threads = threads
        (self._trainer, self._bot), self._settings = names, dataclasses.asdict(settings)
        self._checkpoint = folder / "checkpoint.pt"
        self._weights = folder / "weights.safetensors"
        self._parts: Mapping[str, Any] = {}
        self._curve: list[_files.Point] = []
        self._best: _files.Point = {}
        self._best_weights = b""
        self._done = 0
        self._started = time.process_time()
        torch.set_num_threads(threads)
        # The moments of unused units decay to numbers on which a CPU is very slow.
        torch.set_flush_denormal(True)
        torch.manual_seed(settings.seed)
        folder.mkdir(parents=True, exist_ok=True)

    def resume(self, **parts: Any) -> None:
        """Names what a checkpoint holds, each with a `state_dict`, and loads the last if any."""
        self._parts = parts
        if not self._checkpoint.exists():
            if self._weights.exists():
                raise InputError(f"{self._weights} has no checkpoint, and would be written over")
            return
        try:
            # PyTorch does not look at the checksums in its own files.
            with zipfile.ZipFile(self._checkpoint) as archive:
                if archive.testzip():
                    raise ValueError("a checksum does not match")
            saved = torch.load(self._checkpoint, map_location=self.device, weights_only=True)
            self._check_same_run(saved)
            for name, part in parts.items():
                part.load_state_dict(saved["parts"][name])
            self._done, self._curve, self._best = saved["rounds"], saved["curve"], saved["best"]
            self._best_weights = saved["best_weights"]
        except InputError:
            raise
        except Exception as cause:
            raise InputError(f"{self._checkpoint}: the checkpoint is damaged: {cause}") from cause
        self._publish()
        self._started -= self._curve[-1]["cpu_seconds"]
        print(f"resuming after {_words(self._curve[-1])}", file=sys.stderr)

    def _check_same_run(self, saved: Mapping[str, Any]) -> None:
        if (saved["version"], saved["model"]) != (_CHECKPOINT_VERSION, self._trainer):
            raise InputError(f"{self._checkpoint} is of another trainer, or of a later Saltern")
        earlier = saved["settings"].items()
        changed = [as_typed(name, it) for name, it in earlier if self._settings.get(name) != it]
        if changed:
            advice = "repeat those settings, or choose another folder"
            raise InputError(f"{self._checkpoint} was made with {', '.join(changed)}: {advice}")

    def rounds(self, total: int) -> Iterator[tuple[int, np.random.Generator]]:
        """The rounds still to do, from 0, each with dice that depend only on it and the seed."""
        first, began = self._done, time.monotonic()
        shown, on_terminal = began, sys.stderr.isatty()
        for number in range(first, total):
            self._done = number + 1
            yield number, np.random.default_rng([self._settings["seed"], number])
            now = time.monotonic()
            if now - shown >= (0.1 if on_terminal else _LOG_SECONDS):
                shown, left = now, (now - began) / (self._done - first) * (total - self._done)
                bar = "#" * (20 * self._done // total)
                latest = _words(self._curve[-1], 2) if self._curve else ""
                line = f"[{bar:<20}] {self._done}/{total}, {left / 60:.1f} min left  {latest}"
                print(f"\r\033[K{line}" if on_terminal else f"{line}\n", end="", file=sys.stderr)
        if on_terminal:
            print("\r\033[K", end="", file=sys.stderr)

    def record(
        self, point: _files.Point, merit: str, network: Any, encoder: str, data: Mapping[str, Any]
    ) -> None:
        """Ends a round with a point on the curves and a checkpoint. The weights are written if the
        figure `merit` is the highest so far."""
        if not all(math.isfinite(it) for it in point.values()):
            raise FloatingPointError(f"the training has diverged: {_words(point)}")
        point = {**point, "cpu_seconds": round(time.process_time() - self._started, 1)}
        self._curve.append(point)
        if not self._best or point[merit] >= self._best[merit]:
            self._best = point
            training = {"settings": self._settings, "data": data, "curve": self._curve}
            arrays = {name: it.cpu().numpy() for name, it in network.state_dict().items()}
            self._best_weights = _files.weights_file(self._bot, encoder, training, arrays)
        saved = {
            "version": _CHECKPOINT_VERSION,
            "model": self._trainer,
            "settings": self._settings,
            "rounds": self._done,
            "curve": self._curve,
            "best": self._best,
            "best_weights": self._best_weights,
            "parts": {name: part.state_dict() for name, part in self._parts.items()},
        }
        file = io.BytesIO()
        torch.save(saved, file)
        _files.replace(self._checkpoint, file.getvalue())
        self._publish()

    def _publish(self) -> None:
        """These files follow from the checkpoint, so a kill between two of them does no harm."""
        _files.replace(self._weights, self._best_weights)
        _files.replace(self._weights.with_name("curves.csv"), _files.curves_csv(self._curve))
        _files.replace(self._weights.with_name("curves.svg"), _files.curves_svg(self._curve))

    def results(self) -> dict[str, Any]:
        return {"weights": str(self._weights), "best": self._best, "curve": self._curve}

    def summary(self) -> str:
        return f"best: {_words(self._best)}\nplay it as {self._bot}@{self._weights}"


def is_due(number: int, rounds: int, times: int) -> bool:
    """Whether round `number`, from 0, is one of `times` evenly spaced ones, up to the last."""
    return (number + 1) * times // rounds > number * times // rounds


def _device(name: str | None) -> Any:
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as cause:
        raise InputError(f"--device {name}: {str(cause).splitlines()[0]}") from cause


def _words(point: _files.Point, count: int | None = None) -> str:
    figures = list(point.items())[:count]
    return ", ".join(f"{name} {it:{',.0f' if abs(it) >= 100 else '.3g'}}" for name, it in figures)
