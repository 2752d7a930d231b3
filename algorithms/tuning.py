"""What tuning a theorem gives its policy, and whether that policy can play at it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from ..bounds import references
from ..bounds.catalogue import CATALOGUE
from ..bounds.errors import AssumptionError, InputError
from ..bounds.evaluate import Scope
from ..bounds.expressions import names_behind, plain_name
from ..bounds.indices import index_scope
from ..bounds.instance.instance import Instance
from ..bounds.instance.values import within
from ..bounds.instantiation import InstantiatedTheorem, symbol_values
from ..bounds.labels import usual_theorem
from ..bounds.model import Theorem
from ..bounds.schedule import Schedule
from ..bounds.statement import formula_text
from ..bounds.symbols import K, arms, n
from .policies import BUILT_IN
from .policies.base import CompiledPolicy, Setting
from .policies.index import IndexPolicy

_USUALLY_TUNED = ("eta", "gamma", "beta", "width")
_OWN_CLASS = "or give the theorem a policy class of your own"


def is_subject_of(theorem: Theorem, policy: str) -> bool:
    """Whether a user's theorem is about this built-in policy. One that names no policy is about any that is given."""
    named = theorem.policy or (theorem.name if theorem.name in BUILT_IN else policy)
    return named == policy and theorem.index is None and not references.is_from_catalogue(theorem)


def names_in_formulas(theorem: Theorem) -> set[str]:
    """The tuned names on which a claim, the index or another tuning rests."""
    if references.is_from_catalogue(theorem):
        # The very quantities of the lemmas are in them.
        return {symbol.name for symbol in theorem.tuning}
    formulas = [*theorem.tuning.values(), theorem.index]
    for claim in theorem.claims:
        formulas += [claim.bound, claim.bound_at_any_tuning, claim.failure_probability]
        formulas += getattr(claim.quantity, "range", ())
    names = names_behind([each for each in formulas if each is not None], theorem.equations)
    return names & {symbol.name for symbol in theorem.tuning}


class Params(dict[str, Any]):
    """`setting.params` under a user's theorem. `get("eta", 0.1)` never gives 0.1 where the theorem shows an eta."""

    def __init__(self, values: Mapping[str, Any], theorem: str, only_defined: Collection[str]) -> None:
        super().__init__(values)
        self._theorem, self._only_defined = theorem, only_defined

    def _key(self, name: Any) -> Any:
        key = plain_name(name) if isinstance(name, str) and not super().__contains__(name) else name
        if key in self._only_defined and not super().__contains__(key):
            raise _never_played(self._theorem, key)
        return key

    def __missing__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self[self._key(name)]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._key(name))

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(self._key(name), default)

    def pop(self, name: str, *default: Any) -> Any:
        return super().pop(self._key(name), *default)


def _never_played(theorem: str, name: str) -> InputError:
    return InputError(
        f"{theorem} has {name} under definitions, which no policy is given, so it would be shown and never played; "
        f"move {name} to the tuning."
    )


def tuning_for_class(under_test: InstantiatedTheorem, params: Mapping[str, Any]) -> dict[str, Any]:
    """What a user's policy finds in `setting.params`."""
    theorem, tuning = under_test.theorem, under_test.tuning()
    if theorem.policy and not references.is_from_catalogue(theorem):
        for name in sorted((params.keys() - tuning.keys()) & {head.name for head in theorem.definitions}):
            raise _not_covered(theorem, name)
    for symbol in theorem.tuning:
        if isinstance(value := tuning[symbol.name], float) and np.isnan(value):
            raise InputError(
                f"The tuning {symbol} has no value at {under_test.echo(theorem.tuning[symbol])}; "
                "look for a root or logarithm out of range."
            )
        if isinstance(value, float) and value.is_integer() and _is_rounded_count(theorem.tuning[symbol]):
            tuning[symbol.name] = int(value)
    if references.is_from_catalogue(theorem):
        return {**params, **tuning}
    defined = {head.name for head in theorem.definitions} - {K.name}
    return Params({**params, **tuning}, theorem.name, defined)


def _is_rounded_count(formula: sympy.Expr) -> bool:
    """Whether a floor or a ceiling makes it whole on every instance. A constant such as c = 6 is no count."""
    whole = {each: sympy.Dummy(integer=True) for each in (*formula.atoms(sympy.floor, sympy.ceiling), n, K, arms)}
    return formula.has(sympy.floor, sympy.ceiling) and bool(formula.xreplace(whole).is_integer)


