"""The arena's games as Dask tasks. `crates/py/src/cluster.rs` decides what is played.

A `ValueError` from here is reported as bad input, and a `RuntimeError` as a failed run.
"""

# `Future` takes no type argument at run time in the oldest Dask that is allowed.
from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path

import distributed
from distributed import Client, Future, KilledWorker
from distributed.versions import VersionMismatchWarning, get_versions

from _saltern import native

POLL_SECONDS = 1.0
# Dask gives a task up when four workers have died with it, and it is then submitted anew.
SUBMISSIONS = 3


@dataclass
class _Game:
    ticket: int
    job: str
    archives: dict[str, Future[bytes]]
    submissions: int = 0


class Cluster:
    def __init__(self, address: str) -> None:
        if not address.strip():
            raise ValueError("--cluster needs a scheduler's address, such as tcp://host:8786")
        # Failures are reported once, in our words. Workers need not share our Python or NumPy.
        logging.disable()
        warnings.simplefilter("ignore", VersionMismatchWarning)
        self._address = address
        self._advice = ""
        try:
            if Path(address).is_file():
                address = json.loads(Path(address).read_bytes())["address"]
            theirs = asyncio.run(_scheduler_version(address))
        except OSError as error:
            raise RuntimeError(f"no Dask scheduler answers at {address}: {error}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{address} is no scheduler's address or file: {error}") from None
        ours = get_versions()["packages"]["distributed"]
        if theirs != ours:
            versions = f"distributed {theirs}, and this machine has {ours}"
            print(f"The scheduler has {versions}", file=sys.stderr)
            self._advice = f"\nIt has {versions}: install the same on both"
        try:
            self._client = Client(address)
        except Exception as error:
            complaint = f"the scheduler at {address} cannot be used: {error}"
            raise RuntimeError(complaint + self._advice) from None
        self._games: dict[Future[tuple[str, str]], _Game] = {}
        self._archives: dict[str, Future[bytes]] = {}
        self._checked: set[str] = set()
        self._threads: int | None = None
        self._next_check = 0.0

    def capacity(self) -> int:
        """How many games should be out: enough that no worker waits for its next."""
        if time.monotonic() >= self._next_check:
            with self._scheduler_watched():
                self._check_workers()
        return 2 * (self._threads or 1)

    def submit(self, ticket: int, job: str, archives: list[Path]) -> None:
        with self._scheduler_watched():
            self._submit(_Game(ticket, job, {path.name: self._share(path) for path in archives}))

    def _share(self, archive: Path) -> Future[bytes]:
        """A saved bot's files as a task's result, which Dask sends to each worker that lacks it.

        Scattered data would be lost with its worker, but a task can be run again.
        """
        if archive.name not in self._archives:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(bytes, archive.read_bytes(), pure=False)
            self._archives[archive.name] = future
        return self._archives[archive.name]

    def collect(self) -> list[tuple[int, str, str]]:
        """Waits a little. Gives each game that has ended, once: its ticket, worker and result."""
        with self._scheduler_watched():
            return self._collect()

    def cancel(self) -> None:
        """Dask forgets a task that has no future."""
        while self._games:
            self._games.popitem()[0].release()

    def close(self) -> None:
        self._client.close()

    @contextlib.contextmanager
    def _scheduler_watched(self) -> Iterator[None]:
        """Which of Dask's errors tells of a lost scheduler depends on the moment."""
        try:
            yield
        except Exception as error:
            is_lost = isinstance(error, OSError | CancelledError)
            if self._client.status != "running" or is_lost:
                complaint = "is gone, or was reset"
            elif self._advice and not isinstance(error, RuntimeError):
                complaint = f"has failed: {error}"
            else:
                raise
            raise RuntimeError(
                f"the scheduler at {self._address} {complaint}{self._advice}"
            ) from None

    def _collect(self) -> list[tuple[int, str, str]]:
        with contextlib.suppress(TimeoutError, distributed.TimeoutError):
            distributed.wait(list(self._games), POLL_SECONDS, "FIRST_COMPLETED")
        ended = []
        for future in [future for future in self._games if future.done()]:
            try:
                # If the worker has died with the result, Dask plays the game again first.
                worker, played = future.result(POLL_SECONDS)
            except (TimeoutError, distributed.TimeoutError):
                continue
            except KilledWorker:
                self._submit(self._games.pop(future))
            except Exception:
                self._check_workers()
                raise
            else:
                ended.append((self._games.pop(future).ticket, worker, played))
        return ended

    def _submit(self, game: _Game) -> None:
        if game.submissions == SUBMISSIONS:
            raise RuntimeError(f"workers die whenever they play game {game.ticket}")
        game.submissions += 1
        # Games are counted in order, so the earliest holds all the others up.
        future = self._client.submit(
            play, native.BUILD, game.job, game.archives, pure=False, priority=-game.ticket
        )
        self._games[future] = game

    def _check_workers(self) -> None:
        """Counts the workers' threads, and checks the workers that have joined."""
        threads = self._client.nthreads()
        if not threads and self._threads != 0:
            print(f"Waiting for workers to join {self._address}", file=sys.stderr)
        self._threads = sum(threads.values())
        if joined := sorted(threads.keys() - self._checked):
            answers = self._client.run(check, native.BUILD, workers=joined, on_error="return")
            if faults := [self._fault(*pair) for pair in answers.items() if _is_fault(pair[1])]:
                raise RuntimeError("\n".join(faults))
            self._checked.update(joined)
        self._next_check = time.monotonic() + POLL_SECONDS

    def _fault(self, address: str, error: Exception) -> str:
        if isinstance(error, RuntimeError):
            return str(error)
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        name = workers.get(address, {}).get("name", address)
        return f"{_described(name, address)} cannot load Saltern {native.BUILD}: {error}"


async def _scheduler_version(address: str) -> str:
    """A `Client` cannot ask a scheduler whose version it does not get on with."""
    arguments = distributed.Security().get_connection_args("client")
    async with distributed.rpc(address, connection_args=arguments) as scheduler:
        return str((await scheduler.versions())["packages"]["distributed"])


def _is_fault(answer: object) -> bool:
    """A worker that cannot be reached has died, which loses nothing."""
    return isinstance(answer, Exception) and not isinstance(answer, OSError)


def _described(name: object, address: str) -> str:
    return f"worker {address}" if name == address else f"worker `{name}` ({address})"


# These run on the workers. `check` keeps its name and arguments in every release, so that a worker
# with another one can still say so.

_STORING = threading.Lock()


def check(build: str, dask_worker: distributed.Worker) -> str:
    worker = _described(dask_worker.name, dask_worker.address)
    if build != native.BUILD:
        raise RuntimeError(f"{worker} has Saltern {native.BUILD}, and this machine has {build}")
    return worker


def play(build: str, job: str, archives: dict[str, bytes]) -> tuple[str, str]:
    worker = check(build, distributed.get_worker())
    # Dask removes this folder with the worker.
    store = Path(distributed.get_worker().local_directory, "saltern")
    try:
        with _STORING:
            store.mkdir(mode=0o700, exist_ok=True)
            for name, contents in archives.items():
                if not (store / name).exists():
                    (store / "part").write_bytes(contents)
                    (store / "part").replace(store / name)
        return worker, native.play_job(job, str(store))
    except (OSError, ValueError, RuntimeError) as error:
        raise RuntimeError(f"in a game on {worker}: {error}") from None
