"""The search's moves on the grid of a space of instances: to a random point, to a nearby one, and to a simpler one."""

import math
from collections.abc import Iterator
from random import Random

from ..spaces.parameters import Keywords, Point, SearchParameter, rounded
from ..spaces.query import TheoremQuery
from ..spaces.space import HORIZON

_TUNING_FACTORS, _SIMPLE_FACTORS = (0.003, 0.03, 0.1, 0.3, 0.5, 1, 2, 3, 10, 30), (1, 10, 0.1)
_KEPT_WHEN_SIMPLIFYING = (
    (),
    ("default mean", "sigma"),
    ("default mean", "sigma", "gap", "mean", "noise", "outlier rate"),
)


class Neighbourhood:
    """The query's space, with a further parameter for each tuning that the theorem leaves free: a factor on it."""

    def __init__(self, query: TheoremQuery) -> None:
        self.query, self.space = query, query.space
        # A user's bound or policy is meant for the usual tuning.
        free = () if query.asked.keys() & {"bound", "policy", "params"} else query.theorem.free
        free = [name for name in free if name not in self.space.parameters]
        self._factors = {name: SearchParameter(f"factor on {name}", _TUNING_FACTORS, _SIMPLE_FACTORS) for name in free}
        self._drawn = list(self.space.parameters.values())
        self.space.parameters |= {factor.name: factor for factor in self._factors.values()}

    def extreme_tunings(self) -> list[Point]:
        """Each free tuning at its least and at its greatest. At one of them, a policy explores least."""
        return [{factor.name: end} for factor in self._factors.values() for end in factor.ends]

    def random_point(self, random: Random) -> Point:
        # Assumptions may be narrow, and the usual instance meets them.
        share_kept = random.choice((0, 0, 0, 0.3, 0.7))
        drawn = [parameter for parameter in self._drawn if random.random() >= share_kept]
        return self.space.point({parameter.name: parameter.draw(random) for parameter in drawn})

    def moved(self, point: Point, values: Point) -> Point:
        """The point with those of these values that are on the grid."""
        parameters = self.space.parameters
        on_grid = {
            name: value for name, value in values.items() if name in parameters and value in parameters[name].values
        }
        return self.space.point({**point, **on_grid})

    def neighbour(self, point: Point, random: Random) -> Point:
        parameters, names, moved = self.space.parameters, self.space.free(point), dict(point)
        weights = [2 if parameters[name].ordered else 1 for name in names]
        for name in random.choices(names, weights, k=random.choice((1, 1, 2, 2, 3, 4))) if names else ():
            moved[name] = parameters[name].neighbour(point[name], random)

        def growth(name: str) -> float:
            return float(moved.get(name, 1) / point.get(name, 1))

        # The gaps that are hardest to tell apart scale as sigma * sqrt(arms/horizon), so these often move together.
        if "horizon" in names and growth("horizon") == 1 and growth("arms") != 1 and random.random() < 0.5:
            moved["horizon"] = HORIZON.nearest(point["horizon"] * growth("arms"))
        elif "gap" in names and moved["gap"] == point["gap"] and random.random() < 0.5:
            scale = growth("sigma") * math.sqrt(growth("arms") / growth("horizon"))
            moved["gap"] = parameters["gap"].nearest(point["gap"] * scale)
        return self.space.point(moved)

    def much_simpler(self, point: Point) -> Iterator[Point]:
        """Simple rewards at the same sizes, which changing one parameter at a time often cannot reach."""
        parameters = self.space.parameters
        sizes = [name for name, parameter in parameters.items() if not parameter.simple]
        for more in _KEPT_WHEN_SIMPLIFYING:
            kept = {*sizes, "alpha", "delta", *more}
            yield self.space.point({name: point[name] if name in kept else parameters[name].simplest for name in point})

    def simpler(self, point: Point, name: str) -> Iterator[Point]:
        if name in self.space.free(point):
            yield from ({**point, name: value} for value in self.space.parameters[name].simpler(point[name]))

    def options(self, point: Point) -> Keywords:
        """The point as keywords of `verify`. It may raise InputError."""
        options = self.space.options(point)
        factors = {name: point[factor.name] for name, factor in self._factors.items() if point[factor.name] != 1}
        if not factors:
            return options
        tuning = self.query.applied(options).tuning()
        numbers = [name for name in factors if isinstance(tuning.get(name), float)]
        moved = {name: rounded(factors[name] * tuning[name], 2) for name in numbers}
        return {**options, "params": {**options.get("params", {}), **moved}}
