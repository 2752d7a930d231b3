import numpy as np
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data
from small_data import SPACED


def beside_a_flag(header, is_binary):
    rewards = np.random.default_rng(0).random((12, 2)).round(0 if is_binary else 3)
    return header + "\n" + "".join(f"{row % 2},{first},{second}\n" for row, (first, second) in enumerate(rewards))


@pytest.mark.parametrize("names", ["C,T", "Day,Night", "Round,Square", "Show at,Hide at", "x,y", "Notes,Cards"])
@pytest.mark.parametrize("body", ["0,1\n1,0\n1,1\n0,1\n", "0.1,0.2\n0.7,0.1\n0.3,0.4\n0.2,0.9\n"])
def test_an_arm_is_not_taken_for_an_index_by_its_name(saved, names, body):
    assert read_data(rewards=saved(f"{names}\n{body}")).arm_names == names.split(",")


@pytest.mark.parametrize(("arms", "high"), [(14, 1), (26, 1), (26, 5)])
def test_lettered_arms_are_all_arms(saved, arms, high):
    rewards = np.random.default_rng(0).integers(0, high + 1, (6, arms))
    rewards[:, 8] = np.linspace(0, high, 6).round()
    names = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:arms])
    data = read_data(rewards=saved("\n".join(",".join(map(str, row)) for row in [names, *rewards])), range=(0, high))
    assert (data.arm_names, data.table.tolist()) == (names, (rewards / high).tolist())


def test_a_lettered_arm_that_rises_is_no_index(saved):
    assert read_data(rewards=saved("W,X,Y\n1,1,2\n5,2,1\n2,4,4\n"), range=(0, 5)).arm_names == ["W", "X", "Y"]


@pytest.mark.parametrize(
    ("header", "is_binary"),
    [
        *((f"{name},Red,Blue", True) for name in ("context", "segment", "treated", "propensity")),
        ("mobile,A,B", True),
        ("mobile,arm_1,arm_2", True),
        ("mobile,Red,Blue", False),
    ],
)
def test_a_column_unlike_the_arms_is_asked_about(saved, header, is_binary):
    path = saved(beside_a_flag(header, is_binary))
    with pytest.raises(InputError, match=r"column 1 .* may describe the round.*--columns"):
        read_data(rewards=path)
    assert len(read_data(rewards=path, columns="1,2,3").arm_names) == 3


@pytest.mark.parametrize(
    ("header", "is_binary"), [("A,B,C", False), ("Control,A,B", False), ("Old page,A,B", True), ("Tan,Red,Blue", True)]
)
def test_arms_that_belong_together_are_read(saved, header, is_binary):
    assert read_data(rewards=saved(beside_a_flag(header, is_binary))).arm_names == header.split(",")


@pytest.mark.parametrize("header", ["treated,converted", "price,revenue", "shown,clicked"])
def test_a_log_of_numbered_arms_is_no_table(saved, header):
    with pytest.raises(InputError, match="may be meant for --log"):
        read_data(rewards=saved(f"{header}\n0,1\n1,1\n1,0\n0,0\n"))


def test_a_feature_is_not_one_of_the_lettered_arms(saved):
    with pytest.raises(InputError, match=r"'x1'\) is unlike the other columns"):
        read_data(rewards=saved("x1,A,B\n0.3,0.5,0.1\n0.7,0.2,0.9\n"))


@pytest.mark.parametrize("name", ["epsilon", "action", "regret", "mobile", "gender", "p_value"])
def test_a_column_named_as_a_rounds_feature_is_asked_about_beside_any_arms(saved, name):
    with pytest.raises(InputError, match="may describe the round"):
        read_data(rewards=saved(f"{name},red,blue\n1,0,1\n0,1,0\n0,0,0\n1,1,1\n"))


@pytest.mark.parametrize(
    "names",
    [
        "A_ctr,A_cvr,B_ctr,B_cvr",
        "mean red,mean blue,sem red,sem blue",
        "A,A (spread),B,B (spread)",
        "rateOld,rateNew,bounceOld,bounceNew",
        "Klicks 1,Klicks 2,Käufe 1,Käufe 2",
    ],
)
def test_several_metrics_of_each_arm_are_asked_about(saved, names):
    path = saved(f"{names}\n{SPACED.replace(' ', ',')}")
    with pytest.raises(InputError, match="several metrics of each arm"):
        read_data(rewards=path)
    assert len(read_data(rewards=path, columns="1,2,3,4", default_arm=names.split(",")[0]).means) == 4


