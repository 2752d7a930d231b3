"""The columns that a log or counts leave out. One may mark the default. Each must be known to be harmless.

No list of words holds every name for another reward, another arm or another experiment. So the words here name only
what is harmless, and a column that is not known to be so is asked about.
"""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from .grid import HEAD_ROWS, Column, Grid
from .labels import counts_rows, encoded
from .numerals import TRUTH, has_sign, holds_numbers, is_number
from .options import ReadOptions
from .vocabulary import (
    ARM,
    BESIDE_COUNTS,
    DATE,
    DEFAULT,
    DESCRIBES_THE_PULL,
    INCUMBENT,
    INDEX,
    LIKELY_DEFAULT,
    ONE_OF_A_SERIES,
    PERHAPS_DEFAULT,
    TREATED,
    are_neighbours,
    are_opposites,
    is_a,
    key,
)

_FLAGS = TRUTH | {"t": "1", "y": "1", "x": "1", "1.0": "1", "f": "0", "n": "0", "0.0": "0"}
_FRACTION = re.compile(r"[-+<]? ?(?:0?[.,]\d+|\d+[.,](?:[1-9]\d?|0[1-9]|\d{4,}))(?:[eE]-\d+)?")
"""A number that is not whole under either decimal mark."""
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

    @property
    def are_counts(self) -> bool:
        return len(self.numbers) > 1


def account_for_columns(grid: Grid, roles: Roles, options: ReadOptions, settled: Sequence[Column | None] = ()) -> None:
    """Note the arms that a column marks as the default, and ask about one that may give the rows another reading."""
    has_default = any(is_a(LIKELY_DEFAULT, name) or DEFAULT.fullmatch(name) for name in roles.names)
    if not has_default and (marks := _default_marks(roles.arm, roles.names)) is not None:
        _note_defaults(grid, roles.arm, roles.names, marks)
    for column in (each for each in grid.columns if each not in (roles.arm, *roles.numbers, *settled)):
        if _marks_the_default(grid, column, roles):
            continue
        if not (options.columns or _is_constant(column)) and (doubt := _doubt(column, roles, options)):
            used = ",".join(_spelling(each) for each in (roles.arm, *roles.numbers))
            spelling = "ARM,TRIALS,SUCCESSES" if roles.are_counts else "ARM,REWARD"
            raise grid.error(
                f"{column} {doubt}. Name the columns to read, as --columns {spelling}: "
                f"--columns {shlex.quote(used)} leaves this one out, and reads every row."
            )
        if _may_mark_the_default(column, roles):
            grid.default_hints.append(str(column))


def _may_mark_the_default(column: Column, roles: Roles) -> bool:
    """Whether its name speaks of a control, or it tells the arms apart by such words, or by true and false."""
    labels = set(column.texts())
    are_flags = len(labels) == 2 and all(_FLAGS.get(each.casefold(), each) in ("0", "1", "") for each in labels)
    may_tell = are_flags or any(is_a(PERHAPS_DEFAULT, label) for label in labels - {column.text(0)})
    return is_a(PERHAPS_DEFAULT, column.name) or (may_tell and _groups_of_arms(column, roles) is not None)


def _spelling(column: Column) -> str:
    return column.name if re.fullmatch(r"[^\d,\"][^,\"]*", column.name) else str(column.position + 1)


def _is_constant(column: Column) -> bool:
    return len(set(column.texts())) == 1 and len(pc.unique(column.cells)) == 1


def _doubt(column: Column, roles: Roles, options: ReadOptions) -> str | None:
    """What else the column may be."""
    head = column.texts()
    labels = set(head)
    if (groups := _groups_of_arms(column, roles)) is not None:
        if (np.bincount(groups) > 1).sum() > 1:
            return "puts the arms in groups, which may be separate experiments; keep the rows of one"
        if len(roles.arms) > len(groups) == groups.max() + 1:
            return None
    repeats = len(labels) < len(head)
    is_like_an_arm = _name_variants(labels) or _default_marks(column, head) is not None
    if repeats and is_like_an_arm and not _name_variants(roles.names):
        return f"marks a control or names variants, so it may be the arm, in place of {roles.arm}"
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


def _marks_the_default(grid: Grid, column: Column, roles: Roles) -> bool:
    if _default_marks(column, column.texts()) is None:
        return False
    labels, places = encoded(column)
    if (marks := _default_marks(column, labels)) is None:
        return False
    shares = np.bincount(roles.arms, marks[places]) / np.bincount(roles.arms)
    if is_by_arm := bool(np.isin(shares, (0, 1)).all() and shares.any()):
        _note_defaults(grid, column, roles.names, shares == 1)
    return is_by_arm


def _default_marks(column: Column, labels: list[str]) -> NDArray[np.bool_] | None:
    """The labels that mark the default's rows: true under is_control, false under treated, or control anywhere."""
    flags = np.array([_FLAGS.get(label.casefold(), label) for label in labels], object)
    for is_named_so in DEFAULT.fullmatch, partial(is_a, LIKELY_DEFAULT):
        if (are_named := np.array([bool(is_named_so(label)) for label in labels])).any():
            return are_named
    name, negations = re.subn(r"\b(?:not|non) ", "", key(column.name))
    is_control = is_a(LIKELY_DEFAULT, re.sub(r"^(?:is|in|was|group|variant|arm) | (?:flag|dummy)$", "", name))
    if not (is_control or TREATED.fullmatch(name)):
        return None
    return np.asarray(flags == ("1" if is_control != bool(negations) else "0"))


def _note_defaults(grid: Grid, column: Column, names: list[str], is_marked: NDArray[np.bool_]) -> None:
    marked = (names[place] for place in np.flatnonzero(is_marked & ~is_marked.all()))
    grid.marked_defaults |= {name: column for name in marked if not DEFAULT.fullmatch(name)}
