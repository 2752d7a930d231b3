"""Numbers as people write them: 0,25 and 1,234.5 and 12% and $3 and TRUE. One file has one decimal mark."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...bounds.errors import InputError
from ...bounds.instance.values import Floats, spelled
from ...bounds.wording import counted
from .grid import HEAD_ROWS, Cells, Column, Grid, quoted, text_of, where
from .options import ReadOptions
from .vocabulary import INCUMBENT, MISSING, PERCENT, TRUTH, is_a

_OTHER = {".": ",", ",": "."}
_SPACES, _CURRENCIES = " \u00a0\u202f\u2009", "$€£¥₹₽₺₩₪₫฿"


def _pattern(mark: str) -> str:
    """The pattern of a number, for both Python and Arrow. The groups of two digits are India's."""
    groups = f"[{_OTHER[mark]}'’{_SPACES}]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{3}})+|[1-9][0-9]?(?:{groups}[0-9]{{2}})+{groups}[0-9]{{3}})"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    sign, gap, money = "[-+−]?", f"[{_SPACES}]?", f"[{_CURRENCIES}]"
    return (
        f"^(?:{sign}{digits}(?:[eE][-+]?[0-9]+|{gap}%|{gap}{money})?|(?:{sign}{money}{gap}|{money}{gap}{sign}){digits}|"
        f"(?i:{'|'.join(TRUTH)}))$"
    )


_PATTERNS = {mark: _pattern(mark) for mark in _OTHER}
_ANY_NUMBER = re.compile("|".join(_PATTERNS.values()))


def is_number(text: str) -> bool:
    return bool(_ANY_NUMBER.match(text))


def holds_numbers(column: Column) -> bool:
    return not column.is_text or any(map(is_number, column.texts()))


def has_sign(column: Column, sign: str) -> bool:
    """Whether any cell holds this text. Searching the column's bytes first is far quicker than searching each cell."""
    return column.is_text and any(_contains(chunk, sign) for chunk in column.cells.chunks)


def has_currency(column: Column) -> bool:
    return any(has_sign(column, sign) for sign in _CURRENCIES)


def _contains(chunk: Cells, sign: str) -> bool:
    stored = chunk.buffers()[2]
    if not (stored and (np.frombuffer(stored, np.uint8) == sign.encode()[-1]).any()):
        return False
    return any(pc.any(pc.match_substring(part, sign)).as_py() for part in (chunk.slice(0, 16), chunk))


def _chunk_values(chunk: Cells, mark: str) -> Cells:
    """The cells as floats, with null for each that is no number under this decimal mark."""
    if not _contains(chunk, _OTHER[mark]):
        plain = chunk if mark == "." else pc.replace_substring(chunk, ",", ".")
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so a few cells try it first.
            pc.cast(plain.slice(0, 16), pa.float64())
            return pc.cast(plain, pa.float64())
    encoded = chunk.dictionary_encode()
    texts = encoded.dictionary
    texts = pc.utf8_lower(pc.if_else(pc.match_substring_regex(texts, _PATTERNS[mark]), texts, None))
    dropped = dict.fromkeys(f"{_OTHER[mark]}'’{_SPACES}{_CURRENCIES}", "")
    for old, new in (*dropped.items(), (",", "."), ("−", "-"), ("%", "e-2"), *TRUTH.items()):
        if _contains(texts, old):
            texts = pc.replace_substring(texts, old, new)
    return pc.cast(texts, pa.float64()).take(encoded.indices)


def _fill(values: Floats, column: Column, mark: str) -> int | None:
    """Read as many cells as `values` has room for, and stop at the first that is no finite number."""
    start = 0
    for chunk in column.cells.slice(0, len(values)).chunks:
        part = values[start : start + len(chunk)]
        part[:] = (_chunk_values(chunk, mark) if column.is_text else chunk).to_numpy(zero_copy_only=False)
        if not (finite := np.isfinite(part)).all():
            return start + int(finite.argmin())
        start += len(chunk)
    return None


def first_values(column: Column) -> Floats | None:
    """The first cells under whichever decimal mark reads them all: enough to tell what kind of column it is."""
    values = np.empty(min(HEAD_ROWS, len(column.cells)))
    return values if any(_fill(values, column, mark) is None for mark in _OTHER) else None


def rounding_of(values: Floats) -> float:
    """Half a unit of the last decimal that any of them has."""
    decimals = next((places for places in range(7) if np.allclose(values, values.round(places), 0, 1e-12)), 7)
    return 0.5 * 10.0**-decimals + 1e-12


def missing_cells(column: Column) -> Cells:
    if column.is_text:
        return pc.is_in(pc.ascii_lower(column.cells), pa.array(list(MISSING)))
    return pc.is_null(column.cells, nan_is_null=True)


def settle_blanks(grid: Grid, columns: Sequence[Column], blank: str | None, arm: Column | None = None) -> None:
    """Do as --blank says with the missing cells of these columns."""
    if blank is None:
        return
    masks = list(map(missing_cells, columns))
    if blank == "skip":
        arms = pc.unique(arm.cells).to_pylist() if arm else []
        grid.drop(np.flatnonzero(np.any([mask.to_numpy() for mask in masks], axis=0)), "a blank")
        if not len(grid.rows):
            raise grid.error("every row has a blank, so none is left; check --columns.")
        for name in map(text_of, set(arms).difference(pc.unique(arm.cells).to_pylist())) if arm else ():
            if is_a(INCUMBENT, name) or name == text_of(arms[0]):
                grid.default_hints.append(f"arm {quoted(name)}, which has only blanks,")
    elif count := sum(pc.sum(mask).as_py() for mask in masks):
        grid.notes.append(f"Read {counted(count, 'blank')} as 0.")
        for column, mask in zip(columns, masks, strict=True):
            column.cells = pc.if_else(mask, "0" if column.is_text else 0, column.cells)


