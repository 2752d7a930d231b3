"""`stress` ends by its effort or by a find here, so load cannot change a result."""

import math
import time
from dataclasses import replace

import pytest
import stress_subjects as subjects
from regretproof.algorithms.engine.engine import Engine
from regretproof.algorithms.engine.threads import OutOfTime
from regretproof.bounds import theorem
from regretproof.bounds.errors import AssumptionError, InputError, UserCodeError
from regretproof.bounds.symbols import n
from regretproof.verification import assert_conforms, assert_supported, assert_unrefuted, stress, verify
from regretproof.verification.commands import stress as stress_command
from regretproof.verification.search import cost_model
from regretproof.verification.search.confirmation import ConfirmationTest
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.search.small_rates import SmallRateSearch
from regretproof.verification.spaces.query import TheoremQuery

CALM = {"seconds": 600, "workers": 1}
ONE_ROUND = {"means": "1,0", "noise": "none", "horizon": 1}
TOO_SMALL = "0.4*sqrt(2*n*K*log(K))"


@pytest.mark.parametrize(
    "line",
    [
        "conservative-ucb --variant printed --claim budget --arms 2 --noise gaussian --delta 0.001",
        "exp4 --variant printed",
        "contextual-exp3 --variant plain-rate",
        f"exp3 --bound {TOO_SMALL}",
        "conservative-lower-bound --bound 10*sqrt(n*K)",
    ],
)
def test_a_false_statement_is_found_and_its_replay_refutes(command, line):
    code, found, _ = command(f"stress {line} --tries 1000 --seconds 600 --workers 1 --json")
    assert (code, found["verdict"]) == (1, "refuted") and found["ratio"] > 1
    code, again, _ = command([*found["replay"], "--json"])
    assert (code, again["verdict"]) == (1, "refuted")


def test_a_find_is_small_and_fixed_by_the_seed():
    first, second = (stress("exp3", bound=TOO_SMALL, seed=5, seconds=seconds, workers=1) for seconds in (600, 900))
    assert first.replay == second.replay
    instance = first.closest.experiment.instance
    assert instance.arms <= 3 and instance.horizon <= 100
    assert verify("exp3", **first.counterexample | {"seed": 12345}).verdict == "refuted"


@pytest.mark.parametrize("name", ["conservative-ucb-expected", "conservative-lower-bound", "exp3p-lemma", "exp4-ix"])
def test_a_true_theorem_is_unrefuted_and_shows_its_tightest_instance(name):
    result = assert_unrefuted(name, tries=12, **CALM)
    assert result.counterexample is None and result.effort.instances == 12 and "The tightest instance" in repr(result)
    again = verify(name, workers=1, **result.closest.keywords)[result.closest.name]
    assert again.estimate == pytest.approx(result.closest.finding.estimate)


def test_a_bound_that_is_exactly_met_is_never_refuted_and_confirmations_share_the_error_rate(monkeypatch):
    errors, judged = {}, ConfirmationTest.refutation_by

    def recording(test, trial, claim, error):
        errors[trial.experiment.seed, trial.runs] = error
        return judged(test, trial, claim, error)

    monkeypatch.setattr(ConfirmationTest, "refutation_by", recording)
    # In its first round Exp3 plays uniformly, so the regret is 1/2 exactly.
    fixed = {**ONE_ROUND, "error_rate": 0.01, "tries": 1, **CALM}
    assert all(stress("exp3", bound=0.5, seed=seed, **fixed).verdict != "refuted" for seed in range(5))
    errors.clear()
    found = stress("contextual-exp3", variant="plain-rate", error_rate=0.01, **CALM)
    assert found.verdict == "refuted" and len({seed for seed, _ in errors}) >= 2 and sum(errors.values()) < 0.01


