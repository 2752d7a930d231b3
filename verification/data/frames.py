"""Python's tables as grids: arrays, lists of rows, mappings of columns, and data frames."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...bounds.errors import InputError
from ...bounds.instance.values import is_sequence
from ...bounds.wording import listed
from .grid import HEAD_ROWS, Cells, Column, Grid, check_size, quoted, text_of
from .labels import name_arms
from .numerals import is_number
from .vocabulary import (
    ARM,
    CLOCK,
    DATE,
    DESCRIBES_THE_PULL,
    FAILURES,
    GAIN,
    INCUMBENT,
    INDEX,
    MONTH,
    ONE_OF_A_SERIES,
    REWARD,
    ROW_NUMBER,
    SUCCESSES,
    SUMMARY,
    TRIALS,
    is_a,
    numbered_clock,
    tidy,
)

_FEW_LABELS, _FIRST_YEAR = 20, 1900


def grid_of(value: Any, source: str, first_row: int = 0, with_index: bool = False) -> Grid:
    """The value's grid. `with_index` keeps a pandas index, where a log or counts often have their arms."""
    named = _named_columns(value, source, with_index)
    for name, cells in named:
        if not is_sequence(cells):
            raise InputError(f"{source}: {quoted(name)} is one value, but must be a sequence with one for each row.")
        if len(cells) != len(named[0][1]):
            raise InputError(
                f"{source}: {quoted(named[0][0])} has {len(named[0][1]):,} values and {quoted(name)} has "
                f"{len(cells):,}, but columns must be equally long; for unequal samples, use log={{arm: rewards}}."
            )
    rows = len(named[0][1]) if named else 0
    check_size(source, rows, len(named))
    # A table's index takes no number from its arms.
    own = len(value) if isinstance(value, Mapping) else len(getattr(value, "columns", named))
    start = 0 if with_index else own - len(named)
    columns = [Column(position, tidy(name), _cells(cells)) for position, (name, cells) in enumerate(named, start)]
    grid = Grid(source, columns, range(first_row, first_row + rows))
    if isinstance(measured := getattr(getattr(value, "columns", None), "name", None), str):
        grid.captions["the columns' name"] = measured
    if with_index and hasattr(value, "iloc") and len(named) == own and not value.index.is_unique:
        grid.recurring_index = _cells(value.index)
    return grid


def is_by_arm(value: Any) -> bool:
    """Whether this is a mapping whose keys are arms, and not the names of columns."""
    if not isinstance(value, Mapping):
        return False
    arms, rewards, trials = (any(is_a(role, str(name)) for name in value) for role in (ARM, REWARD, TRIALS))
    lists = (cells for cells in value.values() if is_sequence(cells) and not isinstance(cells, Mapping))
    has_text = any(isinstance(next(iter(cells), None), str) for cells in lists)
    # One letter says nothing, since arms are often lettered.
    words = [str(name) for name in value if len(str(name)) > 1]
    names_a_column = any(is_a(role, name) for role in (REWARD, SUCCESSES) for name in words)
    names_a_column |= bool({"arm", "trials"} & set(value)) or set(value) == {"n", "k"}
    return not (has_text or names_a_column or (arms and (rewards or trials)))


def refuse_keys_of_two_readings(value: Mapping[Any, Any], kind: str) -> None:
    """Equally long lists may be arms or columns. They are arms if a key is named like one, and none like a reward."""
    names, cells = list(map(text_of, value)), list(value.values())
    are_lists = all(is_sequence(each) and not isinstance(each, tuple | Mapping) for each in cells)
    if len(names) < 2 or not are_lists or len(set(map(len, cells))) > 1:
        return
    has_an_arm = any(is_a(role, name) for role in (INCUMBENT, ONE_OF_A_SERIES) for name in names)
    if not has_an_arm or any(is_a(role, name) for role in (REWARD, GAIN) for name in names):
        wanted = "arm and reward" if kind == "log" else "trials and successes"
        raise InputError(
            f"{kind}: the keys {listed(list(map(quoted, names)))} may name columns or arms. If they are columns, call "
            f"them {wanted}; if they are arms, give each one's values as a tuple."
        )


def as_mapping(value: Any) -> Any:
    """A series with each arm's rewards, as `groupby(arm).apply(list)` makes it, as a mapping; else the value."""
    is_grouped = hasattr(value, "iloc") and value.ndim == 1 and value.index.name and value.index.is_unique
    if is_grouped and all(is_sequence(each) and not isinstance(each, tuple | Mapping) for each in value):
        return {arm: tuple(rewards) for arm, rewards in value.items()}
    return value


