"""From a policy's name or class, and an instance, to a tuned policy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..bounds import references
from ..bounds.catalogue import CATALOGUE
from ..bounds.catalogue.common import STOCHASTIC_INSTANCE
from ..bounds.errors import InputError, unknown_name
from ..bounds.expressions import names_behind
from ..bounds.formula import canonical_name
from ..bounds.frozen import snapshot
from ..bounds.indices import is_index_policy, read_index
from ..bounds.instance.instance import Instance
from ..bounds.instance.options import Reading
from ..bounds.instance.values import assignments, real
from ..bounds.instantiation import InstantiatedTheorem, reading_of
from ..bounds.labels import label
from ..bounds.model import Game, Theorem
from .parameter_use import ParameterUse, parameter_use, surely_read
from .policies import BUILT_IN
from .policies.base import CompiledPolicy, Setting
from .policies.index import IndexPolicy
from .policies.own import PlainPolicy
from .policies.own_compiled import CheckedPolicy
from .tuning import check_ranges, index_policy, is_subject_of, names_in_formulas, tuning_for_class, tuning_from
from .user_code.record import CodeRecord


@dataclass(frozen=True)
class Player:
    """A tuned policy, with the name that results give it."""

    name: str
    variant: str | None
    policy: CompiledPolicy
    tuned_by: str | None = None
    """The user's theorem whose tuning a built-in policy plays at."""
    base: str | None = None
    """The name of the policy that it wraps."""
    symbols: frozenset[str] = frozenset()
    """Those behind its tuning and its index."""
    own_code: tuple[Any, ...] = ()
    """The user's class that it plays or wraps."""

    @property
    def is_anytime(self) -> bool:
        """Whether its first t rounds are a run of horizon t. A user's code that names `horizon` is taken to read it."""
        is_read = self.policy.reads_horizon or any(getattr(each, "reads_horizon", False) for each in self.own_code)
        return not (is_read or {"n", "n_c"} & self.symbols or self.uses("horizon"))

    @property
    def uses_delta(self) -> bool:
        return self.uses("delta")

    def uses(self, symbol: str) -> bool:
        """A user's code that names it is taken to read it."""
        return symbol in self.symbols or symbol in self._names_in_own_code

    @property
    def is_said_to_be_deterministic(self) -> bool:
        """A plain class can only declare it, and a wrapper draws nothing of its own."""
        return self.policy.deterministic or any(getattr(each, "deterministic", False) for each in self.own_code)

    @cached_property
    def _names_in_own_code(self) -> set[str]:
        return CodeRecord(self.own_code).names

    def use_of(self, names: Collection[str], instance: Instance) -> ParameterUse:
        """Which of these parameters a user's class reads. Any other policy refuses those that it has no use for."""
        if names and isinstance(self.policy, PlainPolicy | CheckedPolicy):
            return parameter_use(self.name, self.policy, instance, names)
        return ParameterUse(self.name, frozenset())

    def parameters_taken(self, names: Collection[str], instance: Instance) -> set[str]:
        """Those of these that it surely takes from its tuning."""
        if isinstance(self.policy, PlainPolicy | CheckedPolicy):
            return surely_read(self.policy, instance, names)
        return {*self.symbols, *getattr(self.policy, "base", self.policy).tunings}.intersection(names)

    def __str__(self) -> str:
        if self.tuned_by:
            return f"{self.name}, at the tuning of {self.tuned_by}"
        return self.name if self.variant is None else f"{self.name}, variant {self.variant}"


def read_params(params: Any) -> dict[str, Any]:
    """A mapping or NAME=VALUE texts. Text that spells a number, true or false becomes that."""
    read = {}
    for name, value in assignments("--param", params).items():
        for kind in (int, float) if isinstance(value, str) else ():
            try:
                value = kind(value)
                break
            except ValueError:
                continue
        if isinstance(value, str):
            value = {"true": True, "false": False}.get(value.lower(), value)
        read[canonical_name(str(name))] = value.item() if isinstance(value, np.generic) else snapshot(value)
    return read


def reading_for(policy: Any) -> Reading:
    """How an instance is read when only a policy is given."""
    if policy in CATALOGUE if isinstance(policy, str) else False:
        if (theorem := references.theorem(policy)).game.only_policy:
            raise InputError(
                f"{policy} is a theorem about samples, and has no policy; test it with `verify {policy}`, "
                "whose --out draws its paths."
            )
        return reading_of(theorem)
    kind = BUILT_IN.get(policy, CompiledPolicy) if isinstance(policy, str) else CompiledPolicy
    return Reading(Game(kind.usual_game), False, {"means": STOCHASTIC_INSTANCE["means"]})


def reading_under(theorem: Theorem, policy: Any) -> Reading:
    """Arm 0 is a default if the theorem says so, or the policy under test does."""
    return replace(reading_of(theorem), conservative=theorem.conservative or reading_for(policy).conservative)


