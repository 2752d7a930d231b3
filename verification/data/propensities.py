"""A log's propensities: the chance that each pull's arm had."""

import re

import numpy as np
import pyarrow.compute as pc

from ...bounds.errors import InputError
from ...bounds.instance.values import Floats
from .grid import Column, Grid, quoted, where
from .numerals import first_values, holds_numbers, missing_cells, read_numbers
from .options import ReadOptions
from .vocabulary import PERHAPS_PROPENSITY, PROPENSITY, is_a, key

_ERRORS, _DOUBTFUL = 3, 2.5
_FIRST_CELLS, _DECIMAL = 5, re.compile(r"\d*\.\d+(?:e-\d+)?|\d\.")
_WITHIN_TEXT = re.compile(r"(?i)(?:propensit|p_?score|prob(?!l))\w*\W{1,6}\d*\.\d")
_DIGIT = re.compile(r"\d")


def propensity_column(grid: Grid, used: list[Column], arms: int, wanted: str | None) -> Column | None:
    """The column of each pull's chance of being chosen. One that may be it, by name or by value, is asked about."""
    if wanted:
        chosen = None if wanted.casefold() == "none" else grid.named([wanted])[0]
        if chosen in used:
            raise InputError(f"--propensity gives {chosen}, which is the arm or the reward; give another column.")
        return chosen
    others = [column for column in grid.columns if column not in used]
    if len(named := [column for column in others if is_a(PROPENSITY, column.name) and holds_numbers(column)]) == 1:
        return named[0]
    for column in filter(_has_chances_in_its_text, others):
        raise grid.error(
            f"{column} may hold each pull's propensity within its text, without which the arms' means would be biased; "
            "give those numbers a column called propensity, or give --propensity none."
        )
    for column in (each for each in others if may_be_the_propensity(each, arms)):
        raise grid.error(
            f"{column} may hold each pull's propensity, without which the arms' means would be biased; give "
            f"--propensity {column.position + 1} if it is the chance that the row's arm had, or --propensity none."
        )
    return None


def may_be_the_propensity(column: Column, arms: int) -> bool:
    may_be = is_a(PERHAPS_PROPENSITY, column.name) and any(map(_DIGIT.search, column.texts()))
    may_be |= all(map(_lists_chances, column.texts(0, _FIRST_CELLS))) or _has_chances_in_its_text(column)
    if (values := first_values(column)) is not None and values.min() > 0 and (values % 1).any():
        # The inverse of a propensity has the number of arms as its mean, which a short log's mean falls short of.
        may_be |= any(each.min() >= 1 and arms / 4 < each.mean() < 2 * arms for each in (1 / values, values))
    return may_be and len(pc.unique(column.cells)) > 1


def _has_chances_in_its_text(column: Column) -> bool:
    """As a column of JSON may."""
    return column.is_text and len(set(filter(_WITHIN_TEXT.search, column.texts()))) > 1


def _lists_chances(cell: str) -> bool:
    chances = list(map(float, _DECIMAL.findall(cell)))
    return len(chances) > 1 and abs(sum(chances) - 1) < 0.05


def read_propensities(grid: Grid, column: Column, options: ReadOptions) -> Floats:
    for index in where(missing_cells(column))[:1]:
        raise grid.error("the propensity is missing; fill it in, or give --propensity none.", index, column)
    values: Floats = read_numbers(grid, [column], options.decimal, lambda read: bool(read.max() <= 1))[0]
    for index in np.flatnonzero((values < 1e-100) | (values > 1))[:1]:
        problem = (
            "is no propensity, which lies above 0 and at most 1; correct it, or turn a weight w into 1/w and a "
            "logarithm into its chance. Only if the log is randomised, give --propensity none."
        )
        raise grid.error(f"{quoted(column.text(index))} {problem}", index, column)
    grid.notes.append(f"The propensity is {column}.")
    return values


def check_weights(grid: Grid, by_arm: dict[str, Floats], column: Column, options: ReadOptions) -> None:
    """Refuse inverse propensities that do not balance the arms, as those of each row's own arm would.

    Naming the column settles a doubt about its meaning, but not evidence against it.
    """
    finding, remedy = None if options.rows else _unequal_sums(by_arm), "give --rows as-is"
    if not (finding or options.propensity):
        finding, remedy = _fits_as_chance_of_treatment(list(by_arm.values()), column), "name it with --propensity"
    if finding:
        raise grid.error(
            f"{column} may not be the chance that the row's own arm had: {finding}. If it is the chance of "
            f"treatment, write 1 - p in the control's rows. To use it as it is, {remedy}; to leave it out, give "
            "--propensity none."
        )


def _unequal_sums(by_arm: dict[str, Floats]) -> str | None:
    """Every arm's add up to the same in expectation: the number of rounds."""
    lows = {name: weights.sum() - _ERRORS * np.linalg.norm(weights) for name, weights in by_arm.items()}
    highs = {name: weights.sum() + _ERRORS * np.linalg.norm(weights) for name, weights in by_arm.items()}
    if lows[most := max(lows, key=lows.__getitem__)] <= highs[least := min(highs, key=highs.__getitem__)]:
        return None
    return (
        f"its inverses add up to {by_arm[most].sum():,.0f} for {quoted(most)} and {by_arm[least].sum():,.0f} for "
        f"{quoted(least)}, and would be about equal"
    )


def _fits_as_chance_of_treatment(weights: list[Floats], column: Column) -> str | None:
    """Around 1/2 the sums are equal under either reading, so the readings are compared."""
    if len(weights) != 2 or min(map(np.min, weights)) == 1:
        return None
    first, second = (1 / each for each in weights)
    other = min(_imbalance(1 - first, second), _imbalance(first, 1 - second))
    own = _imbalance(first, second)
    # In causal inference a propensity score is the chance of treatment, so there the other reading needs ruling out.
    is_score = "score" in key(column.name) and any(map(np.ptp, weights))
    may_fit = other < max(_ERRORS + 1, own) if is_score else own > max(_DOUBTFUL, 1 + other)
    return "it may as well be one arm's chance in every row" if may_fit else None


def _imbalance(first: Floats, second: Floats) -> float:
    """In standard errors, from two arms' own chances. Weighted, both arms' rows are alike in the first arm's chance."""
    weights, chances = np.append(1 / first, -1 / second), np.append(first, 1 - second)
    moments = weights, weights * (chances - chances.mean())
    return float(np.hypot(*(each.sum() / (np.linalg.norm(each) + 1e-9) for each in moments)))
