import json

import pytest
from regretproof.bounds import bound
from regretproof.bounds.errors import InputError
from regretproof.cli.main import run
from regretproof.verification import read_data, simulate
from regretproof.verification.simulator import Simulator

COUNTS = {"[red]=SUM(A1)": (100, 75), "Old": (200, 50)}


def test_simulate_reports_each_arm_by_name():
    result = simulate("equal-split", counts=COUNTS, default_arm="old", horizon=1000, runs=64, workers=1)
    old, new = result.to_json()["arms"]
    assert [(arm["name"], arm["observations"], arm["mean"]) for arm in (old, new)] == [
        ("Old", 200, 0.25),
        ("[red]=SUM(A1)", 100, 0.75),
    ]
    assert old["share"] + new["share"] == pytest.approx(1)
    assert result.pseudo_regret.mean == pytest.approx(old["share"] * 1000 * 0.5)
    assert "Old (default)" in repr(result) and "[red]=SUM(A1)" in repr(result)


def notes(policy, **what):
    return " ".join(Simulator(policy, **what).instance.notes)


def test_the_notes_say_what_is_assumed():
    table = {"New": [0, 1, 1], "Control": [1, 0, 1]}
    assert "default arm is 'Control'" in notes("ucb", rewards=table)
    assert "taken as true" in notes("ucb", rewards=table)
    assert "replayed" in notes("exp3", rewards=table)
    assert "assumes a randomised log" in notes("ucb", log=table)
    assert "taken as true" in notes("ucb", counts=COUNTS)


def test_the_notes_say_what_a_range_does_to_alpha():
    log = {"Control": [30, 50], "New": [20, 70]}
    assert "still a share of the default's reward" in notes("ucb", log=log, range=(0, 100), alpha=0.1)
    # The floor is 20 + 0.9 * (40 - 20) = 38.
    assert "allows 2 a round below its mean of 40, or 5% of it" in notes("ucb", log=log, range=(20, 100), alpha=0.1)
    instance = Simulator("ucb", log=log, range=(20, 100), alpha=0.1).instance
    assert 20 + 80 * instance.floor == pytest.approx(38)


def test_bound_and_show_take_data(saved, capsys):
    path = str(saved("arm,n,clicks\nNew,100,75\nOld,200,50\n"))
    expected = bound("conservative-ucb", means=[0.25, 0.75], noise="bernoulli").bounds
    assert bound("conservative-ucb", rewards=read_data(counts=path, default_arm="Old")).bounds == expected
    assert run(["bound", "conservative-ucb", "--counts", path, "--default-arm", "Old", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["bounds"] == expected
    assert run(["show", "conservative-ucb", "--counts", path]) == 0
    assert "arms Old, New" in " ".join(capsys.readouterr().out.split())
    with pytest.raises(InputError, match="read_data"):
        bound("conservative-ucb", counts=path)


def test_the_echoed_arguments_give_the_same_instance(saved, capsys):
    path = saved('x;"a, b";c\n1;1,250;7\n2;3;4\n')
    what = {"columns": ["c", "a, b"], "default_arm": "a, b", "range": (-1, 9), "header": 1, "decimal": ","}
    instance = Simulator("ucb", rewards=path, alpha=0.5, **what).instance
    assert instance.means.tolist() == pytest.approx([0.3125, 0.65])
    assert run(["bound", "conservative-ucb", *instance.arguments(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["instance"] == instance.to_json()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--default-arm", "Old"], "none are given"),
        (["--counts", "c.csv", "--means", "0.5,0.6"], "each sets the rewards"),
        (["--log", "absent.csv"], "cannot be read"),
    ],
)
def test_bad_options_exit_with_2(arguments, message, capsys):
    assert run(["simulate", "ucb", *arguments]) == 2
    assert message in capsys.readouterr().err
