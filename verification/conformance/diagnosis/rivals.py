"""The rules that a refuted policy may be playing instead: the game's other policies, and the reference with a slip."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from operator import methodcaller
from typing import Any

import numpy as np
import sympy
from sympy import Rational, floor, log, sqrt

from ....algorithms.engine.stopping import RECOMMENDATION
from ....algorithms.engine.threads import Watchdog
from ....algorithms.players import build_player
from ....algorithms.policies import BUILT_IN
from ....algorithms.policies.base import CompiledPolicy
from ....algorithms.policies.safe_play import SafePlay
from ....algorithms.policies.thompson import Thompson
from ....bounds.catalogue import CATALOGUE
from ....bounds.catalogue.safe_play import DEFAULT_BASE
from ....bounds.errors import InputError
from ....bounds.expressions import expand_definitions
from ....bounds.instantiation import InstantiatedTheorem
from ....bounds.model import Theorem
from ....bounds.statement import formula_text
from ....bounds.symbols import delta, mean, n, pulls, sigma, t
from ..events import frequency_deviation
from ..probe_runs import windows
from ..reference import Reference
from ..reference_monitor import ReferenceMonitor
from .index_rules import LAST_PULL, IndexRule
from .posteriors import NEARBY_POSTERIORS, PosteriorSampler
from .transcripts import Transcript

Slips = list[tuple[str, dict[Any, Any]]]
"""Each in words, and as a substitution."""

_CLEAR_EVIDENCE = np.log(100)
_FACTORS = (2, Rational(1, 2), sqrt(2), sqrt(Rational(1, 2)))
_USUAL_RATES = {
    "epsilon-greedy": ("epsilon", (0.1, 0.05, 0.2, 0.01, 0.15, 0.25, 0.3, 0.5, 0.9, 0)),
    "exp3-auer": ("gamma", (0.1, 0.05, 0.2, 0.01, 0.3, 0.5)),
}
_SLIPS: Slips = [
    ("with t + 1 in place of the round t", {t: t + 1}),
    ("with t - 1 in place of the round t", {t: t - 1}),
    ("with the round t in place of the horizon n", {n: t}),
    ("with the horizon n in place of the round t", {t: n}),
    ("with 1 - delta in place of delta", {delta: 1 - delta}),
    ("with the variance in place of sigma", {sigma: sigma**2}),
    ("with sigma left out", {sigma: sympy.S.One}),
]
_SLIPS_IN_AN_INDEX: Slips = [
    *(("with a stale index, worked out only when its arm is played", {t: LAST_PULL + lag}) for lag in (1, 0)),
    ("with the round and the arm's pulls swapped", {t: pulls, pulls: t}),
    ("with the round and the arm's pulls swapped", {t: pulls + 1, pulls: t - 1}),
    ("with each arm's total in place of its average", {mean: mean * pulls}),
    ("with averages over one pull too many", {mean: mean * pulls / (pulls + 1)}),
    ("with averages rounded down, as by integer division", {mean: floor(mean)}),
]


@dataclass(frozen=True)
class Rival:
    """A reference with a `change`, in words. Its `rule` is an index, or makes its policy for a transcript."""

    reference: Reference
    rule: IndexRule | Callable[[Transcript], CompiledPolicy]
    change: str | None = None
    reads_losses: bool = False

    @classmethod
    def of(cls, reference: Reference) -> "Rival":
        if reference.index is not None:
            return cls(reference, IndexRule(reference, reference.index))
        return cls(reference, partial(_policy_of, reference))

    def agreement(self, transcript: Transcript, watch: Watchdog) -> int | None:
        """The choices that were compared, or None if they differ. InputError if it cannot play these runs."""
        if self.reads_losses:
            transcript = replace(transcript, rewards=1 - transcript.rewards)
        if isinstance(self.rule, IndexRule):
            return transcript.arms.size if self.rule.leaders(transcript)[transcript.is_played].all() else None
        policy, last_rounds = self.rule(transcript), windows(transcript.probe)
        if isinstance(policy, Thompson) and not np.isin(transcript.rewards, (0, 1)).all():
            raise InputError("The state of thompson follows from the history only if each reward is 0 or 1.")
        records = transcript.replay(ReferenceMonitor(policy, last_rounds), last_rounds[-1:], watch)
        evidence = frequency_deviation(records["counts"][0].sum(axis=-1), last_rounds).log_evidence
        return None if records["witness round"].any() or evidence >= _CLEAR_EVIDENCE else int(records["judged"].sum())


def _policy_of(reference: Reference, transcript: Transcript) -> CompiledPolicy:
    return reference.at(transcript.probe.constants).player(transcript.probe.instance).policy


def rivals(reference: Reference, transcripts: Iterable[Transcript]) -> Iterator[Rival]:
    """The likeliest first: a policy that has a name comes before a slip that comes to the same."""
    others = _other_policies(reference)
    kin = [other for other in others if _kind(other) is _kind(reference) or other.index is not None]
    yield Rival.of(Reference("equal-split"))
    yield from map(Rival.of, [*kin, *_at_usual_rates(reference)])
    if not reference.is_class:
        yield from _retuned(reference) if reference.index is None else _with_other_indices(reference)
        yield replace(Rival.of(reference), change="if rewards were losses", reads_losses=True)
    for each in (reference, *others):
        yield from _with_fitted_scale(each, transcripts)
    for other in (other for other in others if other not in kin):
        yield from map(Rival.of, [other, *_at_usual_rates(other)])


def _kind(reference: Reference) -> type[CompiledPolicy] | None:
    return BUILT_IN[reference.name] if reference.is_built_in else None


def _other_policies(reference: Reference) -> list[Reference]:
    """Its other variants, and then the policies of its kind or of its game. No two play alike."""
    game, has_budget = reference.reading.game, reference.reading.conservative
    distinct = {reference.identity: reference}
    for other in sorted(_built_in_references(), key=lambda other: other.name != reference.name):
        if _kind(other) is _kind(reference) or (
            other.reading.game == game and has_budget >= other.reading.conservative
        ):
            distinct.setdefault(other.identity, replace(other, params=reference.params))
    return [*_around_other_bases(reference), *list(distinct.values())[1:]]


def _around_other_bases(reference: Reference) -> list[Reference]:
    if _kind(reference) is not SafePlay:
        return []
    base = Reference(reference.base or DEFAULT_BASE)
    names = dict.fromkeys(other.name for other in _other_policies(base) if _kind(other) is _kind(base))
    return [replace(reference, base=name) for name in names if name != base.name]


@cache
def _built_in_references() -> list[Reference]:
    names = [name for name, kind in BUILT_IN.items() if RECOMMENDATION not in kind.exposes and name != "equal-split"]
    return [Reference(name, variant) for name in names for variant in CATALOGUE.get(name, [None])]


def _at_usual_rates(reference: Reference) -> list[Reference]:
    """Libraries take a constant rate, and their users type a round one."""
    name, rates = _USUAL_RATES.get(reference.name, ("", ())) if reference.is_built_in else ("", ())
    return [replace(reference, params={name: rate}) for rate in rates]


def _with_slips(formula: sympy.Basic, slips: Slips) -> Iterator[tuple[str, sympy.Basic]]:
    """Each slip that changes the formula, in words, and what it makes of it."""
    changes: list[tuple[str, Callable[[sympy.Basic], sympy.Basic]]]
    changes = [(f"with logarithms to base {base}", partial(_to_base, base)) for base in (2, 10)]
    changes += [(change, methodcaller("xreplace", swaps)) for change, swaps in slips]
    for change, slip in changes:
        # sympy refuses a comparison in which a slip has left no real number, as log(n - n) does.
        with suppress(TypeError, ValueError):
            if (changed := sympy.sympify(slip(formula))) != formula and not changed.has(sympy.zoo, sympy.nan):
                yield change, changed


def _to_base(base: int, formula: sympy.Basic) -> sympy.Basic:
    return formula.replace(log, lambda argument: log(argument) / log(base))


def _with_other_indices(reference: Reference) -> Iterator[Rival]:
    for change, formula in _with_slips(reference.index, [*_SLIPS_IN_AN_INDEX, *_SLIPS]):
        yield Rival(reference, IndexRule(reference, formula), change)


def _with_fitted_scale(reference: Reference, transcripts: Iterable[Transcript]) -> Iterator[Rival]:
    if reference.index is None:
        return
    rule, factor = IndexRule(reference, reference.index), None
    with suppress(InputError):
        factor = rule.fitted_scale(transcripts)
    if factor == 0:
        yield Rival(reference, rule.scaled(factor), "with no bonus, so that it always plays the best average")
    elif factor not in (None, 1):
        size = f"{float(factor):.6g}" if factor.is_Rational else f"sqrt({float(factor**2):.6g})"
        yield Rival(reference, rule.scaled(factor), f"with {size} times the bonus that it adds to an arm's average")


def _retuned(reference: Reference) -> Iterator[Rival]:
    kind, theorem = _kind(reference), reference.theorem
    for change, posterior in NEARBY_POSTERIORS.get(reference.name, {}).items():
        yield Rival(reference, partial(PosteriorSampler, posterior), f"with {change}")
    if not (kind and theorem):
        return
    given = {
        symbol: sympy.Float(reference.params[symbol.name])
        for symbol in theorem.tuning
        if symbol.name in reference.params
    }
    # A constant stays a symbol, since each probe has its own value.
    drawn = {symbol: _drawn(symbol.name) for symbol in theorem.tuning if symbol.name in reference.constants}
    tuning = {**theorem.tuning, **given, **drawn}
    written_out = expand_definitions(sympy.Tuple(*tuning), {**theorem.definitions, **tuning})
    changed = {change: dict(zip(tuning, bodies, strict=True)) for change, bodies in _with_slips(written_out, _SLIPS)}
    for symbol, factor in product((symbol for symbol in tuning if symbol.name in kind.tunings), _FACTORS):
        change = f"with {formula_text(factor * symbol)} in place of {symbol}"
        changed[change] = {**tuning, symbol: factor * tuning[symbol]}
    bodies = dict(zip(tuning, written_out, strict=True))
    for symbol, value in drawn.items():
        following = [head.name for head, body in bodies.items() if head != symbol and body.has(value)]
        for slip in theorem.tuning[symbol], 1 / symbol, symbol**2, sqrt(symbol):
            change, slipped = f"with {formula_text(slip)} in place of {symbol}", {symbol: slip.xreplace(drawn)}
            changed[change] = tuning | slipped
            if following and symbol.name in kind.tunings:
                changed[f"{change}, except in {' and '.join(following)}"] = bodies | slipped
    for change, other in changed.items():
        yield Rival(reference, partial(_tuned_by, reference, theorem, other), change)


def _drawn(name: str) -> sympy.Symbol:
    return sympy.Symbol(f"drawn_{name}", positive=True)


def _tuned_by(reference: Reference, theorem: Theorem, tuning: dict[Any, Any], transcript: Transcript) -> CompiledPolicy:
    instance, constants = transcript.probe.instance, {**reference.constants, **transcript.probe.constants}
    values = {_drawn(name): sympy.Float(value) for name, value in constants.items()}
    theorem = replace(theorem, tuning={symbol: body.xreplace(values) for symbol, body in tuning.items()})
    under_test = InstantiatedTheorem(theorem, instance, covered=False)
    options: dict[str, Any] = {"variant": reference.variant, "params": reference.at(constants).params}
    return build_player(reference.name, instance, under_test=under_test, **options).policy
