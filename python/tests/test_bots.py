import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import run, run_json

import saltern


def board_policy(planes, mask):
    """Depends on every plane, and on which way the board lies."""
    noise = np.random.default_rng(int(planes.sum(dtype=np.float64) * 1000)).random((6, 32, 32))
    noise[saltern.Action.CONSTRUCT] *= 0.3
    return {"moves": np.where(mask["moves"], noise, -1).argmax(0), "spawn": mask["spawn"][1]}


def ship_policy(window):
    return int(window.sum(dtype=np.float64) * 1000 + window[0, 15, 16] * 7000) % 5


def test_a_board_policy_plays_as_a_bot_as_it_did_in_training():
    env = saltern.parallel_env(bots={0: "random"}, turns=50)
    observations, infos = env.reset(seed=9)
    while env.agents:
        action = board_policy(observations["player_1"], infos["player_1"]["action_mask"])
        observations, _, _, _, infos = env.step({"player_1": action})
    game = saltern.play(["random", saltern.board_bot(board_policy)], seed=9, turns=50)
    assert game.snapshot() == env.game.snapshot()
    assert game.names == ("random", "board_policy")
    assert game.state.turn > 5


def test_a_ship_policy_plays_as_a_bot_as_it_did_in_training():
    env = gymnasium.make("saltern/SingleShip-v0")
    (window, _), over = env.reset(seed=9), False
    while not over:
        window, _, over, _, _ = env.step(ship_policy(window))
    game = saltern.play([saltern.single_ship_bot(ship_policy), "idle"], seed=9, turns=300)
    assert game.snapshot() == env.unwrapped.game.snapshot()


def test_a_function_plays_the_same_game_over_the_protocol_whatever_it_prints(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Path("served.py").write_text(
        "import os, saltern\n"
        "print('loading')\n"
        "inner = saltern.built_in('priority')\n"
        "def bot(state, me):\n"
        "    print('thinking')\n"
        "    os.write(1, b'a library speaks')\n"
        "    return inner(state, me)\n"
        "saltern.serve(bot, 'my\\nbot')\n"
    )
    flags = ["--size=32", "--seed=4", "--turns=80", "--no-timeout", "--replay=served.hlt"]
    run_json("saltern", "play", "random", f"{sys.executable} served.py", *flags)
    replay = saltern.load_replay("served.hlt")
    game = saltern.play(["random", "priority"], seed=4, turns=80)
    assert (replay.names, replay.scores) == (("random", "my bot"), game.scores)
    assert np.array_equal(replay.halite[-1], game.state.halite)


def test_a_built_in_bot_serves_several_seats_and_games():
    bot = saltern.built_in("random")
    for size in (40, 32):
        expected = saltern.play(["random", "random"], size=size, seed=2, turns=40)
        assert (
            saltern.play([bot, bot], size=size, seed=2, turns=40).snapshot() == expected.snapshot()
        )


def test_a_game_that_is_taken_over_is_the_same_game():
    whole = saltern.play(["champion", "hungarian"], seed=11)
    whole.save_replay("whole.hlt")
    taken_over = saltern.Game.from_replay("whole.hlt", 100).play(["champion", "hungarian"])
    assert (taken_over.snapshot(), taken_over.scores) == (whole.snapshot(), whole.scores)


def test_a_built_in_bot_knows_its_game_in_whatever_order_it_is_asked():
    lines = []
    for seed in (1, 2):
        game, bot, line = saltern.Game(seed=seed, turns=30), saltern.built_in("random"), []
        while not game.is_over:
            line.append((game.clone().state, bot(game.state, 0)))
            game.step([line[-1][1], []])
        lines.append(line)
    bot = saltern.built_in("random")
    for turn in [*range(30), 12, 12, 3, 25]:
        state, commands = lines[turn % 2][turn]
        assert bot(state, 0) == commands


def test_looking_ahead_leaves_a_built_in_bot_as_it_was():
    expected = saltern.play(["random", "idle"], seed=1, turns=30)
    game, bot = saltern.Game(seed=1, turns=30), saltern.built_in("random")
    while not game.is_over:
        ahead, twin = game.state, game.clone()
        twin.step([[], []])
        bot(twin.state, 0)
        while ahead.turns_left:
            before, ahead = ahead, ahead.after([bot(ahead, 0), []])
            if ahead.turn % 7 == 0:
                bot(before.after([[], []]), 0)
        assert ahead.ships.tolist() == expected.state.ships.tolist()
        game.step([bot(game.state, 0), []])
    assert game.snapshot() == expected.snapshot()


def test_a_parameter_file_changes_a_built_in_bot():
    Path("late.toml").write_text("spawn_until = 0.0\n")
    assert saltern.play(["random@late.toml", "random"], seed=1, turns=40).scores[0] == 5000


def test_a_bots_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        saltern.play([lambda state, me: [1 / 0], "idle"])


def test_a_served_bot_without_an_engine_says_so():
    done = run(sys.executable, "-c", "import saltern; saltern.serve(print)", status=1)
    assert "the engine's input ended" in done.stderr
