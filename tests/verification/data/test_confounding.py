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


TIMES = pd.date_range("2024-01-01", periods=4000, freq="min")


@pytest.mark.parametrize("name", ["timestamp", "created_at", "round"])
@pytest.mark.parametrize(
    "times",
    [TIMES, TIMES.astype("int64"), range(4000), TIMES.strftime("%Y%m%dT%H%M%SZ"), TIMES.strftime("%d%b%Y:%H:%M:%S")],
)
def test_a_clock_in_any_form_and_order_shows_it(saved, name, times):
    ramp = log(name, [0, 1], [0.05, 0.5], [0.1, 0.4]).assign(**{name: times})
    with pytest.raises(InputError, match="Simpson's paradox"):
        read_data(log=saved(ramp.sample(frac=1, random_state=0).to_csv(index=False)))


def test_a_bandits_own_log_on_steady_arms_is_read():
    for seed in range(40):
        rng, shapes, rows = np.random.default_rng(seed), np.ones((2, 3)), []
        for t in range(600):
            arm = rng.beta(*shapes).argmax()
            rows.append((t, arm, reward := int(rng.random() < (0.4, 0.5, 0.55)[arm])))
            shapes[1 - reward, arm] += 1
        assert sum(read_data(log=pd.DataFrame(rows, columns=["round", "arm", "reward"])).sizes) == 600


def test_a_log_that_is_sorted_by_arm_and_reward_is_read():
    rewards = np.repeat([1, 0, 1, 0], [300, 730, 400, 570])
    sorted_log = pd.DataFrame({"round": range(2000), "arm": np.repeat(["A", "B"], [1030, 970]), "reward": rewards})
    assert read_data(log=sorted_log).sizes == [1030, 970]


@pytest.mark.parametrize(("shares", "rates"), [([0.01, 0.5, 0.99], [0.2] * 3), ([0.3] * 3, [0.1, 0.4, 0.7])])
def test_a_change_in_the_split_or_in_the_rate_alone_is_harmless(shares, rates):
    for seed in range(30):
        assert sum(read_data(log=log("day", [1, 2, 3], shares, rates, seed)).sizes) == 6000


@pytest.mark.parametrize(("name", "message"), [("x1", "Simpson's paradox"), ("ps", "may hold each pull's propensity")])
def test_naming_the_columns_does_not_hide_a_changing_split(name, message):
    with pytest.raises(InputError, match=message):
        read_data(log=log(name, [0.1, 0.9], [0.1, 0.9], [0.1, 0.5]), columns="variant,converted")


@pytest.mark.parametrize("times", [TIMES, np.repeat(["2024-01-01", "2024-01-02"], 2000)], ids=["minutes", "days"])
def test_a_log_of_before_and_after_is_asked_about(times):
    in_turn = log("date", [0, 1], [0, 1], [0.1, 0.4]).assign(date=times)
    with pytest.raises(InputError, match="never ran at the same time"):
        read_data(log=in_turn)
    assert read_data(log=in_turn, rows="as-is").sizes == [2000, 2000]
    assert sum(read_data(log=log("date", [0, 1], [0.5, 0.5], [0.1, 0.4]).assign(date=times)).sizes) == 4000


def test_counts_of_before_and_after_are_asked_about(saved):
    rows = ["2024-01-01,A,110,12", "2024-01-02,A,100,15", "2024-01-03,B,120,31", "2024-01-04,B,105,33"]
    file = saved("\n".join(["date,variant,visitors,conversions", *rows]))
    with pytest.raises(InputError, match="never ran at the same time"):
        read_data(counts=file)
    assert read_data(counts=file, rows="as-is").sizes == [210, 225]


RAMP = log("label", [0, 1], [0.5, 0.9], [0.1, 0.5])


@pytest.mark.parametrize(("name", "labels"), [("wave", ["a", "b"]), ("ds", [20240301, 20240302]), ("store_id", [7, 9])])
def test_a_column_of_any_name_shows_it(name, labels):
    shuffled = log(name, labels, [0.5, 0.9], [0.1, 0.5]).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match=f"{name}.*Simpson's paradox"):
        read_data(log=shuffled, columns="variant,converted")


