"""Policies that stop and recommend: the two theorems, users' own policies, and runs that do not stop."""

from dataclasses import replace
from itertools import count
from math import ceil, exp, log, log2, sqrt

import numpy as np
import pytest
from first_arm import DeclaredFirstArm
from regretproof.algorithms import CompiledPolicy, kernel, recommendations, start
from regretproof.bounds import InputError, bound, theorem
from regretproof.bounds.errors import AssumptionError, UserCodeError
from regretproof.bounds.symbols import width
from regretproof.verification import conform, simulate, stress, trace, verify

ONE = {"workers": 1}


class Elimination:
    """Successive Elimination, word for word. It objects to any call after its answer."""

    def __init__(self, setting, rng):
        self.setting, self.alive, self.stopped = setting, list(range(setting.arms)), False
        self.rewards, self.waiting = dict.fromkeys(self.alive, 0.0), list(self.alive)
        self.phase = 1

    def choose(self, context):
        assert not self.stopped
        return self.waiting[0]

    def update(self, arm, reward):
        assert not self.stopped
        self.rewards[self.waiting.pop(0)] += reward
        if not self.waiting:
            t, best = self.phase, max(self.rewards[arm] for arm in self.alive)
            radius = sqrt(log(5 * self.setting.arms * t**2 / self.setting.delta) / t)
            self.alive = [arm for arm in self.alive if best / t - self.rewards[arm] / t < 2 * radius]
            self.waiting, self.phase = list(self.alive), t + 1

    def recommend(self):
        assert not self.stopped
        self.stopped = len(self.alive) == 1
        return self.alive[0] if self.stopped else None


