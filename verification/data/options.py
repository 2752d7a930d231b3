"""The options that say how to read data, checked."""

import csv
import io
import math
from dataclasses import dataclass
from typing import Any

from ...bounds.errors import InputError, unknown_name
from ...bounds.instance.values import Floats, is_sequence, real, spelled, whole
from ...bounds.replay import flag_of
from .grid import HEAD_ROWS, text_of

NO_HEADER = 0
DECIMAL_MARKS = {"point": ".", "comma": ","}
_BLANKS = ("zero", "skip")


@dataclass(frozen=True)
class ReadOptions:
    """Each is None where the user has not said."""

    range: tuple[float, float] | None
    columns: list[str] | None
    header: int | None
    decimal: str | None
    blank: str | None
    propensity: str | None
    repeats: str | None
    rows: str | None
    default_arm: str | None = None
    least_arms: int = 2
    """This one comes from the game."""

    @classmethod
    def of(
        cls, range: Any, columns: Any, header: Any, decimal: Any, blank: Any, propensity: Any, repeats: Any, rows: Any
    ) -> "ReadOptions":
        if isinstance(columns, str):
            columns = next(csv.reader([columns.replace("\n", " ")], skipinitialspace=True))
        if columns is not None and not is_sequence(columns):
            raise InputError(f"columns is {columns!r}, but must list the columns' names or numbers.")
        if header is not None:
            # Rows count from 1. A 0 is refused, because pandas' users would mean the first row by it.
            is_none = header is False or str(header).lower() == "none"
            header = NO_HEADER if is_none else whole("header (a row's number, or none)", header, 1, 100 * HEAD_ROWS)
        if decimal is not None and str(decimal) not in (*DECIMAL_MARKS, *DECIMAL_MARKS.values()):
            raise unknown_name("decimal mark", decimal, DECIMAL_MARKS)
        if blank is not None and (blank := "zero" if text_of(blank) == "0" else str(blank)) not in _BLANKS:
            raise unknown_name("choice for --blank", blank, _BLANKS)
        if repeats not in (None, "add"):
            raise unknown_name("choice for --repeats", repeats, ["add"])
        if rows not in (None, "as-is"):
            raise unknown_name("choice for --rows", rows, ["as-is"])
        names = None if columns is None else list(map(text_of, columns))
        ends = None if range is None else _range_of(range)
        return cls(
            ends, names, header, DECIMAL_MARKS.get(decimal, decimal), blank, text_of(propensity) or None, repeats, rows
        )

    @property
    def scale(self) -> tuple[float, float]:
        return self.range or (0.0, 1.0)

    def in_range(self, values: Floats) -> bool:
        return bool(self.scale[0] <= values.min() and values.max() <= self.scale[1])

    def columns_as(self, spelling: str) -> list[str]:
        """The columns, if given, which must be as many as in `spelling`."""
        if self.columns is not None and len(self.columns) != len(spelling.split(",")):
            raise InputError(f"--columns gives {len(self.columns)}, but here it must be {spelling}; correct it.")
        return self.columns or []

    def arguments(self, **more: Any) -> list[str]:
        """These options, and more, as the command line takes them."""
        csv.writer(columns := io.StringIO(), lineterminator="").writerow(self.columns or ())
        given = {"default_arm": None} | more | vars(self)
        del given["least_arms"]
        given["range"] = self.range and ",".join(map(spelled, self.range))
        given["columns"] = columns.getvalue() or None
        given["header"] = "none" if self.header == NO_HEADER else self.header
        given["decimal"] = next((word for word, mark in DECIMAL_MARKS.items() if mark == self.decimal), None)
        flags = {flag_of(name): text_of(value) for name, value in given.items() if value is not None}
        return [word for pair in flags.items() for word in pair]


def _range_of(given: Any) -> tuple[float, float]:
    ends = given.strip("[]() ").split(",") if isinstance(given, str) else given
    if not is_sequence(ends) or len(ends) != 2:
        raise InputError(f"range is {given!r}, but must be LOW,HIGH; write it like 0,250 or -1.5,1.5.")
    low, high = (real("An end of range", end) for end in ends)
    if not (low < high and math.isfinite(high - low)):
        raise InputError(f"range is {spelled(low)},{spelled(high)}, but LOW must be below HIGH; correct it.")
    return low, high
