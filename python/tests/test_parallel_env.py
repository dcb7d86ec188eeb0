import copy

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test
from support import assert_verified, pickled

import saltern
from saltern import Action

RICH = {"INITIAL_ENERGY": 100_000}


def everywhere(action, spawn=0, size=32):
    return {"moves": np.full((size, size), action), "spawn": spawn}


def melee(env, seed=0):
    """Yields the states, rewards and infos around each turn of a game of random actions."""
    random = np.random.default_rng(seed)
    _, infos = env.reset(seed=seed)
    while env.agents:
        odds, shape = (
            [0.5, 0.12, 0.12, 0.12, 0.12, 0.02],
            env.action_space("player_0")["moves"].shape,
        )
        actions = {
            agent: {"moves": random.choice(6, shape, p=odds), "spawn": random.random() < 0.4}
            for agent in env.agents
        }
        before, old_infos = env.game.state, infos
        observations, rewards, _, _, infos = env.step(actions)
        assert all(it in env.observation_space(agent) for agent, it in observations.items())
        yield before, old_infos, env.game.state, rewards, infos


@pytest.mark.parametrize(
    "settings", [{}, {"players": 4, "size": 40, "encoder": "seats-v1"}, {"bots": {0: "random"}}]
)
def test_pettingzoo_accepts_it(settings):
    parallel_api_test(saltern.parallel_env(**settings), num_cycles=1000)
    parallel_seed_test(lambda: saltern.parallel_env(**settings))


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_random_actions_never_put_a_player_out(players):
    env = saltern.parallel_env(12, players, turns=100, constants=RICH)
    illegal = sum(infos["player_0"]["illegal"] for *_, infos in melee(env))
    assert illegal > 0
    assert env.game.state.turn == 101
    assert min(env.game.scores) > 0
    assert_verified(env.game)


def test_each_player_sees_and_acts_from_its_own_side():
    env = saltern.parallel_env(players=4)
    env.reset(seed=3)
    for action in (everywhere(0, spawn=1), everywhere(Action.EAST), everywhere(0), everywhere(2)):
        observations, *_ = env.step(dict.fromkeys(env.agents, action))
        assert all(np.array_equal(it, observations["player_0"]) for it in observations.values())
    assert env.game.state.ships[["x", "y"]].tolist() == [(9, 9), (22, 9), (9, 22), (22, 22)]


def test_illegal_actions_are_masked_dropped_and_counted():
    env = saltern.parallel_env(bots={1: "idle"}, constants={"INITIAL_ENERGY": 1500})
    env.reset(seed=7)
    for action, illegal, cell, legal in [
        (everywhere(Action.NORTH, spawn=1), 0, (16, 8), [1, 1, 1, 1, 1, 0]),
        (everywhere(Action.CONSTRUCT, spawn=1), 2, (16, 8), [1, 1, 1, 1, 1, 0]),
        (everywhere(Action.NORTH), 0, (15, 8), [1, 0, 0, 0, 0, 0]),
        (everywhere(Action.NORTH), 1, (15, 8), [1, 1, 1, 1, 1, 0]),
    ]:
        info = env.step({"player_0": action})[4]["player_0"]
        assert (info["illegal"], info["score"], info["ship_ids"][cell]) == (illegal, 500, 0)
        assert info["action_mask"]["moves"][:, cell[0], cell[1]].tolist() == legal
        assert info["action_mask"]["spawn"].tolist() == [True, False]


def test_a_sample_under_the_mask_is_legal():
    env = saltern.parallel_env(bots={1: "idle"}, constants={"INITIAL_ENERGY": 10**6}, turns=100)
    space, drawn = env.action_space("player_0"), set()
    space.seed(0)
    info = env.reset(seed=0)[1]["player_0"]
    while env.agents:
        action = space.sample(info["action_mask"])
        drawn.update(action["moves"].flat)
        assert action in space
        for part, mask in info["action_mask"].items():
            assert np.take_along_axis(mask, np.array([space[part].sample(mask)]), 0).all()
        info = env.step({"player_0": action})[4]["player_0"]
        assert info["illegal"] == 0
    assert drawn == set(Action)


