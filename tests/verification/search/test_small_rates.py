"""`stress` at a δ that only tilted runs can test."""

import math
from dataclasses import replace

import exact_rates
import pytest
import rare_failures
from regretproof.bounds import theorem
from regretproof.bounds.symbols import delta, psi, s, sigma
from regretproof.verification import assert_unrefuted, stress, verify
from regretproof.verification.search import cost_model
from regretproof.verification.tilting import runs
from sympy import log

CALM = {"seconds": 600, "workers": 1}


def half_width(factor):
    return f"sigma*sqrt((1+1/t)*({factor}*log(1/delta)+log(1+t))/t)"


def test_a_twentieth_less_of_the_logarithm_is_found_unaided_and_its_replay_refutes(command, tmp_path):
    line = f"stress confidence-sequence --bound {half_width(1.9)} --seconds 600 --workers 1 --json"
    code, found, _ = command([*line.split(), "--out", str(tmp_path)])
    assert (code, found["claims"][0]["sampling"], found["effort"]["least_tilted_delta"]) == (1, "tilted", 1e-12)
    assert (tmp_path / "figure.png").exists()
    code, again, _ = command([*found["replay"], "--json"])
    assert (code, again["claims"][0]["estimate"]) == (1, found["claims"][0]["estimate"])


def test_conservative_ucb_with_a_tenth_less_is_refuted_whatever_the_workers():
    stated = theorem("conservative-ucb")
    less = stated.definitions[psi(s)] - sigma**2 * (1 + 1 / s) * log(1 / delta) / 5
    weakened = replace(stated, name="mine", policy=stated.name, definitions={**stated.definitions, psi(s): less})
    fixed = {"claim": "coverage", "means": [0.5, 1], "horizon": 200, "delta": 1e-12, "seconds": 600}
    one, two = (stress(weakened, **fixed, workers=workers) for workers in (1, 2))
    assert one.counterexample == two.counterexample and "tilted toward failure" in " ".join(repr(one).split())
    assert verify(weakened, **one.counterexample | {"seed": 12345}, workers=1).verdict == "refuted"


def test_a_true_theorem_is_unrefuted_and_its_tightest_instance_is_a_tilted_one():
    result = assert_unrefuted("confidence-sequence", delta=1e-12, tries=30, **CALM)
    closest = result.closest
    assert 0.2 < closest.ratio < 1 and closest.smallest_visible_rate is None
    assert verify("confidence-sequence", **closest.keywords, workers=1)["coverage"].estimate == closest.finding.estimate


def test_a_fit_goes_on_where_only_tilted_runs_refute(monkeypatch):
    monkeypatch.setattr(cost_model, "_COMPILED_EFFORT", 0.3)
    fixed = {"noise": "gaussian", "sigma": 1, "means": [0], "horizon": 30, "delta": 1e-12}
    result = stress("confidence-sequence", bound=half_width("c"), fit="c", **fixed, **CALM)

    def times_delta(factor):
        squared = lambda t: (1 + 1 / t) * (factor * math.log(1e12) + math.log(1 + t)) / t  # noqa: E731
        return exact_rates.gaussian_crossing(30, lambda t: math.sqrt(squared(t))) / 1e-12

    assert 1 < times_delta(result.fit.refuted) < 2
    assert verify("confidence-sequence", **result.counterexample, workers=1).verdict == "refuted"


@pytest.mark.parametrize(("name", "fixed"), [("confidence-sequence", {"delta": 0.01}), ("exp3", {"delta": 1e-12})])
def test_no_run_is_tilted_where_no_rate_is_small(name, fixed):
    assert not assert_unrefuted(name, tries=10, **fixed, **CALM).effort.tilted_instances


@pytest.mark.parametrize(
    ("case", "rate", "verdict"),
    [("many rounds", 5e-9, "inconclusive"), ("prefixes", 2e-8, "refuted"), ("prefixes", 1e-10, "unrefuted")],
)
def test_at_a_tiny_delta_a_search_is_evidence_only_if_its_runs_reach_that_rate(monkeypatch, case, rate, verdict):
    monkeypatch.setattr(runs, "_MOST_RUNS", 1000)
    stated = rare_failures.CASES[case].theorem(rate)
    result = stress(stated, **stated.default_instance, noise="gaussian", sigma=1, tries=2, **CALM)
    assert result.verdict == verdict and bool(result["small"].doubt) == (verdict == "inconclusive")


def test_a_search_that_ends_with_a_find_has_not_made_its_effort():
    result = stress("conservative-ucb", variant="printed", **CALM)
    assert not result.effort.enough and "nothing was left" not in repr(result)
    assert {each.verdict for each in result.claims} == {"refuted", "inconclusive"}


def test_a_rate_that_passes_delta_only_at_a_long_horizon_is_found():
    result = stress("confidence-sequence", bound="sigma*sqrt(2*log(20/delta)/t)", **CALM)
    assert result.verdict == "refuted" and result.counterexample["horizon"] > 10_000
