"""The layout of a text file or a sheet: its header, and the titles, comments and footnotes around the table."""

import re
from itertools import pairwise, permutations
from statistics import median_high

import numpy as np
import pyarrow.compute as pc

from .grid import HEAD_ROWS, Grid, quoted, where
from .numerals import has_sign, is_number
from .options import NO_HEADER
from .vocabulary import (
    ARM,
    DATE,
    FOOTNOTE,
    INCUMBENT,
    INDEX,
    MISSING,
    ONE_OF_A_SERIES,
    PERHAPS_INDEX,
    PROPENSITY,
    REMARKS,
    REWARD,
    SUCCESSES,
    TOTAL,
    TRIALS,
    TRUTH,
    is_a,
    tidy,
)

Row = list[str]
_BORDER = r"^\+[-+=]+\+$"
"""The line that a SQL client draws around a table."""
_EMPHASIS = r"^(?:\*{1,3}([^*]+)\*{1,3}|__([^_]+)__)$"
"""Markdown's bold and italics."""
_SENTENCE = re.compile(r"[^\W\d]\S*(?: \S+){4,}")
_RULE = re.compile(r"[-=+:_ ]{2,}")


def find_table(grid: Grid, header: int | None) -> None:
    """Leave only the rows of data, under their columns' names. `header` is a row's number, NO_HEADER or unknown."""
    empty = grid.rows_equal_to([""] * len(grid.columns))
    grid.empty_rows = empty + 1
    grid.drop(empty)
    if grid.delimiter == "|":
        grid.drop(where(pc.match_substring_regex(grid.columns[0].cells, _BORDER)))
        for column in (each for each in grid.columns if has_sign(each, "*") or "__" in "".join(each.texts())):
            column.cells = pc.replace_substring_regex(column.cells, _EMPHASIS, r"\1\2")
    if not len(grid.rows):
        return
    head = grid.head(HEAD_ROWS) if header else grid.head()
    numbers = [int(number) for number in grid.rows[: len(head)]]
    if header and header not in numbers:
        raise grid.error(
            f"--header is {header}, but that row is empty, or not among the first {HEAD_ROWS}; correct it."
        )
    rows = [row for row in head if any(map(is_number, row)) and not _is_comment(row)]
    numeric = [at for at, cells in enumerate(zip(*rows, strict=True)) if 2 * sum(map(is_number, cells)) > len(rows)]
    found = numbers.index(header) if header else None if header == NO_HEADER else _header_index(head, numbers, numeric)
    for index in (index for index in _comments(grid) if found is None or index > found):
        if _may_name_an_arm(row := grid.row(index), numeric):
            problem = f"{quoted(row[0])} may be an arm, or a row made a comment; take the # away, or delete the row."
            raise grid.error(problem, index)
    if header is None and (levels := _two_levels(head)):
        grid.captions["header"], names = levels
        for column, name in zip(grid.columns, names, strict=True):
            column.name = tidy(name)
        _set_aside(grid, range(3))
    elif found is None:
        is_text = [
            _is_title(row, numeric) or (header == NO_HEADER and all(map(_is_word, _filled(row)))) for row in head
        ]
        _set_aside(grid, range(is_text.index(False) if False in is_text else 0), "text above the table")
    else:
        _set_aside(grid, range(found), "text above the header")
        _name_columns(grid, head[found], head[found + 1 :], [] if header else numeric)
    _drop_comments(grid, may_be_headers=found is not None and _is_comment(head[found]))
    _drop_footnotes(grid)
    grid.columns = [column for column in grid.columns if column.name or pc.any(pc.not_equal(column.cells, "")).as_py()]
    if grid.has_header and not (last := grid.columns[-1]).name:
        filled = where(pc.not_equal(last.cells, ""))
        index = int(filled[0])
        if len(filled) == 1 and is_a(TOTAL, last.text(index)):
            # Google Analytics labels its row of totals in a cell past the header's end.
            grid.drop(filled, "totals")
            grid.columns.pop()
            return
        problem = (
            f"{quoted(last.text(index))} has no name above it, so the row has more cells than the header. "
            "Name the column; or, if a number or a name holds the delimiter (as in 0,5), put it in quotes."
        )
        raise grid.error(problem, index, last)


