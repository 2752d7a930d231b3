"""How rewards scatter around their means. Under each law the declared mean is the true mean."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError, unknown_name
from ..loading import load_object, reference_to_object
from .values import Floats, assignments, real, spelled

_UNIT_RANGE_SIGMA = 0.5


class Noise:
    """The base class is no noise at all: each reward equals its mean."""

    name = "none"

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest reward at each of these means."""
        return means, means

    def true_sigma(self, means: Floats) -> float:
        """The least sigma with E exp(λ·noise) <= exp(λ²·sigma²/2) for every λ and every arm."""
        return 0.0

    @property
    def default_sigma(self) -> float:
        return _UNIT_RANGE_SIGMA

    @property
    def spelling(self) -> str | None:
        return self.name


@dataclass(frozen=True)
class Gaussian(Noise):
    name = "gaussian"
    deviation: float

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        return means - np.inf, means + np.inf

    def true_sigma(self, means: Floats) -> float:
        return self.deviation

    @property
    def default_sigma(self) -> float:
        return self.deviation


class Bernoulli(Noise):
    name = "bernoulli"

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        return np.floor(means), np.ceil(means)

    def true_sigma(self, means: Floats) -> float:
        # Kearns and Saul's constant, (1 - 2p)/(2 log((1 - p)/p)), is largest at the mean nearest to 1/2.
        skew = float(np.abs(1 - 2 * means).min())
        return 0.5 if skew == 0 else 0.0 if skew == 1 else math.sqrt(skew / (4 * math.atanh(skew)))


class Uniform(Noise):
    """Uniform on the widest interval around the mean that stays inside [0, 1]."""

    name = "uniform"

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        return np.maximum(0, 2 * means - 1), np.minimum(1, 2 * means)

    def true_sigma(self, means: Floats) -> float:
        return float(np.minimum(means, 1 - means).max()) / math.sqrt(3)


@dataclass(frozen=True, eq=False)
class Finite(Noise):
    """The mean plus one of `offsets`."""

    name = "finite"
    offsets: Floats
    probabilities: Floats

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        return (means + self.offsets.min()).round(14), (means + self.offsets.max()).round(14)

    def true_sigma(self, means: Floats) -> float:
        return _subgaussian_constant(self.offsets, self.probabilities)

    @property
    def default_sigma(self) -> float:
        return max(_UNIT_RANGE_SIGMA, float(np.ptp(self.offsets)) / 2)

    @property
    def spelling(self) -> str:
        pairs = zip(self.offsets.tolist(), self.probabilities.tolist(), strict=True)
        return "finite:" + ",".join(f"{spelled(offset)}={spelled(chance)}" for offset, chance in pairs)


@dataclass(frozen=True, eq=False)
class Resampled(Noise):
    """Each pull draws one of the arm's observed rewards, with replacement."""

    name = "resampled"
    samples: tuple[Floats, ...]

    @cached_property
    def pooled(self) -> tuple[Floats, Any]:
        """All rewards in one array, and where each arm's begin, with the total last."""
        return np.concatenate(self.samples), np.cumsum([0, *map(len, self.samples)])

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        low, high = np.array([(rewards.min(), rewards.max()) for rewards in self.samples]).T
        return np.broadcast_to(low, means.shape), np.broadcast_to(high, means.shape)

    def true_sigma(self, means: Floats) -> float:
        laws = (np.unique(rewards - rewards.mean(), return_counts=True) for rewards in self.samples)
        return max(_subgaussian_constant(offsets, counts / counts.sum()) for offsets, counts in laws)

    @property
    def default_sigma(self) -> float:
        return max(_UNIT_RANGE_SIGMA, *(float(np.ptp(rewards)) / 2 for rewards in self.samples))

    @property
    def spelling(self) -> None:
        return None


