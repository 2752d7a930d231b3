"""The search for instances on which a user's policy does worse than the theorem's own, far below the bound."""

import math
from collections.abc import Iterator
from itertools import cycle, islice, product
from random import Random
from typing import Any, NamedTuple

from ..checks.base import Check
from ..checks.means import MeanCheck
from ..checks.rates import RateCheck
from ..spaces.parameters import Point
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .runner import TrialRunner
from .trials import Candidate

_FIRST_WORK, _MOST_FIRST_WORK, _ROUNDS_FOR_AN_ARM = 0.012, 0.15, 15
_REFERENCE_RUNS, _DEVIATIONS, _LEAST_EXCESS = 16, 2.5, 0.1
_LONGER, _CLEAR_RATIO = 4, 2.5
_SLOWEST_GROWTH = 0.1
_TIGHTEST_FOLLOWED, _LEAST_HORIZON = 4, 100
_CHEAP_LOOK = 0.03
"""A share of the effort."""
_QUIET = {"noise": "none", "sigma": 0.01}
"""One run then tells much, and most bounds are small."""
_SHARE_QUIET = 0.6
_DESIGN: dict[str, tuple[Any, ...]] = {
    "source": ("means",),
    "mean": (0.3,),
    "gap": (0.5, 0.15),
    "arms": (2, 3, 15, 100),
    "best place": ("first", "last"),
    "noise": ("none", "bernoulli"),
}
"""On these a good policy soon finds the best arm, so that one that does not stands out."""


class _Lead(NamedTuple):
    """An instance with an excess, at the horizon to try next."""

    point: Point
    least_excess: float
    """The share of the bound that shows it to be lasting: halfway from the last one to the one foretold."""
    forecast: float
    """The work of a look at the horizon where the excess, if it lasts, would pass the bound."""


class ExcessSearch:
    """It plays both policies briefly on many instances, and lengthens those whose excess gains on the bound.

    A loose bound hides a faulty policy behind the exploration that a good one needs too. Their difference does not.
    """

    def __init__(self, runner: TrialRunner, best: BestTrials, claim: str, seed: int) -> None:
        self._runner, self._best, self._claim = runner, best, claim
        self._random, self._leads, self._seen = Random(f"excess {seed}"), list[_Lead](), set[str]()
        self._starts = self._each_start()
        self._lasting: Point | None = None
        self._credit = 0.0
        """The work on new instances, less that on longer horizons."""

    @staticmethod
    def suits(check: Check) -> bool:
        return isinstance(check, MeanCheck | RateCheck) and bool(check.bound) and not check.claim.is_lower_bound

    def step(self) -> None:
        runner, before = self._runner, self._runner.work
        lead = min(self._leads, key=lambda each: each.forecast, default=None)
        if lead and (work := self._work(lead.point)) <= self._credit * runner.job_scale and runner.fits(work):
            self._follow(lead)
            self._credit -= runner.work - before
        else:
            self._look(runner.candidate(self._shortened(next(self._starts))))
            self._credit += runner.work - before

    def finish(self) -> None:
        """Follow the leads that are left, and the tightest trials of the whole search, until one is a suspect."""
        self._leads += self._leads_from_the_tightest()
        while self._leads and not self._best.suspects(self._claim):
            lead = min(self._leads, key=lambda each: each.forecast)
            if not self._runner.fits(self._work(lead.point)):
                return
            self._follow(lead)

    def _leads_from_the_tightest(self) -> list[_Lead]:
        trials = [each for each in self._best.of(self._claim) if not each.candidate.is_tilted]
        trials.sort(key=lambda trial: -trial.ratios[self._claim].ratio)
        points = (each.candidate.point for each in trials if each.candidate.point["horizon"] >= _LEAST_HORIZON)
        longer = islice(map(self._longer, points), _TIGHTEST_FOLLOWED)
        most = _CHEAP_LOOK * self._runner.cost_model.effort
        return [_Lead(point, 0.0, work) for point in longer if (work := self._work(point)) <= most]

    def _longer(self, point: Point) -> Point:
        return self._runner.query.space.point({**point, "horizon": HORIZON.nearest(_LONGER * point["horizon"])})

    def _each_start(self) -> Iterator[Point]:
        """In turn: one of a design of clear instances, a random one, and one near an excess that has lasted."""
        random, neighbourhood = self._random, self._runner.neighbourhood
        design = [dict(zip(_DESIGN, values, strict=True)) for values in product(*_DESIGN.values())]
        for clear in cycle(random.sample(design, len(design))):
            for fixed in clear, {}:
                quiet = {name: value for name, value in _QUIET.items() if random.random() < _SHARE_QUIET}
                yield neighbourhood.moved(neighbourhood.random_point(random), {**quiet, **fixed})
            if self._lasting:
                yield neighbourhood.neighbour(self._lasting, random)

    def _shortened(self, point: Point) -> Point:
        """At the horizon of a first look, which needs some rounds for each arm."""
        runner = self._runner
        wanted = self._work({**point, "horizon": _ROUNDS_FOR_AN_ARM * point.get("arms", 1)})
        return runner.longest_within(min(_MOST_FIRST_WORK, max(_FIRST_WORK, wanted)) * runner.job_scale, point)

    def _work(self, point: Point) -> float:
        return self._runner.cost_model.least_work(point)

    def _follow(self, lead: _Lead) -> None:
        self._leads.remove(lead)
        self._look(self._runner.candidate(lead.point), lead.least_excess)

    def _look(self, candidate: Candidate | None, least: float = 0.0) -> None:
        """Make a lead of the instance if its excess is beyond luck, and above this share of the bound."""
        runner, claim = self._runner, self._claim
        if not candidate or candidate.key in self._seen or not runner.fits(self._work(candidate.point)):
            return
        self._seen.add(candidate.key)
        trial = self._best.play(candidate, claim)
        if not (trial and (check := trial.check(claim)).bound and check.bound > 0):
            return
        own = check.metrics[0].summary
        if own.mean > _CLEAR_RATIO * check.bound or not (other := runner.reference(candidate, claim, _REFERENCE_RUNS)):
            return
        usual = other.metrics[0].summary
        luck = _DEVIATIONS * math.sqrt(usual.variance * (1 / own.runs + 1 / usual.runs))
        if (excess := own.mean - usual.mean) > max(luck, _LEAST_EXCESS * abs(usual.mean), least * check.bound):
            self._add_lead(candidate.point, check, excess / check.bound, usual.mean / check.bound)
            self._lasting = candidate.point if least else self._lasting

    def _add_lead(self, point: Point, check: Check, excess: float, usual_ratio: float) -> None:
        """The excess is taken to grow with the horizon, or to stay if the quantity has a fixed range."""
        runner, longer = self._runner, self._longer(point)
        candidate = runner.candidate(longer) if longer["horizon"] > point["horizon"] else None
        if not (candidate and check.bound and (later := candidate.applied.bound_value(check.claim))):
            return
        stretch = longer["horizon"] / point["horizon"]
        power = check.claim.quantity.ceiling_rises_with_horizon - math.log(max(later / check.bound, 1e-9), stretch)
        needed = max(1, (1 - usual_ratio) / excess)
        if power < _SLOWEST_GROWTH or math.log(needed) > power * math.log(HORIZON.values[-1] / point["horizon"]):
            return
        forecast = self._work({**point, "horizon": point["horizon"] * max(stretch, needed ** (1 / power))})
        if forecast <= runner.cost_model.effort:
            self._leads.append(_Lead(longer, excess * stretch ** (power / 2), forecast))
