"""The part that a budget adds to a game's space: alpha, and the default arm."""

from collections.abc import Sequence

import numpy as np

from .means import SHARES, lowest_mean, means_at
from .parameters import Choices, Keywords, Point, SearchParameter, categorical
from .space import SpacePart

_HEIGHTS = {"best": 1, "near best": 0.9, "middle": 0.5, "worst": 0}

ALPHA = SearchParameter("alpha", SHARES, (0.5, 0.1, 1.0, 0.01))
DEFAULT_MEAN = SearchParameter("default mean", SHARES, (0.5, 0.1, 1.0, 0.01))
DEFAULT_RANK = categorical("default rank", "its own", *_HEIGHTS)


class DefaultArm(SpacePart):
    """Arm 0 has a mean of its own, or one that its rank sets between the other arms' lowest and highest."""

    def parameters(self) -> Sequence[SearchParameter]:
        return ALPHA, DEFAULT_RANK, DEFAULT_MEAN

    def usual_values(self) -> Point:
        return {"alpha": self.usual.alpha, "default mean": self.usual.default_mean}

    def held(self) -> Point:
        if self.fixed.keys() & {"default_mean", "means", "rewards"}:
            return {"default mean": self.usual.default_mean, "default rank": "its own"}
        return {}

    def idle(self, point: Point) -> set[str]:
        return set() if point["source"] == "means" else {"default rank"}

    def extremes(self) -> Sequence[Point]:
        """A default that earns little leaves a small budget, which binds longest where the best arm is close to it."""
        poor = {"source": "means", "default rank": "its own", "default mean": 0.01, "mean": 0.01, "gap": 0.01}
        return [{**poor, "alpha": 0.01, "sigma": sigma} for sigma in (0.2, 0.5)]

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        options["alpha"] = point["alpha"]
        if point["source"] == "means":
            default, others = point["default mean"], means_at(point, point["arms"] - 1, choices, arms_before=1)
            if (height := _HEIGHTS.get(point["default rank"])) is not None:
                # A default that pays nothing would make no budget.
                default = lowest_mean(point) + point["gap"] * height or default
                if height and len(others) == 1:
                    others[0] = lowest_mean(point)
            options["means"] = np.round([default, *others], 12)
        elif not self.fixed.keys() & {"means", "rewards"}:
            options["default_mean"] = point["default mean"]
