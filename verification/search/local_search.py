"""The local search over instances: random ones, neighbours of the best, the extremes, and long ones."""

import math
from collections.abc import Callable, Iterator
from itertools import count, islice
from random import Random

from ..checks.base import Check
from ..spaces.parameters import Point
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .runner import TrialRunner
from .tightness import allowed_failure_rate
from .trials import Candidate, Trial

_FIRST_ALLOWANCE = 0.008
_RUNS_FOR_A_MEAN = 128
_FAILURES_FOR_A_RATE = 30
_FAILURES_TO_NOTICE = 3
_CLOSE_ENOUGH = 0.01
_FAR_TOO_MANY, _FOR_A_CHANCE_FAILURE = 2, 0.05


class LocalSearch:
    """Its trials test every claim at once. `keep` gets each after its runs, and `growth` is a factor on their work."""

    def __init__(
        self,
        runner: TrialRunner,
        best: BestTrials,
        first: Trial,
        random: Random,
        keep: Callable[[Trial], None],
        growth: Callable[[], float],
    ) -> None:
        self.runner, self.space, self._best, self._first = runner, runner.query.space, best, first
        self._random, self._keep, self._growth = random, keep, growth
        self._seen: set[str] = set()
        self._cheapest: dict[str, float] = {}
        self._long_points = self._long_horizons()

    def restart(self) -> None:
        self._seen.clear()

    def has_opened(self, claim: str) -> bool:
        """Whether it has met an instance on which the claim could fail."""
        return claim in self._cheapest

    def retry(self, point: Point, claim: str) -> None:
        """Look at an instance that was tight for another bound, whatever it costs."""
        self.look(self.runner.candidate(point), claim, max(self.allowance(claim), 2 * self._least_work(point)))

    def explore(self, claim: str) -> None:
        allowance = self.allowance(claim)
        usual = self._first.candidate
        if usual.key not in self._seen and self.affords(self._least_work(usual.point), allowance):
            self.look(usual, claim, allowance)
            return
        check = self._first.check(claim)
        rate_for_each_delta = allowed_failure_rate(check) / self._first.experiment.instance.delta
        # An event that merely fails or holds tells nothing until there are runs enough to see the rate allowed.
        counts_failures = rate_for_each_delta > 0 and check.bound is None and self._random.random() < 0.8
        for _ in range(50):
            point = self.runner.neighbourhood.random_point(self._random)
            runs = _FAILURES_TO_NOTICE / (rate_for_each_delta * point["delta"]) if counts_failures else 0
            horizons = [n for n in HORIZON.values if self._least_work({**point, "horizon": n}, runs) <= allowance]
            if horizons and "horizon" in self.space.free(point):
                point = {**point, "horizon": max(self._random.choices(horizons, k=2))}
            if self._least_work(point, runs) <= allowance:
                break
        candidate = self.runner.candidate(point)
        if horizons and not (candidate and claim in candidate.open_claims):
            # Most bounds say something, and most assumptions hold, only from some horizon on.
            candidate = self.runner.candidate(self.space.point({**point, "horizon": horizons[-1]}))
        self.look(candidate, claim, allowance)

    def climb(self, claim: str) -> None:
        allowance = self.allowance(claim)
        parent = self._best.promising(
            claim, self._random, lambda trial: self._least_work(trial.candidate.point) <= allowance
        )
        if not parent or (parent.ratios[claim].ratio <= 0 and self._random.random() < 0.75):
            self.explore(claim)
            return
        for _ in range(20):
            point = self.runner.neighbourhood.neighbour(parent.candidate.point, self._random)
            if point != parent.candidate.point and self._least_work(point) <= 2 * allowance:
                self.look(self.runner.candidate(point), claim, 2 * allowance)
                return

    def try_extreme(self, claim: str, remaining: Iterator[tuple[Candidate, float]]) -> None:
        # Each comes only once, so none is spent while jobs are kept small.
        for candidate, allowance in islice(remaining, int(self.runner.job_scale == 1)):
            self.look(candidate, claim, allowance)

    def deepen(self, claim: str) -> None:
        allowance = 8 * self.allowance(claim)

        def worth_it(trial: Trial) -> bool:
            tightness = trial.ratios[claim]
            unsure = tightness.high - tightness.low > _CLOSE_ENOUGH or tightness.high == tightness.low
            return unsure and trial.cost(trial.runs) <= allowance

        if trial := self._best.promising(claim, self._random, worth_it):
            self.extend(trial, 2 * trial.runs)

    def repeat_chance_failures(self, claim: str) -> None:
        """Give more runs to trials whose few failures are far too many for the claim, yet may be chance."""
        most = _FOR_A_CHANCE_FAILURE * self.runner.cost_model.effort
        for trial in (each for each in self._best.of(claim) if not each.candidate.is_tilted):
            while (tightness := trial.ratios[claim]).is_chance and tightness.ratio > _FAR_TOO_MANY:
                if trial.cost(trial.runs) > most:
                    break
                self.runner.run(trial, 2 * trial.runs)
                self._keep(trial)

    def try_long_horizon(self, reach: float) -> None:
        """The next long instance, if it costs at most `reach` times the work so far."""
        point = next(self._long_points)
        affordable = self.affords(self._least_work(point), reach * self.runner.work * self.runner.job_scale)
        candidate = self.runner.candidate(point) if affordable else None
        if candidate and candidate.key not in self._seen and (trial := self.runner.trial(candidate)):
            self._seen.add(candidate.key)
            self.runner.run(trial, self.runner.cost_model.fewest_runs)
            self._keep(trial)

    def look(self, candidate: Candidate | None, claim: str, allowance: float) -> None:
        """A first look, and more runs for as long as the instance may be the best of its stratum."""
        runner = self.runner
        if not candidate or candidate.key in self._seen:
            return
        least = self._least_work(candidate.point)
        for name in candidate.open_claims:
            self._cheapest[name] = min(least, self._cheapest.get(name, math.inf))
        # Where no claim can fail, a user's code still can.
        if not ((claim in candidate.open_claims or runner.cost_model.plain_python) and self.affords(least, allowance)):
            return
        self._seen.add(candidate.key)
        if not (trial := runner.trial(candidate)):
            return
        is_open = claim in trial.candidate.open_claims
        allowance = min(allowance, max(2 * _FIRST_ALLOWANCE, runner.work / 4))
        runs = min(_runs_for_a_look(trial.check(claim)), trial.cost.runs_for(allowance / 2)) if is_open else 0
        runner.run(trial, max(runner.cost_model.fewest_runs, runs))
        while is_open and self._best.may_lead(trial, claim) and trial.cost(3 * trial.runs) <= 3 * allowance:
            runner.run(trial, 3 * trial.runs)
        self._keep(trial)

    def allowance(self, claim: str) -> float:
        """The work for one look at an instance. Each doubling is half as likely, and so gets the same total."""
        unit = _FIRST_ALLOWANCE * self._growth()
        most = max(unit, self.runner.work / 8)
        least = max(unit, min(most, 2 * self._cheapest.get(claim, math.inf)))
        return min(most, max(least, unit / (1 - self._random.random()))) * self.runner.job_scale

    def affords(self, work: float, allowance: float) -> bool:
        return work <= max(allowance, self.runner.work / 4 * self.runner.job_scale) and self.runner.fits(work)

    def _long_horizons(self) -> Iterator[Point]:
        """Long instances. First come the largest gains and losses, where totals overflow and underflow soonest."""
        plain = {"source": "means", "arms": 3, "noise": self.space.parameters["noise"].simplest, "contexts": 1}
        gains, losses = {"gap": 1.0}, {"gap": 0.02, "default mean": 0.01}
        for horizon, kinds in (30_000, (gains, losses)), (150_000, (gains,)), (10**6, (gains, losses)):
            yield from (self.space.point({**plain, **extreme, "horizon": horizon}) for extreme in kinds)
        for turn in count():
            if turn % 8 == 0:
                extreme = (gains, losses)[turn // 8 % 2]
                horizon = (3 * 10**6, 10**7, 10**8)[turn // 16 % 3]
                yield self.space.point({**plain, **extreme, "horizon": horizon})
            sizes = {"horizon": self._random.choice((10**4, 10**5, 10**6)), "arms": self._random.choice((2, 3, 5, 10))}
            yield self.space.point({**self.runner.neighbourhood.random_point(self._random), **sizes})

    def extend(self, trial: Trial, runs: int) -> None:
        if self.runner.fits(trial.cost(runs - trial.runs)):
            self.runner.run(trial, runs)
            self._keep(trial)

    def _least_work(self, point: Point, runs: float = 0) -> float:
        return self.runner.cost_model.least_work(point, runs)


def _runs_for_a_look(check: Check) -> int:
    rate = allowed_failure_rate(check)
    return int(_FAILURES_FOR_A_RATE / rate) if rate else _RUNS_FOR_A_MEAN