def settle_short_rows(grid: Grid, blank: str | None) -> None:
    """Between spaces, nothing shows which cell of a row is the blank one. A remark at the end may be absent."""
    columns = [column for column in grid.columns if not is_a(REMARKS, column.name)]
    if grid.cell_counts is None or grid.delimiter.strip(" ") or not columns:
        return
    counts, width = grid.cell_counts[np.asarray(grid.rows) - 1], columns[-1].position + 1
    short = np.flatnonzero(counts < width)
    if len(short) == 1 and short[0] == 0 and not grid.has_header:
        problem = (
            "the row is a cell short, so it may be a header, as R prints it; name every column, or delete the row."
        )
        raise grid.error(problem, 0)
    if blank == "skip" and len(short) < len(counts):
        grid.drop(short, "a blank")
        return
    for index in short[:1]:
        raise grid.error(
            f"the row has {counts[index]} of {width} cells, and between spaces it is not clear which is empty. Write "
            "every cell, with no space in a name; or save the file with commas, or drop such rows by --blank skip.",
            index,
        )


def refuse_split_numbers(grid: Grid, are_counts: bool) -> None:
    """An unquoted 0,5 or 1,000 makes two cells, and pushes digits into another column."""
    if grid.cell_counts is None or grid.delimiter != ",":
        return
    counts = grid.cell_counts[np.asarray(grid.rows) - 1]
    fewest, last = counts.min(), grid.columns[-1].position
    for before, column in pairwise(grid.columns):
        is_pushed = (counts > fewest) & ((counts > last + 1) | (column.position == fewest))
        if are_counts:
            # No count starts with a zero.
            is_pushed |= pc.match_substring_regex(column.cells, r"^0\d\d$").to_numpy()
        is_remark = is_a(REMARKS, column.name)
        if is_remark or is_pushed.any():
            has_digits = pc.utf8_is_decimal(column.cells).to_numpy()
            is_pushed |= is_remark and has_digits.sum() == len(where(pc.not_equal(column.cells, "")))
            is_whole = pc.match_substring_regex(before.cells, r"^\D?\d+$").to_numpy()
            for index in np.flatnonzero(is_pushed & has_digits & is_whole)[:1]:
                problem = (
                    f"{quoted(f'{before.text(index)},{column.text(index)}')} may be one number or two cells. Put it "
                    "in quotes if it is one number; if it is two, give --decimal point."
                )
                raise grid.error(problem, index, before)


def _comments(grid: Grid) -> list[int]:
    first = grid.columns[0]
    return where(pc.match_substring_regex(first.cells, "^#( |$)")).tolist() if has_sign(first, "#") else []


def _drop_comments(grid: Grid, may_be_headers: bool) -> None:
    comments, width = _comments(grid), sum(bool(column.name) for column in grid.columns)
    for index in comments if may_be_headers else ():
        if len(_filled(_uncommented(grid.row(index), width))) == width:
            problem = "the comment may be another header; give all rows the same columns, in one order, and delete it."
            raise grid.error(problem, index)
    grid.drop(comments, "a comment")


def _set_aside(grid: Grid, indices: range, what: str | None = None) -> None:
    grid.captions |= {f"row {grid.rows[at]}": " ".join(_filled(grid.row(at))) for at in indices if what}
    grid.set_aside |= {tidy(text): grid.rows[index] for index in indices for text in grid.row(index) if text}
    grid.drop(indices, what)


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def _is_comment(row: Row) -> bool:
    return row[0].startswith("#") and (row[0] == "#" or row[0][1] == " " or len(_filled(row)) == 1)


