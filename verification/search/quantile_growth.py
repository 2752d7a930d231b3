"""The search for linear regret in more runs than a high-probability bound allows."""

from collections.abc import Iterator

from ..checks.base import Check
from ..checks.rates import RateCheck
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .regret_growth import TWO_ARMS, linear_growth_from
from .runner import TrialRunner
from .trials import Candidate, Trial

_GAPS, _DELTA, _RUNS = (0.3, 0.1, 0.03, 0.01), 0.1, 128
_PAST_THE_BOUND = 2
_MOST_OF_THE_EFFORT, _FOR_LONGER_TRIALS = 0.15, (0.3, 1.0)
_NEAR_RATIO, _RISING_POWER, _LEAST_HORIZON, _TRIALS_FOLLOWED = 0.4, 0.25, 100, 2


class QuantileGrowthSearch:
    """It tries two ever closer arms, on which more runs lock on, and ends with the tightest trials made longer."""

    def __init__(self, runner: TrialRunner, best: BestTrials, claim: str) -> None:
        self._runner, self._best, self._claim = runner, best, claim
        self._candidates = self._each_candidate()

    @staticmethod
    def suits(check: Check) -> bool:
        return isinstance(check, RateCheck) and check.bound is not None and check.metrics[0].name == "pseudo_regret"

    def step(self) -> None:
        # Each comes only once, so none is spent while jobs are kept small.
        candidate = next(self._candidates, None) if self._runner.job_scale == 1 else None
        self._run(candidate, _RUNS)

    def finish(self) -> None:
        """Make the tightest trials longer, and longer again, with more work, while their ratio rises."""
        trials = (each for each in self._best.of(self._claim) if not each.candidate.is_tilted)
        near = [each for each in trials if self._ratio(each) > _NEAR_RATIO]
        near = [each for each in near if each.candidate.point["horizon"] >= _LEAST_HORIZON]
        for trial in sorted(near, key=self._ratio, reverse=True)[:_TRIALS_FOLLOWED]:
            for share in _FOR_LONGER_TRIALS:
                longer = None if self._best.suspects(self._claim) else self._longer(trial, share)
                if not longer:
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
        return self._run(runner.candidate(affordable[-1]), runs) if affordable else None

    def _run(self, candidate: Candidate | None, runs: int) -> Trial | None:
        if not (candidate and (trial := self._runner.trial(candidate, self._claim))):
            return None
        self._runner.run(trial, runs)
        if self._claim not in trial.ratios:
            return None
        self._best.keep_if_best(trial, self._claim)
        return trial

    def _each_candidate(self) -> Iterator[Candidate]:
        """For each gap, the first horizon at which a locked run is well past the bound, if that can be afforded."""
        runner, cost_model = self._runner, self._runner.cost_model
        for gap in _GAPS:
            horizon = 1 / gap**2
            while horizon <= HORIZON.values[-1]:
                values = {**TWO_ARMS, "mean": 0.5, "gap": gap, "delta": _DELTA, "horizon": HORIZON.nearest(horizon)}
                point = runner.query.space.point(values)
                if cost_model.cost_at(point)(_RUNS) > _MOST_OF_THE_EFFORT * cost_model.effort:
                    return
                if not {"gap", "horizon"} <= set(runner.query.space.free(point)):
                    return
                candidate = runner.candidate(point)
                bound = candidate.applied.bound_value(runner.query.claim(self._claim)) if candidate else None
                if candidate and bound and gap * point["horizon"] >= _PAST_THE_BOUND * bound:
                    yield candidate
                    break
                horizon = max(1.5 * horizon, _PAST_THE_BOUND * (bound or 0) / gap)
