"""Rows and columns that are worked out from the arms: totals, averages and differences.

One is left out where its numbers and its label both say so, and asked about where only one of them does.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...bounds.errors import InputError
from ...bounds.instance.values import Floats
from .grid import HEAD_ROWS, Column, Grid, quoted, text_of
from .labels import encoded, is_missing
from .numerals import first_values
from .options import ReadOptions
from .vocabulary import DERIVED, INCUMBENT, ONE_OF_A_SERIES, RATE, SUMMARY, TOTAL, are_neighbours, is_a, key

_MOST_COMPARED = 50
"""Among more arms, sums agree by chance."""
_MANY = 8
"""Of pulls or rounds: enough to rule out chance."""
_NEAR = 0.1
"""How far a total of distinct users may lie from the sum of its parts."""
_UNEVEN = 1.25
_MOST_SUBTOTALS, _LAST_ROWS = 3, 10_000
_ARM_MARK = "(arm)"


def may_mark_a_total(label: str) -> bool:
    return is_a(SUMMARY, label) or is_missing(label)


def is_declared(label: str, options: ReadOptions) -> bool:
    """Whether the user has said that this is an arm."""
    return label.endswith(_ARM_MARK) or (bool(label) and label.casefold() == (options.default_arm or "").casefold())


def _named_in(label: str, names: Sequence[str]) -> list[int]:
    """The places of the other names that the label contains, as `B - A` does. `A v2` hides `A`."""
    rest, found = f" {key(label)} ", []
    for place in sorted(range(len(names)), key=lambda place: -len(names[place])):
        if key(label) != (name := key(names[place])) and name and f" {name} " in rest:
            rest = rest.replace(f" {name} ", " | ")
            found.append(place)
    return found


def _doubt(label: str, finding: str) -> str:
    remedy = f"write its name as {quoted(f'{label} {_ARM_MARK}')}" if label else "name it"
    return (
        f"{quoted(label) if label else 'this row'} {finding}, so it may be worked out from the arms. "
        f"If so, delete it; if it is an arm, {remedy}."
    )


def without_rollups(grid: Grid, labels: list[Column], counts: Floats) -> Floats:
    """Counts without the subtotals of ROLLUP or a pivot table, which have NULL or All for what they add up."""
    codes, marks = np.zeros((2, len(labels), len(grid.rows)), np.int32)
    for place, column in enumerate(labels):
        names, codes[place] = encoded(column)
        is_mark = np.array(list(map(may_mark_a_total, names)))
        marks[place] = is_mark[codes[place]] & ~is_mark.all()
    is_detail, is_total = ~marks.any(axis=0), np.zeros(len(grid.rows), bool)
    for added in np.unique(marks[:, ~is_detail], axis=1).T if len(labels) > 1 else ():
        groups = np.unique(codes * (1 - added[:, None]), axis=1, return_inverse=True)[1].ravel()
        rows = (added == marks.T).all(axis=1)
        sums = np.array([np.bincount(groups, each * is_detail) for each in counts])
        is_total |= rows & (sums[:, groups[rows]] == counts[:, rows]).all()
    grid.drop(np.flatnonzero(is_total), "totals")
    return counts[:, ~is_total]


def without_derived_counts(grid: Grid, arm: Column | None, counts: Floats, options: ReadOptions) -> Floats:
    """Counts without the rows that are surely worked out from the arms. Rows with one label are judged together."""
    while True:
        names, arms = (
            encoded(arm) if arm else ([f"arm {at}" for at in range(len(grid.rows))], np.arange(len(grid.rows)))
        )
        sums, sizes = np.array([np.bincount(arms, each) for each in counts], float), np.bincount(arms)
        places = range(len(names)) if len(names) <= _MOST_COMPARED else (0, len(names) - 1)
        # Several rows with no label may be merged cells.
        judged = [at for at in places if not (is_declared(names[at], options) or (sizes[at] > 1 and not names[at]))]
        findings = [
            (at, *found) for at in judged if len(names) > 2 and (found := _judge_counts(at, names, sums, sizes))
        ]
        if not findings:
            return counts
        place, finding, is_certain = max(findings, key=lambda each: (each[2], is_a(SUMMARY, names[each[0]])))
        if not is_certain:
            raise grid.error(_doubt(names[place] if arm else "", finding), int((arms == place).argmax()))
        grid.drop(np.flatnonzero(arms == place), f"{quoted(names[place])} {finding}" if names[place] else "totals")
        counts = counts[:, arms != place]


def _judge_counts(place: int, names: list[str], counts: Floats, sizes: NDArray[np.intp]) -> tuple[str, bool] | None:
    """What suggests that the row is no arm, and whether that is certain."""
    label, own, others = names[place], counts[:, place], np.delete(counts, place, axis=1)
    named, is_last = _named_in(label, names), place == len(names) - 1
    is_at_an_end, is_summary = is_last or not place, may_mark_a_total(label)
    is_incumbent = is_a(INCUMBENT, label) and not is_summary and len(named) < 2
    is_in_series = is_a(ONE_OF_A_SERIES, label) and any(are_neighbours(label, name) for name in names)
    for what, parts in _groups(place, names, named):
        total, says_so = counts[:, parts].sum(axis=1), is_summary or set(parts) == set(named)
        # The big arm of a 50/25/25 split is at times the exact sum of the others.
        if len(parts) == len(names) - 1 and (is_incumbent or (is_in_series and not is_last)):
            continue
        if (own == total).all() and (says_so or own[1]):
            # Two arms of one size agree by chance.
            return f"is the sum of {what}", says_so and bool(sizes[parts].sum() > 1)
    if is_incumbent or is_in_series:
        return None
    if len(names) <= _MOST_COMPARED:
        pair = counts[:, named] if len(named) == 2 else others
        first, second = np.triu_indices(pair.shape[1], 1)
        is_gap = (abs(pair[:, first] - pair[:, second]) == abs(own)[:, None]).all(axis=0)
        # The arms of a 50/25/25 split can differ by one another, but none of them is small.
        is_small = 2 * own[0] < np.minimum(pair[0, first], pair[0, second])
        says_so = len(named) == 2 or is_a(DERIVED, label)
        if (is_gap & (says_so or is_small & is_last & bool(own[1]))).any():
            return "is the difference of two other rows", says_so
    if is_missing(label):
        return None
    if (len(named) == 2 or any(is_a(DERIVED, word) for word in key(label).split())) and 4 * own[0] < others[0].min():
        return "is named like a comparison, and is far smaller than the other rows", False
    for what, parts in _groups(place, names, named):
        total = counts[:, parts].sum(axis=1)
        if len(parts) > 1 and (is_summary or set(parts) == set(named)) and (abs(own - total) <= _NEAR * total).all():
            return f"is near the sum of {what}, but not the sum", False
    total = others.sum(axis=1)
    # A total may count users once who are in several rows, or count those who are in none.
    if is_at_an_end and (
        (own >= others.max(axis=1)).all() and own[0] > 0.75 * total[0]
        if is_summary
        else _counts_users_once(own, others)
    ):
        return "is about as large as the others together", False
    # Arms of one size may have the mean's successes by chance.
    if is_at_an_end and (abs(own - others.mean(axis=1)) < 1).all() and (is_summary or np.ptp(others[0]) > _MANY):
        return "is the average of the others", False
    if is_last and (own == len(names) - 1).all():
        return "holds the number of the other rows", False
    if (is_at_an_end and is_a(TOTAL, label)) or (is_last and is_a(DERIVED, label)):
        return "is not the sum of the other rows, but is named like a summary", False
    return None


def _groups(place: int, names: list[str], named: list[int]) -> Iterator[tuple[str, list[int]]]:
    """The sets of rows that one may add up, each with its description."""
    others = [at for at in range(len(names)) if at != place]
    if len(named) > 1 or (named and is_a(SUMMARY, names[place])):
        yield "the rows that it names", named
    yield "the others", others
    if len(names) > _MOST_COMPARED:
        return
    plain = [at for at in others if not may_mark_a_total(names[at])]
    for parts in plain, [at for at in plain if not is_a(INCUMBENT, names[at])]:
        if len(parts) > 1 and may_mark_a_total(names[place]):
            yield f"{len(parts)} other rows", parts
    for side, beside in ("above", others[:place][::-1]), ("below", others[place:]):
        for count in range(2, len(beside) + 1):
            yield f"the {count} rows {side} it", beside[:count]


def _counts_users_once(own: Floats, others: Floats) -> bool:
    """Whether the row falls a little short of their total, in a way that the big arm of an even split seldom does."""
    total = others.sum(axis=1)
    trials, successes = total - own
    if not (0 <= successes <= trials <= _NEAR * total[0] and own[1] > 0):
        return False
    has_the_pooled_rate = abs(successes - trials * total[1] / total[0]) < np.sqrt(2 * total[1]) / 8
    is_uneven = others[0].max() > _UNEVEN * others[0].min()
    return bool(has_the_pooled_rate or is_uneven or trials > 3 * np.sqrt(2 * total[0]))


def drop_last_totals(grid: Grid, arm: Column, most: int = HEAD_ROWS) -> None:
    """Drop the last rows of totals, which may have no numbers. An arm called All is not only in the last row."""
    for _ in range(min(most, len(grid.rows) - 1)):
        label = arm.text(last := len(grid.rows) - 1)
        if not is_a(TOTAL, label or grid.row(last)[0]) or (label and pc.sum(pc.equal(arm.cells, label)).as_py() > 1):
            return
        grid.drop([last], "totals")


def derived_pulls(
    grid: Grid, names: list[str], arms: NDArray[np.int32], rewards: Floats, options: ReadOptions
) -> NDArray[np.intp]:
    """A log's subtotals and footers, which have a row or so where the arms have many."""
    sizes = np.bincount(arms)
    is_rare = sizes == 1
    for place in np.flatnonzero(~is_rare & (sizes <= len(names)) & (sizes < sizes.max())):
        is_rare[place] = is_a(SUMMARY, names[place])
    if is_rare.all() or not is_rare.any():
        return np.zeros(0, np.intp)
    is_pull, is_derived = ~is_rare[arms], np.zeros(len(arms), bool)
    pulls, footer = rewards[is_pull], len(arms) - int(is_pull[::-1].argmax())
    if len(arms) - footer > _MOST_COMPARED:
        footer = len(arms)  # A long tail of rare arms is no footer.
    common = np.flatnonzero(~is_rare)[:_MOST_COMPARED]
    common_names, sums = [names[place] for place in common], np.bincount(arms, rewards)[common]
    by_arm = np.array([sums, sums / sizes[common], sizes[common]])
    overall = [pulls.sum(), pulls.mean(), len(pulls), by_arm[1].mean()]
    is_binary, are_few = bool(np.isin(pulls, (0, 1)).all()), len(names) <= _MOST_COMPARED
    questions = []
    for index in np.flatnonzero(~is_pull):
        label, reward = names[arms[index]], float(rewards[index])
        is_summary = is_a(SUMMARY, label)
        if is_declared(label, options) or not (are_few or is_summary or index >= footer):
            continue
        named = _named_in(label, common_names)
        says_so, is_plain = is_summary or bool(named), is_a(ONE_OF_A_SERIES, label) or is_a(INCUMBENT, label)
        # A subtotal that names no arm stands below its arm, or in the footer.
        above = ((common == arms[index - 1]) & bool(index) | (index >= footer)) & is_summary
        figures = by_arm[:, named].ravel() if named else np.append(overall, by_arm[:, above])
        fits, is_unusual = _rounds_to(figures, reward), not (pulls == reward).any()
        is_odd = is_binary and reward not in (0, 1)
        if fits and ((is_summary and named) or ((says_so or is_a(RATE, label)) and is_odd)):
            is_derived[index] = True
        elif sizes[arms[index]] > 1:
            questions += [(index, "has few rows, and is named like a summary")] * (is_odd or (fits and is_unusual))
        elif is_odd and not (is_plain and not fits and not says_so):
            questions.append((index, "has one row, and pays neither 0 nor 1 as the other arms do"))
        elif fits and is_unusual and (says_so or (not is_plain and (index >= footer or not index))):
            questions.append((index, "has one row, which holds a sum or a mean of other rows"))
        elif is_a(TOTAL, label) or (is_summary and (named or index >= footer)):
            questions.append((index, "has one row, and is named like a summary"))
        elif index >= footer and not is_plain and is_pull[1:footer].all() and sizes[common].min() >= _MANY:
            questions.append((index, "has one row, below arms that have many"))
    for index, finding in questions[:1]:
        raise grid.error(_doubt(names[arms[index]], finding), int(index))
    return np.flatnonzero(is_derived)


