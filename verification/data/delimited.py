"""Delimited text as a grid, with a row for each record, empty or not."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from ...bounds.errors import InputError
from .grid import Cells, Column, Grid, check_size
from .numerals import is_number

CellCounts = NDArray[np.uint16]

_FIRST_BLOCK, _BLOCK, _LONGEST_LINE, _MOST_LINES_IN_A_CELL = 2**16, 2**20, 2**22, 1000
_BOX_DRAWING = str.maketrans("│┆─═┌┬┐├┼┤╞╪╡└┴┘", "||-=" + "+" * 12)
_ALIGNED = "  "
"""The delimiter of columns that stand two or more spaces apart, so that a name may hold one."""


def read_delimited(stream: TextIO, source: str) -> Grid:
    blocks = _blocks(stream, source)
    head = next(blocks, "")
    if re.search("^┌─", head, re.MULTILINE):
        head, blocks = head.translate(_BOX_DRAWING), (block.translate(_BOX_DRAWING) for block in blocks)
    if stated := re.match(r'"?sep=(.)"?\n', head):
        head = head[stated.end() - 1 :]
    delimiter = stated[1] if stated else _delimiter_of(head)
    parts: list[list[Cells]] = []
    cell_counts: list[CellCounts] = []
    rows = widest = 0
    for block in chain([head], blocks) if head else ():
        cells, counts = _parse(block, delimiter, len(parts[-1]) if parts else 0, source, rows)
        parts.append(cells)
        cell_counts.append(counts)
        rows, widest = rows + len(parts[-1][0]), max(widest, len(parts[-1]))
        check_size(source, rows, widest)
    padded = [part + [pa.repeat("", len(part[0]))] * (widest - len(part)) for part in parts]
    columns = [Column(position, "", pa.chunked_array(each)) for position, each in enumerate(zip(*padded, strict=True))]
    by_row = np.concatenate(cell_counts) if parts else None
    return Grid(source, columns, range(1, rows + 1), is_document=True, delimiter=delimiter, cell_counts=by_row)


def _blocks(stream: TextIO, source: str) -> Iterator[str]:
    """Runs of whole lines, cut outside quotes. Each fits the cache, or has about 1,000 lines of a wide table."""
    size = 0
    while block := stream.read(size or _FIRST_BLOCK):
        lines = [block, stream.readline(_LONGEST_LINE)]
        quotes = sum(line.count('"') for line in lines if '"' in line)
        while len(lines[-1]) < _LONGEST_LINE and len(lines) < (_MOST_LINES_IN_A_CELL if quotes % 2 else 10):
            lines.append(stream.readline(_LONGEST_LINE))
            quotes += lines[-1].count('"')
        if len(lines[-1]) == _LONGEST_LINE:
            raise InputError(f"{source} has a line of over {_LONGEST_LINE:,} characters; give each row its own line.")
        # Files that were joined each bring a byte-order mark.
        if "\0" in (block := "".join(lines).replace("\ufeff", "")):
            raise InputError(f"{source} holds NUL bytes, so it is not UTF-8 text; save it as CSV UTF-8, or as .xlsx.")
        size = size or min(max(_BLOCK, 1000 * len(block) // (block.count("\n") + 1)), 2**26)
        yield block if block.endswith("\n") else f"{block}\n"


def _delimiter_of(head: str) -> str:
    lines = [line[:1000].strip(" ") for line in head.split("\n") if line.strip() and not line.startswith("# ")][:60]
    # Titles and the header are at the top, so a delimiter must occur below them.
    body = lines[len(lines) // 2 :]
    candidates = [mark for mark in "\t;|, " if 2 * sum(mark in line for line in body) >= max(1, len(body) - 2)]
    # Spaces do not split a file whose every line, the header too, has the same number of another delimiter.
    is_even = [len({line.count(mark) for line in lines}) == 1 for mark in candidates if mark != " "]
    if any(is_even) and " " not in lines[0]:
        candidates = [mark for mark in candidates if mark != " "]
    # A tab, semicolon or bar that splits every line alike is meant, even if the cells are then no numbers.
    delimited = [line.strip("\t;|") for line in lines if re.search("[\t;|,]", line)]
    for mark in (mark for mark in candidates if mark in "\t;|" and f",{mark}" not in head):
        if len(counts := {line.count(mark) for line in delimited}) == 1 and any(counts):
            candidates = [each for each in candidates if each not in ("," if mark == "\t" else ", ")]
    # It also sets numbers apart, which the commas of `0,5 0,25` and the space of `Old page,1` do not.
    for test in all, any:
        candidates = [mark for mark in candidates if _has_numbers(body, mark, test)] or candidates
    # Cells often hold commas and spaces, and seldom tabs or semicolons.
    candidates = [mark for mark in candidates if mark in "\t;"] or candidates
    delimiter = candidates[0] if candidates else ","
    if len(candidates) > 1:
        from clevercsv import Detector  # Slow to import.

        dialect = Detector().detect(re.sub("  +", " ", "\n".join(lines)), candidates)
        delimiter = (dialect and dialect.delimiter) or delimiter
    is_aligned = all("  " in line and not re.search(r"(?:^|  )[-\d.,]+ [-\d.]", line) for line in body)
    return _ALIGNED if delimiter == " " and is_aligned and not _has_a_word_to_a_cell(lines) else delimiter


def _has_a_word_to_a_cell(lines: list[str]) -> bool:
    """As pandas prints a frame, with one space or more between its columns, and no name above its index."""
    header, *rows = (line.split() for line in lines)
    has_index = all(row[0].isdigit() and len(row) == len(header) + 1 for row in rows)
    if not (has_index or all(len(row) == len(header) for row in rows)):
        return False
    aligned = [re.split("  +", line) for line in lines]
    is_uneven = len({len(cells) + (has_index and not at) for at, cells in enumerate(aligned)}) > 1
    return is_uneven or all(re.match(r"\d{4,} ", cells[0]) for cells in aligned[1:])


def _has_numbers(lines: list[str], delimiter: str, test: Callable[[Iterator[bool]], bool]) -> bool:
    """Whether all, or any, of the cells are numbers, in most lines."""
    return 2 * sum(test(is_number(cell.strip(' "')) for cell in line.split(delimiter)) for line in lines) > len(lines)


def _parse(block: str, delimiter: str, width: int, source: str, rows_before: int) -> tuple[list[Cells], CellCounts]:
    if delimiter == _ALIGNED:
        block, delimiter = "\n".join(re.sub("  +", "\t", line.strip()) for line in block.split("\n")), "\t"
    elif delimiter == " " and (block[0] == " " or any(gap in block for gap in ("  ", " \n", "\n ", "\t"))):
        block = "\n".join([" ".join(line.split()) for line in block.split("\n")])
    if columns := _parse_regular(block, delimiter, width):
        counts = np.full(len(columns[0]), width, np.uint16)
    else:
        columns, counts = _parse_ragged(block, delimiter, source, rows_before)
    if not block.isascii() or any(space != delimiter and space in block for space in " \t"):
        return [pc.utf8_trim_whitespace(cells) for cells in columns], counts
    return columns, counts


def _parse_regular(block: str, delimiter: str, width: int) -> list[Cells] | None:
    """The block's columns, by Arrow's quick parser, if every line is one row of `width` cells."""
    has_quotes, names, data = '"' in block, list(map(str, range(width))), block.encode()
    if width and delimiter.isascii() and not (has_quotes and delimiter != " " and f'{delimiter} "' in block):
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            if not has_quotes or len(table) == block.count("\n"):
                return [cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks() for cells in table.columns]
    return None


def _parse_ragged(block: str, delimiter: str, source: str, rows_before: int) -> tuple[list[Cells], CellCounts]:
    if '" ' in block:
        # The csv module skips spaces before a quoted cell, but not after one.
        gap = "" if delimiter == " " else re.escape(delimiter)
        block = re.sub(rf'(?<=[^\n {gap}]") +(?=[\n{gap}])', "", block)
    rows: list[tuple[str, ...]] = []
    try:
        for row in csv.reader(io.StringIO(block), delimiter=delimiter, skipinitialspace=True, strict=True):
            rows.append(tuple(row) or ("",))
    except csv.Error as error:
        raise InputError(
            f"{source}, row {rows_before + len(rows) + 1}: a cell's quotes do not pair up, or it is too long "
            f'({error}); close the quote, and write a quote inside a cell as "".'
        ) from None
    check_size(source, len(rows), max(map(len, rows)))
    columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows, fillvalue="")]
    return columns, np.fromiter(map(len, rows), np.uint16)
