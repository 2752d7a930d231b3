"""The parameters of a space of instances, and the sources that choose their values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

Point = Mapping[str, Any]
"""A value for each parameter of a space, by name."""
Keywords = dict[str, Any]

USUAL = "usual"
"""The value that leaves the rewards or the noise as the theorem's defaults, or the user, have them."""
IRREGULAR = "irregular"
TINY = 1e-6


@dataclass(frozen=True)
class SearchParameter:
    """A parameter with a grid of round values, so that every instance on the grid is easy to read and to type.

    `simple` lists the values that a reader likes best, in order. Without any it is a size: smaller is simpler.
    The `irregular` values are off the grid. Most stand for a whole array, whose entries are further choices.
    """

    name: str
    values: Sequence[Any]
    simple: Sequence[Any] = ()
    ordered: bool = True
    irregular: Sequence[str] = ()

    @property
    def simplest(self) -> Any:
        return (self.simple or self.values)[0]

    @property
    def categories(self) -> list[Any]:
        """Each value of an unordered parameter once, on the grid or off it."""
        return [*self.simple, *self.irregular]

    @property
    def ends(self) -> Sequence[Any]:
        """Without an order, every value on the grid is one. So is the value next to a 0."""
        return (self.values[-1], *self.values[: 1 + (self.values[0] == 0)]) if self.ordered else self.simple

    def draw(self, random: Random) -> Any:
        """A value on the grid. The ends, the simple values and the small sizes come up more often than the rest."""
        chance = random.random()
        if not self.simple:
            return self.values[int(len(self.values) * chance**2.2)]
        if self.ordered and chance < 0.2:
            return random.choice((self.values[0], self.values[-1]))
        return random.choice(self.simple) if chance < 0.45 else random.choice(self.values)

    def nearest(self, value: float) -> Any:
        return min(self.values, key=lambda each: abs(each - value))

    def neighbour(self, value: Any, random: Random) -> Any:
        if not self.ordered or random.random() < 0.15:
            return self.draw(random)
        place = self.values.index(self.nearest(value)) + random.choice((-1, 1)) * random.choice((1, 1, 1, 2, 2, 3, 5))
        return self.values[max(0, min(len(self.values) - 1, place))]

    def simpler(self, value: Any) -> list[Any]:
        """What to try in the value's place, the boldest first."""
        if self.simple:
            return list(self.simple[: self.simple.index(value)] if value in self.simple else self.simple)
        round_sizes = {*range(10), *log_grid(10, value, (1, 2, 5))}
        smaller = [each for each in self.values if each < value and each in round_sizes]
        places = (0, len(smaller) // 2, len(smaller) - 3, len(smaller) - 1)
        return list(dict.fromkeys(smaller[place] for place in places if 0 <= place < len(smaller)))


class Choices:
    """A source of choices. This one always takes the simplest; `conform` and the strategies have their own."""

    def pick(self, values: Sequence[Any]) -> Any:
        return values[0]

    def value(self, parameter: SearchParameter) -> Any:
        """A value of the parameter, which may be off its grid."""
        return parameter.simplest


def categorical(name: str, *values: str, favouring: int = 1, irregular: Sequence[str] = ()) -> SearchParameter:
    """An unordered parameter. On the grid, its first value comes up `favouring` times as often as each other."""
    return SearchParameter(name, values[:1] * (favouring - 1) + values, values, ordered=False, irregular=irregular)


def size(name: str, low: int, high: int) -> SearchParameter:
    return SearchParameter(name, sorted({int(value) for value in log_grid(low, high, (1, 1.5, 2, 3, 4, 5, 7))}))


def rounded(value: float, digits: int = 12) -> float:
    return float(f"{value:.{digits}g}")


def log_grid(low: float, high: float, leading: Sequence[float] = (1, 2, 3, 5, 7)) -> list[float]:
    values = (rounded(digit * 10.0**power) for power in range(-8, 10) for digit in leading)
    return [value for value in values if low <= value <= high]
