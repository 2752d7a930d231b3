"""Counts: each arm's trials and successes, in one row or in a row for each day or segment."""

import numpy as np

from ...bounds.errors import InputError
from ...bounds.instance.rewards import Data
from ...bounds.instance.values import Floats
from .arm_names import note_unsorted_series, refuse_other_than_arms
from .captions import refuse_counts_in_percent, refuse_other_meaning
from .derived import drop_last_totals, without_derived_counts, without_rollups
from .frames import refuse_data_as_names
from .grid import Column, Grid, quoted
from .labels import columns_for, counts_rows, has_repeats, possible_arms, read_arms
from .numerals import (
    first_values,
    has_currency,
    has_sign,
    holds_numbers,
    read_numbers,
    rounding_of,
    settle_blanks,
)
from .options import ReadOptions
from .repeats import added_up, with_outcomes_joined
from .unused import Roles, account_for_columns
from .vocabulary import (
    ARM,
    CONTEXT,
    INCUMBENT,
    INDEX,
    ONE_OF_A_SERIES,
    PERHAPS_FAILURES,
    PERHAPS_INDEX,
    RATE,
    REMARKS,
    REWARD,
    SCALED_COUNT,
    SUCCESSES,
    TOTAL,
    TRIALS,
    TRUTH,
    are_opposites,
    is_a,
    is_rate_of,
)

_SPELLING = "ARM,TRIALS,SUCCESSES"
_IF_FAILURES = "If there are failures in place of trials, name the two columns failures and successes."
_MAY_COUNT_FAILURES = "it may count the failures; name the two columns failures and successes, or this one trials."
_RATES_APART = 0.05


def read_counts(grid: Grid, options: ReadOptions) -> Data:
    _refuse_transposed(grid)
    _name_outcomes(grid, options)
    if [column.name for column in grid.columns[-2:]] == ["0", "1"]:
        raise grid.error(_MAY_COUNT_FAILURES, column=grid.columns[-2])
    named = grid.named(options.columns_as(_SPELLING))
    arm, columns = (named[0], named[1:]) if named else _find_columns(grid)
    refuse_data_as_names(grid, arm, columns)
    for column in columns:
        if is_a(RATE, column.name) or has_sign(column, "%"):
            raise grid.error(
                "it holds rates, not counts; give the trials and successes as whole numbers.", column=column
            )
        if has_currency(column):
            raise grid.error("it holds money, not counts; give each pull's amount, with --log.", column=column)
        if is_a(SCALED_COUNT, column.name):
            raise grid.error("its name gives a unit; multiply the counts out, and rename it.", column=column)
    refuse_counts_in_percent(grid, _SPELLING, options)
    if arm and not any(column.text(len(grid.rows) - 1).strip("0") for column in columns):
        drop_last_totals(grid, arm, most=1)
    settle_blanks(grid, columns, options.blank, arm)
    if are_opposites(columns[1].name, columns[0].name):
        columns.reverse()
    refuse_other_meaning(grid, columns, _SPELLING, options)
    has_failures = are_opposites(columns[0].name, columns[1].name)
    if not has_failures and _may_count_failures(*columns):
        raise grid.error(_MAY_COUNT_FAILURES, column=columns[0])
    # Trials are failures plus successes.
    to_trials = np.array([[1, has_failures], [0, 1]])
    counts = to_trials @ read_numbers(grid, columns, options.decimal, lambda read: not _faults(to_trials @ read).any())
    if arm and not has_failures:
        counts = with_outcomes_joined(grid, arm, columns, counts)
    strata = [column for column in grid.columns if column not in (arm, *columns) and _is_stratum(column)]
    if arm and has_repeats(arm):
        counts = without_rollups(grid, [arm, *strata], counts)
    counts = without_derived_counts(grid, arm, counts, options)
    for index, place in np.argwhere(_faults(counts).T)[:1]:
        trials, successes = (quoted(column.text(index)) for column in columns)
        problem = f"the trials are {trials}, but must be a whole number, 0 or more"
        if has_failures:
            problem = f"the failures and successes are {trials} and {successes}, but must be whole numbers, 0 or more"
        elif place:
            problem = f"the successes are {successes}, but must be a whole number from 0 to the trials, {trials}"
        raise grid.error(f"{problem}; correct them, or give --columns {_SPELLING}.", index, columns[place])
    if not options.columns and (index_and_rate := _contradicting_rate(grid, columns[1], counts)):
        index, rate = index_and_rate
        problem = (
            f"in row {grid.rows[index]}, {rate} is {quoted(rate.text(index))}, but the counts give "
            f"{counts[1, index] / counts[0, index]:.2%}, so one is mistyped or of other events. To trust the counts,"
        )
        raise grid.ask_for_columns(problem, _SPELLING)
    first = "failures" if has_failures else "trials"
    grid.notes.append(f"The {first} are {columns[0]}, and the successes are {columns[1]}.")
    grid.note_unused([arm, *columns])
    names = [f"arm {place}" for place in range(len(grid.rows))]
    if arm:
        names, arms, sizes = read_arms(grid, arm, options)
        if grid.repeats_header and sizes.min() == 1 and not options.columns:
            problem = (
                "the header occurs again, above other arms, so these may be two experiments; keep the rows of one."
            )
            raise grid.ask_for_columns(f"{problem} To compare them all,", _SPELLING)
        apart = grid.rows_apart(len(arms) - 2) if grid.has_header and sizes.max() == 1 and not options.columns else 0
        if apart and not any(is_a(role, names[-apart]) for role in (ONE_OF_A_SERIES, INCUMBENT)):
            problem = (
                f"{quoted(names[-apart])} stands apart, so it may be no arm; delete it, or the empty row above it."
            )
            raise grid.error(problem, len(arms) - apart)
        account_for_columns(grid, roles := Roles(arm, columns, names, arms), options)
        if sizes.max() > 1:
            counts = added_up(grid, roles, strata, counts, options)
    for place in np.flatnonzero(counts[0] == 0)[:1]:
        raise grid.error(f"the arm {quoted(names[place])} has no trials, but needs 1 or more; leave it out.")
    if arm:
        refuse_other_than_arms(grid, names, arms, counts[0], options)
        note_unsorted_series(grid, names)
    return Data(rates=counts[1] / counts[0], trials=[int(count) for count in counts[0]], arm_names=names)


