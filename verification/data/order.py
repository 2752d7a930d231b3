"""The order of a table's rows, which are replayed from the top."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
from dateutil.parser import parse

from .grid import HEAD_ROWS, Column
from .labels import counts_in_any_order
from .vocabulary import (
    CLOCK,
    CYCLE,
    DATE,
    DESCRIBES_THE_PULL,
    INDEX,
    MONTH,
    MONTHS,
    OTHER_MONTHS,
    ROW_NUMBER,
    WEEKDAYS,
    is_a,
    key,
    numbered_clock,
)

_ANY_LEAP_YEAR, _MOST_OF_A_YEAR = datetime(2000, 1, 1), timedelta(days=300)
_WEEKDAY = re.compile(rf"(?i)(?:{WEEKDAYS})(?:[a-z]*day)?")
_DURATION = re.compile(r"\d+ days?\b")
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r" (?:-|–|to) .*", ""),
        (rf"^(?:{WEEKDAYS})[a-z]*[.,]* (?=\d+[-/.]\d)| \((?:{WEEKDAYS})[a-z]*\)$", ""),
        (r"^(\d\d?)(?:[-/](\d\d?)|\.(\d\d?)\.)$", rf"\1/\2\3/{_ANY_LEAP_YEAR.year}"),
        (r"^(\d\d?) ?([ap]m)$", r"\1:00 \2"),
        *((rf"\b(?:{names})\b\.?", month) for names, month in zip(OTHER_MONTHS, MONTHS.split("|"), strict=True)),
        (r" de ", " "),
        (rf"^(\d{{4}})[-/ ]((?:{MONTHS})[a-z]*)$", r"\2 \1"),
        (r"^(0[1-9]|1[0-2])[-/.]((?:19|20)\d\d)$", r"\2-\1"),
        (r"^([0-3]\d)([0-3]\d)((?:19|20)\d\d)$", r"\1/\2/\3"),
        (r"^([1-4])Q ?(?:20)?(\d\d)$", r"20\2Q\1"),
        (rf"^(?:(?!{MONTHS}|{WEEKDAYS})[^\s\d]+ )+(?=.*(?:{MONTHS}|\d[-/.]\d))", ""),
        (r"^(\d\d?[a-z]{3}\d+):", r"\1 "),
    )
]
_MOST_FALLS = 0.25
"""A finer clock may start again now and then, as the hours do within a week."""


def out_of_order(labels: Sequence[Column]) -> Column | None:
    """A column that shows it: one that only falls, or dates or rounds where no such column only rises."""
    clocks: dict[Column, bool] = {}
    for column in labels:
        first = as_english_date(column.text(0))
        is_cycle = (is_a(CYCLE, column.name) and not DATE.fullmatch(first)) or bool(_WEEKDAY.fullmatch(first))
        readings = [each for each in _readings(_sample(column, is_cycle)) if len(set(each)) > 1]
        if any(key(each).endswith(" ago") for each in (column.name, column.text(len(column.cells) // 2))):
            readings = [each[::-1] for each in readings]
        if any(len(set(each)) > 2 and each == sorted(each, reverse=True) for each in readings):
            return column
        if readings and (is_cycle or _is_a_clock(column)):
            clocks[column] = any(_rises(each, is_cycle) for each in readings)
    if not any(rises for column, rises in clocks.items() if not _starts_again(column)):
        # Months or hours that rise do not make up for years or dates that go back.
        for column in (each for each, rises in clocks.items() if not rises and _is_a_calendar(each)):
            return column
    if not any(clocks.values()):
        return next(iter(clocks), None)
    pairs = ((coarse, fine) for coarse in clocks for fine in clocks if clocks[coarse] and not clocks[fine])
    return next((fine for coarse, fine in pairs if _falls_within(coarse, fine)), None)


def _is_a_clock(column: Column) -> bool:
    """An id or a frame's index says nothing of time. Any other counter does."""
    first = as_english_date(column.text(0))
    is_a_time = DATE.fullmatch(first) or _DURATION.match(first) or is_a(MONTH, first) or numbered_clock(column.text(0))
    if is_a_time or is_a(CLOCK, column.name) or is_a(ROW_NUMBER, column.name):
        return True
    return not any(is_a(role, column.name) for role in (INDEX, DESCRIBES_THE_PULL)) and counts_in_any_order(column)


