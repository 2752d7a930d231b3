"""Counts with several rows for an arm, which are added up only if each counts other trials."""

import re
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .captions import may_overlap
from .confounding import is_confounded, periods_of, refuse_separate_periods
from .grid import HEAD_ROWS, Column, Grid, quoted
from .labels import counts_rows, encoded
from .options import ReadOptions
from .unused import Roles
from .vocabulary import (
    DATE,
    ONE_PERIOD,
    PERIOD,
    SNAPSHOT,
    SUMMARY,
    is_a,
)

_MAY_OVERLAP = (
    "an arm's rows may count the same trials again, as running totals, follow-ups, several metrics or segments "
    "that overlap do. Keep one row for each arm or, if each row counts other trials, give --repeats add."
)
_LEAST_GROWTH = 1.5
"""Of the trials from a first day to a second, in running totals."""
_MOST_CORRECTED = 0.2
_MANY_DAYS = 5


def added_up(grid: Grid, roles: Roles, columns: list[Column], counts: Floats, options: ReadOptions) -> Floats:
    """Each arm's sums. Unless its rows are days that cannot be running totals, the user must ask for them."""
    arm, arms = roles.arm, roles.arms
    labels = [column.texts(0, len(arms)) for column in columns]
    for texts in labels:
        if len(set(texts)) > 1 and (
            marks := [text for text in dict.fromkeys(texts) if is_a(SUMMARY, text) or text.casefold() in ("", "null")]
        ):
            raise grid.error(
                f"{quoted(marks[0])} may mark subtotals; delete or relabel its rows.", texts.index(marks[0])
            )
    for column, texts in zip(columns, labels, strict=True):
        days = (text for text in dict.fromkeys(texts) if DATE.fullmatch(text) and _is_one_period(column, text))
        forms = {re.sub(r"\w", "", day): day for day in days}
        for first, other in islice(pairwise(forms.values()), 1):
            problem = f"{quoted(first)} and {quoted(other)} are written differently, so a day may occur twice"
            raise grid.error(f"{problem}; write the dates one way.", texts.index(other), column)
    strata = np.unique(labels or [[""] * len(arms)], axis=1, return_inverse=True)[1].ravel()
    firsts = np.unique([strata, arms], axis=1, return_index=True)[1]
    for index in np.setdiff1d(np.arange(len(arms)), firsts)[:1]:
        problem = f"the arm {quoted(arm.text(index))} occurs again, for no other day or segment"
        raise grid.error(f"{problem}; give it one row, with all its trials and its successes.", index, arm)
    sums = np.array([np.bincount(arms, each) for each in counts], float)
    if ((2 * counts == sums[:, arms]).all(axis=0) & (np.bincount(arms) > 2)[arms]).sum() == sums.shape[1]:
        raise grid.error("each arm has a row that is the sum of its others; delete those rows.")
    # The days or segments in which every arm had trials, as days × arms.
    common = firsts[(np.bincount(strata, counts[0] > 0) == sums.shape[1])[strata[firsts]]]
    trials, successes = counts[:, common].reshape(2, -1, sums.shape[1])
    rates = sums[1] / sums[0]
    if len(common) and is_confounded(trials, successes, rates, rates * (1 - rates), errors=2):
        raise grid.error(
            "the arms' shares differ between days or segments whose rates differ, so adding up the rows would bias "
            "the comparison (Simpson's paradox); keep only rows with one split between the arms."
        )
    varied = [(column, texts) for column, texts in zip(columns, labels, strict=True) if len(set(texts)) > 1]
    are_days = all(_is_one_period(column, text) for column, texts in varied for text in set(texts))
    if are_days and not options.rows:
        refuse_separate_periods(grid, roles.names, periods_of(strata, arms))
    if not options.repeats and (
        not are_days
        or may_overlap(grid, roles.numbers)
        or _may_be_running_totals(arms, counts)
        or any(_may_be_follow_ups(texts, arms, counts[0]) for _, texts in varied)
    ):
        raise grid.error(_MAY_OVERLAP)
    grid.notes.append("Each arm's rows are added up.")
    return sums


def with_outcomes_joined(grid: Grid, arm: Column, numbers: list[Column], counts: Floats) -> Floats:
    """Counts with a row for each arm and outcome, as GROUP BY makes them, with one for each arm. Others as they are."""
    sizes, outcomes = counts
    has_more = any(each not in (arm, *numbers) and (each.name or not counts_rows(each)) for each in grid.columns)
    if has_more or not np.isin(outcomes, (0, 1)).all() or (sizes % 1).any() or sizes.min() < 0:
        return counts
    arms = encoded(arm)[1]
    if not arms.max() + 1 < len(arms) == len(np.unique(2 * arms + outcomes)):
        return counts
    grid.drop(np.setdiff1d(np.arange(len(arms)), np.unique(arms, return_index=True)[1]))
    grid.notes.append("Each row counts the pulls of one arm that had one outcome.")
    # value_counts puts the commonest outcome first, whatever its arm.
    grid.default_hints += ["order, by falling counts,"] * bool((np.diff(sizes) <= 0).all())
    return np.array([np.bincount(arms, sizes), np.bincount(arms, sizes * outcomes)])


def _is_one_period(column: Column, label: str) -> bool:
    """Spans, such as `Last 7 days` or `Jan 1 - Jan 31`, may overlap, and so do snapshots."""
    if is_a(SNAPSHOT, column.name):
        return False
    if DATE.fullmatch(label):
        return not re.search(r" (?:-|–|to) ", label)
    return is_a(PERIOD, column.name) and bool(ONE_PERIOD.fullmatch(label))


def _may_be_follow_ups(periods: list[str], arms: NDArray[np.int32], trials: Floats) -> bool:
    """One cohort at weeks 4, 8 and 12 has gaps between its periods' numbers, or only ever shrinks."""
    numbers = [re.findall(r"\d+", period) for period in periods]
    if any(len(each) != 1 for each in numbers) or any(map(DATE.fullmatch, periods)):
        return False
    times = np.array([float(each) for (each,) in numbers])
    steps, order = np.diff(np.unique(times)), np.lexsort((times, arms))
    shrinks = (np.diff(trials[order])[np.diff(arms[order]) == 0] <= 0).all()
    return bool((steps > 1).all() or (shrinks and len(steps) > 1))


def _may_be_running_totals(arms: NDArray[np.int32], counts: Floats) -> bool:
    """In any order, and but for corrections, no such row has more trials and fewer successes than another.

    Or one column alone may hold running totals, and rise with each row.
    """
    by_arm = [
        rows[:, :HEAD_ROWS]
        for rows in np.split(counts[:, arms.argsort(kind="stable")], np.bincount(arms).cumsum()[:-1], 1)
    ]
    if any(all(_may_be_cumulative(rows[column]) for rows in by_arm) for column in (0, 1)):
        return True
    if any(rows.shape[1] == 2 and 1 < rows[0].max() / max(1, rows[0].min()) < _LEAST_GROWTH for rows in by_arm):
        return False
    steps = np.hstack([(rows[:, :, None] - rows[:, None]).reshape(2, -1) for rows in by_arm])
    return bool((steps[0] * steps[1] < 0).sum() <= _MOST_CORRECTED * steps.any(axis=0).sum())


def _may_be_cumulative(by_day: Floats) -> bool:
    """Over many days, or over few and about as a sum does. The newest may come first."""
    steps, days = np.diff(by_day), len(by_day)
    is_like_a_sum = days > 2 and by_day.max() > (days - 1) * by_day.min()
    return (days >= _MANY_DAYS or is_like_a_sum) and bool((steps > 0).all() or (steps < 0).all())
