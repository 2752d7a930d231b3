"""The random choice of a probe's values: of its instance, and of the reference's constants."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from ..spaces.means import VERY_CLOSE
from ..spaces.parameters import IRREGULAR, Choices, Keywords, Point, SearchParameter, rounded
from ..spaces.space import SpacePart

Ranges = Mapping[tuple[float, float], float]
"""Intervals of a parameter's values, each with its weight."""
_RANGES: dict[str, Ranges] = {
    "delta": {(1e-8, 1e-3): 3, (1e-3, 0.8): 7},
    "alpha": {(0.002, 0.1): 22, (0.1, 0.5): 45, (0.5, 0.99): 27, (1, 1): 6},
    "default mean": {(0.3, 1): 7, (0.02, 1): 3},
    # Narrow intervals bring every part of a rule into play within a short run.
    "sigma": {(0.01, 0.3): 55, (0.3, 1): 20, (1, 1): 15, (1, 5): 10},
    "loose sigma": {(0.5, 0.5): 1, (0.55, 0.9): 2, (1.2, 3): 1},
    "mean": {(0, 0): 1, (0.02, 0.3): 2, (0.3, 1): 4},
    "gap": {(0.01, 0.1): 1, (0.3, 1): 3, (1, 1): 1},
}
CONSTANT_RANGES: dict[str, Ranges] = {
    "lambda": {(0.01, 0.1): 1, (0.1, 0.7): 1, (1.5, 20): 1},
    # Above 1, so that they cover any vectors that the defaults do.
    "action_norm": {(1.2, 4): 1},
    "theta_norm": {(1.2, 4): 1},
    "c": {(0.02, 0.7): 2, (1.5, 10): 1},
    "d": {(0.1, 0.95): 1},
    "gamma": {(0.02, 0.9): 1},
    "arm": {(1, 1): 1},
}
"""For each of a reference's constants. They keep away from 1, which is its own inverse, square and root."""
_SHARE_AT_DEFAULT = 0.25
_SIZES = {"contexts": (1, 2, 2, 3, 5, 12, 40), "experts": (2, 2, 3, 5, 8, 30)}
_WEIGHTS = {
    "means": 8,
    "gaussian": 14,
    "bernoulli": 2,
    "its own": 12,
    "moving": 3,
    IRREGULAR: 4,
    "table": 0,
    VERY_CLOSE: 0,
}
"""How often a category comes up, where that is not 1."""


class ProbeChoices(Choices):
    """Random choices. Numbers have three digits, since rounder ones put budgets at exactly 0, which tests nothing."""

    def __init__(self, seed: str) -> None:
        self.random = Random(seed)

    def pick(self, values: Sequence[Any]) -> Any:
        return self.random.choice(values)

    def value(self, parameter: SearchParameter) -> Any:
        if ranges := _RANGES.get(parameter.name):
            return self.among(ranges)
        if parameter.ordered:
            return self.pick(_SIZES.get(parameter.name, parameter.values))
        return self.random.choices(parameter.categories, [_WEIGHTS.get(each, 1) for each in parameter.categories])[0]

    def among(self, ranges: Ranges) -> float:
        return self.within(*self.random.choices(list(ranges), list(ranges.values()))[0])

    def within(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return float(low) if low == high else rounded(low * (high / low) ** self.random.random(), 3)

    def constants(self, defaults: Mapping[str, float]) -> dict[str, float]:
        moved = [name for name in defaults if self.random.random() >= _SHARE_AT_DEFAULT]
        return {**defaults, **{name: type(defaults[name])(self.among(CONSTANT_RANGES[name])) for name in moved}}


class LooseSigma(SpacePart):
    """For rewards in [0, 1], which any sigma from 1/2 on covers."""

    def parameters(self) -> Sequence[SearchParameter]:
        return (SearchParameter("loose sigma", (0.5,)),)

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        options["sigma"] = point["loose sigma"]
