"""A space of instances: named parameters, and the map from their values to the keywords of `verify`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ...bounds.instance.instance import Instance
from ...bounds.instance.options import Reading
from ...bounds.instance.values import Floats
from .parameters import Choices, Keywords, Point, SearchParameter, log_grid, size

HORIZON = size("horizon", 1, 10**8)
DELTA = SearchParameter(
    "delta", [1e-6, 1e-5, *log_grid(1e-4, 0.5, (1, 2, 5)), 0.7, 0.9], (0.1, 0.05, 0.01, 0.001, 1e-4)
)


@dataclass
class SpacePart:
    """A group of parameters, with the keywords that they decide.

    `fixed` holds the keywords that the user gave, and `usual` is the instance that they make with the defaults.
    `params` is the tuning that the user gave.
    """

    reading: Reading
    fixed: Keywords
    usual: Instance
    params: Keywords = field(default_factory=dict)
    is_noise: ClassVar[bool] = False
    """Such a part builds on the means. Those that a theorem declares take the place of its game's."""
    working_keywords: ClassVar[tuple[str, ...]] = ()
    """Those that it leaves only for other parts to build on, and that are no part of the instance."""

    def parameters(self) -> Sequence[SearchParameter]:
        return ()

    def usual_values(self) -> Point:
        """The values that give the usual instance. One whose name the user gave is held at it."""
        return {}

    def held(self) -> Point:
        """Further values that must not vary, because of what the user gave."""
        return {}

    def idle(self, point: Point) -> set[str]:
        """The parameters that have no effect at this point."""
        return set()

    def extremes(self) -> Sequence[Point]:
        """Values that are extreme only together."""
        return ()

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        """Add this part's keywords to those of the parts before it. It may raise InputError."""


class HorizonAndDelta(SpacePart):
    """The parameters that every game has."""

    def parameters(self) -> Sequence[SearchParameter]:
        return HORIZON, DELTA

    def usual_values(self) -> Point:
        return {"horizon": self.usual.horizon, "delta": self.usual.delta}

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        options.update(horizon=point["horizon"], delta=point["delta"])


class InstanceSpace:
    """The parts of a game, and those that a theorem declares.

    The declared parts take precedence: their parameters and held values replace the game's of the same name, and
    the game's parts build on their keywords. `move_means` may give other means in place of those that were drawn.
    """

    def __init__(self, of_game: Sequence[SpacePart], declared: Sequence[SpacePart], fixed: Keywords) -> None:
        if any(part.is_noise for part in declared):
            of_game = [part for part in of_game if not part.is_noise]
        self.fixed, self._parts = fixed, sorted([*declared, *of_game], key=lambda part: part.is_noise)
        self.move_means: Callable[[Keywords], Floats | None] = lambda options: None
        parts = [*of_game, *declared]
        self.parameters = {parameter.name: parameter for part in parts for parameter in part.parameters()}
        self._usual = {name: value for part in parts for name, value in part.usual_values().items()}
        self.held = {name: value for name, value in self._usual.items() if name in fixed}
        self.held |= {name: value for part in parts for name, value in part.held().items()}

    def point(self, values: Point) -> Point:
        """The usual instance, but for these values and the held ones. Names that the space lacks are passed over."""
        usual = {name: value for name, value in self._usual.items() if value is not None}
        given = {**usual, **values, **self.held}
        return {name: given.get(name, parameter.simplest) for name, parameter in self.parameters.items()}

    def draw(self, choices: Choices, given: Point | None = None) -> Point:
        """A point at which all that is neither given nor held is chosen."""
        known = {**(given or {}), **self.held}
        chosen = {name: choices.value(parameter) for name, parameter in self.parameters.items() if name not in known}
        return self.point(chosen | known)

    def extremes(self) -> list[Point]:
        """The parts' own, and then each parameter but the horizon at each of its ends."""
        ends = [{each.name: end} for each in self.parameters.values() if each is not HORIZON for end in each.ends]
        return [*self.joint_extremes(), *ends]

    def joint_extremes(self) -> list[Point]:
        return [extreme for part in self._parts for extreme in part.extremes()]

    def free(self, point: Point) -> list[str]:
        """The parameters that are not held, and that have an effect at this point."""
        idle = {name for part in self._parts for name in part.idle(point)}
        return [name for name in self.parameters if name not in idle and name not in self.held]

    def options(self, point: Point, choices: Choices | None = None) -> Keywords:
        """The point as keywords of `verify`, with the user's. `choices` fill in whatever is irregular."""
        options: Keywords = {}
        choices = choices or Choices()
        for part in self._parts:
            part.add_options(options, point, choices)
        if (means := self.move_means(options | self.fixed)) is not None:
            options["means"] = means
            for part in (part for part in self._parts if part.is_noise):
                part.add_options(options, point, choices)
        for name in (name for part in self._parts for name in part.working_keywords):
            options.pop(name, None)
        typed = {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in options.items()}
        return typed | self.fixed
