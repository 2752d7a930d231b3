"""A theorem applied to an instance: its assumptions checked, its symbols given values, its policy tuned."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from .errors import AssumptionError, InputError, unknown_name
from .evaluate import Scope
from .expressions import names_behind
from .formula import canonical_name
from .instance.instance import Instance
from .instance.noise import Finite
from .instance.options import FALLBACKS, SOURCES, Reading, resolve
from .instance.rewards import Adaptive
from .instance.values import Floats, assignments, real
from .model import Assumption, Claim, Game, Theorem
from .operators import LastRound
from .reward_classes import REWARD_CLASSES, arm_text
from .schedule import Schedule
from .statement import formula_text, number_text
from .symbols import MEANINGS, Delta, i, mean, n_c, pulls, s, t, variance

_ANY_REWARDS = Adaptive("any, with rewards in [0, 1]")


def reading_of(theorem: Theorem) -> Reading:
    rewards = theorem.reward_class
    of_rewards = rewards.default_noise, theorem.has_constant_default, rewards.in_unit_range
    return Reading(theorem.game, theorem.conservative, theorem.default_instance, *of_rewards)


class InstantiatedTheorem:
    """A theorem on an instance. `params` change the tuning: only as far as the theorem covers, if `covered`."""

    def __init__(
        self, theorem: Theorem, instance: Instance, params: Mapping[str, Any] | None = None, covered: bool = True
    ) -> None:
        self.theorem, self.instance = theorem, instance
        self.keeps_budget, self.knows_default = theorem.budget is not None, theorem.knows_default
        self.scope = Scope(symbol_values(instance), theorem.equations)
        for name in (head.name for head in self.scope.definitions if head.name in self.scope.values):
            raise InputError(
                f"{theorem.name} gives {name} a value, but {name} is the instance's: {MEANINGS[name]}. "
                f"Give yours another name, such as Symbol('{name}_1')."
            )
        tuned = {symbol.name: symbol for symbol in theorem.tuning}
        self.changed = {name: real(name, value) for name, value in (params or {}).items() if name in tuned}
        for name, value in self.changed.items():
            if covered and name not in theorem.free and not self._is_tuned_to(tuned[name], value):
                raise AssumptionError(
                    f"{name} is {number_text(value)}, but {theorem.name} covers only {name} = "
                    f"{formula_text(theorem.tuning[tuned[name]])}; drop that --param, or try it with `simulate`."
                )
        self.scope = Scope(
            {**self.scope.values, **self.changed},
            {**self.scope.definitions, **{tuned[name]: sympy.Float(value) for name, value in self.changed.items()}},
        )

    def _is_tuned_to(self, symbol: sympy.Symbol, value: float) -> bool:
        return not self._counts_in(symbol) and math.isclose(self.scope(symbol), value, rel_tol=1e-12)

    def _counts_in(self, formula: sympy.Expr) -> set[sympy.Symbol]:
        of_arm = () if self.theorem.index is None else (mean, pulls, variance, i)
        return {s, t, n_c, *of_arm} & set(self.scope.expand(formula).free_symbols)

    def on(self, instance: Instance) -> "InstantiatedTheorem":
        return InstantiatedTheorem(self.theorem, instance, self.changed, covered=False)

    def at_horizon(self, horizon: int) -> "InstantiatedTheorem":
        """Only the symbols move: the instance's rewards stay as they were laid out."""
        return self.on(replace(self.instance, horizon=horizon))

    def bound(self, claim: Claim) -> sympy.Expr:
        retuned = claim.bound_at_any_tuning is not None and self.changed.keys() & set(self.theorem.free)
        return claim.bound_at_any_tuning if retuned else claim.bound

    def bound_value(self, claim: Claim) -> float | None:
        """None where the claim has no bound, or a curve for one."""
        return None if claim.bound is None or claim.quantity.bound_varies_with else float(self.value(self.bound(claim)))

    def as_tested(self) -> Theorem:
        """The statement under these `params`: they stand in the tuning, and each claim has the bound that is tested."""
        if not self.changed:
            return self.theorem
        tuning = {head: self.scope.definitions[head] for head in self.theorem.tuning}
        claims = [replace(claim, bound=self.bound(claim)) for claim in self.theorem.claims]
        return replace(self.theorem, tuning=tuning, claims=claims, origin=None)

    def value(self, formula: sympy.Expr) -> Any:
        """A finite number, or an array of them where the scope holds arrays."""
        value = self.scope(formula)
        if not np.isfinite(value).all():
            raise InputError(
                f"{formula_text(formula)} has no finite value at {self.echo(formula) or 'this instance'}; "
                "look for a division by 0, or a root or logarithm out of range."
            )
        return value if np.ndim(value) else float(value)

    def tuning(self) -> dict[str, Any]:
        """Each tuned parameter: a number, one number for each context, or a function of the round or the pulls."""
        parameters: dict[str, Any] = {}
        for symbol in self.theorem.tuning:
            counts = self._counts_in(symbol)
            if counts - {s, t, n_c}:
                # It is part of the index, and is played as such.
                continue
            if len(counts) > 1:
                raise InputError(f"The tuning {symbol} varies with {counts}, but may vary with only one of them.")
            if counts == {n_c} and self.instance.contexts:
                rounds = self.instance.contexts.rounds_in_each(self.instance.horizon)
                parameters[symbol.name] = self.scope.with_values(n_c=np.maximum(1, rounds))(symbol)
            elif counts:
                parameters[symbol.name] = Schedule(symbol, count=counts.pop(), scope=self.scope)
            else:
                parameters[symbol.name] = float(self.scope(symbol))
        return parameters

    def symbols(self, *formulas: sympy.Basic) -> dict[str, Any]:
        """The value of each plain symbol that the formulas rest on, through their definitions too."""
        names = names_behind(formulas, self.scope.definitions)
        found = {name: value for name, value in self.scope.values.items() if name in names}
        for head, body in self.scope.definitions.items():
            if head.name in names - found.keys() and head.is_Symbol and not self._counts_in(head):
                exact = isinstance(body, LastRound) and not np.ndim(self.scope(head))
                found[head.name] = self.scope.last_round(body.args[0]) if exact else self.scope(head)
        order = [*MEANINGS, *(head.name for head in self.scope.definitions)]
        return {name: found[name] for name in order if name in found}

    def echo(self, *formulas: sympy.Basic) -> str:
        return ", ".join(f"{name} = {number_text(value)}" for name, value in self.symbols(*formulas).items())

    def instance_text(self, claims: Sequence[Claim] = ()) -> str:
        return self.instance.text(with_delta=self.theorem.rests_on("delta", claims))

    def notes_on_idle_options(self, claims: Sequence[Claim]) -> list[str]:
        """For alpha, delta and sigma, where one is moved from its default though nothing here depends on it."""
        theorem, options = self.theorem, self.instance.options
        matters = {
            "alpha": theorem.conservative or options.get("adversary") == "drain-budget",
            "delta": False,
            "sigma": theorem.game.is_stochastic or isinstance(options.get("noise"), Finite),
        }
        usual = {**FALLBACKS, **theorem.default_instance}
        return [
            f"--{name} plays no part here: neither {theorem.name}'s tuning nor its claims depend on it."
            for name, does in matters.items()
            if not does and name in options and np.any(options[name] != usual.get(name))
            if not theorem.rests_on(name, claims)
        ]

    def meets_assumptions(self) -> bool:
        return all(np.all(self.scope(assumption.on_instance)) for assumption in self.theorem.assumptions)

    def check_assumptions(self, only_to_run: bool = False) -> None:
        if self.theorem.budget and (missing := self.theorem.budget.lack(self.instance)):
            raise AssumptionError(f"{self.theorem.name} keeps a budget, and needs {missing}; give it.")
        if not only_to_run and (broken := self._unmet_hypothesis()):
            raise AssumptionError(f"{self.theorem.name} assumes {broken}")
        for assumption in self.theorem.assumptions:
            if (assumption.needed_to_run or not only_to_run) and not np.all(self.scope(assumption.on_instance)):
                raise AssumptionError(f"{self.theorem.name} assumes {self._failure(assumption)}. {assumption.remedy}")

    def _failure(self, assumption: Assumption) -> str:
        condition, stated = assumption.condition, formula_text(assumption.condition)
        if not assumption.is_on_each_arm:
            return f"{stated}, which fails at {self._echo_with_entries(condition)}"
        arm = next(arm for arm in range(self.instance.arms) if not np.all(self.scope.with_values(i=arm)(condition)))
        values = self._echo_with_entries(sympy.Tuple(*condition.free_symbols - {i}).subs(i, arm))
        return f"{stated} for every arm i, which fails for {arm_text(self.instance, arm)}, at {values}"

    def _echo_with_entries(self, condition: sympy.Basic) -> str:
        entries = sorted((each for each in condition.atoms(sympy.Indexed) if each.indices[0].is_Integer), key=str)
        values = {str(entry): self.scope(entry) for entry in entries}
        values |= {name: value for name, value in self.symbols(condition).items() if not (entries and np.ndim(value))}
        # Numbers that differ must not read the same.
        digits = 6 if len({*map(number_text, values.values())}) == len({*map(str, values.values())}) else 15
        return ", ".join(f"{name} = {number_text(value, digits)}" for name, value in values.items())

    def _unmet_hypothesis(self) -> str | None:
        theorem, instance = self.theorem, self.instance
        stated, played = theorem.game, Game(instance.game)
        if played != stated and played.keywords:
            return f"no {played.keywords[0].name}; drop {played.keywords[0].flag}."
        if played != stated and stated.keywords:
            return f"{stated.keywords[0].name}; give {stated.keywords[0].flag}."
        violations = (hypothesis.violation(instance) for hypothesis in theorem.reward_hypotheses)
        return next(filter(None, violations), None) or stated.unmet_hypothesis(instance)

    def hard_family(self) -> list[Instance]:
        """The instances on which its lower bound is tested."""
        family = self.theorem.hard_family
        means = family.means(self, self.theorem.name)
        if broken := REWARD_CLASSES[family.rewards].violation(self.instance):
            raise AssumptionError(f"The hard family of {self.theorem.name} has {broken}")
        return [resolve({**self.instance.options, "means": row}, reading_of(self.theorem)) for row in means]


