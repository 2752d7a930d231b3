import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data


def log_of_users(arms_of_rows, users, rows, name="user_id"):
    rng = np.random.default_rng(1)
    ids = rng.integers(0, users, rows)
    return {name: ids, "arm": arms_of_rows(ids, rng), "reward": rng.integers(0, 2, rows)}


@pytest.mark.parametrize(("users", "rows"), [(30, 90), (5000, 5000), (20_000, 100_000)])
@pytest.mark.parametrize("name", ["user_id", "device", "hashed_email"])
def test_users_who_come_back_to_their_arm_are_no_independent_pulls(name, users, rows):
    log = log_of_users(lambda ids, rng: ids % 2, users, rows, name)
    with pytest.raises(InputError, match="no independent pulls"):
        read_data(log=log, columns="arm,reward")
    assert sum(read_data(log=log, columns="arm,reward", rows="as-is").sizes) == rows


@pytest.mark.parametrize(
    ("arms_of_rows", "users"),
    [
        (lambda ids, rng: rng.integers(0, 2, len(ids)), 1000),
        (lambda ids, rng: (rng.random(len(ids)) < 0.03).astype(int), 1000),
        (lambda ids, rng: ids % 2, 10**6),
    ],
    ids=["drawn for each row", "nearly always the same", "hardly anyone comes back"],
)
def test_other_logs_with_users_are_read(arms_of_rows, users):
    assert sum(read_data(log=log_of_users(arms_of_rows, users, 5000)).sizes) == 5000


def test_with_no_header_only_whole_rows_that_recur_are_copies(saved):
    def day(first):
        return "".join(f"{hour:02}:00,{'AB'[(hour + first) % 2]},{(hour + first) // 2 % 2}\n" for hour in range(24))

    assert sum(read_data(log=saved(day(0) + day(1)), columns="2,3").sizes) == 48
    with pytest.raises(InputError, match="delete the copies"):
        read_data(log=saved(day(0) + day(0)), columns="2,3")


@pytest.mark.parametrize("copies", [2, 3, 4])
@pytest.mark.parametrize("decimals", [0, 4])
def test_a_log_that_repeats_itself_is_asked_about(copies, decimals):
    rng = np.random.default_rng(0)
    log = {"arm": np.tile(rng.integers(0, 2, 200), copies), "reward": np.tile(rng.random(200).round(decimals), copies)}
    with pytest.raises(InputError, match="first 200 rows are repeated"):
        read_data(log=log)
    assert sum(read_data(log=log, rows="as-is").sizes) == 200 * copies


def test_rewards_made_by_a_rule_are_no_copies():
    rows = np.arange(600)
    assert sum(read_data(log={"arm": rows % 3, "reward": rows % 10 < 3}).sizes) == 600


@pytest.mark.parametrize(("users", "share"), [(400, 0.6), (10_000, 0.1), (300_000, 0.05)])
def test_converters_whose_rows_a_join_has_doubled_are_asked_about(users, share):
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"user_id": rng.permutation(users), "arm": rng.integers(0, 2, users)})
    log["converted"] = (rng.random(users) < 0.1).astype(int)
    assert sum(read_data(log=log).sizes) == users
    doubled = pd.concat([log, log[log.converted == 1].sample(frac=share, random_state=0)]).sort_index()
    with pytest.raises(InputError, match="no independent pulls"):
        read_data(log=doubled.reset_index(drop=True))


def test_exports_that_overlap_a_little_are_asked_about():
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"user_id": np.arange(10_000), "arm": rng.integers(0, 2, 10_000), "reward": rng.random(10_000)})
    with pytest.raises(InputError, match="copied rows"):
        read_data(log=pd.concat([log[:5100], log[4600:]], ignore_index=True))


@pytest.mark.parametrize("groups", [[], ["day"], ["day", "country"]])
@pytest.mark.parametrize(("rewards", "name"), [((0, 0, 0, 0, 0, 0, 1), "user_id"), ((0, 0.25, 0.5, 1), "f0_")])
def test_a_frequency_table_is_no_log_whatever_its_groups(groups, rewards, name):
    rng = np.random.default_rng(0)
    choices = {"day": range(14), "country": ["de", "fr", "us"], "arm": ["A", "B"], "reward": rewards}
    log = pd.DataFrame({column: rng.choice(values, 1000) for column, values in choices.items()})
    assert sum(read_data(log=log.assign(**{name: rng.permutation(10**4)[:1000]})).sizes) == 1000
    with pytest.raises(InputError, match=f"'{name}'. may count the pulls"):
        read_data(log=log.groupby([*groups, "arm", "reward"]).size().reset_index(name=name))


@pytest.mark.parametrize(("first", "second"), [("{}", "{}.0"), ("ann{}@example.org", "Ann{}@example.org")])
def test_a_user_whose_id_is_spelt_in_two_ways_comes_back(saved, first, second):
    rng = np.random.default_rng(0)
    pulls = [f"{rng.choice(['A', 'B'])},{rng.integers(2)}\n" for _ in range(300)]
    rows = [f"{form.format(at)},{pulls[at]}" for form, count in ((first, 300), (second, 100)) for at in range(count)]
    with pytest.raises(InputError, match="recur with one arm each"):
        read_data(log=saved("user_id,variant,converted\n" + "".join(rows)))


def test_a_frames_index_shows_copied_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"variant": rng.choice(["A", "B"], 400), "converted": rng.integers(2, size=400)})
    for copied in frame.loc[frame.index.repeat(5)], pd.concat([frame[:300], frame[200:]]):
        with pytest.raises(InputError, match="recur with one arm each"):
            read_data(log=copied)
    for parts in (frame[:200], frame[200:]), (part for _, part in frame.groupby("variant")):
        assert sum(read_data(log=pd.concat(part.reset_index(drop=True) for part in parts)).sizes) == 400


@pytest.mark.parametrize("strays", [0.02, 0.15, 0.5])
def test_users_come_back_even_if_some_rows_stray_to_the_other_arm(strays):
    rng = np.random.default_rng(0)
    users = rng.integers(200, size=3000)
    arms = np.where(users % 2 != (rng.random(3000) < strays), "A", "B")
    log = pd.DataFrame({"user_id": users, "variant": arms, "converted": rng.integers(2, size=200)[users]})
    if strays == 0.5:
        assert sum(read_data(log=log).sizes) == 3000
        return
    with pytest.raises(InputError, match="recur with one arm each"):
        read_data(log=log)


def test_daily_averages_beside_their_sizes_are_no_pulls():
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=28).repeat(2)
    log = pd.DataFrame({"date": days, "arm": ["A", "B"] * 28, "reward": rng.random(56)})
    with pytest.raises(InputError, match="may be averages over column 4"):
        read_data(log=log.assign(Menge=rng.integers(100, 5000, 56)))
    assert read_data(log=log.assign(temperature=rng.permutation(28).repeat(2))).sizes == [28, 28]


def test_shares_of_another_column_are_no_pulls():
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"arm": ["A", "B"] * 40, "f0_": (sizes := rng.integers(10, 5000, 80))})
    with pytest.raises(InputError, match="may be averages over column 2"):
        read_data(log=log.assign(reward=(rng.binomial(sizes, 0.3) / sizes).round(5)))
    assert read_data(log=log.assign(reward=rng.random(80).round(5))).sizes == [40, 40]
