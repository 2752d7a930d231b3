"""The choice of the default arm: by option, by name, or by a column that marks it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from ...bounds.errors import InputError, unknown_name
from ...bounds.wording import listed
from .grid import Column, Grid, quoted
from .labels import encoded, is_missing
from .numerals import is_number
from .vocabulary import (
    A_TREATMENT,
    DEFAULT,
    DERIVED,
    LEFT_OVER,
    LIKELY_DEFAULT,
    NAMES_A_BASELINE,
    NO_TREATMENT,
    PERHAPS_DEFAULT,
    SPEAKS_OF_A_DEFAULT,
    TREATED,
    TRUTH,
    USUAL_PRACTICE,
    VARIANT,
    are_neighbours,
    is_a,
    key,
    negates,
)

_MOST_NAMES = 100
_NEGATION = re.compile(r"\b(?:not|non|anti|beats?|vs)\b")
_FIGURE, _WORDS_OR_NONE = re.compile(r"\W*?(\d+(?:[.,]\d+)?) ?[%x×]?"), re.compile(r"[^\W\d]{3}|^\D*$")
_TAG = re.compile(r".+[(\[]([^\W\d]\D*)[)\]]")
_FLAGS = TRUTH | {"t": "1", "y": "1", "x": "1", "1.0": "1", "f": "0", "n": "0", "0.0": "0"}


def default_among(
    names: list[str], wanted: str | None, marked: dict[str, Column], hints: list[str], first: str
) -> tuple[int, str]:
    """The default's place, and why it was taken."""
    if wanted is None:
        usual = [place for place, name in enumerate(names) if DEFAULT.fullmatch(name) or name in marked]
        usual = usual or [place for place, name in enumerate(names) if is_a(LIKELY_DEFAULT, name)]
        untreated = [place for place, name in enumerate(names) if is_a(NO_TREATMENT, name)]
        # Beside A and B, None may as well stand for users who got no arm.
        usual = usual or ([] if any(starmap(are_neighbours, pairwise(names))) else untreated)
        # A weaker word, or one within a longer name, is only a hint, which competes with the first place.
        hinted = [
            place for place, name in enumerate(names) if is_a(PERHAPS_DEFAULT, name) or is_a(USUAL_PRACTICE, name)
        ]
        hinted += untreated + _tagged_alone(names) + _misspelt_defaults(names)
        if len(names) == 2:
            hinted += [place for place in (0, 1) if negates(names[place], names[1 - place])]
        is_first_treated = len(names) == 2 and is_a(A_TREATMENT, names[0]) and not is_a(VARIANT, names[1])
        is_first_left_over = is_a(LEFT_OVER, names[0]) or (names[0].startswith("-") and bool({"0", "0%"} & set(names)))
        if is_first_treated or is_first_left_over or (0 in hinted and _NEGATION.search(key(names[0]))):
            hinted += range(len(names))
        is_named = bool(usual)
        if hinted and not usual:
            usual = sorted({0, *hinted})
        if len(usual) > 1:
            candidates = listed([quoted(names[place]) for place in usual])
            raise InputError(f"Each of {candidates} may be the default arm; choose one with --default-arm NAME.")
        if hints and not usual:
            raise InputError(
                f"The data's {hints[0]} may say which arm is the default; choose it with --default-arm NAME."
            )
        place = usual[0] if usual else 0
        why = f"by {marked[names[place]]}" if names[place] in marked else "by its name" if is_named else first
        return place, f", {why}; --default-arm chooses another"
    alike = [place for place, each in enumerate(names) if each.casefold() in (wanted.casefold(), f"arm {wanted}")]
    if wanted not in names and len(alike) != 1:
        raise unknown_name("arm", wanted, names)
    return names.index(wanted) if wanted in names else alike[0], ""


def refuse_other_baseline(grid: Grid, names: list[str], default: int) -> None:
    """The data may name the arm that the others are compared with."""
    arms = {key(name): name for name in names[:_MOST_NAMES]}
    for text in (text for text in _descriptions(grid) if text not in names):
        found = NAMES_A_BASELINE.fullmatch(key(text))
        named = arms.get(found[2]) if found else None
        # In "A vs B" either may be the default.
        is_a_pair = found and any(f" {found[1]}".endswith(f" {arm}") for arm in arms)
        if named and named != names[default] and not is_a_pair:
            raise InputError(
                f"The data's {quoted(text)} may make {quoted(named)} the default arm, in place of "
                f"{quoted(names[default])}; choose it with --default-arm NAME."
            )


