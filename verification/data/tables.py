"""A reward table: a row for each round, and a column for each arm."""

import re
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from ...bounds.errors import InputError
from ...bounds.instance.rewards import Data
from ...bounds.wording import counted, listed
from .derived import without_derived_columns
from .grid import Column, Grid, quoted, where
from .labels import check_names, counts_in_any_order, counts_rows, is_missing, labels_rows, name_arms
from .numerals import first_values, holds_numbers, is_number, read_rewards, settle_blanks, to_unit_range
from .options import ReadOptions
from .order import out_of_order
from .running import are_running_figures
from .summary_rows import check_end_rows, drop_totals
from .vocabulary import (
    ARM,
    CLOCK,
    DATE,
    DEFAULT,
    DESCRIBES_THE_ROUND,
    GAIN,
    INCUMBENT,
    INDEX,
    MISSING,
    NAMES_A_STATISTIC,
    NO_REWARD,
    ONE_OF_A_SERIES,
    PERHAPS_INDEX,
    REMARKS,
    REWARD,
    SUCCESSES,
    TOTAL,
    TREATED,
    TRIALS,
    are_neighbours,
    is_a,
    key,
)

_SPELLING = "ARM,ARM,…"
_ROUND_NUMBER = re.compile(r"\D*(?:\d+|0?[.,]0*\d|\d*[.,]\d[59]|\d*[.,]\d\d?[27]5|[1-9]\d*[.,]\d)(?:(?<=[.,]\d)0)?\D*")
"""A number such as people name an arm by: 10, 0.02, 2.5, 0.25, $19.99."""
_WORD = re.compile(r"\d+(?:\.\d+)?|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_FEWEST_TO_FALL, _MANY_ROUNDS, _MANY_ARMS, _MOST_WORDS = 4, 8, 20, 12
_LEADING_COLUMNS = 50
"""Past these, only a column with a telling name is examined, which keeps wide tables quick."""


def read_table(grid: Grid, options: ReadOptions) -> Data:
    if grid.is_document and options.header is None and not grid.has_header:
        _settle_first_row(grid, options)
    elif not (grid.is_document or options.columns) and _names_are_rewards(grid):
        problem = "the columns' names look like rewards, so the first round may have been read as a header."
        raise grid.ask_for_columns(f"{problem} If they name the arms,", _SPELLING)
    if grid.is_document and grid.has_header and not options.rows:
        _refuse_numeric_header_again(grid)
    is_bare_array = not (grid.is_document or grid.has_header)
    drop_totals(grid, asks=not options.rows)
    if options.columns is not None:
        columns = grid.named(options.columns)
    else:
        columns = grid.columns if is_bare_array else _arm_columns(grid, options)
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
    if not (is_bare_array or options.rows):
        _refuse_other_than_rounds(grid, columns, options)
    grid.note_unused(columns)
    if options.blank == "zero" and len(columns) == len(grid.columns):
        _refuse_empty_rounds(grid)
    settle_blanks(grid, columns, options.blank)
    values = read_rewards(grid, columns, options)
    if not (is_bare_array or options.rows):
        check_end_rows(grid, values)
    if grid.has_header and (unnamed := next((column for column in columns if not column.name), None)):
        raise grid.error("it has no name, though the other arms do; name it in the header.", column=unnamed)
    names = [column.name or f"arm {arm}" for arm, column in enumerate(columns)]
    check_names(grid.source, names)
    if grid.is_document and not grid.has_header:
        grid.notes.append(f"With no header, the arms are numbered from 0, and row {grid.rows[0]} is the first round.")
    return Data(table=to_unit_range(values, grid, columns, options).T, arm_names=names)


def _refuse_other_than_rounds(grid: Grid, arms: list[Column], options: ReadOptions) -> None:
    """Rows that carry those before them along, or that are out of order."""
    values = (each for each in map(first_values, arms[:_LEADING_COLUMNS]) if each is not None)
    if are_running_figures(values, options):
        raise grid.ask_about_rows(
            f"{arms[0]} looks like a running total or average, but each cell must be one round's reward."
        )
    labels = [each for each in grid.columns[:_LEADING_COLUMNS] if each not in arms and not is_a(TOTAL, each.name)]
    if options.columns:
        labels = [each for each in labels if not _may_be_rewards(grid, each, options)]
    if clock := out_of_order(labels):
        raise grid.ask_about_rows(
            f"the dates or rounds in {clock} run backwards, or out of order; put the oldest row first."
        )


def _may_be_rewards(grid: Grid, column: Column, options: ReadOptions) -> bool:
    """Of a column that the user left out: whether it may be another arm or a rate, whose fall says nothing."""
    if labels_rows(grid, column) or is_a(CLOCK, column.name) or counts_in_any_order(column):
        return False
    values = first_values(column)
    return values is not None and (options.in_range(values) or len(values) < _FEWEST_TO_FALL)


def _may_be_rounds(columns: list[Column], rows: int) -> bool:
    """Whether the columns are named by dates or rounds, or have no names and far outnumber the rows."""
    ends = columns[0].name, columns[-1].name
    stems = {re.sub(r"\W*\d+$", "", name.replace("_", " ")) for name in ends if name[-1:].isdigit()}
    are_rounds = len(stems) == 1 and all(len(stem) > 1 and is_a(CLOCK, stem) for stem in stems) and len(columns) > 1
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
    if is_computed or all(each[0] == each.max() for each in columns):
        return is_computed
    has_constant_arm = len(below) > 1 and any(values[0] and np.ptp(values) == 0 for values in columns)
    return has_constant_arm or any(_form(cell) in forms for cell in irregular)


def _form(number: str) -> str:
    return re.sub(r"\d", "9", number.lstrip("-+−"))


def _arm_columns(grid: Grid, options: ReadOptions) -> list[Column]:
    # A single letter says nothing, since arms are often lettered.
    names = [column.name for column in grid.columns if len(column.name) > 1]
    # One stream of samples may well be called reward, but one arm among several is not.
    of_a_log = (REWARD,) if options.least_arms > 1 else (ARM, REWARD)
    for roles, flag in ((TRIALS, SUCCESSES), "--counts"), (of_a_log, "--log"), ((TREATED, GAIN), "--log"):
        if all(any(is_a(role, name) for name in names) for role in roles):
            problem = f"these columns do not look like arms, so the file may be meant for {flag}. If they are arms,"
            raise grid.ask_for_columns(problem, _SPELLING)
    arms = [column for column in grid.columns if is_a(TOTAL, column.name) or _is_arm(grid, column, options)]
    arms = without_derived_columns(grid, arms, options)
    for column in (each for each in arms if each.is_hidden or (each.name and is_missing(each.name))):
        found = "is hidden" if column.is_hidden else "has a placeholder for its name"
        raise grid.ask_for_columns(f"{column} {found}, so it may not be meant as an arm", _SPELLING)
    if crossed := _crossed_names([column.name for column in arms[:_LEADING_COLUMNS]]):
        problem = f"{listed(list(map(quoted, crossed)))} may be several metrics of each arm, but an arm has one column"
        raise grid.ask_for_columns(problem, _SPELLING)
    for column in _unlike_the_others(arms) or _about_other_arms(arms) if len(arms) > 2 else ():
        problem = f"{column} is unlike the other columns, so it may describe the round and be no arm"
        raise grid.ask_for_columns(problem, _SPELLING)
    if arms and all(is_a(NO_REWARD, column.name) for column in arms):
        problem = f"{arms[0]} looks like a loss, or a running total or average, but each cell must be a round's reward."
        raise grid.ask_for_columns(f"{problem} If it is,", _SPELLING)
    labels = [each for each in grid.columns[:_LEADING_COLUMNS] if each not in arms and not is_a(TOTAL, each.name)]
    for column in (each for each in labels if not is_a(REMARKS, each.name) and name_arms(each.name, each.texts())):
        problem = f"{column} names arms, but a table has a column for each arm; transpose it. If each row is a round,"
        raise grid.ask_for_columns(problem, _SPELLING)
    return arms


def _crossed_names(names: list[str]) -> list[str]:
    """Four that pair two beginnings with two endings, as A_ctr, A_cvr, B_ctr and B_cvr do. One part may be absent."""
    endings: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        words = _WORD.findall(name)[:_MOST_WORDS]
        for cut in range(len(words) + 1):
            endings[" ".join(words[:cut])][" ".join(words[cut:])] = name
    for (head, first), (other, second) in combinations(endings.items(), 2):
        for tails in combinations([tail for tail in first if tail in second], 2):
            # Numbers and letters on both sides are the settings of a grid.
            if any(re.search(r"[^\W\d]{2}\W*$", part) for part in (head, other, *tails)):
                return [each[tail] for each in (first, second) for tail in tails]
    return []


def _unlike_the_others(columns: list[Column]) -> list[Column]:
    """Those with a context's name, or outside a series such as A, B, or with only 0 and 1 beside finer rewards."""
    in_series = {column for column in columns if is_a(ONE_OF_A_SERIES, column.name)}
    # One series has one stem, so x1 is not of a kind with A and B.
    stems = Counter(_stem(column.name) for column in in_series)
    in_series = {column for column in in_series if _stem(column.name) == stems.most_common(1)[0][0]}
    others = [each for each in columns if each.name and each not in in_series and not is_a(INCUMBENT, each.name)]
    names = {column.name for column in in_series}
    if len(in_series) >= len(others) and any(name[:-1] + chr(ord(name[-1]) + 1) in names for name in names):
        return others
    if 0 < len(named := [column for column in others if is_a(DESCRIBES_THE_ROUND, column.name)]) < len(columns):
        return named
    values = {column: first_values(column) for column in columns[:_LEADING_COLUMNS]}
    levels = {column: set(each) for column, each in values.items() if each is not None and len(each) >= _MANY_ROUNDS}
    has_finer_arms = sum(len(each) > 2 for each in levels.values()) > 1
    return [column for column in others if has_finer_arms and levels.get(column) == {0, 1}]


def _about_other_arms(columns: list[Column]) -> list[Column]:
    """Those that add more than a version to another's name, as control_ma7 does, or that alone name a statistic."""
    columns = columns[:_LEADING_COLUMNS]
    names = [key(column.name) for column in columns]
    found = [column for column in columns if is_a(NAMES_A_STATISTIC, column.name)]
    found = found if len(found) < len(columns) else []
    for column, name in zip(columns, names, strict=True):
        within = [other for other in names if other != name and other[:1].isalpha() and f" {other} " in f" {name} "]
        added = f" {name} ".replace(f" {within[0]} ", " ").strip() if len(within) == 1 else None
        # pandas renames a second column of one name as control.1.
        if added and (column.name.endswith(".1") or not ONE_OF_A_SERIES.fullmatch(added)):
            found.append(column)
    return found


def _stem(name: str) -> str:
    return re.sub(r"(?:\d+|.)$", "", name, count=1).casefold()


def _is_arm(grid: Grid, column: Column, options: ReadOptions) -> bool:
    is_first, name = column is grid.columns[0], column.name
    is_named_so = (is_a(INDEX, name) or is_a(PERHAPS_INDEX, name)) and len(name) > (not is_first)
    if not (is_named_so or column.position < _LEADING_COLUMNS or column is grid.columns[-1]):
        return True
    is_lettered = len(name) == 1 and any(are_neighbours(name, each.name) for each in grid.columns)
    if column.position < 0 or (not is_lettered and labels_rows(grid, column)):
        return False
    if (values := first_values(column)) is None:
        if is_first and not holds_numbers(column) and column.text(0).casefold() not in MISSING:
            problem = (
                f"{column} holds text such as {quoted(column.text(0))}, not rewards. A table has a column for each "
                "arm and a row for each round; for (arm, reward) rows use --log, and for trials and successes "
                "--counts. To leave the column out,"
            )
            raise grid.ask_for_columns(problem, _SPELLING)
        return True
    is_whole, rises = bool((values % 1 == 0).all()), bool((np.diff(values) > 0).all())
    is_counter = (is_first or is_named_so) and counts_rows(column) and len(grid.columns) > 2
    may_be_time = is_named_so or (is_a(PERHAPS_INDEX, name) and not is_lettered)
    is_clock = rises and len(values) >= 8 and (may_be_time or (is_first and is_whole))
    if (is_counter or is_clock) and not options.in_range(values):
        return False
    is_label = is_named_so and is_whole and (values.max() > 1 or (len(name) > 1 and (np.diff(values) >= 0).all()))
    is_label |= not is_lettered and counts_in_any_order(column)
    # A capital T is as often the treatment.
    if may_be_time and name != "T" and len(set(values)) == len(values) > 2:
        is_label |= (name.islower() and is_whole) or (is_a(CLOCK, name) and bool((np.diff(values) < 0).all()))
    if (is_counter or is_clock or is_label) and not DEFAULT.fullmatch(name):
        raise grid.ask_for_columns(f"{column} may be an arm or may number the rounds", _SPELLING)
    return True
