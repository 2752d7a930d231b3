"""The search for runs that go wrong with a chance that stays constant, where the claim needs it to be small."""

from collections.abc import Iterator

from ...bounds.vacuity import ceiling
from ..checks.base import Check
from ..checks.rates import RateCheck
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .regret_growth import TWO_ARMS, GrowthSearch, linear_growth_from
from .runner import TrialRunner
from .trials import Candidate, Trial

_GAPS, _DELTA, _FEWEST_RUNS, _RUNS = (0.3, 0.5, 0.1, 0.03, 0.01), 0.1, 16, 128
_SMALLEST_GAP, _SMALL_DELTA, _RUNS_TO_STOP = 0.001, 0.01, 12
_PAST_THE_BOUND, _CHANCE_TO_SHOW, _MANY_FAILURES = 2, 0.03, 0.1
_MOST_OF_THE_EFFORT, _FOR_LONGER_TRIALS = 0.15, (0.3, 1.0)
_NEAR_RATIO, _RISING_POWER, _LEAST_HORIZON, _TRIALS_FOLLOWED = 0.4, 0.25, 100, 2


class ConstantChanceSearch:
    """It tries two ever closer arms, on which more runs go wrong, and ends with the tightest trials made longer.

    The claim bounds the regret with high probability, or a mean of fixed range, or is about a stopping rule.
    """

    def __init__(self, runner: TrialRunner, best: BestTrials, claim: str) -> None:
        self._runner, self._best, self._claim = runner, best, claim
        has_bound = runner.query.claim(claim).quantity.has_bound
        self._looks = self._each_look() if has_bound else self._looks_at_a_stopping_rule()

    @staticmethod
    def suits(check: Check) -> bool:
        if GrowthSearch.suits(check):
            return not check.claim.quantity.ceiling_rises_with_horizon
        if isinstance(check, RateCheck) and check.claim.quantity.stops_runs and check.bound is None:
            return True
        return isinstance(check, RateCheck) and check.bound is not None and check.metrics[0].name == "pseudo_regret"

    def step(self) -> None:
        # Each comes only once, so none is spent while jobs are kept small.
        if self._runner.job_scale == 1 and (look := next(self._looks, None)):
            self._best.play(look[0], self._claim, look[1])

    def finish(self) -> None:
        """Make the tightest trials longer, and longer again, with more work, while their ratio rises."""
        trials = (each for each in self._best.of(self._claim) if not each.candidate.is_tilted)
        near = [each for each in trials if self._ratio(each) > _NEAR_RATIO]
        near = [each for each in near if each.candidate.point["horizon"] >= _LEAST_HORIZON]
        for trial in sorted(near, key=self._ratio, reverse=True)[:_TRIALS_FOLLOWED]:
            for share in _FOR_LONGER_TRIALS:
                longer = None if self._best.suspects(self._claim) else self._longer(trial, share)
                if not (longer and self._claim in longer.ratios):
                    break
                stretch = longer.candidate.point["horizon"] / trial.candidate.point["horizon"]
                if self._ratio(longer) < stretch**_RISING_POWER * self._ratio(trial):
                    break
                trial = longer

    def _ratio(self, trial: Trial) -> float:
        return trial.ratios[self._claim].ratio

    def _longer(self, trial: Trial, share_of_effort: float) -> Trial | None:
        """At the horizon where a linear regret would be well past the bound, or as near as the work allows."""
        runner, point, cost_model = self._runner, trial.candidate.point, self._runner.cost_model
        claim = runner.query.claim(self._claim)
        exponent = linear_growth_from(runner, point, claim, trial.candidate.applied.bound_value(claim) or 0)
        if not (exponent and "horizon" in runner.query.space.free(point)):
            return None
        wanted = point["horizon"] * (_PAST_THE_BOUND / self._ratio(trial)) ** (1 / exponent)
        runs, work = max(2, cost_model.fewest_runs), share_of_effort * cost_model.effort * runner.job_scale
        points = ({**point, "horizon": n} for n in HORIZON.values if point["horizon"] < n <= wanted)
        affordable = [each for each in points if cost_model.cost_at(each)(runs) <= work]
        return self._best.play(runner.candidate(affordable[-1]), self._claim, runs) if affordable else None

    def _each_look(self) -> Iterator[tuple[Candidate, int]]:
        """For each gap, the first horizon at which runs that go wrong would show, and its runs, if affordable."""
        runner, space, cost_model = self._runner, self._runner.query.space, self._runner.cost_model
        for gap in _GAPS:
            start = space.point({**TWO_ARMS, "mean": 0.5, "gap": gap, "delta": _DELTA})
            horizons = HORIZON.values if {"gap", "horizon"} <= set(space.free(start)) else ()
            for point in ({**start, "horizon": n} for n in horizons if n * gap**2 >= 1):
                runs = min(_RUNS, cost_model.cost_at(point).runs_for(_MOST_OF_THE_EFFORT * cost_model.effort))
                if runs < _FEWEST_RUNS:
                    break
                if (candidate := runner.candidate(point)) and self._would_show(candidate):
                    yield candidate, runs
                    break

    def _looks_at_a_stopping_rule(self) -> Iterator[tuple[Candidate, int]]:
        """A few long runs on arms too close to tell apart. A rule that stops then is wrong about half the time."""
        runner, cost_model = self._runner, self._runner.cost_model
        start = runner.query.space.point({**TWO_ARMS, "mean": 0.5, "gap": _SMALLEST_GAP, "delta": _SMALL_DELTA})
        points = (runner.query.space.point({**start, "horizon": n}) for n in reversed(HORIZON.values))
        work = _MOST_OF_THE_EFFORT * cost_model.effort
        point = next((each for each in points if cost_model.cost_at(each)(_RUNS_TO_STOP) <= work), None)
        if point and (candidate := runner.candidate(point)):
            yield candidate, _RUNS_TO_STOP

    def _would_show(self, candidate: Candidate) -> bool:
        claim, point = self._runner.query.claim(self._claim), candidate.point
        if not (bound := candidate.applied.bound_value(claim)):
            return False
        if claim.quantity.ceiling_rises_with_horizon:
            return bool(point["gap"] * point["horizon"] >= _PAST_THE_BOUND * bound)
        return bound <= _CHANCE_TO_SHOW * (ceiling(candidate.applied, claim) or 0)


def try_a_smaller_delta(runner: TrialRunner, best: BestTrials, claim: str) -> None:
    """A large δ allows failures that may not grow rarer with it. So those with the most are tried at a small one."""

    def share_failing(trial: Trial) -> float:
        check = trial.check(claim)
        if trial.candidate.is_tilted or not isinstance(check, RateCheck):
            return 0.0
        return float(check.failures.max() / check.runs)

    failing = [trial for trial in best.of(claim) if share_failing(trial) > _MANY_FAILURES]
    for trial in sorted(failing, key=share_failing, reverse=True)[:_TRIALS_FOLLOWED]:
        candidate = runner.candidate(runner.query.space.point({**trial.candidate.point, "delta": _SMALL_DELTA}))
        if candidate and claim in candidate.open_claims:
            best.play(candidate, claim, min(trial.runs, _RUNS))