def _may_name_an_arm(row: Row, numeric: list[int]) -> bool:
    """Whether a row that starts as a comment does is also a whole row of data, with a name in its first cell."""
    has_numbers = all(is_number(row[at]) for at in numeric) and any(map(is_number, row[1:]))
    return has_numbers and row[0] != "#" and not DATE.fullmatch(row[0][2:])


def _is_word(cell: str) -> bool:
    return not (is_number(cell) or cell.casefold() in MISSING or DATE.fullmatch(cell) or _RULE.fullmatch(cell))


def _is_title(row: Row, numeric: list[int]) -> bool:
    first, *more = _filled(row)
    is_comment = any(_is_word(row[at]) for at in numeric) if row[0] == "#" else _is_comment(row)
    return is_comment or first.endswith(":") or (not more and _is_word(first))


def _is_name(row: Row, position: int, below: list[Row]) -> bool:
    """Whether a cell above numbers is no number. Yes and no are numbers only above others like them."""
    if row[position].casefold() in TRUTH and (others := [each[position] for each in below if each != row]):
        return not any(cell.casefold() in TRUTH for cell in others)
    return _is_word(row[position])


def _heads_index(row: Row, below: list[Row]) -> bool:
    """Whether the row starts like the header of rounds or dates, so that numbers beside it may be arms' names."""
    # Rows may have blanks, which no header of words has.
    is_full = all(map(_is_word, row[1:])) and len(row) > 1
    if not below or not (is_full or len(_filled(row[1:])) == len(_filled(below[0][1:]))):
        return False
    is_labelled = below[0][0].isdigit() or bool(DATE.fullmatch(below[0][0]))
    return is_labelled and not is_number(row[0]) and (is_a(INDEX, row[0]) or is_a(PERHAPS_INDEX, row[0]))


def _header_index(head: list[Row], numbers: list[int], numeric: list[int]) -> int | None:
    """The fullest row with names where the data have numbers. No row of data can stand above it."""
    if not numeric:
        return next((index for index, row in enumerate(head) if len(_filled(row)) > 1), None)
    width = median_high(len(_filled(row)) for row in head if any(map(is_number, row)))
    sizes = {}
    for index, row in enumerate(head):
        cells, below = _filled(_uncommented(row, width)), head[index + 1 :]
        if _heads_index(row, below) or any(_is_name(row, at, below) for at in numeric):
            # A lone # names only a column that numbers the rows.
            is_remark = len(cells) != width or "=" in cells or (cells[0] == "#" and not _is_numbered(below))
            if len(cells) > 1 and not (cells[0].endswith(":") or (_is_comment(row) and is_remark)):
                sizes[index] = min(len(cells) + (not row[0]), width), not _is_comment(row)
        elif all(is_number(row[at]) for at in numeric) and not _is_title(row, numeric):
            break
    fullest = [index for index, size in sizes.items() if size == max(sizes.values())]
    # Of several, those that an empty row or a comment sets apart from the table are about it, not part of it.
    while len(fullest) > 1 and numbers[fullest[-2]] == numbers[fullest[-1]] - 1 and not _is_comment(head[fullest[-2]]):
        fullest.pop()
    return fullest[-1] if fullest else None


def _two_levels(head: list[Row]) -> tuple[str, Row] | None:
    """pandas writes a row for each level of the columns' names, and one for the index's.

    Where one level is the same for all, that word, and the names.
    """
    if len(head) < 4 or not (count := len(_filled(head[2]))) or _filled(head[2]) != head[2][:count]:
        return None
    for same, names in permutations((row[count:] for row in head[:2]), 2):
        is_one_word = len(set(_filled(same))) == 1 and _is_word(same[0])
        are_names = len(set(names)) == len(names) > 1 and all(map(_is_word, [*names, *head[2][:count]]))
        if is_one_word and are_names and not any(head[0][:count]) and not any(head[1][:count]):
            return same[0], [*head[2][:count], *names]
    return None


def _is_numbered(rows: list[Row]) -> bool:
    labels = [row[0] for row in rows if row[0].isdecimal()]
    return len(labels) == len(set(labels)) > len(rows) / 2


