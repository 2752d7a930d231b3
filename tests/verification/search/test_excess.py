"""Policies that fall behind the theorem's own on short runs, and pass its bound only on long ones."""

import math

import pytest
import stress_subjects as subjects
from regretproof.algorithms.engine.engine import Engine
from regretproof.verification import verify
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.excess import ExcessSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.spaces.query import TheoremQuery

UCB1 = "mean + sqrt(2*log(t)/pulls)"


def excess_search_alone(theorem, claim, steps, **keywords):
    runner = TrialRunner(TheoremQuery(theorem, keywords), Engine(1), 0)
    whole = CounterexampleSearch(runner, 1e-3, 0, math.inf)
    search = ExcessSearch(runner, whole.best_trials, claim, 0)
    for _ in range(steps):
        if not whole.best_trials.suspects(claim):
            search.step()
    before = runner.work
    search.finish()
    return whole.best_trials.suspects(claim), runner.work - before


def test_a_clipped_probability_is_followed_to_a_horizon_where_it_fails():
    held = {"means": "1,0x59", "noise": "none"}
    (suspect, *_), _ = excess_search_alone("exp3", "regret", 12, policy=subjects.ClippedExp3, **held)
    found = verify("exp3", policy=subjects.ClippedExp3, runs=200, workers=1, **suspect.candidate.options)
    assert found["regret"].estimate > found["regret"].limit


def test_an_index_that_drops_the_later_arms_is_found():
    policy = f"index:if(i < 14, {UCB1}, -1)"
    (suspect, *_), _ = excess_search_alone("ucb1", "regret", 200, policy=policy)
    assert suspect.experiment.instance.means.argmax() >= 14


@pytest.mark.parametrize(("theorem", "policy"), [("exp3", subjects.Exp3), ("ucb1", f"index:{UCB1}")])
def test_a_faithful_policy_has_no_suspect_and_little_to_follow(theorem, policy):
    suspects, further_work = excess_search_alone(theorem, "regret", 60, policy=policy)
    assert not suspects and further_work < 3


def test_the_theorems_own_policy_is_not_given_parameters_that_only_the_users_has():
    query = TheoremQuery("exp3", {"policy": subjects.Exp3, "params": ["eta=0.1", "mine=2"]})
    assert query.tests_another_policy and not TheoremQuery("exp3", {"policy": "exp3"}).tests_another_policy
    assert query.for_its_own_policy(query.asked)["params"] == {"eta": 0.1}
