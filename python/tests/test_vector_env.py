import contextlib
import multiprocessing
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from support import assert_verified, pickled, unix_only

import saltern


def idle(env):
    size = env.single_observation_space.shape[-1]
    return {
        "moves": np.zeros((env.num_envs, size, size), np.int64),
        "spawn": np.zeros(env.num_envs, np.int64),
    }


@pytest.mark.parametrize("threads", [1, 3])
def test_each_game_is_that_of_parallel_env_also_after_an_automatic_reset(threads):
    settings = {"size": 16, "players": 4, "bots": {0: "priority", 2: "random"}, "turns": 25}
    vector = saltern.VectorEnv(3, threads=threads, **settings)
    singles = [saltern.parallel_env(**settings) for _ in range(3)]
    agents = singles[0].possible_agents
    assert (vector.num_envs, vector.seats) == (6, (1, 3))
    vector.action_space.seed(0)
    vector.reset(seed=10)
    for index, single in enumerate(singles):
        single.reset(seed=10 + index)

    seeds = set()
    for _ in range(60):
        actions = vector.action_space.sample()
        planes, rewards, terminated, truncated, info = vector.step(actions)
        assert planes in vector.observation_space
        assert not truncated.any()
        seeds.update(info["seed"])
        for index, single in enumerate(singles):
            rows = dict(zip(agents, (2 * index, 2 * index + 1), strict=True))
            if single.agents:
                own = {it: {key: actions[key][row] for key in actions} for it, row in rows.items()}
                observations, paid, ended, _, infos = single.step(own)
            else:
                observations, infos = single.reset()
                paid, ended = dict.fromkeys(agents, 0), dict.fromkeys(agents, False)
            for agent, row in rows.items():
                assert np.array_equal(planes[row], observations[agent])
                assert (rewards[row], terminated[row]) == (paid[agent], ended[agent])
                mask = {key: it[row] for key, it in info["action_mask"].items()}
                assert data_equivalence(mask, infos[agent].pop("action_mask"))
                assert all(np.array_equal(info[key][row], it) for key, it in infos[agent].items())
            if terminated[2 * index]:
                assert_verified(vector.game(index))
    assert len(seeds) == 9


def test_a_built_in_bot_plays_its_usual_game():
    env = saltern.VectorEnv(2, bots={1: "hungarian"}, turns=40)
    env.reset(seed=[8, 3])
    for _ in range(40):
        env.step(idle(env))
    expected = saltern.play(["idle", "hungarian"], seed=3, turns=40)
    assert env.game(1).snapshot() == expected.snapshot()
    assert env.game(1).names == ("player_0", "hungarian")


def test_each_game_draws_its_opponent_from_a_pool_that_can_be_changed():
    inner = saltern.built_in("priority")

    def mine(state, me):
        return inner(state, me)

    env = saltern.VectorEnv(8, size=16, bots={1: ["random", mine]}, turns=20)
    env.reset(seed=1)
    env.set_bots({1: "idle"})
    for _ in range(20):
        env.step(idle(env))
    games = [env.game(index) for index in range(8)]
    assert {game.names[1] for game in games} == {"random", "mine"}
    for game in games:
        bots = ["idle", game.names[1].replace("mine", "priority")]
        assert game.snapshot() == saltern.play(bots, size=16, seed=game.seed, turns=20).snapshot()
    env.step(idle(env))
    assert {env.game(index).names[1] for index in range(8)} == {"idle"}


@pytest.mark.parametrize("copy", [False, True])
def test_a_mask_resets_some_games_and_each_row_may_have_a_seed(copy):
    env = saltern.VectorEnv(2, copy=copy)
    assert env.reset(seed=[5, 6, 7, 8])[1]["seed"].tolist() == [5, 5, 7, 7]
    before = env.step(idle(env) | {"spawn": [1] * 4})[0].copy()
    env = pickled(env)
    mask = np.array([False, False, True, True])
    planes, info = env.reset(seed=[None, None, 9, 9], options={"reset_mask": mask})
    assert (info["turn"].tolist(), info["seed"].tolist()) == ([2, 2, 1, 1], [5, 5, 9, 9])
    assert np.array_equal(planes[:2], before[:2])
    assert env.action_space.sample(info["action_mask"]) in env.action_space
    with pytest.raises(ValueError, match="all the rows of a game"):
        env.reset(options={"reset_mask": np.array([True, False, False, False])})


@pytest.mark.parametrize("copy", [False, True])
def test_observations_are_copies_unless_that_is_switched_off(copy):
    env = saltern.VectorEnv(2) if copy else saltern.VectorEnv(2, copy=False)
    first, old = env.reset()
    second, *_, new = env.step(idle(env))
    assert np.shares_memory(first, second) != copy
    assert np.shares_memory(old["ship_ids"], new["ship_ids"]) != copy
    assert (old["turn"].tolist(), new["turn"].tolist()) == ([1] * 4, [2] * 4)
    arrays = [second, new["ship_ids"], new["ship_rewards"], new["action_mask"]["moves"]]
    assert [array.flags.writeable for array in arrays] == [copy] * 4


