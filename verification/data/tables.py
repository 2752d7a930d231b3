"""A reward table: a row for each round, and a column for each arm."""

import re

import numpy as np
import pyarrow.compute as pc

from ...bounds.errors import InputError
from ...bounds.instance.rewards import Data
from ...bounds.wording import counted
from .arm_columns import LEADING_COLUMNS, SPELLING, arm_columns
from .captions import refuse_other_meaning, refuse_other_rounds
from .grid import Column, Grid, quoted, where
from .labels import check_names, counts_rows
from .numerals import first_values, is_number, read_rewards, settle_blanks, to_unit_range
from .options import ReadOptions
from .rounds import refuse_other_than_rounds, refuse_rearranged_rewards, refuse_samples_by_arm
from .summary_rows import check_end_rows, drop_totals
from .vocabulary import DATE, numbered_clock

_ROUND_NUMBER = re.compile(r"\D*(?:\d+|0?[.,]0*\d|\d*[.,]\d[59]|\d*[.,]\d\d?[27]5|[1-9]\d*[.,]\d)(?:(?<=[.,]\d)0)?\D*")
"""A number such as people name an arm by: 10, 0.02, 2.5, 0.25, $19.99."""
_MANY_ARMS = 20


def read_table(grid: Grid, options: ReadOptions) -> Data:
    if grid.is_document and options.header is None and not grid.has_header:
        _settle_first_row(grid, options)
    elif not (grid.is_document or options.columns) and _names_are_rewards(grid):
        problem = "the columns' names look like rewards, so the first round may have been read as a header."
        raise grid.ask_for_columns(f"{problem} If they name the arms,", SPELLING)
    if grid.is_document and grid.has_header and not options.rows:
        _refuse_numeric_header_again(grid)
    is_bare_array = not (grid.is_document or grid.has_header)
    drop_totals(grid, asks=not options.rows)
    if options.columns is not None:
        columns = grid.named(options.columns)
    else:
        columns = grid.columns if is_bare_array else arm_columns(grid, options)
    if len(columns) < options.least_arms:
        raise grid.error(
            f"{f'only {columns[0]}' if columns else 'no column'} holds rewards, but a table needs a column for each of "
            "2 or more arms, with commas, semicolons, tabs or spaces between them. For (arm, reward) rows, use --log."
        )
    if not options.columns and _may_be_rounds(columns, len(grid.rows)):
        raise grid.error(
            f"its {len(columns):,} columns look like rounds, so its {counted(len(grid.rows), 'row')} may be the arms; "
            "transpose the table, or name each column as an arm."
        )
    refuse_other_meaning(grid, columns[:LEADING_COLUMNS], SPELLING, options)
    if not (is_bare_array or options.rows):
        refuse_other_rounds(grid)
        refuse_samples_by_arm(grid, columns, options)
        refuse_other_than_rounds(grid, columns, options)
    grid.note_unused(columns)
    if options.blank == "zero" and len(columns) == len(grid.columns):
        _refuse_empty_rounds(grid)
    settle_blanks(grid, columns, options.blank)
    values = read_rewards(grid, columns, options)
    if not (is_bare_array or options.rows):
        check_end_rows(grid, values)
        refuse_rearranged_rewards(grid, columns, values)
    if grid.has_header and (unnamed := next((column for column in columns if not column.name), None)):
        raise grid.error("it has no name, though the other arms do; name it in the header.", column=unnamed)
    names = [column.name or f"arm {arm}" for arm, column in enumerate(columns)]
    check_names(grid.source, names)
    if grid.is_document and not grid.has_header:
        grid.notes.append(f"With no header, the arms are numbered from 0, and row {grid.rows[0]} is the first round.")
    return Data(table=to_unit_range(values, grid, columns, options).T, arm_names=names)


def _may_be_rounds(columns: list[Column], rows: int) -> bool:
    """Whether the columns are named by dates or rounds, or have no names and far outnumber the rows."""
    ends = columns[0].name, columns[-1].name
    clocks = {numbered_clock(name) for name in ends if name[-1:].isdigit()}
    are_rounds = len(clocks) == 1 and all(len(clock or "") > 1 for clock in clocks) and len(columns) > 1
    is_wide = len(columns) > max(_MANY_ARMS, 4 * rows) and not any(name[:1].isalpha() for name in ends)
    # A time of day may well be an arm.
    return are_rounds or is_wide or all(DATE.fullmatch(name) and ":" not in name[:3] for name in ends)


