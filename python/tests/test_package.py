"""The wheel: its commands, its needs and its types."""

import importlib.metadata
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import run, unix_only

import saltern


def test_both_commands_work_and_keep_their_statuses():
    assert saltern.__version__ in run("saltern", "--version").stdout
    flags = ["--results-as-json", "--no-replay", "--no-logs", "--turn-limit", "5", "--no-timeout"]
    results = json.loads(run("halite", *flags, "saltern bot random", "saltern bot idle").stdout)
    assert results["stats"]["1"] == {"rank": 1, "score": 5000}
    assert "none.hlt" in run("saltern", "verify", "none.hlt", status=2).stderr
    run("halite", status=1)


@pytest.mark.parametrize(
    ("module", "unwanted"), [("saltern", {"torch", "dask"}), ("_saltern", {"numpy", "gymnasium"})]
)
def test_an_import_loads_nothing_heavy(module, unwanted):
    loaded = run(sys.executable, "-c", f"import sys, {module}; print(*sys.modules)").stdout.split()
    assert module in loaded
    assert not unwanted & set(loaded)


def test_pytorch_and_dask_are_extras():
    needs = [it for it in importlib.metadata.requires("saltern") if "extra" not in it]
    assert sorted(it.split(">")[0] for it in needs) == ["gymnasium", "numpy", "pettingzoo"]
    code = "import sys, _saltern; sys.modules['distributed'] = None; sys.exit(_saltern.saltern())"
    arguments = ["arena", "idle", "random", "--cluster", "tcp://127.0.0.1:1"]
    assert (
        "pip install '.[cluster]'" in run(sys.executable, "-c", code, *arguments, status=2).stderr
    )


def test_the_installed_package_is_marked_as_typed():
    installed = {str(it) for it in importlib.metadata.files("saltern")}
    assert {"saltern/py.typed", "_saltern/py.typed", "_saltern/native.pyi"} <= installed


@unix_only
def test_ctrl_c_ends_a_command_at_once():
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = ["saltern", "play", "touch started; exec sleep 600", "--no-timeout", "--no-replay"]
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, stderr=subprocess.PIPE) as game:
        while not Path("started").exists() and game.poll() is None:
            time.sleep(0.02)
        game.send_signal(signal.SIGINT)
        assert b"Traceback" not in game.communicate(timeout=60)[1]
    assert game.returncode == -signal.SIGINT
