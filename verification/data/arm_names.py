"""What the arms' names say together: their order, and which one is not of a kind with the rest."""

import re
from collections.abc import Sequence
from decimal import Decimal
from string import digits

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...bounds.instance.values import Floats
from .derived import is_declared
from .grid import HEAD_ROWS, Column, Grid, quoted
from .numerals import first_values, is_number
from .options import ReadOptions
from .vocabulary import INCUMBENT, NO_TREATMENT, ONE_OF_A_SERIES, USUAL_PRACTICE, VARIANT, is_a, key

_PLACE_IN_A_SERIES = re.compile(r"\d++(?![.,]\d)|(?<![A-ZА-Я])[A-ZА-Я](?![A-Za-zА-я'’])|(?<![^\W_])[a-z](?![^\W_])")
"""A number or a lone letter, as in Variation #2 and B - green."""
_SAME_SHARE, _UNASSIGNED = 0.1, re.compile(r"-1|-9+")


def order_by_name(names: list[str]) -> list[int]:
    """Numbers by their size, and other names as people sort them."""
    places = sorted(range(len(names)), key=lambda place: _natural_order(names[place]))
    values = first_values(Column(0, "", pa.chunked_array([names]))) if len(names) <= HEAD_ROWS else None
    return places if values is None else sorted(places, key=values.tolist().__getitem__)


def _natural_order(name: str) -> list[tuple[Decimal, str]]:
    """A sort key that puts arm 2 before arm 10, v1.9 before v1.10, and eps 0.25 before eps 0.5."""
    parts = re.split(r"((?<![v.0-9])0\.[0-9]+(?![.0-9])|[0-9]+)", name.casefold())
    return [(Decimal(part if place % 2 else 0), part) for place, part in enumerate(parts)]


def unlike_the_variants(names: Sequence[str], options: ReadOptions) -> list[int]:
    """The places of the few names in other words, where the rest keep to one scheme, such as control, B and C.

    No list holds every name for what is no arm, so the words here name only what is one.
    """
    schemes = list(map(_scheme, names))
    rest = [place for place, name in enumerate(names) if not (schemes[place] or is_a(INCUMBENT, name))]
    has_a_default = any(is_a(INCUMBENT, name) for name in names)
    others = [
        place
        for place in rest
        if names[place]
        and not is_declared(names[place], options)
        and (has_a_default or not _may_be_the_default(names[place]))
    ]
    return others if len(set(filter(None, schemes))) == 1 and 2 * len(rest) < len(names) else []


def _may_be_the_default(name: str) -> bool:
    """Such a name has a question of its own."""
    return is_a(NO_TREATMENT, name) or is_a(USUAL_PRACTICE, name)


def _scheme(name: str) -> str | None:
    """What a variant's name has in common with its fellows'."""
    words = key(name).split()
    if is_number(name):
        return None if _UNASSIGNED.fullmatch(name) else "numbers"
    if re.fullmatch(r"\w[\w +&]*", name) and all(map(ONE_OF_A_SERIES.fullmatch, words)):
        return "letters"
    return words[0].rstrip(digits) if is_a(VARIANT, name) else None


def refuse_other_than_arms(
    grid: Grid, names: list[str], arms: NDArray[np.int32], trials: Floats, options: ReadOptions
) -> None:
    """An export has rows for targets, and for users in no arm. They are small, or last and of their own size."""
    places = unlike_the_variants(names, options) if grid.may_be_an_export and not options.rows else []
    for place in places:
        shares = trials[place] / np.delete(trials, places)
        is_last = len(arms) == len(names) and place >= len(names) - len(places)
        if (is_last and (abs(shares - 1) > _SAME_SHARE).all()) or (trials[place] > 1 and shares.max() < 0.5):
            problem = f"{quoted(names[place])} is named unlike the other arms; if it is no arm, delete its rows."
            raise grid.ask_about_rows(problem, int((arms == place).argmax()))


def note_unsorted_series(grid: Grid, names: list[str]) -> None:
    """Rows such as B, A may have been sorted by their results, so the first need not be the default."""
    found = [each for each in map(_PLACE_IN_A_SERIES.search, names) if each]
    is_a_series = len(found) == len(names) and len({each.string[: each.start()] for each in found}) == 1
    if grid.may_be_an_export and is_a_series and (first := order_by_name([each[0] for each in found])[0]):
        grid.default_hints.append(f"order, in which {quoted(names[0])} comes before {quoted(names[first])},")
