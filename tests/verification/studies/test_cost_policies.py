"""The policies that `cost` compares."""

import json
import re

import pytest
from regretproof.bounds.errors import InputError
from regretproof.cli.main import run
from regretproof.verification import cost, simulate, study
from regretproof.verification.studies.cost_policies import USUAL_POLICIES

QUESTION = {"means": [0.3, 0.5], "noise": "bernoulli", "horizon": 200, "runs": 8, "workers": 1}
LAST_ARM = """
class LastArm:
    def __init__(self, setting, rng):
        self.arm = setting.arms - setting.params.get("back", 1)

    def choose(self, context):
        return self.arm

    def update(self, arm, reward):
        pass
"""


def added(result):
    return {row["policy"]: row for row in result.rows if row["policy"] not in USUAL_POLICIES}


def test_each_parameter_goes_to_the_policies_that_take_it():
    rows = added(cost(policy=["epsilon-greedy", "exp3-auer", "etc"], params={"epsilon": 0.2, "gamma": 0.3}, **QUESTION))
    assert list(rows) == ["epsilon-greedy (epsilon 0.2)", "exp3-auer (gamma 0.3)", "etc"]
    alone = simulate("epsilon-greedy", params={"epsilon": 0.2}, **QUESTION).pseudo_regret.mean
    assert rows["epsilon-greedy (epsilon 0.2)"]["cost"] == pytest.approx(alone)


def test_a_class_goes_without_a_parameter_that_only_another_policy_reads(tmp_path):
    (tmp_path / "mine.py").write_text(LAST_ARM)
    policies = [f"{tmp_path / 'mine.py'}:LastArm", "epsilon-greedy"]
    result = cost(policy=policies, params={"epsilon": 0.2, "back": 2}, **QUESTION)
    (mine, row), (built_in, _) = added(result).items()
    assert mine.endswith("LastArm (back 2)") and built_in == "epsilon-greedy (epsilon 0.2)"
    assert row["cost"] == pytest.approx(200 * 0.2) and "epsilon=0.2" in result.command
    with pytest.raises(InputError, match=r"gamma is given, but .*LastArm never reads it"):
        cost(policy=policies, params={"epsilon": 0.2, "gamma": 0.3}, **QUESTION)


def test_a_value_that_is_given_to_one_class_alone_must_be_read(tmp_path):
    (tmp_path / "mine.py").write_text(LAST_ARM)
    values = {f"{tmp_path / 'mine.py'}:LastArm": 0.3, "epsilon-greedy": 0.1}
    with pytest.raises(InputError, match="LastArm never reads it"):
        cost(policy=[{"policy": name, "params": {"epsilon": each}} for name, each in values.items()], **QUESTION)


def test_an_index_is_a_row_and_its_command_repeats_it(capsys):
    result = cost(policy="index:mean + sqrt(c*log(t)/pulls)", params={"c": 0.5}, **QUESTION)
    ((name, row),) = added(result).items()
    assert name == "index:mean + sqrt(c*log(t)/pulls) (c 0.5)"
    # With sigma = 1/2 that is UCB's own index.
    assert row["cost"] == pytest.approx(result.row(0.05, "ucb")["cost"])
    assert run([*result.command, "--workers", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == result.to_json()["rows"]


def test_the_answer_says_what_cucb2_gains():
    result = cost(**{**QUESTION, "means": [0.3, 0.31, 0.32, 0.38], "alpha": 0.05, "horizon": 5000, "runs": 64})
    gain = result.row(0.05)["cost"] - result.row(0.05, "cucb2")["cost"]
    assert re.search(rf"CUCB2, with the same guarantee, earns {gain:.3g} \(.*\) more than", result.answer(0.05))


def test_a_policy_is_shown_once():
    names = [row["policy"] for row in cost(policy=["ucb", "etc", "etc"], **QUESTION).rows]
    assert (names.count("ucb"), names.count("etc")) == (1, 1)


def test_every_policy_faces_the_defaults_noise():
    result = cost(policy="safe-play-exp3-ix", **{**QUESTION, "horizon": 5, "runs": 50})
    # All play only the default at first, so they fall short by the same bad luck.
    shortfalls = [result.row(0.05, name)["shortfall_q95"] for name in ("safe-play", "safe-play-exp3-ix")]
    assert min(shortfalls) > 0.5


def test_a_users_class_on_data_from_the_command_its_replay_and_a_study_file(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(LAST_ARM)
    (tmp_path / "counts.csv").write_text("arm,trials,successes\nold,100,10\nbest,100,50\nnew,100,20\n")
    data = ["--counts", str(tmp_path / "counts.csv"), "--runs", "4", "--workers", "1"]
    policies = ["--policy", f"{tmp_path / 'mine.py'}:LastArm", "--policy", "etc", "--param", "back=1"]
    assert run(["cost", *data, *policies, "--json", "--out", str(tmp_path / "out")]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["policy"] for row in rows[-2:]] == ["LastArm (back 1)", "etc"]
    assert rows[-2]["cost_low"] < rows[-2]["cost"] == pytest.approx(300 * 0.3) and rows[-2]["cost_high"] > 100
    assert run([*json.loads((tmp_path / "out" / "record.json").read_text("utf-8"))["command"], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == rows
    (tmp_path / "cost.toml").write_text(
        'kind = "cost"\ncounts = "counts.csv"\nruns = 4\npolicies = [{ policy = "mine.py:LastArm", label = "mine" }]'
    )
    assert added(study(tmp_path / "cost.toml", workers=1))["mine"]["cost_high"] == rows[-2]["cost_high"]


def test_what_the_command_cannot_say_has_no_replay():
    rates = [{"policy": "epsilon-greedy", "params": {"epsilon": each}} for each in (0.1, 0.2)]
    result = cost(policy=rates, **QUESTION)
    assert len(added(result)) == 2 and result.command is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ({"policy": "epsilon-gredy"}, "Did you mean 'epsilon-greedy'"),
        ({"params": {"epsilon": 0.1}}, "add the --policy"),
        ({"policy": "etc", "params": {"epsilon": 0.1}}, "parameter of etc"),
        ({"policy": {"policy": "etc", "label": "ucb"}}, "one of the usual rows"),
    ],
)
def test_bad_policies_are_refused(words, message):
    with pytest.raises(InputError, match=message):
        cost(**words, **QUESTION)
