"""The space of the adversarial game: rewards in [0, 1], from means, a built-in adversary or a table."""

from collections.abc import Sequence

from .means import GAP, MEAN, Means, irregular_means, source_parameter
from .noise import BoundedNoise
from .parameters import Choices, Keywords, Point, SearchParameter
from .space import HORIZON, HorizonAndDelta

PHASES = SearchParameter("phases", (2, 3, 4, 6, 10, 30, 100))
GROWTH = SearchParameter("growth", (0.3, 0.5, 0.8, 1, 1.2, 1.5, 2, 3, 5), (1, 2))
CYCLES = SearchParameter("cycles", (0.25, 0.5, 0.75, 1, 1.5, 2, 5, 20), (1, 0.5))

ADVERSARIES: dict[str, Sequence[SearchParameter]] = {
    "switching": (GAP, PHASES, GROWTH),
    "drift": (GAP, CYCLES),
    "punish-likeliest": (),
    "drain-budget": (),
    "last-untried": (),
    "minimax": (),
}
"""Each built-in adversary's options."""
_LARGEST_TABLE = 10_000
_MOST_ROWS = 5


class AdversarySpace(Means):
    """Means, or else an adversary or a table of rewards."""

    def parameters(self) -> Sequence[SearchParameter]:
        # The instances of minimax are on the grid already, as means.
        on_grid = [name for name in adversary_names(self.reading.conservative) if name != "minimax"]
        source = source_parameter(["means", *on_grid], irregular=["minimax", "table"])
        return *super().parameters(), source, PHASES, GROWTH, CYCLES

    def idle(self, point: Point) -> set[str]:
        used = {parameter.name for parameter in ADVERSARIES.get(point["source"], ())}
        return (super().idle(point) | {"phases", "growth", "cycles"}) - used

    def extremes(self) -> Sequence[Point]:
        """The arm that has paid nothing turns out to be the best. Beside a good default, that uses up long savings."""
        switches = [{"source": "switching", "gap": 1.0, "growth": 2, "phases": phases} for phases in (2, 4)]
        thrifty = {"arms": 3, "default mean": 0.9, "default rank": "its own", "alpha": 0.01, "horizon": 20_000}
        return [*switches, *[{**switches[1], **thrifty}] * self.reading.conservative]

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        super().add_options(options, point, choices)
        arms, horizon = point["arms"], point["horizon"]
        if point["source"] in ADVERSARIES:
            options["adversary"] = adversary_option(point["source"], point)
        elif point["source"] == "table" and horizon * arms <= _LARGEST_TABLE:
            default_mean = self.usual.default_mean if "default_mean" in self.fixed else options.get("default_mean")
            options["rewards"] = reward_table(choices, arms, horizon, default_mean)
        elif "rewards" in self.fixed and self.fixed["rewards"].table is not None:
            options["horizon"] = min(horizon, self.usual.horizon)


def adversary_names(conservative: bool) -> list[str]:
    return [name for name in ADVERSARIES if conservative or name != "drain-budget"]


def adversary_option(name: str, point: Point) -> str:
    """The value of `adversary` that gives this one, with its options from the point."""
    settings = ",".join(f"{parameter.name}={point[parameter.name]:g}" for parameter in ADVERSARIES[name])
    return f"{name}:{settings}" if settings else name


def reward_table(choices: Choices, arms: int, rounds: int, default_mean: float | None) -> list[list[float]]:
    """Rounds × arms in [0, 1]: a few rows, each for a stretch, in a cycle. Arm 0 pays `default_mean`, if given."""
    cycle: list[list[float]] = []
    for _ in range(choices.pick(range(1, _MOST_ROWS + 1))):
        row = irregular_means(choices, arms, choices.value(MEAN))
        row[0] = row[0] if default_mean is None else default_mean
        cycle += [row] * choices.pick([stretch for stretch in HORIZON.values if stretch <= rounds])
    return [list(cycle[t % len(cycle)]) for t in range(rounds)]


PARTS = (HorizonAndDelta, AdversarySpace, BoundedNoise)
