"""Claims about a function of a run, against exact values."""

import html
import math
import pickle
import time
from itertools import count

import numpy as np
import pytest
from regretproof.bounds import Claim, Holds, InputError, RunQuantity, Theorem, UserCodeError, bound, show
from regretproof.bounds.symbols import n
from regretproof.verification import stress, study, verify
from scipy.stats import binom

QUICK = {"horizon": 40, "runs": 4000, "workers": 1}
MEAN, LIKELY, ALWAYS = Holds.IN_EXPECTATION, Holds.WITH_PROBABILITY, Holds.ON_EVERY_RUN


class Coin:
    """Its pulls of arm 1 are Binomial(n, 1/4)."""

    def __init__(self, setting, rng):
        self.rng, self.played, self.total = rng, [], 0.0

    def choose(self, context):
        return int(self.rng.random() < 0.25)

    def update(self, arm, reward):
        self.played.append(arm)
        self.total += reward


def about(function, holds, limit, range=(0, n), policy="equal-split", name="count", game="stochastic", **keywords):
    claim = Claim("own", RunQuantity(name, function, range, **keywords), holds, limit)
    instance = {"means": (0.25, 0.25), "noise": "bernoulli", "delta": 0.05}
    return Theorem("mine", [claim], game, policy=policy, default_instance=instance)


def successes(run):
    """Binomial(n, 1/4) on the default instance."""
    return run.rewards.sum()


def values_of(result):
    (summary,) = result.summaries.values()
    return summary.values


@pytest.mark.parametrize(
    ("holds", "at_least", "limit", "verdict"),
    [
        *((MEAN, False, *case) for case in [(11, "supported"), (9, "refuted"), (40, "vacuous")]),
        *((MEAN, True, *case) for case in [(9, "supported"), (11, "refuted"), (0, "vacuous")]),
        *((LIKELY, False, *case) for case in [(16, "supported"), (13, "refuted"), (40, "vacuous")]),
        *((LIKELY, True, *case) for case in [(5, "supported"), (7, "refuted"), (0, "vacuous")]),
        *((ALWAYS, False, *case) for case in [(35, "unrefuted"), (15, "refuted")]),
        *((ALWAYS, True, *case) for case in [(5, "refuted")]),
    ],
)
def test_each_sense_and_direction_on_a_binomial(holds, at_least, limit, verdict):
    finding = verify(about(successes, holds, limit, reads="rewards", at_least=at_least), **QUICK)["own"]
    rate = binom.cdf(limit - 1, 40, 0.25) if at_least else binom.sf(limit, 40, 0.25)
    assert finding.verdict == verdict
    assert finding.interval[0] <= (10 if holds is MEAN else rate) <= finding.interval[1]


def test_pulls_are_binomial_and_the_same_in_worker_processes():
    stated = about(lambda run: run.pulls[1], LIKELY, 14, policy=Coin)
    alone, shared = (verify(stated, horizon=40, runs=3000, workers=workers) for workers in (1, 2))
    assert alone["own"].interval[0] <= binom.sf(14, 40, 0.25) <= alone["own"].interval[1]
    assert np.array_equal(values_of(alone), values_of(shared))


def test_a_run_is_what_its_policy_saw():
    def agrees(run):
        same_arms = run.arms.tolist() == run.policy.played and run.pulls[1] == sum(run.policy.played)
        return same_arms and run.rewards.sum() == run.policy.total and run.means[1] == 0.25 and run.horizon == 40

    stated = about(agrees, ALWAYS, 1, (0, 1), Coin, at_least=True, reads=["arms", "rewards", "policy", "means"])
    assert verify(stated, horizon=40, runs=1000, workers=1).verdict == "unrefuted"


def test_a_statistic_that_the_runs_share_is_refused():
    class Logging(Coin):
        log = []  # noqa: RUF012

        def update(self, arm, reward):
            self.log.append(reward)

    stated = about(lambda run: len(run.policy.log), MEAN, n, (0, math.inf), Logging, reads="policy")
    with pytest.raises(UserCodeError, match=r"not independent.*count \(own\) was .*Logging\.log"):
        verify(stated, horizon=40, runs=200, workers=1)


def test_an_exposed_estimate_is_unbiased():
    def loss(run):
        return run.estimated_losses[0]

    stated = about(loss, MEAN, 25, (0, math.inf), "exp3", game="adversarial", reads="estimated_losses")
    result = verify(stated, **QUICK)
    assert result.verdict == "refuted"
    assert result["own"].estimate == pytest.approx(30, abs=0.5)
    with pytest.raises(InputError, match="does not expose its estimated losses"):
        verify(stated, policy="ucb", **QUICK)


def test_a_small_quantity_is_not_lost_in_an_allowance_for_rounding():
    assert verify(about(lambda run: 2e-15, ALWAYS, 1e-15, (0, 1e-14)), **QUICK).verdict == "refuted"


@pytest.mark.parametrize(("share", "is_refuted"), [(0.1, False), (0.099_999_99, True)])
def test_a_long_sum_may_meet_its_bound(share, is_refuted):
    stated = about(lambda run: run.rewards.cumsum()[-1], ALWAYS, share * n, reads="rewards")
    result = verify(stated, means=(0.1, 0.1), noise="none", horizon=10**5, runs=2, workers=1)
    assert (result.verdict == "refuted") == is_refuted


