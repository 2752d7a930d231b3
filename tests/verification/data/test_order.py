import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data

DAYS = pd.date_range("2023-12-20", periods=600)


def table(name, labels):
    return f"{name},A,B\n" + "".join(f"{label},{row % 2},{row % 3 % 2}\n" for row, label in enumerate(labels))


IN_ORDER = {
    "rounds": ("round", range(1, 600)),
    "rounds with a word": ("step", [f"Step {step}" for step in range(1, 30)]),
    "quarters": ("quarter", [f"{year}Q{part}" for year in (2023, 2024) for part in range(1, 5)]),
    "month first": ("date", DAYS.strftime("%m/%d/%Y")),
    "day first": ("date", DAYS.strftime("%d/%m/%Y")),
    "year first": ("when", DAYS.strftime("%Y-%m-%d")),
    "with the weekday": ("date", DAYS.strftime("%a %d %b %Y")),
    "quarter first": ("quarter", [f"Q{part} {year}" for year in (2023, 2024) for part in range(1, 5)]),
    "day and month": ("date", DAYS[12:90].strftime("%d/%m")),
    "no year": ("date", DAYS[12:90].strftime("%d %b")),
    "weekday and no year": ("date", DAYS[12:90].strftime("%a %d %b")),
    "row numbers": ("#", range(1, 30)),
    "ids of rounds": ("round_id", range(1, 600)),
    "weeks": ("date", [f'"{day:%b %d, %Y} - {day + pd.Timedelta(days=6):%b %d, %Y}"' for day in DAYS[::7]]),
    "after words": ("week", [f'"Week of {day:%b %d, %Y}"' for day in DAYS[::7]]),
    "after an abbreviation": ("date", DAYS[::7].strftime("w/e %d/%m/%Y")),
    "durations": ("", pd.timedelta_range(0, periods=40, freq="7h")),
    "the year and a month's name": ("month", DAYS[12::31].strftime("%Y %b")),
    "a month and the year": ("month", DAYS[12::31].strftime("%m/%Y")),
    "digits alone": ("date", DAYS.strftime("%d%m%Y")),
    "short quarters": ("quarter", [f"{part}Q{year}" for year in (23, 24) for part in range(1, 5)]),
    "a weekday before numbers": ("date", DAYS[:28].strftime("%a %d/%m/%Y")),
    "a weekday, a day and a month": ("date", DAYS[12:90].strftime("%a %d/%m")),
    "bare months": ("date", [f"2024-{month}" for month in range(1, 13)]),
    "German months": ("date", ["Januar", "Februar", "März", "April", "Mai", "Juni"]),
    "Spanish months": ("date", [f"{month} de 2024" for month in ("enero", "febrero", "marzo", "abril", "mayo")]),
    "French days": ("date", [f"{day} {month} 2024" for month in ("janv.", "févr.", "mars") for day in (3, 17)]),
    "hours": ("time", [f"{hour} AM" for hour in range(6, 12)] + [f"{hour} PM" for hour in (12, 1, 2, 3)]),
}


@pytest.mark.parametrize(("name", "labels"), IN_ORDER.values(), ids=IN_ORDER)
def test_rows_out_of_order_are_replayed_only_when_told(saved, name, labels):
    labels = list(labels)
    assert len(read_data(rewards=saved(table(name, labels))).table) == len(labels)
    half = len(labels) // 2
    for other in labels[::-1], labels[half:] + labels[:half], labels[::2] + labels[1::2]:
        with pytest.raises(InputError, match="out of order"):
            read_data(rewards=saved(table(name, other)))
        with pytest.raises(InputError, match="out of order"):
            read_data(rewards=saved(table(name, other)), columns="A,B")
        assert len(read_data(rewards=saved(table(name, other)), rows="as-is").table) == len(labels)


def test_rounds_sorted_as_text_are_out_of_order(saved):
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=saved(table("round", sorted(map(str, range(1, 30))))))
    frame = pd.DataFrame(
        {"A": [0, 1] * 6, "B": [1, 1, 0] * 4}, pd.Index(map(str, range(12)), name="round")
    ).sort_index()
    for value in frame, frame.to_dict():
        with pytest.raises(InputError, match="out of order"):
            read_data(rewards=value)


