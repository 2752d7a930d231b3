"""Runs that keep losing at a constant rate, so that the mean regret is linear, at horizons too short to show it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import bdtrc

from ...algorithms.engine.kernels import Floats
from ...bounds.statement import number_text
from ..spaces.parameters import Point
from ..spaces.space import HORIZON
from .runner import TrialRunner
from .trials import Trial

_FIRST_ROUNDS, _ROUNDS_TO_TELL_APART = 50, 16
"""The second is in units of (sigma/gap)²."""
_LONGER, _LEAST_STRETCH, _MOST_STRETCH = 6, 32, 1024
_LOCKED = 0.9
"""The share of the gap that a locked run loses in each round of its second half."""
_FEWEST_LOCKED, _ENOUGH_LOCKED, _MOST_FOLLOWED, _MOST_SAMPLES = 3, 8, 48, 8
_LUCK = 3e-4
_SHORTER, _STEADY, _UNCLEAR = 16, 0.65, 0.3
"""Where regret grows as √n, the rate at the longer horizon is 0.25 of that at the shorter."""
_BAD_ROUNDS_TO_NOTICE, _BAD_ROUNDS_FOR_A_RATE = 8, 40
_FOR_A_SAMPLE, _FOR_A_RUN, _FOR_AN_INSTANCE = 0.02, 0.05, 0.2
"""Shares of the effort."""


@dataclass(frozen=True)
class SteadyLoss:
    """On this point, `losing` of `runs` runs still lost `rate` a round at round `seen_to`."""

    point: Point
    losing: int
    runs: int
    rate: float
    seen_to: int

    @property
    def share(self) -> float:
        return self.losing / self.runs

    def __str__(self) -> str:
        runs = f"{self.losing:,} of {self.runs:,} runs"
        return f"At round {self.seen_to:,}, {runs} were still losing {number_text(self.rate, 2)} a round."


class LateLosses:
    """What each run on one point loses a round in the second half of so many rounds. All share one seed."""

    def __init__(self, runner: TrialRunner, point: Point, claim: str) -> None:
        self.runner, self.point, self._claim, self._seed = runner, point, claim, runner.fresh_seed()
        self.trial_at: Callable[[int], Trial | None] = cache(self._trial_at)
        self.is_horizon_free = "horizon" in runner.query.space.free(point)
        self.longest: int = HORIZON.values[-1] if self.is_horizon_free else point["horizon"]

    def _trial_at(self, horizon: int) -> Trial | None:
        candidate = self.runner.candidate({**self.point, "horizon": horizon})
        return self.runner.trial(candidate, self._claim, self._seed) if candidate else None

    def bound_at(self, horizon: int) -> float:
        """Infinite where the theorem does not apply."""
        candidate = self.runner.candidate({**self.point, "horizon": horizon})
        bound = candidate.applied.bound_value(self.runner.query.claim(self._claim)) if candidate else None
        return math.inf if bound is None else bound

    def work(self, horizon: int, runs: int) -> float:
        return self.runner.cost_model.cost_at({**self.point, "horizon": horizon})(runs)

    def runs_for(self, horizon: int, share_of_effort: float) -> int:
        cost_model = self.runner.cost_model
        return cost_model.cost_at({**self.point, "horizon": horizon}).runs_for(self._work_of(share_of_effort))

    def longest_for(self, runs: int, share_of_effort: float) -> int:
        work = self._work_of(share_of_effort)
        return max((n for n in HORIZON.values if n <= self.longest and self.work(n, runs) <= work), default=0)

    def _work_of(self, share_of_effort: float) -> float:
        return share_of_effort * self.runner.cost_model.effort * self.runner.job_scale

    def rates(self, horizon: int, rounds: int, runs: range) -> Floats:
        """Of runs that are told this horizon. They are 0 where the theorem or the policy does not apply."""
        if not (trial := self.trial_at(horizon)):
            return np.zeros(len(runs))
        early, late = self.runner.regret_paths(trial, self._claim, runs, [rounds // 2, rounds])
        rates: Floats = (late - early) / (rounds - rounds // 2)
        return rates


def least_gap(trial: Trial | None) -> float | None:
    """None unless the arms have fixed means that differ."""
    means = trial.experiment.instance.means if trial else None
    if means is None or means.ndim > 1 or means.min() == means.max():
        return None
    return float(means.max() - means[means < means.max()].max())


def lock_on(losses: LateLosses, gap: float, sigma: float) -> SteadyLoss | None:
    """Of many short runs, those that play only worse arms at their end are followed alone, for as long as they do.

    A good policy also leaves the best arm aside now and then, but at most 1/x of those runs do so for x times as long.
    """
    runner, farthest = losses.runner, losses.longest_for(1, _FOR_A_RUN)

    def horizon_for(rounds: int) -> int:
        # A plain class may keep a list as long as the horizon, so it is told no more rounds than it plays.
        return rounds if runner.cost_model.plain_python else losses.longest

    def is_informative(rounds: int) -> bool:
        return _is_far_above(gap * rounds, losses.bound_at(horizon_for(rounds)))

    def rates(rounds: int, first_run: int, runs: int) -> Floats:
        return losses.rates(horizon_for(rounds), rounds, range(first_run, first_run + runs))

    first = HORIZON.nearest(max(_FIRST_ROUNDS, _ROUNDS_TO_TELL_APART * (sigma / gap) ** 2))
    last = min(_MOST_STRETCH * first, farthest)
    while 0 < last < farthest and not is_informative(last):
        last = min(2 * last, farthest)
    if last < _LEAST_STRETCH * first or not is_informative(last):
        return None
    # The least share of locked runs that would take the mean past the bound.
    least_share = max(losses.bound_at(losses.longest), gap) / (gap * losses.longest)
    sample = max(1, min(losses.runs_for(first, _FOR_A_SAMPLE), math.ceil(_ENOUGH_LOCKED / least_share)))
    stages = [first * _LONGER**step for step in range(1, 12) if 2 * first * _LONGER**step <= last]
    began, followed, seen, locked = runner.work, 0, 0, list[float]()

    def is_beyond_luck() -> bool:
        return len(locked) >= _FEWEST_LOCKED and bdtrc(len(locked) - 1, followed, first / last) <= _LUCK

    def locked_at_first() -> Iterator[int]:
        nonlocal seen
        while seen < sample * (_MOST_SAMPLES if locked else 1):
            start = seen
            for run in start + np.flatnonzero(rates(first, start, sample) >= _LOCKED * gap):
                seen = int(run) + 1
                yield int(run)
            seen = start + sample

    for run in locked_at_first():
        followed += 1
        is_held = all(rates(rounds, run, 1).item() >= _LOCKED * gap for rounds in stages)
        if is_held and (rate := rates(last, run, 1).item()) >= _LOCKED * gap:
            locked.append(rate)
        # Each locked run earns the instance more patience, until there is no doubt.
        patience = 1 if is_beyond_luck() else 1 + min(len(locked), _FEWEST_LOCKED)
        is_spent = runner.work - began > patience * _FOR_AN_INSTANCE * runner.cost_model.effort
        if is_spent or len(locked) >= _ENOUGH_LOCKED or followed >= _MOST_FOLLOWED * (1 + len(locked)):
            break
    return SteadyLoss(losses.point, len(locked), seen, float(np.mean(locked)), last) if is_beyond_luck() else None


def constant_exploration(losses: LateLosses, gap: float) -> SteadyLoss | None:
    """The runs lose little, but no less a round at a long horizon than at a much shorter one.

    A logarithmic regret on top of that swells the shorter one's rate, so an unclear case gets longer runs.
    """
    runs = losses.runner.cost_model.fewest_runs
    for share_of_effort in _FOR_A_RUN, _FOR_AN_INSTANCE:
        long = losses.longest_for(runs, share_of_effort)
        short = long // _SHORTER
        if not (losses.is_horizon_free and short >= _FIRST_ROUNDS and _is_far_above(gap * long, losses.bound_at(long))):
            return None
        rate = float(losses.rates(long, long, range(runs)).mean())
        if (bad_rounds := rate * runs * long / 2 / gap) < _BAD_ROUNDS_TO_NOTICE * runs:
            return None
        earlier = losses.rates(short, short, range(_SHORTER * runs)).mean()
        if rate >= _STEADY * earlier and bad_rounds >= _BAD_ROUNDS_FOR_A_RATE:
            return SteadyLoss(losses.point, runs, runs, rate, long)
        if rate < _UNCLEAR * earlier:
            break
    return None


def _is_far_above(loss: float, bound: float) -> bool:
    """Until the loss of playing only worse arms is, the bound allows so slow a start."""
    return loss > 2 * bound