@pytest.mark.parametrize(
    "names", ["size 1x1,size 1x2,size 2x1,size 2x2", "$9.49,$9.99,$19.49,$19.99", "red big,red small,blue big,green"]
)
def test_names_that_share_words_may_be_arms(saved, names):
    assert len(read_data(rewards=saved(f"{names}\n{SPACED.replace(' ', ',')}"), header=1).means) == 4


def test_a_time_from_0_to_1_is_asked_about_wherever_it_stands(saved):
    with pytest.raises(InputError, match="may number the rounds"):
        read_data(rewards=saved("A,B,t\n" + "".join(f"{row % 2},{row % 3 % 2},0.{row}\n" for row in range(10))))


def test_a_flag_of_treatment_beside_an_outcome_is_a_log(saved):
    with pytest.raises(InputError, match="meant for --log"):
        read_data(rewards=saved("is_treatment,purchased\n0,1\n1,1\n0,0\n"))


@pytest.mark.parametrize(("name", "rounds"), [("t", (4, 3, 2, 1, 0)), ("k", (3, 1, 5, 2, 4)), ("n", (8, 2, 32, 4, 16))])
def test_a_counter_in_any_order_and_place_is_asked_about(saved, name, rounds):
    rows = "".join(f"{40 + 7 * row % 5 * 3},{55 - row % 3},{label}\n" for row, label in enumerate(rounds))
    with pytest.raises(InputError, match="may number the rounds"):
        read_data(rewards=saved(f"A,B,{name}\n{rows}"), range="0,100")


def test_a_time_that_falls_from_1_to_0_is_asked_about(saved):
    with pytest.raises(InputError, match="may number the rounds"):
        read_data(rewards=saved("time,A,B\n0.75,0.3,0.9\n0.5,0.8,0.1\n0.25,0.2,0.6\n"))


@pytest.mark.parametrize(
    "name", ["control_ma7", "Control (7-day avg)", "control.1", "blue_floor", "confidence", "P(blue>control)"]
)
def test_a_column_about_the_arms_is_asked_about(saved, name):
    with pytest.raises(InputError, match=r"column 4 .* no arm"):
        read_data(rewards=saved(f"control,red,blue,{name}\n{SPACED.replace(' ', ',')}"))


@pytest.mark.parametrize("name", ["blue v2", "blue 2", "red+blue", "green"])
def test_a_version_or_a_mix_of_arms_is_an_arm(saved, name):
    assert len(read_data(rewards=saved(f"control,red,blue,{name}\n{SPACED.replace(' ', ',')}")).means) == 4


def test_an_arm_that_is_named_like_an_id_is_asked_about():
    table = {"Password": [0, 1, 0, 0], "SMS": [1, 0, 0, 1], "Face ID": [1, 1, 0, 1]}
    with pytest.raises(InputError, match="may be an arm or an id"):
        read_data(rewards=table)
    assert read_data(rewards=table, columns=list(table)).arm_names == list(table)


@pytest.mark.parametrize(
    "cells", [[True] * 12, [0.5] * 12, [step / 11 for step in range(12)]], ids=["true", "half", "ramp"]
)
def test_a_setting_beside_a_default_and_varied_arms_is_asked_about(cells):
    varied = {name: [(place * row % 7) / 7 for row in range(12)] for place, name in enumerate(["blue", "green"], 2)}
    with pytest.raises(InputError, match=r"'valid'.* is unlike the other columns"):
        read_data(rewards={"control": [0.5] * 12, **varied, "valid": cells})
    assert len(read_data(rewards={"valid": cells, **varied}).arm_names) == 3


def test_a_flag_beside_very_small_rewards_is_asked_about():
    small = {name: [(place * row % 7) / 10**4 for row in range(12)] for place, name in enumerate(["blue", "green"], 2)}
    with pytest.raises(InputError, match=r"'valid'.* is unlike the other columns"):
        read_data(rewards={**small, "valid": [0, 1, 1] * 4})
