"""What all trainers share: resuming, lengthening, starting from a bot, and their files."""

import json
from pathlib import Path

import pytest
import safetensors.torch
import torch
from support import ROOT

import saltern
from saltern.train import _files, _fleet, _run
from saltern.train._files import Weights
from saltern.train._run import Run

GAMES = ROOT / "testdata/released/7ac0e2e/learning/games"
FLAGS = {
    "dqn": "--turns 20 --games 4 --memory 200 --warm-up 0 --width 8 --batch 32 --steps 456",
    "unet": "--replays games --levels 2 --filters 2 --units 2 --batch 2 --updates 120",
    "ppo": "--size 8 --turns 10 --validation 2 --pool 0.5 --rounds 3",
    "fleet": "--size 8 --turns 20 --width 8 --validation 2 --gate 4 --pool 0.9 --rounds 3",
}


@pytest.fixture
def train(train, monkeypatch):
    Path("games").mkdir()
    for game in GAMES.iterdir():
        Path("games", game.name).write_bytes(game.read_bytes())
    monkeypatch.setattr(_files, "curves_svg", lambda points: b"<svg>cpu_seconds</svg>")

    def call(trainer, flags, status=0):
        return train(
            f"{trainer} {FLAGS[trainer]} --checkpoints 3 --device cpu --json {flags}", status
        )

    return call


def untimed(done):
    return [point | {"cpu_seconds": 0} for point in json.loads(done.out)["curve"]]


@pytest.mark.parametrize("trainer", FLAGS)
def test_a_resumed_run_equals_an_unbroken_one_and_can_be_lengthened(train, trainer, monkeypatch):
    unbroken, record = untimed(train(trainer, "-o unbroken")), Run.record

    def record_and_stop(*arguments):
        record(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Run, "record", record_and_stop)
        for _ in range(3):
            train(trainer, "-o broken", status=130)
    assert untimed(train(trainer, "-o broken")) == unbroken
    files = {Path(folder, "weights.safetensors").read_bytes() for folder in ("broken", "unbroken")}
    assert len(files) == 1
    first, second = (torch.load(f"{it}/checkpoint.pt")["parts"] for it in ("broken", "unbroken"))
    network = next(iter(first))
    torch.testing.assert_close(first[network], second[network], rtol=0, atol=0)

    flag, length = FLAGS[trainer].split()[-2:]
    longer = untimed(train(trainer, f"-o broken {flag} {2 * int(length)}"))
    assert longer[:3] == unbroken
    assert next(iter(longer[-1].values())) == 2 * next(iter(unbroken[-1].values()))
    assert f"was made with {flag} {2 * int(length)}" in train(trainer, "-o broken", status=2).err


@pytest.mark.parametrize(("trainer", "bot"), [("dqn", "dqn"), ("unet", "unet"), ("ppo", "unet")])
def test_start_takes_a_bots_name(train, trainer, bot):
    short = {"dqn": "--width 128 --steps 1", "unet": "--updates 1", "ppo": "--rounds 1"}[trainer]
    train(trainer, f"-o run --start {bot} --rate 0 {short}")
    found = Weights.read("run/weights.safetensors", bot).arrays
    shipped = Weights.read(bot, bot).arrays
    # The U-Net's value head, a second row of its last layer, is dropped.
    kept = {name: array[:1] if "verdict" in name else array for name, array in shipped.items()}
    torch.testing.assert_close(found, kept)
    assert "hpt: this bot has no weights" in train(trainer, "-o other --start hpt", status=2).err
    assert "are for 'svm', not" in train(trainer, "-o other --start svm", status=2).err


def test_self_play_weights_buy_ships_as_they_were_trained(train):
    train("ppo", "-o run --ships 2 --spawn-until 1")
    released = GAMES.parent / "ppo/weights.safetensors"
    for weights, ships in [("run/weights.safetensors", 2), (released, 25)]:
        bots, constants = [f"unet@{weights}", "idle"], {"INITIAL_ENERGY": 10**6}
        saltern.play(bots, seed=1, turns=300, constants=constants).save_replay("game.hlt")
        replay = saltern.load_replay("game.hlt")
        fleets = [(replay.ships.turn == turn).sum() for turn in range(1, 301)]
        assert 2 <= max(fleets) <= ships
    assert not replay.spawns[151:].any()
    assert replay.spawns[140:151].any()


def test_weights_that_the_library_saves_again_play_the_same():
    shipped = ROOT / "crates/bots/data/dqn.safetensors"
    with safetensors.safe_open(shipped, "pt") as file:
        safetensors.torch.save_file(safetensors.torch.load_file(shipped), "again", file.metadata())
    games = [saltern.play([bot], seed=1, turns=60) for bot in ("dqn", "dqn@again")]
    assert games[0].snapshot() == games[1].snapshot()


def test_a_file_of_the_users_is_never_written_over(train):
    Path("run").mkdir()
    Path("run/curves.csv").write_text("mine")
    assert "curves.csv: it exists, and is no earlier" in train("dqn", "-o run", status=2).err
    assert [(it.name, it.read_text()) for it in Path("run").iterdir()] == [("curves.csv", "mine")]


def test_running_out_of_memory_is_one_line_and_damages_no_checkpoint(train, monkeypatch):
    def allocate(*arguments, **options):
        torch.empty(2**60, dtype=torch.uint8)

    train("dqn", "-o run")
    for folder, function in [("run", "load"), ("new", "from_numpy")]:
        monkeypatch.setattr(torch, function, allocate)
        [line] = train("dqn", f"-o {folder}", status=1).err.splitlines()
        assert line.startswith("error: out of memory")


def test_a_run_on_an_accelerator_asks_for_deterministic_algorithms(monkeypatch):
    monkeypatch.setattr(_run, "_device", lambda name: torch.device("cuda"))
    try:
        Run(Path("run"), ("fleet", "fleet"), _fleet.METHODS["duel"], None, 1)
        assert torch.are_deterministic_algorithms_enabled()
    finally:
        torch.use_deterministic_algorithms(False)