class Halving:
    """Sequential Halving, word for word."""

    def __init__(self, setting, rng):
        self.horizon, self.phases = setting.horizon, ceil(log2(setting.arms))
        self.begin(list(range(setting.arms)))

    def begin(self, alive):
        self.rewards = dict.fromkeys(alive, 0.0)
        self.waiting = alive * (self.horizon // (self.phases * len(alive)))

    def choose(self, context):
        return self.waiting[0]

    def update(self, arm, reward):
        self.rewards[self.waiting.pop(0)] += reward
        if not self.waiting:
            ranked = sorted(self.rewards, key=lambda arm: -self.rewards[arm])
            self.begin(sorted(ranked[: ceil(len(ranked) / 2)]))

    def recommend(self):
        return next(iter(self.rewards)) if len(self.rewards) == 1 else None


def answering(answer):
    class Answers(DeclaredFirstArm):
        def recommend(self):
            return answer

    return Answers


@pytest.mark.parametrize("arms", [2, 3, 5, 8, 21])
@pytest.mark.parametrize("noise", ["bernoulli", "uniform"])
@pytest.mark.parametrize(
    ("name", "literal", "horizon"),
    [("successive-elimination", Elimination, 9000), ("sequential-halving", Halving, 230)],
)
def test_the_built_in_policies_play_and_stop_as_the_literal_ones(name, literal, horizon, noise, arms):
    means = np.random.default_rng(arms).permutation([0.9, *np.linspace(0.1, 0.45, arms - 1)])
    instance = {"means": means, "noise": noise, "horizon": horizon, "delta": 0.05}
    ours, theirs = trace(name, **instance), trace(literal, **instance)
    assert ours["recommendation"][-1] >= 0 and set(ours["recommendation"][:-1]) == {-1}
    for column in "arm", "recommendation":
        assert ours[column].tolist() == theirs[column].tolist()
    ours, theirs = (simulate(policy, runs=6, **instance, **ONE) for policy in (name, literal))
    assert ours.counts == theirs.counts
    for measured in "pulls", "pseudo_regret":
        assert ours.summaries[measured].values.tolist() == theirs.summaries[measured].values.tolist()


@pytest.mark.parametrize("delta", [0.9, 0.05, 1e-9])
@pytest.mark.parametrize("means", [(0.9, 0.5, 0.1), (0, 1), (0.2, 0.35, 0.2, 0.3, 0.01)])
def test_the_bounds_are_the_literal_ones(means, delta):
    arms, gaps = len(means), sorted(max(means) - mean for mean in means)[1:]
    phases = [next(t for t in count(1) if 4 * sqrt(log(5 * arms * t**2 / delta) / t) <= gap) for gap in gaps]
    assert bound("successive-elimination", means=means, delta=delta).bounds["pulls"] == sum(phases) + max(phases)
    hardness, halvings = max(rank / gap**2 for rank, gap in enumerate(gaps, 2)), ceil(log2(arms))
    error = 3 * halvings * exp(-2000 / (16 * hardness * halvings))
    assert bound("sequential-halving", means=means).bounds["best-arm"] == pytest.approx(error)


def test_the_values_measured_by_separate_implementations():
    assert bound("successive-elimination").bounds["pulls"] == 4650
    found = simulate("successive-elimination", runs=4000, horizon=4650, **ONE).to_json()
    assert abs(found["pulls"]["mean"] - 986.4) < 4 * np.hypot(found["pulls"]["se"], 1.4)
    assert (found["wrong_answers"], found["unfinished"]) == (0, 0)
    for horizon, rate, se in (120, 0.0579, 0.00025), (300, 0.0069, 0.0001):
        wrong = simulate("sequential-halving", horizon=horizon, runs=10**5, **ONE).counts["wrong_answers"] / 10**5
        assert abs(wrong - rate) < 4 * sqrt(se**2 + rate / 10**5)


def test_the_bound_on_the_error_says_something_once_it_is_below_1():
    found = verify("sequential-halving", horizon=120, runs=1, **ONE)["best-arm"]
    assert (found.verdict, found.informative_from) == ("vacuous", ceil(400 * log(6)))


def test_too_narrow_a_width_is_refuted():
    stated = theorem("successive-elimination")
    narrow = replace(stated, tuning={**stated.tuning, width: stated.tuning[width] / 30})
    assert verify(narrow, claim="best-arm", means=(0.6, 0.5), **ONE).verdict == "refuted"


@pytest.mark.parametrize("name", ["successive-elimination", "sequential-halving"])
def test_what_the_theorems_do_not_cover_is_refused(name):
    with pytest.raises(AssumptionError, match="one is the highest"):
        verify(name, means=(0.5, 0.5, 0.1))
    with pytest.raises(AssumptionError, match="sigma"):
        verify(name, noise="gaussian", sigma=2)
    with pytest.raises(InputError, match=r"recommend\(self\)"):
        verify(name, policy="ucb")
    with pytest.raises(InputError, match="not when a policy stops"):
        conform(name, policy=Elimination)


def test_runs_that_do_not_stop_support_nothing():
    cut = verify("successive-elimination", horizon=500, runs=1000, **ONE)
    assert [finding.verdict for finding in cut.claims] == ["inconclusive"] * 3
    assert "raise --horizon" in " ".join(repr(cut).split())
    never = {"policy": answering(None), "runs": 300, **ONE}
    found = verify("sequential-halving", horizon=1000, **never)["best-arm"]
    assert (found.verdict, found.details["unfinished"], found.used) == ("inconclusive", 300, None)
    result = verify("successive-elimination", means=(0, 1), horizon=600, **never)
    assert (result["best-arm"].verdict, result["pulls"].verdict) == ("inconclusive", "refuted")
    assert simulate(answering(None), horizon=20, runs=3, **ONE).counts == {"wrong_answers": 0, "unfinished": 3}


def test_a_search_finds_no_evidence_in_runs_that_do_not_stop():
    found = stress("successive-elimination", horizon=20, tries=20, **ONE)
    assert found.verdict == "inconclusive" and "had not stopped" in found.meaning
    assert {outcome.ratio for outcome in found.claims} == {None}


def test_a_block_ends_with_its_last_run():
    assert verify("successive-elimination", policy=answering(0), horizon=10**8, runs=1000, **ONE).verdict == "supported"


@pytest.mark.parametrize("answer", [3, -1, 0.0, False, "best"])
def test_an_impossible_recommendation_is_an_error(answer):
    with pytest.raises(UserCodeError, match=r"recommend returned .* must return None to go on"):
        simulate(answering(answer), horizon=5, runs=2, **ONE)


def test_recommendations_that_depend_on_other_runs_are_found_out():
    class Shares(answering(None)):
        asked = 0

        def recommend(self):
            Shares.asked += 1
            return int(Shares.asked > 30)

    with pytest.raises(UserCodeError, match="arm 0 was recommended at first, and then arm 1"):
        verify("successive-elimination", policy=Shares, horizon=1, runs=200, **ONE)


def test_a_claim_about_regret_leaves_an_unrelated_recommend_alone():
    assert verify("exp3", policy=answering("unrelated"), horizon=300, runs=2, **ONE).claims


def test_a_claim_about_regret_asks_what_an_answer_at_once_means():
    with pytest.raises(UserCodeError, match="only names the best arm so far, rename the method"):
        verify("exp3", policy=answering(0), horizon=300, runs=2, **ONE)


class CommitsToArm1:
    """It would play arm 2 for ever, but stops after ten pulls."""

    deterministic = True

    def __init__(self, setting, rng):
        self.pulls = 0

    def choose(self, context):
        assert self.pulls < 10
        return 2

    def update(self, arm, reward):
        self.pulls += 1

    def recommend(self):
        return 1 if self.pulls == 10 else None


def test_a_policy_stops_under_a_theorem_that_says_nothing_of_stopping():
    instance = {"means": (0.5, 0.3, 0.9), "noise": "none", "horizon": 5000, **ONE}
    result = verify("ucb1", policy=CommitsToArm1, runs=200, **instance)
    assert result.verdict == "refuted" and result["regret"].estimate == pytest.approx(4990 * 0.6)
    assert "plays that arm to the horizon" in str(result)
    assert conform("fixed-arm", policy=CommitsToArm1, params={"arm": 2}, arms=3, **ONE).verdict == "refuted"


def test_a_base_that_stops_is_followed_to_its_answer():
    class PlaysArm1(CommitsToArm1):
        recommend = None

        def choose(self, context):
            return 2 if self.pulls < 10 else 1

    instance = {"means": (0.5, 0.3, 0.9), "noise": "none", "horizon": 500, "alpha": 0.1, "runs": 3, **ONE}
    stopped, written_out = (simulate("safe-play", base=each, **instance) for each in (CommitsToArm1, PlaysArm1))
    assert stopped.pseudo_regret.mean == written_out.pseudo_regret.mean > 0.4 * 500


@kernel
def play_arm_0(answers, now):
    now.arm[:] = 0


@kernel
def recommend_the_round(answers, now):
    answers[:] = now.t


class ChangesItsMind(CompiledPolicy):
    exposes = ("recommendation",)

    def attach(self, block):
        answers = recommendations(block)
        block.on("choose", play_arm_0, answers)
        block.on("update", recommend_the_round, answers)


def test_a_compiled_policy_is_held_to_its_first_recommendation():
    result = simulate(ChangesItsMind, means=(0.2, 0.7), horizon=50, runs=300, **ONE)
    assert (result.summaries["pulls"].greatest, result.counts["wrong_answers"]) == (1, 0)
    assert result.pseudo_regret.mean == pytest.approx(0.5)


def test_a_compiled_policy_must_say_that_it_recommends():
    class Undeclared(ChangesItsMind):
        exposes = ()

    with pytest.raises(UserCodeError, match="recommends arms; set exposes"):
        simulate(Undeclared, means=(0.2, 0.7), horizon=50, runs=3, **ONE)


def test_stepping_by_hand_gives_the_recommendation():
    policy, answers = start("sequential-halving", means=(0.5, 0.5), horizon=4), []
    for _ in range(4):
        policy.update(arm := policy.choose(), arm)
        answers.append(policy.recommend())
    assert answers == [None, None, None, 1]