def test_another_column_may_start_again_beside_the_dates(saved):
    labels = [f"2024-01-0{day},{hour}:30" for day in (1, 2, 3) for hour in (9, 15)]
    assert len(read_data(rewards=saved(table("date,time", labels))).table) == 6


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([1, 2, 3], name="round"),
        pd.period_range("2024-01", periods=3, freq="M"),
        DAYS[:3],
        pd.Index([1, 2, 3], name="trial"),
        pd.Index(["January", "February", "March"], name="month"),
        pd.to_timedelta([1, 2, 3], "h"),
        pd.MultiIndex.from_tuples([(2023, 12), (2024, 1), (2024, 2)], names=["year", "month"]),
        ["2024-W01", "2024-W02", "2024-W03"],
    ],
)
def test_a_frames_index_shows_its_order(index):
    frame = pd.DataFrame({"A": [0, 0, 1], "B": [1, 1, 0]}, index)
    assert read_data(rewards=frame).table.tolist() == frame.to_numpy().tolist()
    for rows in [2, 1, 0], [0, 2, 1]:
        with pytest.raises(InputError, match="out of order"):
            read_data(rewards=frame.iloc[rows])
        assert read_data(rewards=frame.iloc[rows], rows="as-is").arm_names == ["A", "B"]


@pytest.mark.parametrize("form", ["%d %b", "%d/%m", "%m-%d", "%d.%m."])
def test_dates_without_a_year_may_pass_the_new_year(saved, form):
    assert len(read_data(rewards=saved(table("date", DAYS[:30].strftime(form)))).table) == 30


def test_times_that_fall_within_rising_dates_are_out_of_order(saved):
    def days(hours):
        return table("date,time", [f"2024-03-0{day},{hour:02}:30" for day in range(1, 6) for hour in hours])

    assert len(read_data(rewards=saved(days(range(8, 14)))).table) == 30
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=saved(days(range(13, 7, -1))))


@pytest.mark.parametrize("index", [pd.RangeIndex(15, name="round"), pd.RangeIndex(2010, 2025)])
def test_a_parquet_file_keeps_its_index_of_rounds(tmp_path, index):
    frame = pd.DataFrame({"A": [0, 1, 1] * 5, "B": [1, 0, 1] * 5}, index=index)
    frame.to_parquet(path := tmp_path / "rewards.parquet")
    assert list(read_data(rewards=path).arm_names) == ["A", "B"]
    frame[::-1].to_parquet(path)
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=path)


@pytest.mark.parametrize(
    "index",
    [
        [2021, 2022, 2023, 2024],
        pd.Index([1, 2, 3, 4], name="Runde"),
        pd.Index([0, 0.25, 0.5, 0.75], name="time"),
        [f"Round {at}" for at in range(4)],
        pd.MultiIndex.from_arrays([list("wxyz"), DAYS[:4]]),
    ],
)
def test_years_and_levels_of_dates_are_checked_in_an_index(index):
    frame = pd.DataFrame({"A": [0, 1, 1, 0], "B": [1, 1, 0, 1]}, index=index)
    assert len(read_data(rewards=frame).table) == 4
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=frame[::-1])


@pytest.mark.parametrize(
    ("name", "labels"),
    [("day", list(DAYS[:7].day_name())), ("day", list(DAYS[4:11].day_name())), ("days_ago", [4, 3, 2, 1])],
)
def test_days_that_are_sorted_by_their_labels_are_out_of_order(saved, name, labels):
    assert len(read_data(rewards=saved(table(name, labels)), columns="A,B").table) == len(labels)
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=saved(table(name, sorted(labels))), range="0,9")


def test_a_counter_of_any_name_shows_the_order(saved):
    assert len(read_data(rewards=saved(table("Runde", range(1, 6))), columns="A,B").table) == 5
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=saved(table("Runde", [3, 1, 5, 2, 4])), columns="A,B")


@pytest.mark.parametrize("labels", [list(DAYS[:5].strftime("%Y%m%d")), [f"{day} ene 2024" for day in range(1, 6)]])
def test_dates_under_any_name_show_the_order(saved, labels):
    assert len(read_data(rewards=saved(table("ds", labels)), columns="A,B").table) == 5
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=saved(table("ds", labels[::-1])), columns="A,B")