def test_the_order_of_the_rows_alone_shows_it():
    with pytest.raises(InputError, match="earlier and later rows"):
        read_data(log=RAMP.drop(columns="label"))


def test_an_index_of_times_shows_it():
    with pytest.raises(InputError, match="Simpson's paradox"):
        read_data(log=RAMP.drop(columns="label").set_axis(TIMES).sample(frac=1, random_state=0))


@pytest.mark.parametrize("order", [[], ["clicked"], ["converted"], ["variant", "converted"], ["revenue"]], ids=str)
def test_outcomes_of_the_pull_are_no_strata(order):
    rng = np.random.default_rng(0)
    is_test = rng.random(20_000) < 0.5
    clicked = rng.random(20_000) < np.where(is_test, 0.6, 0.2)
    converted = clicked & (rng.random(20_000) < 0.5)
    columns = {"clicked": clicked, "converted": converted, "revenue": converted * rng.integers(1, 30, 20_000)}
    funnel = pd.DataFrame({"variant": np.where(is_test, "test", "control"), **columns}).sort_values(order)
    assert sum(read_data(log=funnel, columns="variant,converted").sizes) == 20_000


def test_an_arm_that_was_renamed_is_asked_about():
    renamed = log("date", ["2024-01-01", "2024-01-02"], [0.5, 0.5], [0.1, 0.1])
    renamed.loc[(renamed.variant == "test") & (renamed.date == "2024-01-02"), "variant"] = "Green"
    with pytest.raises(InputError, match="'test' and 'Green' never ran at the same time"):
        read_data(log=renamed)


def test_the_time_of_a_conversion_is_no_stratum(saved):
    rng = np.random.default_rng(0)
    converted = rng.random(4000) < np.where(is_test := rng.random(4000) < 0.5, 0.4, 0.1)
    columns = {"variant": np.where(is_test, "test", "control"), "converted": converted}
    frame = pd.DataFrame({**columns, "converted_at": TIMES.floor("D").where(converted)})
    for each in frame, saved(frame.to_csv(index=False)):
        assert sum(read_data(log=each, columns="variant,converted").sizes) == 4000


def test_a_measurement_that_may_have_chosen_the_arm_is_asked_about():
    rng = np.random.default_rng(0)
    income = rng.random(6000)
    is_test, converted = rng.random(6000) < 0.1 + 0.8 * income, rng.random(6000) < 0.05 + 0.5 * income
    frame = pd.DataFrame({"variant": np.where(is_test, "test", "control"), "reward": converted, "income": 8e4 * income})
    with pytest.raises(InputError, match=r"'income'.*Simpson's paradox.*--propensity none"):
        read_data(log=frame)
    assert sum(read_data(log=frame, propensity="none").sizes) == 6000


def test_the_revenue_of_rare_conversions_is_no_stratum():
    rng = np.random.default_rng(0)
    converted = rng.random(100_000) < np.where(is_test := rng.random(100_000) < 0.5, 0.015, 0.005)
    columns = {"variant": np.where(is_test, "test", "control"), "converted": converted}
    frame = pd.DataFrame({**columns, "revenue": converted * rng.exponential(50, 100_000)})
    assert sum(read_data(log=frame, columns="variant,converted").sizes) == 100_000


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %I:%M %p"])
@pytest.mark.parametrize("part", ["hour", "weekday"])
def test_a_timestamp_shows_a_split_that_changes_within_the_day_or_week(form, part):
    rng, times = np.random.default_rng(0), pd.date_range("2024-01-01", periods=20_000, freq="13min")
    is_busy = times.hour >= 18 if part == "hour" else times.day_of_week >= 5
    frame = pd.DataFrame({"timestamp": times.strftime(form), "reward": rng.random(20_000) < 0.1 + 0.4 * is_busy})
    uneven, even = (np.where(rng.random(20_000) < share, "B", "A") for share in (0.2 + 0.6 * is_busy, 0.3))
    with pytest.raises(InputError, match="Simpson's paradox"):
        read_data(log=frame.assign(arm=uneven))
    assert sum(read_data(log=frame.assign(arm=even)).sizes) == 20_000
