"""An index formula, or a user's class, as the reference."""

import correct_policies
import correct_textbook as correct
import faulty_policies
import faulty_textbook as faulty
import pytest
from regretproof.bounds import InputError, UserCodeError
from regretproof.verification import conform

INDEX = "index:mean + sqrt(c*log(t - 1)/pulls)"


@pytest.mark.parametrize(
    ("reference", "policy", "options"),
    [
        (INDEX, correct.Ucb1Running, {"params": {"c": 2}}),
        (correct.Ucb1Lists, correct.Ucb1Running, {}),
        (correct.Ucb1Running, "ucb1", {}),
        (correct.ThompsonLists, correct.ThompsonArrays, {}),
        (correct.Exp3AuerLists, correct.Exp3AuerRunning, {}),
    ],
)
def test_the_same_rule_in_another_style_is_not_refuted(reference, policy, options, briefly):
    for result in briefly(reference, policy, (4, 20), **options):
        assert result.verdict == "unrefuted" and result.choices


@pytest.mark.parametrize(
    ("reference", "policy", "options"),
    [
        (INDEX, correct.Ucb1Running, {"params": {"c": 1}, "probe": 1}),
        (correct.Ucb1Lists, faulty.Ucb1LogBase10, {"probe": 2}),
        (correct.ThompsonLists, faulty.ThompsonShapesSwapped, {"probe": 8, "means": "0.9,0.1"}),
        (correct.Exp3AuerLists, faulty.Exp3AuerRewardsForLosses, {"probe": 11}),
    ],
)
def test_another_rule_is_refuted(reference, policy, options, without_rivals):
    result = conform(reference, policy=policy, seconds=600, workers=1, **options)
    assert result.verdict == "refuted" and result.witness.expected[result.witness.played] < 1


class LearnsFromItsOwnChoice(correct.ThompsonLists):
    def choose(self, context):
        self.chosen = super().choose(context)
        return self.chosen

    def update(self, arm, reward):
        super().update(self.chosen, reward)


def test_a_class_that_cannot_follow_another_history_refutes_nothing():
    with pytest.raises(InputError, match="does not agree with itself"):
        conform(LearnsFromItsOwnChoice, policy=correct.ThompsonLists, probe=4, seconds=600, workers=1)


def test_a_class_that_raises_on_an_arm_that_it_never_draws_is_told_the_remedy():
    with pytest.raises(UserCodeError, match=r"(?s)ZeroDivisionError.*give it probabilities\(\)"):
        conform(correct_policies.Exp3, policy=faulty_policies.NoImportanceWeight, probe=4, seconds=600, workers=1)


class Greedy:
    deterministic, first_estimate = True, 0.0

    def __init__(self, setting, rng):
        self.pulls, self.estimates = [0] * setting.arms, [self.first_estimate] * setting.arms

    def choose(self, context):
        return self.estimates.index(max(self.estimates))

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.estimates[arm] += (reward - self.estimates[arm]) / self.pulls[arm]


class Optimistic(Greedy):
    first_estimate = 2.0


@pytest.mark.parametrize(("reference", "policy"), [(Greedy, Optimistic), (Optimistic, Greedy)])
def test_whether_untried_arms_are_played_is_part_of_a_class(reference, policy, without_rivals):
    assert conform(reference, policy=policy, means="0.1,0.9", noise="none", workers=1).verdict == "refuted"
