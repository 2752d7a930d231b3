"""The choice of an arm in a user's kernel. Unlike a built-in policy's, its numbers may have no meaning."""

from typing import Any

import numpy as np

from ..engine.kernels import Floats, Now, kernel, learns
from .argmax import Index, Leader
from .lotteries import Lottery, draw_row

_ROUNDING = 1e-12


@kernel
def choose_highest(index: Index, state: Any, best: Leader, now: Now) -> None:
    """Set `now.arm` to the arm with the highest `index(state, arm, run)`, the lowest such arm on a tie.

    Each index is worked out once, so it may be random. It may be infinite, and a NaN stops the command.
    """
    undefined = 0
    for run in range(now.runs):
        best.value[run] = value = index(state, 0, run)
        now.arm[run] = 0
        undefined += (value != value) & learns(now, run)
    for arm in range(1, now.arms):
        for run in range(now.runs):
            value, top = index(state, np.uint32(arm), run), best.value[run]  # type: ignore[arg-type]
            now.arm[run] += (value > top) * (arm - now.arm[run])
            best.value[run] = max(top, value)
            undefined += (value != value) & learns(now, run)
    if undefined:
        raise ValueError("an index is NaN, as 0/0 or the root of a negative number is")


@kernel
def draw_arm(weights: Floats, draw: Lottery, now: Now) -> None:
    """Draw `now.arm` in proportion to `weights`, which are arms × runs. A negative one stops the command."""
    draw_row(weights, draw, now.arm, now.runs)
    negative = 0
    for row in range(len(weights)):
        for run in range(now.runs):
            negative += (weights[row, run] < -_ROUNDING * draw.total[run]) & learns(now, run)
    if negative:
        raise ValueError("a weight is negative")