def refuse_subtotals_of_arms(grid: Grid, arms: NDArray[np.int32], rewards: Floats) -> None:
    """A log's subtotal may bear its arm's name. Each arm then ends in one, or in a few of different kinds."""
    count = int(arms.max()) + 1
    if count > _MOST_COMPARED:
        return
    sums, sizes = np.bincount(arms, rewards).astype(float), np.bincount(arms)
    rest, candidates = np.arange(len(arms)), list[NDArray[np.intp]]()
    has_every_arm = np.bincount(arms[-_LAST_ROWS:], minlength=count).min() >= _MOST_SUBTOTALS
    searched = slice(-_LAST_ROWS if has_every_arm else 0, None)
    # With no column to label them, three rewards such as 1, 2 and 3 show nothing.
    while len(candidates) < _MOST_SUBTOTALS and sizes.min() >= (3 if len(grid.columns) > 2 else 4):
        np.maximum.at(lasts := np.zeros(count, np.intp), arms[searched], rest[searched])
        candidates.append(lasts)
        rest[lasts], sums, sizes = -1, sums - rewards[lasts], sizes - 1
        for rows, (what, figures) in product(candidates, {"sum": sums, "mean": sums / sizes, "number": sizes}.items()):
            fits = all(map(_rounds_to, figures[:, None], rewards[rows].tolist()))
            # Rewards that pulls have too are such figures by chance.
            if fits and not np.isin(rewards[rows], np.append(rewards[rest >= 0], (0, 1))).all():
                problem = f"the reward is the {what} of its arm's other rows; delete each arm's subtotal."
                raise grid.ask_about_rows(problem, int(rows.min()))


