"""Whether a claim could fail at all on an instance, and from which horizon it could."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import sympy

from .bisection import last_where, settles_at
from .errors import InputError
from .instance.instance import ROUNDING
from .instance.options import LONGEST_HORIZON, resolve
from .instantiation import InstantiatedTheorem, reading_of
from .model import Claim, Game
from .operators import LastRound, index_ranges
from .ranges import Range
from .symbols import K, alpha, arms, n

_LONGEST_SUMMED_HORIZON = 10**7
_MANY_ARMS = 256
_ALPHA_STEPS = 10**9
_LIMIT = sympy.Symbol("the limit")


def ceiling(applied: InstantiatedTheorem, claim: Claim) -> float | None:
    """The largest value that the claim's quantity can take under any policy, if its bound is one upper limit."""
    return None if claim.quantity.bound_varies_with else claim.quantity.ceiling(applied)


def is_vacuous(applied: InstantiatedTheorem, claim: Claim) -> bool:
    return claim.quantity.is_vacuous(applied, applied.bound(claim))


def notes_on_curves(applied: InstantiatedTheorem, claims: Sequence[Claim]) -> list[str]:
    """On the bounds that are curves: where they say nothing."""
    curves = [claim for claim in claims if claim.quantity.bound_varies_with]
    return [note for claim in curves for note in claim.quantity.notes_on_bound(applied, applied.bound(claim))]


def informative_horizon(applied: InstantiatedTheorem, claim: Claim) -> int | None:
    """The horizon from which the claim is never vacuous again, up to the longest, with all else held fixed."""
    instance = applied.instance
    from_data = "rewards" in instance.options

    def moved(horizon: int) -> InstantiatedTheorem:
        return applied.at_horizon(horizon) if from_data else _moved(applied, horizon)

    if (largest := ceiling(applied, claim)) is None or not claim.quantity.ceiling_rises_with_horizon:
        return settles_at(lambda horizon: _says_something(moved, horizon, claim), _longest_horizon(applied, claim))
    oblivious = "adversary" in instance.options and not instance.is_adaptive
    rounds_are_alike = not (oblivious or Game(instance.game).observation) and claim.quantity.adds_up_over_rounds
    # Data end where they end, so their worst case is carried forward at the same rate a round.
    if rounds_are_alike or (from_data and claim.quantity.extrapolates):
        return horizon_for_rate(applied, claim, largest / instance.horizon - ROUNDING)

    @cache
    def limit(horizon: int) -> float:
        try:
            return (ceiling(moved(horizon), claim) or 0) - ROUNDING * horizon
        except InputError:
            return -np.inf

    return _horizon_within(applied, claim, lambda horizons: np.array([limit(n) for n in horizons.tolist()]), True)


def horizon_for_rate(applied: InstantiatedTheorem, claim: Claim, a_round: float) -> int | None:
    """The horizon from which the theorem applies and its bound stays at or below `a_round` times the horizon."""
    return _horizon_within(applied, claim, lambda horizons: a_round * horizons)


def _horizon_within(
    applied: InstantiatedTheorem, claim: Claim, limit: Callable[[Any], Any], slow: bool = False
) -> int | None:
    """The horizon from which the theorem applies and its bound stays at or below a limit that never falls."""
    top = _longest_horizon(applied, claim)
    within = sympy.Le(applied.bound(claim), _LIMIT, evaluate=False)
    with_limit = _Sweep(applied, n, lambda horizons: {n.name: horizons, _LIMIT.name: limit(horizons)}, slow)
    last = with_limit.last_where(False, [within], 1, top) or 0
    last = _Sweep(applied, n).last_where(False, _assumptions(applied), last + 1, top) or last
    return last + 1 if last < top else None


def alphas_within(applied: InstantiatedTheorem, claim: Claim, allowed: float) -> tuple[float, float] | None:
    """The ends of the highest stretch of alpha on which the theorem applies and its bound is at most `allowed`."""
    conditions = [sympy.Le(applied.bound(claim), allowed, evaluate=False), *_assumptions(applied)]
    sweep = _Sweep(applied, alpha, lambda steps: {alpha.name: steps / _ALPHA_STEPS})
    if (most := sweep.last_where(True, conditions, 1, _ALPHA_STEPS)) is None:
        return None
    return ((sweep.last_where(False, conditions, 1, most) or 0) + 1) / _ALPHA_STEPS, most / _ALPHA_STEPS


def _assumptions(applied: InstantiatedTheorem) -> list[sympy.Basic]:
    return [assumption.on_instance for assumption in applied.theorem.assumptions]