@pytest.mark.parametrize(
    "index", [*(pd.period_range("2024-01-01", periods=4, freq=each) for each in "DWQY"), ["Jan", "Feb", "Mar", "Apr"]]
)
def test_a_frame_whose_periods_run_backwards_is_asked_about(index):
    frame = pd.DataFrame({"control": [0.1, 0.4, 0.2, 0.7], "B": [0.9, 0.3, 0.6, 0.5]}, index=index)
    assert read_data(rewards=frame).table.tolist() == frame.to_numpy().tolist()
    with pytest.raises(InputError, match="run backwards"):
        read_data(rewards=frame[::-1])


@pytest.mark.parametrize("year", ["", "2024"])
def test_all_dates_have_their_day_and_month_in_one_order(saved, year):
    def table(*days):
        return saved("date,A,B\n" + "".join(f"{day}.{year},0.{row % 3},0.{row % 2}\n" for row, day in enumerate(days)))

    assert len(read_data(rewards=table("30.03", "31.03", "01.04", "02.04")).table) == 4
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=table("01.04", "02.04", "30.03", "31.03"))


def test_days_ago_count_backwards(saved):
    def table(days):
        return saved("date,A,B\n" + "".join(f"{day} days ago,0.{day % 3},0.5\n" for day in days))

    assert len(read_data(rewards=table(range(9, 1, -1))).table) == 8
    with pytest.raises(InputError, match="run backwards"):
        read_data(rewards=table(range(2, 10)))


@pytest.mark.parametrize("form", ["%d%b%Y", "%d%b%y", "%d%b%Y:%H:%M:%S"])
def test_dates_as_sas_and_stata_write_them(saved, form):
    def table(dates):
        return saved("date,A,B\n" + "".join(f"{date},0.{at % 3},0.5\n" for at, date in enumerate(dates)))

    dates = list(pd.date_range("2023-08-14", periods=12, freq="10D").strftime(form))
    assert len(read_data(rewards=table(dates)).table) == 12
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=table(sorted(dates)))


def test_months_that_rise_do_not_make_up_for_years_that_go_back(saved):
    rows = [(year, month) for year in (2023, 2024) for month in range(1, 13)]

    def table(rows):
        return saved("year,month,A,B\n" + "".join(f"{year},{month},0.{month % 3},0.5\n" for year, month in rows))

    assert len(read_data(rewards=table(rows), columns="A,B").table) == 24
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=table(sorted(rows, key=lambda row: row[1])), columns="A,B")


def test_months_are_a_clock_under_any_name(saved):
    months = ["Januar", "Februar", "März", "April", "Mai", "Juni"]

    def table(labels):
        return saved("Monat,A,B\n" + "".join(f"{month},0.{at % 3},0.5\n" for at, month in enumerate(labels)))

    assert len(read_data(rewards=table(months), columns="A,B").table) == 6
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=table(sorted(months)), columns="A,B")


@pytest.mark.parametrize("index", [DAYS[:40].to_period(), DAYS[:40] - DAYS[0]], ids=["periods", "durations"])
def test_a_saved_index_of_times_shows_the_order(tmp_path, index):
    frame = pd.DataFrame({"A": [row % 2 for row in range(40)], "B": [row % 3 % 2 for row in range(40)]}, index)
    frame.to_parquet(file := tmp_path / "table.parquet")
    assert read_data(rewards=file).table.tolist() == frame.values.tolist()
    frame.sort_values("B").to_parquet(file)
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=file)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"round_{number}" for number in range(40)]),
        DAYS[:40].strftime("%d %b").rename("date"),
        pd.MultiIndex.from_product([["09:00", "10:00"], DAYS[:20]], names=["time", "date"]).sortlevel(1)[0],
    ],
    ids=["rounds", "over New Year", "times and dates"],
)
def test_labels_that_are_sorted_as_text_are_out_of_order(saved, index):
    frame = pd.DataFrame({"A": [row % 2 for row in range(40)], "B": [row % 3 % 2 for row in range(40)]}, index)
    assert len(read_data(rewards=saved(frame.to_csv())).table) == 40
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=saved(frame.sort_index().to_csv()))


@pytest.mark.parametrize("name", ["row", "tick"])
def test_a_frames_counter_shows_the_order(name):
    frame = pd.DataFrame({"A": [row % 2 for row in range(40)], "B": [row % 3 % 2 for row in range(40)]})
    with pytest.raises(InputError, match="out of order"):
        read_data(rewards=frame.rename_axis(name).sort_values("B"))


def test_weekdays_start_again_under_any_name(saved):
    assert len(read_data(rewards=saved(table("date", DAYS[:28].strftime("%A")))).table) == 28