def captions_of_one_arm(grid: Grid, names: list[str]) -> list[str]:
    """The places of those that single out an arm, as "Live version: B" does. A baseline has a question of its own."""
    patterns = [rf"(?<!\w){re.escape(name)}(?!\w)" for name in names[:_MOST_NAMES] if not is_number(name)]
    return [
        place
        for place, text in grid.captions.items()
        if text not in names
        and not NAMES_A_BASELINE.fullmatch(key(text))
        and sum(bool(re.search(each, text)) for each in patterns) == 1
    ]


def _descriptions(grid: Grid) -> Iterator[str]:
    """Each title and footnote, each column's name, and each constant column's name with its value."""
    by_row: dict[int, list[str]] = defaultdict(list)
    for text, row in grid.set_aside.items():
        by_row[row].append(text)
    header = max((row for row in by_row if row < grid.rows[0]), default=None) if grid.has_header else None
    yield from (" ".join(texts) for row, texts in by_row.items() if row != header)
    for column in grid.columns[:_MOST_NAMES]:
        yield column.name
        if len(filled := [label for label in set(column.texts()) if not is_missing(label)]) == 1:
            yield f"{column.name} {filled[0]}"


def note_marks_in_names(grid: Grid, arm: Column, names: list[str]) -> None:
    """As where the arms are the 0 and 1 of a column called treated, or the column's name explains them."""
    has_default = any(is_a(LIKELY_DEFAULT, name) or DEFAULT.fullmatch(name) for name in names)
    if not has_default and (marks := default_marks(arm, names)) is not None:
        _note_defaults(grid, arm, names, marks)
    if is_a(SPEAKS_OF_A_DEFAULT, arm.name):
        grid.default_hints.append(str(arm))


def may_mark_the_default(column: Column, names: list[str], first_row: int) -> bool:
    """Whether its cells would, if each arm had just one: true and false, words for a control, or one arm's name.

    Such words say nothing new in `first_row`, whose arm is the default in any case. Nor does a gap in a comparison.
    """
    labels = set(column.texts())
    filled = [label for label in labels if not is_missing(label)]
    if len(filled) == 1 and filled[0] in names and not is_number(filled[0]):
        return True
    are_flags = len(labels) == 2 and all(_FLAGS.get(each.casefold(), each) in ("0", "1", "") for each in labels)
    later = labels - {column.text(first_row)}
    has_words = any(is_a(role, label) for role in (PERHAPS_DEFAULT, USUAL_PRACTICE) for label in later)
    return are_flags or has_words or bool(later & _gaps(column, labels))


def _gaps(column: Column, labels: set[str]) -> set[str]:
    """What stands out among comparisons as the baseline's would: no plain figure, or that of no change."""
    figures = {label: float(found[1].replace(",", ".")) for label in labels if (found := _FIGURE.fullmatch(label))}
    if len(figures) < len(labels):
        gaps = set(filter(_WORDS_OR_NONE.search, labels))
        return gaps if len(gaps) < len(labels) and all(map(_FIGURE.match, labels - gaps)) else set()
    is_a_lift = any(is_a(DERIVED, word) for word in key(column.name).split())
    is_a_lift |= any(label[0] in "+-−" or label[-1] == "%" for label in labels)
    # Whole numbers may as well be ids or ranks.
    are_whole = not (is_a_lift or any(figure % 1 for figure in figures.values()))
    neutral = (100,) if are_whole else (0,) if "%" in "".join(labels) else (0, 1, 100)
    return {label for label, figure in figures.items() if figure in neutral}


def _misspelt_defaults(names: list[str]) -> list[int]:
    words = "control", "default", "baseline", "original"
    return [place for place, name in enumerate(names[:_MOST_NAMES]) if get_close_matches(key(name), words, 1, 0.85)]


def _tagged_alone(names: list[str]) -> list[int]:
    """The one name with words in brackets, which may say in any language that it is the default."""
    tags = {place: found[1] for place, name in enumerate(names) if (found := _TAG.fullmatch(name))}
    return [place for place, tag in tags.items() if len(tags) == 1 and not is_a(VARIANT, tag)]


def note_marks(grid: Grid, column: Column, names: list[str], arms: NDArray[np.int32]) -> bool:
    """Whether the column marks all rows of some arms as the default's, and no others. If so, they are noted."""
    if default_marks(column, column.texts()) is None:
        return False
    labels, places = encoded(column)
    if (marks := default_marks(column, labels)) is None:
        return False
    shares = np.bincount(arms, marks[places]) / np.bincount(arms)
    if is_by_arm := bool(np.isin(shares, (0, 1)).all() and shares.any()):
        _note_defaults(grid, column, names, shares == 1)
    return is_by_arm


def default_marks(column: Column, labels: Sequence[str]) -> NDArray[np.bool_] | None:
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
