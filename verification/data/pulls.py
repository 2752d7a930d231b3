"""The tests that each row of a log is one pull, and independent of the others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .derived import refuse_subtotals_of_arms
from .grid import HEAD_ROWS, Column, Grid, text_of, where
from .labels import counts_rows, is_missing
from .numerals import first_values
from .options import ReadOptions
from .running import are_running_figures
from .unused import Roles
from .vocabulary import SUBJECT_ID, is_a

_RUN, _PLACES, _MOST_COPIES = 4, 8, 6
_GAPS_OF_A_PATTERN = 3
"""Rewards that are made by a rule, such as i % 10 < 3, are high at no more distances apart than this."""
_MANY_PULLS, _FIRST_PULLS = 20, 2000
_FEW_SUBJECTS, _FEW_OF_THEM, _FAR_FEWER = 5, 0.05, 0.2


def refuse_other_than_pulls(
    grid: Grid, roles: Roles, values: Floats, options: ReadOptions, settled: Sequence[Column | None]
) -> None:
    used, arms, rewards = [roles.arm, *roles.numbers], roles.arms, values[0]
    refuse_subtotals_of_arms(grid, arms, rewards)
    if _is_grouped(grid, used, arms, rewards):
        raise grid.ask_about_rows(
            "each arm has one row for each reward, so another column may count the pulls; if so, use --counts."
        )
    _refuse_repeated_export(grid, used)
    if copied := _rows_of_a_copy(arms, rewards):
        raise grid.ask_about_rows(
            f"the first {copied:,} rows are repeated, arm for arm and reward for reward; delete the copies."
        )
    first = [rewards[:_FIRST_PULLS][arms[:_FIRST_PULLS] == place] for place in range(len(roles.names[:_PLACES]))]
    if are_running_figures(values, options) or are_running_figures(first, options):
        raise grid.ask_about_rows(
            f"{used[1]} looks like a running total or average, but each cell must be one pull's reward."
        )
    for column in (each for each in grid.columns if each not in (*used, *settled)):
        if _is_unit_of_assignment(column, arms):
            raise grid.ask_about_rows(
                f"{column} has values that recur with one arm each, as returning users do, so the rows are no "
                "independent pulls; give each such unit one row, with its whole reward."
            )


def _is_unit_of_assignment(subjects: Column, arms: NDArray[np.int32]) -> bool:
    """Whether subjects come back, and to their own arm far more often than by chance. A sample of them is followed."""
    sample = subjects.cells.take(np.arange(0, len(arms), 1 + len(arms) // HEAD_ROWS))
    known = pc.unique(sample.filter([not is_missing(text_of(each)) for each in sample.to_pylist()]))
    # A few values describe the arms, as their second names do.
    if len(known) <= max(_FEW_SUBJECTS, arms.max() + 1):
        return False
    places = pc.index_in(subjects.cells, known).fill_null(-1).to_numpy()
    rows = np.flatnonzero(places >= 0)
    keys, shuffled = places[rows] * np.int64(arms.max() + 1), np.random.default_rng(0).permutation(arms[rows])
    other_arms, by_chance = (len(np.unique(keys + each)) - len(known) for each in (arms[rows], shuffled))
    return by_chance > max(_FEW_SUBJECTS, _FEW_OF_THEM * len(known)) and other_arms < _FAR_FEWER * by_chance


def _is_grouped(grid: Grid, used: list[Column], arms: Any, rewards: Floats) -> bool:
    """Whether it looks like a count of each arm's 0s and 1s, whatever that count's column is called."""
    if (
        len(arms) != 2 * (arms.max() + 1)
        or not set(rewards) <= {0, 1}
        or len(set(zip(arms, rewards, strict=True))) < len(arms)
    ):
        return False
    others = (first_values(column) for column in grid.columns if column not in used and not counts_rows(column))
    return any(values is not None and values.max() > 1 and (values % 1 == 0).all() for values in others)


def _rows_of_a_copy(arms: Any, rewards: Floats) -> int | None:
    """The length of an irregular stretch that the whole log repeats."""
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
