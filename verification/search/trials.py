"""An instance that the search may try, and the runs made on it, plain or tilted."""

from dataclasses import dataclass, field
from typing import Any

from ...algorithms.engine.engine import Engine
from ...bounds.bisection import settles_at
from ...bounds.instantiation import InstantiatedTheorem
from ...bounds.verdict import Verdict
from ..checks.base import Check, Finding
from ..checks.rates import EveryRunCheck, RateCheck
from ..experiment import Experiment
from ..spaces.parameters import Point
from ..tilting.sampler import TiltedSampler
from .cost_model import RunCost
from .tightness import TightnessRatio, tightness_of, tightness_of_tilted_runs

_MOST_RUNS = 10**10
_FAILURES_TO_EXPECT = 8
_LUCK = 1e-4


@dataclass(frozen=True)
class Candidate:
    """An instance that meets the assumptions. `open_claims` are those that could fail on it."""

    point: Point
    options: dict[str, Any]
    applied: InstantiatedTheorem
    open_claims: frozenset[str]
    is_tilted: bool = False
    """Whether its trials make tilted runs."""

    @property
    def key(self) -> str:
        return repr((self.applied.instance.arguments() or self.options, self.options.get("params")))

    @property
    def sampling(self) -> dict[str, str]:
        """The keyword with which `verify --runs` makes runs of the same kind."""
        return {"sampling": "tilted"} if self.is_tilted else {}


@dataclass(eq=False)
class Trial:
    """The runs made on one candidate, with the tightness ratio of each open claim."""

    candidate: Candidate
    experiment: Experiment
    cost: RunCost
    ratios: dict[str, TightnessRatio] = field(default_factory=dict)
    _needed: dict[tuple[str, int, float], int | None] = field(default_factory=dict)

    @property
    def runs(self) -> int:
        return self.experiment.runs

    def check(self, claim: str) -> Check:
        return next(check for check in self.experiment.checks if check.claim.name == claim)

    @property
    def played(self) -> int:
        """All runs that it has cost."""
        return self.runs

    def run_until(self, runs: int, engine: Engine, deadline: float) -> None:
        self.experiment.run_until(runs, engine, deadline)

    def tightness(self, check: Check) -> TightnessRatio:
        return tightness_of(check, self.experiment.instance)

    def finding(self, claim: str, error: float) -> Finding:
        return self.experiment.finding(self.check(claim), error)

    def is_telling(self, claim: str) -> bool:
        """The ratio takes an unfinished run at what it has reached, so it can then speak only against the claim."""
        return not self.check(claim).unfinished_runs or self.ratios[claim].ratio > 1

    def seems_to_fail(self, claim: str, error: float) -> bool:
        """Whether `verify` would refute it on these runs, or a mean is far above its bound. Luck may have chosen it."""
        tightness, check = self.ratios[claim], self.check(claim)
        far_above = not isinstance(check, RateCheck) and tightness.low > (1.1 if self.runs >= 3 else 5)
        return far_above or check.compare(max(error, _LUCK), self.runs) == Verdict.REFUTED

    def runs_to_refute(self, claim: str, error: float) -> int | None:
        """How many fresh runs would refute the claim, if they went as these did."""
        check, key = self.check(claim), (claim, self.runs, error)
        if isinstance(check, EveryRunCheck) and not self.candidate.is_tilted:
            failures = int(check.failures.max())
            return _FAILURES_TO_EXPECT * self.runs // failures if failures else None
        if key not in self._needed:
            self._needed[key] = settles_at(lambda runs: self._would_refute(claim, error, runs), _MOST_RUNS)
        return self._needed[key]

    def _would_refute(self, claim: str, error: float, runs: int) -> bool:
        return self.check(claim).decide(error, runs) == Verdict.REFUTED


@dataclass(eq=False, kw_only=True)
class TiltedTrial(Trial):
    """Tilted runs of one claim. Each number of them starts anew, pilots and all, as `verify --runs` would."""

    sampler: TiltedSampler
    _played: int = 0

    @property
    def runs(self) -> int:
        return self.sampler.runs

    @property
    def played(self) -> int:
        return self._played

    def run_until(self, runs: int, engine: Engine, deadline: float) -> None:
        sampler = TiltedSampler(self.experiment, self.sampler.check, runs)
        sampler.run_until(runs, engine, deadline)
        self.sampler, self._played = sampler, self._played + sampler.pilot_runs + runs

    def tightness(self, check: Check) -> TightnessRatio:
        return tightness_of_tilted_runs(self.sampler.rate, check.limit)

    def finding(self, claim: str, error: float) -> Finding:
        return self.sampler.finding(error)

    def is_telling(self, claim: str) -> bool:
        return self.sampler.rate_at_worst.estimate <= self.sampler.check.limit or self.ratios[claim].ratio > 1

    def seems_to_fail(self, claim: str, error: float) -> bool:
        return self._would_refute(claim, max(error, _LUCK), self.runs)

    def _would_refute(self, claim: str, error: float, runs: int) -> bool:
        return runs >= self.cost.fewest_runs and self.sampler.rate.at_least(error, runs) > self.sampler.check.limit
