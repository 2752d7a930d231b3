"""Running totals and running averages, which a simulation often saves in place of its rewards."""

from collections.abc import Iterable

import numpy as np

from ...bounds.instance.values import Floats
from .grid import HEAD_ROWS
from .options import ReadOptions

_FEWEST_VALUES = 9


def are_running_figures(series: Iterable[Floats], options: ReadOptions) -> bool:
    """Whether each that varies is a running average, or every one a running total, by its first values."""
    values = [each[:HEAD_ROWS] for each in series if len(each) >= _FEWEST_VALUES]
    varied = list(filter(np.ptp, values))
    return bool(varied) and (
        all(map(_only_grows, values)) or all(_is_running_average(each, options) for each in varied)
    )


def _only_grows(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() and (steps > 0).sum() > 2)


def _is_running_average(values: Floats, options: ReadOptions) -> bool:
    """Whether the steps shrink while they go both ways, and the rewards that would give them lie in the range."""
    (low, high), rounds = options.scale, np.arange(1, len(values) + 1)
    early, late = np.array_split(np.diff(values), 2)
    rewards, rounding = np.diff(rounds * values, prepend=0), rounds * (high - low) / 100
    are_rewards = ((low - rounding <= rewards) & (rewards <= high + rounding)).all()
    return bool(are_rewards and late.min() < 0 < late.max() and 2 * np.linalg.norm(late) < np.linalg.norm(early))
