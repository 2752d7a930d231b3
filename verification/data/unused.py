"""The columns that a log or counts leave out. One may mark the default, and none may give the rows another reading."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .grid import HEAD_ROWS, Column, Grid
from .labels import encoded, possible_arms
from .numerals import TRUTH, is_number
from .options import ReadOptions
from .vocabulary import DEFAULT, INCUMBENT, ONE_OF_A_SERIES, SURELY_ARM, is_a, key

_FLAGS = TRUTH | {"t": "1", "y": "1", "x": "1", "1.0": "1", "f": "0", "n": "0", "0.0": "0"}


def account_for_columns(
    grid: Grid,
    arm: Column,
    names: list[str],
    arms: NDArray[np.int32],
    numbers: Sequence[Column],
    options: ReadOptions,
    spelling: str,
) -> None:
    """Note the arms that a column marks as the default. Ask about one that may be the arm, or name experiments."""
    if (marks := _default_marks(arm, names)) is not None:
        _note_defaults(grid, arm, names, marks)
    is_sure = options.columns or is_a(SURELY_ARM, arm.name) or any(is_a(INCUMBENT, name) for name in names)
    are_lettered = all(is_a(ONE_OF_A_SERIES, name) and not is_number(name) for name in names)
    first_arms = arms[:HEAD_ROWS].tolist()
    for column in (each for each in grid.columns if each not in (arm, *numbers)):
        # The first cells clear most columns, which keeps long logs quick.
        head = column.texts()
        may_mark, repeats = _default_marks(column, head) is not None, len(set(head)) < len(head)
        is_rival = not is_sure and (may_mark or (repeats and not are_lettered and bool(possible_arms([column]))))
        may_group = not options.columns and len(set(zip(first_arms, head, strict=True))) == len(set(first_arms))
        if not (may_mark or is_rival or may_group):
            continue
        labels, places = encoded(column)
        if (marks := _default_marks(column, labels)) is not None:
            shares = np.bincount(arms, marks[places]) / np.bincount(arms)
            if np.isin(shares, (0, 1)).all():
                _note_defaults(grid, column, names, shares == 1)
                continue
        by_arm = np.zeros(len(names), np.int32)
        by_arm[arms] = places
        if (by_arm[arms] == places).all():
            if len(labels) in (1, len(names)):
                continue
            if may_group and (np.bincount(by_arm) > 1).sum() > 1:
                problem = f"{column} puts the arms in groups, which may be separate experiments; keep the rows of one."
                raise grid.ask_for_columns(f"{problem} To compare them all,", spelling)
        if is_rival:
            clause = ", which marks a control" if may_mark else ""
            raise grid.ask_for_columns(f"the arm may be {arm} or {column}{clause}", spelling)


def _default_marks(column: Column, labels: list[str]) -> NDArray[np.bool_] | None:
    """The labels that mark the default's rows: true under is_control, false under treated, or control anywhere."""
    name = key(column.name).removeprefix("is ")
    flags = np.array([_FLAGS.get(label.casefold(), label) for label in labels], object)
    are_named = np.array([bool(DEFAULT.fullmatch(label)) for label in labels])
    if DEFAULT.fullmatch(name) or name in ("holdout", "placebo"):
        return np.asarray(are_named | (flags == "1"))
    if are_named.any():
        return are_named
    return np.asarray(flags == "0") if name in ("treated", "treatment") else None


def _note_defaults(grid: Grid, column: Column, names: list[str], is_marked: NDArray[np.bool_]) -> None:
    marked = (names[place] for place in np.flatnonzero(is_marked & ~is_marked.all()))
    grid.marked_defaults |= {name: column for name in marked if not DEFAULT.fullmatch(name)}
