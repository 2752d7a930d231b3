import json
import shlex
import time
from dataclasses import replace
from pathlib import Path

import correct_policies
import faulty_policies
import numpy as np
import pytest
from correct_policies import CORRECT
from faulty_policies import FAULTY
from regretproof.algorithms.policies import BUILT_IN
from regretproof.bounds import InputError, UserCodeError
from regretproof.bounds.catalogue import CATALOGUE
from regretproof.cli.main import run
from regretproof.verification import assert_conforms, conform
from regretproof.verification.conformance import probe_runs, procedure, reference_monitor

HERE = Path(__file__).parents[2] / "support"
# benchmarks/conform.py tries all the faults, and some of the others need long or many runs.
QUICK_TO_SHOW = [
    *("NoImportanceWeight", "BiasedEstimate", "IntegerWeights", "RateOffByAFifth", "RoundInPlaceOfHorizon"),
    *("MixingOnOneArm", "BiasOnThePulledArmOnly", "RateWithoutContexts", "CountsSwapped", "BaseLearnsInForcedRounds"),
    *("SafeBudgetOneRoundBehind", "SafeBudgetOneRoundAhead", "StaleIndex", "SigmaSquared", "UpperBoundInTheBudget"),
    *("BudgetOneRoundOff", "LowerBoundOfTheDefault", "NoHandicap"),
]


@pytest.mark.parametrize("label", QUICK_TO_SHOW)
def test_a_fault_is_found_with_no_hint(label, without_rivals):
    policy, name, options = FAULTY[label]
    assert conform(name, policy=policy, workers=1, seconds=600, **options).verdict == "refuted"


@pytest.mark.parametrize("label", CORRECT)
def test_a_correct_policy_is_not_refuted(label, briefly):
    policy, name, options = CORRECT[label]
    assert {result.verdict.value for result in briefly(name, policy, **options)} == {"unrefuted"}


NEVER_STOP = [name for name, kind in BUILT_IN.items() if "recommendation" not in kind.exposes]


@pytest.mark.parametrize(("name", "variant"), [(name, v) for name in NEVER_STOP for v in CATALOGUE.get(name, [None])])
def test_every_built_in_policy_plays_as_itself(name, variant, briefly):
    assert next(briefly(name, name, [30], variant=variant)).verdict == "unrefuted"


@pytest.mark.parametrize("base", ["ucb", "exp3p", "conservative-ucb", "equal-split"])
def test_safe_play_can_have_another_base(base, briefly, without_rivals):
    assert next(briefly("safe-play", "safe-play", [25], base=base)).verdict == "unrefuted"
    fixed = {"means": "0.6,0.9,0.1", "alpha": 0.213, "base": base}
    assert conform("safe-play", policy=correct_policies.SafePlay, workers=1, **fixed).verdict == "refuted"


@pytest.mark.parametrize(
    "label", ["ConservativeUcbWithOtherTies", "ConservativeUcbUnknown", "SafePlay", "SafePlayThatForcesOnATie"]
)
@pytest.mark.parametrize("alpha", [0.5, 1])
def test_ties_may_be_broken_either_way(label, alpha, briefly):
    policy, name, _ = CORRECT[label]
    tied = {"means": "0.5,0.5,0.5", "noise": "bernoulli", "alpha": alpha}
    assert "refuted" not in {result.verdict.value for result in briefly(name, policy, (5, 20), **tied)}


@pytest.mark.parametrize("name", ["exp3", "thompson"])
def test_the_error_rate_holds(name, briefly, monkeypatch, without_rivals):
    """With the whole error rate on one probe, 0.5 must leave at least half of all seeds unrefuted."""
    monkeypatch.setattr(procedure.SequentialComparison, "log_threshold", np.log(1 / 0.5))
    verdicts = [next(briefly(name, name, [12], seed=seed)).verdict.value for seed in range(20)]
    assert verdicts.count("refuted") <= 10


def test_rounding_would_refute_a_correct_policy_without_the_second_copy(briefly, monkeypatch, without_rivals):
    chaotic = {"means": "0,0.05,0", "noise": "none", "horizon": 6000}
    followed = next(briefly("exp3-ix", correct_policies.Exp3Ix, [38], **chaotic))
    assert followed.verdict == "unrefuted" and 0 < followed.choices < 6000
    monkeypatch.setattr(reference_monitor, "PERTURBATION", 0.0)
    assert next(briefly("exp3-ix", correct_policies.Exp3Ix, [40], **chaotic | {"horizon": 20_000})).verdict == "refuted"


