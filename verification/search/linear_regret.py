"""The search for a steady loss, and the forecast of the runs that would show it to pass the bound."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...bounds.bisection import settles_at
from ..checks.base import Check
from ..spaces.parameters import Point, rounded
from ..spaces.space import HORIZON
from ..statistics import mean_at_least
from .best_trials import BestTrials
from .confirmation import LOOKS, ConfirmationTest, Refutation
from .regret_growth import BEST_FIRST, GrowthSearch, least_exploring, linear_growth
from .steady_loss import LateLosses, SteadyLoss, constant_exploration, least_gap, lock_on
from .trials import Candidate

_MEANS_AND_GAPS = ((0.3, 0.3), (0.4, 0.1), (0.1, 0.2), (0.7, 0.2), (0.1, 0.7), (0.5, 0.03), (0.02, 0.05), (0.5, 0.01))
"""Rewards of 0 or 1 vary most around 1/2, and at a low or high mean an arm's first rewards are often all alike."""
_SPARE_RUNS, _MOST_RUNS = 2, 10**10
_CLEAR_RATIO, _FADED = 8, 0.25


@dataclass(frozen=True)
class Forecast:
    """Where a steady loss would pass the bound: the mean's `ratio` to it there, and the runs that would show that."""

    loss: SteadyLoss
    candidate: Candidate
    ratio: float
    runs: int
    work: float

    def __str__(self) -> str:
        horizon = self.candidate.point["horizon"]
        return (
            f"{self.loss} At that rate the mean passes the bound by horizon {horizon:,}, "
            f"and it takes some {horizon * self.runs:.0e} rounds to show that."
        )


class LinearRegretSearch:
    """It looks for a steady loss on simple instances. Each one found is a suspect until fresh, whole runs settle it."""

    def __init__(self, best: BestTrials, confirmation: ConfirmationTest, claim: str) -> None:
        self.claim, self._best, self._confirmation = claim, best, confirmation
        self.runner, self._forecasts = confirmation.runner, list[Forecast]()
        self._looks = self._each_look()

    @staticmethod
    def suits(check: Check) -> bool:
        return GrowthSearch.suits(check) and check.metrics[0].name == "pseudo_regret"

    @property
    def suspect(self) -> Forecast | None:
        """The one that is cheapest to settle."""
        return min(self._forecasts, key=lambda forecast: forecast.work, default=None)

    def look(self) -> None:
        """At the next instance, if one is left."""
        if loss := next(self._looks, None):
            self._forecast(loss)

    def settle(self, work: float) -> Refutation | None:
        """Test the suspects for which this much work is enough."""
        last_work = self.runner.work + work
        while (suspect := self.suspect) and suspect.work <= last_work - self.runner.work:
            if not self.runner.fits(suspect.work):
                break
            fresh = self._confirmation.test(suspect.candidate, self.claim, suspect.runs, LOOKS[:2])
            self._forecasts.remove(suspect)
            if isinstance(fresh, Refutation):
                return fresh
            self._best.keep_if_best(fresh, self.claim)
            # Locked runs may come free so slowly that the mean passes the bound all the same, but later.
            if (kept := fresh.ratios[self.claim].ratio / suspect.ratio) > _FADED:
                loss = suspect.loss
                self._forecast(
                    replace(loss, runs=round(loss.runs / min(1, kept))), 2 * suspect.candidate.point["horizon"]
                )
        return None

    def _each_look(self) -> Iterator[SteadyLoss | None]:
        space, start, seen = self.runner.query.space, least_exploring(self.runner), set[str]()
        noise = {"noise": "bernoulli"} if "sigma" not in space.parameters else {}
        clear, usual, *others = ({"mean": mean, "gap": gap} for mean, gap in [(0.0, 1.0), *_MEANS_AND_GAPS])
        for place, means in enumerate([clear, usual, BEST_FIRST, *others]):
            losses = LateLosses(self.runner, space.point({**start, **noise, **means}), self.claim)
            trial = losses.trial_at(min(losses.longest, self.runner.query.usual.horizon))
            if not (trial and (least := least_gap(trial))) or trial.candidate.key in seen:
                continue
            seen.add(trial.candidate.key)
            if self._bound_keeps_up(losses):
                continue
            if place == 0:
                yield constant_exploration(losses, least)
            yield lock_on(losses, least, trial.experiment.instance.sigma)

    def _bound_keeps_up(self, losses: LateLosses) -> bool:
        """Whether it is about linear itself. At a horizon that is held, that cannot be told and does not matter."""
        horizons = losses.longest // 4, losses.longest
        return losses.is_horizon_free and not linear_growth(*map(losses.bound_at, horizons))

    def _forecast(self, loss: SteadyLoss, least_horizon: int = 0) -> None:
        is_free = "horizon" in self.runner.query.space.free(loss.point)
        horizons = [n for n in HORIZON.values if n >= loss.seen_to / 64] if is_free else [loss.point["horizon"]]
        found = []
        for horizon in (n for n in horizons if n >= least_horizon):
            if forecast := self._forecast_at(loss, {**loss.point, "horizon": horizon}):
                found.append(forecast)
                if forecast.ratio > _CLEAR_RATIO:
                    break
        if found:
            self._forecasts.append(min(found, key=lambda forecast: forecast.work))

    def _forecast_at(self, loss: SteadyLoss, point: Point) -> Forecast | None:
        runner, candidate = self.runner, self.runner.candidate(point)
        if not candidate or self.claim not in candidate.open_claims:
            return None
        bound = candidate.applied.bound_value(runner.query.claim(self.claim))
        mean = loss.share * loss.rate * point["horizon"]
        if bound is None or not 0 < bound < mean:
            return None
        variance, error = mean**2 * (1 / loss.share - 1), self._confirmation.next_error / 2
        needed = settles_at(lambda runs: bool(mean_at_least(mean, variance, runs, 0, error) > bound), _MOST_RUNS)
        runs = int(rounded(_SPARE_RUNS * (needed or _MOST_RUNS), 2))
        return Forecast(loss, candidate, mean / bound, runs, runner.cost_model.cost_at(point)(runs))
