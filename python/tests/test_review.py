from pathlib import Path

import pytest
from support import run, run_json

import saltern


def test_a_review_is_that_of_the_command_for_a_game_a_replay_and_a_file(battle):
    battle.save_replay("game.hlt")
    expected, text = run_json("saltern", "review", "game.hlt"), run("saltern", "review", "game.hlt")
    assert expected["findings"]
    for games in (battle, [saltern.load_replay("game.hlt")], Path("game.hlt")):
        found = saltern.review(games)
        assert (found["player"], found["mean_score"]) == (
            expected["player"],
            expected["mean_score"],
        )
        assert [it["summary"] for it in found["findings"]] == [
            it["summary"] for it in expected["findings"]
        ]
        assert str(found).strip() == text.stdout.strip()
    assert saltern.review([battle, "game.hlt", "."], player=0)["games_reviewed"] == 3


def test_an_unfinished_game_is_not_blamed_for_its_ending():
    game, bot = saltern.Game(size=32, seed=1), saltern.built_in("adept")
    for _ in range(60):
        game.step([bot(game.state, 0), bot(game.state, 1)])
    review = saltern.review(game, 0)
    assert not {"cargo_afloat", "late_ships"} & {finding["kind"] for finding in review["findings"]}
    assert "on turn 60 of 400" in review["games"][0]["notes"][0]


def test_what_cannot_be_reviewed_is_named(battle):
    battle.save_replay("game.hlt")
    Path("cut.hlt").write_bytes(Path("game.hlt").read_bytes()[:99])
    with pytest.warns(UserWarning, match=r"cut\.hlt: not reviewed"):
        assert saltern.review(".", "priority")["games_reviewed"] == 1
    with pytest.raises(ValueError, match="player='nobody'"):
        saltern.review(battle, "nobody")


def test_a_state_is_evaluated_as_the_review_does_it(battle):
    battle.save_replay("game.hlt")
    # The review smooths over earlier turns, but not at the very end.
    expected = saltern.review(battle)["games"][0]["evaluation"][-2]
    evaluation = saltern.Game.from_replay("game.hlt", expected["turn"]).state.evaluate()
    assert list(evaluation.score) == expected["score"]
    assert evaluation.win_chance == pytest.approx(expected["win_chance"], abs=1e-3)
    assert evaluation.win_chance[battle.ranks.index(1)] > 0.5
