"""The tests that each row of a log is one pull, and independent of the others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .derived import refuse_subtotals_of_arms
from .grid import Column, Grid, text_of, where
from .labels import counts_rows, encoded, is_missing
from .numerals import first_values
from .options import ReadOptions
from .running import are_running_figures
from .unused import Roles
from .vocabulary import SUBJECT_ID, is_a

_RUN, _PLACES, _MOST_COPIES = 4, 8, 6
_GAPS_OF_A_PATTERN = 3
"""Rewards that are made by a rule, such as i % 10 < 3, are high at no more distances apart than this."""
_MANY_PULLS, _FIRST_PULLS = 20, 2000
_FEW_SUBJECTS, _FEW_RETURNS, _FAR_FEWER, _FEWER = 5, 0.02, 0.2, 0.8
_SUBJECTS_FOLLOWED, _ROWS_FOLLOWED = 100_000, 1_000_000
_MOST_GROUPED_ROWS, _NEARLY_ALL, _ROUNDING_OF_A_COUNT = 100_000, 0.55, 0.1


def refuse_other_than_pulls(
    grid: Grid, roles: Roles, values: Floats, options: ReadOptions, settled: Sequence[Column | None]
) -> None:
    used, arms, rewards = [roles.arm, *roles.numbers], roles.arms, values[0]
    refuse_subtotals_of_arms(grid, arms, rewards)
    others = [column for column in grid.columns if column not in (*used, *settled)]
    if frequency := _frequency_column(others, arms, rewards):
        raise grid.ask_about_rows(
            f"each arm has one row for each reward, or one in each group, so {frequency} may count the pulls; "
            "if so, use --counts."
        )
    if size := _size_of_averaged_groups(others, arms, rewards):
        raise grid.ask_about_rows(
            f"the rewards may be averages over {size} pulls; give a row for each pull, or use --counts."
        )
    _refuse_repeated_export(grid, used)
    if copied := rows_of_a_copy(arms, rewards):
        raise grid.ask_about_rows(
            f"the first {copied:,} rows are repeated, arm for arm and reward for reward; delete the copies."
        )
    first = [rewards[:_FIRST_PULLS][arms[:_FIRST_PULLS] == place] for place in range(len(roles.names[:_PLACES]))]
    if are_running_figures(values, options) or are_running_figures(first, options):
        raise grid.ask_about_rows(
            f"{used[1]} looks like a running total or average, but each cell must be one pull's reward."
        )
    if grid.recurring_index is not None:
        others.append(Column(-1, "", grid.recurring_index.take(np.asarray(grid.rows))))
    for column in others:
        if _is_unit_of_assignment(column, arms, rewards):
            raise grid.ask_about_rows(
                f"{column} has values that recur with one arm each, as returning users or copied rows do, so the "
                "rows are no independent pulls; give each such unit one row, with its whole reward."
            )


def _is_unit_of_assignment(subjects: Column, arms: NDArray[np.int32], rewards: Floats) -> bool:
    """Whether subjects come back, to their own arm far more often than by chance, and often enough to matter."""
    cells, sampled = subjects.cells, np.arange(0, len(arms), 1 + len(arms) // _SUBJECTS_FOLLOWED)
    if subjects.is_text and pc.any(pc.match_substring_regex(cells.take(sampled), r"^\d+\.0$|[A-Z].*@")).as_py():
        # Joined exports spell one id in two ways.
        cells = pc.replace_substring_regex(pc.utf8_lower(cells), r"\.0$", "")
    known, counts = pc.value_counts(cells.take(sampled)).flatten()
    # Whatever stands for a missing subject is among the commonest.
    commonest = known.take(np.argsort(counts.to_numpy())[-_PLACES:])
    missing = commonest.filter([is_missing(text_of(each)) for each in commonest.to_pylist()])
    known = known.filter(pc.invert(pc.is_in(known, missing)))
    # A few values describe the arms, as their second names do.
    if len(known) <= max(_FEW_SUBJECTS, arms.max() + 1):
        return False
    places = pc.index_in(cells, known).fill_null(-1).to_numpy()
    rows = np.flatnonzero(places >= 0)[:_ROWS_FOLLOWED]
    _, firsts = np.unique(places[rows], return_index=True)
    if not _returns_matter(rewards[rows], firsts):
        return False
    first_rows = firsts[np.unique(places[rows], return_inverse=True)[1]]
    shuffled = np.random.default_rng(0).permutation(arms[rows])
    other_arms, by_chance = (np.count_nonzero(each != each[first_rows]) for each in (arms[rows], shuffled))
    # A policy may choose by a covariate, but not by an id.
    is_far_fewer = other_arms < _FAR_FEWER * by_chance or (
        is_a(SUBJECT_ID, subjects.name) and other_arms < _FEWER * by_chance - 3 * np.sqrt(by_chance)
    )
    return bool(by_chance > _FEW_SUBJECTS and is_far_fewer)


def _returns_matter(rewards: Floats, firsts: NDArray[np.intp]) -> bool:
    """Whether the subjects' later rows swell the sample, or move its mean by half a standard error."""
    shift, error = abs(rewards.mean() - rewards[firsts].mean()), rewards.std() / np.sqrt(len(rewards))
    return bool(len(rewards) > (1 + _FEW_RETURNS) * len(firsts) or shift > error / 2)


