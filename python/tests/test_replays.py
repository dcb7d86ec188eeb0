import json
from pathlib import Path

import numpy as np
import pytest
from support import CONFORMANCE, pickled

import saltern
from saltern import Action, Dataset, Game

FIELDS = ["id", "owner", "x", "y", "cargo", "inspired"]


@pytest.fixture
def folder(battle):
    Path("replays/more").mkdir(parents=True)
    battle.save_replay("replays/battle.hlt")
    for seed, size in enumerate([16, 16, 24]):
        game = saltern.play(["random", "priority", "idle", "idle"], size=size, seed=seed, turns=30)
        game.save_replay(f"replays/more/{seed}.hlt")
    Path("replays/notes.txt").write_text("not a replay")
    return Path("replays")


def samples(batches):
    return [it for b in batches for it in zip(b.game, b.seat, b.turn, strict=True)]


@pytest.mark.parametrize("name", ["battle.hlt", "battle.json"])
def test_the_arrays_are_the_positions_of_the_game(battle, name):
    battle.save_replay(name)
    replay = saltern.load_replay(name)
    assert (replay.names, replay.scores, replay.ranks) == (
        battle.names,
        battle.scores,
        battle.ranks,
    )
    assert (replay.halite.shape, replay.banks.shape, replay.seed) == ((201, 32, 32), (201, 2), 11)
    for turn in (1, 2, 90, 201):
        state = Game.from_replay(replay, turn).state
        assert np.array_equal(replay.halite[turn - 1], state.halite)
        assert np.array_equal(replay.banks[turn - 1], state.banks)
        assert replay.ships[replay.ships.turn == turn][FIELDS].tolist() == state.ships.tolist()
        built = replay.structures[replay.structures.turn < turn][["owner", "x", "y", "shipyard"]]
        assert sorted(built.tolist()) == sorted(state.structures.tolist())


def test_the_recorded_actions_play_the_game_again():
    replay = saltern.load_replay(CONFORMANCE / "games/chaos_4p_32.hlt")
    game = Game.from_replay(replay, 1)
    for turn in range(1, replay.turns + 1):
        commands = [[saltern.SPAWN] * int(spawned) for spawned in replay.spawns[turn]]
        for ship in replay.ships[replay.ships.turn == turn]:
            commands[ship.owner].append(saltern.command(ship.id, ship.action))
        game.step(commands)
    assert game.scores == replay.scores
    assert len(replay.wrecks) > 0
    assert len(replay.structures) > 4
    for seat in range(4):
        sunk = np.sum(replay.wrecks.owner == seat)
        built = np.sum(replay.structures.owner == seat) - 1
        assert replay.spawns[:, seat].sum() == sunk + built + np.sum(game.state.ships.owner == seat)


def test_a_pickled_replay_is_a_copy():
    replay = saltern.load_replay(CONFORMANCE / "games/chaos_4p_32.hlt")
    copy = pickled(replay)
    copy.verify()
    assert (copy.names, copy.scores, copy.constants) == (
        replay.names,
        replay.scores,
        replay.constants,
    )
    assert np.array_equal(copy.halite, replay.halite)
    assert np.array_equal(copy.ships, replay.ships)


def test_a_bad_file_is_named(battle):
    battle.save_replay("whole.hlt")
    for name, content, message in [
        ("empty.hlt", b"", "the file is empty"),
        ("cut.hlt", Path("whole.hlt").read_bytes()[:999], "the replay is truncated"),
        ("other.json", b'{"a": 1}', "not a Halite III replay"),
    ]:
        Path(name).write_bytes(content)
        with pytest.raises(saltern.ReplayError, match=f"{name}: {message}"):
            saltern.load_replay(name)
    with pytest.raises((IsADirectoryError, PermissionError)):
        saltern.load_replay(".")


@pytest.mark.parametrize("encoder", ["pooled-v1", "seats-v1"])
def test_a_sample_is_what_the_environment_would_show_and_its_label_plays_the_turn(folder, encoder):
    data = Dataset(folder / "battle.hlt", turns=range(5, 200, 27), encoder=encoder)
    (batch,) = data.batches(100, shuffle=False, augment=False)
    replay = saltern.load_replay(folder / "battle.hlt")
    assert len(batch) == len(data) == 16
    for turn in range(5, 200, 27):
        state, commands = Game.from_replay(replay, turn).state, []
        for seat, row in enumerate(np.flatnonzero(batch.turn == turn)):
            assert np.array_equal(batch.planes[row], state.planes(seat, encoder))
            assert np.array_equal(batch.move_mask[row], state.action_mask(seat)["moves"])
            assert batch.can_spawn[row] == (state.banks[seat] >= 1000)
            assert batch.value[row] == (1 if replay.ranks[seat] == 1 else -1)
            action = {"moves": batch.moves[row].clip(0), "spawn": batch.spawn[row]}
            commands.append(state.commands(seat, action))
        expected = replay.ships[replay.ships.turn == turn + 1][FIELDS]
        assert state.after(commands).ships.tolist() == expected.tolist()


