"""Slips of one line, most of which would be invisible at some one value of a parameter or on some one instance."""

import math
from functools import partial

import correct_policies as plain
import correct_textbook as textbook
import correct_tuned as correct
import literal_linear as linear
import numpy as np

FAULTY = {
    each.__name__: (each, "linucb", {})
    for each in (linear.NoSquareRoot, linear.NeverUpdatesV, linear.DiagonalOfV, linear.KeepsFirstActions)
} | {"LearnsWhenForced": (linear.LearnsWhenForced, "clucb", {})}
meant_as = partial(correct.plays_as, registry=FAULTY)


@meant_as("linucb")
class LambdaNotInverted(correct.LinUcbWithGivenRadius):
    def first_inverse(self, identity):
        return identity * self.setting.params["lambda"]


@meant_as("linucb")
class LambdaReadAndIgnored(correct.LinUcbWithGivenRadius):
    def first_inverse(self, identity):
        self.regulariser = self.setting.params["lambda"]
        return identity


@meant_as("linucb")
class LambdaInShermanMorrison(correct.LinUcbWithGivenRadius):
    def divisor(self, squared_norm):
        return self.setting.params["lambda"] + squared_norm


@meant_as("linucb")
class RadiusOneRoundBehind(correct.LinUcbWithGivenRadius):
    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.radius = lambda t: setting.params["radius"](max(1, t - 1))


@meant_as("linucb")
class NormsSwapped(linear.LinUcb):
    def __init__(self, setting, rng):
        super().__init__(setting)
        self.D, self.S = self.S, self.D


@meant_as("linucb")
class ActionNormNotSquared(linear.LinUcb):
    def __init__(self, setting, rng):
        super().__init__(setting)
        self.D = math.sqrt(self.D)


@meant_as("linucb")
class NoRootOfLambda(linear.LinUcb):
    def __init__(self, setting, rng):
        super().__init__(setting)
        self.S *= math.sqrt(self.lam)


@meant_as("linucb")
class ArmsForDimension(linear.LinUcb):
    def __init__(self, setting, rng):
        super().__init__(setting)
        self.d = setting.arms


@meant_as("linucb")
class RadiusMayFallBelowOne(linear.LinUcb):
    def radius(self):
        level = self.d * math.log(1 + self.t * self.D**2 / (self.d * self.lam)) - 2 * math.log(self.setting.delta)
        return math.sqrt(self.lam) * self.S + self.setting.sigma * math.sqrt(level)


@meant_as("linucb")
class ActionsNormalised(linear.LinUcb):
    def choose(self, context):
        return super().choose(context / np.maximum(1, np.linalg.norm(context, axis=1, keepdims=True)))


@meant_as("clucb")
class ThetaNormSquared(linear.Clucb):
    def __init__(self, setting, rng):
        super().__init__(setting)
        self.S **= 2


@meant_as("clucb")
class BaselineMeanAveraged(linear.Clucb):
    def __init__(self, setting, rng):
        super().__init__(type(setting)(**vars(setting) | {"default_means": (setting.default_mean,)}))


@meant_as("clucb")
class RadiusByRoundsAndNotPulls(linear.Clucb):
    def radius(self):
        pulls, self.N = self.N, self.N and self.t - 1
        radius, self.N = super().radius(), pulls
        return radius


@meant_as("epsilon-greedy")
class GapTimesItsDefault(correct.GreedyWithKeywords):
    def epsilon(self):
        return self.c * self.K / (self.d * 0.4 * self.t)


@meant_as("epsilon-greedy")
class ConstantRoundedDown(correct.GreedyWithKeywords):
    def configure(self, c, d, **others):
        self.c, self.d = int(c), d


@meant_as("exp3-auer")
class RateKeepsTheDefault(correct.AuerWithGivenGamma):
    def rate(self):
        return 0.1 / self.K


@meant_as("fixed-arm")
class ArmReadAndIgnored(correct.GivenArm):
    def choose(self, context):
        return 0


@meant_as("index:mean+sigma*sqrt(2*log(t)/pulls)")
class TwoAndSquareBothDropped(correct.UcbAsAGenerator):
    def width(self, t, pulls):
        return math.sqrt(self.sigma * math.log(t) / pulls)


@meant_as("contextual-exp3")
class ContextsShareOneList(plain.ContextualExp3):
    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.by_context = dict.fromkeys(range(setting.contexts), self.losses)


@meant_as("contextual-exp3")
class ContextFromTheRoundBefore(plain.ContextualExp3):
    last = 0

    def distribution(self, context):
        context, self.last = self.last, context
        return super().distribution(context)


@meant_as("contextual-exp3")
class ContextAssumedToRotate(plain.ContextualExp3):
    def distribution(self, context):
        return super().distribution((self.t - 1) % self.setting.contexts)


@meant_as("contextual-exp3", variant="anytime")
class OneClockForAllContexts(plain.ContextualExp3Anytime):
    t = 0

    def choose(self, context):
        self.learners[context].t, self.t = self.t, self.t + 1
        return super().choose(context)


@meant_as("exp4")
class KeepsFirstAdvice(plain.Exp4):
    def distribution(self, context):
        return super().distribution(context if self.t == 1 else self.advice)


@meant_as("exp4")
class AdviceRoundedToOneArm(plain.Exp4):
    def distribution(self, context):
        return super().distribution(np.eye(self.K)[context.argmax(axis=1)])


@meant_as("exp4")
class DividedByTheExpertsChance(plain.Exp4):
    def estimate(self, arm, reward):
        return (1 - reward) / self.trust[self.expert]


@meant_as("exp4-ix")
class ExplorationSpreadOverArms(plain.Exp4):
    def estimate(self, arm, reward):
        return (1 - reward) / (self.p[arm] + self.eta() / self.K)


@meant_as("etc")
class CommitsToTheLastReward(textbook.Etc, textbook.Lists):
    def learn(self, arm, reward):
        self.totals[arm] = reward


@meant_as("ucb-anytime")
class RewardsClipped(textbook.UcbAnytime, textbook.Lists):
    def learn(self, arm, reward):
        self.totals[arm] += min(1, max(0, reward))


@meant_as("ucb1")
class ZeroTakenForMissing(textbook.Ucb1, textbook.Lists):
    def update(self, arm, reward):
        super().update(arm, reward or 1e-3)


@meant_as("gaussian-thompson")
class BestStartsAtZero(textbook.GaussianThompson, textbook.Lists):
    def best(self, scores):
        return super().best(scores) if max(scores) > 0 or self.played < self.K else 0


@meant_as("safe-play")
class AlphaForItsComplement(plain.SafePlay):
    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.floor = setting.alpha * setting.default_mean


@meant_as("conservative-ucb")
class DefaultsRewardsInTheBudget(plain.ConservativeUcb):
    def assured(self):
        return super().assured() + self.totals[0] - self.pulls[0] * self.setting.default_mean
