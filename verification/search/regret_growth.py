"""The search's choice of longer horizons, for a mean that may outgrow its bound."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...bounds.model import Claim
from ..checks.base import Check
from ..checks.means import LowerMeanCheck, MeanCheck
from ..spaces.parameters import Point
from ..spaces.space import HORIZON
from .best_trials import BestTrials
from .cost_model import RunCost
from .runner import TrialRunner
from .trials import Trial

TWO_ARMS = {"source": "means", "arms": 2, "contexts": 1}
BEST_FIRST: Point = {"mean": 0.1, "gap": 0.4, "best place": "first"}
"""The other simple instances have the best arm second, and so spare a policy that gives up on its first arm."""
_MEANS_AND_GAPS = ((0.0, 0.6), (0.3, 0.5), (0.5, 0.3), (0.2, 0.3), (0.7, 0.2), (0.46, 0.08), (0.5, 0.03), (0.0, 1.0))
_FIRST_HORIZON, _FIRST_WITH_PHASES, _LONGER = 200, 1000, 4
_NEAR_RATIO, _CLEAR_RATIO = 0.5, 2.5
"""Below the clear ratio, a longer horizon makes a confirmation cheaper."""
_RISE = 1.3
_LARGE_DELTAS = 0.7, 0.2
_FEWEST_RUNS, _MOST_RUNS, _BAD_RUNS_TO_EXPECT = 8, 128, 4
_WORK_FOR_A_LOOK, _MOST_OF_THE_EFFORT = 0.2, 0.25


class _Lead(NamedTuple):
    """An instance to try, with what its last, shorter trial showed."""

    point: Point
    runs: int = _FEWEST_RUNS
    ratio: float = math.inf
    forecast: float = 0.0
    """The work of a run at the horizon where the mean would pass the bound."""
    is_about_to_fail: bool = False


class GrowthSearch:
    """A policy that locks on to a worse arm in some of its runs has linear regret, which passes its bound only late.

    So simple noisy instances, and the tightest so far, get runs enough to see that. Each is then followed to longer
    horizons, and the one that would fail for the least work, if its mean grew linearly, goes next.
    """

    def __init__(self, runner: TrialRunner, best: BestTrials, claim: str) -> None:
        self.runner, self.space, self._best, self._claim = runner, runner.query.space, best, claim
        self._seen: set[str] = set()
        simple = {**least_exploring(runner), "horizon": _FIRST_HORIZON}
        # An adversary that switches shows a lock-on too, and the look that each extreme gets has too few runs for it.
        switches = [{**each, "horizon": _FIRST_WITH_PHASES} for each in self.space.joint_extremes() if "phases" in each]
        starts = [*switches, *({"mean": mean, "gap": gap} for mean, gap in _MEANS_AND_GAPS)]
        starts.append({**BEST_FIRST})
        starts += [{"mean": 0.4, "gap": 0.3, **tuning} for tuning in runner.neighbourhood.extreme_tunings()]
        if "sigma" in self.space.parameters:
            # At a sigma of 1, a wrong power of it does not show.
            starts.append({"mean": 0.5, "gap": 0.1, "sigma": 0.1})
        self._leads = [_Lead(self.space.point({**simple, **start})) for start in starts]

    @staticmethod
    def suits(check: Check) -> bool:
        return isinstance(check, MeanCheck) and not isinstance(check, LowerMeanCheck)

    def step(self, affords: Callable[[float], bool]) -> None:
        """Try the most promising lead, if its work can be afforded yet."""
        tightest = self._best.closest(self._claim)
        if tightest and tightest.ratios[self._claim].ratio > _NEAR_RATIO and tightest.candidate.key not in self._seen:
            self._follow(tightest, _Lead(tightest.candidate.point))
        if self._leads:
            self._try(min(self._leads, key=lambda lead: lead.forecast), affords)

    def finish(self) -> None:
        """Unless there is a suspect already, try each lead whose rising ratio would pass 1 at its next horizon."""
        while not self._best.suspects(self._claim):
            leads = sorted((lead for lead in self._leads if lead.is_about_to_fail), key=lambda lead: lead.forecast)
            if not any(self._try(lead, self.runner.fits) for lead in leads):
                return

    def _try(self, lead: _Lead, affords: Callable[[float], bool]) -> bool:
        runner, cost = self.runner, self.runner.cost_model.cost_at(lead.point)
        wanted = max(lead.runs, cost.runs_for(_WORK_FOR_A_LOOK))
        runs = max(_FEWEST_RUNS, min(wanted, _MOST_RUNS, cost.runs_for(runner.cost_model.effort * _MOST_OF_THE_EFFORT)))
        if not affords(cost(runs)):
            return False
        self._leads.remove(lead)
        candidate = runner.candidate(lead.point)
        if candidate and candidate.key not in self._seen and (trial := self._best.play(candidate, self._claim, runs)):
            self._follow(trial, lead)
        return True

    def _follow(self, trial: Trial, lead: _Lead) -> None:
        """Make a lead of its instance at a longer horizon, unless a failure is beyond the search's effort."""
        self._seen.add(trial.candidate.key)
        point, check, cost_model = lead.point, trial.check(self._claim), self.runner.cost_model
        # The claim may still be vacuous here, and the trial then keeps no ratio.
        ratio, horizon = trial.tightness(check).ratio, point["horizon"]
        if not (0 < ratio < _CLEAR_RATIO and "horizon" in self.space.free(point)):
            return
        if not (exponent := linear_growth_from(self.runner, point, check.claim, check.limit)):
            return
        crossing = horizon * max(1, 1 / ratio) ** (1 / exponent)
        if crossing > HORIZON.values[-1]:
            return
        # If a share p of the runs make the mean, their variance is about mean² / p.
        assert isinstance(check, MeanCheck)
        rarity = float(check.values.variance.max(axis=1).sum()) / (ratio * check.limit) ** 2
        runs = _FEWEST_RUNS + int(_BAD_RUNS_TO_EXPECT * rarity)
        is_rising = ratio > _RISE * lead.ratio
        factor = min(_LONGER**2 if is_rising else _LONGER, (_CLEAR_RATIO / ratio) ** (1 / exponent))
        longer = HORIZON.nearest(max(2, factor) * horizon)

        def cost_at(horizon: float) -> RunCost:
            return cost_model.cost_at({**point, "horizon": horizon})

        if cost_at(max(crossing, longer))(_FEWEST_RUNS) <= cost_model.effort / 2:
            forecast, is_about_to_fail = cost_at(crossing).of_run, is_rising and crossing <= longer
            self._leads.append(_Lead({**point, "horizon": longer}, runs, ratio, forecast, is_about_to_fail))


def linear_growth_from(runner: TrialRunner, point: Point, claim: Claim, bound: float) -> float | None:
    """`linear_growth` of a claim that has this bound at the point."""
    longer = runner.candidate({**point, "horizon": _LONGER * point["horizon"]})
    later = longer.applied.bound_value(claim) if longer else None
    return None if later is None else linear_growth(bound, later)


def least_exploring(runner: TrialRunner) -> Point:
    """Two arms, and a large delta that the theorem allows: a policy that reads it then explores least."""
    starts = ({**TWO_ARMS, "delta": delta} for delta in _LARGE_DELTAS)
    return next((each for each in starts if runner.candidate(runner.query.space.point(each))), TWO_ARMS)


def linear_growth(bound: float, later: float) -> float | None:
    """The power of the horizon at which the ratio of a linear mean grows, or None if the bound nearly keeps up.

    `later` is the bound at four times the horizon.
    """
    if not (0 < bound < math.inf and 0 < later < math.inf):
        return None
    exponent = 1 - math.log(later / bound, _LONGER)
    return exponent if exponent > 0.1 else None
