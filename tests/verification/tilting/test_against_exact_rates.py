"""Tilted estimates and refutations, against rates that are known exactly."""

import math

import exact_rates
import numpy as np
import pytest
from first_arm import DeclaredFirstArm
from regretproof.algorithms.engine.engine import Engine
from regretproof.verification import looks, stress, verify
from regretproof.verification.checks.base import Finding
from regretproof.verification.effort import runs_for
from regretproof.verification.experiment import Experiment
from regretproof.verification.search import cost_model
from regretproof.verification.tilting.runs import TiltedRuns
from regretproof.verification.tilting.sampler import TiltedSampler, as_lower_figure
from regretproof.verification.tilting.weighted_rate import WeightedRate
from scipy import stats


def sampled(experiment, rounds):
    runs = runs_for(rounds, experiment.instance)
    sampler = TiltedSampler(experiment, experiment.checks[0], runs)
    sampler.run_until(runs, Engine(1))
    return sampler


def robbins(delta, sigma):
    return lambda t: sigma * math.sqrt((1 + 1 / t) * (2 * math.log(1 / delta) + math.log(1 + t)) / t)


COINS = {"noise": "bernoulli", "delta": 1e-10}
UNPLAYED = {"means": [0.5, 0.4], "horizon": 60, "bound": "29.5", **COINS}
STEPS = {"horizon": 100, "bound": "4.1/sqrt(t)", "delta": 1e-10}
CASES = {
    "a budget": (
        "conservative-ucb",
        {"claim": "budget", "means": [0.6, 0.4], "alpha": 0.1, "horizon": 300, **COINS},
        lambda: exact_rates.conservative_ucb_budget(0.6, 0.4, 0.1, 300, robbins(1e-10, 0.5)),
    ),
    "the policy's draws": (
        "exp3-ix",
        {"means": [1, 0], "noise": "none", "horizon": 100, "bound": "15.5"},
        lambda: exact_rates.exp3_ix_regret_above(15.5, 100),
    ),
    "an unplayed arm": (
        "exp3-ix",
        {"policy": "fixed-arm", **UNPLAYED},
        lambda: exact_rates.fixed_arm_regret_above(29, 0.5, 0.4, 60),
    ),
    "a plain class": (
        "exp3-ix",
        {"policy": DeclaredFirstArm, **UNPLAYED},
        lambda: exact_rates.fixed_arm_regret_above(29, 0.5, 0.4, 60),
    ),
    "Gaussian noise": (
        "confidence-sequence",
        {"horizon": 40, "bound": "6.5/sqrt(t)", "delta": 1e-10},
        lambda: exact_rates.gaussian_crossing(40, lambda t: 6.5 / math.sqrt(t)),
    ),
    "finite noise": (
        "confidence-sequence",
        {"means": [0.5], "noise": "finite:-1=0.2,0=0.7,2=0.1", "sigma": 1.5, **STEPS, "bound": "7.3/sqrt(t)"},
        lambda: exact_rates.crossing([0, 1, 3], [0.2, 0.7, 0.1], 100, lambda t: 7.3 / math.sqrt(t)),
    ),
    "resampled data": (
        "confidence-sequence",
        {"rewards": np.array([[0, 0, 0.5, 1, 0, 0.5]]).T, **STEPS, "bound": "2.6/sqrt(t)"},
        lambda: exact_rates.crossing([0, 1, 2], [1 / 2, 1 / 3, 1 / 6], 100, lambda t: 5.2 / math.sqrt(t)),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_small_rate_is_estimated_within_its_standard_error(case):
    theorem, keywords, exact = CASES[case]
    rate, sampler = exact(), sampled(Experiment(theorem, **keywords), 3e5 if case == "a plain class" else 6e6)
    sampler.survey(Engine(1))
    finding = sampler.finding(1e-3)
    assert rate < 1e-7 and finding.interval[0] < rate
    assert abs(finding.estimate - rate) < 4 * finding.details["standard_error"] < 0.3 * rate


@pytest.mark.parametrize("case", ["the policy's draws", "an unplayed arm", "Gaussian noise", "finite noise"])
def test_at_the_limit_estimates_are_unbiased_and_refutations_are_within_the_error_rate(case):
    theorem, keywords, exact = CASES[case]
    rate, error, seeds = float(exact()), 0.1, 40
    experiment = Experiment(theorem, **{**keywords, "delta": rate})
    samplers, job = [], experiment.jobs[0]
    for seed in range(seeds):
        experiment.jobs[0] = type(job)(job.instance, job.policy, job.monitors, seed)
        samplers.append(sampled(experiment, 2e5))
    findings = [sampler.finding(error) for sampler in samplers]
    ratios = np.array([sampler.rate.estimate for sampler in samplers]) / rate
    assert abs(ratios.mean() - 1) < 3.5 * ratios.std() / math.sqrt(seeds) < 0.1
    assert sum(finding.verdict == "refuted" for finding in findings) <= stats.binom.ppf(0.999, seeds, error)
    assert np.median([finding.interval[0] for finding in findings]) > rate / 2


def test_at_the_limit_verify_keeps_its_error_rate_over_all_its_looks(monkeypatch):
    monkeypatch.setattr(TiltedRuns, "least_runs", 100)
    monkeypatch.setattr(looks, "_TILTED_LOOKS", 5)
    theorem, keywords, exact = CASES["Gaussian noise"]
    rate, error_rate, seeds = float(exact()), 0.2, 30

    def refutations(delta, seeds):
        asked = {**keywords, "delta": delta, "sampling": "tilted", "error_rate": error_rate, "workers": 1}
        return sum(verify(theorem, **asked, seed=seed, seconds=600).verdict == "refuted" for seed in range(seeds))

    assert refutations(rate, seeds) <= stats.binom.ppf(0.99, seeds, error_rate / 2)
    assert refutations(rate / 1.5, 5) == 5


def test_a_search_never_refutes_a_small_rate_that_is_exactly_at_its_limit(monkeypatch):
    monkeypatch.setattr(cost_model, "_COMPILED_EFFORT", 0.5)
    theorem = "maximal-inequality"
    fixed = {"means": [0], "noise": "gaussian", "sigma": 1, "horizon": 1, "bound": "7", "tries": 2, "workers": 1}
    at_limit = [stress(theorem, **fixed, delta=stats.norm.sf(7), seed=seed, seconds=600) for seed in range(3)]
    assert all(each.verdict != "refuted" and each.effort.tilted_instances for each in at_limit)
    assert stress(theorem, **fixed, delta=stats.norm.sf(7) / 1.5, seconds=600).verdict == "refuted"


@pytest.mark.parametrize("spread", [0.1, 2, 5])
def test_the_lower_limit_holds_however_uneven_the_weights(spread):
    rng, above = np.random.default_rng(0), 0
    for _ in range(300):
        rate = WeightedRate(1e-12)
        rate.add(math.log(1e-12) + rng.normal(-(spread**2) / 2, spread, (1, 500)))
        above += rate.at_least(0.1) > 1e-12
    assert above <= 30


def test_one_huge_weight_does_not_hide_a_refutation():
    rate = WeightedRate(1e-12)
    rate.add(np.log([[10.0] + [5e-11] * 999]))
    assert 3e-11 < rate.at_least(1e-3) < 6e-11


def test_one_huge_weight_does_not_raise_a_lower_figure():
    rate = WeightedRate(1e-12)
    rate.add(np.log([[1e-3] + [5e-11] * 999]))
    details = {"standard_error": rate.standard_error}
    found = Finding("small", "refuted", 1000, rate.estimate, (0, 1), 1e-12, "failure rate", details=details)
    assert rate.estimate > 1e-6 and as_lower_figure(found).estimate == pytest.approx(5e-11, rel=0.05, abs=0)
