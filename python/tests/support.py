"""Running the installed commands as a user would."""

import json
import pickle
import subprocess
import sys
import time
from pathlib import Path

import pytest

unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a Unix shell or signals")

ROOT = Path(__file__).resolve().parents[2]
CONFORMANCE = ROOT / "testdata" / "conformance"


def run(*command, status=0, **options):
    options.setdefault("stdin", subprocess.DEVNULL)
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_json(*command, **options):
    return json.loads(run(*command, "--json", **options).stdout)


def train_through_a_kill(flags):
    """The results of a training into the folder `run` that is killed at its first checkpoint."""
    command = [sys.executable, "-m", "saltern.train", *flags.split()]
    with subprocess.Popen(command) as training:
        while not Path("run/checkpoint.pt").exists() and training.poll() is None:
            time.sleep(0.01)
        training.kill()
    resumed = run(*command, "--json")
    assert "resuming after" in resumed.stderr
    return json.loads(resumed.stdout)


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def assert_verified(game):
    game.save_replay("verified.hlt")
    assert run_json("saltern", "verify", "verified.hlt")["matched"] == 1
