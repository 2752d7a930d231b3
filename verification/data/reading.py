"""`read_data`: a user's table, log or counts, checked and put in order."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...bounds.errors import InputError
from ...bounds.instance.rewards import Data
from ...bounds.wording import listed
from .captions import note_captions, refuse_excluded_rows, refuse_partial_export
from .counts import read_counts
from .default_arm import captions_of_one_arm, default_among, refuse_other_baseline
from .derived import refuse_pooled_arm
from .files import read_file
from .frames import (
    as_mapping,
    counts_by_arm,
    counts_by_row,
    grid_of,
    is_by_arm,
    is_numbered,
    refuse_keys_of_two_readings,
)
from .grid import Column, quoted, text_of
from .layout import find_table, refuse_split_numbers, settle_short_rows
from .logs import read_log, read_samples
from .options import ReadOptions
from .tables import read_table
from .vocabulary import tidy

_READERS = {"rewards": read_table, "log": read_log, "counts": read_counts}


def read_data(
    *,
    rewards: Any = None,
    log: Any = None,
    counts: Any = None,
    default_arm: str | int | None = None,
    range: str | Sequence[float] | None = None,
    columns: str | Sequence[str | int] | None = None,
    sheet: str | None = None,
    header: int | str | None = None,
    decimal: str | None = None,
    blank: str | None = None,
    repeats: str | None = None,
    rows: str | None = None,
    propensity: str | int | None = None,
    least_arms: int = 2,
) -> Data:
    """Read data once. Pass the result as `rewards=` to `simulate`, `verify`, `bound` and the rest.

    Give one of `rewards` (rounds by arms), `log` (rows of arm and reward) and `counts` (each arm's trials and
    successes), as a path, an array, a mapping or a data frame. `range` is (low, high), for rewards outside [0, 1].
    `columns` picks the arms of a table, (arm, reward) of a log, or (arm, trials, successes), by name or by number
    from 1. `header` is a row's number from 1, or "none". `decimal` is "point" or "comma". `blank` is "zero" or "skip".
    `propensity` is a log's column of propensities, or "none". `repeats="add"` adds up the counts of an arm's rows.
    `rows="as-is"` takes each row for one round, pull or arm, in order, however it looks.
    `least_arms=1` lets the data be one stream of samples.
    """
    given = {kind: value for kind, value in zip(_READERS, (rewards, log, counts), strict=True) if value is not None}
    if len(given) != 1:
        found = " and ".join(f"--{kind}" for kind in given) or "No data"
        raise InputError(f"{found} are given; give exactly one of --rewards, --log and --counts.")
    [(kind, value)] = given.items()
    if kind == "counts" and range is not None:
        raise InputError("--range is given with --counts, whose rewards are 0 or 1; drop --range.")
    if kind != "log" and propensity is not None:
        raise InputError(f"--propensity is given with --{kind}, but only a log has propensities; drop it.")
    if kind != "counts" and repeats is not None:
        raise InputError(f"--repeats is given with --{kind}, but only counts are added up; drop it.")
    if columns is not None and hasattr(value, "iloc") and is_numbered(value):
        raise InputError(
            f"columns is {columns!r}, but the frame's labels count from 0 and places from 1; select the columns in the "
            "frame itself, as in frame[[1, 2]]."
        )
    options = replace(
        ReadOptions.of(range, columns, header, decimal, blank, propensity, repeats, rows),
        default_arm=None if default_arm is None else tidy(text_of(default_arm)),
        least_arms=least_arms,
    )
    if kind == "rewards" and least_arms == 1 and _is_flat(value):
        value = value[:, None] if isinstance(value, np.ndarray) else [[each] for each in value]
    value = as_mapping(value) if kind == "log" else value
    is_file, are_keys_arms = isinstance(value, str | os.PathLike), columns is None and is_by_arm(value)
    if sheet is not None and not is_file:
        raise InputError(f"sheet is given, but {kind} is no workbook; drop it.")

    if are_keys_arms and kind != "rewards":
        refuse_keys_of_two_readings(value, kind)

    marked: dict[str, Column] = {}
    hints: list[str] = []
    grid = None
    if kind == "log" and are_keys_arms and header is None and propensity is None:
        data, source, notes = read_samples(value, kind, options), kind, []
    else:
        if is_file:
            grid = read_file(value, None if sheet is None else str(sheet))
        elif kind == "counts":
            grid = counts_by_arm(value, kind) if are_keys_arms else counts_by_row(value, kind)
        else:
            grid = grid_of(value, kind, with_index=kind != "rewards")
        if len(grid.rows) and grid.is_document:
            find_table(grid, options.header)
        elif len(grid.rows) and header is not None:
            raise InputError(f"--header is for text files and workbooks, and {grid.source} is neither; drop it.")
        if not len(grid.rows):
            raise grid.error("there are no rows of data; check that it is the one you meant.")
        note_captions(grid)
        if not options.rows:
            refuse_partial_export(grid)
            refuse_excluded_rows(grid)
        settle_short_rows(grid, options.blank)
        if options.decimal != ".":
            refuse_split_numbers(grid, are_counts=kind == "counts")
        data, source, notes = _READERS[kind](grid, options), grid.source, grid.notes
        marked = grid.marked_defaults
        hints = grid.default_hints + captions_of_one_arm(grid, list(data.arm_names or ()))
        for index in np.flatnonzero(np.isin(grid.rows, grid.hidden_rows))[:1] if grid.hidden_rows else ():
            problem = (
                "the row is hidden, filtered out or struck through, so it may not be meant; show it, or delete it."
            )
            raise grid.error(problem, int(index))

    names = list(data.arm_names or ())
    if len(names) < least_arms:
        raise InputError(f"{source} has {listed(list(map(quoted, names))) or 'no arm'} alone; give 2 or more arms.")
    if data.samples:
        refuse_pooled_arm(source, names, data.samples, options)
    first = "the first by name" if data.samples and notes else "the first"
    default, why = default_among(names, options.default_arm, marked, hints if len(names) > 1 else [], first)
    if grid and options.default_arm is None:
        refuse_other_baseline(grid, names, default)
    on_default = [f"The default arm is {quoted(names[default])}{why}."] if len(names) > 1 else []
    flags = options.arguments(sheet=sheet)
    return replace(
        data.with_first(default),
        arguments=[f"--{kind}", os.fspath(value), *flags] if is_file else None,
        scale=options.scale,
        notes=(*on_default, *([" ".join(notes)] if notes else [])),
    )


def _is_flat(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and not value.dtype.names
    return isinstance(value, list | tuple) and all(map(np.isscalar, value))