def may_be_a_summary(values: Any) -> bool:
    """Whether the labels may carry the meaning, as those of `value_counts`, `describe` or a `Counter` do."""
    if isinstance(values, Mapping):
        return isinstance(values, Counter) or len(values) <= _FEW_LABELS
    if not hasattr(values, "iloc"):
        return False
    labels = map(str, values.index[:_FEW_LABELS])
    return getattr(values, "name", None) in ("count", "proportion") or any(is_a(SUMMARY, each) for each in labels)


def refuse_data_as_names(grid: Grid, arm: Column | None, numbers: list[Column]) -> None:
    """As in a frame that was read from a file with no header."""
    has_numbers = not grid.is_document and all(is_number(each.name) for each in numbers)
    if has_numbers and arm and arm.name and (not is_a(ARM, arm.name) or arm.name in arm.texts()):
        raise grid.error(
            f"{numbers[0]} has a number for its name, so the first row may have been read as a header; read the file "
            "with header=None, or give the columns names."
        )


def is_numbered(frame: Any) -> bool:
    """Whether a pandas frame's columns have the default labels."""
    return bool(frame.ndim > 1 and list(frame.columns) == list(range(frame.shape[1])))


def counts_by_arm(value: Mapping[Any, Any], source: str) -> Grid:
    """The grid of {arm: (trials, successes)} or {arm: {"trials": …, "successes": …}}."""
    rows = []
    for name, counts in zip(value, map(_with_labels, value.values()), strict=True):
        if not (isinstance(counts, Mapping) or (is_sequence(counts) and len(counts) == 2)):
            raise InputError(f"{source}: {quoted(str(name))} has {counts!r}, but needs (trials, successes).")
        if not isinstance(counts, Mapping):
            counts = dict(zip(("trials", "successes"), counts, strict=True))
        elif not any(is_a(role, str(field)) for role in (TRIALS, FAILURES) for field in counts):
            raise InputError(f"{source}: {quoted(str(name))} needs the keys 'trials' and 'successes'.")
        # As from to_dict("index"), whose keys only number the rows.
        has_its_arm = isinstance(name, Integral) and any(is_a(ARM, str(field)) for field in counts)
        rows.append(dict(counts) if has_its_arm else {"arm": text_of(name), **counts})
    grid = grid_of(rows, source)
    grid.keys_are_arms = True
    return grid


def counts_by_row(value: Any, source: str) -> Grid:
    """The grid of counts whose rows are arms, unless the value may as well be the pair (trials, successes)."""
    if hasattr(value, "iloc") and value.ndim > 1 and value.columns.name and {0, 1} <= set(value.columns):
        # A crosstab names its columns by the outcome's values.
        outcome = "success" if is_a(REWARD, str(value.columns.name)) else value.columns.name
        value = value.rename(columns=lambda name: {0: f"not {outcome}", 1: outcome}.get(name, name))
    if hasattr(value, "iloc") and value.ndim > 1 and value.columns.nlevels == 2:
        outcomes, statistics = map(value.columns.get_level_values, (0, 1))
        # As agg({outcome: ["count", "sum"]}) names them.
        value = value.set_axis(statistics, axis=1) if outcomes.nunique() == 1 else value
    grid = grid_of(value, source, with_index=True)
    is_pair = isinstance(value, tuple) and not isinstance(value[0] if value else (), tuple | Mapping)
    if is_pair and len(grid.rows) == 2 and not any(column.is_text for column in grid.columns):
        raise InputError(
            f"{source}: the two sequences may be two arms, or the trials and the successes; give "
            '{"trials": […], "successes": […]}, or {arm: (trials, successes)}.'
        )
    return grid