def _refuse_numeric_header_again(grid: Grid) -> None:
    """Names that are numbers can recur as a round's rewards, but hardly if a varied arm pays its name in no other."""
    names = [column.name for column in grid.columns]
    if all(map(is_number, names)) and len(again := grid.rows_equal_to(names)):
        varied = (column for column in grid.columns if len(pc.unique(column.cells)) > 2)
        counts = (len(where(pc.equal(column.cells, column.name))) for column in varied)
        if len(again) in counts:
            raise grid.ask_about_rows("the row repeats the header; delete it.", int(again[0]))


def _refuse_empty_rounds(grid: Grid) -> None:
    """Where a blank is 0 and no column labels the rounds, an empty row may be a round."""
    above = max((row for row in grid.set_aside.values() if row < grid.rows[0]), default=0)
    for row in grid.empty_rows[grid.empty_rows > above].tolist():
        if row < grid.rows[-1] or (grid.cell_counts is not None and grid.cell_counts[row - 1] > 1):
            raise InputError(
                f"{grid.source}, row {row}: the row is empty, so it may be a round in which every arm paid 0. "
                "Write a 0 in each such row, or number the rounds in a first column; if it is no round, delete it."
            )


def _names_are_rewards(grid: Grid) -> bool:
    """As in a frame read from a file with no header, where pandas also turns a second 1 into 1.1."""
    names = [column.name for column in grid.columns]
    if not all(re.fullmatch(r"\d+(?:\.\d+)*", name) for name in names):
        return False
    is_renamed = any(f"{name}.1" in names for name in names) and all(
        name[:2] in ("0", "1", "0.", "1.") for name in names
    )
    return is_renamed or not all(map(_ROUND_NUMBER.fullmatch, names))


def _settle_first_row(grid: Grid, options: ReadOptions) -> None:
    """Distinct numbers may name the arms, so they are a round only on evidence."""
    first, *below = grid.head()
    if not below or not 2 <= len(first) == len(set(first)) or not all(map(is_number, first)):
        return
    is_numbered = any(first == [str(start + step) for step in range(len(first))] for start in (0, 1))
    if is_numbered and int(first[-1]) > options.scale[1]:
        for column, name in zip(grid.columns, first, strict=True):
            column.name = name
        grid.drop([0])
    elif is_numbered or not _is_a_round(grid, first, below):
        raise grid.ask_for_header(f"{quoted(','.join(first))} may be the arms' names or the first round's rewards")


def _is_a_round(grid: Grid, first: list[str], below: list[list[str]]) -> bool:
    """Whether the row is like those below it in a way that names would not be."""
    forms = {_form(cell) for row in below for cell in row}
    irregular = [cell for cell in first if not (_ROUND_NUMBER.fullmatch(cell) or cell.isalpha())]
    is_numbered = len(below) > 1 and counts_rows(grid.columns[0])
    is_binary = {cell.casefold() for row in (first, *below) for cell in row} in ({"0", "1"}, {"true", "false"})
    is_computed = any(len(cell) > 8 for cell in irregular) and not all(map(str.isdigit, forms))
    if is_numbered or is_binary or all(row == first for row in below):
        return True
    columns = [values for values in map(first_values, grid.columns) if values is not None]
    steps = np.diff([values[0] for values in columns])
    # Arms are named by even steps, or by prices, which no reward exceeds.
    if len(steps) > 1 and np.allclose(steps, steps[0], 1e-6 if is_computed else 0.05):
        return False
    if is_computed:
        return True
    if all(each[0] == each.max() for each in columns):
        return False
    has_constant_arm = len(below) > 1 and any(values[0] and np.ptp(values) == 0 for values in columns)
    return has_constant_arm or any(_form(cell) in forms for cell in irregular)


def _form(number: str) -> str:
    return re.sub(r"\d", "9", number.lstrip("-+−"))