def _refuse_transposed(grid: Grid) -> None:
    first = grid.columns[0]
    labels = [TRUTH.get(label.casefold(), label) for label in first.texts()]
    words = [label for label in labels if len(label) > 1]
    are_counts = all(any(is_a(role, word) for word in words) for role in (TRIALS, SUCCESSES))
    are_outcomes = is_a(REWARD, first.name) and sorted(labels) == ["0", "1"]
    if (are_counts or are_outcomes) and not is_a(ARM, first.name):
        problem = "it names what is counted, but counts have a row for each arm; transpose them. If it names the arms"
        raise grid.error(f"{problem}, call it arm.", column=first)


def _name_outcomes(grid: Grid, options: ReadOptions) -> None:
    """Take a crosstab's first row, which ends in 0,1 or False,True, for its header. No counts can be so."""
    first = grid.row(0)
    if not grid.is_document or grid.has_header or len(grid.rows) < 2:
        return
    outcomes = [TRUTH.get(cell.casefold(), cell) for cell in first[-2:]]
    if outcomes == ["1", "0"] and options.header is None:
        raise grid.ask_for_header("1 and 0 may be an arm's counts, or head a crosstab's successes and failures")
    if outcomes == ["0", "1"]:
        for column, name in zip(grid.columns, first, strict=True):
            column.name = name
        grid.drop([0])


def _may_count_failures(trials: Column, successes: Column) -> bool:
    is_a_crosstab = (trials.name, successes.name) == ("0", "1")
    return is_a_crosstab or (is_a(PERHAPS_FAILURES, trials.name) and not is_a(TRIALS, trials.name))


def _failures_beside(successes: Column, numeric: list[Column]) -> list[Column]:
    """The column of failures, unless another may count a third outcome, such as draws."""
    failures = [column for column in numeric if are_opposites(column.name, successes.name)]
    for column in set(numeric) - {successes, *failures}:
        if not (_is_summary(column) or _is_stratum(column) or is_a(REMARKS, column.name)):
            return []
    return failures


def _is_summary(column: Column) -> bool:
    is_percentage = has_sign(column, "%") and holds_numbers(column)
    return is_percentage or is_a(RATE, column.name) or is_a(TOTAL, column.name)


def _find_columns(grid: Grid) -> tuple[Column | None, list[Column]]:
    arms = columns_for(ARM, "arm", grid.columns)
    numeric = [column for column in grid.columns if column not in arms and (grid.has_header or holds_numbers(column))]
    trials, successes = columns_for(TRIALS, "trials", numeric), columns_for(SUCCESSES, "successes", numeric)
    if not grid.has_header:
        numeric = [column for column in numeric if not has_sign(column, "%")]
        if len(grid.columns) > 2 and numeric[:1] == grid.columns[:1] and counts_rows(numeric[0]):
            del numeric[0]
        trials, successes = numeric[:1], numeric[1:]
    elif not trials and len(successes) == 1:
        trials = _failures_beside(successes[0], numeric)
    others = [column for column in grid.columns if column not in (*trials, *successes)]
    # Before the trials, even a percentage may name the arms, as a discount does.
    others = [each for each in others if not (trials and each.position > trials[0].position and _is_summary(each))]
    if not arms and trials:
        arms = possible_arms(others)
        # Numbers after the trials may as well be another measurement.
        if any(holds_numbers(each) and each.position > trials[0].position for each in arms):
            arms = []
    if len(arms) > 1 or (others and not arms) or len(trials) != 1 or len(successes) != 1:
        problem = (
            "it is not clear which columns hold the arm, its trials and its successes, as counts and not rates, where "
            "more successes are better"
        )
        question = grid.ask_for_columns(problem, _SPELLING)
        raise question if trials else InputError(f"{question} {_IF_FAILURES}")
    return arms[0] if arms else None, [*trials, *successes]


def _faults(counts: Floats) -> Floats:
    trials, successes = counts
    return np.array([(trials % 1 != 0) | (trials < 0), (successes % 1 != 0) | (successes < 0) | (successes > trials)])


def _contradicting_rate(grid: Grid, successes: Column, counts: Floats) -> tuple[int, Column] | None:
    """A row and a column that is named as the successes' rate, but is not that, as a share or as a percentage."""
    for column in (each for each in grid.columns if is_rate_of(each.name, successes.name)):
        if (stated := first_values(column)) is None:
            continue
        trials, successes_in_rows = counts[:, : len(stated)]
        rates, rounding = successes_in_rows / np.maximum(1, trials), rounding_of(stated)
        misses = (~np.isclose(stated, scale * rates, _RATES_APART, 2 * rounding) & (trials > 0) for scale in (1, 100))
        if (fewest := min(misses, key=np.sum)).any():
            return int(fewest.argmax()), column
    return None


def _is_stratum(column: Column) -> bool:
    """Whether the column names each row's day or segment."""
    is_index = bool(column.name) and any(is_a(role, column.name) for role in (PERHAPS_INDEX, INDEX, CONTEXT))
    return is_index or not (holds_numbers(column) or is_a(REMARKS, column.name))
