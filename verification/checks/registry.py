"""Which metric and which test a claim gets."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...bounds.errors import InputError
from ...bounds.instantiation import InstantiatedTheorem
from ...bounds.model import TOGETHER, Claim, Holds, Quantity, Theorem
from ...bounds.revision import chosen_claims
from ..metrics.registry import metric_for
from .base import Check
from .hard_family import HardFamilyCheck
from .means import BoundedMean, ExpectedBudgetCheck, LowerMeanCheck, MeanCheck
from .rates import EveryRunCheck, RateCheck

OWN_CHECKS: dict[tuple[str, Holds], Callable[[Claim, InstantiatedTheorem], Check]] = {
    (Quantity.MEAN_BUDGET, Holds.IN_EXPECTATION): ExpectedBudgetCheck,
    (Quantity.WORST_CASE_REGRET, Holds.IN_EXPECTATION): HardFamilyCheck,
    (Quantity.MINIMAX_REGRET, Holds.IN_EXPECTATION): HardFamilyCheck,
}
"""For the claims that are neither a failure rate nor a bound on one mean."""


def claims_to_test(theorem: Theorem, names: Any, bound: Any) -> list[Claim]:
    """Those chosen, or else all that the theorem says. A joint claim comes last."""
    chosen = chosen_claims(theorem, names, bound) if names or bound is not None else theorem.all_claims
    return sorted(chosen, key=lambda claim: claim.name == TOGETHER)


def check_for(claim: Claim, applied: InstantiatedTheorem) -> Check:
    quantity, instance = claim.quantity, applied.instance
    if obstacle := quantity.obstacle(instance, claim.holds):
        raise InputError(f"The claim {claim.name!r} is about the {quantity}, which needs {obstacle}.")
    if own_check := OWN_CHECKS.get((quantity, claim.holds)):
        return own_check(claim, applied)
    metric, bound = metric_for(claim, applied), applied.bound_value(claim)
    if claim.holds is Holds.IN_EXPECTATION:
        if bound is None or (ends := quantity.value_range(applied)) is None:
            raise InputError(
                f"The claim {claim.name!r} is about the mean of the {quantity}, which can be tested only with a known "
                "range and against a bound; state it with a probability."
            )
        if quantity.at_least:
            return LowerMeanCheck(claim, metric, BoundedMean(-ends[1], -ends[0], quantity.rounding(instance)), bound)
        return MeanCheck(claim, metric, BoundedMean(*ends, quantity.rounding(instance)), bound)
    fails = partial(quantity.fails, bound=bound, instance=instance)
    if claim.holds is Holds.ON_EVERY_RUN:
        return EveryRunCheck(claim, metric, fails, 0.0, bound)
    if not 0 < (limit := float(applied.value(claim.failure_probability))) < 1:
        raise InputError(
            f"The failure probability of the claim {claim.name!r}, {claim.failure_probability}, is {limit:.4g} on this "
            "instance, but must lie in (0, 1) for the claim to say something; change --delta or the instance."
        )
    return RateCheck(claim, metric, fails, limit, bound)
