"""The tightness ratio: how near a claim came to failing. It passes 1 where the claim fails.

Each kind of check has its own. They are rough figures that steer the search, and no verdict rests on them.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np
from scipy.special import ndtri

from ...bounds.instance.instance import Instance
from ..checks.base import Check
from ..checks.hard_family import HardFamilyCheck
from ..checks.means import ExpectedBudgetCheck, LowerMeanCheck, MeanCheck
from ..checks.rates import EveryRunCheck, JointCheck, RateCheck
from ..statistics import clopper_pearson_lower, clopper_pearson_upper
from ..tilting.weighted_rate import WeightedRate

_DEVIATIONS = 2.5
_TAIL = 0.01
_HUGE = 1e6
_FEW_FAILURES = 10


@dataclass(frozen=True)
class TightnessRatio:
    """The estimate `ratio`, which `low` and `high` bracket. `hint` orders the instances where nothing failed."""

    low: float
    ratio: float
    high: float
    of: str
    hint: float = 0.0
    is_chance: bool = False
    """Whether it rests on so few failures, or lies so near a bound that is met exactly, that passing 1 is no sign."""


def allowed_failure_rate(check: Check) -> float:
    """The claim's failure probability; 0 for a claim about a mean or about every run."""
    return check.limit if isinstance(check, RateCheck) else 0.0


@singledispatch
def tightness_of(check: Check, instance: Instance) -> TightnessRatio:
    raise NotImplementedError(f"A {type(check).__name__} has no tightness ratio; register one with tightness_of.")


@tightness_of.register
def _of_a_mean(check: MeanCheck, instance: Instance) -> TightnessRatio:
    best = check.values.mean.argmax(axis=1)[:, None]
    mean, variance = (np.take_along_axis(a, best, 1) for a in (check.values.mean, check.values.variance))
    margin = _margin(mean, variance, check.runs).sum()
    found = _bracket((mean.sum() + side * margin for side in (-1, 0, 1)), check.limit, "mean / bound")
    return _of_a_share_of_runs(check, found) if check.claim.quantity.meets_its_bound else found


def _of_a_share_of_runs(check: MeanCheck, rough: TightnessRatio) -> TightnessRatio:
    """The largest of several shares that a correct policy brings right up to the bound, so that many pass it."""
    failures = round(check.values.mean.max() * check.runs)
    least = clopper_pearson_lower(failures, check.runs, _TAIL / 2 / check.values.mean.shape[1])
    low = _share(float(least), check.limit)
    return replace(rough, low=low, is_chance=low <= 1 and (rough.ratio < 2 or 2 * failures < _FEW_FAILURES))


@tightness_of.register
def _of_a_mean_from_below(check: LowerMeanCheck, instance: Instance) -> TightnessRatio:
    mean, margin = -check.values.mean.item(), _margin(check.values.mean, check.values.variance, check.runs).item()
    low, ratio, high = (_share(check.limit, mean + side * margin) for side in (1, 0, -1))
    return TightnessRatio(low, ratio, high, "bound / mean")


@tightness_of.register
def _of_an_expected_budget(check: ExpectedBudgetCheck, instance: Instance) -> TightnessRatio:
    spent = check.allowance + check.limit - check.at_rounds.mean
    margin = _margin(spent, check.at_rounds.variance, check.runs)
    ends = ((spent + side * margin).max() for side in (-1, 0, 1))
    return _bracket(ends, check.allowance, "mean budget spent / allowed")


@tightness_of.register
def _of_a_lower_bound(check: HardFamilyCheck, instance: Instance) -> TightnessRatio:
    margin = _margin(check.regrets.mean, check.regrets.variance, check.runs)
    due = np.maximum(1 / _HUGE, np.minimum(check.limit, check.allowances))
    paid = (((check.regrets.mean + side * margin) / due).max() for side in (1, 0, -1))
    return _bracket((1 / max(1 / _HUGE, share) for share in paid), 1, "bound / mean")


