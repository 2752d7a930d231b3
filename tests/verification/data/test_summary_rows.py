import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data

TEN_ROUNDS = {"A": [0, 1, 0, 0, 1, 0, 0, 0, 1, 0], "B": [1, 1, 0, 1, 0, 1, 1, 0, 1, 1]}


@pytest.mark.parametrize(
    "summaries", [["mean", "std"], ["sum", "mean", "max"], ["min", "mean", "max"], ["count", "std", "mean", "median"]]
)
@pytest.mark.parametrize("with_labels", [False, True])
def test_several_rows_of_summaries_are_no_rounds(saved, summaries, with_labels):
    frame = pd.DataFrame(TEN_ROUNDS, index=[f"user {letter}" for letter in "abcdefghij"]).rename_axis("user")
    text = pd.concat([frame, frame.agg(summaries).round(3)]).rename_axis("user").to_csv(index=with_labels)
    with pytest.raises(InputError, match="not a round"):
        read_data(rewards=saved(text), range=(0, 10))


def test_a_row_of_true_means_above_rewards_of_0_and_1_is_no_round(saved):
    with pytest.raises(InputError, match="only 0 and 1"):
        read_data(rewards=saved(pd.DataFrame(TEN_ROUNDS).to_csv(index=False).replace("B\n", "B\n0.4,0.45\n")))


def test_totals_are_left_out_of_rows_that_are_read_as_they_are(saved):
    path = saved("round,A,B\n3,1,0\n2,0,1\n1,1,1\nTotal,2,2\n")
    assert read_data(rewards=path, rows="as-is").table.tolist() == [[1, 0], [0, 1], [1, 1]]


def test_a_last_row_that_stands_apart_from_a_short_table_is_asked_about(saved):
    with pytest.raises(InputError, match="stand apart"):
        read_data(rewards=saved("A,B\n0.1,0.5\n0.3,0.9\n0.2,0.6\n0.4,0.8\n,\n0.129,0.183\n"))


@pytest.mark.parametrize("spread", ["std", "var", "sem"])
def test_an_unlabelled_spread_directly_under_continuous_rewards_is_no_round(saved, spread):
    frame = pd.DataFrame({"A": [0.112, 0.347, 0.268, 0.431, 0.905], "B": [0.524, 0.913, 0.637, 0.852, 0.179]})
    assert len(read_data(rewards=saved(frame.to_csv(index=False))).table) == 5
    with pytest.raises(InputError, match="spread of the others"):
        read_data(rewards=saved(pd.concat([frame, frame.agg([spread]).round(3)]).to_csv(index=False)))
