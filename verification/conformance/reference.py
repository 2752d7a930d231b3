"""The policy that another is compared with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy

from ...algorithms.engine.stopping import RECOMMENDATION
from ...algorithms.players import Player, build_player, reading_for
from ...algorithms.policies import BUILT_IN
from ...algorithms.policies.safe_play import SafePlay
from ...algorithms.policies.thompson import Thompson
from ...bounds import references
from ...bounds.catalogue import CATALOGUE
from ...bounds.catalogue.safe_play import DEFAULT_BASE
from ...bounds.errors import InputError, unknown_name
from ...bounds.expressions import names_behind
from ...bounds.indices import is_index_policy, read_index
from ...bounds.instance.instance import Instance
from ...bounds.instance.noise import OwnNoise
from ...bounds.instance.options import Reading
from ...bounds.instantiation import InstantiatedTheorem, reading_of
from ...bounds.model import Theorem
from .own_reference import OwnReference
from .reference_monitor import learner_of

_GAMES_FOR_A_CLASS = ("stochastic", "adversarial", "contextual", "experts")


@dataclass(frozen=True)
class Reference:
    """A built-in policy, `index:FORMULA` or a user's class. Of `params` it takes those that it has a use for."""

    name: Any
    variant: str | None = None
    base: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.name, str) and ":" not in self.name and not self.is_built_in:
            raise unknown_name("policy", self.name, [*BUILT_IN, "index:FORMULA", "file.py:Class"])
        if self.is_built_in and RECOMMENDATION in BUILT_IN[self.name].exposes:
            raise InputError(
                f"conform compares the arms chosen, and not when a policy stops or what it recommends, as {self.name} "
                f"does; test yours against the theorem, with `stress {self.name} --policy file.py:Class`."
            )
        if self.base is not None and self.base not in list(BUILT_IN):
            raise InputError(
                f"The base is {self.base}, but conform compares only with built-in policies; to test your own base, "
                f"give it as --policy, as in `conform {DEFAULT_BASE} --policy file.py:Class`."
            )
        if self.base is not None and BUILT_IN[self.base] is Thompson:
            raise InputError(
                "The base is thompson, which draws to turn a reward into 0 or 1, so its state cannot be told from the "
                "history; test your base alone, with `conform thompson --policy file.py:Class`."
            )

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.name, str) and self.name in BUILT_IN

    @property
    def is_class(self) -> bool:
        return not (self.is_built_in or is_index_policy(self.name))

    @property
    def theorem(self) -> Theorem | None:
        return references.theorem(self.name, self.variant) if self.is_built_in and self.name in CATALOGUE else None

    @cached_property
    def constants(self) -> dict[str, float]:
        """The defaults of the parameters that are left open by `params`, and that no instance would move."""
        theorem = self.theorem
        if theorem and theorem.base:
            return Reference(self.base or theorem.base.default, params=self.params).constants
        defaults = dict(BUILT_IN[self.name].defaults) if self.is_built_in else {}
        if theorem:
            played = [head for head in theorem.tuning if head.name in BUILT_IN[self.name].tunings]
            equations = {head: body for head, body in theorem.equations.items() if head.name not in self.params}
            in_play = names_behind(played, equations).intersection(theorem.free)
            free = {head.name: body for head, body in theorem.tuning.items() if head.name in in_play}
            defaults |= {name: float(body) for name, body in free.items() if body.is_number}
        return {name: value for name, value in defaults.items() if name not in self.params}

    def at(self, values: Mapping[str, float]) -> "Reference":
        """With these values for those of its constants that they name."""
        own = {name: value for name, value in values.items() if name in self.constants}
        return replace(self, params={**self.params, **own}) if own else self

    def admits(self, constants: Mapping[str, float]) -> bool:
        """False if these values break an assumption of the rule on every instance."""
        values = {**self.constants, **self.params, **constants}
        for assumption in self._rule.assumptions if self._rule and constants else ():
            known = {each: values[each.name] for each in assumption.condition.free_symbols if each.name in values}
            if assumption.condition.subs(known) is sympy.false:
                return False
        return True

    @property
    def reading(self) -> Reading:
        # A variant may be about another game than the default one.
        return reading_of(self.theorem) if self.theorem else reading_for(self.name)

    @cached_property
    def _rule(self) -> Theorem | None:
        """The theorem, without the assumptions that only its claims need. A budget's rule divides by its own."""
        theorem = self.theorem
        if theorem is None or theorem.conservative:
            return theorem
        return replace(theorem, assumptions=[each for each in theorem.assumptions if each.needed_to_run])

    def check_noise(self, instance: Instance) -> None:
        """For a noise that the user holds. One that breaks a Bernoulli rule would leave only arms that never vary."""
        if not (self._rule and self._rule.reward_class.is_binary):
            return
        InstantiatedTheorem(self._rule, instance, self.params, covered=False).check_assumptions()
        if BUILT_IN[self.name] is Thompson and isinstance(instance.noise, OwnNoise):
            raise InputError(
                "The noise is your own, but thompson can be followed only where each reward is known to be 0 or 1; "
                "use --noise bernoulli."
            )

    def player(self, instance: Instance) -> Player:
        options: dict[str, Any] = {"variant": self.variant, "base": self.base}
        player = build_player(self.name, instance, **options, params=self._params_of(self.name, instance, **options))
        if not self.is_class:
            return player
        if RECOMMENDATION in player.policy.exposes or instance.game not in _GAMES_FOR_A_CLASS:
            raise InputError(
                f"{player.name} can be the reference only if it never stops, and plays on arms, contexts or advice; "
                "name a built-in policy first, and give each class in turn with --policy."
            )
        return replace(player, policy=OwnReference(player.policy))

    def tested_player(self, policy: Any, instance: Instance, constants: Mapping[str, float]) -> Player:
        """The policy under test, on rewards that the theorem covers. It is told what the theorem lets a policy know,
        and these values of the constants."""
        tuning = {**self.params, **constants}
        if self._rule:
            InstantiatedTheorem(self._rule, instance, tuning, covered=False).check_assumptions()
        applied = InstantiatedTheorem(self.theorem, instance, tuning, covered=False) if self.theorem else None
        base = self.base if isinstance(policy, str) and BUILT_IN.get(policy) is SafePlay else None
        params = self.params
        if params and not self.theorem:
            # One that neither has a use for stays, so that it is refused.
            others = self._params_of(self.name, instance).keys() - self._params_of(policy, instance).keys()
            params = {name: value for name, value in params.items() if name not in others}
        options: dict[str, Any] = {"variant": self.variant, "base": self.base}
        shared = self.at(constants)._params_of(self.name, instance, **options) if self.theorem and params else {}
        options |= {"base": base, "under_test": applied, "used_elsewhere": {*shared, *constants}}
        return build_player(policy, instance, params={**params, **constants}, **options)

    def constants_taken_by(self, policy: Any, instance: Instance) -> dict[str, float]:
        """Any other may be written into its code, at the default."""
        if not self.constants:
            return {}
        # A built-in policy refuses a parameter that it has no use for.
        offered = {} if isinstance(policy, str) and policy in BUILT_IN else self.constants
        taken = self.tested_player(policy, instance, offered).parameters_taken(self.constants, instance)
        return {name: value for name, value in self.constants.items() if name in taken}

    def _params_of(self, policy: Any, instance: Instance, **options: Any) -> dict[str, Any]:
        """Those of `params` that this policy has a use for."""
        names = set(self.params)
        if is_index_policy(policy):
            names = {str(symbol) for symbol in read_index(policy).free_symbols}
        elif names and isinstance(policy, str) and policy in BUILT_IN:
            # An instance may be in range only with the free ones.
            free = references.theorem(policy).free if policy in CATALOGUE else ()
            given = {name: value for name, value in self.params.items() if name in free}
            names = set(learner_of(build_player(policy, instance, **options, params=given).policy).setting.params)
        elif names:
            player = build_player(policy, instance, params=self.params, used_elsewhere=names)
            names -= player.use_of(names, instance).unread
        return {name: value for name, value in self.params.items() if name in names}

    @cached_property
    def index(self) -> sympy.Expr | None:
        """With a theorem's definitions written out. None unless it is an index policy."""
        if theorem := self.theorem:
            return None if theorem.index is None else theorem.expand(theorem.index)
        if self.is_built_in:
            return BUILT_IN[self.name].formula
        return None if self.is_class else read_index(self.name)

    @cached_property
    def identity(self) -> Any:
        """Equal for two that play alike."""
        theorem = self.theorem
        tuning = theorem and (theorem.default_mean_known, *((name, theorem.expand(name)) for name in theorem.tuning))
        return self.index, self.is_built_in and BUILT_IN[self.name], tuning
