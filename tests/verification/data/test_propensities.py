"""Logs whose arms were chosen with unequal chances."""

import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import cost, read_data, simulate
from regretproof.verification.simulator import Simulator


def targeted_log(rows=20_000, name="propensity", amount=1.0):
    """Half the users buy at the rate 0.6 and mostly see A; the rest at 0.1, and mostly see B. Both means are 0.35."""
    rng = np.random.default_rng(0)
    is_keen = rng.random(rows) < 0.5
    chance = np.where(is_keen, 0.9, 0.1)
    sees_a = rng.random(rows) < chance
    rewards = amount * (rng.random(rows) < np.where(is_keen, 0.6, 0.1))
    return pd.DataFrame(
        {"arm": np.where(sees_a, "A", "B"), "reward": rewards, name: np.where(sees_a, chance, 1 - chance)}
    )


@pytest.mark.parametrize("amount", [1, 0.37])
def test_every_command_plays_the_weighted_means(amount):
    log = targeted_log(amount=amount)
    weighted = [np.average(rows.reward, weights=1 / rows.propensity) for _, rows in log.groupby("arm")]
    assert weighted == pytest.approx([0.35 * amount] * 2, abs=0.02)
    assert read_data(log=log).means == pytest.approx(weighted)
    assert read_data(log=log, columns="arm,reward", default_arm="B").means == pytest.approx(weighted[::-1])
    assert Simulator("ucb", log=log).instance.means == pytest.approx(weighted)
    received = simulate("fixed-arm", log=log, alpha=1e-9, horizon=1, runs=20_000).summaries["lowest_budget_in_rewards"]
    assert received.mean == pytest.approx(0, abs=0.015)


def test_cost_does_not_take_targeting_for_a_difference():
    assert cost(log=targeted_log(), horizon=100, runs=8).best is None
    assert cost(log=targeted_log(), propensity="none", horizon=100, runs=8).best == "A"


@pytest.mark.parametrize("name", ["pscore", "propensity_score", "Action Probability"])
def test_usual_names_are_used(name):
    assert read_data(log=targeted_log(name=name)).weights is not None


@pytest.mark.parametrize("name", ["p", "click_prob", "Wahrscheinlichkeit"])
def test_a_column_that_may_be_the_propensity_is_asked_about(saved, name):
    path = saved(targeted_log(500, name).to_csv(index=False))
    with pytest.raises(InputError, match=r"--propensity 3 .*--propensity none"):
        read_data(log=path)
    used, ignored = (read_data(log=path, propensity=choice) for choice in (name, "none"))
    assert used.weights is not None and ignored.weights is None
    assert used.fingerprint != ignored.fingerprint
    assert used.arguments[-2:] == ["--propensity", name]


def test_other_numbers_are_not_asked_about():
    assert read_data(log=targeted_log(500, "age").assign(age=range(18, 518), is_new=[0, 1] * 250)).weights is None


@pytest.mark.parametrize(("value", "message"), [(0, "no propensity"), (1.5, "no propensity"), (None, "is missing")])
def test_a_bad_propensity_is_refused(value, message):
    log = targeted_log(50)
    log.loc[7, "propensity"] = value
    with pytest.raises(InputError, match=f"row 7, column 3.*{message}"):
        read_data(log=log)


def test_the_chance_of_treatment_is_not_taken_for_the_chance_of_the_rows_arm():
    rng = np.random.default_rng(0)
    chance = rng.choice([0.1, 0.9], 4000)
    treated = (rng.random(4000) < chance) * 1
    log = {"treatment": treated, "outcome": rng.integers(2, size=4000)}
    with pytest.raises(InputError, match="chance of treatment"):
        read_data(log=log | {"propensity_score": chance})
    assert read_data(log=log | {"propensity_score": np.where(treated, chance, 1 - chance)}).weights


@pytest.mark.parametrize(("rows", "spread"), [(400, 0.3), (1000, 0.2), (20_000, 0.1)])
@pytest.mark.parametrize("seed", range(5))
def test_a_chance_of_treatment_around_one_half_is_told_from_the_own_arms(rows, spread, seed):
    rng = np.random.default_rng(seed)
    chance = rng.uniform(0.5 - spread, 0.5 + spread, rows)
    is_treated, paid = rng.random((2, rows)) < chance
    pulls = {"treatment": is_treated * 1, "outcome": paid * 1}
    with pytest.raises(InputError, match="If it is the chance of treatment"):
        read_data(log=pulls | {"propensity": chance})
    own = read_data(log=pulls | {"propensity": np.where(is_treated, chance, 1 - chance)})
    assert own.means == pytest.approx([0.5, 0.5], abs=3 / rows**0.5)


@pytest.mark.parametrize("rows", [50, 200, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_a_propensity_score_is_the_own_arms_chance_only_on_evidence(rows, seed):
    rng = np.random.default_rng(seed)
    chance = rng.uniform(0.4, 0.6, rows)
    is_treated, paid = rng.random((2, rows)) < chance
    pulls = {"treatment": is_treated * 1, "outcome": paid * 1, "propensity_score": chance}
    with pytest.raises(InputError, match="If it is the chance of treatment"):
        read_data(log=pulls)
    assert read_data(log=pulls, propensity="propensity_score").weights


def test_a_column_that_lists_each_arms_chance_is_asked_about_under_any_name():
    chances = np.random.default_rng(0).dirichlet([1, 1], 50).tolist()
    with pytest.raises(InputError, match="may hold each pull's propensity"):
        read_data(log={"arm": [0, 1] * 25, "reward": [1, 0, 0, 1, 1] * 10, "pmf": chances})


def test_naming_a_column_does_not_silence_evidence_against_it():
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.1, 0.4, 5000)
    log = {"arm": np.where(rng.random(5000) < chance, "B", "A"), "reward": rng.integers(2, size=5000), "ps": chance}
    with pytest.raises(InputError, match=r"would be about equal.*--rows as-is"):
        read_data(log=log, propensity="ps")
    assert read_data(log=log, propensity="ps", rows="as-is").weights is not None


@pytest.mark.parametrize("cell", ['{{"propensity": {}}}', "model=3 prob={}"])
def test_propensities_within_text_are_asked_about(cell):
    log = {"arm": ["A", "B"] * 3, "reward": [0, 1, 1, 0, 1, 1], "notes": list(map(cell.format, [0.25, 0.75] * 3))}
    with pytest.raises(InputError, match="propensity within its text"):
        read_data(log=log, columns="arm,reward")
    assert read_data(log=log, propensity="none").sizes == [3, 3]