def test_augmentation_mirrors_and_shifts_planes_and_labels_together(folder):
    data = Dataset(folder / "battle.hlt", turns=range(60, 90))
    (plain,), (varied,) = (data.batches(60, shuffle=False, augment=it) for it in (False, True))
    yard, mirrors, shifts = saltern.plane_names().index("own_shipyard"), set(), set()
    for row in range(60):
        for axes in [(), (-1,), (-2,), (-2, -1)]:
            flipped = np.flip(plain.planes[row], axes)
            shift = np.argwhere(varied.planes[row, yard])[0] - np.argwhere(flipped[yard])[0]
            if np.array_equal(np.roll(flipped, shift, (1, 2)), varied.planes[row]):
                break
        else:
            pytest.fail(f"sample {row} is no mirroring and shift of its original")
        north, south = (2, 1) if -2 in axes else (1, 2)
        east, west = (4, 3) if -1 in axes else (3, 4)
        renamed = np.array([0, north, south, east, west, 5, -1])[plain.moves[row]]
        assert np.array_equal(np.roll(np.flip(renamed, axes), shift, (0, 1)), varied.moves[row])
        mirrors.add(axes)
        shifts.add(tuple(shift))
    assert len(mirrors) == 4
    assert len(shifts) > 40
    assert np.take_along_axis(varied.move_mask, varied.moves.clip(0)[:, None], 1).all()
    assert set(varied.moves.flat) >= {-1, *range(Action.CONSTRUCT)}


def test_a_pass_has_every_sample_once_and_can_be_resumed(folder):
    data = Dataset([folder, folder / "battle.hlt"], player="priority", threads=2)
    batches = list(data.batches(32, seed=1))
    assert len(data) == len(set(samples(batches))) == len(samples(batches)) == 200 + 3 * 30
    assert {batch.planes.shape[-1] for batch in batches} == {16, 24, 32}
    assert samples(data.batches(32, seed=2)) != samples(batches)
    again = Dataset(folder, player="priority", threads=1).batches(32, seed=1, skip=4)
    for resumed, original in zip(again, batches[4:], strict=True):
        assert np.array_equal(resumed.planes, original.planes)


def test_teachers_and_games_are_chosen(folder):
    renamed = Game(seed=1, turns=10)
    renamed.play(["idle", "idle"]).save_replay("plain.json")
    replay = json.loads(Path("plain.json").read_text())
    replay["players"][0]["name"], replay["players"][1]["name"] = "teccles v4", "tecclesX v4"
    (folder / "ladder.json").write_text(json.dumps(replay))
    for choice, expected in [
        ({}, 2 * 200 + 3 * 4 * 30 + 2 * 10),
        ({"player": "teccles"}, 10),
        ({"player": ["teccles v4", "hungarian"]}, 210),
        ({"rank": 1}, 200 + 3 * 30 + 10),
        ({"size": 16, "player": "idle"}, 2 * 2 * 30),
        ({"players": 2, "turns": range(1, 51)}, 2 * 50 + 2 * 10),
    ]:
        assert len(Dataset(folder, **choice)) == expected, choice
    with pytest.raises(ValueError, match=r"none of 5 files .* player='nobody'"):
        Dataset(folder, player="nobody")
    with pytest.raises(FileNotFoundError, match="elsewhere"):
        Dataset([folder, "elsewhere"])


def test_whole_games_are_held_out(folder):
    data = Dataset(folder)
    train, held = data.split(0.25, seed=3)
    assert (len(train.paths), len(held.paths), len(train) + len(held)) == (3, 1, len(data))
    assert sorted(train.paths + held.paths) == data.paths
    assert len(samples(held.batches(64))) == len(held)


def test_bad_replays_are_reported_and_skipped(folder, battle):
    (folder / "cut.hlt").write_bytes((folder / "battle.hlt").read_bytes()[:999])
    battle.save_replay(folder / "forged.json")
    forged = json.loads((folder / "forged.json").read_text())
    forged["full_frames"][50]["energy"]["0"] += 1
    (folder / "forged.json").write_text(json.dumps(forged))
    with pytest.warns(UserWarning, match="cut.hlt: the replay is truncated|forged.json: turn 50"):
        data = Dataset(folder)
    assert list(data.skipped) == [folder / "cut.hlt", folder / "forged.json"]
    assert len(data.paths) == 4
