"""A log: a row for each pull, with its arm, its reward and perhaps its propensity."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...bounds.errors import InputError
from ...bounds.instance.rewards import Data
from ...bounds.instance.values import Floats
from .arm_names import order_by_name, refuse_other_than_arms
from .captions import refuse_other_meaning
from .confounding import refuse_confounded_pulls
from .derived import derived_pulls, drop_last_totals
from .frames import grid_of, may_be_a_summary, refuse_data_as_names
from .grid import Column, Grid, quoted, text_of
from .labels import check_names, columns_for, counts_rows, has_repeats, labels_rows, possible_arms, read_arms
from .numerals import holds_numbers, is_number, read_rewards, settle_blanks, to_unit_range
from .options import ReadOptions
from .propensities import check_weights, may_be_the_propensity, propensity_column, read_propensities
from .pulls import refuse_other_than_pulls
from .running import are_running_figures
from .unused import Roles, account_for_columns
from .vocabulary import ARM, GAIN, PROPENSITY, REWARD, WEIGHT, is_a, key, tidy

_SPELLING = "ARM,REWARD"
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*(?:e[-+]?0+|e-\d+)?")


def read_log(grid: Grid, options: ReadOptions) -> Data:
    arm, reward = grid.named(options.columns_as(_SPELLING)) or _find_columns(grid, options)
    refuse_data_as_names(grid, arm, [reward])
    refuse_other_meaning(grid, [reward], _SPELLING, options)
    drop_last_totals(grid, arm)
    grid.notes.append(f"The arm is {arm}, and the reward is {reward}.")
    rows = len(grid.rows)
    settle_blanks(grid, [reward], options.blank, arm)
    blanks = rows - len(grid.rows)
    values = read_rewards(grid, [reward], options)
    names, arms, sizes = read_arms(grid, arm, options)
    if len(derived := derived_pulls(grid, names, arms, values[0], options)):
        grid.drop(derived, "sums or means of other rows")
        values = np.delete(values, derived, axis=1)
        names, arms, sizes = read_arms(grid, arm, options)
    if sizes.max() == 1 and not blanks:
        raise grid.error("every arm occurs just once, but a log has a row for each pull; for totals, use --counts.")
    for name in filter(_FRACTION.fullmatch, () if grid.has_header else names):
        problem = f"{quoted(name)} is taken for an arm, but looks like a reward; give the columns a header."
        raise grid.error(problem, int((arms == names.index(name)).argmax()))
    if not options.header:
        _check_set_aside(grid, [*names, *([arm.name] if reward.name[:1].isdigit() and not options.columns else [])])
    if grid.is_document and options.header is None and not grid.has_header:
        if grid.row(0) == list(map(str, range(len(grid.columns)))):
            raise grid.ask_for_header("this may be a pull, or the header that pandas gives to unnamed columns")
        if sizes[0] == 1 and (reward.text(0).isalpha() or sizes[1:].min() > 1):
            raise grid.ask_for_header(f"{quoted(names[0])} occurs in no other row, so this may be a header or a pull")
    propensity = propensity_column(grid, [arm, reward], len(names), options.propensity)
    declined = [each for each in grid.columns if options.propensity and may_be_the_propensity(each, len(names))]
    settled = [propensity, *declined]
    # By name, so that the arms' order does not depend on which was logged first.
    by_name = order_by_name(names)
    roles = Roles(arm, [reward], names, arms, first=by_name[0])
    if not options.rows:
        refuse_other_than_pulls(grid, roles, values, options, settled)
    account_for_columns(grid, roles, options, settled)
    refuse_other_than_arms(grid, names, arms, sizes.astype(float), options)
    if not (options.rows or options.propensity or propensity):
        refuse_confounded_pulls(grid, roles, values[0])
    grid.note_unused([arm, reward, propensity])
    # Sorting 16-bit keys is a radix sort, so the time stays linear.
    order = np.argsort(arms.astype(np.uint16) if len(names) <= 2**16 else arms, kind="stable")

    def by_arm(values: Floats) -> list[Floats]:
        parts = np.split(values[order], sizes.cumsum()[:-1])
        return [parts[index] for index in by_name]

    weights = by_arm(1 / read_propensities(grid, propensity, options)) if propensity else []
    if propensity:
        check_weights(grid, dict(zip((names[index] for index in by_name), weights, strict=True)), propensity, options)
    return Data(
        samples=by_arm(to_unit_range(values, grid, [reward], options)[0]),
        weights=weights if any(map(np.ptp, weights)) else None,
        arm_names=[names[index] for index in by_name],
    )


def read_samples(by_arm: Mapping[Any, Any], source: str, options: ReadOptions) -> Data:
    """The log {arm: rewards}."""
    names, read = [tidy(text_of(name)) for name in by_arm], []
    check_names(source, names)
    for name, rewards in zip(names, by_arm.values(), strict=True):
        if may_be_a_summary(rewards):
            raise InputError(
                f"{source}: the arm {quoted(name)} has labelled values, which may be frequencies or summaries; give a "
                "list with each pull's reward, or counts={arm: (trials, successes)}."
            )
        grid = grid_of({name: rewards}, source)
        if not len(grid.rows):
            raise InputError(f"{source}: the arm {quoted(name)} has no rewards; give it some, or leave it out.")
        settle_blanks(grid, grid.columns, options.blank)
        read.append((grid, read_rewards(grid, grid.columns, options)))
    if not options.rows and are_running_figures((values[0] for _, values in read), options):
        raise read[0][0].ask_about_rows("the values look like running totals or averages, but must be pulls' rewards.")
    samples = [to_unit_range(values, grid, grid.columns, options)[0] for grid, values in read]
    return Data(samples=samples, arm_names=names)


def _find_columns(grid: Grid, options: ReadOptions) -> list[Column]:
    arms, rewards = columns_for(ARM, "arm", grid.columns), columns_for(REWARD, "reward", grid.columns)
    rest = [column for column in grid.columns if column not in (*arms, *rewards)]
    if len(grid.columns) > 2:
        rest = [column for column in rest if not (labels_rows(grid, column) or is_a(PROPENSITY, column.name))]
        rest = [column for column in rest if not (column is grid.columns[0] and counts_rows(column))]
        rest = [column for column in rest if column.name != options.propensity]
    if weights := [column for column in rest if is_a(WEIGHT, column.name) and holds_numbers(column)]:
        problem = (
            f"{weights[0]} suggests that a row stands for several pulls, but a log has a row for each; "
            "give each arm one row, with its trials and successes, and use --counts. To read each row as one pull,"
        )
        raise grid.ask_for_columns(problem, _SPELLING)
    unused = [column for column in grid.columns if column not in rewards and column.name != options.propensity]
    if not arms:
        rest += [each for each in possible_arms(unused) if each not in rest and has_repeats(each)]
    if len(arms) + len(rewards) + len(rest) == 2:
        if not arms and not rewards:
            texts = [column for column in rest if not holds_numbers(column)]
            arms = texts if texts or grid.has_header else rest[:1]
        elif arms and not rewards and holds_numbers(arms[0]) and key(arms[0].name) != "arm":
            # A table whose arms are called Control and Treatment looks just like this.
            rest = []
        arms = arms or rest
        rewards = rewards or [column for column in rest if column not in arms and _may_be_a_reward(column)]
    if len(arms) != 1 or len(rewards) != 1:
        raise grid.ask_for_columns(
            "it is not clear which column is the arm and which the reward, of which more is better", _SPELLING
        )
    return [*arms, *rewards]


def _may_be_a_reward(column: Column) -> bool:
    """Under any other name it may be a loss, a running total, or what did not happen."""
    # A name that starts as a number does may be a mistyped first reward, which has its own message.
    return not column.name or column.name[0].isdigit() or is_a(GAIN, column.name)


def _check_set_aside(grid: Grid, names: list[str]) -> None:
    """A pull whose reward is missing or mistyped can pass for a title, a header or a footnote."""
    for name in names:
        if name in grid.set_aside and not is_number(name) and key(name) != "arm":
            raise InputError(
                f"{grid.source}, row {grid.set_aside[name]}: the arm {quoted(name)} has no number for its reward; "
                "fill it in, or delete the row. If the row is the header, give --header with its number."
            )
