"""A user's noise under a class of rewards."""

import pytest
from regretproof.bounds import AssumptionError, InputError
from regretproof.verification import verify
from ucb1_theorem import ucb1

SHORT = {"horizon": 600, "runs": 8, "workers": 1}


class Coin:
    def __init__(self, setting, rng):
        self.rng, self.t = rng, 0

    def reward(self, arm, mean):
        return float(self.rng.random() < mean)


class Steady(Coin):
    def reward(self, arm, mean):
        return mean


class OnceTooHigh(Coin):
    """Later than the probe's rounds, so only the runs themselves can show it."""

    def reward(self, arm, mean):
        self.t += 1
        return 1.001 if self.t == 590 else super().reward(arm, mean)


@pytest.mark.parametrize(
    ("name", "noise", "words"),
    [
        ("bounded", OnceTooHigh, r"in \[0, 1\]. But your noise paid 1.001 for arm \d, in round 590"),
        ("bernoulli", Steady, "each 0 or 1. But your noise paid 0.5 for arm 0, in round 1"),
        ("gaussian", Coin, "Gaussian noise, and no audit can show"),
    ],
)
def test_noise_outside_the_class_is_refused(name, noise, words):
    with pytest.raises(AssumptionError, match=words):
        verify(ucb1(rewards=name), noise=noise, sigma=0.5, **SHORT)


def test_only_a_class_of_bounded_rewards_implies_sigma():
    assert verify(ucb1(rewards="bounded"), noise=Coin, **SHORT).to_json()["instance"]["sigma"] == 0.5
    with pytest.raises(AssumptionError, match="your noise paid"):
        verify(ucb1(rewards="bounded"), noise=OnceTooHigh, **SHORT)
    with pytest.raises(InputError, match="state it with --sigma"):
        verify(ucb1(rewards="subgaussian"), noise=Coin, **SHORT)


def test_coins_pass_beside_a_constant_default_and_what_is_trusted_is_said():
    result = verify(ucb1(rewards="bernoulli", constant_default=True), noise=Coin, **SHORT)
    assert "paid only Bernoulli rewards" in " ".join(repr(result).split())
