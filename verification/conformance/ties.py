"""What a rule leaves free: which of several tied arms is played, and the order of the first pulls.

However a tie is broken, the tied arms together keep their chance. So a randomised policy is tested with each group of
tied arms counted as one, the lowest.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import sympy

from ...algorithms.engine.block import Block
from ...algorithms.engine.kernels import Arms, Floats, Integers, kernel
from ...bounds.operators import kl_upper
from .history import History, average_reward

# Far above rounding, because a root turns an error of 1e-16 near 0 into one of 1e-8.
INDEX_TIE = 1e-7
SEARCHED_INDEX_TIE = 1e-5
"""For an index that programs find by bisection, most often to 1e-6."""
FIRST_PULLS = 20
"""The rounds, for each arm, that a policy may take to try them all. Even uniform play misses one by e^-20 at most."""


class Tied(IntEnum):
    """Which arms count as one."""

    NONE = 0
    UNTRIED = 1
    LEADERS = 2
    EQUAL_AVERAGES = 3


_, _UNTRIED, _LEADERS, _EQUAL_AVERAGES = map(int, Tied)


class Ties(NamedTuple):
    """`group` is the lowest arm that each is tied with, and `chances` has each group's at that arm."""

    rule: int
    indices: Floats
    group: Integers
    chances: Floats
    rounds_excused: Floats
    own_arm: Arms
    """The reference's choice in this round."""
    own_pulls: Floats


def ties(block: Block, rule: Tied, indices: Floats, own_arm: Arms) -> Ties:
    group = block.scratch(block.arms, dtype=np.int64)
    return Ties(int(rule), indices, group, block.scratch(block.arms), block.per_run(), own_arm, block.per_arm())


def index_tolerance(formula: sympy.Expr | None) -> float:
    return SEARCHED_INDEX_TIE if formula is not None and formula.has(kl_upper) else INDEX_TIE


@kernel
def least_leading_index(indices: Floats, run: int, tolerance: float) -> float:
    top = -math.inf
    for arm in range(len(indices)):
        top = indices[arm, run] if indices[arm, run] > top else top
    return top if top == math.inf else top - tolerance * max(1.0, abs(top))


@kernel
def excuse_first_pulls(state: Ties, history: History, chances: Floats, run: int) -> bool:
    """Whether this round goes untested. ε-greedy's theorem leaves an untried arm's average open."""
    arms, untried = len(state.group), False
    if state.rule == _EQUAL_AVERAGES:
        return _may_be_trying_each_arm(state, history, chances, run)
    if state.rule != _LEADERS or state.rounds_excused[run] >= FIRST_PULLS * arms:
        return False
    for arm in range(arms):
        untried |= history.pulls[arm, run] == 0
    state.rounds_excused[run] += 1 if untried else math.inf
    return untried


@kernel
def _may_be_trying_each_arm(state: Ties, history: History, chances: Floats, run: int) -> bool:
    """A user's class may go through the arms by the round, whatever was played, and the policy in another order.

    That is over once an arm that both have chosen has a chance again. Who drew it is not asked, so draws stay fair.
    """
    arms = len(chances)
    if state.rounds_excused[run] >= arms:
        return False
    again = False
    for arm in range(arms):
        again |= chances[arm, run] > 0 and history.pulls[arm, run] > 0 and state.own_pulls[arm, run] > 0
    state.own_pulls[state.own_arm[run], run] += 1
    state.rounds_excused[run] += math.inf if again else 1
    return not again


@kernel
def merge_ties(state: Ties, history: History, chances: Floats, run: int) -> None:
    least = least_leading_index(state.indices, run, INDEX_TIE) if state.rule == _LEADERS else math.inf
    first = -1
    for arm in range(len(chances)):
        group = arm
        if state.rule == _EQUAL_AVERAGES:
            group = state.group[arm, run] = _first_with_the_average_of(history, arm, run)
            group = state.group[group, run]
        elif (state.rule == _LEADERS and state.indices[arm, run] >= least) or (
            state.rule == _UNTRIED and history.pulls[arm, run] == 0
        ):
            group = first = arm if first < 0 else first
        state.group[arm, run], state.chances[arm, run] = group, 0.0
        state.chances[group, run] += chances[arm, run]


@kernel
def _first_with_the_average_of(history: History, arm: int, run: int) -> int:
    average = average_reward(history, arm, run)
    for other in range(arm):
        if abs(average_reward(history, other, run) - average) <= INDEX_TIE * max(1.0, abs(average)):
            return other
    return arm
