"""Linear regret that only some runs suffer, and that passes the bound only at a longer horizon."""

import stress_subjects as subjects
from regretproof.bounds import Claim, Game, Holds, Quantity, Theorem
from regretproof.bounds.symbols import Delta, arms, i, mean, n, pulls, t
from regretproof.verification import stress, verify
from sympy import Piecewise, Sum, Symbol, log, sqrt


def test_a_plain_greedy_policy_is_refuted():
    result = stress("ucb1", policy=subjects.Greedy, seconds=600, workers=1)
    assert result.verdict == "refuted"
    assert verify("ucb1", workers=1, **result.counterexample).verdict == "refuted"


def test_a_policy_that_gives_up_only_on_its_first_arm_is_refuted():
    assert stress("ucb1", policy=subjects.StaleIndex, seconds=600, workers=1).verdict == "refuted"


def test_an_index_that_locks_on_only_at_a_small_gap_is_refuted():
    result = stress("ucb1", policy="index:mean + sqrt(2*log(t))/pulls", seconds=600, workers=1)
    assert result.verdict == "refuted"


def test_a_theorem_that_fails_where_its_free_tuning_explores_little_is_refuted():
    c = Symbol("c", positive=True)
    of_an_arm = Piecewise(((4 * c + 8) * log(n) / Delta[i] + 5 * Delta[i], Delta[i] > 0), (0, True))
    claim = Claim("regret", Quantity.PSEUDO_REGRET, Holds.IN_EXPECTATION, Sum(of_an_arm, (i, 0, arms - 1)))
    rule = {"index": mean + sqrt(c * log(t) / pulls), "tuning": {c: 2}, "free": ["c"]}
    usual = {"means": (0.9, 0.5), "horizon": 2000}
    stated = Theorem(
        name="ucb-c", game=Game.STOCHASTIC, rewards="bounded", claims=[claim], default_instance=usual, **rule
    )
    result = stress(stated, seconds=600, workers=1)
    assert result.verdict == "refuted" and result.counterexample["params"]["c"] < 0.5
