"""How the search shares out its work among its heuristics."""

from typing import NamedTuple


class WorkShares(NamedTuple):
    """Each heuristic's share of the work."""

    suspects: float = 3
    long_runs: float = 0.7
    random: float = 2
    climbing: float = 4
    more_runs: float = 0.7
    extremes: float = 2
    joint_claim: float = 2
    small_rates: float = 2.2
    growth: float = 2
    steady_loss: float = 3
    constant_chance: float = 3
    excess: float = 5


WORK_SHARES = {
    (False, False): WorkShares(),
    (False, True): WorkShares(steady_loss=5),
    # A run in which exponential weights overflow takes most of a plain policy's effort, so it needs an adversary.
    (True, False): WorkShares(long_runs=14, extremes=6, growth=7, excess=14),
    (True, True): WorkShares(long_runs=1, extremes=6, growth=7, excess=14, steady_loss=10),
}
"""By whether the policy is plain Python, and whether the game is stochastic."""
