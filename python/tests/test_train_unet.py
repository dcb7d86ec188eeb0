"""`python -m saltern.train unet` and `ppo` in miniature, and their weights in Rust."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from support import run_json, train_through_a_kill

import saltern
from _saltern import native
from saltern import Action, Dataset
from saltern.train import _batches, _unet
from saltern.train._files import Weights
from saltern.train._unet import Shape, UNet

SMALL = "--levels 2 --filters 8 --units 32 --device cpu"
TINY = f"{SMALL} --updates 2 --batch 4 --validation 8"


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    for seed in range(8):
        game = saltern.play(["priority", "hpt"], size=16, seed=seed, turns=120)
        game.save_replay(folder / f"{seed}.hlt")
    return folder


def untrained(planes, levels=3, heads=True):
    torch.manual_seed(1)
    network = UNet(Shape(planes, levels, filters=10, units=20, heads=heads))
    for name, values in network.state_dict().items():
        if values.ndim == 1 or name == "actions.weight":
            values += 0.2 * torch.randn_like(values)
    return network.requires_grad_(False)


def weights(network, encoder):
    return Weights("unet", encoder, network.state_dict()).to_bytes()


def test_shifting_the_torus_shifts_every_answer():
    network, planes = untrained(15), torch.rand(1, 15, 24, 32)
    cells = torch.ones(1, 24, 32).nonzero()
    plain = network(planes, cells)
    # Three halvings see the same squares again after eight cells.
    shifted = network(planes.roll((8, -16), (2, 3)), cells)
    expected = plain.scores.view(24, 32, 6).roll((8, -16), (0, 1))
    assert expected.std((0, 1)).min() > 0.1
    torch.testing.assert_close(shifted.scores.view(24, 32, 6), expected, atol=1e-4, rtol=0)
    torch.testing.assert_close(shifted.spawn, plain.spawn)


@pytest.mark.parametrize(
    ("encoder", "size", "players", "levels", "heads"),
    [("pooled-v1", 32, 2, 3, True), ("pooled-v1", 18, 4, 6, True), ("seats-v1", 20, 2, 2, False)],
)
def test_rust_and_pytorch_agree(encoder, size, players, levels, heads):
    state = saltern.play(["random"] * players, size=size, seed=3, turns=12).state
    network = untrained(len(saltern.plane_names(encoder, players)), levels, heads)
    # The second seat sees the map mirrored, with east and west changed.
    ships = state.ships[state.ships.owner == 1]
    cells = torch.tensor([[0, ship.y, size - 1 - ship.x] for ship in ships])
    expected = network(torch.tensor(state.planes(1, encoder))[None], cells)
    scores, found = native.UNet(weights(network, encoder)).assess(state._state, 1)
    assert len(ships) > 1
    np.testing.assert_allclose(scores, expected.scores[:, [0, 1, 2, 4, 3, 5]], atol=1e-4)
    assert (found is not None) == heads
    if heads:
        np.testing.assert_allclose(found[0], expected.sites.sigmoid(), atol=1e-4)
        np.testing.assert_allclose(found[1:], expected.spawn.sigmoid(), atol=1e-4)


def test_it_survives_a_kill_learns_and_plays(games):
    flags = f"unet -o run --replays {games} --player priority --updates 400 --rate 0.01 {SMALL}"
    results = train_through_a_kill(flags)
    assert [point["boards"] for point in results["curve"]] == [800 * it for it in range(1, 9)]
    assert results["best"]["accuracy"] > results["best"]["commonest"] + 0.1

    bots = ["unet@run/weights.safetensors", "idle"]
    flags = ["--sizes", 16, "--turns", 120, "--games", 4, "--seed", 99, "--no-db"]
    assert run_json("saltern", "arena", *bots, *flags)["bots"][0]["mean_score"] > 1000


def test_an_adviser_labels_games_that_others_played(games):
    def labels(**choices):
        data = Dataset(games / "0.hlt", player="priority", **choices)
        return next(data.batches(120, shuffle=False, augment=False))

    played, same, other = labels(), labels(adviser="priority"), labels(adviser="idle")
    assert np.array_equal(same.moves, played.moves)
    assert np.array_equal(same.spawn, played.spawn)
    assert np.array_equal(other.planes, played.planes)
    assert (other.moves.max(), other.spawn.any()) == (Action.STAY, False)
    assert (played.moves.max() > Action.STAY, played.spawn.any()) == (True, True)


def test_ships_near_a_coming_dropoff_are_on_a_site(battle):
    battle.save_replay("battle.hlt")
    built = saltern.load_replay("battle.hlt").structures
    first = built[built.turn > 0][0]
    turns = range(first.turn - 30, first.turn + 1, 30)
    data = Dataset("battle.hlt", player=battle.names[first.owner], turns=turns)
    batch = next(data.batches(2, shuffle=False))
    assert [it[it >= 0].min() for it in batch.builds_in] == [30, 0]
    assert np.array_equal(batch.builds_in[1] == 0, batch.moves[1] == Action.CONSTRUCT)
    examples = _batches.Examples.of(batch, "cpu")
    assert examples.sites[examples.moves == Action.CONSTRUCT].tolist() == [True]
    assert not examples.sites[examples.cells[:, 0] == 0].any()


def test_a_seed_fixes_the_weights_and_each_trainer_goes_on_from_them(train, games):
    def arrays(flags):
        found = Weights.read(json.loads(train(f"{flags} --json").out)["weights"], "unet").arrays
        return np.concatenate([found[name].numpy().ravel() for name in sorted(found)])

    unet = f"unet --replays {games} {TINY}"
    first = arrays(f"{unet} -o a")
    assert np.array_equal(first, arrays(f"{unet} -o b"))
    assert np.abs(first - arrays(f"{unet} -o c --seed 2")).max() > 0.1
    for flags in [
        f"{unet} -o d --seed 2 --own-games {games}/1.hlt --advised 1",
        "ppo -o e --rounds 1 --size 8 --turns 10 --device cpu",
    ]:
        assert 0 < np.abs(first - arrays(f"{flags} --start a/weights.safetensors")).max() < 0.1


def test_a_network_for_one_format_is_refused_in_others(train, games):
    train(f"unet -o run --method write-up --size 16 --replays {games} {TINY}")
    start = "--start run/weights.safetensors --players 4"
    assert "is not for games of 4 players" in train(f"ppo -o other {start}", status=2).err
    bot = "unet@run/weights.safetensors"
    for call in (
        lambda: saltern.play([bot] * 4),
        lambda: saltern.VectorEnv(players=4, bots={1: bot}),
    ):
        with pytest.raises(ValueError, match="are for 2 players, and this game has 4"):
            call()


def test_bad_input_is_refused_by_name(train, games):
    shutil.copytree(games, "games")
    Path("games/cut.hlt").write_bytes(Path("games/0.hlt").read_bytes()[:99])
    assert "skipped games/cut.hlt" in train(f"unet -o run --replays games {TINY}").err
    whole = Path("run/weights.safetensors").read_bytes()
    Path("cut").write_bytes(whole[:-4])
    Path("later").write_bytes(whole.replace(b"pooled-v1", b"pooled-v9"))
    Path("games/7.hlt").unlink()
    for flags, message in [
        ("-o new", "name a folder with --replays"),
        ("-o new --replays absent", "absent: "),
        ("-o new --replays games/0.hlt", "0.hlt is the only game"),
        ("-o new --replays games --player nobody", "player=('nobody',)"),
        ("-o new --replays games --encoder seats-v1", "needs --players"),
        ("-o new --replays games --own-games games --adviser sage", 'no built-in bot "sage"'),
        ("-o new --replays games --start absent", "absent: "),
        ("-o new --replays games --start cut", "cut: the weights are damaged"),
        (
            "-o new --replays games --start later",
            'later: the weights are for the encoder "pooled-v9"',
        ),
        ("-o run --replays games --player hpt", "was made with no --player"),
        ("-o run --replays games", "the replays have changed"),
    ]:
        assert message in train(f"unet {flags} {TINY}", status=2).err
    assert "is of another trainer" in train("ppo -o run", status=2).err
    assert Path("run/weights.safetensors").read_bytes() == whole
    assert _unet.load("run/weights.safetensors")[0].shape == (15, 2, 8, 32, True)


def test_self_play_learns_on_a_small_map(train):
    flags = "ppo -o run --method small --rounds 12 --checkpoints 4 --device cpu --json"
    results = json.loads(train(flags).out)
    assert results["best"]["validation_halite"] > 2 * results["curve"][0]["training_halite"]


def test_training_the_last_layers_leaves_the_trunk_as_it_was(train):
    small = "--rounds 2 --games 1 --size 16 --turns 30 --checkpoints 1 --validation 1 --gate 0"
    results = json.loads(train(f"ppo -o run --method last-layers {small} --json").out)
    before, after = (_unet.load(it)[1].arrays for it in ("unet", f"unet@{results['weights']}"))
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert {"ship", "actions"} <= changed <= {"ship", "actions", "site"}
