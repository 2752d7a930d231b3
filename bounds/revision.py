"""A theorem with one of its formulas replaced by the user's: a conjectured bound, or another base's regret."""

from dataclasses import replace
from typing import Any

import sympy

from .errors import InputError, unknown_name
from .formula import parse_value
from .formula.symbolic import to_sympy_within_limits
from .instance.values import is_sequence
from .model import Claim, Theorem, expression
from .operators import BestValue
from .symbols import Delta, R, mu, t


def known_names(theorem: Theorem, *variables: sympy.Symbol) -> dict[str, Any]:
    """What each name in a formula about this theorem stands for."""
    given = [symbol.name for symbol in theorem.game.all_symbols]
    given += ["alpha"] if theorem.budget else []
    given += ["i_star", *(name for name in ("alpha", "sigma") if theorem.rests_on(name))]
    heads = [*map(sympy.Symbol, given), *variables, *theorem.definitions, *theorem.tuning]
    names = {head.name: head if head.is_Symbol else head.func for head in heads}
    return names | {"mu": mu, "Delta": Delta, "mu_0": mu[0], "mu0": mu[0], "Delta_0": Delta[0], "Delta0": Delta[0]}


def read_formula(formula: Any, theorem: Theorem, *variables: sympy.Symbol) -> sympy.Expr:
    """Text in the grammar of formulas, a number or a sympy expression, in the theorem's symbols."""
    names = known_names(theorem, *variables)
    parsed = to_sympy_within_limits(parse_value(formula), names) if isinstance(formula, str) else expression(formula)
    if not isinstance(parsed, sympy.Expr):
        raise InputError(f"{formula} is not a number for each instance; write mu[0] or Delta[i] for one arm's value.")
    for symbol in parsed.free_symbols:
        if isinstance(symbol, sympy.Symbol) and symbol.name not in names:
            raise unknown_name(
                f"symbol of {theorem.name}", symbol.name, [n for n in names if n[-1] != "0" or n[0] in "tB"]
            )
    without_ends = parsed.replace(lambda part: isinstance(part, BestValue), lambda part: part.func(part.args[0], 0, 1))
    if without_ends.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I):
        raise InputError(
            f"{formula} has no finite value; look for a division by 0, or a root or logarithm out of range."
        )
    return parsed


def with_bound(theorem: Theorem, claim: Claim, formula: Any, *constants: sympy.Symbol) -> Claim:
    if claim.bound is None:
        bounded = ", ".join(other.name for other in theorem.claims if other.bound is not None)
        raise InputError(f"The claim {claim.name!r} has no bound for --bound to replace; name one that has: {bounded}.")
    bound = read_formula(formula, theorem, *claim.quantity.bound_varies_with, *constants)
    return replace(claim, bound=bound, bound_at_any_tuning=None)


def with_base_regret(theorem: Theorem, formula: Any) -> Theorem:
    if not (theorem.base and theorem.base.is_any):
        raise InputError(f"--base-regret is given, but {theorem.name} takes none; use the theorem safe-play.")
    regret = read_formula(formula, theorem, t)
    if regret.has(R) or any(symbol.name == "t_0" for symbol in regret.atoms(sympy.Symbol)):
        raise InputError(f"The base's regret is {formula}, but cannot rest on R or t_0; write it in t, K and delta.")
    # The theorem is about any admissible R, so its source still holds.
    return replace(theorem, definitions={**theorem.definitions, R(t): regret}, origin=None)


def chosen_claims(theorem: Theorem, names: Any, bound: Any, *constants: sympy.Symbol) -> list[Claim]:
    """The claims named, or all. A `bound` applies to the one named, or else to `regret` or the only bounded claim."""
    wanted = list(dict.fromkeys(map(str, names))) if is_sequence(names) else [] if names is None else [names]
    claims = [theorem.claim(name) for name in wanted] or list(theorem.claims)
    if bound is None:
        return claims
    if not wanted:
        bounded = [claim for claim in claims if claim.bound is not None]
        claims = [claim for claim in bounded if claim.name == "regret"] or bounded or claims[:1]
    if len(claims) > 1:
        raise InputError(f"--bound replaces one bound; choose with --claim from {', '.join(c.name for c in claims)}.")
    return [with_bound(theorem, claims[0], bound, *constants)]
