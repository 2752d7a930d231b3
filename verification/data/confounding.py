"""Simpson's paradox: the arms' shares differ between days or segments whose rewards differ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .grid import Column, Grid
from .labels import encoded
from .vocabulary import DATE, DESCRIBES_THE_PULL, is_a

_ROWS_SAMPLED, _MOST_CELLS = 200_000, 10**6
_ERRORS_OF_A_LOG = 4
"""A log has many columns to try, and a bandit's own has shares that follow the luck of each day."""


def is_confounded(trials: NDArray[Any], sums: NDArray[Any], pooled: Floats, variances: Any, errors: float) -> bool:
    """Whether the arms' differences within strata lie so many standard errors from their pooled ones.

    `trials` and `sums` are strata × arms, and `variances` are those of one reward of each arm.
    """
    weights = 1 / (1 / trials).sum(axis=1)
    weights /= weights.sum()
    error = np.sqrt(2 * (weights**2 @ (1 / trials) * variances).max())
    return bool(np.ptp(weights @ (sums / trials) - pooled) > errors * error + 1e-9)


def refuse_confounded_pulls(grid: Grid, others: Sequence[Column], arms: NDArray[np.int32], rewards: Floats) -> None:
    """A log with no propensities is taken to be randomised, unless its own days or segments show otherwise."""
    columns = [each for each in others if is_a(DESCRIBES_THE_PULL, each.name) or DATE.fullmatch(each.text(0))]
    if not columns:
        return
    rows = np.random.default_rng(0).choice(len(arms), min(len(arms), _ROWS_SAMPLED), replace=False)
    rows.sort()
    arms, rewards = np.unique(arms[rows], return_inverse=True)[1].astype(np.int32), rewards[rows]
    sizes = np.bincount(arms)
    pooled = np.bincount(arms, rewards) / sizes
    for column in columns:
        strata = _strata(column, rows)
        if (cells := (int(strata.max()) + 1) * len(sizes)) > _MOST_CELLS:
            continue
        trials, sums = (
            np.bincount(strata * len(sizes) + arms, each, cells).reshape(-1, len(sizes)) for each in (None, rewards)
        )
        common = trials.all(axis=1)
        if common.any() and is_confounded(trials[common], sums[common], pooled, rewards.var(), _ERRORS_OF_A_LOG):
            raise grid.ask_about_rows(
                f"the arms' shares differ between values of {column} whose rewards differ, so plain means would bias "
                "the comparison (Simpson's paradox); add each pull's propensity, or keep only rows with one split."
            )


def _strata(column: Column, rows: NDArray[np.int64]) -> NDArray[np.int32]:
    """A time stands for its day."""
    cells = column.cells.take(rows)
    if column.is_text and DATE.fullmatch(column.text(0)):
        cells = pc.replace_substring_regex(cells, r"[ T]\d\d?:.*", "")
    return encoded(Column(column.position, column.name, cells))[1]
