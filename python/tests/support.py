"""Running the installed commands as a user would."""

import json
import subprocess
from pathlib import Path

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


def assert_verified(game):
    game.save_replay("verified.hlt")
    assert run_json("saltern", "verify", "verified.hlt")["matched"] == 1