@tightness_of.register
def _of_a_rate(check: RateCheck, instance: Instance) -> TightnessRatio:
    if check.bound is not None and check.bound > 0 and len(check.failures) == 1 and _limits_from_above(check):
        return _of_a_quantile(check, check.bound)
    failures, runs = check.failures.max(), check.runs
    low = clopper_pearson_lower(failures, runs, _TAIL / len(check.failures))
    high = clopper_pearson_upper(failures, runs, _TAIL)
    low, ratio, high = (float(rate) / check.limit for rate in (low, failures / runs, high))
    # A true boundary is crossed at nearly the rate allowed, so among many instances some pass it by a few failures.
    is_chance = bool(check.claim.quantity.bound_varies_with and failures < _FEW_FAILURES and low <= 1)
    return TightnessRatio(low, ratio, high, "failure rate / delta", _of_the_worst_run(check, instance), is_chance)


@tightness_of.register
def _of_every_run(check: EveryRunCheck, instance: Instance) -> TightnessRatio:
    ratio = _of_the_worst_run(check, instance)
    # The check allows for rounding, and has the last word.
    ratio = max(ratio, math.nextafter(1, 2)) if check.failures.any() else min(ratio, 1.0)
    from_below = "most budget spent / allowed" if check.bound is None else "bound / least"
    of = "largest / bound" if _limits_from_above(check) else from_below
    return TightnessRatio(ratio, ratio, ratio, of)


def tightness_of_tilted_runs(rate: WeightedRate, limit: float) -> TightnessRatio:
    if not limit:
        return _bracket([rate.estimate] * 3, limit, "failure rate / allowed")
    ratio, high = rate.estimate / limit, (rate.estimate + _DEVIATIONS * rate.standard_error) / limit
    # Ratios span many orders of magnitude, and the hint keeps the small ones in order.
    hint = 1 / (1 - math.log10(min(1, ratio))) if ratio else 0.0
    return TightnessRatio(rate.at_least(_TAIL) / limit, ratio, high, "failure rate / delta", hint)


def _of_a_quantile(check: RateCheck, bound: float) -> TightnessRatio:
    summary, chance = check.metrics[0].summary, check.limit
    values = np.sort(summary.values)
    runs = len(values)
    expected, spread = runs * chance, _DEVIATIONS * math.sqrt(runs * chance * (1 - chance))
    low, middle, high = (values[-1 - int(np.clip(expected + side * spread, 0, runs - 1))] for side in (1, 0, -1))
    if expected < spread + 1:
        # The quantile may lie beyond all that was seen, so a normal tail carries it on.
        beyond = max(0, ndtri(1 - chance) - ndtri(1 - 1 / (runs + 1))) + 1
        high += beyond * math.sqrt(summary.variance) + abs(high) / (runs + 1)
    found = _bracket((low, middle, high), bound, "1 - delta quantile / bound")
    if found.low > 1 and clopper_pearson_lower(check.failures.max(), check.runs, 10 * _TAIL) <= chance:
        return TightnessRatio(1.0, found.ratio, found.high, found.of)
    return found


def _of_the_worst_run(check: RateCheck, instance: Instance) -> float:
    """The worst run's ratio. A value with no bound must keep its sign: an excess, in sigmas, or a budget."""
    if isinstance(check, JointCheck):
        return max(_of_the_worst_run(member, instance) for member in check.members)
    summary = check.metrics[0].summary
    if check.bound is not None:
        return (
            _share(summary.greatest, check.bound) if _limits_from_above(check) else _share(check.bound, summary.least)
        )
    if _limits_from_above(check):
        return 1 + summary.greatest / instance.sigma
    allowance = 1 if instance.floor is None else (instance.default_mean or 0) - instance.floor
    return _share(allowance - summary.least, allowance)


def _limits_from_above(check: RateCheck) -> bool:
    return bool(check.fails(np.array(math.inf)))


def _margin(mean: np.ndarray, variance: np.ndarray, runs: int) -> np.ndarray:
    # A few runs can miss a rare value altogether, whatever their variance says.
    margin: np.ndarray = _DEVIATIONS * np.sqrt(variance / max(1, runs - 1)) + np.abs(mean) / (runs + 1)
    return margin


def _bracket(values: Iterable[float], limit: float, of: str) -> TightnessRatio:
    low, ratio, high = (_share(float(value), limit) for value in values)
    return TightnessRatio(low, ratio, high, of)


def _share(value: float, limit: float) -> float:
    if limit > 0:
        return min(_HUGE, value / limit)
    return _HUGE if value > limit else 0.0
