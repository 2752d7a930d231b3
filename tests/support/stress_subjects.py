"""Plain policies for the search to judge."""

import math
import time

import numpy as np


class Exp3:
    def __init__(self, setting, rng):
        self.eta, self.rng, self.losses = setting.params["eta"], rng, [0.0] * setting.arms

    def choose(self, context):
        least = min(self.losses)
        self.weights = [math.exp(self.eta * (least - loss)) for loss in self.losses]
        left = self.rng.random() * sum(self.weights)
        for arm, weight in enumerate(self.weights):
            if (left := left - weight) < 0:
                return arm
        return self.losses.index(least)

    def update(self, arm, reward):
        self.losses[arm] += (1 - reward) * sum(self.weights) / self.weights[arm]


class Frozen(Exp3):
    def update(self, arm, reward):
        pass


class ClippedExp3(Exp3):
    def update(self, arm, reward):
        self.losses[arm] += (1 - reward) / max(0.05, self.weights[arm] / sum(self.weights))


class SlowExp3(Exp3):
    def update(self, arm, reward):
        time.sleep(0.005)
        super().update(arm, reward)


class Overflowing(Exp3):
    total = 0.0

    def update(self, arm, reward):
        self.total += reward
        math.exp(self.total / 20)
        super().update(arm, reward)


class Hanging(Exp3):
    def choose(self, context):
        while True:
            pass


class OneRoundLate:
    """Safe-Play that checks the budget through the last round, and not through this one."""

    def __init__(self, setting, rng):
        self.floor, self.received, self.rounds = (1 - setting.alpha) * setting.default_mean, 0.0, 0

    def choose(self, context):
        return int(self.rounds > 0 and self.received >= self.floor * self.rounds)

    def update(self, arm, reward):
        self.received, self.rounds = self.received + reward, self.rounds + 1


class Squeamish:
    """It keeps to arm 0, and raises on a reward that no plain run sees."""

    deterministic = True

    def __init__(self, setting, rng):
        pass

    def choose(self, context):
        return 0

    def update(self, arm, reward):
        if abs(reward) > 8:
            raise ValueError("too large")


class Greedy:
    """It plays each arm once, and then the best so far."""

    def __init__(self, setting, rng):
        self.pulls, self.means = [0] * setting.arms, [math.inf] * setting.arms

    def choose(self, context):
        return self.means.index(max(self.means))

    def update(self, arm, reward):
        total = self.means[arm] * self.pulls[arm] if self.pulls[arm] else 0
        self.pulls[arm] += 1
        self.means[arm] = (total + reward) / self.pulls[arm]


class StaleIndex(Greedy):
    """UCB1 that works out only the played arm's index, so arm 0's first has log(1) for its width."""

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.indices = list(self.means)

    def choose(self, context):
        return self.indices.index(max(self.indices))

    def update(self, arm, reward):
        super().update(arm, reward)
        self.indices[arm] = self.means[arm] + math.sqrt(2 * math.log(sum(self.pulls)) / self.pulls[arm])


class EpsilonGreedy(Greedy):
    deterministic = False
    epsilon = 0.004

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.rng, self.arms = rng, setting.arms

    def choose(self, context):
        return int(self.rng.integers(self.arms)) if self.rng.random() < self.epsilon else super().choose(context)


class DiagonalLinUCB:
    """It keeps only the diagonal of V, so its estimate is biased where actions are not along the axes."""

    deterministic = True

    def __init__(self, setting, rng):
        self.radius, self.round = setting.params["radius"], 0
        self.gram, self.sums = np.full(setting.dimension, float(setting.params["lambda"])), np.zeros(setting.dimension)

    def choose(self, actions):
        self.actions, self.round = actions, self.round + 1
        widths = np.sqrt(actions**2 @ (1 / self.gram))
        return int((actions @ (self.sums / self.gram) + self.radius(self.round) * widths).argmax())

    def update(self, arm, reward):
        self.gram += self.actions[arm] ** 2
        self.sums += reward * self.actions[arm]


class OnGains(Exp3):
    """It estimates gains, and mixes in no exploration."""

    def update(self, arm, reward):
        self.losses[arm] -= reward * sum(self.weights) / self.weights[arm]


class FallingEpsilon:
    floor = 0.0

    def __init__(self, setting, rng):
        self.rng, self.scale = rng, setting.arms * setting.params["c"] / setting.params["d"] ** 2
        self.pulls, self.means, self.t = [0] * setting.arms, [0.0] * setting.arms, 0

    def choose(self, context):
        self.t += 1
        explores = self.rng.random() < max(self.floor, self.scale / self.t)
        return int(self.rng.integers(len(self.means))) if explores else self.means.index(max(self.means))

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.means[arm] += (reward - self.means[arm]) / self.pulls[arm]


class FlooredEpsilon(FallingEpsilon):
    floor = 0.25


class GivesUp:
    """It plays the arms in turn, and names the leader after 5,000 pulls of each."""

    deterministic = True

    def __init__(self, setting, rng):
        self.totals, self.t = [0.0] * setting.arms, 0

    def choose(self, context):
        return self.t % len(self.totals)

    def update(self, arm, reward):
        self.totals[arm] += reward
        self.t += 1

    def recommend(self):
        return self.totals.index(max(self.totals)) if self.t >= 5000 * len(self.totals) else None
