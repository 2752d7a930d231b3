"""The value of a formula. It walks the expression, and applies the operations of `sympy_arithmetic`."""

import math
import pickle
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from . import arithmetic
from .arithmetic import Rounded
from .best_value_search import search_grids
from .cancellation import lost_digits, with_more_digits
from .errors import InputError, unknown_name
from .expressions import expand_definitions, is_condition
from .last_round import ILL_FORMED_REGRET, last_round_below
from .operators import BestValue, ExtremumOver, LastRound, MaxOver, kl
from .ranges import Range
from .sympy_arithmetic import (
    INFINITE,
    ONE,
    OPERATIONS,
    UNDEFINED,
    ZERO,
    apply,
    as_number,
    as_whole,
    choice,
    folded,
    less,
    negative,
    product,
)
from .wording import listed

MOST_SUMMANDS = 20_000_000
_MOST_SUMMANDS_IN_ALL = 10 * MOST_SUMMANDS
_MOST_SUMS = 100_000
_SUMMANDS_AT_ONCE = 2**15
_LISTS = ("mu", "Delta")
_COUNTS = ("t", "s", "n_c")
"""The symbols that a tuning may vary with."""
_SEARCH_PRECISION = 1e-6
_MAY_CANCEL = (sympy.Add, sympy.log, sympy.Pow, kl)

Local = Mapping[str, Any]
"""The values of the indices and arguments that a part of a formula lies within."""


class NoValueError(InputError):
    """Of a sum or of t_0 at one point. Among many points it becomes NaN."""


