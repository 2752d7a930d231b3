"""Cells that label the data: arms' names, and the columns that number, date or annotate the rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from string import ascii_uppercase

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.errors import InputError
from ...bounds.instance.values import MOST_ARMS
from .grid import Cells, Column, Grid, quoted, text_of
from .numerals import first_values, holds_numbers, is_number
from .options import ReadOptions
from .vocabulary import (
    ARM,
    DATE,
    IN_FULL,
    INCUMBENT,
    INDEX,
    LIKELY_DEFAULT,
    MISSING,
    PERHAPS_INDEX,
    PLACEHOLDER,
    PROPENSITY,
    RATE,
    REMARKS,
    SUBJECT_ID,
    is_a,
    key,
    tidy,
)

_FEWEST_COUNTED, _TOO_LONG_FOR_CHANCE = 5, 8
_CODE = re.compile(r"[^\W\d].*\d|\d.*[^\W\d]")
_SEPARATORS = re.compile(r"""[\s_'"`;:!?*\u0300-\u036f]|(?<!\d)[.,](?!\d)|[.,]0*$|(?<=[^\W\d])[-.](?=\w)|^0+(?=\d)""")
"""What two spellings of one name differ in. A sign or a decimal mark makes another name, as in A+ and 1.5."""


def counts_rows(column: Column) -> bool:
    """Whether the column holds consecutive whole numbers."""
    values = first_values(column)
    return values is not None and len(values) > 1 and values[0] % 1 == 0 and bool((np.diff(values) == 1).all())


def counts_in_any_order(column: Column) -> bool:
    """Whether the column holds each of several consecutive numbers once, as a counter does however it is sorted."""
    values = first_values(column)
    return values is not None and len(values) >= _FEWEST_COUNTED and bool((np.diff(np.sort(values)) == 1).all())


def has_repeats(column: Column) -> bool:
    """Whether the column holds several values, and one of them twice."""
    return 1 < len(pc.unique(column.cells)) < len(column.cells)


def labels_rows(grid: Grid, column: Column) -> bool:
    """Whether the column surely numbers, dates or annotates the rows."""
    values, name = first_values(column), column.name
    if values is None:
        cells = [cell for cell in column.texts() if cell.casefold() not in MISSING]
        if 2 * sum(bool(DATE.fullmatch(cell)) for cell in cells) > len(cells) or is_a(REMARKS, name):
            return True
        has_text = bool(cells) and not any(map(is_number, cells))
        if name:
            return is_a(INDEX, name) or (is_a(PERHAPS_INDEX, name) and has_text)
        return has_text and len(set(cells)) == len(cells) and all(_CODE.search(cell) for cell in cells)
    is_whole, is_large, steps = bool((values % 1 == 0).all()), bool(values.max() > 1), np.diff(values)
    are_distinct, is_long = len(np.unique(values)) == len(values), len(values) >= _TOO_LONG_FOR_CHANCE
    if not name and grid.has_header and column is grid.columns[0]:
        # pandas leaves the header's first cell empty, whatever the index holds.
        return is_whole and (is_large or are_distinct)
    if name and is_a(INDEX, name):
        in_order = is_large and bool((steps >= 0).all() or (steps <= 0).all())
        return in_order or (
            is_whole and (are_distinct or ((is_large or key(name) != "id") and key(name).endswith("id")))
        )
    if is_a(PERHAPS_INDEX, name):
        return is_large and bool((steps > 0).all()) and (is_whole or is_long)
    return is_long and counts_rows(column)


def columns_for(role: re.Pattern[str], own_word: str, columns: Sequence[Column]) -> list[Column]:
    """The columns whose name fits the role. One with the role's own word beats the rest, and a name beats its id."""
    fitting = [column for column in columns if is_a(role, column.name)]
    names = {key(column.name) for column in fitting}
    fitting = [each for each in fitting if re.sub(" id$|$", " name", key(each.name), count=1) not in names]
    fitting = [each for each in fitting if not (key(each.name).endswith(" id") and key(each.name)[:-3] in names)]
    return [column for column in fitting if key(column.name) == own_word] or fitting


def possible_arms(columns: Sequence[Column]) -> list[Column]:
    """Those that may name the arms, where no column is called so. Beside text, numbers may only if they repeat."""
    possible = [
        column
        for column in columns
        if not any(is_a(role, column.name) for role in (PERHAPS_INDEX, SUBJECT_ID, RATE, PROPENSITY, REMARKS))
        and not DATE.fullmatch(column.text(0))
    ]
    if all(map(holds_numbers, possible)):
        return possible
    return [each for each in possible if not holds_numbers(each) or has_repeats(each)]


def name_arms(name: str, labels: Sequence[str]) -> bool:
    """Whether labels of a table's rows are an experiment's arms, and no rounds."""
    are_letters = len(labels) > 1 and list(labels) == list(ascii_uppercase[: len(labels)])
    return are_letters or is_a(ARM, name) or any(is_a(LIKELY_DEFAULT, label) for label in labels)


def check_names(source: str, names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{source}: {count} arms are named {quoted(name)}; give each arm its own name, once.")
        if re.search(r"[\x00-\x1f\x7f-\x9f]", name):
            raise InputError(f"{source}: the arm {quoted(name)} has a control character in its name; rename it.")


def is_missing(label: str) -> bool:
    """Whether the label stands for no value. An arm may be called None, or be a dash."""
    is_placeholder = bool(PLACEHOLDER.fullmatch(label)) and not is_a(INCUMBENT, label)
    return is_placeholder or label == "NA" or label.casefold() in MISSING - {"none", "na", "-"}


def encoded(column: Column) -> tuple[list[str], NDArray[np.int32]]:
    """The column's labels in the order that they first occur, and each row's place among them."""
    return _tidied(_dictionary_encoded(column))


def _dictionary_encoded(column: Column) -> Cells:
    return pc.dictionary_encode(column.cells, null_encoding="encode").unify_dictionaries()


def _tidied(cells: Cells) -> tuple[list[str], NDArray[np.int32]]:
    spelt = [tidy(text_of(name)) for name in cells.chunk(0).dictionary.to_pylist()]
    places = {name: place for place, name in enumerate(dict.fromkeys(spelt))}
    indices = np.concatenate([chunk.indices.to_numpy() for chunk in cells.chunks])
    if len(places) < len(spelt):
        indices = np.array([places[name] for name in spelt], np.int32)[indices]
    return list(places), indices


def read_arms(
    grid: Grid, column: Column, options: ReadOptions
) -> tuple[list[str], NDArray[np.int32], NDArray[np.intp]]:
    """The arms' names in the order that they first occur, each row's arm, and each arm's number of rows."""
    cells = _dictionary_encoded(column)
    if len(cells.chunk(0).dictionary) > MOST_ARMS:
        raise grid.error(f"it names over {MOST_ARMS:,} arms, which is the limit; check --columns.", column=column)
    names, arms = _tidied(cells)
    sizes = np.bincount(arms)
    check_names(grid.source, names)
    for name, problem in _doubtful_names(dict(zip(names, sizes.tolist(), strict=True))).items():
        raise grid.error(problem, int((arms == names.index(name)).argmax()), column)
    if options.header is None and grid.is_document and not grid.has_header and sizes.min() == 1:
        if sizes[0] == 1 and is_a(ARM, names[0]) and key(names[0]) != "treatment":
            raise grid.ask_for_header(f"{quoted(names[0])} may be an arm or the column's name")
        above = [text for text, row in grid.set_aside.items() if row == grid.rows[0] - 1]
        if len(above) == 1 and not above[0].startswith("# "):
            raise InputError(
                f"{grid.source}, row {grid.rows[0] - 1}: {quoted(above[0])} may be a title, or an arm whose numbers "
                "are missing; fill them in, or give --header none if it is a title."
            )
    return names, arms, sizes


def _doubtful_names(sizes: dict[str, int]) -> dict[str, str]:
    """The names that stand for a missing value or look like another's misspelling, each with its message."""
    problems: dict[str, str] = {}
    seen: dict[str, str] = {}
    common = {_stem(name): name for name in sorted(sizes, key=sizes.__getitem__)[-100:] if sizes[name] >= 20}
    for name, size in sizes.items():
        plain = _SEPARATORS.sub("", unicodedata.normalize("NFKD", name).casefold())
        other = seen.setdefault(IN_FULL.get(plain, plain) or name, name)
        if size <= 2 and common and (stem := _stem(name)) not in common:
            close = get_close_matches(stem, common, cutoff=0.85)
            other = next((common[each] for each in close if abs(len(each) - len(stem)) <= 1), other)
        if is_missing(name) or (name == "-" and "+" not in sizes):
            found = f"the arm is missing ({quoted(name)})" if name else "the cell is empty"
            problems[name] = f"{found}; name the arm, or delete the row."
        elif other != name:
            problems[name] = (
                f"{quoted(name)} and {quoted(other)} may be one arm; spell them alike, or more differently."
            )
    return problems


def _stem(name: str) -> str:
    """The name without the numbers and letters that tell variants apart."""
    return " ".join(re.findall(r"[^\W\d_]{3,}", key(name)))