class UnderflowsSooner(faulty_policies.WeightsUnderflow):
    def eta(self):
        return self.setting.params["eta"]

    def distribution(self, context):
        return super().distribution(context) if self.eta() * min(self.losses) < 103 else [1 / self.K] * self.K


def test_a_fault_after_the_weights_can_be_followed_is_found_in_distribution(briefly):
    result = next(briefly("exp3-ix", UnderflowsSooner, [41]))
    assert result.verdict == "refuted" and max(result.outlier.earned) < result.outlier.least
    assert "underflow" in repr(result)
    assert next(briefly("exp3-ix", correct_policies.Exp3Ix, [41])).verdict == "unrefuted"


def test_a_small_fault_in_a_rate_that_is_not_amplified_is_found():
    result = conform("exp3p", policy=faulty_policies.ConstantDroppedFromRate, probe=47, workers=1)
    assert result.verdict == "refuted" and result.departure


def test_a_late_fault_is_found():
    assert conform("ucb", policy=faulty_policies.SixteenBitClock, probe=91, workers=1).witness.round >= 2**16


def test_the_witness_is_a_true_history(without_rivals):
    result = conform("conservative-ucb", policy=faulty_policies.BudgetOneRoundOff, workers=1)
    witness, setting = result.witness, result.refuting.tested.policy.setting
    assert [t for t, _, _ in witness.recent] == list(range(1, witness.round))
    right, wrong = correct_policies.ConservativeUcb(setting, None), faulty_policies.BudgetOneRoundOff(setting, None)
    for _, arm, reward in witness.recent:
        for policy in (right, wrong):
            policy.choose(None)
            policy.update(arm, reward)
    assert witness.expected[right.choose(None)] == 1 and witness.expected[witness.played] == 0
    assert wrong.choose(None) == witness.played
    assert witness.budget == pytest.approx(right.budget(right.leader()))


@pytest.mark.parametrize(
    ("name", "policy", "match"),
    [
        ("conservative-ucb", "PrintedConservativeUcb", "conservative-ucb, variant printed"),
        ("exp3", "Exp3Ix", "exp3-ix does"),
    ],
)
def test_it_names_the_variant_that_matches(name, policy, match, monkeypatch):
    monkeypatch.setattr(probe_runs, "_FIRST_EFFORT", 300)
    result = conform(name, policy=getattr(correct_policies, policy), workers=1, seconds=600)
    assert result.verdict == "refuted" and f"It plays as {match}" in repr(result)


def test_no_variant_is_named_for_a_plain_fault():
    assert conform("conservative-ucb", policy=faulty_policies.UpperBoundInTheBudget, workers=1).match is None


