"""The columns that a log or counts leave out. One may mark the default. Each must be known to be harmless.

No list of words holds every name for another reward, another arm or another experiment. So the words here name only
what is harmless, and a column that is not known to be so is asked about.
"""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.wording import listed
from .default_arm import default_marks, may_mark_the_default, note_marks, note_marks_in_names
from .grid import HEAD_ROWS, Column, Grid
from .labels import counts_rows, encoded
from .numerals import has_sign, holds_numbers, is_number
from .options import ReadOptions
from .vocabulary import (
    ARM,
    BESIDE_COUNTS,
    DATE,
    DESCRIBES_THE_PULL,
    INCUMBENT,
    INDEX,
    ONE_OF_A_SERIES,
    PERHAPS_DEFAULT,
    WHAT_IS_MEASURED,
    are_neighbours,
    are_opposites,
    is_a,
    is_rate_of,
    key,
)

_FRACTION = re.compile(r"[-+<]? ?(?:0?[.,]\d+|\d+[.,](?:[1-9]\d?|0[1-9]|\d{4,}))(?:[eE]-\d+)?")
"""A number that is not whole under either decimal mark."""
_LIKE_AN_ARM = "marks a control or names variants, so it may be the arm"
_MOST_KINDS = 20
"""A column with more distinct numbers measures something, and does not sort the rows."""


@dataclass(frozen=True)
class Roles:
    """The columns that are read, with the arms' names and each row's arm."""

    arm: Column
    numbers: Sequence[Column]
    """A log's reward, or the trials and the successes."""
    names: list[str]
    arms: NDArray[np.int32]
    first: int = 0
    """The arm that is the default if nothing says otherwise."""

    @property
    def are_counts(self) -> bool:
        return len(self.numbers) > 1


def account_for_columns(grid: Grid, roles: Roles, options: ReadOptions, settled: Sequence[Column | None] = ()) -> None:
    """Note the arms that a column marks as the default, and ask about one that may give the rows another reading."""
    note_marks_in_names(grid, roles.arm, roles.names)
    first_row = int((roles.arms == roles.first).argmax())
    doubts: dict[str, list[Column]] = {}
    for column in (each for each in grid.columns if each not in (roles.arm, *roles.numbers, *settled)):
        if note_marks(grid, column, roles.names, roles.arms):
            continue
        # Arms with one rate are no group.
        is_a_result = roles.are_counts and is_rate_of(column.name, roles.numbers[1].name)
        groups = None if is_a_result else _groups_of_arms(column, roles)
        if not (options.columns or _is_constant(column)) and (doubt := _doubt(column, groups, roles, options)):
            doubts.setdefault(doubt, []).append(column)
        is_an_index = is_a(INDEX, column.name) and column is grid.columns[0] and counts_rows(column)
        may_mark = groups is not None and not is_an_index and may_mark_the_default(column, roles.names, first_row)
        if may_mark or is_a(PERHAPS_DEFAULT, column.name):
            grid.default_hints.append(str(column))
    if doubts:
        # One answer settles them all, so the user must hear of them all.
        found = "; ".join(
            f"{'each of ' * (len(columns) > 1)}{listed(columns)} {doubt}" for doubt, columns in doubts.items()
        )
        used = ",".join(_spelling(each) for each in (roles.arm, *roles.numbers))
        spelling = "ARM,TRIALS,SUCCESSES" if roles.are_counts else "ARM,REWARD"
        rivals = [each for doubt, columns in doubts.items() if doubt.startswith(_LIKE_AN_ARM) for each in columns]
        rest = used.removeprefix(_spelling(roles.arm))
        other = "".join(
            f"--columns {shlex.quote(_spelling(each) + rest)} takes {each} for the arm, and " for each in rivals
        )
        raise grid.error(
            f"{found}. Name the columns to read, as --columns {spelling}: {other}"
            f"--columns {shlex.quote(used)} leaves the others out, and reads every row."
        )


def _spelling(column: Column) -> str:
    return column.name if re.fullmatch(r"[^\d,\"][^,\"]*", column.name) else str(column.position + 1)


def _is_constant(column: Column) -> bool:
    return len(set(column.texts())) == 1 and len(pc.unique(column.cells)) == 1


def _doubt(column: Column, groups: NDArray[np.int32] | None, roles: Roles, options: ReadOptions) -> str | None:
    """What else the column may be."""
    head = column.texts()
    labels = set(head)
    if groups is not None:
        if (np.bincount(groups) > 1).sum() > 1 or is_a(WHAT_IS_MEASURED, column.name):
            return "puts the arms in groups, which may be separate experiments; keep the rows of one"
        if len(roles.arms) > len(groups) == groups.max() + 1:
            return None
    repeats = len(labels) < len(head)
    is_like_an_arm = _name_variants(labels) or default_marks(column, head) is not None
    if repeats and is_like_an_arm and not _name_variants(roles.names):
        return f"{_LIKE_AN_ARM}, in place of {roles.arm}"
    may_be_before_and_after = len(labels) <= 2 and key(column.name) in ("period", "time")
    if any(map(DATE.fullmatch, labels)) or (is_a(DESCRIBES_THE_PULL, column.name) and not may_be_before_and_after):
        return None
    is_index = not repeats and (is_a(INDEX, column.name) or counts_rows(column))
    if holds_numbers(column) and not is_index and _may_be_counted(column, roles):
        numbers = " or ".join(map(str, roles.numbers))
        return f"may be meant in place of {numbers}, or be the arm, or mark rows that measure different things"
    sorts_rows = repeats and (len(labels) <= _MOST_KINDS or not holds_numbers(column))
    if roles.are_counts:
        # Adding up an arm's rows has a question of its own.
        sorts_rows &= len(roles.arms) > len(roles.names) and not (options.repeats or _name_variants(roles.names))
        sorts_rows &= not is_a(BESIDE_COUNTS, column.name)
    if sorts_rows:
        return f"may be the arm, in place of {roles.arm}, or mark rows that measure different things"
    return None


def _may_be_counted(column: Column, roles: Roles) -> bool:
    """Whether its numbers may be the reward, the trials or the successes, or name the arms of counts."""
    if not roles.are_counts:
        return key(roles.numbers[0].name) != "reward"
    if column.position < roles.numbers[0].position and not is_a(ARM, roles.arm.name):
        return True
    if is_a(BESIDE_COUNTS, column.name) or has_sign(column, "%") or are_opposites(column.name, roles.numbers[1].name):
        return False
    return not any(map(_FRACTION.fullmatch, column.texts()))


def _groups_of_arms(column: Column, roles: Roles) -> NDArray[np.int32] | None:
    """Each arm's label in the column, if it has just one. The first cells clear most columns of a long log."""
    first_arms = roles.arms[:HEAD_ROWS].tolist()
    if len(set(zip(first_arms, column.texts(), strict=True))) > len(set(first_arms)):
        return None
    places, groups = encoded(column)[1], np.zeros(len(roles.names), np.int32)
    groups[roles.arms] = places
    return groups if (groups[roles.arms] == places).all() else None


def _name_variants(labels: Collection[str]) -> bool:
    """Whether they are named as an experiment's arms are: A and B, or old and new."""
    names = sorted(label for label in labels if not is_number(label))
    is_series = all(is_a(ONE_OF_A_SERIES, name) for name in names) and any(starmap(are_neighbours, pairwise(names)))
    return is_series or any(is_a(INCUMBENT, name) for name in names)