class _Sweep:
    """A theorem as one symbol moves. `values_at` gives the symbols' values at whole numbers; they never fall."""

    def __init__(
        self,
        applied: InstantiatedTheorem,
        symbol: sympy.Symbol,
        values_at: Callable[[Any], dict[str, Any]] | None = None,
        slow: bool = False,
    ) -> None:
        self.scope, self.symbol, self.slow = applied.scope, symbol, slow or applied.instance.arms > _MANY_ARMS
        self.values_at = values_at or (lambda numbers: {symbol.name: numbers})

    def last_where(self, all_hold: bool, conditions: list[sympy.Basic], first: int, last: int) -> int | None:
        """The last number at which all the conditions hold or, without `all_hold`, at which one does not."""
        if all_hold:
            return self._last_where(True, conditions, first, last)
        found = None
        # One at a time, since one that is met with equality leaves every stretch open.
        for condition in conditions:
            found = self._last_where(False, [condition], found + 1 if found else first, last) or found
        return found

    def _last_where(self, all_hold: bool, conditions: list[sympy.Basic], first: int, last: int) -> int | None:
        def holds(numbers: Any) -> Any:
            scope = self.scope.with_values(**self.values_at(numbers))
            return np.all(np.broadcast_arrays(numbers, *map(scope, conditions)), axis=0) == all_hold

        def may_hold(lows: Any, highs: Any) -> Any:
            least, most = self.values_at(lows), self.values_at(highs)
            scope = self.scope.with_values(**{name: Range(least[name] * 1.0, most[name] * 1.0) for name in least})
            truths = [Range.of(scope.evaluate(condition)) for condition in conditions]
            if all_hold:
                return np.all(np.broadcast_arrays(lows, *(truth.high != 0 for truth in truths)), axis=0)
            return truths[0].low != 1

        formulas = [*self.scope.definitions.values(), *conditions]
        has_last_round = self.symbol == alpha and any(formula.has(LastRound) for formula in formulas)
        slow = self.slow or has_last_round or _sums_over_rounds(formulas)
        return last_where(holds, may_hold, first, last, 2 if slow else 16)


def _sums_over_rounds(formulas: list[sympy.Basic]) -> bool:
    """Whether a sum's limits rest on more than the number of arms and other sums' indices."""
    ranges = [limits for formula in formulas for limits in index_ranges(formula)]
    ends = {symbol for _, *limits in ranges for end in limits for symbol in end.free_symbols}
    return bool(ends - {K, arms, *(index for index, _, _ in ranges)})


def _longest_horizon(applied: InstantiatedTheorem, claim: Claim) -> int:
    """How far a search over horizons looks: as far as the assumptions hold, and a sum over rounds can be worked out."""
    formulas = [*applied.scope.definitions.values(), *([] if claim.bound is None else [applied.bound(claim)])]
    # Expanding is slow, and needed only where n reaches a limit through a definition.
    sums = chain(formulas, map(applied.scope.expand, formulas)) if _sums_over_rounds(formulas) else ()
    over_rounds = any(limits.has(n) for each in sums for limits in index_ranges(each))
    top = _LONGEST_SUMMED_HORIZON if over_rounds else LONGEST_HORIZON
    while over_rounds and claim.bound is not None and top > applied.instance.horizon:
        # A sum may have several terms a round.
        try:
            applied.scope.with_values(n=top).evaluate(applied.bound(claim))
            break
        except InputError:
            top = max(applied.instance.horizon, top // 4)
    own = min(applied.instance.horizon, top)
    return _Sweep(applied, n).last_where(True, _assumptions(applied), own, top) or own


def at_last_round(applied: InstantiatedTheorem, claim: Claim) -> InstantiatedTheorem:
    """Where the claim's bound is one number: a curve is taken at its end."""
    at_end, ends = copy.copy(applied), [count.name for count in claim.quantity.bound_varies_with]
    at_end.scope = applied.scope.with_values(**dict.fromkeys(ends, applied.scope.values["n"]))
    return at_end if ends else applied


def bound_at(applied: InstantiatedTheorem, claim: Claim, horizon: int) -> float:
    """The bound of the same theorem at another horizon, or infinity where its assumptions fail."""
    moved = at_last_round(applied.at_horizon(horizon), claim)
    return float(moved.scope(moved.bound(claim))) if moved.meets_assumptions() else np.inf


def _moved(applied: InstantiatedTheorem, horizon: int) -> InstantiatedTheorem:
    return applied.on(resolve({**applied.instance.options, "horizon": horizon}, reading_of(applied.theorem)))


def _says_something(moved: Callable[[int], InstantiatedTheorem], horizon: int, claim: Claim) -> bool:
    try:
        return (applied := moved(horizon)).meets_assumptions() and not is_vacuous(applied, claim)
    except InputError:
        return False
