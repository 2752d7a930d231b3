"""The arms, and means that never change."""

from collections.abc import Sequence

import numpy as np

from ...bounds.instance.options import SOURCES
from ...bounds.instance.values import Floats
from .parameters import IRREGULAR, TINY, USUAL, Choices, Keywords, Point, SearchParameter, categorical, log_grid, size
from .space import SpacePart

SHARES = (0.001, 0.003, 0.01, 0.02, 0.05, *(tenths / 10 for tenths in range(1, 10)), 0.95, 0.99, 1.0)
ARMS = size("arms", 2, 1000)
MEAN = SearchParameter("mean", (0.0, *SHARES), (0.0, 0.5, 0.1))
"""The mean of the ordinary arms."""
GAP = SearchParameter(
    "gap", [0.0, *log_grid(0.001, 0.1), 0.15, *(tenths / 10 for tenths in range(2, 11))], (1.0, 0.5, 0.1, 0.0, 0.01)
)
"""How far the best arm lies above them."""
VERY_CLOSE = "very close second"
"""It takes a long horizon to tell from a tie, so it is an extreme, and the search does not draw it."""
PROFILE = categorical(
    "profile", "one best", "close second", "even steps", "half are best", "one worst", irregular=[IRREGULAR, VERY_CLOSE]
)
_MIRRORED = "first, with the next best last"
BEST_PLACE = categorical("best place", "second", "first", "last", irregular=[_MIRRORED])

MOST_TYPED_NUMBERS = 4000
"""No array on the grid is larger, so that it fits on a command line."""
_MOST_IRREGULAR_MEANS = 6
_STEPS = (None, None, None, 0.0, 0.1, -0.1, 0.01, -0.01, TINY, -TINY)


class Means(SpacePart):
    """The arms and their rewards. The `source` of these is "means", USUAL, or one that a subclass adds."""

    def parameters(self) -> Sequence[SearchParameter]:
        return source_parameter(["means"]), ARMS, PROFILE, MEAN, GAP, BEST_PLACE

    def usual_values(self) -> Point:
        return {"source": USUAL, "arms": self.usual.arms}

    def held(self) -> Point:
        held: Keywords = {"source": USUAL} if self.fixed.keys() & set(SOURCES) else {}
        return held | ({"arms": self.usual.arms} if self._are_given else {})

    @property
    def _are_given(self) -> bool:
        return "means" in self.fixed or "rewards" in self.fixed

    def idle(self, point: Point) -> set[str]:
        return set() if point["source"] == "means" else {"profile", "mean", "gap", "best place"}

    def extremes(self) -> Sequence[Point]:
        """The best of many arms comes last; gaps of two sizes, near and far; two arms that are barely told apart."""
        apart = {"source": "means", "mean": 0.0, "gap": 1.0}
        many = [{**apart, "arms": arms, "best place": "last", "horizon": 500 * arms} for arms in (20, 40, 200)]
        alike = {"source": "means", "arms": 2, "mean": 0.5, "gap": 0.003, "horizon": 100_000}
        close = {**apart, "arms": 3, "profile": VERY_CLOSE, "horizon": 300_000}
        return [*many, close, alike, {**close, "arms": 40, "best place": _MIRRORED, "horizon": 10**6}]

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        if point["source"] == "means":
            if "means" not in options:
                options["means"] = means_at(point, point["arms"], choices)
            if "default_mean" in self.fixed:
                options["means"][0] = self.usual.default_mean
        elif not self._are_given:
            options["arms"] = point["arms"]


def source_parameter(sources: Sequence[str], irregular: Sequence[str] = ()) -> SearchParameter:
    """Where the rewards come from. On the grid, plain means come up about half the time."""
    values = [*sources, *["means"] * len(sources), USUAL]
    return SearchParameter("source", values, sources, ordered=False, irregular=irregular)


def lowest_mean(point: Point) -> float:
    lowest: float = min(point["mean"], 1 - point["gap"])
    return lowest


def means_at(point: Point, arms: int, choices: Choices, arms_before: int = 0) -> Floats:
    """The means of `arms` arms, which follow `arms_before` others."""
    if point["profile"] == IRREGULAR:
        return np.array(irregular_means(choices, arms, point["mean"]))
    heights = {
        "one best": np.arange(arms) == 0,
        "close second": np.concatenate([[1, 0.9], np.zeros(arms)])[:arms],
        VERY_CLOSE: np.concatenate([[1, 0.98], np.zeros(arms)])[:arms],
        "even steps": np.linspace(1, 0, arms).round(2),
        "half are best": np.arange(arms) < arms / 2,
        "one worst": np.arange(arms) < max(1, arms - 1),
    }[point["profile"]]
    shift = {"first": 0, "second": 1 - arms_before, "last": -1, _MIRRORED: -1}[point["best place"]]
    means: Floats = np.roll(lowest_mean(point) + point["gap"] * heights, shift).round(12)
    return means[::-1].copy() if point["best place"] == _MIRRORED else means


def irregular_means(choices: Choices, arms: int, first: float) -> list[float]:
    """Means in [0, 1]. Each of the first few is new or a small step from the one before, and the rest are tied."""
    means = [first]
    for _ in range(min(arms, _MOST_IRREGULAR_MEANS) - 1):
        step = choices.pick(_STEPS)
        means.append(choices.value(MEAN) if step is None else min(1.0, max(0.0, round(means[-1] + step, 9))))
    return means + means[-1:] * (arms - len(means))
