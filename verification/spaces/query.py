"""What a user has fixed about a theorem's instances, and whether an instance meets its assumptions."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from ...algorithms.players import read_params, reading_under
from ...bounds import references
from ...bounds.errors import InputError
from ...bounds.frozen import snapshot
from ...bounds.instance.instance import Instance
from ...bounds.instance.options import SOURCES
from ...bounds.instance.values import Floats
from ...bounds.instantiation import InstantiatedTheorem
from ...bounds.model import Claim, Theorem
from ...bounds.revision import with_base_regret
from ...bounds.vacuity import is_vacuous
from ..checks.registry import check_for, claims_to_test
from ..instances import instance_from, with_data_read
from .arm_conditions import admissible_means
from .registry import declared_parts, space_of, tuning_parts

_NOT_OF_THE_INSTANCE = ("variant", "claim", "bound", "policy", "params", "base", "base_regret", "seed")


class TheoremQuery:
    """A theorem's claims, with the space of instances that the user's keywords leave open.

    `asked` holds the keywords of `verify` that say what is tested, and `fixed` those that describe the instance.
    """

    def __init__(self, theorem: str | Theorem, given: Mapping[str, Any]) -> None:
        given = {name: snapshot(value) for name, value in given.items() if value is not None}
        self.named = theorem
        self.asked = {name: value for name, value in given.items() if name in _NOT_OF_THE_INSTANCE}
        self.theorem = references.theorem(theorem, given.get("variant"))
        of_instance = {name: value for name, value in given.items() if name not in self.asked}
        self.fixed = with_data_read(of_instance, self.theorem.game.least_arms)
        if "base_regret" in given:
            self.theorem = with_base_regret(self.theorem, given["base_regret"])
        self.claims = claims_to_test(self.theorem, given.get("claim"), given.get("bound"))
        self.params, self._reading = read_params(given.get("params")), reading_under(self.theorem, given.get("policy"))
        self.usual = self._resolved(self.fixed)
        declared = [*declared_parts(self.theorem, self.claims), *tuning_parts(self.theorem)]
        self.space = space_of(self._reading, declared, self.fixed, self.usual, self.params)
        if any(each.is_on_each_arm for each in self.theorem.assumptions) and not self.fixed.keys() & set(SOURCES):
            self.space.move_means = self._admissible_means

    @property
    def parts(self) -> list[Claim]:
        """The claims, with a joint claim taken apart."""
        return list(dict.fromkeys(part for claim in self.claims for part in claim.parts))

    @property
    def tests_another_policy(self) -> bool:
        """Than the one that the theorem is about."""
        return "base" in self.asked or self.asked.get("policy") not in (None, self.theorem.policy_played)

    def for_its_own_policy(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """These keywords of `verify`, without the user's policy and the parameters that only it has."""
        tuned = {symbol.name for symbol in self.theorem.tuning}
        params = {name: value for name, value in read_params(keywords.get("params")).items() if name in tuned}
        return {**keywords, "policy": None, "base": None, "base_regret": None, "params": params}

    def claim(self, name: str) -> Claim:
        return next(claim for claim in self.claims if claim.name == name)

    def revised(self, claim: str, bound: Any) -> "TheoremQuery":
        """The same space, with another bound."""
        query = copy(self)
        query.asked = {**self.asked, "claim": claim, "bound": bound}
        query.claims = claims_to_test(self.theorem, claim, bound)
        return query

    def _admissible_means(self, options: Mapping[str, Any]) -> Floats | None:
        try:
            applied = InstantiatedTheorem(self.theorem, self._resolved(options), self.params)
            return admissible_means(applied, keeps_arm_0="default_mean" in options)
        except InputError:
            # `applied` refuses the instance, with the reason.
            return None

    def _resolved(self, options: Mapping[str, Any]) -> Instance:
        return instance_from(options, self._reading)

    def applied(self, options: Mapping[str, Any]) -> InstantiatedTheorem:
        """The theorem on this instance. It raises InputError where `verify` would refuse the instance."""
        instance = {name: value for name, value in options.items() if name != "params"}
        applied = InstantiatedTheorem(self.theorem, self._resolved(instance), options.get("params", self.params))
        applied.check_assumptions()
        for claim in self.parts:
            if claim.quantity.on_hard_family:
                applied.hard_family()
            else:
                check_for(claim, applied)
        return applied

    def open_claims(self, applied: InstantiatedTheorem) -> frozenset[str]:
        """Those that could fail on this instance."""
        parts = {part for part in self.parts if not is_vacuous(applied, part)}
        return frozenset(claim.name for claim in self.claims if parts.intersection(claim.parts))