def _named_columns(value: Any, source: str, with_index: bool) -> list[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return _columns_of_mapping(value, source, with_index)
    if hasattr(value, "iloc"):
        frame = value.to_frame(name=value.name or "") if value.ndim == 1 else value
        if not with_index and hasattr(frame.index, "start_time"):
            # A period is written in many ways, and its first day in one.
            frame = frame.to_timestamp()
        # A log's unnamed numbers are only its rows' former places, while counts may have their arms there.
        has_counts = value.ndim > 1 and any(is_a(TRIALS, str(name)) for name in frame.columns)
        is_renumbered = has_counts and not np.array_equal(frame.index, np.arange(len(frame)))
        has_arms = name_arms(str(frame.index.name), list(map(str, frame.index[:HEAD_ROWS])))
        if has_arms or (with_index and (any(frame.index.names) or frame.index.dtype.kind in "OM" or is_renumbered)):
            frame = frame.reset_index(allow_duplicates=True, names=[name or "" for name in frame.index.names])
        elif len(frame) and _may_have_totals(frame.index):
            frame = frame.reset_index(allow_duplicates=True, names=["index"] * frame.index.nlevels)
        elif (index := _clock_of(frame.index)) is not None and (_is_text(index) or not index.is_monotonic_increasing):
            # A table's dates matter only where they are out of order.
            labels = index.astype("int64") if index.dtype.kind == "m" else index.to_flat_index()
            frame = frame.set_axis(labels.map(str)).reset_index(allow_duplicates=True, names=["round"])
        elif not with_index and frame.index.dtype.kind == "i" and _is_rearranged(frame.index):
            frame = frame.reset_index(allow_duplicates=True, names=["index"])
        has_no_names = is_numbered(value) and frame.shape == value.shape
        names = [name if isinstance(name, tuple) else (name,) for name in frame.columns]
        return [
            ("" if has_no_names else " ".join(map(text_of, name)), frame.iloc[:, position])
            for position, name in enumerate(names)
        ]
    if hasattr(value, "__arrow_c_stream__"):
        table = pa.table(value)
        return [*_saved_ranges(table), *map(_saved_column, table.schema, table.columns)]
    if hasattr(value, "toarray"):
        check_size(source, value.shape[0], value.shape[-1])
        value = value.toarray()
    if hasattr(value, "__array__"):
        array = np.asanyarray(value) if isinstance(value, np.ma.MaskedArray) else np.asarray(value)
        if array.dtype.names and array.ndim == 1:
            return [(name, array[name]) for name in array.dtype.names]
        if array.ndim != 2:
            raise InputError(f"{source} has the shape {array.shape}, but must have two dimensions: rows by columns.")
        check_size(source, *array.shape)
        return [("", cells) for cells in array.T]
    if not isinstance(value, Iterable) or hasattr(value, "read"):
        remedy = "; call its collect() first" * hasattr(value, "collect")
        raise InputError(f"{source} is {value!r}, but must be a path, an array, a mapping or a data frame{remedy}.")
    rows = list(value)
    if rows and all(hasattr(row, "iloc") for row in rows):
        raise InputError(f"{source} is a list of series or frames, which may be rows or columns; make one data frame.")
    if fields := getattr(value, "description", None):  # A database's cursor.
        return [(field[0], [row[place] for row in rows]) for place, field in enumerate(fields)]
    rows = rows if not rows or type(rows[0]) in (list, tuple, dict) else list(map(_with_labels, rows))
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(name for row in rows for name in row)
        return [(text_of(name), [row.get(name) for row in rows]) for name in keys]
    for index, row in enumerate(rows):
        if not is_sequence(row) or len(row) != len(rows[0]):
            raise InputError(f"{source}, row {index}: each row must be a sequence, and as long as the first.")
    return [("", cells) for cells in zip(*rows, strict=True)]


def _saved_column(field: pa.Field, cells: Cells) -> tuple[str, Any]:
    """pandas saves an unnamed index under a name of its own, and periods and durations as whole numbers."""
    if not field.name.startswith("__index_level_"):
        return field.name, cells
    is_a_period = "pandas.period" in f"{field.type} {field.metadata}"
    if is_a_period or pa.types.is_duration(field.type):
        return "round", pa.chunked_array([getattr(each, "storage", each).cast(pa.int64()) for each in cells.chunks])
    return "index", cells


def _saved_ranges(table: pa.Table) -> list[tuple[str, Any]]:
    """pandas saves an index of even steps as its ends. It matters if it has a name, or may be falling years."""
    indices = (each for each in (table.schema.pandas_metadata or {}).get("index_columns", ()) if isinstance(each, dict))
    ranges = ((each["name"], np.arange(each["start"], each["stop"], each["step"])) for each in indices)
    whole = [(name, labels) for name, labels in ranges if len(labels) == len(table) > 0]
    return [(text_of(name or "round"), each) for name, each in whole if name or each[0] > each[-1] >= _FIRST_YEAR]


def _with_labels(values: Any) -> Any:
    """A series, a named tuple or a database's row as a mapping, so that its labels are not lost."""
    if hasattr(values, "_asdict"):
        return values._asdict()
    has_labels = hasattr(values, "keys") and not isinstance(values, Mapping)
    return dict(zip(values.keys(), values, strict=True)) if has_labels else values


def _columns_of_mapping(value: Mapping[Any, Any], source: str, with_index: bool) -> list[tuple[str, Any]]:
    """Columns with labels are paired by them, as in a data frame. Those that share no label are paired by position."""
    columns = list(value.values())
    series = [each for each in columns if hasattr(each, "iloc") and each.ndim == 1]
    if series and all(each.index.equals(series[0].index) for each in series) and len(series) == len(columns) > 1:
        return _named_columns(type(series[0].to_frame())(dict(value)), source, with_index)
    labels = [list(each.keys()) for each in columns if isinstance(each, Mapping) or hasattr(each, "iloc")]
    shared = list(dict.fromkeys(chain(*labels)))
    if len(shared) == sum(map(len, labels)) or all(each == labels[0] for each in labels):
        named = {name: list(each.values()) if isinstance(each, Mapping) else each for name, each in value.items()}
    elif len(labels) == len(columns) and all(len(set(each)) == len(each) for each in labels):
        named = {name: list(map(dict(_with_labels(each)).get, shared)) for name, each in value.items()}
    else:
        raise InputError(f"{source}: the columns' labels differ, so their rows cannot be paired; make a data frame.")
    has_labels = (
        len(labels) > 1 and len(shared) == len(next(iter(named.values()))) and shared != list(range(len(shared)))
    )
    has_counts = any(is_a(role, str(name)) for role in (TRIALS, FAILURES) for name in value)
    if has_labels and with_index and (has_counts or isinstance(shared[0], str)):
        named = {"": shared} | named
    elif has_labels and not with_index and not isinstance(shared[0], Integral):
        named = {"round" if str(shared[0]).isdigit() else "index": shared} | named
    return [(text_of(name), cells) for name, cells in named.items()]


def _clock_of(index: Any) -> Any:
    """The index, or the level of it, that holds rounds or dates. Falling numbers may, if named or like years."""
    if all(is_a(CLOCK, str(name)) for name in index.names):
        return index
    for level in map(index.get_level_values, range(index.nlevels)):
        falls = level.dtype.kind == "i" and level.is_monotonic_decreasing
        is_reversed = falls and (level.name or (level[-1:] >= _FIRST_YEAR).any())
        is_a_label = any(is_a(role, str(level.name or "")) for role in (INDEX, DESCRIBES_THE_PULL))
        is_a_counter = level.dtype.kind == "i" and (is_a(ROW_NUMBER, str(level.name)) or not is_a_label)
        is_a_counter = is_a_counter and level.is_unique and len(level) and np.ptp(level) == len(level) - 1
        if is_reversed or is_a_counter or level.dtype.kind == "m" or any(map(_is_a_time, level[:1])):
            return level
    return None


def _is_a_time(label: Any) -> bool:
    """A date, a month, or a round's number in text, as 7 or Round 7."""
    is_month = is_a(MONTH, str(label))
    return bool(
        DATE.fullmatch(str(label)) or is_month or (isinstance(label, str) and numbered_clock(label) is not None)
    )


def _is_rearranged(index: Any) -> bool:
    """Shuffled or copied. Nobody reverses a frame by accident."""
    return not (index.is_unique and (index.is_monotonic_increasing or index.is_monotonic_decreasing))


def _is_text(index: Any) -> bool:
    return any(isinstance(label, str) for label in index[:1])


def _may_have_totals(index: Any) -> bool:
    """Whether a pandas index has text among its numbers or dates, or a total's name, near its ends."""
    labels = [*index[:HEAD_ROWS], *index[-HEAD_ROWS:]] if index.dtype.kind == "O" else []
    return len({isinstance(label, str) for label in labels}) > 1 or any(is_a(SUMMARY, str(label)) for label in labels)


def _cells(values: Any) -> Cells:
    if isinstance(values, np.ndarray) and not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if isinstance(values, list | tuple) and values and isinstance(values[0], Enum):
        values = list(map(text_of, values))
    try:
        cells = values if isinstance(values, pa.ChunkedArray) else pa.array(values, from_pandas=True)
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            cells = pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")
    except (pa.ArrowException, OverflowError, TypeError):
        cells = pa.array(list(map(text_of, values)), pa.string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