def index_policy(
    formula: sympy.Expr,
    setting: Setting,
    instance: Instance,
    theorem: InstantiatedTheorem | None,
    params: Mapping[str, Any],
) -> IndexPolicy:
    """The formula is in the instance's symbols, the names in `params`, and the theorem's definitions and tuning."""
    scope = theorem.scope if theorem else Scope(symbol_values(instance), {K: arms})
    tuned = [symbol.name for symbol in theorem.theorem.tuning] if theorem else []
    scope = index_scope(formula, scope, tuned, params, knows_default=setting.default_mean is not None)
    return IndexPolicy(replace(setting, params={**(theorem.tuning() if theorem else {}), **params}), formula, scope)


def _not_covered(theorem: Theorem, name: str) -> AssumptionError:
    return AssumptionError(
        f"{theorem.name} does not let --param change {name}; drop that, or put {name} in its tuning and in free."
    )


def _check_against_catalogue(theorem: Theorem, policy: str, params: Mapping[str, Any]) -> None:
    usual = usual_theorem(theorem, policy)
    if usual.knows_default and not theorem.default_mean_known:
        raise InputError(
            f"{theorem.name} hides the default's mean, but {policy} must be told it; choose a policy that learns it, "
            f"such as conservative-ucb-unknown, {_OWN_CLASS}."
        )
    for symbol in (symbol for symbol in usual.tuning if symbol not in theorem.tuning):
        if symbol.name in params:
            raise _not_covered(theorem, symbol.name)
        behind = names_behind([usual.tuning[symbol]], usual.equations) - {K.name}
        for head in (head for head in (*theorem.tuning, *theorem.definitions) if head.name in behind):
            if head in theorem.tuning or theorem.expand(head) != usual.expand(head):
                raise InputError(
                    f"{theorem.name} has its own {head}, but {policy} would get {symbol} = "
                    f"{formula_text(usual.tuning[symbol])} from the usual one; put {symbol} in the tuning too."
                )


def _check_definitions(theorem: Theorem, policy: str, kind: type[CompiledPolicy]) -> None:
    """A definition is notation. One that bears the name of a tuning must not pass for what is played."""
    formulas = [*theorem.tuning.values(), *(assumption.condition for assumption in theorem.assumptions)]
    formulas += [claim.bound for claim in theorem.claims if claim.bound is not None]
    for name in (head.name for head in theorem.definitions):
        if name in kind.tunings:
            raise _never_played(theorem.name, name)
        if name in _USUALLY_TUNED and name not in names_behind(formulas, theorem.equations):
            raise InputError(
                f"{theorem.name} defines {name}, but {policy} would never play it, and no claim uses it; drop it, "
                f"{_OWN_CLASS}."
            )


def tuning_from(
    under_test: InstantiatedTheorem, policy: str, kind: type[CompiledPolicy], params: Mapping[str, Any]
) -> dict[str, Any]:
    """What a theorem sets for its own built-in policy. What the policy would ignore or misread is refused."""
    _check_definitions(under_test.theorem, policy, kind)
    tuning = under_test.tuning()
    used = under_test.symbols(*(symbol for symbol in under_test.theorem.tuning if symbol.name in kind.tunings))
    for name, value in tuning.items():
        if name not in kind.tunings and name not in used:
            taken = f"only {', '.join(kind.tunings)}" if kind.tunings else "no tuning"
            raise InputError(
                f"{under_test.theorem.name} tunes {name}, but {policy} takes {taken}; drop it, move it to the "
                f"definitions if it is only notation, {_OWN_CLASS}."
            )
        count = value.variable if isinstance(value, Schedule) else "n_c" if np.ndim(value) else None
        if count and count not in (allowed := kind.tunings.get(name, (count,))):
            rule = f"may vary only with {' or '.join(allowed)}" if allowed else "must be one number"
            raise InputError(f"{name} varies with {count}, but in {policy} it {rule}; change it, {_OWN_CLASS}.")
    if policy in CATALOGUE:
        _check_against_catalogue(under_test.theorem, policy, params)
    return tuning


def check_ranges(policy: str, kind: type[CompiledPolicy], tuning: Mapping[str, Any], horizon: int) -> None:
    """A tuning that varies is checked at every count up to the horizon."""

    def value_outside(name: str, least: float, most: float) -> float | None:
        if isinstance(value := tuning[name], Schedule):
            count = value.last_count_outside(least, most, 1) or value.last_count_outside(least, most, horizon)
            return None if count is None else float(value(count))
        return next((float(each) for each in np.ravel(value) if not least <= each <= most), None)

    for name in (name for name in tuning if name in kind.greatest):
        most = kind.greatest[name]
        if (value := value_outside(name, 0, most)) is not None:
            if isinstance(tuning[name], Schedule) and not np.isfinite(value):
                raise InputError(f"{policy}'s {name} has no finite value; use a larger --delta, and check the tuning.")
            within(name, value, 0, most, "[]", 0.01)
    kind.check_tuning(value_outside)