@dataclass(frozen=True)
class OwnNoise(Noise):
    """A user's class. Nothing is known in advance of its law, but for the sigma that it declares."""

    name = "your own"
    maker: type
    declared_sigma: float
    reference: str | None

    def support(self, means: Floats) -> tuple[Floats, Floats]:
        return means - np.inf, means + np.inf

    def true_sigma(self, means: Floats) -> float:
        return self.declared_sigma

    @property
    def default_sigma(self) -> float:
        return self.declared_sigma

    @property
    def spelling(self) -> str | None:
        return self.reference


NAMES = ("gaussian", "bernoulli", "uniform", "rademacher", "none", "finite:OFFSET=PROBABILITY,…")


def read_noise(noise: Any, sigma: float | None, in_unit_range: bool = False) -> Noise:
    """Where rewards are assumed to be `in_unit_range`, a user's noise needs no sigma, by Hoeffding's lemma."""
    if isinstance(noise, Noise):
        return Gaussian(sigma) if isinstance(noise, Gaussian) and sigma else noise
    if isinstance(noise, dict) or (isinstance(noise, str) and noise.startswith("finite:")):
        return _finite(noise if isinstance(noise, dict) else noise.removeprefix("finite:"))
    if isinstance(noise, type) or (isinstance(noise, str) and ":" in noise):
        sigma = _UNIT_RANGE_SIGMA if sigma is None and in_unit_range else sigma
        if sigma is None:
            raise InputError("Your own noise has no known subgaussian constant; state it with --sigma.")
        return OwnNoise(load_object(noise) if isinstance(noise, str) else noise, sigma, reference_to_object(noise))
    scale = sigma or 1.0
    laws = {
        "gaussian": Gaussian(scale),
        "bernoulli": Bernoulli(),
        "uniform": Uniform(),
        "rademacher": Finite(np.array([-scale, scale]), np.array([0.5, 0.5])),
        "none": Noise(),
    }
    if str(noise).lower() not in laws:
        raise unknown_name("noise", noise, NAMES)
    return laws[noise.lower()]


def _finite(law: Any) -> Finite:
    pairs = [(real("An offset", key), real("A probability", p)) for key, p in assignments("noise", law).items()]
    offsets, probabilities = np.array(sorted(pairs)).reshape(-1, 2).T.copy()
    if (probabilities <= 0).any() or abs(probabilities.sum() - 1) > 1e-12:
        raise InputError(
            f"The noise's probabilities are {spelled(probabilities)}, but must be positive and sum to 1; correct them."
        )
    if abs(mean := offsets @ probabilities) > 1e-12 * np.abs(offsets).max():
        raise InputError(f"The noise has mean {mean:g}, but must have mean 0; subtract {mean:g} from every offset.")
    return Finite(offsets, probabilities)


def _subgaussian_constant(offsets: Floats, probabilities: Floats) -> float:
    """The square root of sup 2·log E exp(λ·noise)/λ², from a grid of λ that is refined around each peak."""
    variance, reach = float(probabilities @ offsets**2), float(np.abs(offsets).max())
    if variance == 0:
        return 0.0

    def ratio(slope: float) -> float:
        exponents = slope * offsets
        if (top := exponents.max()) < 1:
            return 2 * math.log1p(probabilities @ (np.expm1(exponents) - exponents)) / slope**2
        return float(2 * (top + math.log(probabilities @ np.exp(exponents - top))) / slope**2)

    largest = variance
    for sign in (-1, 1):
        # Beyond λ = 2·reach/variance the ratio is below the variance, which is its limit at 0.
        slopes = sign * np.geomspace(1e-4 / reach, 2 * reach / variance, 200)
        ratios = np.array([0, *map(ratio, slopes), 0])
        for peak in np.flatnonzero((ratios[1:-1] >= ratios[:-2]) & (ratios[1:-1] > ratios[2:])):
            around = slopes[max(0, peak - 1) : peak + 2]
            for _ in range(6):
                finer = np.linspace(around[0], around[-1], 17)
                top = int(np.argmax(values := [ratio(slope) for slope in finer]))
                around, largest = finer[max(0, top - 1) : top + 2], max(largest, values[top])
    return math.sqrt(largest)