def test_options_are_held_fixed_and_the_replay_shows_the_same(capsys):
    policy = f"{HERE}/faulty_policies.py:RateOffByAFifth"
    fixed = ["--arms", "4", "--horizon", "300", "--seed", "7"]
    assert run(["conform", "exp3", "--policy", policy, *fixed, "--workers", "1", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert (found["instance"]["arms"], found["instance"]["horizon"]) == (4, 300)
    assert run([*found["replay"], "--workers", "1", "--json"]) == 1
    again = json.loads(capsys.readouterr().out)
    assert (again["departure"], again["witness"]) == (found["departure"], found["witness"])


def test_a_fault_outside_what_is_held_fixed_is_not_reported(briefly):
    assert {each.verdict.value for each in briefly("ucb", faulty_policies.SigmaSquared, sigma=1)} == {"unrefuted"}


@pytest.mark.parametrize(
    ("name", "fixed"),
    [
        ("exp3", {"rewards": np.random.default_rng(0).random((50, 4))}),
        ("exp3", {"adversary": "punish-likeliest"}),
        ("exp3", {"params": {"eta": 0.5}}),
        ("exp3p", {"horizon": 5}),
        ("exp4", {"advice": "1,0,0;0,0.5,0.5"}),
        ("exp4", {"experts": 7, "arms": 2}),
        ("contextual-exp3", {"contexts": "0,0,1"}),
        ("contextual-exp3", {"means": "1,0;0,1", "contexts": 2}),
        ("safe-play", {"default_mean": 0.3}),
        ("conservative-ucb", {"default_mean": 0.3, "noise": "uniform"}),
        ("conservative-ucb", {"rewards": np.random.default_rng(0).random((50, 4))}),
    ],
)
def test_any_part_of_an_instance_can_be_held_fixed(name, fixed, briefly):
    for result in briefly(name, name, (0, 23), **fixed):
        assert result.verdict == "unrefuted"
        played, asked = result.first.probe.instance.to_json(), result.probes.usual.to_json()
        assert all(played[key] == asked[key] for key in fixed.keys() - {"params"})


class RaisesWithManyArms(correct_policies.Exp3):
    def choose(self, context):
        return [0, 1, 2][super().choose(context)]


def test_an_exception_names_the_probe_and_how_to_see_it_again(capsys):
    with pytest.raises(UserCodeError, match=r"(?s)IndexError.*That was on probe 2: ") as raised:
        conform("exp3", policy=RaisesWithManyArms, workers=1)
    assert run(shlex.split(str(raised.value).rpartition("again: regretproof ")[2])) == 4
    assert "IndexError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("exp33", {}, "Did you mean 'exp3'"),
        ("mine.py:Mine", {}, "no file"),
        ("exp3", {"variant": "nope"}, "no variant of exp3"),
        ("exp3", {"policy": "nowhere.py:Mine"}, "no file"),
        ("exp3", {"noise": "gaussian"}, r"rewards in \[0, 1\]"),
        ("exp3", {"probe": 999}, "probe is 999"),
        ("exp3", {"horizn": 5}, "Did you mean 'horizon'"),
        ("safe-play", {"base": "mine.py:Mine"}, "give it as --policy"),
        ("conservative-ucb", {"alpha": 0}, "alpha > 0"),
    ],
)
def test_bad_input_is_refused(name, options, said):
    with pytest.raises(InputError, match=said):
        conform(name, **{"policy": correct_policies.Exp3, **options})


def test_nothing_tested_is_not_a_pass():
    class Slow(correct_policies.Exp3):
        def choose(self, context):
            sum(range(200_000))
            return super().choose(context)

    assert conform("exp3", policy=Slow, seconds=0.01, workers=1).verdict == "inconclusive"


class SlowAndOverflowsLate(correct_policies.Exp3):
    rounds = 0

    def update(self, arm, reward):
        self.rounds += 1
        if self.rounds > 14_000:
            raise OverflowError
        time.sleep(1e-4)
        super().update(arm, reward)


def test_a_pass_needs_the_whole_effort(monkeypatch):
    monkeypatch.setattr(probe_runs, "_FIRST_EFFORT", 30)
    with pytest.raises(AssertionError, match=r"(?s)inconclusive.*the time ran out after [\d,]+ of the [\d,]+ rounds"):
        assert_conforms("exp3", policy=SlowAndOverflowsLate, seconds=1, workers=1)


def test_the_effort_is_the_same_under_any_time_limit_up_to_the_default(monkeypatch):
    monkeypatch.setattr(procedure, "_ENOUGH_RANDOMISED", 5000)
    cut = [conform("exp3", policy=SlowAndOverflowsLate, seconds=seconds, workers=1) for seconds in (0.01, 0.3)]
    (needed,) = {result.to_json()["effort"]["needed"] for result in cut}
    assert needed > 2_000_000
    whole = [conform("exp3", policy="exp3", probe=20, seconds=seconds, workers=1) for seconds in (30, 60)]
    assert whole[0].to_json() == whole[1].to_json() and whole[0].verdict == "unrefuted"


def test_a_difference_that_is_not_followed_up_is_inconclusive(briefly, monkeypatch):
    monkeypatch.setattr(procedure.SequentialComparison, "log_threshold", np.inf)
    result = next(briefly("exp3", faulty_policies.NoImportanceWeight, [24]))
    assert result.verdict == "inconclusive" and "probe 24 is neither confirmed nor cleared" in repr(result)


def test_a_choice_that_only_the_allowance_explains_is_not_put_down_to_chance(briefly):
    result = next(briefly("exp3", "exp3", [24]))
    closest = result._closest
    closest.departure = replace(closest.departure, observed=1, expected=1e-40)
    assert "may be off by 1e-06" in " ".join(repr(result).split())
