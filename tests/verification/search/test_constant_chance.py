import numpy as np
import pytest
import stress_subjects as subjects
from regretproof.algorithms.engine.engine import Engine
from regretproof.verification.search.constant_chance import ConstantChanceSearch, try_a_smaller_delta
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.spaces.query import TheoremQuery


@pytest.mark.parametrize(
    ("keywords", "is_suspect"), [({"policy": "index:mean + sqrt(2*log(1/delta)/pulls)"}, True), ({}, False)]
)
def test_an_index_without_its_union_bound_is_a_suspect(keywords, is_suspect):
    runner = TrialRunner(TheoremQuery("ucb-high-probability", keywords), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    search = ConstantChanceSearch(runner, best, "regret")
    for _ in range(4):
        search.step()
    assert best.of("regret") and bool(best.suspects("regret")) == is_suspect


def test_a_near_miss_with_linear_regret_is_a_suspect_at_a_longer_horizon():
    runner = TrialRunner(TheoremQuery("linucb", {"policy": subjects.DiagonalLinUCB, "sigma": 0.1}), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    runner.instances = 10  # A user's code gets only small jobs on the first few.
    trial = runner.trial(runner.candidate(runner.query.space.point({"horizon": 2000})), "regret")
    runner.run(trial, 2)
    best.keep_if_best(trial, "regret")
    assert not best.suspects("regret")
    ConstantChanceSearch(runner, best, "regret").finish()
    assert best.suspects("regret")


@pytest.mark.parametrize(("policy", "is_suspect"), [(subjects.FlooredEpsilon, True), (subjects.FallingEpsilon, False)])
def test_a_chance_that_stays_above_its_falling_bound_is_a_suspect(policy, is_suspect):
    runner = TrialRunner(TheoremQuery("epsilon-greedy", {"policy": policy}), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    runner.instances = 10
    ConstantChanceSearch(runner, best, "last-round").step()
    assert best.of("last-round") and bool(best.suspects("last-round")) == is_suspect


@pytest.mark.parametrize(("keywords", "is_suspect"), [({"policy": subjects.GivesUp}, True), ({}, False)])
def test_a_stopping_rule_that_gives_up_is_a_suspect(keywords, is_suspect):
    runner = TrialRunner(TheoremQuery("successive-elimination", keywords), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    runner.instances = 10
    ConstantChanceSearch(runner, best, "best-arm").step()
    assert runner.runs and bool(best.suspects("best-arm")) == is_suspect


def test_failures_that_a_large_delta_allows_are_tried_at_a_small_one():
    runner = TrialRunner(TheoremQuery("confidence-sequence", {"bound": "2*sigma/sqrt(t)"}), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    trial = runner.trial(runner.candidate(runner.query.space.point({"delta": 0.9, "horizon": 100})))
    runner.run(trial, 200)
    best.keep_if_best(trial, "coverage")
    assert not best.suspects("coverage")
    try_a_smaller_delta(runner, best, "coverage")
    assert best.suspects("coverage")
