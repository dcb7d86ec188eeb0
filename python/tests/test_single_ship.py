import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from support import assert_verified

import saltern
from saltern import Action

NAME = "saltern/SingleShip-v0"
ROUND_TRIP = [Action.NORTH, Action.STAY, Action.STAY, Action.SOUTH]


def shuttle(env):
    """The reward of each turn, from the second on, and the last info."""
    env.reset(seed=7)
    rewards, over = {}, False
    while not over:
        _, reward, over, truncated, info = env.step(ROUND_TRIP[len(rewards) % 4])
        rewards[len(rewards) + 2] = reward
        assert not truncated
    return rewards, info


@pytest.mark.parametrize("reward", ["deposit", "end", "interval"])
def test_gymnasium_accepts_it(reward):
    check_env(gymnasium.make(NAME, reward=reward, render_mode="rgb_array").unwrapped)


def test_the_rewards_pay_the_same_halite_at_other_times():
    env = gymnasium.make(NAME)
    deposits, info = shuttle(env)
    total = sum(deposits.values())
    assert max(deposits) == 300
    assert total == info["deposited"] == env.unwrapped.game.scores[0] - 4000 > 0
    assert {turn % 4 for turn, reward in deposits.items() if reward} == {1}
    assert_verified(env.unwrapped.game)

    at_end, _ = shuttle(gymnasium.make(NAME, reward="end"))
    assert {turn: it for turn, it in at_end.items() if it} == {300: total}

    spaced, _ = shuttle(gymnasium.make(NAME, reward="interval", interval=7))
    assert sum(spaced.values()) == total
    for turn in range(2, 300):
        due = sum(deposits.get(turn - back, 0) for back in range(7))
        assert spaced[turn] == (0 if turn % 7 else due)


def test_the_observation_is_centred_on_the_ship():
    env = gymnasium.make(NAME)
    env.reset(seed=7)
    assert np.array_equal(env.unwrapped.game.state.halite, saltern.Game(seed=7).state.halite)
    for action in (Action.EAST, Action.STAY, Action.STAY, Action.SOUTH):
        (halite, cargo, home), _, _, _, info = env.step(action)
    state = env.unwrapped.game.state
    assert (state.ships.x[0], state.ships.y[0]) == (9, 17)
    around = np.arange(-16, 17)
    assert np.allclose(halite * 1000, state.halite[np.ix_((17 + around) % 32, (9 + around) % 32)])
    assert np.argwhere(cargo).tolist() == [[16, 16]]
    assert cargo[16, 16] == np.float32(info["cargo"] / 1000)
    assert np.argwhere(home).tolist() == [[15, 15]]


def test_a_ship_without_fuel_stays_and_mines():
    env = gymnasium.make(NAME)
    window, _ = env.reset(seed=7)
    assert window[0, 15, 16] >= 0.01
    env.step(Action.NORTH)
    window, _, over, _, info = env.step(Action.NORTH)
    assert (window[2, 17, 16], over) == (1, False)
    assert info["cargo"] > 0


def test_a_seed_determines_the_later_maps_which_are_not_those_for_evaluation():
    def seeds(first):
        env = gymnasium.make(NAME)
        return [env.reset(seed=first)[1]["seed"], env.reset()[1]["seed"], env.reset()[1]["seed"]]

    assert seeds(5) == seeds(5) != seeds(6)
    assert seeds(5)[0] == 5
    assert min(seeds(5)[1:] + seeds(2**40)) > 500


def test_a_deep_copy_goes_on_alone():
    env = gymnasium.make(NAME)
    env.reset(seed=7)
    twin = copy.deepcopy(env)
    assert np.array_equal(twin.step(Action.WEST)[0], env.step(Action.WEST)[0])


def test_the_picture_shows_the_ship_where_it_is():
    env = gymnasium.make(NAME, render_mode="rgb_array")
    env.reset(seed=7)
    env.step(Action.NORTH)
    centres = env.render()[6::12, 6::12]
    assert centres.shape == (32, 32, 3)
    assert np.argwhere(centres[..., 0] == 255).tolist() == [[15, 8]]


def test_misuse_is_named():
    env = saltern.SingleShipEnv(turns=2)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    for action, error in [(5, ValueError), (-1, ValueError), (1.0, TypeError), ([1], TypeError)]:
        with pytest.raises(error, match="action is"):
            env.step(action)
    assert env.step(np.array(1))[2]
    with pytest.raises(ResetNeeded):
        env.step(0)
    with pytest.raises(ValueError, match="reward is 'dense'"):
        gymnasium.make(NAME, reward="dense")