def read_numbers(grid: Grid, columns: Sequence[Column], decimal: str | None, fits: Callable[[Floats], bool]) -> Floats:
    """Columns × rows. Where both decimal marks read every cell, `fits` may rule one out; else the user must choose."""
    readings: list[Floats] = []
    failures = []
    for mark in decimal or ".,":
        if readings and not any(has_sign(column, sign) for column in columns for sign in ".,"):
            break
        values = np.empty((len(columns), len(grid.rows)))
        # The first cells go first, since they nearly always show a wrong mark.
        for part, count in (values[:, :HEAD_ROWS], 10), (values, len(columns)):
            stops = [_fill(row, column, mark) for row, column in zip(part[:count], columns, strict=False)]
            if bad := [(stop, place, mark) for place, stop in enumerate(stops) if stop is not None]:
                failures.append(min(bad))
                break
        else:
            readings.append(values)
    if not readings:
        index, place, mark = max(failures, key=lambda failure: failure[:2])
        raise _no_number(grid, index, columns[place], mark, is_stated=bool(decimal))
    if len(readings) > 1:
        readings = list(filter(fits, readings)) or readings[:1]
    if len(readings) > 1 and len(differ := np.argwhere((readings[0] != readings[1]).T)):
        index, place = differ[0]
        point, comma = (text_of(values[place, index]) for values in readings)
        problem = (
            f"{quoted(columns[place].text(index))} is {point} if the decimal mark is a point and {comma} if it is a "
            "comma, and no other cell settles which; give --decimal point or --decimal comma."
        )
        raise grid.error(problem, index, columns[place])
    if len(currencies := [sign for sign in _CURRENCIES if any(has_sign(each, sign) for each in columns)]) > 1:
        raise grid.error(f"the amounts are in {' and '.join(currencies)}; convert them to one currency.")
    for column, values in zip(columns, readings[0], strict=True):
        if has_sign(column, "%"):
            is_bare = pc.invert(pc.match_substring(column.cells, "%"))
            for index in (index for index in where(is_bare) if values[index] and values[index] != 1):
                problem = f"{quoted(column.text(index))} has no %, unlike others in its column; write them one way."
                raise grid.error(problem, index, column)
    return readings[0]


def _no_number(grid: Grid, index: int, column: Column, mark: str, is_stated: bool) -> InputError:
    text = column.text(index)
    if text.casefold() in MISSING:
        found = f"the value is missing ({quoted(text)})" if text else "the cell is empty"
        remedy = "fill it in, or give --blank zero to read such cells as 0, or --blank skip to leave their rows out"
        return grid.error(f"{found}; {remedy}.", index, column)
    if is_number(text) and not re.match(_PATTERNS[mark], text):
        rule = f"{'--decimal says that' if is_stated else 'in the cells before it'} the decimal mark is {mark!r}"
        return grid.error(f"{quoted(text)} does not fit, because {rule}; write every number one way.", index, column)
    hint = " If this row is the header, give --header with its number." if index == 0 and grid.is_document else ""
    return grid.error(f"{quoted(text)} is not a finite number; correct it, or delete the row.{hint}", index, column)


def read_rewards(grid: Grid, columns: Sequence[Column], options: ReadOptions) -> Floats:
    """Columns × rows, in the user's units. One stray value does not choose the decimal mark, but most values do."""
    for column in columns:
        _spell_out_initials(column)
    return read_numbers(
        grid,
        columns,
        options.decimal,
        lambda read: options.in_range(np.median(read, keepdims=True) if options.range else read),
    )


def _spell_out_initials(column: Column) -> None:
    """Make numbers of t and f, or Y and N. They count only as rewards, since single letters also name arms."""
    if not column.is_text or column.text(0).casefold() not in ("t", "f", "y", "n", "0"):
        return
    letters = {text.casefold() for text in column.texts()} & set("tfyn")
    for true, false in (pair for pair in (("t", "f"), ("y", "n")) if letters and letters <= set(pair)):
        lower = pc.ascii_lower(column.cells)
        column.cells = pc.if_else(pc.equal(lower, true), "1", pc.if_else(pc.equal(lower, false), "0", column.cells))


def to_unit_range(values: Floats, grid: Grid, columns: Sequence[Column], options: ReadOptions) -> Floats:
    """The rewards mapped from their range to [0, 1], in place."""
    low, high = options.scale
    if not options.in_range(values):
        index, place = np.argwhere(((values < low) | (values > high)).T)[0]
        found = f"The data run from {spelled(float(values.min()))} to {spelled(float(values.max()))}"
        problem = f"[0, 1]. {found}; give --range LOW,HIGH with the least and the greatest reward that is possible."
        if options.range:
            problem = f"--range {spelled(low)},{spelled(high)}. {found}; widen the range."
        raise grid.error(f"{quoted(columns[place].text(index))} lies outside {problem}", index, columns[place])
    for column in columns:
        if high >= 100 and has_sign(column, "%") and values.max() <= high / 100:
            problem = "percentages are read as shares (50% is 0.5), but --range is in percent; divide it by 100."
            raise grid.error(problem, column=column)
        hint = "the name" if is_a(PERCENT, column.name) else grid.percent_hint
        if hint and not options.range and not has_sign(column, "%"):
            problem = f"{hint} says percent, but no cell does; give --range 0,100, or --range 0,1 if they are shares."
            raise grid.error(problem, column=column)
    if (low, high) != (0, 1):
        values -= low
        values /= high - low
    return values
