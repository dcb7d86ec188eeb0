import copy
import html
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from support import CONFORMANCE, assert_verified, pickled, run_json

import saltern
from saltern import SPAWN, Action, Game, command


def test_a_ship_is_bought_moves_and_mines():
    game = Game(seed=42)
    start = game.state
    game.step([[SPAWN], []])
    game.step([[command(0, Action.NORTH)], []])
    game.step([[], []])
    state, (ship,) = game.state, game.state.ships
    assert (state.turn, state.turns_left, state.banks.tolist()) == (4, 397, [4000, 5000])
    assert state.structures.tolist() == [(0, 8, 16, 1), (1, 23, 16, 1)]
    assert (ship.id, ship.owner, ship.x, ship.y) == (0, 0, 8, 15)
    assert ship.cargo == -(-start.halite[15, 8] // 4) == start.halite[15, 8] - state.halite[15, 8]
    assert (start.turn, len(start.ships), start.constants["MAX_TURNS"]) == (1, 0, 400)
    with pytest.raises(ValueError, match="read-only"):
        state.halite[0, 0] = 1


def test_a_game_is_the_one_that_the_command_plays():
    game = saltern.play(["priority", "random"], size=40, seed=3, turns=60)
    results = run_json(
        "saltern", "play", "priority", "random", "--size=40", "--seed=3", "--turns=60"
    )
    assert game.scores == tuple(results["stats"][seat]["score"] for seat in "01")
    assert game.ranks == tuple(results["stats"][seat]["rank"] for seat in "01")
    resumed = Game.from_snapshot(results["final_snapshot"])
    fleet = ["owner", "x", "y", "cargo"]
    assert set(resumed.state.ships[fleet].tolist()) == set(game.state.ships[fleet].tolist())
    assert np.array_equal(resumed.state.halite, game.state.halite)
    assert_verified(resumed.play(["random", "idle"]))


@pytest.mark.parametrize("duplicate", [Game.clone, copy.copy, copy.deepcopy, pickled])
def test_a_copy_goes_on_alike_and_alone(battle, duplicate):
    battle.save_replay("battle.hlt")
    game = Game.from_replay("battle.hlt", 120)
    twin = duplicate(game)
    assert twin.names == ("hungarian", "priority")
    twin.play(["random", "random"])
    assert (game.state.turn, twin.state.turn) == (120, 201)
    game.play(["random", "random"])
    game.save_replay("game.json")
    twin.save_replay("twin.json")
    assert Path("game.json").read_text() == Path("twin.json").read_text()
    assert_verified(twin)


def test_constants_change_the_game():
    state = Game(size=64, constants={"INITIAL_ENERGY": np.int32(9000), "MAX_TURNS": 50}).state
    assert (state.banks.tolist(), state.turns_left) == ([9000, 9000], 50)
    assert Game(constants={"MAX_TURNS": 50}).state.turns_left == 50
    assert Game(size=48, constants={"MIN_TURNS": 10, "MAX_TURNS": 50}).state.turns_left == 30
    with pytest.raises(ValueError, match="no turns"):
        Game(constants={"MAX_TURNS": 0})


def test_max_turns_means_what_it_does_on_the_command_line():
    for size, limit in [(32, 50), (64, 50), (32, 450), (64, 450)]:
        constants = dict(Game().state.constants) | {"MIN_TURNS": 400, "MAX_TURNS": limit}
        Path("constants.json").write_text(json.dumps(constants))
        flags = [f"--size={size}", "--constants=constants.json", "--replay=game.hlt"]
        run_json("saltern", "play", "idle", "idle", *flags)
        turns = saltern.load_replay("game.hlt").turns
        Path("game.hlt").unlink()
        assert Game(size=size, constants={"MAX_TURNS": limit}).state.turns_left == turns <= limit


def test_a_pickle_names_only_the_public_class():
    Game().save_replay("game.hlt")
    for value in (Game(), Game().state, saltern.load_replay("game.hlt")):
        assert b"saltern._" not in pickle.dumps(value)


def test_a_pickled_state_is_a_copy_down_to_the_next_id():
    game = Game(size=40, seed=1, constants={"INITIAL_ENERGY": 9000})
    # The last two ships sink on the shipyard, so no ship shows which ids are taken.
    for commands in ([SPAWN], ["m 0 n"], ["c 0"], [SPAWN], [SPAWN]):
        game.step([commands, []])
    state, copy = game.state, pickled(game.state)
    assert (copy.constants, copy.turn, copy.turns_left) == (state.constants, 6, state.turns_left)
    assert np.array_equal(copy.planes(1), state.planes(1))
    assert copy.after([[SPAWN], []]).ships.tolist() == [(3, 0, 11, 20, 0, 0)]


def test_only_a_replay_is_saved_over():
    Path("bot.py").write_text("mine")
    with pytest.raises(FileExistsError, match=r"bot\.py: it exists, and is no earlier replay"):
        Game().save_replay("bot.py")
    assert Path("bot.py").read_text() == "mine"
    for seed in (1, 2):
        Game(seed=seed).save_replay("game.hlt")
    assert saltern.load_replay("game.hlt").seed == 2


@pytest.mark.parametrize("turn", [1, 2, 77])
def test_an_unfinished_game_saves_as_a_shorter_one(battle, turn):
    battle.save_replay("battle.hlt")
    game = Game.from_replay("battle.hlt", turn)
    assert_verified(game)
    assert saltern.load_replay("verified.hlt").turns == turn - 1
    assert game.state.turns_left == 201 - turn


def test_every_official_game_can_be_taken_up_and_saved_again():
    taken = 0
    for path in sorted(CONFORMANCE.glob("*/*.hlt")):
        replay = saltern.load_replay(path)
        try:
            replay.verify()
        except saltern.ReplayError:
            continue
        game = pickle.loads(pickle.dumps(Game.from_replay(replay)))
        assert (game.is_over, game.scores, game.ranks) == (True, replay.scores, replay.ranks), path
        assert np.array_equal(game.state.halite, replay.halite[-1]), path
        game.save_replay("again.hlt")
        saltern.load_replay("again.hlt").verify()
        taken += 1
    assert taken > 70


def test_a_state_looks_ahead_as_the_game_goes_on():
    game = Game(seed=5, turns=1)
    ahead = game.state.after([[SPAWN], [SPAWN]])
    game.step([[SPAWN], [SPAWN]])
    assert ahead.ships.tolist() == game.state.ships.tolist() != []
    for step in (game.step, ahead.after):
        with pytest.raises(RuntimeError, match="the game is over"):
            step([[], []])


@pytest.mark.parametrize(
    ("commands", "error", "message"),
    [
        ([["m 7 n"], []], ValueError, "turn 1, player 0: unknown entity 7"),
        ([[SPAWN], [SPAWN, SPAWN]], ValueError, "player 1: received more than one spawn"),
        ([["c x"], []], ValueError, "'c x' is not a command"),
        ([["north"], []], ValueError, "'north' is not a command"),
        ([[]], ValueError, "there must be 2 lists of commands, not 1"),
        (["g", "g"], TypeError, "player 0 gave 'g', but must give a list"),
        ([[], None], TypeError, "player 1 gave None"),
        ([[1], []], TypeError, "player 0 gave 1"),
        ({0: [], 1: []}, TypeError, "a list for each player"),
    ],
)
def test_bad_commands_are_named_and_change_nothing(commands, error, message):
    game = Game(seed=1)
    before = game.snapshot()
    with pytest.raises(error) as caught:
        game.step(commands)
    assert message in str(caught.value).replace('"', "'")
    assert (game.snapshot(), game.state.turn) == (before, 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Game(size=257), ValueError, "size is 257, but must be 1 to 256"),
        (lambda: Game(size=32.0), TypeError, "size is 32.0, but must be a whole number"),
        (lambda: Game(size=1), ValueError, "too small for 2 players"),
        (lambda: Game(players=0), ValueError, "players is 0"),
        (lambda: Game(seed=-1), ValueError, "seed is -1"),
        (lambda: Game(turns=10**30), ValueError, "turns is"),
        (lambda: Game(constants={"MAX_ENRGY": 1}), ValueError, "no constant .MAX_ENRGY"),
        (lambda: Game(constants={"EXTRACT_RATIO": 0}), ValueError, "EXTRACT_RATIO is 0"),
        (lambda: Game(constants={"PERSISTENCE": np.nan}), ValueError, "PERSISTENCE is nan"),
        (lambda: Game.from_snapshot("1.2.2.finals;fractal,"), ValueError, "decode snapshot"),
        (lambda: Game.from_replay("none.hlt"), FileNotFoundError, "none.hlt"),
        (lambda: Game.from_replay(CONFORMANCE / "games/swap.hlt", 999), ValueError, "turn is 999"),
        (lambda: Game().save_replay("none/game.hlt"), FileNotFoundError, "none/game.hlt"),
        (lambda: Game().play(["idle"]), ValueError, "must be a list of 2"),
        (lambda: Game().state.planes(2), ValueError, "me is 2"),
        (lambda: Game().state.planes(0, "pooled-v9"), ValueError, "no board encoder .pooled-v9"),
        (lambda: Game().state.window(0), ValueError, "there is no ship 0"),
        (lambda: saltern.play(["idle", "chamion"]), ValueError, "no built-in bot .chamion"),
        (lambda: saltern.play(["idle", "random@none.toml"]), ValueError, "none.toml"),
        (lambda: saltern.play(["idle", 3]), TypeError, r"bots\[1\] is 3"),
        (lambda: command(0, 6), ValueError, "action is 6"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_notebook_gets_the_viewer_in_a_frame():
    def bot(state, me):
        return []

    bot.__name__ = '"><script>alert(1)</script>'
    game = saltern.play([bot, "idle"], turns=3)
    game.save_replay("game.hlt")
    for shown in (game, saltern.load_replay("game.hlt")):
        frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', shown._repr_html_())
        assert html.unescape(frame[1]) == shown.to_html()
        assert "<canvas" in shown.to_html()
        assert bot.__name__ not in shown.to_html()
