"""Plain forms of UCB whose mean regret is about linear, for `stress.py linear-regret`."""

import math


class SmallBonus:
    """It explores a hundred times too little, and so locks on to a worse arm in some runs."""

    deterministic = True
    constant = 0.02

    def __init__(self, setting, rng):
        self.rng, self.t = rng, 0
        self.pulls, self.totals = [0] * setting.arms, [0.0] * setting.arms

    def index(self, arm):
        pulls = self.pulls[arm]
        return self.totals[arm] / pulls + math.sqrt(self.constant * math.log(self.t) / pulls) if pulls else math.inf

    def choose(self, context):
        self.t += 1
        return max(range(len(self.pulls)), key=self.index)

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.totals[arm] += reward


class ConstantExploration(SmallBonus):
    """UCB1, but for a random arm in one round of 500."""

    deterministic = False
    constant = 2

    def choose(self, context):
        arm = super().choose(context)
        return int(self.rng.integers(len(self.pulls))) if self.rng.random() < 0.002 else arm
