"""The columns that a log or counts leave out. One may mark the default, and none may give the rows another reading."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from .grid import HEAD_ROWS, Column, Grid
from .labels import encoded, possible_arms
from .numerals import TRUTH, is_number
from .options import ReadOptions
from .vocabulary import DEFAULT, INCUMBENT, LIKELY_DEFAULT, ONE_OF_A_SERIES, SURELY_ARM, are_neighbours, is_a, key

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
    # Labels such as control, or A and B, say more than a column's name does.
    has_control = any(is_a(INCUMBENT, name) for name in names)
    is_named_so = is_a(SURELY_ARM, arm.name) or (key(arm.name) == "action" and all(map(is_number, names)))
    is_likely = is_named_so or _name_variants(names)
    is_sure = options.columns or has_control or (is_named_so and _name_variants(names))
    first_arms = arms[:HEAD_ROWS].tolist()
    for column in (each for each in grid.columns if each not in (arm, *numbers)):
        # The first cells clear most columns, which keeps long logs quick.
        head = column.texts()
        may_mark, repeats = _default_marks(column, head) is not None, len(set(head)) < len(head)
        may_be_arm = _name_variants(set(head)) if is_likely else bool(possible_arms([column]))
        is_rival = not is_sure and (may_mark or (repeats and may_be_arm))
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


def _name_variants(labels: Collection[str]) -> bool:
    """Whether they are named as an experiment's arms are: A and B, or old and new."""
    names = [label for label in labels if not is_number(label)]
    is_series = all(is_a(ONE_OF_A_SERIES, name) for name in names) and any(
        starmap(are_neighbours, pairwise(sorted(names)))
    )
    return is_series or any(is_a(LIKELY_DEFAULT, name) for name in names)


def _default_marks(column: Column, labels: list[str]) -> NDArray[np.bool_] | None:
    """The labels that mark the default's rows: true under is_control, false under treated, or control anywhere."""
    name = re.sub(r"^(?:is|in|was) | (?:flag|group|dummy)$", "", key(column.name))
    flags = np.array([_FLAGS.get(label.casefold(), label) for label in labels], object)
    are_named = np.array([bool(DEFAULT.fullmatch(label)) for label in labels])
    if is_a(LIKELY_DEFAULT, name):
        return np.asarray(are_named | (flags == "1"))
    if are_named.any():
        return are_named
    return np.asarray(flags == "0") if name in ("treated", "treatment", "treat", "exposed", "test") else None


def _note_defaults(grid: Grid, column: Column, names: list[str], is_marked: NDArray[np.bool_]) -> None:
    marked = (names[place] for place in np.flatnonzero(is_marked & ~is_marked.all()))
    grid.marked_defaults |= {name: column for name in marked if not DEFAULT.fullmatch(name)}
