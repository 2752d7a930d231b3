"""The search's choice of instances with a δ too small for plain runs, each for tilted runs of one claim."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from ...bounds.symbols import delta
from ..checks.base import Check
from ..spaces.parameters import Point
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .runner import TrialRunner
from .tightness import allowed_failure_rate
from .trials import Candidate, Trial

# A wrong factor in front of log(1/δ) shows best at the smallest.
_DELTAS, _WEIGHTS_OF_DELTAS = (1e-12, 1e-10, 1e-8, 1e-6), (7, 1, 1, 1)
SMALL_RATE = 1e-4
_SHARE_OF_EFFORT_TO_WAIT = 0.1
_FIRST_ALLOWANCE, _FIRST_HORIZON = 0.12, 1000
_MISSES_TO_GIVE_UP = 40
_NEAR_RATIO, _FOR_A_LONGER_TRIAL = 0.25, 0.5


class SmallRateSearch:
    """It starts from the usual instance, and goes on near its own best trials, at the plain ones, and at random."""

    def __init__(self, runner: TrialRunner, best: BestTrials, checks: Iterable[Check], seed: int) -> None:
        self.runner, self.space, self._best, self._random = runner, runner.query.space, best, Random(f"tilted {seed}")
        self._claims = [check.claim.name for check in checks if self._can_be_small(check)]
        self._turns = 0
        self.usual = self.space.point({"delta": _DELTAS[0], "horizon": min(runner.query.usual.horizon, _FIRST_HORIZON)})
        self.restart({})

    def _can_be_small(self, check: Check) -> bool:
        if not (rate := allowed_failure_rate(check)):
            return False
        follows_delta = self.runner.query.theorem.expand(check.claim.failure_probability).has(delta)
        return rate <= SMALL_RATE or (follows_delta and "delta" not in self.space.held)

    def restart(self, leads: dict[str, list[Point]]) -> None:
        """Forget what was tried. Each claim's leads come first, from the last."""
        self._leads = {claim: [self.usual, *leads.get(claim, ())] for claim in self._claims}
        self._seen: set[tuple[str, str]] = set()
        self._misses: Counter[str] = Counter()

    @property
    def is_due(self) -> bool:
        """A plain counterexample is the easier to read, so where δ is free, plain runs have the first chance."""
        runner = self.runner
        return "delta" in self.space.held or runner.work >= _SHARE_OF_EFFORT_TO_WAIT * runner.cost_model.effort

    def step(self, growth: float) -> None:
        """Try one instance, for the claim whose turn it is. `growth` is a factor on the work that it may take."""
        runner, claims = self.runner, [claim for claim in self._claims if self._misses[claim] < _MISSES_TO_GIVE_UP]
        if not claims:
            return
        self._turns += 1
        claim, unit = claims[self._turns % len(claims)], _FIRST_ALLOWANCE * growth
        # As for plain runs, each doubling of the work is half as likely.
        allowance = min(max(unit, runner.work / 6), unit / (1 - self._random.random())) * runner.job_scale
        leads = self._leads[claim]
        if not (point := self._within(allowance, leads[-1] if leads else self._next_point(claim))):
            return
        del leads[-1:]
        candidate = runner.candidate(point, tilted=True)
        if not (candidate and claim in candidate.open_claims):
            # At so small a δ, most bounds say something only at a long horizon.
            longest = self._within(allowance, self.space.point({**point, "horizon": HORIZON.values[-1]}))
            candidate = runner.candidate(longest, tilted=True) if longest and longest != point else None
        self._misses[claim] = 0 if self._try(candidate, claim) else self._misses[claim] + 1

    def finish(self) -> None:
        """Make the tightest trial as long as can be afforded. A rate that lacks a union bound grows only as log n."""
        runner, best = self.runner, self._best
        tilted = [(trial, claim) for claim in self._claims for trial in best.of(claim) if trial.candidate.is_tilted]
        near = [(trial, claim) for trial, claim in tilted if trial.ratios[claim].ratio > _NEAR_RATIO]
        if near and not any(map(best.suspects, self._claims)):
            trial, claim = max(near, key=lambda each: best.score(*each))
            longest = self.space.point({**trial.candidate.point, "horizon": HORIZON.values[-1]})
            point = self._within(_FOR_A_LONGER_TRIAL * runner.cost_model.effort * runner.job_scale, longest)
            if point and point["horizon"] > trial.candidate.point["horizon"]:
                self._try(runner.candidate(point, tilted=True), claim)

    def _next_point(self, claim: str) -> Point:
        random, neighbourhood = self._random, self.runner.neighbourhood
        chance = random.random()
        parent = self._best.promising(claim, random, lambda trial: trial.ratios[claim].ratio > 0, tilted=chance < 0.5)
        if not parent or chance > 0.8:
            point = neighbourhood.random_point(random)
        elif parent.candidate.is_tilted:
            point = neighbourhood.neighbour(parent.candidate.point, random)
        else:
            point = parent.candidate.point
        # A smaller δ widens the bound, and a run needs more rounds to pass that.
        longer = 1 if parent and parent.candidate.is_tilted else random.choice((1, 3, 10, 100))
        (small,) = random.choices(_DELTAS, _WEIGHTS_OF_DELTAS)
        return self.space.point({**point, "delta": small, "horizon": HORIZON.nearest(longer * point["horizon"])})

    def _within(self, allowance: float, point: Point) -> Point | None:
        """The point, with its horizon cut to what the allowance pays for."""
        shorter = [n for n in HORIZON.values if n < point["horizon"] and "horizon" in self.space.free(point)]
        for horizon in point["horizon"], *reversed(shorter):
            cost = self.runner.cost_model.cost_at(cut := {**point, "horizon": horizon}, tilted=True)
            if (work := cost(cost.fewest_runs)) <= allowance:
                return cut if self.runner.fits(work) else None
        return None

    def _try(self, candidate: Candidate | None, claim: str) -> Trial | None:
        if not candidate or claim not in candidate.open_claims or (claim, candidate.key) in self._seen:
            return None
        self._seen.add((claim, candidate.key))
        return self._best.play(candidate, claim)