def test_a_claim_that_cannot_fail_is_vacuous(command):
    code, found, _ = command("stress exp3 --means 0.6,0.5 --noise none --horizon 10 --bound sqrt(n) --json")
    assert (code, found["verdict"], found["claims"][0]["informative_from"]) == (3, "vacuous", 101)


def test_a_users_theorem_without_a_file_prints_a_python_call():
    stated = theorem("exp3")
    own = replace(stated, name="mine", policy="exp3", free=(), claims=[replace(stated.claims[0], bound=n**0.3)])
    result = stress(own, **CALM)
    assert result.replay is None and "verify(theorem, " in repr(result)
    assert verify(own, **result.counterexample).verdict == "refuted"


def test_a_plain_policy_whose_weights_never_move_fails_the_assertion():
    with pytest.raises(AssertionError, match=r"(?s)The verdict is refuted.*regretproof verify exp3 .*:Frozen"):
        assert_unrefuted("exp3", policy=subjects.Frozen, **CALM)


def test_a_frozen_base_breaks_its_stated_regret_and_the_theorem_is_not_blamed():
    with pytest.raises(AssumptionError, match=r"(?s)the base's regret stays within.*The instance:"):
        stress("safe-play", claim="regret", base="fixed-arm", base_regret="sqrt(t)", **CALM)


def test_one_broken_run_refutes_a_claim_about_every_run():
    result = stress("safe-play", claim="budget", policy=subjects.OneRoundLate, **CALM)
    assert result.closest.experiment.instance.horizon <= 5
    assert verify("safe-play", **result.counterexample).verdict == "refuted"


def test_overflow_at_a_long_horizon_is_reported_with_its_place(command):
    code, _, message = command(f"stress exp3 --policy {subjects.__file__}:Overflowing --seconds 600 --workers 1")
    assert code == 4 and all(word in message for word in ("OverflowError", "in round 14,", "seed", "The instance:"))
    code, _, again = command(message.split("regretproof ")[-1])
    assert code == 4 and again.splitlines()[0] == message.splitlines()[0]


def test_a_plain_policy_against_an_adversary_gets_a_run_long_enough_to_overflow():
    assert assert_unrefuted("exp3", policy=subjects.Exp3, **CALM).effort.longest_horizon >= 10**6


def test_a_hang_is_reported():
    with pytest.raises(UserCodeError, match=r"(?s)has not returned.*round 1 .*The instance:"):
        stress("exp3", policy=subjects.Hanging, patience=0.3, **CALM)


SUSPECT = {"bound": "1", "means": "1,0", "noise": "none", "horizon": 1000, "tries": 1, **CALM}


def test_the_last_suspects_are_settled_after_the_effort():
    assert stress("exp3", **SUSPECT).verdict == "refuted"


def test_a_suspect_that_was_not_confirmed_is_inconclusive(monkeypatch):
    monkeypatch.setattr(CounterexampleSearch, "_settle_suspects", lambda *_: None)
    result = stress("exp3", **SUSPECT)
    assert result.verdict == "inconclusive" and verify("exp3", **result.closest.keywords).verdict == "refuted"
    assert result.closest.keywords["seed"] != result.closest.experiment.seed
    assert result.effort.enough and "neither confirmed nor cleared" in repr(result)


def test_a_ratio_above_one_never_stands_beside_unrefuted(monkeypatch):
    # The regret is 1/2, so luck puts about half of all first looks above the bound.
    monkeypatch.setattr(CounterexampleSearch, "_settle_suspects", lambda *_: None)
    results = [stress("exp3", bound=0.5, seed=seed, tries=1, **ONE_ROUND, **CALM) for seed in range(8)]
    assert {(each.verdict.value, each.closest.ratio > 1) for each in results} == {
        ("unrefuted", False),
        ("inconclusive", True),
    }


@pytest.mark.parametrize("effort", [{}, {"tries": 500}])
def test_a_search_that_the_clock_cuts_short_is_inconclusive(effort):
    result = stress("exp3", policy=subjects.SlowExp3, seconds=0.3, workers=1, **effort)
    assert result.verdict == "inconclusive" and result.to_json()["effort"]["enough"] is False
    assert "where unrefuted needs" in result.meaning and "give --seconds" in result.meaning


