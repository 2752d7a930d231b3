"""What a theorem can assume of the rewards: their class, and a constant default."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from .games import Game
from .instance import extremes
from .instance.instance import Instance
from .instance.noise import Bernoulli, Finite, Gaussian, OwnNoise, Resampled
from .instance.rewards import Oblivious
from .instance.values import Floats, spelled


class RewardHypothesis(ABC):
    """A hypothesis about the rewards that is no formula."""

    wording: str

    @abstractmethod
    def violation(self, instance: Instance) -> str | None:
        """If the instance breaks it: what is assumed, what was found, and the remedy."""


@dataclass(frozen=True)
class RewardClass(RewardHypothesis):
    """A class of laws for the rewards of the arms from `first_arm` on, which is 1 beside a constant default."""

    first_arm: int = 0

    default_noise = "bernoulli"
    support: ClassVar[str | None] = None
    """What every reward must be, in words, if the class limits that. A user's own noise is audited for it."""
    is_binary = False

    @property
    def in_unit_range(self) -> bool:
        return self.support is not None


class SubgaussianRewards(RewardClass):
    """Stochastic arms with any noise that sigma covers. The other stochastic classes are parts of this one."""

    wording = "means in [0, 1], and independent sigma-subgaussian noise"
    default_noise = "gaussian"

    def violation(self, instance: Instance) -> str | None:
        if instance.means is None and not instance.linear:
            return "arms whose means never change, and this adversary changes them; give --means."
        assert isinstance(instance.rewards, Oblivious)
        if wrong_law := self._wrong_law(instance, instance.rewards):
            return wrong_law
        noise, sigma, means = instance.noise, instance.sigma, instance.rewards.means
        if sigma < noise.default_sigma and sigma < (needed := noise.true_sigma(means)) * (1 - 1e-12):
            return f"sigma-subgaussian noise, but sigma is {sigma:g} and this noise needs {needed:g}; raise --sigma."
        return None

    def _wrong_law(self, instance: Instance, rewards: Oblivious) -> str | None:
        return None


class GaussianRewards(SubgaussianRewards):
    wording = "means in [0, 1], and independent Gaussian noise of standard deviation sigma"

    def _wrong_law(self, instance: Instance, rewards: Oblivious) -> str | None:
        if isinstance(rewards.noise, Gaussian):
            return None
        if "rewards" in instance.options:
            return "Gaussian noise, but rewards drawn from data are not Gaussian; give --means and --sigma instead."
        if isinstance(rewards.noise, OwnNoise):
            return "Gaussian noise, and no audit can show that your own noise is; use --noise gaussian."
        return f"Gaussian noise, but this noise is {rewards.noise.spelling}; use --noise gaussian."


class BoundedRewards(SubgaussianRewards):
    wording = "independent rewards in [0, 1], with means that never change"
    default_noise = "bernoulli"
    support = "rewards in [0, 1]"

    def _wrong_law(self, instance: Instance, rewards: Oblivious) -> str | None:
        if isinstance(rewards.noise, OwnNoise):
            return None
        low, high = rewards.support()[0].min(axis=0), rewards.support()[1].max(axis=0)
        for arm in np.flatnonzero((low < 0) | (high > 1)).tolist():
            remedy = "rescale the data with --range" if "rewards" in instance.options else "use --noise bernoulli"
            pays = f"pays from {low[arm]:.12g} to {high[arm]:.12g}"
            return f"{self.support}, but {arm_text(instance, arm)} {pays}; {remedy}."
        return None


class BernoulliRewards(SubgaussianRewards):
    """Any law on {0, 1} is Bernoulli, however it was given: by counts, by a log of clicks, or by no noise at 0 or 1."""

    wording = "independent Bernoulli rewards, with means that never change"
    default_noise = "bernoulli"
    support = "Bernoulli rewards, each 0 or 1"
    is_binary = True

    def _wrong_law(self, instance: Instance, rewards: Oblivious) -> str | None:
        if isinstance(rewards.noise, Bernoulli | OwnNoise):
            return None
        remedy = "give data of 0s and 1s, or --counts" if "rewards" in instance.options else "use --noise bernoulli"
        for arm, paid in enumerate(_possible_rewards(rewards)):
            if arm >= self.first_arm and len(others := paid[(paid != 0) & (paid != 1)]):
                return f"{self.support}, but {arm_text(instance, arm)} can pay {spelled(float(others[0]))}; {remedy}."
        return None


def _possible_rewards(rewards: Oblivious) -> Iterator[Floats]:
    """For each arm, all that a discrete law can pay. Of any other law, its mean, and a second value if it varies."""
    noise, means = rewards.noise, rewards.means.T
    if isinstance(noise, Resampled):
        return iter(noise.samples)
    if isinstance(noise, Finite):
        return (np.add.outer(mean, noise.offsets).round(14) for mean in means)
    return iter(np.column_stack([means, (means + np.minimum(noise.support(means)[1], means + 1)) / 2]))


class AdversarialRewards(RewardClass):
    wording = "rewards in [0, 1], from an adversary that may adapt"
    in_unit_range = True

    def violation(self, instance: Instance) -> str | None:
        if isinstance(instance.noise, OwnNoise):
            return "rewards in [0, 1], and your own noise has no known range; write it as an adversary."
        low, high = extremes.reward_range(instance)
        if low < 0 or high > 1:
            return f"rewards in [0, 1], but these run from {low:g} to {high:g}; use bounded noise, or rescale them."
        return None


class ConstantDefault(RewardHypothesis):
    """Arm 0 has no noise, whatever the class of the other arms' rewards."""

    wording = "arm 0 always pays mu[0]"

    def violation(self, instance: Instance) -> str | None:
        if isinstance(instance.rewards, Oblivious):
            least, most = (ends[:, 0] for ends in instance.rewards.support())
            if least.min() < most.max():
                return f"that arm 0 always pays the same, not from {least.min():g} to {most.max():g}; make it constant."
        return None


def arm_text(instance: Instance, arm: int) -> str:
    """The arm's number and, if it has one from data, its name."""
    numbered, name = f"arm {arm}", instance.arm_names[arm]
    return numbered if name == numbered else f"{numbered} ({name})"


REWARD_CLASSES: dict[str, RewardClass] = {
    "subgaussian": SubgaussianRewards(),
    "gaussian": GaussianRewards(),
    "bounded": BoundedRewards(),
    "bernoulli": BernoulliRewards(),
}


def reward_class_in(game: Game, name: str, has_constant_default: bool) -> RewardClass:
    named = AdversarialRewards() if name == "bounded" and not game.is_stochastic else REWARD_CLASSES[name]
    return replace(named, first_arm=int(has_constant_default))
