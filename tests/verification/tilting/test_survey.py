"""`unrefuted` and a standard error need evidence that the tilted runs cover the ways to fail."""

import numpy as np
import pytest
from first_arm import DeclaredFirstArm, FirstArm
from rare_failures import CASES, DELTA, level_of
from regretproof.verification import verify
from regretproof.verification.experiment import Experiment
from regretproof.verification.tilting import runs
from regretproof.verification.tilting.runs import TiltedRuns
from regretproof.verification.tilting.survey import TailSurveys
from regretproof.verification.tilting.tail import Reach, reach_of
from scipy import stats

TILTED = {"sampling": "tilted", "runs": 12_000, "workers": 1}


@pytest.fixture(autouse=True)
def less_effort(monkeypatch):
    monkeypatch.setattr(runs, "_MOST_RUNS", 1000)


def settled(theorem, runs, **keywords):
    """One run of great weight can leave a tail unmeasured, and more runs are then the remedy."""
    for factor in 1, 2, 4, 8, 16:
        if (result := verify(theorem, **{**TILTED, "runs": factor * runs}, **keywords)).verdict != "inconclusive":
            break
    return result


def text(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize(
    ("case", "as_event"), [("arms", False), ("prefixes", False), ("phases", True), ("rounds", True), ("squares", True)]
)
def test_a_missed_union_bound_is_refuted(case, as_event):
    found = verify(CASES[case].theorem(2e-8, as_event), **TILTED)["small"]
    assert found.verdict == "refuted" and found.interval[0] < 2e-8


@pytest.mark.parametrize(
    ("case", "as_event", "reason"),
    [
        ("many rounds", False, "tail only down to a chance of"),
        ("many rounds", True, "no run comes near failing"),
    ],
)
def test_a_false_claim_whose_estimate_is_far_too_low_is_inconclusive(case, as_event, reason):
    result = verify(CASES[case].theorem(5 * DELTA, as_event), **TILTED)
    found = result["small"]
    assert found.estimate < DELTA / 2 and found.is_lower_figure and "at least about" in text(result)
    assert result.verdict == "inconclusive" and reason in text(result)


def test_a_refuted_rate_that_is_far_too_low_is_given_only_as_a_lower_figure():
    result = verify(CASES["many rounds"].theorem(1e-5), **TILTED)
    (claim,), shown = result.to_json()["claims"], text(result)
    assert claim["verdict"] == "refuted" and claim["estimate"] < 1e-6
    assert [claim["details"][key] for key in ("is_lower_figure", "standard_error", "plain_runs_worth")] == [
        True,
        None,
        None,
    ]
    assert f"≥{claim['estimate']:.4g}" in shown and "at least about" in shown
    assert "standard error" not in shown and "plain runs" not in shown
    assert "'is_lower_figure': True" in repr(result.record().charts[0].panels)


@pytest.mark.parametrize("name", ["rounds", "rounds and signs", "squares"])
def test_ways_to_fail_that_differ_only_in_round_or_sign_are_all_measured(name):
    case = CASES[name]
    rate, result = case.tail(level_of(case, 1e-6)), verify(case.theorem(1e-6), **{**TILTED, "runs": 60_000})
    found = result["small"]
    assert found.verdict == "refuted" and not found.is_lower_figure and "standard error" in text(result)
    assert abs(found.estimate - rate) < 4 * found.details["standard_error"] < 0.5 * rate


def test_a_false_claim_on_which_no_tilted_run_fails_is_inconclusive():
    found = verify(CASES["contrast"].theorem(5 * DELTA, as_event=True), **TILTED)["small"]
    assert (found.verdict, found.failures, found.details["tail_seen_to"] > 0.5) == ("inconclusive", 0, True)


def test_a_true_claim_is_unrefuted_where_its_tail_is_measured():
    found = settled(CASES["prefixes"].theorem(1e-10), 24_000)["small"]
    assert found.verdict == "unrefuted" and found.details["tail_seen_to"] == pytest.approx(1e-10, rel=0.5)


class Gambles:
    def __init__(self, setting, rng):
        self.arm = int(rng.random() < 1e-7)

    def choose(self, context):
        return self.arm

    def update(self, arm, reward):
        pass


class Jumpy:
    """It tries arm 1, and stays there for good if any one of its rewards is 6.3 deviations too high."""

    deterministic = True

    def __init__(self, setting, rng):
        self.t, self.is_won = 0, False

    def choose(self, context):
        return int(self.is_won or self.t % 2)

    def update(self, arm, reward):
        self.t, self.is_won = self.t + 1, self.is_won or (arm and self.t < 40 and reward > 6.3)


BUDGET = {"claim": "budget", "means": [0.9, 0], "alpha": 0.51, "noise": "gaussian", "horizon": 50, "delta": DELTA}


def test_a_class_that_fails_by_its_own_rare_draws_is_inconclusive():
    result = verify("conservative-ucb", policy=Gambles, **BUDGET, **{**TILTED, "runs": 1000})
    assert result.verdict == "inconclusive" and "draws of its own, which no tilt reaches" in text(result)


def test_the_candidates_are_not_trusted_to_cover_how_a_users_class_fails():
    """It fails at 3 times the rate allowed, and the tilts find only the part of the first few rounds."""
    found = verify("conservative-ucb", policy=Jumpy, **BUDGET, **{**TILTED, "runs": 2000})["budget"]
    assert (
        found.estimate < DELTA < 20 * stats.norm.sf(6.3) and found.verdict == "inconclusive" and found.is_lower_figure
    )


@pytest.mark.parametrize(
    ("name", "keywords", "is_needed"),
    [
        ("confidence-sequence", {"bound": "7/sqrt(t)"}, False),
        ("conservative-ucb", {"claim": "budget", "variant": "printed"}, False),
        ("conservative-ucb", {"claim": "budget", "policy": "ucb1"}, True),
        ("conservative-ucb", {"claim": "regret"}, True),
        ("clucb", {"claim": "budget"}, True),
    ],
)
def test_only_a_built_in_rule_is_spared_the_survey_and_only_on_its_own_events(name, keywords, is_needed):
    experiment = Experiment(name, delta=DELTA, **keywords)
    assert TailSurveys(experiment).is_needed(experiment.checks[0]) == is_needed


@pytest.mark.parametrize(("name", "untilted"), [("exp3-ix", None), ("exp4-ix", "policy"), ("conservative-ucb", None)])
def test_draws_beside_the_lottery_count_as_untilted(name, untilted):
    experiment = Experiment(name, claim="regret", delta=DELTA)
    assert TiltedRuns(experiment, experiment.checks[0], None).untilted == untilted


@pytest.mark.parametrize(("policy", "is_advised"), [("equal-split", False), (FirstArm, True)])
def test_only_a_plain_class_is_advised_to_declare_itself_deterministic(policy, is_advised):
    instance = {"means": "0.5,0.6,0.6,0.6,0.6,0.6,0.6,0.6,0.4", "alpha": 0.19, "horizon": 20, "delta": 0.3}
    said = text(verify("conservative-ucb", claim="budget", policy=policy, **instance, **TILTED | {"runs": 1000}))
    assert "no tilt reaches" in said and ("deterministic = True" in said) == is_advised


@pytest.mark.parametrize(("base", "untilted"), [(FirstArm, "plain class"), (DeclaredFirstArm, None)])
def test_a_base_can_declare_itself_deterministic(base, untilted):
    experiment = Experiment("safe-play", claim="budget", base=base, delta=DELTA)
    assert TiltedRuns(experiment, experiment.checks[0], None).untilted == untilted


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("ucb-high-probability", {}),
        ("successive-elimination", {"claim": "best-arm"}),
        ("conservative-ucb", {"claim": "coverage", "horizon": 200}),
        ("linucb", {"claim": "coverage", "horizon": 100, "runs": 40_000}),
    ],
)
def test_a_true_theorem_stays_unrefuted(name, keywords):
    assert settled(name, delta=1e-12, **{"runs": 5000, **keywords}).verdict == "unrefuted"


def test_a_tail_is_measured_as_far_as_its_runs_are_many():
    normal = np.random.default_rng(0).normal(size=100_000)
    plain = reach_of(normal, np.zeros_like(normal))
    assert plain == pytest.approx(Reach(measured=25e-5, followed=1e-5), rel=0.05) and not plain.is_final
    event = reach_of(1.0 * (normal > 0), np.where(normal > 0, -20, np.log(2)))
    assert event.is_final and event.rate_shown(1e-6) > 0.99


def test_a_rough_tail_counts_only_with_half_of_it_measured_and_a_wide_margin():
    assert Reach(1e-7, 1e-16).rate_shown(1e-12) <= 1e-12
    assert Reach(1e-5, 1e-30).rate_shown(1e-12) > 1e-12 < Reach(1e-7, 1e-14).rate_shown(1e-12)
