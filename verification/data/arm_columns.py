"""Which columns of a reward table are its arms, where the user has not said."""

import re
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from ...bounds.wording import listed
from .arm_names import unlike_the_variants
from .derived import without_derived_columns
from .grid import Column, Grid, quoted
from .labels import counts_in_any_order, counts_rows, has_repeats, is_missing, labels_rows, name_arms
from .numerals import first_values, holds_numbers
from .options import ReadOptions
from .vocabulary import (
    ARM,
    CLOCK,
    DEFAULT,
    DESCRIBES_THE_ROUND,
    GAIN,
    INCUMBENT,
    INDEX,
    MISSING,
    NAMES_A_STATISTIC,
    NO_REWARD,
    ONE_OF_A_SERIES,
    PERHAPS_INDEX,
    REMARKS,
    REWARD,
    SUCCESSES,
    TOTAL,
    TREATED,
    TRIALS,
    are_neighbours,
    is_a,
    key,
)

SPELLING = "ARM,ARM,…"
_WORD = re.compile(r"\d+(?:\.\d+)?|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_MANY_ROUNDS, _MOST_WORDS, _ROUNDING = 8, 12, 2e-3
LEADING_COLUMNS = 50
"""Past these, only a column with a telling name is examined, which keeps wide tables quick."""


def arm_columns(grid: Grid, options: ReadOptions) -> list[Column]:
    # A single letter says nothing, since arms are often lettered.
    names = [column.name for column in grid.columns if len(column.name) > 1]
    # One stream of samples may well be called reward, but one arm among several is not.
    of_a_log = (REWARD,) if options.least_arms > 1 else (ARM, REWARD)
    for roles, flag in ((TRIALS, SUCCESSES), "--counts"), (of_a_log, "--log"), ((TREATED, GAIN), "--log"):
        if all(any(is_a(role, name) for name in names) for role in roles):
            problem = f"these columns do not look like arms, so the file may be meant for {flag}. If they are arms,"
            raise grid.ask_for_columns(problem, SPELLING)
    arms = [column for column in grid.columns if is_a(TOTAL, column.name) or _is_arm(grid, column, options)]
    arms = without_derived_columns(grid, arms, options)
    for column in (each for each in arms if each.is_hidden or (each.name and is_missing(each.name))):
        found = "is hidden" if column.is_hidden else "has a placeholder for its name"
        raise grid.ask_for_columns(f"{column} {found}, so it may not be meant as an arm", SPELLING)
    if arms and all(is_a(NO_REWARD, column.name) for column in arms):
        problem = f"{arms[0]} looks like a loss, or a running total or average, but each cell must be a round's reward"
        raise grid.ask_for_columns(f"{problem}, of which more is better. If it is,", SPELLING)
    if crossed := _crossed_names([column.name for column in arms[:LEADING_COLUMNS]]):
        problem = f"{listed(list(map(quoted, crossed)))} may be several metrics of each arm, but an arm has one column"
        raise grid.ask_for_columns(problem, SPELLING)
    for column in _unlike_the_others(arms, options) or _about_other_arms(arms) if len(arms) > 2 else ():
        problem = f"{column} is unlike the other columns, so it may describe the round and be no arm"
        raise grid.ask_for_columns(problem, SPELLING)
    labels = other_columns(grid, arms)
    for column in (each for each in labels if not is_a(REMARKS, each.name) and name_arms(each.name, each.texts())):
        problem = f"{column} names arms, but a table has a column for each arm; transpose it. If each row is a round,"
        raise grid.ask_for_columns(problem, SPELLING)
    return arms


def other_columns(grid: Grid, arms: list[Column]) -> list[Column]:
    """Those that may label the rounds."""
    return [each for each in grid.columns[:LEADING_COLUMNS] if each not in arms and not is_a(TOTAL, each.name)]


def _crossed_names(names: list[str]) -> list[str]:
    """Four that pair two beginnings with two endings, as A_ctr, A_cvr, B_ctr and B_cvr do. One part may be absent."""
    endings: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        words = _WORD.findall(name)[:_MOST_WORDS]
        for cut in range(len(words) + 1):
            endings[" ".join(words[:cut])][" ".join(words[cut:])] = name
    for (head, first), (other, second) in combinations(endings.items(), 2):
        for tails in combinations([tail for tail in first if tail in second], 2):
            # Numbers and letters on both sides are the settings of a grid.
            if any(re.search(r"[^\W\d]{2}\W*$", part) for part in (head, other, *tails)):
                return [each[tail] for each in (first, second) for tail in tails]
    return []


def _unlike_the_others(columns: list[Column], options: ReadOptions) -> list[Column]:
    """Those with a context's name, or outside a series such as A, B, or a flag or a setting beside finer rewards."""
    if len(columns) - 1 in unlike_the_variants([column.name for column in columns], options):
        return columns[-1:]
    in_series = {column for column in columns if is_a(ONE_OF_A_SERIES, column.name)}
    # One series has one stem, so x1 is not of a kind with A and B.
    stems = Counter(_stem(column.name) for column in in_series)
    in_series = {column for column in in_series if _stem(column.name) == stems.most_common(1)[0][0]}
    others = [each for each in columns if each.name and each not in in_series and not is_a(INCUMBENT, each.name)]
    names = {column.name for column in in_series}
    if len(in_series) >= len(others) and any(name[:-1] + chr(ord(name[-1]) + 1) in names for name in names):
        return others
    if 0 < len(named := [column for column in others if is_a(DESCRIBES_THE_ROUND, column.name)]) < len(columns):
        return named
    values = {column: first_values(column) for column in columns[:LEADING_COLUMNS]}
    long = {column: each for column, each in values.items() if each is not None and len(each) >= _MANY_ROUNDS}
    finer = {column for column, each in long.items() if len(set(each)) > 2}
    regular = {column for column, each in long.items() if np.allclose(np.diff(each, 2), 0, atol=_ROUNDING)}
    odd = {column for column, each in long.items() if len(finer) > 1 and set(each) == {0, 1}}
    # Where no arm is named as the default, the one that always pays the same may be it.
    if len(finer - regular) > 1 and any(is_a(INCUMBENT, column.name) for column in columns):
        odd |= regular
    return [column for column in others if column in odd]


def _about_other_arms(columns: list[Column]) -> list[Column]:
    """Those that add more than a version to another's name, as control_ma7 does, or that alone name a statistic."""
    columns = columns[:LEADING_COLUMNS]
    names = [key(column.name) for column in columns]
    found = [column for column in columns if is_a(NAMES_A_STATISTIC, column.name)]
    found = found if len(found) < len(columns) else []
    for column, name in zip(columns, names, strict=True):
        within = [other for other in names if other != name and other[:1].isalpha() and f" {other} " in f" {name} "]
        added = f" {name} ".replace(f" {within[0]} ", " ").strip() if len(within) == 1 else None
        # pandas renames a second column of one name as control.1.
        if added and (column.name.endswith(".1") or not ONE_OF_A_SERIES.fullmatch(added)):
            found.append(column)
    return found


def _stem(name: str) -> str:
    return re.sub(r"(?:\d+|.)$", "", name, count=1).casefold()


def _is_arm(grid: Grid, column: Column, options: ReadOptions) -> bool:
    is_first, name = column is grid.columns[0], column.name
    is_named_so = (is_a(INDEX, name) or is_a(PERHAPS_INDEX, name)) and len(name) > (not is_first)
    if not (is_named_so or column.position < LEADING_COLUMNS or column is grid.columns[-1]):
        return True
    is_lettered = len(name) == 1 and any(are_neighbours(name, each.name) for each in grid.columns)
    values = first_values(column)
    if column.position < 0 or (not is_lettered and labels_rows(grid, column)):
        # Face ID may be an arm. Real ids hardly stay within the rewards' range.
        if key(name).endswith(" id") and values is not None and options.in_range(values) and has_repeats(column):
            raise grid.ask_for_columns(f"{column} may be an arm or an id", SPELLING)
        return False
    if values is None:
        if is_first and not holds_numbers(column) and column.text(0).casefold() not in MISSING:
            problem = (
                f"{column} holds text such as {quoted(column.text(0))}, not rewards. A table has a column for each "
                "arm and a row for each round; for (arm, reward) rows use --log, and for trials and successes "
                "--counts. To leave the column out,"
            )
            raise grid.ask_for_columns(problem, SPELLING)
        return True
    is_whole, rises = bool((values % 1 == 0).all()), bool((np.diff(values) > 0).all())
    is_counter = (is_first or is_named_so) and counts_rows(column) and len(grid.columns) > 2
    may_be_time = is_named_so or (is_a(PERHAPS_INDEX, name) and not is_lettered)
    is_clock = rises and len(values) >= 8 and (may_be_time or (is_first and is_whole))
    if (is_counter or is_clock) and not options.in_range(values):
        return False
    is_label = is_named_so and is_whole and (values.max() > 1 or (len(name) > 1 and (np.diff(values) >= 0).all()))
    is_label |= not is_lettered and counts_in_any_order(column)
    # A capital T is as often the treatment.
    if may_be_time and name != "T" and len(set(values)) == len(values) > 2:
        is_label |= (name.islower() and is_whole) or (is_a(CLOCK, name) and bool((np.diff(values) < 0).all()))
    if (is_counter or is_clock or is_label) and not DEFAULT.fullmatch(name):
        raise grid.ask_for_columns(f"{column} may be an arm or may number the rounds", SPELLING)
    return True
