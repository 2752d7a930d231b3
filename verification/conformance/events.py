"""The test of a randomised policy: how often it played each kind of arm, against how often the reference would.

An event is a set of arms that is fixed before the choice is seen, such as "the arm played last". Under the hypothesis,
hits minus chances is a martingale in every stretch of rounds, so Bennett's inequality makes a test supermartingale
of it. The evidence is the average of those over all events, stretches and stakes; by Ville's inequality it ever
reaches 1/error with probability at most `error`, however often it is looked at.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from ...algorithms.engine.block import Block
from ...algorithms.engine.kernels import Floats, Integers, kernel
from .history import History, average_reward, played_before

SLACK = 1e-6
"""A correct policy's chances may be this far from the reference's, through rounding."""

_CHANCES = (1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5)
EVENTS = (
    "any arm",
    "arm 0",
    "arm 1",
    "arm 2",
    "the last arm",
    "the likeliest arm",
    "an arm that was less likely than average",
    "the arm that had just paid 0.5 or more",
    "the arm that had just paid under 0.5",
    "the arm of two rounds before",
    "the most played arm",
    "the least played arm",
    "the arm with the best average",
    *(f"an arm whose chance was under {chance:g}" for chance in _CHANCES),
)
_EVENT_COUNT = len(EVENTS)
STAKES = np.array([sign * 2.0**power for sign in (1, -1) for power in range(-10, 4)])


class Counts(NamedTuple):
    """Sums over the choices, each windows × events × runs. Window w ends with round `last_rounds[w]`."""

    hits: Floats
    expected: Floats
    variance: Floats
    last_rounds: Integers
    chance: Floats


def counts(block: Block, last_rounds: list[int]) -> Counts:
    sums = block.per_run(3, len(last_rounds), _EVENT_COUNT)
    block.record("counts", sums)
    return Counts(sums[0], sums[1], sums[2], np.array(last_rounds, np.int64), np.zeros(_EVENT_COUNT))


@kernel
def count_choice(state: Counts, history: History, chances: Floats, played: int, run: int, t: int) -> None:
    arms, window = len(chances), 0
    while t > state.last_rounds[window]:
        window += 1
    likeliest = most = least = best = 0
    for arm in range(1, arms):
        likeliest = arm if chances[arm, run] > chances[likeliest, run] else likeliest
        most = arm if history.pulls[arm, run] > history.pulls[most, run] else most
        least = arm if history.pulls[arm, run] < history.pulls[least, run] else least
        best = arm if average_reward(history, arm, run) > average_reward(history, best, run) else best
    last, paid = played_before(history, run, t, 1)
    before_last = played_before(history, run, t, 2)[0]
    for event in range(_EVENT_COUNT):
        state.chance[event] = 0.0
    for arm in range(arms):
        chance = chances[arm, run]
        by_number = (True, arm == 0, arm == 1, arm == 2, arm == arms - 1, arm == likeliest, chance * arms < 1)
        by_recency = (arm == last and paid >= 0.5, arm == last and paid < 0.5, arm == before_last)
        named = by_number + by_recency + (arm == most, arm == least, arm == best)
        for event in range(_EVENT_COUNT):
            if named[event] if event < len(named) else chance < _CHANCES[event - len(named)]:
                state.chance[event] += chance
                state.hits[window, event, run] += arm == played
    for event in range(_EVENT_COUNT):
        chance = min(1.0, state.chance[event])
        state.expected[window, event, run] += chance
        state.variance[window, event, run] += chance * (1 - chance)


@dataclass(frozen=True)
class FrequencyDeviation:
    """The event and the stretch of rounds that speak most against the policy, and the evidence of all together."""

    event: str
    first_round: int
    last_round: int
    choices: int
    observed: int
    expected: float
    standard_deviation: float
    log_evidence: float

    @property
    def rests_on_the_allowance(self) -> bool:
        """Whether only the allowance for rounding in the reference's probabilities explains what was played."""
        return self.observed > 0 and self.expected < SLACK


def log_wealth(stake: Floats, excess: Floats, variance: Floats) -> Floats:
    """Of a bet on the `excess` of hits over chances, by Bennett's inequality."""
    size = np.abs(stake)
    won: Floats = stake * excess - (np.expm1(size) - size) * variance
    return won


def frequency_deviation(sums: Floats, last_rounds: list[int]) -> FrequencyDeviation:
    """`sums` is the record `counts`, added over the runs."""
    first, last = np.triu_indices(len(last_rounds))
    running = sums.cumsum(axis=1)
    hits, expected, variance = running[:, last] - running[:, first] + sums[:, first]
    stake = STAKES[:, None, None]
    allowance = 2 * np.sinh(np.abs(stake)) * SLACK * hits[:, :1]
    bets = (log_wealth(stake, hits - expected, variance) - allowance)[:, :, 1:]
    _, stretch, event = np.unravel_index(bets.argmax(), bets.shape)
    cell = stretch, event + 1
    return FrequencyDeviation(
        event=EVENTS[event + 1],
        first_round=[0, *last_rounds][first[stretch]] + 1,
        last_round=last_rounds[last[stretch]],
        choices=int(hits[stretch, 0]),
        observed=int(hits[cell]),
        expected=float(expected[cell]),
        standard_deviation=math.sqrt(max(0.0, variance[cell])),
        log_evidence=float(logsumexp(bets)) - math.log(bets.size),
    )
