import os
import sys
from pathlib import Path

import pytest

import saltern
from saltern.train.__main__ import main

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def train(monkeypatch, capsys):
    """`python -m saltern.train` in this process, which spares the import of PyTorch."""

    def call(flags, status=0):
        monkeypatch.setattr(sys, "argv", ["train", *flags.split()])
        assert main() == status
        return capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def battle():
    """A short game with dropoffs and wrecks. Clone it before changing it."""
    constants = {"INITIAL_ENERGY": 30_000}
    return saltern.play(["hungarian", "priority"], seed=11, turns=200, constants=constants)
