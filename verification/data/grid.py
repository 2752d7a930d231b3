"""The grid: columns of cells, with the row numbers that they had in their source, for messages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.errors import InputError, unknown_name
from ...bounds.wording import listed
from .vocabulary import tidy

Cells: TypeAlias = Any
"""A pyarrow ChunkedArray of trimmed text, with "" for an empty cell, or of numbers."""

MOST_CELLS, MOST_COLUMNS = 500_000_000, 20_000
HEAD_ROWS = 200
"""How many of the first rows are read to find the layout and the columns' roles."""


@dataclass(eq=False)
class Column:
    position: int
    name: str
    cells: Cells
    is_hidden: bool = False

    def __str__(self) -> str:
        if self.position < 0:
            return "the index"
        return f"column {self.position + 1}" + (f" ({quoted(self.name)})" if self.name else "")

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    def texts(self, start: int = 0, count: int = HEAD_ROWS) -> list[str]:
        return [text_of(cell) for cell in self.cells.slice(start, count).to_pylist()]

    def text(self, index: int) -> str:
        return self.texts(index, 1)[0]


@dataclass(eq=False)
class Grid:
    """A table of cells. `rows` has each row's number in the source, and `notes` says what was left out."""

    source: str
    columns: list[Column]
    rows: range | NDArray[np.int64]
    is_document: bool = False
    """Whether it is a text file or a sheet, whose header and titles stand among its rows."""
    keys_are_arms: bool = False
    """Whether it was given as {arm: counts}."""
    recurring_index: Cells | None = None
    """A frame's index that is no column, but has a label twice, as after rows were copied."""
    notes: list[str] = field(default_factory=list)
    set_aside: dict[str, int] = field(default_factory=dict)
    """The texts that were taken for a title, a header or a footnote, with their rows."""
    captions: dict[str, str] = field(default_factory=dict)
    """Each title, comment above the table, footnote and sheet's name, by its place."""
    delimiter: str = ""
    cell_counts: NDArray[np.uint16] | None = None
    """In text: how many cells each row of the source had."""
    percent_hint: str | None = None
    """A place outside the cells and their header that says that the numbers are percentages."""
    empty_rows: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    repeats_header: bool = False
    hidden_rows: Sequence[int] = ()
    marked_defaults: dict[str, Column] = field(default_factory=dict)
    """The arms that a column such as is_control marks as the default, with that column."""
    default_hints: list[str] = field(default_factory=list)
    """The places that may say which arm is the default, in words or marks that are not understood."""

    @property
    def has_header(self) -> bool:
        return any(column.name for column in self.columns)

    @property
    def may_be_an_export(self) -> bool:
        """Otherwise it was typed, so each row is meant, and so is their order."""
        return self.has_header and not self.keys_are_arms

    def row(self, index: int) -> list[str]:
        return [column.text(index) for column in self.columns]

    def head(self, least: int = 20) -> list[list[str]]:
        """The first rows: fewer of a wide table."""
        count = min(HEAD_ROWS, max(least, 10_000 // len(self.columns)))
        return list(map(list, zip(*(column.texts(0, count) for column in self.columns), strict=True)))

    def error(self, problem: str, index: int | None = None, column: Column | None = None) -> InputError:
        place = [self.source, *([] if index is None else [f"row {self.rows[index]}"]), *([column] if column else [])]
        return InputError(f"{', '.join(map(str, place))}: {problem}")

    def ask_for_header(self, problem: str) -> InputError:
        remedy = f"give --header {self.rows[0]} if it names the columns, or --header none if it is data"
        return self.error(f"{problem}; {remedy}.", 0)

    def ask_for_columns(self, problem: str, spelling: str) -> InputError:
        names = listed([quoted(column.name) if column.name else column.position + 1 for column in self.columns])
        clause = problem if problem.endswith(",") else f"{problem};"
        return self.error(f"{clause} give --columns {spelling}, by name or number. The columns are {names}.")

    def ask_about_rows(self, problem: str, index: int | None = None, column: Column | None = None) -> InputError:
        return self.error(f"{problem} To read the rows as they are, give --rows as-is.", index, column)

    def rows_apart(self, most: int) -> int:
        """How many last rows, up to `most`, stand below the table's only empty rows."""
        gaps = self.empty_rows[(self.empty_rows > self.rows[0]) & (self.empty_rows < self.rows[-1])]
        below = np.count_nonzero(np.asarray(self.rows[-most - 1 :]) > gaps[0]) if len(gaps) else 0
        return int(below) if below <= most else 0

    def note_unused(self, used: Sequence[Column | None]) -> None:
        if unused := sorted(set(self.columns).difference(used), key=lambda column: column.position):
            self.notes.append(f"Left out {listed(unused)}.")

    def drop(self, indices: Sequence[int] | NDArray[np.intp], what: str | None = None) -> None:
        """Remove rows, given in rising order, and note them as `what`."""
        if not (count := len(indices)):
            return
        if what:
            self.notes.append(f"Left out row{'s' * (count > 1)} {listed([self.rows[i] for i in indices])}: {what}.")
        if indices[-1] == count - 1 or indices[0] == len(self.rows) - count:
            ends = slice(count, None) if indices[0] == 0 else slice(-count)
            self.rows, cells = self.rows[ends], [column.cells[ends] for column in self.columns]
        else:
            rows, kept = self.rows, np.ones(len(self.rows), bool)
            kept[indices] = False
            self.rows, mask = (
                (np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows)[kept],
                pa.array(kept),
            )
            cells = [column.cells.filter(mask) for column in self.columns]
        for column, rest in zip(self.columns, cells, strict=True):
            column.cells = rest

    def rows_equal_to(self, texts: Sequence[str]) -> NDArray[np.intp]:
        found = where(pc.equal(self.columns[0].cells, texts[0]))
        for column, text in zip(self.columns[1:], texts[1:], strict=True):
            found = found[where(pc.equal(column.cells.take(found), text))] if len(found) else found
        return found

    def named(self, wanted: Sequence[str]) -> list[Column]:
        """The columns that an option gives, by name or else by number."""
        known = {str(column.position + 1): column for column in self.columns}
        known |= {column.name: column for column in self.columns if column.name}
        counts = Counter(column.name for column in self.columns)
        for name in map(tidy, wanted):
            if name not in known:
                names = [column.name or str(column.position + 1) for column in self.columns]
                raise unknown_name(f"column of {self.source}", name, names)
            if counts[name] > 1:
                raise self.error(f"{counts[name]} columns are named {quoted(name)}; give the one you mean by number.")
        chosen = [known[tidy(name)] for name in wanted]
        if twice := [column for column, count in Counter(chosen).items() if count > 1]:
            raise InputError(f"--columns gives {twice[0]} twice; give each column once.")
        return chosen


def check_size(source: str, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{source} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}; keep fewer.")
    if rows * columns > MOST_CELLS:
        raise InputError(f"{source} has over {MOST_CELLS:,} cells, which is the limit; keep fewer rows or columns.")


def where(mask: Cells) -> NDArray[np.intp]:
    return np.flatnonzero(mask.to_numpy())


def text_of(value: Any) -> str:
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value).strip()


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}…")
