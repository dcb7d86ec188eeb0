import copy

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from support import assert_verified, pickled

import saltern
from saltern import Action, FleetRules, ShipEnv

RICH = {"INITIAL_ENERGY": 40_000}


def policy(observations, masks):
    """Depends on all of each ship's observation, and so on its memory and on how it is turned."""
    weights = np.random.default_rng(0).integers(1, 1000, (ShipEnv.observation_size, 5))
    return observations @ weights % 97 + np.array([40, 0, 0, 0, 0])


def act(env, ships):
    return env.step(policy(ships.observations, ships.masks))


def test_rows_follow_each_ship_and_rewards_account_for_its_cargo():
    rules = FleetRules(spawn_halite=0, avoid_collisions=False)
    env = ShipEnv(3, size=[8, 16], turns=40, rules=rules, constants=RICH, threads=2)
    ships, gone, games, totals = env.reset(seed=1), set(), [], np.zeros(4)
    for _ in range(120):
        step = act(env, ships)
        goes_on, after = step.next_rows >= 0, step.ships
        assert np.array_equal(after.ids[step.next_rows[goes_on]], ships.ids[goes_on])
        gone |= set(ships.ids[~goes_on])
        assert not gone & set(after.ids)
        assert np.array_equal(np.bincount(after.table.player, minlength=6), after.players.ships)

        mined, burned, lost, deposited = flows = np.array(step.rewards.tolist()).reshape(-1, 4).T
        cargo = ships.table.cargo + mined - burned - lost - deposited
        assert np.array_equal(cargo[goes_on], after.table.cargo[step.next_rows[goes_on]])
        assert (flows >= 0).all()
        assert not (mined * burned).any()
        ships, totals = after, totals + flows.sum(1)
        games += step.finished.values()
    assert totals.all()
    assert {game.state.width for game in games} == {8, 16}
    assert len({game.seed for game in games}) == len(games) >= 9
    assert_verified(games[-1])


@pytest.mark.parametrize("avoids", [False, True])
def test_a_policy_plays_as_a_bot_as_it_did_in_training(avoids):
    rules = FleetRules(dropoff_ships=3, dropoff_halite=0, avoid_collisions=avoids)
    env = ShipEnv(1, bots={0: "idle"}, rules=rules, turns=150, constants=RICH)
    step = act(env, env.reset(seed=3))
    while not step.finished:
        step = act(env, step.ships)
    bots = ["idle", saltern.ship_bot(policy, rules)]
    game = saltern.play(bots, seed=3, turns=150, constants=RICH)
    assert game.snapshot() == step.finished[0].snapshot()
    game.save_replay("game.hlt")
    assert saltern.Game.from_replay("game.hlt", 70).play(bots).snapshot() == game.snapshot()
    assert (saltern.load_replay("game.hlt").wrecks.turn < 135).any() != avoids


def test_learners_may_make_their_own_purchases():
    env = ShipEnv(1, constants=RICH)
    env.reset(seed=1)
    assert env.step([], spawns=[0, 1]).ships.players.ships.tolist() == [0, 1]
    ships = env.step([Action.NORTH], spawns=[0, 0]).ships
    assert ships.masks[0, Action.CONSTRUCT]
    step = env.step([Action.CONSTRUCT], spawns=[0, 0])
    assert (step.next_rows.tolist(), len(env.game(0).state.structures)) == ([-1], 3)


def test_east_in_a_ships_picture_leads_home():
    env = ShipEnv(1, players=4, rules=FleetRules(ships=1))
    yards = env.reset(seed=1) and env.game(0).state.structures[["x", "y"]].tolist()
    env.step([])
    for actions in ([1, 2, 3, 4], [0] * 4, [Action.EAST] * 4):
        ships = env.step(actions).ships
    assert ships.table[["x", "y"]].tolist() == yards


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_copy_goes_on_alike(duplicate):
    env = ShipEnv(2, size=[16, 24], bots={1: ["random", "priority"]}, turns=20)
    ships = env.reset(seed=1)
    for _ in range(12):
        ships = act(env, ships).ships
    twin = duplicate(env)
    for _ in range(20):
        theirs, ships = act(twin, ships).ships, act(env, ships).ships
        assert data_equivalence(tuple(theirs[:3]), tuple(ships[:3]), exact=True)


def test_misuse_is_named_and_plays_no_turn():
    env = ShipEnv(1)
    with pytest.raises(ResetNeeded):
        env.step([])
    env.reset()
    env.step([])
    for arguments, message in [
        ([[0]], r"actions has shape \(1,\), but must have \(2,\)"),
        ([[0, 6]], r"actions\[1\] is 6"),
        ([np.full((2, 5), np.nan)], "NaN"),
        ([[0, 0], [1]], "spawns has shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.step(*arguments)
    assert env.game(0).state.turn == 2
    with pytest.raises(ValueError, match="spawn_until is 2"):
        ShipEnv(rules=FleetRules(spawn_until=2))
    with pytest.raises(ValueError, match="size is 300"):
        ShipEnv(size=[32, 300])