def _frequency_column(others: list[Column], arms: NDArray[np.int32], rewards: Floats) -> Column | None:
    """One of whole numbers, beside which no reward occurs twice for an arm in a group, as after GROUP BY."""
    rows = len(arms)
    if rows > _MOST_GROUPED_ROWS or arms.max() < 1:
        return None
    levels, outcomes = np.unique(rewards, return_inverse=True)
    if not 1 < len(levels) <= rows / _NEARLY_ALL / 2:
        return None
    # A group has a row for each arm and reward, so a column with many values does not make the groups.
    keys = {column: places for column in others if (places := encoded(column)[1]).max() < rows // 2}
    for column in filter(_may_count_pulls, others):
        groups = arms.astype(np.int64)
        for places in (places for key, places in keys.items() if key is not column):
            groups = np.unique(groups * rows + places, return_inverse=True)[1]
        count = int(groups.max()) + 1
        # An outcome that did not occur in a group has no row.
        is_full = rows == count * len(levels) or (
            rows >= _NEARLY_ALL * count * len(levels) and rows - count > _MANY_PULLS
        )
        if is_full and len(np.unique(groups * len(levels) + outcomes)) == rows:
            return column
    return None


def _size_of_averaged_groups(others: list[Column], arms: NDArray[np.int32], rewards: Floats) -> Column | None:
    """One of whole numbers that the rewards are shares of, or beside a day or segment with one row for each arm."""
    rows, count = len(arms), int(arms.max()) + 1
    if rows > _MOST_GROUPED_ROWS or count < 2 or not (rewards % 1).any():
        return None
    counters = list(filter(_may_count_pulls, others))
    for column in counters:
        sizes = first_values(column)
        assert sizes is not None
        shares = rewards[: len(sizes)]
        if len(set(shares)) > _MANY_PULLS and len(set(sizes)) > _MANY_PULLS:
            successes = shares * sizes
            if successes.max() > 1 and np.allclose(successes, successes.round(), 0, _ROUNDING_OF_A_COUNT):
                return column
    for key in others:
        groups = encoded(key)[1]
        if (groups.max() + 1) * count == rows == len(np.unique(groups * count + arms)):
            # A covariate of the group is the same for every arm.
            for column in counters:
                if len(set(zip(groups, encoded(column)[1], strict=True))) * count > rows:
                    return column
    return None


def _may_count_pulls(column: Column) -> bool:
    values = None if counts_rows(column) else first_values(column)
    return values is not None and values.max() > 1 and values.min() >= 0 and not (values % 1).any()


def rows_of_a_copy(arms: Any, rewards: Floats) -> int | None:
    """The length of an irregular stretch that both columns repeat throughout."""
    for copies in range(_MOST_COPIES, 1, -1):
        rows, rest = divmod(len(arms), copies)
        may_repeat = rows > _MANY_PULLS and not rest and (arms[rows:][:_MANY_PULLS] == arms[:_MANY_PULLS]).all()
        if may_repeat and all((each[rows:] == each[:-rows]).all() for each in (rewards, arms)):
            gaps = np.diff(np.flatnonzero(rewards[:rows] > rewards.mean()))
            return rows if len(np.unique(gaps)) > _GAPS_OF_A_PATTERN else None
    return None


def _refuse_repeated_export(grid: Grid, used: list[Column]) -> None:
    """Rows with an id or a time of their own do not recur in a run, unless exports overlap. A few places are tried."""
    half = len(grid.rows) // 2
    if grid.repeats_header and half > _MANY_PULLS and all(each.cells[:half].equals(each.cells[half:]) for each in used):
        raise grid.ask_about_rows("the rows from here repeat all those before; delete the copies.", half)
    labels = (each for each in grid.columns if is_a(SUBJECT_ID, each.name) or ":" in each.text(0))
    stamp = next((each for each in labels if each not in used and _has_distinct_run(each, 0)), None)
    if stamp is None:
        return

    def run_from(start: int) -> list[list[str]]:
        return [column.texts(start, _RUN) for column in grid.columns if column.name or not grid.has_header]

    places = np.linspace(0, len(grid.rows) - _RUN, _PLACES).astype(int).tolist()
    for index in (each for each in places if _has_distinct_run(stamp, each)):
        for other in where(pc.equal(stamp.cells, stamp.cells[index]).fill_null(False))[:_PLACES].tolist():
            if abs(other - index) >= _RUN and run_from(index) == run_from(other):
                problem = f"the rows from here repeat those from row {grid.rows[min(index, other)]}; delete the copies."
                raise grid.ask_about_rows(problem, max(index, other))


def _has_distinct_run(column: Column, start: int) -> bool:
    return len(set(column.texts(start, _RUN))) == _RUN
