import pytest
from support import run, run_json

import saltern


def test_functions_get_the_results_that_the_command_gives_their_built_in_twins():
    def wrapped(name):
        inner = saltern.built_in(name)

        def bot(state, me):
            return inner(state, me)

        bot.__name__ = name
        return bot

    settings = {"games": 12, "players": [2, 4], "sizes": [16, 24], "seed": 5, "turns": 40}
    found = saltern.arena([wrapped("priority"), wrapped("random")], **settings)
    flags = ["--games=12", "--players=2,4", "--sizes=16,24", "--seed=5", "--turns=40", "--no-db"]
    expected = run_json("saltern", "arena", "priority", "random", *flags)
    assert found["games"] == expected["games"] == 12
    for ours, theirs in zip(found["bots"], expected["bots"], strict=True):
        assert all(ours[key] == theirs[key] for key in ("name", "wins", "mean_score"))
    last_line = run("saltern", "arena", "priority", "random", *flags).stdout.splitlines()[-1]
    assert last_line in str(found)


def test_a_sequential_test_ends_by_itself():
    results = saltern.arena(["idle", "random"], sizes=16, turns=10, seed=1, sprt="wins")
    assert "SPRT passed" in str(results)


def test_exceptions_and_bad_arguments_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        saltern.arena([lambda state, me: [1 / 0], "idle"])
    with pytest.raises(ValueError, match="unknown entity 7"):
        saltern.arena([lambda state, me: ["m 7 n"], "idle"])
    with pytest.raises(ValueError, match="1, 2 or 4 players, not 3"):
        saltern.arena(["idle", "random"], players=3)
    with pytest.raises(ValueError, match="no built-in bot"):
        saltern.arena(["idle", "./bot"])
