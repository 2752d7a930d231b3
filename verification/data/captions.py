"""What the text around a table says of its numbers: their unit, their direction, their order or their default."""

import re
from collections.abc import Sequence

import pyarrow.compute as pc

from ...bounds.errors import InputError
from .grid import Column, Grid, quoted, where
from .numerals import has_sign, holds_numbers
from .options import ReadOptions
from .vocabulary import (
    CUT_SHORT,
    EXCLUDES_A_ROW,
    IN_PERCENT,
    LESS_IS_BETTER,
    NO_SUCCESS,
    OTHER_ORDER,
    OVERLAPPING,
    RATE,
    REMARKS,
    SCALED,
    SPEAKS_OF_A_DEFAULT,
    UNIT,
    is_a,
    key,
)

_ROW_COUNT = re.compile(r"[(\[]?(\d[\d,]{0,15}) rows\b")


def note_captions(grid: Grid) -> None:
    """They may explain the default arm and the cells' unit."""
    for column in (each for each in grid.columns if is_a(UNIT, each.name)):
        # With many values, it names the experiment's subjects.
        if len(units := set(column.texts())) == 1:
            grid.captions[str(column)] = f"in {units.pop()}"
    for place, text in grid.captions.items():
        grid.default_hints += [place] * is_a(SPEAKS_OF_A_DEFAULT, text)
        grid.percent_hint = place if IN_PERCENT.search(text) else grid.percent_hint


def refuse_partial_export(grid: Grid) -> None:
    """A tool that shows only the first rows says so beside them, or gives the number of them all."""
    for place, text in grid.captions.items():
        stated = _ROW_COUNT.match(text)
        if CUT_SHORT.search(text) or (stated and int(stated[1].replace(",", "")) > len(grid.rows)):
            raise grid.ask_about_rows(f"{place} says {quoted(text)}, so rows may be missing; export them all.")


def refuse_excluded_rows(grid: Grid) -> None:
    """A remark beside a row may say that it is not meant."""
    for place, text in grid.captions.items():
        if place.startswith("comment on") and EXCLUDES_A_ROW.search(text):
            raise grid.ask_about_rows(f"the {place} says {quoted(text)}; if it excludes a row, delete that row.")
    for column in (each for each in grid.columns if each.is_text and is_a(REMARKS, each.name)):
        for index in where(pc.match_substring_regex(column.cells, EXCLUDES_A_ROW.pattern))[:1]:
            problem = f"{quoted(column.text(index))} may exclude the row; if it does, delete such rows."
            raise grid.ask_about_rows(problem, int(index), column)


def refuse_other_meaning(grid: Grid, numbers: Sequence[Column], spelling: str, options: ReadOptions) -> None:
    """Refuse numbers that a caption, or their own name, calls scaled or the opposite of a reward."""
    if is_a(NO_SUCCESS, numbers[-1].name):
        problem = "it counts what did not happen or went wrong, but more must be better"
        raise grid.error(f"{problem}; give the successes, or rename it.", column=numbers[-1])
    for place, text in (grid.captions | {f"column {each.position + 1}": each.name for each in numbers}).items():
        if SCALED.search(text):
            raise InputError(
                f"{grid.source}, {place}: {quoted(text)} says that the numbers are scaled, but each cell must hold "
                "the number itself; multiply them out, and delete those words."
            )
        if place in grid.captions and LESS_IS_BETTER.search(text) and not options.columns:
            problem = f"{place} says {quoted(text)}, but more must be better; turn losses into rewards. If they are,"
            raise grid.ask_for_columns(problem, spelling)


def refuse_counts_in_percent(grid: Grid, spelling: str, options: ReadOptions) -> None:
    """Unless a column of rates is what the caption speaks of."""
    has_rates = any(
        is_a(RATE, column.name) or (has_sign(column, "%") and holds_numbers(column)) for column in grid.columns
    )
    if grid.percent_hint and not (has_rates or options.columns):
        problem = f"{grid.percent_hint} says percent, but the successes must be counts. If they are,"
        raise grid.ask_for_columns(problem, spelling)


def refuse_other_rounds(grid: Grid) -> None:
    for place, text in grid.captions.items():
        if OTHER_ORDER.search(text) or OVERLAPPING.search(text):
            raise grid.ask_about_rows(f"{place} says {quoted(text)}, but each row must be one round, oldest first.")


def may_overlap(grid: Grid, numbers: Sequence[Column]) -> bool:
    """Whether rows are said to be windows or running totals."""
    return any(map(OVERLAPPING.search, [*grid.captions.values(), *(key(column.name) for column in numbers)]))
