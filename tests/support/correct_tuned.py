"""Correct policies that come by their tuning in every way: by name, all at once, in part, or written into the code.

The small methods are the places where faulty_tuned.py goes wrong.
"""

import math
from types import SimpleNamespace

import literal_linear
import numpy as np

CORRECT = {
    each.__name__: (each, name, {})
    for each, name in [
        (literal_linear.WithInverse, "linucb"),
        (literal_linear.ShermanMorrison, "linucb"),
        (literal_linear.Clucb, "clucb"),
    ]
}


def plays_as(name, registry=CORRECT, **options):
    def note(policy):
        registry[policy.__name__] = policy, name, options
        return policy

    return note


@plays_as("linucb")
class LinUcbWithGivenRadius:
    """It keeps only the inverse of V, and takes the radius as it is handed."""

    def __init__(self, setting, rng):
        self.setting, self.radius, self.t = setting, setting.params["radius"], 0
        self.inverse, self.b = self.first_inverse(np.eye(setting.dimension)), np.zeros(setting.dimension)

    def first_inverse(self, identity):
        return identity / self.setting.params["lambda"]

    def choose(self, context):
        self.t, self.actions = self.t + 1, context
        moved = context @ self.inverse
        return (moved @ self.b + self.radius(self.t) * np.sqrt(np.einsum("ad,ad->a", moved, context))).argmax()

    def update(self, arm, reward):
        action = self.actions[arm]
        moved = self.inverse @ action
        self.inverse -= np.outer(moved, moved) / self.divisor(moved @ action)
        self.b += reward * action

    def divisor(self, squared_norm):
        return 1 + squared_norm


@plays_as("linucb")
class LinUcbAtTheDefaults(LinUcbWithGivenRadius):
    def first_inverse(self, identity):
        return identity


@plays_as("linucb")
class LinUcbForUnitVectors(literal_linear.WithInverse):
    """It takes lambda, and has both norms written in."""

    def __init__(self, setting, rng):
        self.setting, self.d, self.t = setting, setting.dimension, 0
        self.lam, self.D, self.S = setting.params["lambda"], 1, 1
        self.V, self.b = self.lam * np.eye(self.d), np.zeros(self.d)


@plays_as("linucb")
class LinUcbByCholesky(literal_linear.WithInverse):
    def widths(self, actions):
        return np.linalg.norm(np.linalg.solve(np.linalg.cholesky(self.V), actions.T), axis=0)


@plays_as("epsilon-greedy")
class GreedyWithKeywords:
    def __init__(self, setting, rng):
        self.rng, self.K, self.t = rng, setting.arms, 0
        self.pulls, self.means = [0] * self.K, [0.0] * self.K
        self.configure(**setting.params)

    def configure(self, c=6, d=0.4, **others):
        self.c, self.d = c, d

    def epsilon(self):
        return self.c * self.K / (self.d**2 * self.t)

    def choose(self, context):
        self.t += 1
        explores = self.rng.random() < self.epsilon()
        return int(self.rng.random() * self.K) if explores else self.means.index(max(self.means))

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.means[arm] += (reward - self.means[arm]) / self.pulls[arm]


@plays_as("epsilon-greedy")
class GreedyThatOnlyLogsItsParams(GreedyWithKeywords):
    def configure(self, **params):
        self.log, self.c, self.d = f"started with {params}", 6, 0.4


@plays_as("epsilon-greedy")
class GreedyWithANamespace(GreedyWithKeywords):
    def configure(self, **params):
        self.config = SimpleNamespace(**params)

    def epsilon(self):
        return self.config.c * self.K / (0.16 * self.t)


@plays_as("exp3-auer")
class AuerWithGivenGamma:
    """Weights that are kept at a total of 1."""

    def __init__(self, setting, rng):
        self.rng, self.K, self.gamma = rng, setting.arms, self.read_gamma(setting)
        self.weights = [1 / self.K] * self.K

    def read_gamma(self, setting):
        return setting.params["gamma"]

    def chance(self, arm):
        return (1 - self.gamma) * self.weights[arm] + self.gamma / self.K

    def choose(self, context):
        left = self.rng.random()
        for arm in range(self.K - 1):
            if (left := left - self.chance(arm)) < 0:
                return arm
        return self.K - 1

    def rate(self):
        return self.gamma / self.K

    def update(self, arm, reward):
        self.weights[arm] *= math.exp(self.rate() * reward / self.chance(arm))
        total = sum(self.weights)
        self.weights = [weight / total for weight in self.weights]


@plays_as("exp3-auer")
class AuerAtTheDefault(AuerWithGivenGamma):
    def read_gamma(self, setting):
        return 0.1


@plays_as("fixed-arm")
class GivenArm:
    def __init__(self, setting, rng):
        self.arm = setting.params["arm"]

    def choose(self, context):
        return self.arm

    def update(self, arm, reward):
        pass


@plays_as("index:mean+sigma*sqrt(2*log(t)/pulls)")
class UcbAsAGenerator:
    def __init__(self, setting, rng):
        self.sigma, self.steps = setting.sigma, self.play(setting.arms)
        self.next_arm = next(self.steps)

    def play(self, arms):
        totals, pulls, t = [], [1] * arms, arms
        for arm in range(arms):
            totals.append((yield arm))
        while True:
            t += 1
            arm = max(range(arms), key=lambda arm: totals[arm] / pulls[arm] + self.width(t, pulls[arm]))
            totals[arm] += yield arm
            pulls[arm] += 1

    def width(self, t, pulls):
        return math.sqrt(2 * self.sigma**2 * math.log(t) / pulls)

    def choose(self, context):
        return self.next_arm

    def update(self, arm, reward):
        self.next_arm = self.steps.send(reward)


@plays_as("exp3-ix")
class Exp3IxThatDerivesItsRate:
    """It reads gamma alone, and draws its next arm as soon as it has learnt."""

    def __init__(self, setting, rng):
        self.rng, self.gamma, self.losses = rng, setting.params["gamma"], [0.0] * setting.arms
        self.draw()

    def draw(self):
        least = min(self.losses)
        weights = [math.exp(2 * self.gamma * (least - loss)) for loss in self.losses]
        self.arm = min(range(len(weights)), key=lambda arm: self.rng.exponential() / max(weights[arm], 1e-300))
        self.chance = weights[self.arm] / sum(weights)

    def choose(self, context):
        return self.arm

    def update(self, arm, reward):
        self.losses[arm] += (1 - reward) / (self.chance + self.gamma)
        self.draw()