def test_the_name_of_a_shipped_quantity_gives_none_of_its_meaning():
    stated = about(lambda run: run.pulls[1], MEAN, 15, name="budget in means")
    finding = verify(stated, **QUICK)["own"]
    assert finding.tested == "mean" and finding.interval[0] <= 20 <= finding.interval[1] < 21


@pytest.mark.parametrize("answer", [41, -1e-9, math.nan, math.inf, None, "3", [1], np.ones(1), 1j, 10**400])
def test_an_impossible_value_names_its_run_and_seed(answer):
    counts = values_of(verify(about(successes, MEAN, 11, reads="rewards"), seed=7, **QUICK))
    stated = about(lambda run: answer if successes(run) > 16 else 0, MEAN, 11, reads="rewards")
    with pytest.raises(UserCodeError, match=rf"of run {np.argmax(counts > 16)}, with seed 7, but .* 0 to 40;"):
        verify(stated, seed=7, **QUICK)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda run: run.pulls[2], "(?s)raised in round 40 of run 0, with seed 0.*IndexError"),
        (lambda run: run.arms[0], r"reads=\['arms'\]"),
        (lambda run: run.means.fill(0), "read-only"),
        (lambda run: next(iter(())), "StopIteration"),
        (lambda run, calls=count(): next(calls) / 1e6, "must rest on the run alone"),  # noqa: B008
    ],
)
def test_a_faulty_function_is_reported(function, message):
    with pytest.raises(UserCodeError, match=message):
        verify(about(function, MEAN, 11), **QUICK)


def test_a_function_that_hangs_is_named():
    def stuck(run):
        while True:
            time.sleep(0.01)

    with pytest.raises(UserCodeError, match=r"RunQuantity\('count'\).function has not returned"):
        verify(about(stuck, MEAN, 11), horizon=40, runs=400, workers=2, patience=0.5)


@pytest.mark.parametrize(
    ("keywords", "horizon", "message"),
    [
        ({"reads": "arms"}, 10**8, "at most 10,000,000"),
        ({"reads": "arm"}, 40, "Did you mean 'arms'"),
        ({"reads": "policy"}, 40, "plain class"),
        ({"range": (n, 0)}, 40, "lower one first"),
        ({"range": n}, 40, "two ends"),
        ({"range": (0, "n")}, 40, "not a formula"),
        ({"name": ""}, 40, "name"),
    ],
)
def test_bad_input_is_refused(keywords, horizon, message):
    with pytest.raises(InputError, match=message):
        verify(about(lambda run: 0, MEAN, 11, **keywords), horizon=horizon, runs=10)


def test_a_fixed_range_says_from_which_horizon_a_bound_informs():
    stated = about(lambda run: run.pulls[1] == 0, MEAN, 100 / n, (0, 1))
    assert bound(stated, horizon=40).solved["own"]["informative_from"] == 101


@pytest.mark.parametrize(("holds", "at_least"), [(MEAN, False), (MEAN, True), (LIKELY, False), (LIKELY, True)])
def test_stress_finds_where_a_claim_fails(holds, at_least):
    stated = about(lambda run: run.pulls[1], holds, 0.05 * n if at_least else 0.7 * n, policy="ucb", at_least=at_least)
    result = stress(stated, seconds=60, workers=1)
    assert result.verdict == "refuted"
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_its_name_stays_text(tmp_path):
    name = r"<b>50% of $bound_ \x{ [red]"
    stated = about(lambda run: run.pulls[1], MEAN, n / 4, name=name, at_least=True)
    shown = pickle.loads(pickle.dumps(show(stated)))
    assert f"the {name} is at least" in repr(shown)
    assert r"\mathbb{E}\,\text{<b>50\% of \$bound\_ \textbackslash{}x\{ [red]} \ge" in shown.latex
    result = verify(shown.theorem, **QUICK)
    pickle.loads(pickle.dumps(result)).save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert f"<mtext>{html.escape(name)}</mtext>" in page.replace("\xa0", " ") and "<b>50" not in page


def test_a_study_measures_it_and_runs_again_when_the_function_changes(tmp_path):
    def studied(share):
        stated = about(lambda run: share * run.pulls[1], MEAN, 0.4 * n)  # Its median is share * n/2.
        words = {"policies": ["fixed-arm"], "sweep": {"horizon": [40, 80]}, "runs": 400, "workers": 1}
        result = study(theorems=[stated], out=tmp_path, **words)
        return result.verdict, [point["count (own)"]["median"] for point in result.to_json()["points"]]

    assert studied(0.5) == ("supported", [10, 20, 0, 0])
    assert studied(1.0) == ("refuted", [20, 40, 0, 0])


@pytest.mark.parametrize("order", [1, -1])
def test_a_function_that_changes_the_policy_does_not_change_anothers_value(order):
    def least(run):
        run.policy.played.sort()
        return run.policy.played[0]

    def last(run):
        return run.policy.played[-1]

    claims = [
        Claim(each.__name__, RunQuantity(each.__name__, each, (0, 1), reads="policy"), MEAN, 0.5)
        for each in (least, last)
    ]
    stated = Theorem("mine", claims[::order], "stochastic", policy=Coin, default_instance={"means": (0.25, 0.25)})
    assert verify(stated, **QUICK)["last"].estimate == pytest.approx(0.25, abs=0.04)
