"""Rows of a reward table that sum up the rounds: by their labels, by their place, or by their numbers."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .grid import Column, Grid, quoted, where
from .numerals import is_number, rounding_of
from .order import as_english_date
from .vocabulary import DATE, INDEX, PERHAPS_INDEX, STATISTIC, TOTAL, is_a

_MANY_ROUNDS, _MOST_SUMMARIES, _CHANCE = 8, 5, 1e-3


def drop_totals(grid: Grid, asks: bool) -> None:
    """Leave out the rows that are called totals. If it `asks`, other rows whose labels are odd are refused."""
    labels = [column for column in grid.columns[:2] if column.is_text]
    for column in labels if len(grid.rows) > 1 else ():
        # Only the first column is searched whole.
        start = 0 if column is grid.columns[0] else max(0, len(grid.rows) - 8)
        pattern = rf"^(?:{TOTAL.pattern}):?$|\btotal\b"
        found = start + where(pc.match_substring_regex(column.cells[start:], pattern, ignore_case=True))
        found = found if len(found) < len(grid.rows) - start else found[:0]
        if asks:
            _refuse_other_summaries(grid, column, found)
        grid.drop(found, "totals")
    if asks:
        _check_labels(grid, grid.columns[0])


def _refuse_other_summaries(grid: Grid, labels: Column, totals: NDArray[np.intp]) -> None:
    """A last row that is named like a statistic, or that follows a total and has a label like no other."""
    start = max(0, len(grid.rows) - _MANY_ROUNDS)
    for index, label in enumerate(labels.texts(start), start):
        is_below = len(totals) and start <= totals[-1] < index and not re.search(r"\d", label)
        if is_a(STATISTIC, label) or (is_below and pc.sum(pc.equal(labels.cells, label)).as_py() == 1):
            problem = f"{quoted(label)} may be totals or another summary, not a round; delete the row, or rename it."
            raise grid.ask_about_rows(problem, index, labels)


def _check_labels(grid: Grid, first: Column) -> None:
    """Among rows that have a date or a round's number, refuse one with none. Subtotals recur, so the ends suffice."""
    starts = 0, max(0, len(grid.rows) - _MANY_ROUNDS)
    cells = dict(sorted(pair for start in starts for pair in enumerate(first.texts(start), start)))
    labels = [cell for cell in cells.values() if DATE.fullmatch(as_english_date(cell))]
    if not labels and len(first.name) > 1 and (is_a(INDEX, first.name) or is_a(PERHAPS_INDEX, first.name)):
        # Rounds are numbered as 7, or r7, and no number twice.
        labels = [cell for cell in cells.values() if re.fullmatch(r"[^\W\d]* ?\d+", cell)]
        is_numbered = len(set(labels)) == len(labels) and len({cell.rstrip("0123456789") for cell in labels}) == 1
        labels = labels if is_numbered else []
    for index, cell in cells.items() if 2 * len(labels) > len(cells) else ():
        if cell not in labels and not is_number(cell):
            problem = "the row has no date or number as the others do, so it may be totals; delete it, or give it one."
            raise grid.ask_about_rows(problem, index, first)


def check_end_rows(grid: Grid, values: Floats) -> None:
    """Refuse an end row that is a sum, average or spread, unless the rewards are too few to rule out chance."""
    rows = values.shape[1] - 1
    apart = grid.rows_apart(min(_MOST_SUMMARIES, rows // 2))
    # In a short table, an empty row may well fall near the end by chance.
    if apart and (rows > 2 * _MANY_ROUNDS or _is_spread_or_quantile(values[:, -1], values[:, :-apart])):
        problem = "the last rows stand apart, so they may sum up the others; delete them, or the empty row above them."
        raise grid.ask_about_rows(problem, rows + 1 - apart)
    if rows > _MANY_ROUNDS and (odd := _fractions_at_an_end(values)) is not None:
        raise grid.ask_about_rows(
            "the other rows hold only 0 and 1, so this may be their means, not a round; delete it.", odd
        )
    totals = values.sum(axis=1)
    # Several rows of summaries may stand together, each about the rounds alone.
    for count in range(1, min(_MOST_SUMMARIES, max(1, rows // 2)) + 1):
        last, first = range(rows + 1 - count, rows + 1), range(count)
        for end, indices, rest in ("last", last, values[:, :-count]), ("first", first, values[:, count:]):
            sums = totals - values[:, indices].sum(axis=1)
            for index in indices:
                if what := _summary_of(values[:, index], rest, sums):
                    row = f"this {end} row" if count == 1 else f"this row, one of the {end} {count},"
                    raise grid.ask_about_rows(
                        f"{row} is the {what} of the others, not a round; delete every summary.", index
                    )
    if rows > 3 and _is_one_of(_spreads(values[:, :-1]), values[:, -1], values[:, :-1]):
        raise grid.ask_about_rows("this last row is the spread of the others, not a round; delete it.", rows)


def _is_spread_or_quantile(own: Floats, rest: Floats) -> bool:
    statistics = *_spreads(rest), *np.quantile(rest, (0, 0.5, 1), axis=1)
    return any(np.allclose(own, each, 0.05, 1e-3) for each in statistics)


def _fractions_at_an_end(values: Floats) -> int | None:
    """The first or last row, if it alone has other rewards than 0 and 1, and has several."""
    for index, rest in (0, values[:, 1:]), (values.shape[1] - 1, values[:, :-1]):
        is_odd = (values[:, index] % 1 > 0).sum() > 1 and np.isin(rest[:, :_MANY_ROUNDS], (0, 1)).all()
        if is_odd and np.isin(rest, (0, 1)).all():
            return index
    return None


def _summary_of(own: Floats, rest: Floats, sums: Floats) -> str | None:
    if (rows := rest.shape[1]) < 2:
        return None
    if np.allclose(own, sums, 1e-6, 1e-9) and (own > rest.max(axis=1)).sum() > 1:
        return "sum"
    is_exact = np.allclose(own, sums / rows, 1e-6, 1e-12) and (np.ptp(rest, axis=1) > 0).sum() > 1
    return "average" if rows > 3 and (is_exact or _is_one_of([sums / rows], own, rest)) else None


def _spreads(rounds: Floats) -> list[Floats]:
    """Each arm's variance, standard deviation and standard error, for a population and for a sample."""
    rows = rounds.shape[1]
    variances = (each := rounds.var(axis=1)), each * rows / max(1, rows - 1)
    return [*variances, *(np.sqrt(each / count) for each in variances for count in (1, rows))]


def _is_one_of(statistics: list[Floats], own: Floats, rest: Floats) -> bool:
    """Whether the row is such a statistic of the others to its own decimals, as a round seldom is by chance."""
    rounding = rounding_of(own)
    if rounding > 0.5 or not any(np.allclose(own, each, 0, rounding) for each in statistics):
        return False
    return bool(len(statistics) * np.prod(rounding / np.maximum(rounding, rest.std(axis=1))) < _CHANCE)
