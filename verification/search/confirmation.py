"""Confirming a suspect on fresh seeds, and shrinking what is confirmed."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...bounds.verdict import Verdict
from ..checks.base import Finding
from ..spaces.parameters import Point, rounded
from .runner import TrialRunner, naming_the_instance
from .trials import Candidate, Trial

LOOKS = (1, 2, 4)
_SPARE_RUNS = 1.5
_QUICK_REPLAY = 0.15
_TRIES_TO_SHRINK = 20
_MOST_WORK_TO_SHRINK = 8.0
_CLEAR_EXCESS = 0.25


@dataclass(frozen=True)
class Refutation:
    """A confirmed counterexample to one claim."""

    claim: str
    trial: Trial
    finding: Finding


class ConfirmationTest:
    """The exact tests of suspects. Each uses a seed that nothing has used, and fixes its run counts in advance.

    Test k gets error_rate/(k(k+1)), split over its looks, so all tests together stay within the error rate.
    """

    def __init__(self, runner: TrialRunner, error_rate: float) -> None:
        self.runner, self.error_rate, self.tests = runner, error_rate, 0

    @property
    def next_error(self) -> float:
        return self.error_rate / ((self.tests + 1) * (self.tests + 2)) / len(LOOKS)

    def spend(self) -> float:
        """The error of each look of a new test."""
        error, self.tests = self.next_error, self.tests + 1
        return error

    def runs_for(self, suspect: Trial, claim: str) -> int | None:
        needed = suspect.runs_to_refute(claim, self.next_error)
        return needed and int(rounded(needed * _SPARE_RUNS, 2))

    def work_for(self, suspect: Trial, claim: str) -> float:
        runs = self.runs_for(suspect, claim)
        return suspect.cost(runs) if runs else float("inf")

    def confirm(self, suspect: Trial, claim: str) -> Refutation | Trial:
        """The refutation, or else the fresh trial that failed to confirm it."""
        runs = self.runs_for(suspect, claim)
        assert runs
        return self.test(suspect.candidate, claim, runs)

    def test(self, candidate: Candidate, claim: str, runs: int, looks: Iterable[int] = LOOKS) -> Refutation | Trial:
        """`confirm`, with this many runs at the first look, and perhaps without the last looks."""
        error, fresh = self.spend(), self.runner.trial(candidate, claim)
        assert fresh
        for look in looks:
            self.runner.run(fresh, look * runs)
            if refutation := self.refutation_by(fresh, claim, error):
                return refutation
            if fresh.ratios[claim].ratio <= 1:
                break
        return fresh

    def refutation_by(self, trial: Trial, claim: str, error: float) -> Refutation | None:
        with naming_the_instance(trial, trial.runs):
            finding = trial.finding(claim, error)
        if finding.verdict != Verdict.REFUTED:
            return None
        self.runner.probe_noise(trial)
        return Refutation(claim, trial, trial.experiment.explained(trial.check(claim), finding, error))


def shrunk(start: Trial, claim: str, confirmation: ConfirmationTest) -> Trial:
    """A simpler instance that seems to fail as clearly, and is as quick to confirm. It has yet to be confirmed."""
    runner, best = confirmation.runner, start
    allowed = max(_QUICK_REPLAY * runner.job_scale, best.cost(best.runs))
    clearly = 1 + min(_CLEAR_EXCESS, (best.ratios[claim].ratio - 1) / 2)
    last_work = runner.work + min(_MOST_WORK_TO_SHRINK, max(1, _TRIES_TO_SHRINK * allowed))
    tried = {best.candidate.key}

    def fails_too(candidate: Candidate) -> Trial | None:
        if claim not in candidate.open_claims or not (trial := runner.trial(candidate, claim)):
            return None
        if (most := trial.cost.runs_for(allowed)) < 1:
            return None
        runs = min(most, max(trial.cost.fewest_runs, best.runs // 16))
        while True:
            runner.run(trial, runs)
            tightness = trial.ratios[claim]
            # A few lucky runs must not lead the way to an instance that then is not confirmed.
            if tightness.ratio >= clearly and confirmation.work_for(trial, claim) <= min(allowed, trial.cost(2 * runs)):
                return trial
            if (tightness.high < clearly and tightness.low < tightness.high) or runs >= min(most, 16 * start.runs):
                return None
            runs = min(most, 4 * runs)

    def first_that_fails(points: Iterable[Point]) -> Trial | None:
        for point in points:
            if runner.work > last_work or not runner.fits(3 * best.cost(best.runs)):
                return None
            if (candidate := runner.candidate(point, start.candidate.is_tilted)) and candidate.key not in tried:
                tried.add(candidate.key)
                if trial := fails_too(candidate):
                    return trial
        return None

    best = first_that_fails(runner.neighbourhood.much_simpler(best.candidate.point)) or best
    while True:
        before = best
        for name in runner.query.space.parameters:
            best = first_that_fails(runner.neighbourhood.simpler(best.candidate.point, name)) or best
        if best is before:
            return best
