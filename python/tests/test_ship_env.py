import copy
from pathlib import Path

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from support import assert_verified, pickled

import saltern
from saltern import Action, FleetRules, ShipEnv

FREE_MOVES = {"MOVE_COST_RATIO": 10_000}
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


@pytest.mark.parametrize("by_map", [False, True])
def test_every_ship_can_be_sent_north(by_map):
    env = ShipEnv(1, players=4, rules=FleetRules(ships=1), by_map=by_map, constants=FREE_MOVES)
    env.reset(seed=1)
    env.step([])
    before = env.step([1, 2, 3, 4]).ships
    north = (before.directions == Action.NORTH).argmax(1)
    assert len(set(north)) > 1
    after = env.step([Action.NORTH] * 4 if by_map else north).ships
    assert (after.table.x.tolist(), after.table.y.tolist()) == (
        before.table.x.tolist(),
        (before.table.y - 1).tolist(),
    )


def test_raw_maps_show_each_learners_game():
    env = ShipEnv(4, size=[8, 12], maps=True, constants=RICH, rules=FleetRules(spawn_halite=0))
    ships = env.reset(seed=1)
    for _ in range(10):
        ships = act(env, ships).ships
    assert (ships.maps.shape, set(ships.players["size"])) == ((8, 4, 12, 12), {8, 12})
    for planes, player in zip(ships.maps, ships.players, strict=True):
        state, size = env.game(player.game).state, player["size"]
        assert np.array_equal(planes[0, :size, :size], state.halite)
        afloat, homes = state.ships, state.structures
        plane = np.where(afloat.owner == player.seat, 1, 2)
        assert np.array_equal(planes[plane, afloat.y, afloat.x], afloat.cargo)
        assert (planes[1:3] >= 0).sum() == len(afloat) > 0
        assert np.array_equal(planes[3, homes.y, homes.x] == 1, homes.owner == player.seat)


def test_a_bot_is_given_what_training_was():
    seen = {"training": [], "play": []}

    def remember(name, ships):
        seen[name].append(ships)
        return policy(ships.observations, ships.masks)

    env = ShipEnv(1, size=16, bots={0: "random"}, turns=30, by_map=True, maps=True)
    env.reset(seed=3)
    step = env.step([])
    while not step.finished:
        step = env.step(remember("training", step.ships))
    bot = saltern.ship_bot(lambda ships: remember("play", ships), by_map=True, takes_ships=True)
    game = saltern.play(["random", bot], size=16, seed=3, turns=30)
    assert game.snapshot() == step.finished[0].snapshot()
    for trained, played in zip(*seen.values(), strict=True):
        assert all(map(np.array_equal, trained, played))


def test_a_shell_command_plays_as_its_built_in_bot_does_and_goes_on_in_a_copy():
    inside, outside = (
        ShipEnv(2, size=16, turns=30, bots={1: bot}) for bot in ("novice", "saltern bot novice")
    )
    ships, _ = inside.reset(seed=1), outside.reset(seed=1)
    for turn in range(40):
        outside = pickled(outside) if turn == 12 else outside
        act(outside, ships)
        ships = act(inside, ships).ships
        assert outside.game(1).snapshot() == inside.game(1).snapshot()


def test_a_failing_shell_command_is_named_with_its_error():
    Path("bot.py").write_text("raise SystemExit('no such plan')")
    with pytest.raises(ChildProcessError, match=r"(?s)exited at its start.*no such plan"):
        saltern.play(["idle", "python bot.py"], size=8)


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
        ([np.zeros((3, 5))], r"shape \(3, 5\), but must have \(2, 5\) or"),
        ([np.zeros(3)], r"shape \(3,\), but must have \(2,\)"),
        ([[0, 0], [1]], "spawns has shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.step(*arguments)
    assert env.game(0).state.turn == 2
    with pytest.raises(ValueError, match="spawn_until is 2"):
        ShipEnv(rules=FleetRules(spawn_until=2))
    for make in (lambda rules: ShipEnv(rules=rules), lambda rules: saltern.ship_bot(policy, rules)):
        with pytest.raises(TypeError, match="must be a FleetRules"):
            make({"ships": 3})
    with pytest.raises(ValueError, match="size is 300"):
        ShipEnv(size=[32, 300])