def test_a_ships_gain_is_the_change_in_its_cargo_and_what_it_banked():
    settings = {"size": 8, "turns": 150, "constants": RICH}
    gains = melee(saltern.parallel_env(reward="bank", ship_reward="gain", **settings))
    deposits = melee(saltern.parallel_env(reward="deposit", ship_reward="deposit", **settings))
    seen = set()
    for (before, old, after, banked, gain), (*_, credited, deposit) in zip(
        gains, deposits, strict=True
    ):
        cargo = [dict(zip(it.ships.id, it.ships.cargo, strict=True)) for it in (before, after)]
        for seat, agent in enumerate(["player_0", "player_1"]):
            ids, brought = old[agent]["ship_ids"], deposit[agent]["ship_rewards"]
            expected = np.zeros(ids.shape)
            expected[ids >= 0] = [cargo[1].get(it, 0) - cargo[0][it] for it in ids[ids >= 0]]
            assert np.array_equal(gain[agent]["ship_rewards"], expected + brought)
            assert not brought[ids < 0].any()

            assert banked[agent] == after.banks[seat] - before.banks[seat]
            built = sum(after.structures.owner == seat) - sum(before.structures.owner == seat)
            assert credited[agent] - banked[agent] - 4000 * built in (0, 1000)
            # Only an enemy's wreck on a structure pays the player more than its ships.
            enemies = before.ships.id[before.ships.owner != seat]
            if all(it in cargo[1] for it in enemies):
                assert credited[agent] == brought.sum()
            seen |= {"built"} if built else {"brought"} if brought.any() else set()
            seen |= {"sank"} if (expected + brought).min() < -100 else set()
    assert seen == {"built", "brought", "sank"}


def test_the_rank_is_paid_at_the_end():
    env = saltern.parallel_env(12, 4, turns=40, reward="rank", constants=RICH)
    *earlier, (*_, rewards, infos) = melee(env)
    assert {it for turn in earlier for it in turn[3].values()} == {0}
    assert list(rewards.values()) == pytest.approx([5 / 3 - 2 / 3 * it for it in env.game.ranks])
    assert tuple(info["rank"] for info in infos.values()) == env.game.ranks
    assert tuple(info["score"] for info in infos.values()) == env.game.scores


def test_observations_can_be_kept_and_the_environment_pickled():
    env = pickled(saltern.parallel_env(40, bots={0: "idle"}))
    first = env.reset(seed=1)[0]["player_1"]
    kept = first.copy()
    env.step({"player_1": everywhere(0, spawn=1, size=40)})
    assert np.array_equal(first, kept)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_copy_in_mid_game_goes_on_alike_and_alone(duplicate):
    env = saltern.parallel_env(16, bots={1: ["random", "priority"]}, turns=30)
    env.reset(seed=1)
    space = env.action_space("player_0")
    for _ in range(12):
        env.step({"player_0": space.sample() | {"spawn": 0}})
    twin = duplicate(env)
    for _ in range(2):
        while env.agents:
            actions = {"player_0": space.sample()}
            assert data_equivalence(twin.step(actions), env.step(actions), exact=True)
        assert twin.game.snapshot() == env.game.snapshot()
        assert data_equivalence(twin.reset(), env.reset(), exact=True)


def test_the_state_is_the_whole_position():
    env = saltern.parallel_env(players=4, bots={0: "random"})
    env.reset(seed=1)
    env.step({agent: everywhere(0, spawn=1) for agent in env.agents})
    assert env.state() in env.state_space
    assert np.array_equal(env.state(), env.game.state.planes(0, "seats-v1"))


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (everywhere(6), ValueError, "['moves'][0, 0] is 6, but must be 0 to 5"),
        (everywhere(-1), ValueError, "['moves'][0, 0] is -1"),
        (everywhere(np.uint64(2**63)), ValueError, f"is {2**63}"),
        (everywhere(1.0), TypeError, "['moves'] has dtype float64"),
        (everywhere(0, size=31), ValueError, "has shape (31, 31), but must have (32, 32)"),
        (everywhere(0, spawn=2), ValueError, "['spawn'] is 2, but must be 0 to 1"),
        (everywhere(0, spawn=None), TypeError, "['spawn'] has dtype object"),
        ({"moves": [[0], []], "spawn": 0}, ValueError, "['moves'] is no array"),
        ({"moves": 0}, ValueError, "has the keys ['moves']"),
        (np.zeros((32, 32), int), TypeError, "is a ndarray, but must be a dict"),
    ],
)
def test_a_malformed_action_is_named_and_plays_no_turn(action, error, message):
    env = saltern.parallel_env()
    env.reset()
    with pytest.raises(error, match="player_1") as caught:
        env.step({"player_0": everywhere(0), "player_1": action})
    assert message in str(caught.value)
    assert env.game.state.turn == 1


def test_misuse_is_named():
    env = saltern.parallel_env()
    with pytest.raises(ResetNeeded):
        env.step({})
    env.reset()
    with pytest.raises(ValueError, match=r"must have \['player_0', 'player_1'\]"):
        env.step({"player_0": everywhere(0)})
    for settings, message in [
        ({"bots": {0: "idle", 1: "idle"}}, "leaves none for a learner"),
        ({"bots": {2: "idle"}}, "a seat in bots is 2"),
        ({"bots": {1: "./bot"}}, "no built-in bot"),
        ({"reward": "win"}, "reward is .win"),
        ({"ship_reward": "win"}, "ship_reward is .win"),
        ({"encoder": "window-v1"}, "no board encoder"),
    ]:
        with pytest.raises(ValueError, match=message):
            saltern.parallel_env(**settings)