class Scope:
    """Values for symbols, by name, and definitions for the rest. What is undefined evaluates to NaN or infinity."""

    def __init__(self, values: Mapping[str, Any], definitions: Mapping[sympy.Expr, sympy.Expr]) -> None:
        self.values = dict(values)
        self.definitions = dict(definitions)
        self._bodies = {head.name: (head, body) for head, body in definitions.items()}
        self._known: dict[str, Any] = {}
        self._remembered: dict[Any, Rounded] = {}
        """What is slow to work out and holds under `with_values` too: the lists, sums and best values."""

    def with_values(self, **values: Any) -> "Scope":
        """mu and Delta cannot be changed."""
        scope = type(self)({**self.values, **values}, {})
        scope.definitions, scope._bodies, scope._remembered = self.definitions, self._bodies, self._remembered
        return scope

    def expand(self, formula: sympy.Expr) -> sympy.Expr:
        return _expanded(formula, tuple(self.definitions.items()))

    def __call__(self, formula: sympy.Basic) -> Any:
        """A condition that has no value does not hold."""
        value = np.asarray(self.evaluate(formula)[0])[()]
        return value == 1 if is_condition(formula) else value + 0.0

    def evaluate(self, formula: sympy.Basic) -> Any:
        """The value with its rounding error or, if it rests on a range or a count, one of that kind."""
        with np.errstate(all="ignore"):
            return self._value(formula, {})

    def _value(self, node: sympy.Basic, local: Local) -> Any:
        if node.is_Symbol:
            if node.name in local:
                return local[node.name]
            if local and node.name in self._bodies and node.name not in self.values:
                head, body = self._bodies[node.name]
                if head.is_Symbol and (counts := self._counts_for(node, local)):
                    return self._value(body, counts)
            return self._lookup(node.name)
        if not node.args:
            return _constant(node)
        if (operation := OPERATIONS.get(type(node))) or node.is_Pow:
            found = (
                operation(*[self._value(each, local) for each in node.args]) if operation else self._power(node, local)
            )
            is_lost = type(node) in _MAY_CANCEL and type(found) is tuple and lost_digits(found).any()
            return self._with_more_digits(node, found, local) if is_lost else found
        if isinstance(node, sympy.Indexed):
            return self._entry(node, local)
        if isinstance(node, AppliedUndef):
            return self._call(node, local)
        if isinstance(node, sympy.Piecewise):
            value: Any = UNDEFINED
            for then, when in reversed(node.args):
                branch = self._value(then, local)
                value = branch if when is sympy.true else choice(self._value(when, local), branch, value)
            return value
        if isinstance(node, sympy.Sum | sympy.Product):
            *inner, limits = node.limits
            body = node.func(node.function, *inner) if inner else node.function
            operation = arithmetic.add if isinstance(node, sympy.Sum) else arithmetic.multiply
            return self._fold(node, operation, partial(self._value, body), limits, local)
        if isinstance(node, ExtremumOver):
            return self._extremum(node, local)
        if isinstance(node, BestValue):
            return self._best_value(node, local)
        if isinstance(node, LastRound):
            return self._last_round(node)
        raise InputError(f"{node} cannot be evaluated; use arithmetic, sqrt, log, exp, abs, min, max, sum and prod.")

    def _with_more_digits(self, node: sympy.Expr, found: Rounded, local: Local) -> Rounded:
        # Written out, a definition could catch an index, or pass over a value that stands in for it.
        can_expand = not local and self._bodies.keys().isdisjoint(self.values)
        return with_more_digits(self.expand(node) if can_expand else node, found, partial(self._value, local=local))

    def _lookup(self, name: str) -> Any:
        if name in self._known:
            return self._known[name]
        if name in self.values:
            if name in _LISTS:
                raise InputError(f"{name} has one value for each arm; write {name}[0], or {name}[i] inside a sum.")
            value = self.values[name]
            self._known[name] = value if hasattr(value, "apply") else arithmetic.typed(np.asarray(value, float)[()])
        elif name in self._bodies and self._bodies[name][0].is_Symbol:
            self._known[name] = self._value(self._bodies[name][1], {})
        else:
            raise unknown_name("symbol with a value here", name, [*self.values, *self._bodies])
        return self._known[name]

    def _power(self, node: sympy.Pow, local: Local) -> Any:
        base, exponent = self._value(node.base, local), node.exp
        if not (exponent.is_Rational and exponent.q <= 2 and 0 < abs(exponent.p) <= 3):
            return apply(arithmetic.power, base, self._value(exponent, local))
        # These are quicker than a power, and vectorise when compiled.
        value = product(*[apply(arithmetic.root, base) if exponent.q == 2 else base] * abs(exponent.p))
        return value if exponent.p > 0 else apply(arithmetic.reciprocal, value)

    def _entry(self, node: sympy.Indexed, local: Local) -> Any:
        name = node.base.name
        if name not in self.values or name not in _LISTS or len(node.indices) != 1:
            raise InputError(f"{node} has no value here; mu[i] and Delta[i] need arms with fixed means.")
        entries, position = self.values[name], self._value(node.indices[0], local)
        if isinstance(position, Range):
            return Range(entries.min(), entries.max())
        index = as_whole(as_number(position, node))
        if not np.all((index >= 0) & (index < len(entries))):
            raise InputError(
                f"{node} reaches an arm that has no such value; here they run from 0 to {len(entries) - 1}."
            )
        if name not in self._remembered:
            means = arithmetic.typed(self.values["mu"])
            gaps, errors = arithmetic.add(arithmetic.typed(means[0].max()), arithmetic.negative(means))
            self._remembered[name] = means if name == "mu" else (entries * (gaps > 0), errors)
        arms = np.asarray(index, dtype=int)
        return tuple(part[arms] for part in self._remembered[name])

    def _call(self, node: AppliedUndef, local: Local) -> Any:
        head, body = self._bodies.get(node.name, (sympy.S.Zero, None))
        if body is None or len(head.args) != len(node.args):
            functions = [str(head) for head in self.definitions if not head.is_Symbol]
            of_the_theorem = f"the theorem's {listed(functions)}, or " if functions else ""
            raise InputError(
                f"There is no function for {node}. Use {of_the_theorem}sqrt, log, exp, min, max and the like, or write "
                "it out, as in sum(1/k for k in 1..n) and prod(k for k in 1..K)."
            )
        arguments = {name.name: self._value(value, local) for name, value in zip(head.args, node.args, strict=True)}
        return self._value(body, {**self._counts_for(body, local), **arguments})

    def _counts_for(self, formula: sympy.Expr, local: Local) -> Local:
        """The indices that reach into a definition: in a sum over t, a tuning that varies with t does so."""
        if not (names := [name for name in _COUNTS if f"index {name}" in local]):
            return {}
        free = {symbol.name for symbol in _free(self.expand(formula), sympy.Symbol)}
        return {key: local[f"index {name}"] for name in names if name in free for key in (name, f"index {name}")}

    def _extremum(self, node: ExtremumOver, local: Local) -> Any:
        """A maximum is minus the least of the negatives."""
        signed: Callable[[Any], Any] = negative if isinstance(node, MaxOver) else lambda value: value
        (limits,), function, condition = node.limits, node.function, node.condition

        def candidate(inner: Local) -> Any:
            return choice(self._value(condition, inner), signed(self._value(function, inner)), INFINITE)

        ends = [self._value(end, local) for end in limits[1:]]
        least = self._fold(node, arithmetic.minimum, candidate, limits, local)
        if any(isinstance(end, Range) or np.ndim(end[0]) for end in ends):
            # The limits move, so that was the whole of this node, worked out at each point.
            return least
        count = self._fold(node, arithmetic.add, partial(self._value, condition), limits, local)
        return choice(less(ZERO, count), signed(least), UNDEFINED)

    def _best_value(self, node: BestValue, local: Local) -> Any:
        given = {**self.values, **local}
        if any(isinstance(each, Range) for each in given.values()):
            return self._between_ends(node, local)
        if (key := (node, pickle.dumps(given))) not in self._remembered:
            self._remembered[key] = self._search(node, local)[0]
        return self._remembered[key]

    def best_choices(self, node: BestValue) -> dict[str, Any]:
        """The values of its variables at which it is taken. They are NaN where it has no value."""
        with np.errstate(all="ignore"):
            return self._search(node, {})[1]

    def _search(self, node: BestValue, local: Local) -> tuple[Rounded, dict[str, Any]]:
        """More digits are slow, so the grids get them only if floats misjudge the point that they choose."""
        search = partial(search_grids, node, local, self._shape(local), self._value)
        best, found = search(_InFloats(self.values, self.definitions)._value)
        value = self._value(node.function, {**local, **{name: (place, 0.0) for name, place in found.items()}})[0]
        is_right = np.isclose(value, best[0], _SEARCH_PRECISION, 0, equal_nan=True).all()
        return (best, found) if is_right else search(self._value)

    def _fold(
        self,
        node: sympy.Expr,
        operation: Callable[..., Rounded],
        term: Callable[[Local], Any],
        limits: Any,
        local: Local,
    ) -> Any:
        """A sum, product or minimum. The term is evaluated on many indices at once, along a new leading axis."""
        index, *ends = limits
        ends = [self._value(end, local) for end in ends]
        if any(isinstance(end, Range) for end in ends):
            return self._between_ends(node, local)
        first, last = (as_whole(as_number(end, node)) for end in ends)
        if not np.ndim(last - first) and not np.isfinite(last - first):
            raise NoValueError(f"A sum from {limits[1]} to {limits[2]} needs two whole numbers as its limits.")
        shape = self._shape(local)
        counts = np.maximum(0, last - first + 1)
        if np.ndim(counts) and counts.size <= _MOST_SUMS and np.nansum(counts) <= _MOST_SUMMANDS_IN_ALL:
            return self._point_by_point(node, local)
        if np.ndim(counts) or counts > MOST_SUMMANDS or counts * math.prod(shape) > _MOST_SUMMANDS_IN_ALL:
            raise InputError(f"The sum over {index} has over {MOST_SUMMANDS:,} terms; write it in closed form.")
        step = max(1, _SUMMANDS_AT_ONCE // max(1, math.prod(shape)))
        total: Any = {arithmetic.add: ZERO, arithmetic.multiply: ONE}.get(operation, INFINITE)
        keys = [index.name, f"index {index.name}"] if index.name in _COUNTS else [index.name]
        for start in range(0, int(counts), step):
            indices = first + np.arange(start, min(start + step, counts)).reshape(-1, *[1] * len(shape))
            terms = term({**local, **dict.fromkeys(keys, (indices, 0.0))})
            part = folded(terms if isinstance(terms, Range) else as_number(terms, node), indices, operation)
            total = apply(operation, total, part)
        return total

    def _shape(self, local: Local) -> tuple[int, ...]:
        given = [*local.values(), *(value for name, value in self.values.items() if name not in _LISTS)]
        parts = (each[0] if type(each) is tuple else getattr(each, "low", each) for each in given)
        return np.broadcast_shapes(*(part.shape for part in parts if isinstance(part, np.ndarray)))

    def _last_round(self, node: LastRound) -> Any:
        varied = {
            name
            for name, value in self.values.items()
            if name not in _LISTS and (hasattr(value, "apply") or np.ndim(value))
        }
        if not varied:
            return np.float64(self.last_round(node.args[0])), 0.0
        rests_on = varied & {*map(str, _free(self.expand(node.args[0].expr), sympy.Symbol))}
        if not rests_on and (last := last_round_below(_value_at, *self._in_decimals(node.args[0]), None)):
            return np.float64(last), 0.0
        if any(isinstance(self.values[name], Range) for name in varied):
            return self._between_ends(node, {})
        for name in varied:
            as_number(self._lookup(name), node)
        return self._point_by_point(node, {})

    def _between_ends(self, node: sympy.Expr, local: Local) -> Range:
        """The range of t_0, of a best value, or of a sum whose limit moves. They are taken to be monotone."""

        def at(end: str) -> Any:
            values = {name: getattr(each, end) for name, each in self.values.items() if isinstance(each, Range)}
            inner = {name: (getattr(each, end), 0.0) for name, each in local.items() if isinstance(each, Range)}
            return self.with_values(**values)._value(node, {**local, **inner})[0]

        return Range.around(at("low"), at("high"))

    def _point_by_point(self, node: sympy.Expr, local: Local) -> Any:
        if any(isinstance(each, Range) for each in (*self.values.values(), *local.values())):
            return self._between_ends(node, local)
        names = [name for name in self.values if name not in _LISTS]
        given = [*(self._lookup(name) for name in names), *local.values()]
        columns = np.broadcast_arrays(*(part for each in given for part in as_number(each, node)))
        found = []
        for point in zip(*(column.flat for column in columns), strict=True):
            if (key := (node, *names, *local, *point)) not in self._remembered:
                pairs = list(zip(point[::2], point[1::2], strict=True))
                scope = self.with_values(**{name: pair[0] for name, pair in zip(names, pairs, strict=False)})
                try:
                    self._remembered[key] = scope._value(node, dict(zip(local, pairs[len(names) :], strict=True)))
                except NoValueError:
                    self._remembered[key] = UNDEFINED
            found.append(self._remembered[key])
        return tuple(np.reshape(part, columns[0].shape) for part in zip(*found, strict=True))

    def last_round(self, function: sympy.Lambda) -> int:
        """The exact value of LastRound(function). Numbers are read as the decimals that they print as."""
        limit = self._in_decimals(function)
        return last_round_below(_value_at, *limit, None) or last_round_below(_value_at, *limit, int(self.values["n"]))

    def _in_decimals(self, function: sympy.Lambda) -> tuple[sympy.Expr, sympy.Symbol]:
        (variable,) = function.variables
        # Checked in floats first, since exact arithmetic on a number such as 2^n would never end.
        if not np.isfinite(self.with_values(**{variable.name: 1})(function.expr)):
            raise NoValueError(f"t_0 has no value. {ILL_FORMED_REGRET}")
        limit = self.expand(function.expr)
        for kind in (sympy.Indexed, sympy.Symbol):
            limit = _with_decimals(limit, tuple((name, str(self(name))) for name in _free(limit, kind) - {variable}))
        return limit, variable


def _value_at(formula: sympy.Expr, variable: sympy.Symbol, value: Any) -> Any:
    return Scope({variable.name: value}, {})(formula)


class _InFloats(Scope):
    def _with_more_digits(self, node: sympy.Expr, found: Rounded, local: Local) -> Rounded:
        return found


# sympy is slow at each of the following, and a search over horizons asks for the same ones again and again.
@lru_cache(typed=True)
def _constant(atom: sympy.Basic) -> Rounded:
    if isinstance(atom, sympy.logic.boolalg.BooleanAtom):
        return ONE if atom else ZERO
    return arithmetic.typed(np.float64(atom if atom.is_extended_real else np.nan))


@lru_cache
def _free(formula: sympy.Expr, kind: type) -> frozenset[sympy.Expr]:
    return frozenset(formula.atoms(kind) & formula.free_symbols)


@lru_cache
def _with_decimals(formula: sympy.Expr, values: tuple[tuple[sympy.Expr, str], ...]) -> sympy.Expr:
    return formula.xreplace({name: sympy.Rational(value) for name, value in values})


@lru_cache
def _expanded(formula: sympy.Expr, definitions: tuple[tuple[sympy.Expr, sympy.Expr], ...]) -> sympy.Expr:
    return expand_definitions(formula, dict(definitions))
