"""Simpson's paradox: the arms' shares differ between days or segments whose rewards differ."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .grid import Column, Grid
from .vocabulary import DATE, DESCRIBES_THE_PULL, FEATURE, INDEX, is_a, key

_ROWS_SAMPLED, _MOST_STRATA, _STRETCHES = 200_000, 100, 20
_MOST_ARMS = 1000
"""Among more, hardly a stratum has them all."""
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
    columns = [each for each in others if _comes_before_the_pull(each)]
    if not columns or arms.max() >= _MOST_ARMS:
        return
    rows = np.random.default_rng(0).choice(len(arms), min(len(arms), _ROWS_SAMPLED), replace=False)
    rows.sort()
    arms, rewards = np.unique(arms[rows], return_inverse=True)[1].astype(np.int32), rewards[rows]
    sizes = np.bincount(arms)
    pooled = np.bincount(arms, rewards) / sizes
    for column in columns:
        cells = _strata(column, rows) * len(sizes) + arms
        trials, sums = (
            np.bincount(cells, each, _MOST_STRATA * len(sizes)).reshape(-1, len(sizes)) for each in (None, rewards)
        )
        common = trials.all(axis=1)
        # In a log that is sorted by arm, two arms meet in one stretch.
        if common.sum() > 1 and is_confounded(trials[common], sums[common], pooled, rewards.var(), _ERRORS_OF_A_LOG):
            raise grid.ask_about_rows(
                f"the arms' shares differ between values of {column} whose rewards differ, so plain means would bias "
                "the comparison (Simpson's paradox); add each pull's propensity, or keep only rows with one split."
            )


def _comes_before_the_pull(column: Column) -> bool:
    """Strata of what the arm itself changes would differ in any log. A frame's index follows any sorting."""
    is_an_id = is_a(INDEX, column.name) and not re.search(r"(?:date|datum|time|stamp|round| at)$", key(column.name))
    is_named_so = any(is_a(role, column.name) for role in (INDEX, DESCRIBES_THE_PULL, FEATURE))
    return (is_named_so and not is_an_id) or bool(DATE.fullmatch(column.text(0)))


def _strata(column: Column, rows: NDArray[np.int64]) -> NDArray[np.intp]:
    """Its values, or where they are many, such as times, equal stretches of them in order."""
    cells = column.cells.take(rows)
    with suppress(pa.ArrowInvalid):
        cells = cells.cast(pa.float64(), safe=False)
    ranks: NDArray[np.intp] = pc.rank(cells, tiebreaker="dense").to_numpy().astype(np.intp) - 1
    return ranks if ranks.max() < _MOST_STRATA else ranks * _STRETCHES // (ranks.max() + 1)
