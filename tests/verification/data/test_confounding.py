import numpy as np
import pandas as pd
import pytest
from regretproof.bounds import InputError
from regretproof.verification import read_data


def log(name, labels, shares, rates, seed=0):
    """Both arms have the stratum's rate."""
    rng, strata = np.random.default_rng(seed), np.repeat(range(len(labels)), 2000)
    is_test, converted = (rng.random(len(strata)) < np.take(each, strata) for each in (shares, rates))
    arms = np.where(is_test, "test", "control")
    return pd.DataFrame({name: np.take(labels, strata), "variant": arms, "converted": converted.astype(int)})


@pytest.mark.parametrize(
    ("name", "labels"),
    [("date", ["2024-01-01", "2024-01-02"]), ("country", ["DE", "FR"]), ("day", [1, 2])],
)
def test_a_split_that_changes_with_the_rate_is_asked_about(name, labels):
    ramp = log(name, labels, [0.05, 0.5], [0.1, 0.4])
    with pytest.raises(InputError, match="Simpson's paradox"):
        read_data(log=ramp)
    assert np.diff(read_data(log=ramp, rows="as-is").means) > 0.1


def test_a_time_stands_for_its_day():
    ramp = log("timestamp", pd.to_datetime(["2024-01-01", "2024-01-02"]), [0.05, 0.5], [0.1, 0.4])
    ramp["timestamp"] += pd.to_timedelta(ramp.index, "s")
    with pytest.raises(InputError, match="Simpson's paradox"):
        read_data(log=ramp)


@pytest.mark.parametrize(("shares", "rates"), [([0.01, 0.5, 0.99], [0.2] * 3), ([0.3] * 3, [0.1, 0.4, 0.7])])
def test_a_change_in_the_split_or_in_the_rate_alone_is_harmless(shares, rates):
    for seed in range(30):
        assert sum(read_data(log=log("day", [1, 2, 3], shares, rates, seed)).sizes) == 6000
