import sqlite3
from collections import Counter, namedtuple
from contextlib import closing
from enum import IntEnum

import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data
from scipy.sparse import csr_array
from small_data import PULLS


@pytest.mark.parametrize("keys", [("arms", "rewards"), ("actions", "rewards")])
def test_a_dict_of_columns_may_name_them_in_the_plural(keys):
    data = read_data(log=dict(zip(keys, ([0, 1, 0, 1, 0, 1], [1, 0, 1, 0, 0, 0]), strict=True)))
    assert data.means == pytest.approx([2 / 3, 0])


def test_a_dict_whose_keys_name_columns_is_not_read_as_arms():
    assert read_data(counts={"visitors": [1000, 900], "conversions": [100, 90]}).means == pytest.approx([0.1, 0.1])
    assert read_data(log={"treated": [0, 1, 0, 1], "converted": [1, 0, 1, 1]}).means == pytest.approx([1, 0.5])


@pytest.mark.parametrize("keys", [("a", "r"), ("x", "y"), ("shown", "payout"), ("chosen", "paid")])
def test_a_dict_whose_keys_may_be_arms_or_columns_is_asked_about(keys):
    log = dict(zip(keys, ([0, 1, 0, 1], [1, 0, 1, 1]), strict=True))
    with pytest.raises(InputError, match="may name columns or arms"):
        read_data(log=log)
    assert read_data(log=log, columns=keys).means == pytest.approx([1, 0.5])
    assert read_data(log={name: tuple(each) for name, each in log.items()}).means == pytest.approx([0.5, 0.75])


def test_a_dict_of_counts_whose_keys_may_be_arms_or_columns_is_asked_about():
    with pytest.raises(InputError, match="may name columns or arms"):
        read_data(counts={"patients": [1000, 900], "cured": [150, 100]})
    assert read_data(counts={"red": (1000, 900), "blue": (150, 30)}).means == pytest.approx([0.9, 0.2])


def test_a_frames_numbered_index_names_the_arms():
    frame = pd.DataFrame({"trials": [100, 100], "successes": [10, 20]}, index=[1, 2])
    data = read_data(counts=frame, default_arm=1)
    assert (data.arm_names, data.rates.tolist()) == (["1", "2"], [0.1, 0.2])


def test_a_mapping_of_n_and_k_has_columns():
    assert read_data(counts={"n": [1000, 200], "k": [100, 30]}).rates.tolist() == [0.1, 0.15]


@pytest.mark.parametrize("margins", [False, True])
@pytest.mark.parametrize("kind", [int, bool])
def test_a_crosstab_is_counts(margins, kind):
    pulls = pd.DataFrame(PULLS, columns=["page", "converted"])
    data = read_data(counts=pd.crosstab(pulls.page, pulls.converted.astype(kind), margins=margins))
    assert (data.arm_names, data.sizes, data.rates.tolist()) == (["Control", "New"], [2, 3], [1 / 2, 2 / 3])


def test_a_pair_of_sequences_may_be_two_arms_or_two_columns():
    with pytest.raises(InputError, match="two arms, or the trials and the successes"):
        read_data(counts=([2000, 1000], [200, 150]))
    for rows in [(2000, 200), (1000, 150)], [[2000, 200], [1000, 150]], ((2000, 200), (1000, 150)):
        assert read_data(counts=rows).rates.tolist() == [0.1, 0.15]


@pytest.mark.parametrize("labelled", [dict, pd.Series, Counter])
@pytest.mark.parametrize("successes", [{"B": 130, "Control": 100}, {"Control": 100, "B": 130}])
def test_labelled_columns_are_paired_by_their_labels(labelled, successes):
    data = read_data(counts={"trials": labelled({"B": 1040, "Control": 1000}), "successes": labelled(successes)})
    assert (data.arm_names, data.rates.tolist()) == (["Control", "B"], [0.1, 0.125])
    pulls = {"arm": {"u1": "A", "u2": "B", "u3": "A", "u4": "B"}, "reward": {"u2": 1, "u4": 1, "u1": 0, "u3": 0}}
    assert read_data(log={name: labelled(cells) for name, cells in pulls.items()}).means.tolist() == [0, 1]


def test_a_label_that_one_column_lacks_is_a_blank():
    counts = {"trials": Counter(A=10, B=20), "successes": Counter(B=5)}
    with pytest.raises(InputError, match="--blank zero"):
        read_data(counts=counts)
    assert read_data(counts=counts, blank="zero").rates.tolist() == [0, 0.25]


def test_series_of_rewards_are_paired_by_date_or_by_position_if_they_share_none():
    first = pd.Series([0.1, 0.2, 0.4], pd.date_range("2024-01-01", periods=3))
    assert read_data(rewards={"A": first, "B": first[::-1]}).table.tolist() == [[0.1, 0.1], [0.2, 0.2], [0.4, 0.4]]
    assert read_data(rewards={"A": first, "B": first.shift(9, "D")}).table.shape == (3, 2)
    with pytest.raises(InputError, match="--blank"):
        read_data(rewards={"A": first, "B": first.shift(1, "D")})


@pytest.mark.parametrize("labelled", [dict, pd.Series, lambda fields: namedtuple("Counts", fields)(**fields)])
def test_an_arms_counts_keep_their_labels(labelled):
    counts = {"A": labelled({"failures": 900, "successes": 100}), "B": labelled({"successes": 130, "failures": 910})}
    assert read_data(counts=counts).sizes == [1000, 1040]


def test_counts_of_each_outcome_are_no_trials_and_successes():
    with pytest.raises(InputError, match="needs the keys 'trials' and 'successes'"):
        read_data(counts={name: pd.Series([0, 0, 1]).value_counts() for name in "AB"})