def _gaps(means: Floats) -> Floats:
    """Between the decimals as typed, so that a small gap keeps its digits."""
    gaps, is_decimal = means.max() - means, means == means.round(15)
    exact: Floats = np.where(is_decimal & is_decimal[means.argmax()], gaps.round(15), gaps)
    return exact


def values_of_means(means: Floats) -> dict[str, Any]:
    return {"mu": means, "Delta": _gaps(means), "i_star": int(means.argmax())}


def symbol_values(instance: Instance) -> dict[str, Any]:
    values: dict[str, Any] = {"alpha": instance.alpha, "sigma": instance.sigma}
    values |= {symbol.name: symbol.value(instance) for symbol in Game(instance.game).all_symbols}
    if instance.means is not None:
        values |= values_of_means(instance.means)
    elif instance.default_mean is not None:
        values["mu"] = np.array([instance.default_mean])
    return {name: value for name, value in values.items() if value is not None}


def apply_to_any_rewards(theorem: Theorem, instance: Mapping[str, Any], params: Any = None) -> InstantiatedTheorem:
    """The checked application. An adversarial bound that is given no rewards is about all of them."""
    applied = on_any_rewards(theorem, instance, params)
    applied.check_assumptions()
    return applied


def on_any_rewards(theorem: Theorem, instance: Mapping[str, Any], params: Any) -> InstantiatedTheorem:
    given = {name: value for name, value in instance.items() if value is not None}
    bounds = [claim.bound for claim in theorem.claims if claim.bound is not None]
    needs_means = theorem.game.is_stochastic or any(formula.has(sympy.Sum, Delta) for formula in bounds)
    if not needs_means and not given.keys() & {*SOURCES, "noise"}:
        given["adversary"] = _ANY_REWARDS
    changes = {canonical_name(str(name)): value for name, value in assignments("--param", params).items()}
    tuned = [symbol.name for symbol in theorem.tuning]
    for name in changes.keys() - tuned:
        raise unknown_name(f"parameter of {theorem.name}", name, tuned)
    return InstantiatedTheorem(theorem, resolve(given, reading_of(theorem)), changes)
