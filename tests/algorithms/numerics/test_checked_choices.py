import math

import numpy as np
import pytest
from regretproof.algorithms import CompiledPolicy, choose_highest, draw_arm, entry, kernel, leader, lottery, uniform
from regretproof.bounds.errors import UserCodeError
from regretproof.verification import simulate

pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


@kernel
def by_table(state, now):
    choose_highest(entry, state[0], state[1], now)


@kernel
def by_weights(state, now):
    draw_arm(state[0], state[2], now)


@kernel
def random_index(stream, arm, run):
    return uniform(stream, run)


@kernel
def at_random(state, now):
    choose_highest(random_index, state[2].stream, state[1], now)


def shares(step, values):
    class Fixed(CompiledPolicy):
        def attach(self, block):
            table = block.scratch(block.arms)
            table[:] = np.array(values)[:, None]
            block.on("choose", step, (table, leader(block), lottery(block)))

    result = simulate(Fixed, rewards=np.zeros((1000, len(values))), horizon=1000, runs=40, workers=1)
    return [arm["share"] for arm in result.to_json()["arms"]]


@pytest.mark.parametrize("values", [[1, 3, 3], [-math.inf] * 2, [0, 1, 2, 3, 4, 9, math.inf, 7], [2, -1]], ids=str)
def test_the_first_highest_index_is_played(values):
    assert shares(by_table, values) == np.eye(len(values))[np.argmax(values)].tolist()


@pytest.mark.parametrize("arms", [2, 3, 6])
def test_a_random_index_gives_each_arm_one_draw(arms):
    assert shares(at_random, [0] * arms) == pytest.approx([1 / arms] * arms, abs=0.012)


def test_a_weight_below_zero_by_rounding_is_not_drawn():
    assert shares(by_weights, [1, -1e-17, 3]) == pytest.approx([0.25, 0, 0.75], abs=0.012)


@pytest.mark.parametrize(
    ("step", "values"), [(by_table, [math.nan, 1]), (by_table, [1, math.nan, 0]), (by_weights, [1, -0.5, 1])]
)
def test_numbers_with_no_meaning_stop_the_command(step, values):
    with pytest.raises(UserCodeError, match=r"NaN index.*negative"):
        shares(step, values)