def test_a_table_whose_rows_may_be_the_arms_is_refused():
    frame = pd.DataFrame(np.random.default_rng(0).random((200, 2)), columns=["A", "B"])
    for value in frame.T, frame.to_dict("index"), frame.T.to_numpy():
        with pytest.raises(InputError, match=r"transpose|a column for each arm"):
            read_data(rewards=value)
    with pytest.raises(InputError, match="may be rows or columns"):
        read_data(rewards=[frame.A, frame.B])


@pytest.mark.parametrize("text", ["0.237,0.035\n0.95,0.226\n0.1,0.4\n", "1,0,1\n0,0,1\n1,1,0\n"])
def test_a_frame_whose_header_was_a_round_is_asked_about(saved, text):
    with pytest.raises(InputError, match="may have been read as a header"):
        read_data(rewards=pd.read_csv(saved(text)))


@pytest.mark.parametrize("index", [["control", "new"], ["A", "B"], pd.Index(["red", "blue"], name="variant")])
def test_a_frame_with_arms_in_its_index_is_no_table(index, tmp_path):
    frame = pd.DataFrame([[0.1, 0.2, 0.7], [0.3, 0.2, 0.5]], index, ["Mon", "Tue", "Wed"])
    frame.to_parquet(path := tmp_path / "data.parquet")
    for value in frame, path:
        with pytest.raises(InputError, match=r"column for each arm|not a finite number"):
            read_data(rewards=value)


def test_a_sparse_matrix_is_a_table():
    assert read_data(rewards=csr_array([[1, 0], [0, 1], [1, 0]])).table.tolist() == [[1, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize("row_factory", [None, sqlite3.Row])
def test_a_querys_rows_keep_their_labels(row_factory):
    query = "select 'A' as variant, 90 as failures, 10 as successes union select 'B', 80, 20"
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = row_factory
        rows = database.execute(query)
        assert read_data(counts=rows.fetchall() if row_factory else rows).rates.tolist() == [0.1, 0.2]


def test_the_members_of_an_enum_keep_their_names():
    new, control = IntEnum("Arm", "NEW CONTROL")
    assert read_data(log={"arm": [new, control] * 2, "reward": [0, 1] * 2}).arm_names == ["CONTROL", "NEW"]
    assert read_data(counts={new: (10, 1), control: (20, 1)}).arm_names == ["CONTROL", "NEW"]


@pytest.mark.parametrize("name", ["round_{}", "Day {}", "2024-01-0{}"])
def test_keys_that_name_rounds_are_no_arms(name):
    with pytest.raises(InputError, match="transpose"):
        read_data(rewards={name.format(t): [0.1 * t, 0.5] for t in (1, 2, 3)})


def test_a_series_of_each_arms_rewards_is_a_log():
    frame = pd.DataFrame({"colour": ["red", "blue", "red", "blue"], "paid": [1, 0, 1, 1]})
    data = read_data(log=frame.groupby("colour")["paid"].apply(list))
    assert dict(zip(data.arm_names, data.means, strict=True)) == {"blue": 0.5, "red": 1}


@pytest.mark.parametrize(
    "summary",
    [Counter, lambda rewards: dict(Counter(rewards)), pd.Series.value_counts, lambda each: each.agg(["mean", "std"])],
)
def test_a_summary_of_an_arms_rewards_is_not_its_rewards(summary):
    with pytest.raises(InputError, match="frequencies or summaries"):
        read_data(log={"A": summary(pd.Series([0, 0, 1])), "B": summary(pd.Series([0, 1, 1]))}, range=(0, 5))


def test_a_plural_is_no_arm_of_a_series():
    with pytest.raises(InputError, match="may name columns or arms"):
        read_data(log={"groups": [0, 1, 1, 0], "labels": [0.1, 0.9, 0.8, 0.2]})


def test_the_count_and_sum_of_one_outcome_are_counts():
    frame = pd.DataFrame({"variant": list("AABBBB"), "converted": [1, 0, 1, 1, 1, 0]})
    assert list(read_data(counts=frame.groupby("variant").agg({"converted": ["sum", "count"]})).means) == [0.5, 0.75]


@pytest.mark.parametrize("divisor", [1, np.arange(1, 201)])
def test_an_arms_learning_curve_is_not_its_rewards(divisor):
    curves = (np.random.default_rng(0).random((2, 200)) < [[0.3], [0.6]]).cumsum(axis=1) / divisor
    with pytest.raises(InputError, match="running totals or averages"):
        read_data(log={"A": curves[0], "B": curves[1]}, range=(0, np.ceil(curves.max())))


@pytest.mark.parametrize(
    ("shape", "text", "columns"),
    [("log", "control,1\ntest,0\ncontrol,0\ntest,1\n", None), ("counts", "old,20,7\nB,25,3\nC,24,2\n", "1,2,3")],
)
def test_a_frame_whose_first_row_became_its_header_is_refused(saved, shape, text, columns):
    with pytest.raises(InputError, match="header=None"):
        read_data(**{shape: pd.read_csv(saved(text))}, columns=columns)


def test_counts_by_row_number_keep_their_own_arms():
    frame = pd.DataFrame({"variant": ["A", "B"], "visitors": [2000, 1800], "conversions": [240, 270]})
    assert list(read_data(counts=frame.to_dict("index")).arm_names) == ["A", "B"]


@pytest.mark.parametrize("outcome", ["reward", "y", "converted"])
def test_a_crosstab_of_any_reward_is_counts(outcome):
    frame = pd.DataFrame({"arm": list("AABBBB"), outcome: [1, 0, 1, 1, 1, 0]})
    assert list(read_data(counts=pd.crosstab(frame["arm"], frame[outcome])).means) == [0.5, 0.75]
