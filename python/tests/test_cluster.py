"""`--cluster`, on a real scheduler and real workers that listen on 127.0.0.1 alone."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest
from support import ROOT, run, run_json, unix_only

pytestmark = unix_only

LOOPBACK = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
SMALL = ["--sizes=32", "--turns=60", "--seed=5", "--no-timeout"]

# Loaded by every Python process of a test. Left to itself, Dask looks outward for its own address.
GUARD = """
import sys

def only_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] != "127.0.0.1":
            raise RuntimeError(f"{event} to {arguments[1]}")

sys.addaudithook(only_loopback)
"""


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self):
        self.processes = []
        self.file = Path("scheduler.json").resolve()

    def start(self, name, *command, cwd="."):
        with Path(f"{name}.log").open("w") as log:
            process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def dask(self, name, role, *flags, ready, cwd="."):
        flags = [*LOOPBACK, f"--scheduler-file={self.file}", *flags]
        process = self.start(name, sys.executable, "-m", "dask", role, *flags, cwd=cwd)
        wait_for(lambda: ready in self.log(name) or process.poll() is not None)
        assert process.poll() is None, self.log(name)
        sockets = psutil.Process(process.pid).net_connections()
        assert {it.laddr.ip for it in sockets if it.status == "LISTEN"} == {"127.0.0.1"}
        return process

    def log(self, name):
        return Path(f"{name}.log").read_text()

    def open(self, *flags):
        self.scheduler = self.dask(
            "scheduler", "scheduler", "--port=0", *flags, ready="Scheduler at"
        )
        wait_for(lambda: self.file.exists() and self.file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]

    def worker(self, name, preload=None, cwd="."):
        flags = [f"--name={name}", "--nthreads=1", "--no-nanny", f"--local-directory={Path.cwd()}"]
        if preload:
            Path(f"{name}.py").write_text(preload)
            flags.append(f"--preload={name}.py")
        return self.dask(name, "worker", *flags, ready="Registered to", cwd=cwd)


@pytest.fixture
def closed_cluster(monkeypatch):
    Path("guard").mkdir()
    Path("guard/sitecustomize.py").write_text(GUARD)
    monkeypatch.setenv("PYTHONPATH", str(Path("guard").resolve()), prepend=os.pathsep)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "5s")
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")
    cluster = Cluster()
    try:
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(closed_cluster):
    closed_cluster.open()
    return closed_cluster


def untimed(value):
    """Results without what depends on the clock."""
    if isinstance(value, dict):
        timed = ("_ms", "seconds", "seconds_per_game", "started", "ended")
        return {key: untimed(it) for key, it in value.items() if not key.endswith(timed)}
    return [untimed(it) for it in value] if isinstance(value, list) else value


def arena(name, *arguments):
    """The summary and the games of a run."""
    flags = [f"--db={name}.db", f"--export={name}.json"]
    summary = run_json("saltern", "arena", *arguments, *SMALL, *flags)
    return untimed(summary), untimed(json.loads(Path(f"{name}.json").read_text()))


def test_the_results_are_those_of_a_local_run(cluster):
    cluster.worker("ada")
    cluster.worker("bob")
    tournament = ["priority", "random", "saltern bot hpt", "--games=24", "--players=2,4"]
    local = arena("local", *tournament)
    assert local[0]["games"] == 24
    assert arena("remote", *tournament, "--cluster", cluster.address) == local

    test = ["priority", "random", "--sprt", "--games=400", "--bounds=0,200"]
    local = arena("local-test", *test)[0]
    assert local["games"] < 400
    assert arena("remote-test", *test, "--cluster", cluster.file)[0] == local

    arena("kept", "random", "idle", "--games=2", "--keep=all", "--cluster", cluster.address)
    assert run_json("saltern", "verify", "replays")["matched"] == 2

    tune = ["saltern", "tune", "priority", "--games=40", "--check=8", "--output=best.toml", *SMALL]
    local = untimed(run_json(*tune))
    for path in [*Path().glob("tune.db*"), *Path().glob("best.*")]:
        path.unlink()
    assert untimed(run_json(*tune, "--cluster", cluster.address)) == local


def test_killed_workers_lose_no_game_and_double_none(cluster):
    # The fifth start of this bot waits for ever, so that the kill comes in the middle of a game.
    Path("bot.sh").write_text(
        "echo >> starts\n"
        'if [ "$(wc -l < starts)" = 5 ]; then touch stuck; exec sleep 600; fi\n'
        "exec saltern bot random\n"
    )
    games = ["sh bot.sh", "priority", "--games=12"]
    doomed = cluster.worker("ada")
    flags = ["--db=remote.db", "--export=remote.json", "--cluster", cluster.address]
    running = cluster.start("arena", "saltern", "arena", *games, *SMALL, *flags)
    wait_for(lambda: Path("stuck").exists() or running.poll() is not None)
    doomed.kill()
    wait_for(lambda: "Waiting for workers" in cluster.log("arena") or running.poll() is not None)
    cluster.worker("bob")
    assert running.wait(180) == 0, cluster.log("arena")
    assert len(Path("starts").read_text()) > 12

    summary, stored = arena("local", *games)
    assert summary["games"] == 12
    assert untimed(json.loads(Path("remote.json").read_text())) == stored


def test_unfit_workers_are_reported_by_name(cluster):
    for folder, number in [(".", 1), ("elsewhere", 2)]:
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "bot.sh").write_text(". ./brain.sh\nexec saltern bot random\n")
        Path(folder, "brain.sh").write_text(f"version={number}\n")
    command = ["saltern", "arena", "sh bot.sh", "idle", *SMALL, "--cluster", cluster.address]
    cluster.worker("stale", cwd="elsewhere")
    message = run(*command, status=1).stderr
    assert re.search(r"worker `stale` \S+: its copy of `sh bot.sh` .*\(brain.sh\)", message)
    assert run_json("saltern", "arena")["games"] == 0

    Path("elsewhere/brain.sh").write_text("version=1\n")
    assert run_json(*command, "--games=2")["games"] == 2

    command[2] = "./nowhere"
    message = run(*command, status=1).stderr
    assert re.search(r"worker `stale` \S+: a bot cannot start.*nowhere", message)

    cluster.worker("old", "from _saltern import native\nnative.BUILD = '0.0.9+abc'\n")
    cluster.worker("bare", "import sys\nsys.modules['_saltern'] = None\n")
    message = run(*command, status=1).stderr
    assert re.search(r"worker `old` \S+ has Saltern 0.0.9\+abc", message)
    assert re.search(r"worker `bare` \S+ cannot load Saltern", message)


def test_saved_versions_reach_workers_that_cannot_see_them_through_edits_and_kills(cluster):
    for folder in ("ada", "elsewhere"):
        Path(folder).mkdir()
    Path("ada/bot.sh").write_text('exec saltern bot "$(cat ada/style)"\n')
    Path("ada/style").write_text("novice")
    run("saltern", "versions", "save", "v1", "sh ada/bot.sh")
    games = ["saved:v1", "random", "--games=40", "--resume"]
    unbroken = arena("local", *games)

    def stored():
        shown = subprocess.run(
            ["saltern", "arena", "--db=remote.db", "--json"], capture_output=True
        )
        return json.loads(shown.stdout)["games"] if shown.returncode == 0 else 0

    doomed = cluster.worker("ada", cwd="elsewhere")
    remote = [*games, "--cluster", cluster.address]
    running = cluster.start("arena", "saltern", "arena", *remote, *SMALL, "--db=remote.db")
    wait_for(lambda: stored() > 0 or running.poll() is not None)
    Path("ada/style").write_text("idle")
    for process in (running, doomed):
        process.kill()
        process.wait()
    shutil.rmtree("ada")
    cluster.worker("bob", cwd="elsewhere")
    assert arena("remote", *remote) == unbroken
    assert len({path.name for path in Path().glob("dask-*/*/saltern/*.tar")}) == 1


def test_a_scheduler_with_another_dask_is_named_with_ours(closed_cluster):
    Path("other.py").write_text(
        "import distributed\n"
        "def dask_setup(scheduler):\n"
        "    versions = {'packages': {'distributed': '1999.1.0'}}\n"
        "    scheduler.handlers['versions'] = lambda **_: versions\n"
        "    scheduler.handlers['identity'] = lambda unheard_of: None\n"
    )
    closed_cluster.open("--preload=other.py")
    command = ["saltern", "arena", "random", "idle", "--cluster", closed_cluster.address]
    error = run(*command, status=1).stderr.split("error: ")[1]
    assert f"distributed 1999.1.0, and this machine has {version('distributed')}" in error


@pytest.mark.skipif(not shutil.which("openssl"), reason="the recipe needs openssl")
def test_the_recipe_for_tls_admits_only_those_with_the_key(closed_cluster, monkeypatch):
    manual = (ROOT / "docs/cluster.md").read_text()
    recipe = next(block for block in manual.split("```sh\n") if "openssl" in block).split("```")[0]
    monkeypatch.setenv("HOME", str(Path.cwd()))
    variables = run("sh", "-c", f"{recipe}\n. ~/cluster/tls.sh; env").stdout.splitlines()
    with monkeypatch.context() as with_key:
        for line in variables:
            if line.startswith("DASK_"):
                with_key.setenv(*line.split("=", 1))
        closed_cluster.open("--protocol=tls")
        closed_cluster.worker("ada")
        assert closed_cluster.address.startswith("tls://")
        games = ["random", "idle", "--games=2"]
        assert arena("keyed", *games, "--cluster", closed_cluster.address)[0]["games"] == 2
    plain = closed_cluster.address.replace("tls://", "tcp://")
    assert (
        "no Dask scheduler" in run("saltern", "arena", *games, "--cluster", plain, status=1).stderr
    )


def test_a_signal_or_a_scheduler_that_goes_away_ends_the_run(cluster):
    command = ["saltern", "arena", "random", "idle", "--cluster", cluster.address]

    def waiting_run():
        running = cluster.start("arena", *command)
        wait_for(lambda: "Waiting for" in cluster.log("arena") or running.poll() is not None)
        return running

    running = waiting_run()
    running.terminate()
    assert running.wait(180) == -signal.SIGTERM
    assert "The same command resumes run 1" in cluster.log("arena")

    running = waiting_run()
    cluster.scheduler.kill()
    assert running.wait(180) == 1
    assert f"the scheduler at {cluster.address} is gone" in cluster.log("arena")
    assert len(cluster.log("arena").splitlines()) == 3
    assert f"no Dask scheduler answers at {cluster.address}" in run(*command, status=1).stderr
    for address in ("", "carrier-pigeon://127.0.0.1:1"):
        assert "address" in run(*command[:-1], address, status=2).stderr