def _starts_again(column: Column) -> bool:
    return is_a(CYCLE, column.name) or _is_a_time_of_day(column.text(0))


def _is_a_calendar(column: Column) -> bool:
    return key(column.name) == "year" or bool(DATE.fullmatch(first := column.text(0)) and not _is_a_time_of_day(first))


def _is_a_time_of_day(cell: str) -> bool:
    return ":" in cell[:3]


def _falls_within(coarse: Column, fine: Column) -> bool:
    """Whether it often falls while the other stands still, as times do where each day's newest row comes first."""
    days = coarse.texts()
    for times in (each for each in _readings(fine.texts()) if len(each) == len(days)):
        steps = [(times[row - 1], times[row]) for row in range(1, len(days)) if days[row - 1] == days[row]]
        if sum(before > after for before, after in steps) > _MOST_FALLS * len(steps):
            return True
    return False


def _sample(column: Column, is_cycle: bool) -> list[str]:
    """The first cells, and some from all over the rest."""
    rest = range(HEAD_ROWS, 0 if is_cycle else len(column.cells), 1 + len(column.cells) // HEAD_ROWS)
    return [*column.texts(), *map(column.text, rest)]


def _readings(cells: list[str]) -> list[list[Any]]:
    """The cells as dates, with the day or the month first, or else as the numbers in them, as in 7 or 2024 Q3."""
    readings: list[list[Any]] = []
    cells = list(map(as_english_date, cells))
    if dates := list(filter(DATE.fullmatch, cells)):
        for day_first in _orders_of_day_and_month(dates):
            with suppress(ValueError, OverflowError):
                readings.append(
                    [parse(cell, default=_ANY_LEAP_YEAR, dayfirst=day_first, ignoretz=True) for cell in dates]
                )
    for names in MONTHS, WEEKDAYS:
        with suppress(ValueError):
            readings = readings or [[(names.split("|").index(cell[:3].casefold()) + 1,) for cell in cells]]
    with suppress(ValueError):
        readings = readings or [[(each,) for each in np.array(cells, float).tolist()]]
    # A year goes before its quarter.
    parts = (sorted(re.findall(r"\d{1,18}", cell.replace(",", "")), key=lambda part: len(part) != 4) for cell in cells)
    numbers = (tuple(map(int, each)) for each in parts)
    return readings or [list(filter(None, numbers))]


def _orders_of_day_and_month(dates: list[str]) -> list[bool]:
    """Whether the day may come first, and may not. The parser would swap the two for any one date that needs it."""
    pairs = [found.groups() for each in dates if (found := re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", each))]
    orders = [day_first for day_first in (False, True) if all(int(pair[day_first]) <= 12 for pair in pairs)]
    return [False] if dates[0][:4].isdigit() else orders or [False, True]


def as_english_date(cell: str) -> str:
    """In a form that the parser knows. A span of days stands for its first, and words such as "Week of" go."""
    for pattern, replacement in _SPELLINGS:
        cell = pattern.sub(replacement, cell)
    return cell


def _rises(values: list[Any], may_start_again: bool) -> bool:
    falls = [(before, after) for before, after in pairwise(values) if before > after]
    if isinstance(values[0], datetime):
        # Sorted as text, December and January take turns.
        leaps = any(after - before > _MOST_OF_A_YEAR for before, after in pairwise(values))
        return all(_is_new_year(*each) and not leaps for each in falls)
    return all(may_start_again and after[0] <= 1 for _, after in falls)


def _is_new_year(before: datetime, after: datetime) -> bool:
    """Dates without a year start again."""
    return before.year == _ANY_LEAP_YEAR.year and (before.month, after.month) == (12, 1)
