"""The space of the contextual game: the adversarial one, with a sequence of contexts and means for each."""

from collections.abc import Sequence

import numpy as np

from ...bounds.instance.side_information import read_contexts
from . import adversarial
from .means import MOST_TYPED_NUMBERS
from .parameters import IRREGULAR, Choices, Keywords, Point, SearchParameter, categorical, size
from .space import SpacePart

CONTEXTS = size("contexts", 1, 1000)
CONTEXT_ORDER = categorical("context order", "rotation", "one common", "stretches", irregular=[IRREGULAR])
BEST_BY_CONTEXT = categorical("best by context", "same", "moving")
_LONGEST_IRREGULAR = 40


class ContextSequence(SpacePart):
    """The contexts, their order, and whether the best arm moves on by one in each."""

    def parameters(self) -> Sequence[SearchParameter]:
        return CONTEXTS, CONTEXT_ORDER, BEST_BY_CONTEXT

    def usual_values(self) -> Point:
        return {"contexts": self.usual.contexts and self.usual.contexts.count}

    def held(self) -> Point:
        if "contexts" in self.fixed or ("means" in self.fixed and self.usual.means is None):
            return {**self.usual_values(), "context order": "rotation"}
        return {}

    def idle(self, point: Point) -> set[str]:
        has_default = self.reading.conservative or self.reading.constant_default or "default_mean" in self.fixed
        return {"best by context"} if has_default or point["source"] != "means" else set()

    def extremes(self) -> Sequence[Point]:
        """Contexts that want different arms, for long enough that confusing any two shows."""
        moving = {"best by context": "moving", "arms": 3, "gap": 1.0}
        return [{**moving, "contexts": count, "horizon": 200 * count} for count in (3, 20, 100)]

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        options["contexts"] = context_sequence(choices, point["context order"], point["contexts"], point["horizon"])
        if point["best by context"] == "moving" and not self.idle(point):
            count = read_contexts(options["contexts"]).count
            if count * point["arms"] <= MOST_TYPED_NUMBERS:
                options["means"] = np.array([np.roll(options["means"], context) for context in range(count)])


def context_sequence(choices: Choices, order: str, count: int, horizon: int) -> int | list[int]:
    """A value of `contexts`: a number of them in rotation, or a sequence that repeats."""
    if order == "rotation" or count == 1:
        return count
    if order == IRREGULAR:
        return [choices.pick(range(count)) for _ in range(choices.pick(range(2, _LONGEST_IRREGULAR + 1)))]
    if order == "one common":
        return [0] * min(9 * count, MOST_TYPED_NUMBERS) + list(range(1, count))
    return [context for context in range(count) for _ in range(max(1, min(horizon, MOST_TYPED_NUMBERS) // count))]


PARTS = (*adversarial.PARTS, ContextSequence)
