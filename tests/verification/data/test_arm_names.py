import numpy as np
import pandas as pd
import pytest
from regretproof.bounds import InputError
from regretproof.verification import read_data

HEADER = "variant,visitors,conversions\n"


@pytest.mark.parametrize(
    "rows",
    [
        "control,2000,200\nB,1000,120\n{},340,2\n",
        "control,2000,200\ntreatment,2000,230\n{},1500,150\n",
        "{},40,2\nVariant 1,900,90\nVariant 2,900,99\nOriginal,900,80\n",
    ],
)
@pytest.mark.parametrize("name", ["Excluded (bots)", "Sample size needed", "QA", "Mitarbeiter"])
def test_a_row_of_counts_that_is_named_unlike_the_arms_is_asked_about(saved, rows, name):
    path = saved(HEADER + rows.format(name))
    with pytest.raises(InputError, match=r"named unlike the other arms.*--rows as-is"):
        read_data(counts=path)
    assert name in read_data(counts=path, rows="as-is").arm_names


@pytest.mark.parametrize(
    "rows",
    [
        "control,1000,100\nB,1010,120\nFree shipping,990,131\n",
        "control,2000,200\nGreen button,1000,120\nFree shipping,340,41\n",
        "A,2000,200\nB,1000,120\nA+B,340,41\n",
        "control,2000,200\nVariant 1,1000,120\nVariant 2 (blue),340,41\n",
    ],
)
def test_arms_with_names_of_their_own_are_read(saved, rows):
    assert len(read_data(counts=saved(HEADER + rows)).arm_names) == 3


def test_a_mapping_is_taken_as_it_was_typed():
    assert read_data(counts={"B": (2000, 200), "A": (1000, 120), "QA": (34, 2)}).arm_names[0] == "B"


@pytest.mark.parametrize("name", ["internal", "None", "-1"])
def test_a_log_with_a_small_group_of_another_name_is_asked_about(name):
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"variant": rng.choice(["control", "test", name], 500, p=[0.46, 0.46, 0.08])})
    log["converted"] = rng.integers(2, size=500)
    with pytest.raises(InputError, match=f"'{name}' is named unlike the other arms"):
        read_data(log=log)
    assert len(read_data(log=log, rows="as-is").arm_names) == 3


@pytest.mark.parametrize("name", ["spend", "Auslastung"])
def test_a_last_column_that_is_named_unlike_the_arms_is_asked_about(name):
    table = pd.DataFrame(np.random.default_rng(0).random((20, 3)), columns=["control", "treatment", name])
    with pytest.raises(InputError, match=f"'{name}'.* is unlike the other columns"):
        read_data(rewards=table)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("B", "A"),
        ("T", "C"),
        ("1", "0"),
        ("10%", "0%"),
        ("v10", "v9"),
        ("B - green", "A - blue"),
        ("Gruppe #2", "Gruppe #1"),
        ("B组", "A组"),
        ("Б", "А"),
    ],
)
def test_a_series_that_is_out_of_order_leaves_the_default_open(saved, first, second):
    with pytest.raises(InputError, match=f"'{first}' comes before '{second}'.*--default-arm"):
        read_data(counts=saved(f"{HEADER}{first},1000,150\n{second},1000,120\n"))
    assert read_data(counts=saved(f"{HEADER}{second},1000,120\n{first},1000,150\n")).arm_names[0] == second


@pytest.mark.parametrize(("first", "second"), [("Blue", "Black"), ("cat", "car"), ("UX", "UI"), ("Red", "B")])
def test_names_that_are_no_series_have_no_order(saved, first, second):
    assert read_data(counts=saved(f"{HEADER}{first},1000,150\n{second},1000,120\n")).arm_names[0] == first
