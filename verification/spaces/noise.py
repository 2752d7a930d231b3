"""The noise around the means: subgaussian, or such that rewards stay in [0, 1]."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ...bounds.instance.noise import OwnNoise, read_noise
from ...bounds.instance.rewards import Adaptive
from ...bounds.instance.values import Floats, spelled
from .parameters import TINY, USUAL, Choices, Keywords, Point, SearchParameter, categorical, log_grid, rounded
from .space import SpacePart

_SCALED_BY_SIGMA = ("gaussian", "rademacher", "none")
_SET_BY_THE_MEANS = ("bernoulli", "uniform")
_OUTLIERS = ("outliers", "high outliers", "low outliers")

SUBGAUSSIAN_NOISE = categorical(
    "noise", "gaussian", "none", "bernoulli", "rademacher", "uniform", *_OUTLIERS, favouring=5
)
BOUNDED_NOISE = categorical("noise", "none", "bernoulli", "uniform")
SIGMA = SearchParameter("sigma", [*log_grid(0.01, 10, (1, 2, 5)), 100.0], (1.0, 0.5, 0.1))
OUTLIER_RATE = SearchParameter("outlier rate", (0.1, 0.3, 0.6, 0.8, 1.2, 2, 5, 20), (2, 0.8, 0.6))
"""The chance of an outlier, in units of delta."""


class BoundedNoise(SpacePart):
    """Noise that keeps rewards in [0, 1]. A table or an adaptive adversary has none."""

    is_noise = True

    def parameters(self) -> Sequence[SearchParameter]:
        return (BOUNDED_NOISE,)

    def usual_values(self) -> Point:
        return {"noise": USUAL}

    def held(self) -> Point:
        is_adaptive = "adversary" in self.fixed and isinstance(self.usual.rewards, Adaptive)
        return {"noise": USUAL} if "rewards" in self.fixed or is_adaptive else {}

    def idle(self, point: Point) -> set[str]:
        return set() if point["source"] in ("means", USUAL, "switching", "drift") else {"noise"}

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        if point["noise"] != USUAL and not self.idle(point):
            options["noise"] = point["noise"]


class SubgaussianNoise(SpacePart):
    """Any noise, with a sigma that covers it."""

    is_noise = True

    def parameters(self) -> Sequence[SearchParameter]:
        return SUBGAUSSIAN_NOISE, SIGMA, OUTLIER_RATE

    def usual_values(self) -> Point:
        return {"noise": USUAL, "sigma": self.usual.sigma}

    def held(self) -> Point:
        if "rewards" in self.fixed or ("noise" in self.fixed and self.fixed["noise"] not in _SCALED_BY_SIGMA):
            return self.usual_values()
        return {}

    def idle(self, point: Point) -> set[str]:
        idle = set() if point["noise"] in _OUTLIERS else {"outlier rate"}
        # A user's noise does not shrink with sigma, and nothing would tell that a smaller one is untrue.
        is_own = point["noise"] == USUAL and isinstance(getattr(self.usual.rewards, "noise", None), OwnNoise)
        return idle | {"sigma"} if is_own or point["noise"] in _SET_BY_THE_MEANS else idle

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        if point["noise"] != USUAL:
            means = options.get("means", self.usual.means if "means" in self.fixed else None)
            options |= noise_options(point["noise"], point["sigma"], point["outlier rate"] * point["delta"], means)
        elif point["sigma"] != self.usual.sigma and "sigma" not in self.idle(point):
            options["sigma"] = point["sigma"]


class GaussianNoise(SubgaussianNoise):
    """The noise of the Gaussian class, at any sigma."""

    def parameters(self) -> Sequence[SearchParameter]:
        return categorical("noise", "gaussian"), SIGMA, OUTLIER_RATE


class BernoulliNoise(BoundedNoise):
    """The noise of the Bernoulli class."""

    def parameters(self) -> Sequence[SearchParameter]:
        return (categorical("noise", "bernoulli"),)


class BoundedStochasticNoise(BoundedNoise):
    """The noise of the bounded class. Its outliers are as large as the means leave room for."""

    def parameters(self) -> Sequence[SearchParameter]:
        return categorical("noise", "bernoulli", "none", "uniform", *_OUTLIERS, favouring=4), OUTLIER_RATE

    def idle(self, point: Point) -> set[str]:
        return set() if point["noise"] in _OUTLIERS else {"outlier rate"}

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        if point["noise"] in _OUTLIERS:
            means = np.asarray(options.get("means", self.usual.means))
            options["noise"] = _outliers_in_unit_range(point["noise"], point["outlier rate"] * point["delta"], means)
        elif point["noise"] != USUAL:
            options["noise"] = point["noise"]


class LeastSigma(SpacePart):
    """For rewards in [0, 1], where a theorem speaks of sigma: the least that covers the noise, or the usual 1/2."""

    is_noise = True

    def parameters(self) -> Sequence[SearchParameter]:
        return (categorical("choice of sigma", USUAL, "least"),)

    def held(self) -> Point:
        return {"choice of sigma": USUAL} if self.fixed.keys() & {"sigma", "rewards"} else {}

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        if point["choice of sigma"] != USUAL:
            noise = read_noise(options["noise"], None) if "noise" in options else self.usual.noise
            least = noise.true_sigma(np.asarray(options.get("means", self.usual.means)))
            options["sigma"] = _rounded_by(math.ceil, least, 2) if least else SIGMA.values[0]


def noise_options(kind: str, sigma: float, outlier_chance: float, means: Floats | None) -> Keywords:
    """The keywords of a noise, with about the least sigma that covers it: there confidence bounds are tightest."""
    if kind in _SCALED_BY_SIGMA:
        return {"noise": kind, "sigma": sigma}
    if kind in _SET_BY_THE_MEANS:
        least = 0 if means is None else read_noise(kind, None).true_sigma(means)
        return {"noise": kind, "sigma": _rounded_by(math.ceil, least, 2) if least else 0.5}
    chance = _outlier_chance(outlier_chance)
    size = _rounded_by(math.floor, sigma / _sigma_of_outliers(kind, chance), 3)
    return {"noise": _outliers(kind, chance, size), "sigma": sigma}


def _outliers_in_unit_range(kind: str, outlier_chance: float, means: Floats) -> str:
    """Where a mean of 0 or 1 leaves no room for any, Bernoulli noise."""
    chance = _outlier_chance(outlier_chance)
    low, high = read_noise(_outliers(kind, chance, 1.0), None).support(np.zeros(1))
    size = float(min(means.min() / -low[0], (1 - means.max()) / high[0]))
    return _outliers(kind, chance, _rounded_by(math.floor, size, 3)) if size >= TINY else "bernoulli"


def _outlier_chance(wanted: float) -> float:
    return rounded(min(0.4, wanted), 2)


def _outliers(kind: str, chance: float, size: float) -> str:
    if kind == "outliers":
        law = {-size: chance, 0.0: 1 - 2 * chance, size: chance}
    else:
        size *= 1 if kind == "high outliers" else -1
        law = {size * (1 - chance): chance, -size * chance: 1 - chance}
    return "finite:" + ",".join(f"{spelled(rounded(x, 14))}={spelled(rounded(p, 14))}" for x, p in sorted(law.items()))


@cache
def _sigma_of_outliers(kind: str, chance: float) -> float:
    return read_noise(_outliers(kind, chance, 1.0), None).true_sigma(np.zeros(1))


def _rounded_by(to_whole: Callable[[float], int], value: float, digits: int) -> float:
    unit = 10.0 ** (math.floor(math.log10(value)) - digits + 1)
    return rounded(to_whole(value / unit) * unit)
