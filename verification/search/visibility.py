"""Whether a search could have seen a claim fail, where it allows a rate too small for plain runs."""

from collections.abc import Sequence

from ...algorithms.engine.threads import OutOfTime
from ...bounds.verdict import Verdict
from ..checks.rates import EveryRunCheck
from ..spaces.parameters import Point
from ..verification_result import lack_of_tilted_runs
from .best_trials import BestTrials
from .confirmation import LOOKS, ConfirmationTest, Refutation
from .runner import naming_the_instance
from .small_rates import SMALL_RATE
from .tightness import allowed_failure_rate
from .trials import TiltedTrial, Trial

_FAILURES_TO_SEE = 3
_FOR_EVERY_RUN_CLAIMS, _LOOKS_AFFORDED = 0.2, 3


class VisibilityTest:
    """The full test of `verify`, on the usual instance and on the tightest, for a claim that no plain run can show."""

    def __init__(self, best: BestTrials, confirmation: ConfirmationTest, usual: Sequence[Point]) -> None:
        """Of the `usual` instances, the first on which a claim could fail is taken."""
        self._best, self._confirmation, self._usual = best, confirmation, usual
        self.doubts: dict[str, str | None] = {}
        """For each claim that was tested, why the search is no evidence for it, if it is none."""

    def is_due(self, claim: str) -> bool:
        trials = self._best.of(claim)
        return claim not in self.doubts and bool(trials) and all(_is_too_rare(trial, claim) for trial in trials)

    def run(self, claim: str) -> Refutation | None:
        best = self._best
        ranked = sorted(best.of(claim), key=lambda trial: (trial.candidate.is_tilted, best.score(trial, claim)))
        tightest = [trial.candidate.point for trial in reversed(ranked)]
        self.doubts[claim] = "Its failure rate is too small for plain runs, and no instance tried can be tilted."
        try:
            firsts = (self._first_tilted(claim, points) for points in (self._usual, tightest))
            for trial in {trial.candidate.key: trial for trial in firsts if trial}.values():
                if (find := self._tested(trial, claim)) or self.doubts[claim]:
                    return find
        except OutOfTime:
            self.doubts[claim] = "The time ran out before tilted runs were seen to reach its rate; raise --seconds."
            raise
        return None

    def tilt_every_run_claim(self, claim: str) -> Refutation | None:
        """One unlucky run refutes a bound on every run, so the tightest instances get a look at tilted ones."""
        runner, best = self._confirmation.runner, self._best
        bounded = [
            each for each in best.of(claim) if isinstance(check := each.check(claim), EveryRunCheck) and check.bound
        ]
        with runner.further_work(_FOR_EVERY_RUN_CLAIMS * runner.cost_model.effort):
            for plain in sorted(bounded, key=lambda trial: -trial.ratios[claim].ratio):
                cost = runner.cost_model.cost_at(plain.candidate.point, tilted=True)
                is_cheap = runner.fits(_LOOKS_AFFORDED * cost(cost.fewest_runs))
                if is_cheap and (trial := self._first_tilted(claim, [plain.candidate.point])):
                    runner.run(trial, cost.fewest_runs)
                    if find := self._confirmation.refutation_by(trial, claim, self._confirmation.next_error):
                        return find
        return None

    def _first_tilted(self, claim: str, points: Sequence[Point]) -> TiltedTrial | None:
        runner = self._confirmation.runner
        for point in points:
            candidate = runner.candidate(point, tilted=True)
            trial = runner.trial(candidate, claim) if candidate and claim in candidate.open_claims else None
            if isinstance(trial, TiltedTrial):
                return trial
        return None

    def _tested(self, trial: TiltedTrial, claim: str) -> Refutation | None:
        runner, error, least_runs = self._confirmation.runner, self._confirmation.spend(), trial.sampler.least_runs
        for look in LOOKS:
            runner.run(trial, look * least_runs)
            if find := self._confirmation.refutation_by(trial, claim, error):
                return find
            with naming_the_instance(trial, trial.runs):
                trial.sampler.survey(runner.engine, runner.deadline)
            if (finding := trial.finding(claim, error)).verdict == Verdict.UNREFUTED or trial.sampler.is_spent:
                break
        is_seen = finding.verdict == Verdict.UNREFUTED
        self.doubts[claim] = None if is_seen else f"On {trial.experiment.instance}: {lack_of_tilted_runs(finding)}"
        return None


def _is_too_rare(trial: Trial, claim: str) -> bool:
    rate = allowed_failure_rate(trial.check(claim))
    return 0 < rate <= SMALL_RATE and (trial.candidate.is_tilted or trial.runs * rate < _FAILURES_TO_SEE)