def refuse_pooled_arm(source: str, names: Sequence[str], samples: Sequence[Floats], options: ReadOptions) -> None:
    """Refuse a log's arm that repeats all the other arms' pulls."""
    sizes = np.array(list(map(len, samples)))
    for place in np.flatnonzero(2 * sizes == sizes.sum()).tolist() if len(names) > 2 else ():
        name, others = names[place], np.concatenate([*samples[:place], *samples[place + 1 :]])
        is_plain = is_declared(name, options) or is_a(INCUMBENT, name) or is_a(ONE_OF_A_SERIES, name)
        if (
            not is_plain
            and (is_a(SUMMARY, name) or len(others) >= 2 * _MANY)
            and np.array_equal(np.sort(samples[place]), np.sort(others))
        ):
            raise InputError(f"{source}: {_doubt(name, 'has just the rewards of the other arms together')}")


def _rounds_to(figures: Floats, written: float) -> bool:
    decimals = len(text_of(written).partition(".")[2])
    return bool((abs(figures - written) <= (0.5 * 10.0**-decimals if decimals else 0) + 1e-9 * abs(written)).any())


def without_derived_columns(grid: Grid, columns: list[Column], options: ReadOptions) -> list[Column]:
    """A table's arms without the columns that surely add up, average or compare the others."""
    names = [column.name for column in columns]
    suspects = [column for column in columns if column.name]
    if len(columns) > _MOST_COMPARED:
        ends = columns[0], columns[-1]
        suspects = [
            each for each in suspects if is_a(SUMMARY if each in ends else TOTAL, each.name) or is_a(DERIVED, each.name)
        ]
    values = {column: first_values(column) for column in columns} if suspects else {}
    arms = [column for column in columns if not is_a(TOTAL, column.name)]
    sizes = {column: 0 if each is None else abs(each).sum() for column, each in values.items()}
    # A sum makes each of its parts a difference, so those whose names tell go first, and then the largest.
    suspects.sort(key=lambda each: (not (is_a(SUMMARY, each.name) or _named_in(each.name, names)), -sizes[each]))
    for column in suspects:
        name, others = column.name, [each for each in arms if each is not column and values[each] is not None]
        named = [others[place] for place in _named_in(name, [each.name for each in others])]
        says_so = is_a(SUMMARY, name) or len(named) > 1
        is_plain = not (says_so or is_a(DERIVED, name)) and (is_a(ONE_OF_A_SERIES, name) or is_a(INCUMBENT, name))
        if is_declared(name, options) or is_plain:
            arms = [each for each in columns if each in arms or each is column]
            continue
        parts = np.array([values[each] for each in (named if len(named) > 1 else others)])
        fits = (own := values[column]) is not None and len(parts) > 1 and _summarises(own, parts, is_a(TOTAL, name))
        if fits and says_so:
            arms = [each for each in arms if each is not column]
        elif fits or (is_a(TOTAL, name) and any(column.texts())) or (is_a(DERIVED, name) and len(arms) > 2):
            problem = f"{column} may be an arm or be worked out from the others, or describe the round"
            raise grid.ask_for_columns(problem, "ARM,ARM,…")
    return arms


def _summarises(own: Floats, parts: Floats, is_expected: bool) -> bool:
    """Whether a column is the others' sum, mean, difference or ratio. Unless expected, chance must be ruled out."""
    summaries = [parts.sum(axis=0), parts.mean(axis=0)]
    if is_expected:
        return any(np.allclose(own, summary, 1e-3, 1e-3) for summary in summaries)
    rounding = np.ptp(own) / 100
    if ((abs(parts - own) > rounding).sum(axis=1) < _MANY // 2).any() or not rounding or len(own) < _MANY:
        return False
    summaries.append(np.ptp(parts, axis=0))
    for first, second in permutations(parts if len(parts) <= _MANY else parts[[0, -1]], 2):
        summaries += [first - second, *((first / second, first / second - 1) if second.all() else ())]
    # With rewards of 0 and 1, a good arm is often the greatest of the others.
    summaries += [parts.max(axis=0), parts.min(axis=0)] if len(set(own)) > 2 else []
    return any(np.allclose(own, summary, 0, rounding) for summary in summaries)