def _may_be_prose(grid: Grid, names: Row) -> bool:
    """Whether a comment with a word for each column may be a sentence, and not the header that NumPy writes."""
    roles = ONE_OF_A_SERIES, INCUMBENT, ARM, REWARD, TRIALS, SUCCESSES, PROPENSITY, INDEX, PERHAPS_INDEX
    words = [name for name in names if not (any(is_a(role, name) for role in roles) or re.search(r"[_\d]", name))]
    return any(" " in name for name in names) or bool(words and grid.delimiter == " ")


def _uncommented(row: Row, width: int) -> Row:
    """The row without the mark that NumPy writes before a header."""
    if row[0] == "#" and len(_filled(row)) == width + 1:
        return [*(cell.removesuffix(",") for cell in row[1:]), ""]
    return [row[0].removeprefix("# "), *row[1:]]


def _name_columns(grid: Grid, row: Row, below: list[Row], numeric: list[int]) -> None:
    width = median_high([max(at + 1 for at, cell in enumerate(each) if cell) for each in below] or [0])
    names, labels = _uncommented(row, width), [each[0] for each in below]
    is_numbered = len(labels) > 2 and any(labels == [str(at + start) for at in range(len(labels))] for start in (0, 1))
    if is_numbered and len(_filled(names)) == width - 1 and not names[width - 1]:
        # R, and pandas between spaces, write no cell above the index.
        names = ["", *names[:-1]]
    if numeric and _is_comment(row) and names[0] != "#" and _may_be_prose(grid, _filled(names)):
        raise grid.error(
            f"the comment may name the columns; give --header {grid.rows[0]} if it does, or else --header none.", 0
        )
    is_pandas = len(set(labels)) == len(labels) and _filled(names) == list(map(str, range(len(_filled(names)))))
    if not (_heads_index(names, below) and (names[0] or is_numbered or is_pandas)):
        for cell in (names[at] for at in numeric if is_number(names[at]) and not _is_name(names, at, below)):
            raise grid.ask_for_header(
                f"the row has a number, {quoted(cell)}, so it may be a header or data with a bad cell"
            )
    for column, name in zip(grid.columns, names, strict=True):
        column.name = tidy(name)
    _set_aside(grid, range(1))
    grid.drop([0] if below and all(map(_RULE.fullmatch, _filled(below[0]))) else [])
    # Names that are all numbers, such as prices, can recur as a round's rewards.
    if any(not is_number(name) and any(cells) for name, *cells in zip(row, *below, strict=True)):
        again = grid.rows_equal_to(row)
        grid.repeats_header = bool(len(again) and again[0] and again[-1] < len(grid.rows) - 1)
        grid.drop(again, "the header again")


def _drop_footnotes(grid: Grid) -> None:
    """Text at the end is a footnote if it reads like one or stands apart. Else it is a row that lacks numbers."""
    start = end = len(grid.rows)
    for index in range(end - 1, max(0, end - 20), -1):
        cells = _filled(grid.row(index))
        reads_so = FOOTNOTE.fullmatch(" ".join(cells)) or (len(cells) == 1 and _SENTENCE.fullmatch(cells[0]))
        is_lone_text = len(cells) == 1 and not (
            is_number(cells[0]) or DATE.fullmatch(cells[0]) or is_a(TOTAL, cells[0])
        )
        numbers = sum(any(map(str.isdigit, cell)) and not re.search(r"[^\W\d]{3}|\d[-/:]\d", cell) for cell in cells)
        if not (is_lone_text or (reads_so and numbers < len(cells) - 1)):
            break
        # Even if it is taken for a row of blanks, and skipped.
        grid.captions[f"row {grid.rows[index]}"] = " ".join(cells)
        if reads_so or (grid.rows[index] > grid.rows[index - 1] + 1 and cells[0].casefold() not in MISSING):
            start = index
    _set_aside(grid, range(start, end), "text below the table")
