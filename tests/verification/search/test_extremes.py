"""Bounds and policies that fail only at an end of the grid."""

import pytest
import stress_subjects as subjects
from regretproof.verification import stress, verify

VOLUME = "d*log(1 + n*action_norm^2/(d*lambda))"


@pytest.mark.parametrize("seed", range(3))
def test_a_potential_without_lambda_fails_on_actions_that_grow(seed):
    result = stress("linucb", claim="potential", bound="2*d*log(1 + n/d)", seed=seed, tries=150, seconds=600, workers=1)
    assert verify("linucb", workers=1, **result.counterexample).verdict == "refuted"


def test_a_regret_bound_without_sigma_fails_at_a_large_one():
    bound = f"(1 + sqrt(lambda)*theta_norm + sqrt(2*log(1/delta) + {VOLUME}))*sqrt(8*n*{VOLUME})"
    assert stress("linucb", bound=bound, seconds=600, workers=1).counterexample["sigma"] > 1


def test_a_bound_without_a_term_for_the_gaps_fails_at_a_small_one():
    result = stress("conservative-ucb", bound="(50*L + 10)*K/(alpha*mu[0])", seed=1, seconds=600, workers=1)
    assert result.verdict == "refuted" and result.effort.done < 15


def test_exp3_on_gains_without_exploration_is_refuted():
    result = stress("exp3", policy=subjects.OnGains, seconds=600, workers=1)
    assert verify("exp3", workers=1, **result.counterexample).verdict == "refuted"


def test_a_bound_with_the_largest_gap_for_the_smallest_fails_beside_a_close_rival():
    result = stress("ucb1", bound="8*K*log(n)/max(Delta[i] for i in 0..K-1) + 5*K", seconds=600, workers=1)
    assert result.verdict == "refuted" and len(set(result.counterexample["means"])) > 2


def test_an_index_that_explores_only_ten_arms_is_refuted():
    result = stress("ucb1", policy="index:mean + sqrt(2*log(t)/pulls)*if(i < 10, 1, 0)", seconds=600, workers=1)
    assert result.verdict == "refuted" and len(result.counterexample["means"]) > 10


def test_an_index_that_favours_later_arms_fails_where_the_last_is_nearly_best():
    result = stress("ucb1", policy="index:mean + sqrt(2*log(t)/pulls) + 0.001*i", seconds=600, workers=1)
    assert result.verdict == "refuted"
