"""Confounding: the arms' shares differ between days or segments whose rewards may differ."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .grid import Cells, Column, Grid, quoted
from .labels import counts_rows, is_missing
from .unused import Roles
from .vocabulary import DATE, DESCRIBES_THE_PULL, FEATURE, INDEX, is_a, key

_SIMPSON = (
    "the arms' shares differ between {} whose rewards differ, so plain means would bias the comparison (Simpson's "
    "paradox); add each pull's propensity, or keep only rows with one split. If the log is randomised, and {}, give "
    "--propensity none."
)
_DAY_AND_HOUR = (r"[ T:]\d\d?:\d\d.*", ""), (r"^.*?[ T:](\d\d?):\d\d[\d:.]*( ?[APap][Mm])?.*", r"\1\2")
_FEW_ROWS, _MOST_COLUMNS, _MOST_DAYS = 0.02, 200, 1000
_ROWS_SAMPLED, _MOST_STRATA, _STRETCHES = 200_000, 100, 20
_MANY_PULLS, _MOST_ARMS = 20, 1000
"""Among more arms, hardly a stratum has them all."""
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


def refuse_confounded_pulls(grid: Grid, roles: Roles, rewards: Floats) -> None:
    """A log with no propensities is taken to be randomised, unless its columns or its order show otherwise."""
    if len(roles.names) > _MOST_ARMS:
        return
    rows = np.random.default_rng(0).choice(len(rewards), min(len(rewards), _ROWS_SAMPLED), replace=False)
    rows.sort()
    sampled, places = np.unique(roles.arms[rows], return_inverse=True)
    arms, rewards = places.astype(np.int32), rewards[rows]
    for column in (each for each in grid.columns[:_MOST_COLUMNS] if each not in (roles.arm, *roles.numbers)):
        is_prior = _comes_before_the_pull(column)
        # A counter of the rows follows any sorting, as their order does.
        if not is_prior and counts_rows(column):
            continue
        ranks = _ranks(cells := column.cells.take(rows))
        groupings = [(ranks, _MOST_STRATA)]
        if DATE.fullmatch(column.text(0)) and column.is_text:
            # Stretches of time hide what changes with the weekday or the hour.
            parts = (pc.replace_substring_regex(cells, *each) for each in _DAY_AND_HOUR)
            groupings += [(_ranks(each), _MOST_DAYS) for each in parts]
            refuse_separate_periods(grid, [roles.names[arm] for arm in sampled], periods_of(ranks, arms, _MANY_PULLS))
        # The time of a conversion is blank where there was none.
        may_be_an_outcome = not is_prior or any(map(is_missing, column.texts()))
        if any(_confounds(*each, arms, rewards, may_be_an_outcome) for each in groupings):
            raise grid.error(_SIMPSON.format(f"values of {column}", "that column is an outcome"))
    in_order = np.arange(len(rows))
    if _are_mixed(arms, rewards) and _confounds(in_order, _MOST_STRATA, arms, rewards, may_be_an_outcome=True):
        raise grid.error(_SIMPSON.format("earlier and later rows", "its rows are sorted by an outcome"))


def _confounds(
    ranks: NDArray[np.intp], most: int, arms: NDArray[np.int32], rewards: Floats, may_be_an_outcome: bool
) -> bool:
    """The strata are the ranks or, where there are over `most`, equal stretches of them."""
    strata = ranks if ranks.max() < most else ranks * _STRETCHES // (ranks.max() + 1)
    if may_be_an_outcome and (_fix_the_reward(ranks, rewards) or _fix_the_reward(strata, rewards)):
        return False
    count = int(arms.max()) + 1
    trials, sums = (
        np.bincount(strata * count + arms, each, most * count).reshape(-1, count) for each in (None, rewards)
    )
    common, pooled = trials.all(axis=1), sums.sum(axis=0) / trials.sum(axis=0)
    # In a log that is sorted by arm, two arms meet in one stretch.
    return common.sum() > 1 and is_confounded(trials[common], sums[common], pooled, rewards.var(), _ERRORS_OF_A_LOG)


def _fix_the_reward(groups: NDArray[np.intp], rewards: Floats) -> bool:
    """Whether some do, as no click does a purchase. Such groups come of the pull."""
    sizes, sums, squares = (np.bincount(groups, each) for each in (None, rewards, rewards**2))
    is_fixed = np.isclose(sizes * squares, sums**2, 1e-9, 0) & (sizes >= _MANY_PULLS)
    return bool(sizes[is_fixed].sum() > _FEW_ROWS * len(groups))


def _comes_before_the_pull(column: Column) -> bool:
    """By its name. A frame's index follows any sorting."""
    is_an_id = is_a(INDEX, column.name) and not re.search(r"(?:date|datum|time|stamp|round| at)$", key(column.name))
    is_named_so = any(is_a(role, column.name) for role in (INDEX, DESCRIBES_THE_PULL, FEATURE))
    return (is_named_so and not is_an_id) or bool(DATE.fullmatch(column.text(0)))


def _are_mixed(arms: NDArray[np.int32], rewards: Floats) -> bool:
    """Whether the rows may be in the order of their pulls, and not sorted by arm or by reward."""
    steps = np.diff(rewards)
    # Sorted rows change their arm far less often from one to the next than over a few.
    near, far = (np.count_nonzero(arms[gap:] != arms[:-gap]) for gap in (1, _MANY_PULLS))
    return bool(near > max(far / 2, _FEW_ROWS * len(arms)) and (steps > 0).any() and (steps < 0).any())


def periods_of(times: NDArray[np.intp], arms: NDArray[np.int32], least_rows: int = 1) -> dict[int, tuple[int, int]]:
    """The first and the last time of each arm that has so many rows."""
    by_arm = np.split(times[arms.argsort(kind="stable")], np.bincount(arms).cumsum()[:-1])
    return {arm: (each.min(), each.max()) for arm, each in enumerate(by_arm) if len(each) >= least_rows}


def refuse_separate_periods(grid: Grid, names: Sequence[str], periods: dict[int, tuple[int, int]]) -> None:
    """One arm ends before another starts, as where an arm was renamed, or in a comparison of before and after."""
    if not periods:
        return
    early, late = min(periods, key=lambda arm: periods[arm][1]), max(periods, key=lambda arm: periods[arm][0])
    if periods[early][1] < periods[late][0]:
        raise grid.ask_about_rows(
            f"{quoted(names[early])} and {quoted(names[late])} never ran at the same time, so they may be one arm with "
            "two names, or differ only by their periods; spell them alike, or give data in which they ran side by side."
        )


def _ranks(cells: Cells) -> NDArray[np.intp]:
    with suppress(pa.ArrowInvalid):
        cells = cells.cast(pa.float64(), safe=False)
    ranks: NDArray[np.intp] = pc.rank(cells, tiebreaker="dense").to_numpy().astype(np.intp) - 1
    return ranks
