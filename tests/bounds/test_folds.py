"""Minima, maxima, products and sums over a range, against literal loops."""

import math
from dataclasses import replace

import numpy as np
import pytest
import sympy
from regretproof.bounds import InputError, bound, show, theorem
from regretproof.bounds.evaluate import Scope
from regretproof.bounds.ranges import Range
from regretproof.bounds.revision import read_formula
from regretproof.bounds.statement import formula_text
from regretproof.bounds.symbols import eta, n, t

MEANS = [0.5, 0.75, 0.625, 0.125, 0.75]
GAPS = [max(MEANS) - mean for mean in MEANS]
UCB = theorem("conservative-ucb")
LOOPS = {
    "min(Delta[i] for i in 0..K if Delta[i] > 0)": min(gap for gap in GAPS if gap > 0),
    "max(Delta[i] for i in 0..K)": max(GAPS),
    "max(1/Delta[i] for i in 0..K if Delta[i] > 0)": max(1 / gap for gap in GAPS if gap > 0),
    "max(-mu[i] for i in 1..K if mu[i] > 0.2)": max(-mean for mean in MEANS[1:] if mean > 0.2),
    "max(i for i in 0..K if Delta[i] > 0)": 3,
    "min(2, max(i for i in 0..3))": 2,
    "prod(mu[i] for i in 0..K)": math.prod(MEANS),
    "prod(-Delta[i] for i in 0..K if Delta[i] > 0)": math.prod(-gap for gap in GAPS if gap > 0),
    "prod(mu[i] for i in 1..0)": 1,
    "prod(1 + 1/t for t in 1..n)": 100_001,
    "sum(max(mu[j] for j in 0..i) for i in 0..K)": sum(max(MEANS[: i + 1]) for i in range(5)),
    "max(sum(mu[j] for j in 0..i)/(i + 1) for i in 0..K)": max(np.mean(MEANS[: i + 1]) for i in range(5)),
    "sum(min(abs(mu[i] - mu[j]) for j in 0..K if j != i) for i in 0..K)": sum(
        min(abs(MEANS[i] - MEANS[j]) for j in range(5) if j != i) for i in range(5)
    ),
}


def value(formula, means=MEANS, horizon=100_000):
    return bound(UCB, bound=formula, means=means, horizon=horizon).bounds["regret"]


@pytest.mark.parametrize("formula", LOOPS)
def test_a_fold_has_the_value_of_its_loop_and_reads_back_as_printed(formula):
    printed = formula_text(read_formula(formula, UCB))
    assert [value(formula), value(printed)] == pytest.approx([LOOPS[formula]] * 2, rel=1e-10)


@pytest.mark.parametrize("kind", ["min", "max"])
@pytest.mark.parametrize("over", ["0..K if Delta[i] > 0", "1..0"])
def test_an_extremum_over_nothing_has_no_value_even_where_infinity_would_vanish(kind, over):
    with pytest.raises(InputError, match="no finite value"):
        value(f"1/{kind}(Delta[i] for i in {over})", means=[0.5, 0.5])


def test_folds_take_an_array_of_horizons():
    horizons = np.array([3, 10, 40])
    assert value("max(log(t)/t for t in 2..n if t != 3)", horizon=horizons) == pytest.approx([math.log(2) / 2] * 3)
    assert value("prod(n + i for i in 0..2)", horizon=horizons) == pytest.approx([60, 1320, 68880])


@pytest.mark.parametrize(
    "formula", ["prod(n - 3*i for i in 1..3)", "max((n - i)^2 for i in 1..9 if i < n)", "min(n/i for i in 1..4)"]
)
def test_the_range_of_a_fold_holds_its_values(formula):
    read = read_formula(formula, UCB)
    reach = Scope({"n": Range(np.float64(2), np.float64(8))}, {}).evaluate(read)
    assert all(reach.low <= Scope({"n": horizon}, {})(read) <= reach.high for horizon in range(2, 9))


def test_a_tuning_varies_inside_a_sum_over_its_count():
    anytime = theorem("exp3-anytime")
    own = replace(anytime.claims[0], bound=sympy.Sum(eta, (t, 1, n)))
    shown = show(replace(anytime, name="mine", policy="exp3-anytime", claims=[own]), horizon=200)
    rate = shown.applied.tuning()["eta"]
    literal = sum(float(rate(round)) for round in range(1, 201))
    assert shown.applied.bound_value(own) == pytest.approx(literal)
    typed = bound(anytime, bound="sum(eta for t in 1..n)", horizon=200)
    assert list(typed.bounds.values()) == pytest.approx([literal])


def test_only_a_count_reaches_into_a_definition():
    f, x, a = sympy.Function("f"), *sympy.symbols("x a")
    scope = Scope({"n": 4, "t": 100}, {eta: 1 / t, a: 2 * n, f(x): x * eta})
    assert scope(sympy.Sum(f(3), (t, 1, n)) + eta) == pytest.approx(sum(3 / each for each in range(1, 5)) + 0.01)
    assert scope(sympy.Sum(a, (n, 1, 3))) == 24


def test_a_bound_may_name_the_best_arm():
    assert value("sum(mu[i_star] - mu[i] for i in 0..K if i != i_star)") == pytest.approx(sum(GAPS))


def test_the_printed_bound_of_a_users_theorem_reads_back_with_symbols_that_its_game_lacks():
    stated = theorem("exp3")
    claim = replace(stated.claims[0], bound=sympy.sympify("sigma*n + i_star"), bound_at_any_tuning=None)
    own = replace(stated, name="mine", policy="exp3", free=(), claims=[claim])
    assert read_formula(formula_text(claim.bound), own) == claim.bound


def test_a_sum_with_several_terms_a_round_is_not_refused_for_horizons_that_were_not_asked():
    found = bound("ucb1", horizon=1000, bound="sum(1/t for t in 1..10*n)").bounds["regret"]
    assert found == pytest.approx(sum(1 / t for t in range(1, 10_001)))
