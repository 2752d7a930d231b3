"""The search's choice of instances at the ends of its grid, where a bound that leaves out a parameter fails."""

from collections.abc import Iterator
from contextlib import suppress

from ...bounds.errors import InputError
from ..spaces.parameters import Point
from .regret_growth import TWO_ARMS
from .runner import TrialRunner
from .trials import Candidate

_FIRST_WORK, _MOST_FIRST_WORK, _LATER_WORK = 0.01, 0.3, (0.1, 0.5, 2.5)
_MUCH_LOWER = 3
_SIMPLE = {**TWO_ARMS, "mean": 0.4, "gap": 0.5}
_CHEAP_BUDGET = {**_SIMPLE, "alpha": 1.0, "default rank": "best", "sigma": 0.1}
"""Here a bound's terms for the budget are small, and so do not hide a term that it lacks."""


def extremes(runner: TrialRunner, claim: str) -> Iterator[tuple[Candidate, float]]:
    """Each extreme of the space, on a simple instance and on the usual one, with the work for a look at it.

    Those at which a user's bound falls far behind the theorem's come again, at longer horizons.
    """
    space, behind = runner.query.space, list[Point]()
    has_budget_terms = "bound" in runner.query.asked and "alpha" in space.parameters
    for base in [_SIMPLE, {}, *[_CHEAP_BUDGET] * has_budget_terms]:
        start = space.point(base)
        share = _share_of_stated_bound(runner, runner.candidate(start), claim)
        for extreme in space.extremes():
            point = space.point({**base, **extreme})
            if not any(point[name] != start[name] for name in extreme if name in space.free(point)):
                continue
            look = point if "horizon" in extreme else runner.longest_within(_FIRST_WORK * runner.job_scale, point)
            if candidate := runner.candidate(look):
                least = runner.cost_model.least_work(look)
                yield candidate, max(2 * _FIRST_WORK, min(least, _MOST_FIRST_WORK)) * runner.job_scale
            if share and 0 < _share_of_stated_bound(runner, runner.candidate(point), claim) < share / _MUCH_LOWER:
                behind.append(point)
    for work in _LATER_WORK:
        for point in behind:
            if candidate := runner.candidate(runner.longest_within(work * runner.job_scale, point)):
                yield candidate, work


def _share_of_stated_bound(runner: TrialRunner, candidate: Candidate | None, claim: str) -> float:
    """The user's bound over the theorem's, or 0 where there are no two such numbers."""
    query = runner.query
    if candidate and "bound" in query.asked:
        with suppress(InputError):
            own, stated = map(candidate.applied.bound_value, (query.claim(claim), query.theorem.claim(claim)))
            return own / stated if own and stated else 0
    return 0