def build_player(
    policy: Any,
    instance: Instance,
    *,
    variant: str | None = None,
    params: Mapping[str, Any] | None = None,
    base: Any = None,
    under_test: InstantiatedTheorem | None = None,
    used_elsewhere: Collection[str] = (),
) -> Player:
    """With a theorem `under_test`, a user's policy gets its tuning, and knows what it lets one know.

    A user's policy must read each of `params` that is neither in the theorem's formulas nor `used_elsewhere`.
    """
    used_elsewhere = {*used_elsewhere, *(names_in_formulas(under_test.theorem) if under_test and params else ())}
    params = dict(params or {})
    knows_default = under_test.theorem.knows_default if under_test else instance.alpha is not None
    setting = Setting.of(instance, knows_default)
    kind = BUILT_IN.get(policy) if isinstance(policy, str) else None
    has_theorem = kind is not None and policy in CATALOGUE
    wrapped = references.theorem(policy).base if has_theorem else None
    if base is not None and not wrapped:
        raise InputError("--base is given, but only safe-play has a base; drop it, or choose that policy.")
    if under_test is None and not has_theorem and variant not in (None, *(kind or CompiledPolicy).variants):
        raise InputError(f"--variant is {variant}, but {policy} has only one form; drop --variant.")
    of_theorem = under_test.theorem.policy_symbols if under_test else frozenset()
    if is_index_policy(policy):
        return _index_player(policy, setting, instance, under_test, params)
    if kind is None:
        tuned = tuning_for_class(under_test, params) if under_test else params
        player = _own_player(policy, replace(setting, params=tuned))
        player.use_of(only_for_it := params.keys() - used_elsewhere, instance).refuse_unread(only_for_it)
        return replace(player, symbols=of_theorem)

    if kind.needs and instance.game != kind.needs[0]:
        raise InputError(f"{policy} {kind.needs[1]}.")
    tuning, symbols = dict(kind.defaults), frozenset(["sigma"] * kind.reads_sigma)
    if has_theorem:
        theorem = references.theorem(policy, None if under_test and variant not in CATALOGUE[policy] else variant)
        applied = InstantiatedTheorem(theorem, instance, params, covered=False)
        applied.check_assumptions(only_to_run=True)
        setting = Setting.of(instance, theorem.knows_default)
        tuning, variant, symbols = applied.tuning(), theorem.variant, theorem.policy_symbols
    else:
        variant = None

    imposed = (
        tuning_from(under_test, policy, kind, params)
        if under_test and is_subject_of(under_test.theorem, policy)
        else {}
    )
    if wrapped:
        base = wrapped.default if base is None else base
        inner = build_player(base, instance, params=params, used_elsewhere=used_elsewhere)
        around, name = kind.around(setting, inner.policy), f"{policy} around {inner.name}"
        symbols |= inner.symbols | ({"n"} if inner.policy.reads_horizon else set())
        return Player(name, variant, around, base=inner.name, symbols=symbols, own_code=inner.own_code)
    of_tested = under_test.tuning() if under_test else {}
    for name in sorted(params.keys() - tuning.keys() - of_tested.keys()):
        raise unknown_name(f"parameter of {policy}", name, tuning)
    if not has_theorem:
        given = {name: value for name, value in params.items() if name in tuning}
        tuning |= given | {name: real(name, value) for name, value in given.items() if name in kind.greatest}
    tuning |= imposed
    check_ranges(policy, kind, tuning, instance.horizon)
    tuned_by = label(under_test.theorem) if under_test and imposed else None
    if kind is IndexPolicy:
        return Player(policy, variant, index_policy(theorem.index, setting, instance, applied, {}), symbols=symbols)
    symbols |= of_theorem if imposed else set()
    return Player(policy, variant, kind(replace(setting, params=tuning)), tuned_by, symbols=symbols)


def _index_player(
    policy: str, setting: Setting, instance: Instance, under_test: InstantiatedTheorem | None, params: Mapping[str, Any]
) -> Player:
    """A theorem's own index is played as it was given, and not as its text reads."""
    if not (under_test and policy == under_test.theorem.policy_played):
        index = read_index(policy)
        symbols = frozenset(names_behind([index], under_test.theorem.equations if under_test else {}))
        return Player(policy, None, index_policy(index, setting, instance, under_test, params), symbols=symbols)
    theorem = under_test.theorem
    name, variant = (theorem.name, theorem.variant) if references.is_from_catalogue(theorem) else (policy, None)
    played = index_policy(theorem.index, setting, instance, under_test, params)
    return Player(name, variant, played, symbols=theorem.policy_symbols)


def _own_player(policy: Any, setting: Setting) -> Player:
    if isinstance(policy, str) and ":" not in policy:
        raise unknown_name("policy", policy, [*BUILT_IN, "index:FORMULA", "file.py:Class"])
    maker = references.load_object(policy) if isinstance(policy, str) else policy
    name = policy if isinstance(policy, str) else getattr(maker, "__name__", type(maker).__name__)
    if isinstance(maker, type) and issubclass(maker, CompiledPolicy):
        return Player(name, None, CheckedPolicy(setting, maker), own_code=(maker,))
    missing = [method for method in ("choose", "update") if isinstance(maker, type) and not hasattr(maker, method)]
    if missing or not callable(maker):
        lack = f"has no {missing[0]} method" if missing else "is not a class"
        raise InputError(f"{name} {lack}; a policy is a class with __init__(setting, rng), choose and update.")
    return Player(name, None, PlainPolicy(setting, maker), own_code=(maker,))
