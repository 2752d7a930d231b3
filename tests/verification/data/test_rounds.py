import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.random((120, 3)), columns=list("ABC"))
LOG = pd.DataFrame({"arm": RNG.choice(list("ABC"), 600), "reward": RNG.random(600)})


def pivoted(log):
    return log.pivot(columns="arm", values="reward").fillna(0)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.concat([TABLE, TABLE], ignore_index=True), "first 120 rows are repeated"),
        (TABLE.loc[TABLE.index.repeat(3)], "each row occurs 3 times"),
        (TABLE.sort_values("B"), "sorted by column"),
        (TABLE.round().sort_values("B", ascending=False), "sorted by column"),
        (pivoted(LOG), "pulls that were not made"),
        (pivoted(LOG.round()), "pulls that were not made"),
    ],
    ids=["twice", "each row thrice", "sorted", "sorted 0 and 1", "pivoted", "pivoted 0 and 1"],
)
def test_rearranged_rewards_are_read_only_when_told(saved, frame, message):
    for each in frame, saved(frame.to_csv()):
        with pytest.raises(InputError, match=message):
            read_data(rewards=each)
        assert read_data(rewards=each, rows="as-is").table == pytest.approx(frame.to_numpy())


@pytest.mark.parametrize(
    "frame",
    [
        TABLE.sample(frac=1, random_state=0),
        TABLE[::-1],
        pd.DataFrame(np.eye(3)[RNG.integers(3, size=300)], columns=list("ABC")),
        pd.DataFrame(np.eye(2).repeat(200, axis=0) * RNG.integers(2, size=(400, 1)), columns=list("AB")),
        pd.DataFrame(np.tile(np.eye(3)[:, :2], (100, 1)), columns=list("AB")),
    ],
    ids=["shuffled", "reversed", "a winner each round", "phases", "a cycle"],
)
def test_an_adversarys_table_is_read(frame):
    assert read_data(rewards=frame).table.tolist() == frame.to_numpy().tolist()
