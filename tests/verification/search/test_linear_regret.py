"""A steady loss that passes the bound only at a horizon which the search cannot afford."""

import numpy as np
import pytest
import stress_subjects as subjects
from regretproof.algorithms.engine.engine import Engine
from regretproof.verification import stress, verify
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.linear_regret import LinearRegretSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.spaces.query import TheoremQuery


def after_looks(theorem, looks, **keywords):
    runner = TrialRunner(TheoremQuery(theorem, keywords), Engine(1), 0)
    whole = CounterexampleSearch(runner, 1e-3, 0, np.inf)
    runner.instances = 10  # A user's code gets only small jobs on the first few.
    search = LinearRegretSearch(whole.best_trials, whole.confirmation, "regret")
    for _ in range(looks):
        search.look()
    return search


def test_a_rare_lock_on_is_inconclusive_with_the_command_that_settles_it():
    result = stress("ucb1", policy="index:mean + 1.29/sqrt(pulls)", seconds=600, workers=1)
    shown = " ".join(repr(result).split())
    assert result.verdict == "inconclusive" and "still losing" in shown and "To settle" in shown
    assert result.closest.keywords["horizon"] >= 10**6 and result.to_json()["replay"][0] == "verify"


@pytest.mark.parametrize("policy", ["index:mean + 0.3/sqrt(pulls)", "index:mean + sqrt(0.005*log(n)/pulls)"])
def test_the_runs_that_are_forecast_refute(policy):
    search = after_looks("ucb1", 3, policy=policy)
    forecast = search.suspect
    assert verify("ucb1", policy=policy, **forecast.candidate.options, runs=forecast.runs).verdict == "refuted"
    assert search.settle(np.inf).finding.verdict == "refuted"


def test_a_plain_policy_that_never_stops_exploring_is_a_suspect():
    forecast = after_looks("ucb1", 1, policy=subjects.EpsilonGreedy).suspect
    assert forecast.loss.rate == pytest.approx(subjects.EpsilonGreedy.epsilon / 2, rel=0.4)


@pytest.mark.parametrize(
    ("theorem", "keywords"),
    [
        ("ucb1", {"policy": "thompson"}),
        ("ucb1", {"policy": "index:mean + sqrt(log(max(1, n/(K*pulls)))/pulls)"}),
        ("exp3", {"policy": subjects.Exp3}),
        ("etc", {}),
        ("conservative-ucb-expected", {"alpha": 0.002}),
    ],
)
def test_a_slow_start_or_a_loss_that_the_bound_allows_is_no_suspect(theorem, keywords):
    search = after_looks(theorem, 5, **keywords)
    assert search.suspect is None


def test_an_index_that_reads_delta_is_tried_at_a_large_one():
    result = stress("ucb1", policy="index:mean + sqrt(2*log(1/delta)/pulls)", seconds=600, workers=1)
    assert result.verdict == "refuted" and result.counterexample["delta"] > 0.05
