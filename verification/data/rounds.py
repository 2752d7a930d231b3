"""The tests that each row of a table is one round, and in its place."""

from collections import Counter

import numpy as np

from ...bounds.instance.values import Floats
from .arm_columns import LEADING_COLUMNS, other_columns
from .grid import Column, Grid
from .labels import counts_in_any_order, labels_rows
from .numerals import first_values, missing_cells
from .options import ReadOptions
from .order import out_of_order
from .pulls import rows_of_a_copy
from .running import are_running_figures
from .vocabulary import CLOCK, INDEX, is_a

_FEWEST_TO_FALL, _MANY_BLANKS, _MANY_ROUNDS, _FIRST_ROUNDS = 4, 5, 20, 100_000
_MANY_COINCIDENCES, _OFTEN = 10, 0.25


def refuse_other_than_rounds(grid: Grid, arms: list[Column], options: ReadOptions) -> None:
    """Rows that carry those before them along, or that are out of order."""
    values = (each for each in map(first_values, arms[:LEADING_COLUMNS]) if each is not None)
    if are_running_figures(values, options):
        raise grid.ask_about_rows(
            f"{arms[0]} looks like a running total or average, but each cell must be one round's reward."
        )
    labels = other_columns(grid, arms)
    if options.columns:
        labels = [each for each in labels if not _may_be_rewards(grid, each, options)]
    copies = Counter(zip(*(column.texts() for column in (*labels, *arms[:LEADING_COLUMNS])), strict=True))
    # The last of the first rows may lack its copies.
    if labels and len(copies) > _FEWEST_TO_FALL and len(times := set(list(copies.values())[:-1])) == 1 < min(times):
        raise grid.ask_about_rows(f"each row occurs {min(times)} times, with the same {labels[0]}; delete the copies.")
    if clock := out_of_order(labels):
        raise grid.ask_about_rows(
            f"the dates or rounds in {clock} run backwards, or out of order; put the oldest row first."
        )


def refuse_samples_by_arm(grid: Grid, arms: list[Column], options: ReadOptions) -> None:
    """A pivoted log has one cell to a row, and lists of unequal length end in blanks. Those are no zeros."""
    if options.blank != "zero" or len(arms) < 2:
        return
    filled = np.array([~missing_cells(column).to_numpy() for column in arms])
    only_ends = (
        (filled[:, :-1] >= filled[:, 1:]).all() and filled[:, 0].all() and not filled[:, -_MANY_BLANKS:].any(1).all()
    )
    if len(grid.rows) > _MANY_BLANKS and ((filled.sum(axis=0) == 1).all() or only_ends):
        raise grid.ask_about_rows(
            "the blanks look like pulls that were not made; give a row for each pull, with --log."
        )


def _may_be_rewards(grid: Grid, column: Column, options: ReadOptions) -> bool:
    """Of a column that the user left out: whether it may be another arm or a rate, whose fall says nothing."""
    if labels_rows(grid, column) or is_a(CLOCK, column.name) or counts_in_any_order(column):
        return False
    values = first_values(column)
    return values is not None and (options.in_range(values) or len(values) < _FEWEST_TO_FALL)


def refuse_rearranged_rewards(grid: Grid, arms: list[Column], values: Floats) -> None:
    """A table that is pasted twice, sorted by an arm's rewards, or pivoted from a log. `values` are arms × rounds."""
    if copied := rows_of_a_copy(values[0], values[-1]):
        raise grid.ask_about_rows(f"the first {copied:,} rows are repeated; delete the copies.")
    if values.shape[1] < _MANY_ROUNDS:
        return
    labels = other_columns(grid, arms)
    places = first_values(labels[0]) if len(labels) == 1 and is_a(INDEX, labels[0].name) else None
    if places is not None and not _is_sorted(places):
        for column in (arm for arm, each in zip(arms, values, strict=True) if np.ptp(each) and _is_sorted(each)):
            raise grid.ask_about_rows(f"the rows are sorted by {column}, and not by {labels[0]}; restore their order.")
    if _has_one_pull_a_row(values[:LEADING_COLUMNS, :_FIRST_ROUNDS]):
        raise grid.ask_about_rows(
            "no row has two rewards other than 0, so the zeros may be pulls that were not made; give a row for each "
            "pull, with --log."
        )


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _has_one_pull_a_row(values: Floats) -> bool:
    """Arms that never pay together, though they take turns irregularly. An adversary's rounds have a winner each."""
    pays = values != 0
    payers, rates = pays.sum(axis=0), pays.mean(axis=1)
    expected = len(payers) * (rates.sum() ** 2 - rates @ rates) / 2
    if payers.max() > 1 or expected < _MANY_COINCIDENCES:
        return False
    paid = np.flatnonzero(payers)
    takes_turns = np.mean(np.diff(pays[:, paid].argmax(axis=0)) != 0) > _OFTEN
    return bool(takes_turns and (len(np.unique(np.diff(paid))) > 2 or len(np.unique(values)) > _MANY_ROUNDS))