def test_a_search_that_the_clock_cuts_short_in_its_last_steps_is_inconclusive(monkeypatch):
    def out_of_time(_):
        raise OutOfTime

    monkeypatch.setattr(cost_model, "_COMPILED_EFFORT", 0.3)
    monkeypatch.setattr(SmallRateSearch, "finish", out_of_time)
    result = stress("exp3-ix", **CALM)
    assert result.verdict == "inconclusive" and 0.3 <= result.effort.done < result.effort.needed


def test_the_search_ends_with_its_effort_however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(cost_model, "_COMPILED_EFFORT", 0.3)
    quick, play = stress("exp3-ix", **CALM), Engine.play
    monkeypatch.setattr(Engine, "play", lambda *given: (time.sleep(0.02), play(*given))[1])
    slow = stress("exp3-ix", **CALM)
    assert quick.verdict == slow.verdict == "unrefuted" and quick.effort.done >= quick.effort.needed == 0.3
    assert (quick.effort.rounds, quick.replay) == (slow.effort.rounds, slow.replay)


def test_more_seconds_than_the_default_lengthen_the_search(monkeypatch):
    monkeypatch.setattr(cost_model, "_COMPILED_EFFORT", 0.1)
    monkeypatch.setattr(stress_command, "SECONDS", CALM["seconds"] / 3)
    assert assert_unrefuted("exp3-ix", **CALM).effort.done >= 0.3


def test_a_search_is_not_unrefuted_where_its_own_runs_refute_a_mean():
    # The regret is 1/2. The one instance is seen to be a few percent above the bound, and is never confirmed.
    found = CounterexampleSearch(
        TrialRunner(TheoremQuery("exp3", ONE_ROUND | {"bound": 0.47}), Engine(1), 0), 1e-3, 0, 1
    )
    found.runner.run(found.first, 20_000)
    assert found.first.ratios["regret"].high < 1.1 and found.first.seems_to_fail("regret", 1e-3)


def test_a_claim_that_can_be_checked_only_at_some_sizes_does_not_stop_the_search():
    result = stress("conservative-ucb", noise="gaussian", sigma=1e-11, tries=8, **CALM)
    assert result.effort.instances == 8 and list(result.not_checked) == ["coverage"]


def test_a_search_on_data_says_what_the_data_are_taken_for():
    result = stress("exp3", rewards=[[0.2, 0.9]] * 50, tries=1, **CALM)
    assert "replayed" in result.to_json()["notes"][-1] and "replayed" in repr(result)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"alpha": 0}, AssumptionError, "alpha > 0"),
        ({"policy": "ubc"}, InputError, "Did you mean 'ucb'"),
        ({"claim": "regrets"}, InputError, "Did you mean 'regret'"),
        ({"seconds": -1}, InputError, "seconds"),
        ({"seconds": math.inf}, InputError, "seconds"),
    ],
)
def test_bad_input_is_refused(keywords, error, words):
    with pytest.raises(error, match=words):
        stress("conservative-ucb", **keywords)


def test_assertions_pass_only_on_their_own_verdict():
    assert assert_supported("exp3", horizon=1000, workers=1).verdict == "supported"
    with pytest.raises(AssertionError, match="vacuous"):
        assert_supported("exp3", horizon=2, workers=1)
    with pytest.raises(AssertionError, match="inconclusive"):
        assert_supported("exp3-ix", runs=2, workers=1)
    with pytest.raises(AssertionError, match="vacuous"):
        assert_unrefuted("exp3", bound="n", horizon=5, means="1,0", noise="none", **CALM)
    with pytest.raises(AssertionError, match="refuted"):
        assert_conforms("exp3", policy=subjects.Frozen, **CALM)
