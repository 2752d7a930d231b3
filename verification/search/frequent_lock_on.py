"""The search for a lock-on that is likelier than a high-probability bound on the regret allows."""

from collections.abc import Iterator

from ..checks.base import Check
from ..checks.rates import RateCheck
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .regret_growth import TWO_ARMS
from .runner import TrialRunner
from .trials import Candidate

_GAPS, _DELTA, _RUNS = (0.3, 0.1, 0.03, 0.01), 0.1, 128
_PAST_THE_BOUND = 2
_MOST_OF_THE_EFFORT = 0.15


class FrequentLockOnSearch:
    """The closer two arms are, the more runs lock on, and the later their regret passes the bound."""

    def __init__(self, runner: TrialRunner, best: BestTrials, claim: str) -> None:
        self._runner, self._best, self._claim = runner, best, claim
        self._candidates = self._each_candidate()

    @staticmethod
    def suits(check: Check) -> bool:
        return isinstance(check, RateCheck) and check.bound is not None and check.metrics[0].name == "pseudo_regret"

    def step(self) -> None:
        # Each comes only once, so none is spent while jobs are kept small.
        candidate = next(self._candidates, None) if self._runner.job_scale == 1 else None
        if candidate and (trial := self._runner.trial(candidate, self._claim)):
            self._runner.run(trial, _RUNS)
            if self._claim in trial.ratios:
                self._best.keep_if_best(trial, self._claim)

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