@pytest.mark.parametrize("encoder", ["pooled-v1", "seats-v1"])
def test_reused_buffers_keep_up_with_wrecks_dropoffs_captures_and_new_games(encoder):
    constants = {"INITIAL_ENERGY": 90_000, "CAPTURE_ENABLED": True}
    settings = {"size": 8, "players": 4, "turns": 60, "constants": constants, "encoder": encoder}
    reused, fresh = (saltern.VectorEnv(4, copy=it, **settings) for it in (False, True))
    assert data_equivalence(reused.reset(seed=1), fresh.reset(seed=1), exact=True)
    fresh.action_space.seed(0)
    structures = 0
    for _ in range(150):
        actions = fresh.action_space.sample()
        assert data_equivalence(reused.step(actions), fresh.step(actions), exact=True)
        structures = max(structures, len(reused.game(0).state.structures))
    assert structures > 4


def test_a_refused_step_does_not_change_the_next_map():
    seeds = []
    for mistakes in (0, 1):
        env = saltern.VectorEnv(1, size=8, turns=1)
        env.reset(seed=0)
        assert env.step(idle(env))[2].all()
        for _ in range(mistakes):
            with pytest.raises(ValueError, match="is -1"):
                env.step(idle(env) | {"moves": np.full((2, 8, 8), -1)})
        seeds.append(env.step(idle(env))[4]["seed"][0])
    assert seeds[0] == seeds[1]


def test_actions_may_have_any_integer_dtype_and_layout():
    moves = np.random.default_rng(0).integers(5, size=(2, 32, 32))

    def snapshot(moves):
        env = saltern.VectorEnv(1)
        env.reset(seed=1)
        for spawn in [True, False, False, False]:
            env.step({"moves": moves, "spawn": [spawn] * 2})
        return env.game(0).snapshot()

    forms = [moves.astype(np.uint8), moves.astype(">i8"), np.asfortranarray(moves), moves.tolist()]
    assert {snapshot(it) for it in forms} == {snapshot(moves)} != {snapshot(moves * 0)}


def test_gymnasiums_wrappers_follow_its_episodes():
    inner = saltern.VectorEnv(2, turns=5, constants={"NEW_ENTITY_ENERGY_COST": 10})
    wrappers = gymnasium.wrappers.vector
    env = wrappers.DictInfoToList(wrappers.RecordEpisodeStatistics(inner))
    env.reset(seed=0)
    for _ in range(5 + 1 + 5):
        *_, infos = env.step(idle(inner) | {"spawn": [1, 0, 0, 0]})
    assert [(it["episode"]["r"], it["episode"]["l"]) for it in infos] == [(-50, 5)] + [(0, 5)] * 3


def test_other_threads_run_during_a_step_and_are_told_not_to_share_it():
    env = saltern.VectorEnv(16, size=64, threads=1)
    env.reset()
    actions, met, refusals = idle(env), threading.Event(), []

    def knock():
        # This can only be refused while a step is under way, and only run if the GIL is free.
        while not met.is_set():
            try:
                env.game(0)
            except RuntimeError as error:
                refusals.append(str(error))
                met.set()

    thread = threading.Thread(target=knock)
    thread.start()
    for _ in range(100_000):
        if not met.is_set():
            with contextlib.suppress(RuntimeError):
                env.step(actions)
    happened = met.is_set()
    met.set()
    thread.join()
    assert happened
    assert "give each thread its own" in refusals[0]


@unix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_go_on_stepping():
    env = saltern.VectorEnv(4, threads=2)
    env.reset()
    child = multiprocessing.get_context("fork").Process(target=env.step, args=[idle(env)])
    child.start()
    child.join(120)
    status = child.exitcode
    child.kill()
    assert status == 0


def test_misuse_is_named_and_plays_no_turn():
    env = saltern.VectorEnv(2)
    with pytest.raises(ResetNeeded):
        env.step(idle(env))
    with pytest.raises(ValueError, match="seed has 1 values, but there are 2 games"):
        env.reset(seed=[1])
    env.reset()
    actions = idle(env)
    for wrong in (6, -1, 2**63 - 1, -(2**63)):
        actions["moves"][3, 4, 5] = wrong
        with pytest.raises(ValueError, match=rf"actions\['moves'\]\[3, 4, 5\] is {wrong},"):
            env.step(actions)
    with pytest.raises(ValueError, match=r"shape \(2,\), but must have \(4,\)"):
        env.step(idle(env) | {"spawn": [0, 0]})
    assert env.game(0).state.turn == 1
    for settings in [{"games": 0}, {"games": 10**9}, {"threads": 0}]:
        with pytest.raises(ValueError, match=f"{next(iter(settings))} is"):
            saltern.VectorEnv(**settings)
