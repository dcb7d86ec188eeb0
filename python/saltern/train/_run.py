"""What every trainer shares: the device, seeds, progress, curves, checkpoints and resuming."""

import dataclasses
import io
import math
import os
import sys
import time
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from _saltern import native
from saltern._checks import MAX_THREADS
from saltern.train import _files
from saltern.train._files import Point, Weights
from saltern.train._settings import InputError, as_typed

_CHECKPOINT_VERSION = 2
# The settings that may be raised, to make a run longer.
_LENGTHS = ("steps", "updates", "rounds", "minutes")
# Drawing takes about a second, so it is done at the end and at most this often before.
_PLOT_SECONDS = 60


class Round(NamedTuple):
    number: int
    """From 0."""
    units: range
    """Its part of the run's length."""
    progress: float
    """The share of the run that lies before it."""
    rng: np.random.Generator
    """It depends only on the seed and the number, so a resumed run draws the same."""


class Run:
    """One training, kept in a folder. A trainer makes its parts, calls `resume` with them, loops
    over `rounds`, and calls `record` after each round in which a checkpoint `is_due`."""

    def __init__(
        self,
        folder: Path,
        names: tuple[str, str],
        settings: Any,
        device: str | None,
        threads: int,
        jobs: int | None = None,
    ) -> None:
        """`names` are those of the trainer, and of the bot that plays its weights. PyTorch gets
        `threads`, which changes its sums. Games and batches get `jobs`, which changes nothing."""
        self.jobs = threads if jobs is None else jobs
        for flag, count in [("--threads", threads), ("--jobs", self.jobs)]:
            if not 1 <= count <= MAX_THREADS:
                raise InputError(f"{flag} is {count}, but must be from 1 to {MAX_THREADS}")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and a folder is needed")
        self.device = _device(device)
        if self.device.type != "cpu":
            # A GPU's fastest kernels add in any order, so a resumed run would drift.
            torch.use_deterministic_algorithms(True, warn_only=True)
        (self._trainer, self._bot), self._settings = names, dataclasses.asdict(settings)
        self._folder = folder
        self._checkpoint, self._weights = folder / "checkpoint.pt", folder / "weights.safetensors"
        self._parts: Mapping[str, Any] = {}
        self.curve: list[Point] = []
        self.best_weights = b""
        self._best: Point = {}
        # The rounds done, and the units of length. Checkpoints of version 1 have only the first.
        self._rounds, self._units = 0, 0
        # The wall time so far, and the share of the run that is done.
        self._seconds, self._progress = 0.0, 0.0
        self._tensorboard: SummaryWriter | None = None
        self._cpu_start, self._plotted = time.process_time(), time.monotonic()
        torch.set_num_threads(threads)
        # The moments of unused units decay to numbers on which a CPU is very slow.
        torch.set_flush_denormal(True)
        torch.manual_seed(settings.seed)

    def resume(self, **parts: Any) -> None:
        """Names what a checkpoint holds, each with a `state_dict`, and loads the last if any."""
        self._parts = parts
        if self._checkpoint.exists():
            self._load()
        elif self._weights.exists():
            raise InputError(f"{self._weights} has no checkpoint, and would be written over")
        self._folder.mkdir(parents=True, exist_ok=True)
        names = [self._checkpoint.name, self._weights.name, "curves.csv", "curves.svg"]
        inputs = [self._settings["start"].split("@", 1)[-1]]
        try:
            self._outputs = {name: native.Output(self._folder / name, inputs) for name in names}
        except FileExistsError as cause:
            raise InputError(str(cause)) from cause
        if self.curve:
            self._publish()
            self._cpu_start -= self.curve[-1]["cpu_seconds"]
            print(f"resuming after {_words(self.curve[-1])}", file=sys.stderr)

    def _load(self) -> None:
        try:
            # PyTorch does not look at the checksums in its own files.
            with zipfile.ZipFile(self._checkpoint) as archive:
                if archive.testzip():
                    raise ValueError("a checksum does not match")
            saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
            self._check_same_run(saved)
            # Version 1 has no replay memory and no past selves, and these then start empty.
            for name, state in saved["parts"].items():
                self._parts[name].load_state_dict(state)
                if isinstance(self._parts[name], torch.optim.Optimizer):
                    _fit_moments(self._parts[name])
            self._rounds, self.curve, self._best = saved["rounds"], saved["curve"], saved["best"]
            self._units, self._seconds = saved.get("units", 0), saved.get("seconds", 0.0)
            self.best_weights = saved["best_weights"]
        except Exception as cause:
            if isinstance(cause, InputError | PermissionError) or is_out_of_memory(cause):
                raise
            raise InputError(f"{self._checkpoint}: the checkpoint is damaged: {cause}") from cause

    def _check_same_run(self, saved: Mapping[str, Any]) -> None:
        if saved["version"] > _CHECKPOINT_VERSION or saved["model"] != self._trainer:
            raise InputError(f"{self._checkpoint} is of another trainer, or of a later Saltern")
        changed = [
            as_typed(name, it)
            for name, it in saved["settings"].items()
            if (self._settings[name] < it if name in _LENGTHS else self._settings[name] != it)
        ]
        if changed:
            advice = "repeat those settings, or choose another folder"
            raise InputError(f"{self._checkpoint} was made with {', '.join(changed)}: {advice}")

    def rounds(self, length: int, step: int = 1, minutes: float = 0) -> Iterator[Round]:
        """The rounds still to do, of `step` units each. With `minutes`, the clock ends the run."""
        self._units = self._units or min(self._rounds * step, length)
        self._length, self._minutes, self._began = length, minutes, time.monotonic() - self._seconds
        self._progress = self._share_done()
        layout = "{l_bar}{bar}| {remaining} left"
        with tqdm(
            total=1, initial=self._progress, bar_format=layout, disable=None, leave=False
        ) as bar:
            while (before := self._progress) < 1:
                first, self._rounds = self._units, self._rounds + 1
                self._units = first + step if minutes else min(first + step, length)
                rng = np.random.default_rng([self._settings["seed"], self._rounds - 1])
                yield Round(self._rounds - 1, range(first, self._units), before, rng)
                bar.update(self._progress - before)
        self._plot()
        if self._tensorboard:
            self._tensorboard.close()

    def is_due(self) -> bool:
        """Ends the round's work. Whether it passed one of the evenly spaced checkpoints."""
        self._seconds = time.monotonic() - self._began
        before, self._progress = self._progress, self._share_done()
        # A little is added, since a share such as 3 / 10 times 10 may fall short of its integer.
        passed = [int(it * self._settings["checkpoints"] + 1e-9) for it in (before, self._progress)]
        return passed[1] > passed[0]

    def _share_done(self) -> float:
        return min(
            self._seconds / 60 / self._minutes if self._minutes else self._units / self._length, 1
        )

    def improves(self, point: Point, merit: str) -> bool:
        return not self._best or point[merit] >= self._best[merit]

    def record(self, point: Point, weights: Weights, is_best: bool) -> None:
        """Adds a point to the curves, and saves a checkpoint. The best `weights` are kept, and
        their `training` is given the settings and the curve beside its data."""
        if not all(math.isfinite(it) for it in point.values()):
            raise FloatingPointError(f"the training has diverged: {_words(point)}")
        point = {**point, "cpu_seconds": round(time.process_time() - self._cpu_start, 1)}
        self.curve.append(point)
        if is_best:
            # Without the times, the same training gives the same file.
            curve = [_untimed(point) for point in self.curve]
            training = {"settings": self._settings, "data": weights.training, "curve": curve}
            self._best, self.best_weights = point, weights._replace(training=training).to_file()
        saved = {
            "version": _CHECKPOINT_VERSION,
            "model": self._trainer,
            "settings": self._settings,
            "rounds": self._rounds,
            "units": self._units,
            "seconds": self._seconds,
            "curve": self.curve,
            "best": self._best,
            "best_weights": self.best_weights,
            "parts": {name: part.state_dict() for name, part in self._parts.items()},
        }
        file = io.BytesIO()
        torch.save(saved, file)
        self._outputs[self._checkpoint.name].write(file.getvalue())
        self._publish()
        self._log(point)

    def _publish(self) -> None:
        """These files follow from the checkpoint, so a kill between two of them does no harm."""
        self._outputs[self._weights.name].write(self.best_weights)
        self._outputs["curves.csv"].write(_files.curves_csv(self.curve))
        if time.monotonic() > self._plotted + _PLOT_SECONDS:
            self._plot()

    def _plot(self) -> None:
        self._outputs["curves.svg"].write(_files.curves_svg(self.curve))
        self._plotted = time.monotonic()

    def _log(self, point: Point) -> None:
        (_, step), *figures = point.items()
        self._tensorboard = self._tensorboard or SummaryWriter(self._folder / "tensorboard")
        for name, value in figures:
            self._tensorboard.add_scalar(name, value, step)
        self._tensorboard.flush()
        tqdm.write(_words(point), sys.stderr)

    def results(self) -> dict[str, Any]:
        return {"weights": str(self._weights), "best": self._best, "curve": self.curve}

    def summary(self) -> str:
        return f"best: {_words(self._best)}\nplay it as {self._bot}@{self._weights}"


def is_out_of_memory(error: BaseException) -> bool:
    """On a CPU, PyTorch raises a plain `RuntimeError`."""
    on_cpu = isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
    return on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)


def _device(name: str | None) -> Any:
    # cuBLAS is deterministic only with this, and reads it when it starts.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as cause:
        raise InputError(f"--device {name}: {str(cause).splitlines()[0]}") from cause


def _untimed(point: Point) -> Point:
    return {name: figure for name, figure in point.items() if name != "cpu_seconds"}


def _fit_moments(optimiser: torch.optim.Optimizer) -> None:
    """An earlier checkpoint of a U-Net also has moments for the value head, in a last row, and one
    of `fleet` has none for the latest inputs."""
    for parameter, state in optimiser.state.items():
        state |= {
            name: _files.padded(moments[: len(parameter)], parameter.shape[-1])
            for name, moments in state.items()
            if moments.ndim
        }


def _words(point: Point) -> str:
    return ", ".join(
        f"{name} {it:{',.0f' if abs(it) >= 100 else '.3g'}}" for name, it in point.items()
    )
