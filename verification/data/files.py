"""A file as a grid. Its ending says what kind it is."""

import gzip
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...bounds.errors import InputError, unknown_name
from ...bounds.wording import listed
from .delimited import read_delimited
from .frames import grid_of
from .grid import HEAD_ROWS, Cells, Column, Grid, check_size, quoted, text_of
from .numerals import is_number
from .sheet_xml import SheetDetails, sheet_details
from .vocabulary import TOTAL, is_a

MOST_BYTES, MOST_WORKBOOK_BYTES = 8 * 10**9, 10**9
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NOT_READ = (".json", ".jsonl", ".ndjson", ".npz", ".pkl", ".pickle", ".zip", ".mat", ".rds", ".dta", ".numbers")


def read_file(name: str | os.PathLike[str], sheet: str | None) -> Grid:
    source = os.fspath(name)
    path = Path(os.path.expanduser(source))
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError(f"--sheet is given, but {source} is no workbook; drop --sheet.")
    if suffix in _NOT_READ:
        raise InputError(f"{source} is a {suffix} file, which is not read; save it as .csv, .xlsx, .parquet or .npy.")
    try:
        _check_bytes(source, path.stat().st_size, MOST_BYTES)
        if suffix in _WORKBOOKS:
            return _read_workbook(path, source, sheet)
        if suffix == ".npy":
            return grid_of(np.lib.format.open_memmap(path, mode="r"), source, first_row=1)
        if suffix == ".parquet":
            from pyarrow.parquet import ParquetFile

            with ParquetFile(path) as file:
                check_size(source, file.metadata.num_rows, file.metadata.num_columns)
                return grid_of(file.read(), source, first_row=1)
        with (gzip.open if suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as stream:
            return read_delimited(stream, source)
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        # A damaged file makes these libraries raise anything, even a Rust panic, which is no Exception.
        if isinstance(error, UnicodeDecodeError) and suffix not in (*_WORKBOOKS, ".npy", ".parquet"):
            raise InputError(f"{source} is not UTF-8 text; save it as UTF-8 (in Excel, CSV UTF-8).") from None
        reason = getattr(error, "strerror", None) or error
        pickles = " Save plain numbers: pickled objects are never loaded." if suffix == ".npy" else ""
        raise InputError(f"{source} cannot be read ({reason}); check the path, or save it again.{pickles}") from error


def _check_bytes(source: str, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{source} holds {size:,} bytes, and the limit for such a file is {most:,}; keep fewer rows.")


def _read_workbook(path: Path, source: str, wanted: str | None) -> Grid:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_bytes(f"{source}, unpacked,", sum(part.file_size for part in archive.filelist), MOST_WORKBOOK_BYTES)
    has_merges = path.suffix.lower() != ".ods"
    with CalamineWorkbook.from_path(path) as workbook:
        if wanted is not None and wanted not in workbook.sheet_names:
            raise unknown_name(f"sheet of {source}", wanted, workbook.sheet_names)
        visible = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        names = dict.fromkeys([*visible, *filter(None, [wanted])])
        loaded = (workbook.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names)
        filled = [sheet for sheet in loaded if sheet.height]
    tables = list(filter(_holds_a_table, filled))
    sheets = [sheet for sheet in filled if sheet.name == wanted] if wanted else tables or filled
    if len(sheets) > 1:
        found = listed([quoted(sheet.name) for sheet in sheets])
        raise InputError(f"{source} has {len(sheets)} sheets with data ({found}); choose one with --sheet NAME.")
    if not sheets:
        return Grid(source, [], range(0))
    check_size(source, sheets[0].total_height + 1, sheets[0].total_width + 1)
    rows, name = sheets[0].to_python(skip_empty_area=False, preserve_errors=True), quoted(sheets[0].name)
    _repeat_merged_labels(rows, sheets[0].merged_cell_ranges if has_merges else [])
    columns = [Column(position, "", _as_text(cells)) for position, cells in enumerate(zip(*rows, strict=True))]
    notes = [f"Only the sheet {name} holds a table of numbers."] if len(filled) > 1 and not wanted else []
    grid = Grid(f"{source}, sheet {name}", columns, range(1, len(rows) + 1), is_document=True, notes=notes)
    grid.captions["sheet's name"] = sheets[0].name
    for sheet in (each for each in filled if each not in (*tables, *sheets)):
        for number, row in enumerate(sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS), 1):
            grid.captions[f"sheet {quoted(sheet.name)}, row {number}"] = " ".join(filter(None, map(text_of, row)))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" in archive.namelist():
                _apply_details(grid, sheet_details(archive, sheets[0].name))
    return grid


def _repeat_merged_labels(rows: list[list[Any]], merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A label that is merged down a column belongs to each of its rows. A number past the first column may be a sum."""
    for (top, column), (bottom, last_column) in merges:
        if column == last_column and top < len(rows) and column < len(rows[top]):
            label = rows[top][column]
            for row in rows[top + 1 : bottom + 1] if column == 0 or not is_number(text_of(label)) else ():
                row[column] = label


def _apply_details(grid: Grid, details: SheetDetails) -> None:
    grid.hidden_rows = details.hidden_rows
    grid.captions |= {f"comment on {cell}": text for cell, text in details.comments.items()}
    grid.percent_hint = "a cell's format" if details.writes_percent_sign else None
    for column in grid.columns:
        column.is_hidden = any(column.position + 1 in span for span in details.hidden_columns)
    for row in details.rows_without_values:
        if not any(is_a(TOTAL, text) for text in (grid.row(row - 1) if row in grid.rows else ())):
            raise InputError(
                f"{grid.source}, row {row}: a formula has no saved value, as in a workbook that a script wrote; "
                "open it in a spreadsheet program, and save it again."
            )


def _as_text(cells: tuple[Any, ...]) -> Cells:
    """A sheet's column as text, with an error as its code, such as #DIV/0!."""
    numbers = pa.array([cell if type(cell) is float else None for cell in cells], pa.float64()).cast(pa.string())
    # The number 1.125 gets a fourth decimal, since the text 1.125 may mean 1125.
    numbers = pc.replace_substring_regex(numbers, r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\10")
    others = [None if type(cell) is float else text_of(getattr(cell, "value", cell)) for cell in cells]
    return pa.chunked_array([pc.coalesce(numbers, pa.array(others, pa.string()))])


def _holds_a_table(sheet: Any) -> bool:
    return sheet.width > 1 and any(is_number(text_of(cell)) for row in sheet.to_python(nrows=HEAD_ROWS) for cell in row)
