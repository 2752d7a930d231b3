"""The figure of a result says what the runs and the theorem say."""

import inspect
import random

import numpy as np
import pytest
from first_arm import FirstArm
from matplotlib.figure import Figure
from matplotlib.markers import CARETDOWN
from regretproof.algorithms.policies import BUILT_IN
from regretproof.bounds import bound
from regretproof.bounds.catalogue import CATALOGUE
from regretproof.verification import simulate, trace, verify
from regretproof.verification.figures import plot_sweep
from regretproof.verification.output import record_of
from regretproof.verification.output.claim_panels import PANELS, distribution_panels


def drawn(result, kind):
    return next(panel.keywords for panel in result.record().charts[0].panels if panel.kind == kind)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_claim_of_every_theorem_is_in_its_figure(name):
    result = verify(name, horizon=2000, runs=4, workers=1)
    figure = result.plot()
    words = " ".join(text for ax in figure.axes for text in (ax.get_title("left"), *(t.get_text() for t in ax.texts)))
    assert all(finding.name in words and finding.verdict.value in words for finding in result.claims)
    assert f"{name}, variant corrected" in figure.texts[0].get_text()


def test_a_quantity_with_no_panel_is_an_error_and_the_general_one_serves_it(monkeypatch):
    monkeypatch.delitem(PANELS, "regret")
    result = verify("exp3-ix", horizon=50, runs=8, workers=1)
    with pytest.raises(LookupError, match="No panel is registered for the quantity 'regret'"):
        result.plot()
    monkeypatch.setitem(PANELS, "regret", distribution_panels)
    panel = drawn(result, "tail")
    assert (panel["bound"], panel["delta"]) == (result["regret"].bound, 0.05)
    assert list(panel["series"][0]["values"]) == list(result.summaries["regret"].values)


def test_an_anytime_bound_is_the_theorems_at_each_round():
    panel = drawn(verify("exp3-anytime", horizon=500, runs=4, workers=1), "regret")
    np.testing.assert_allclose(panel["bounds"][0]["y"], 2 * np.sqrt(panel["rounds"] * 3 * np.log(3)))
    np.testing.assert_allclose(panel["ceiling"], (0.8 - 0.2) * panel["rounds"])


class SwitchesHalfway(FirstArm):
    def __init__(self, setting, rng):
        self.arms = iter([2 * t // setting.horizon for t in range(500)])

    def choose(self, context):
        return next(self.arms)


@pytest.mark.parametrize("policy", ["ucb", "gaussian-thompson", "index:mean + sqrt(log(t)/pulls)", FirstArm])
def test_an_anytime_bound_is_a_curve_for_any_policy_that_ignores_the_horizon(policy):
    panel = drawn(verify("ucb1", policy=policy, bound="9*log(n)", horizon=500, runs=4, workers=1), "regret")
    np.testing.assert_allclose(panel["bounds"][0]["y"], 9 * np.log(panel["rounds"]))


def test_each_policy_that_reads_the_horizon_says_so():
    for kind in BUILT_IN.values():
        assert kind.reads_horizon == ("setting.horizon" in inspect.getsource(kind)), kind


def test_the_interval_of_a_mean_is_within_the_axes():
    result = verify("exp3", policy="index:mean", runs=30, horizon=500, workers=1)
    (foot, top), (low, high) = result.plot().axes[0].get_ylim(), result["regret"].interval
    assert foot <= low == 0 < 1.5 * result["regret"].bound < high <= top


def test_a_legend_stays_on_the_sheet_under_a_label_of_two_lines():
    figure = record_of(bound("epsilon-greedy")).plot()
    assert "\n" in figure.axes[0].get_ylabel()
    assert figure.axes[0].get_legend().get_window_extent().x1 < figure.bbox.x1


def test_a_bar_that_a_logarithmic_axis_cannot_hold_ends_in_an_arrowhead():
    series = [{"label": "a", "y": [1, 100], "low": [0, 50], "high": [2, 200]}]
    ax = plot_sweep([1, 2], series, yscale="log", ax=Figure().add_subplot())
    (arrow,) = [line for line in ax.lines if line.get_marker() == CARETDOWN]
    assert arrow.get_xydata().tolist() == [[1, ax.get_ylim()[0]]]


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("exp3", {}),
        ("moss", {}),
        ("ucb-delta", {}),
        ("ucb1", {"policy": "index:mean + sqrt(log(n)/pulls)"}),
        ("ucb1", {"policy": "sequential-halving"}),
        ("ucb1", {"policy": SwitchesHalfway}),
        ("conservative-ucb-expected", {}),
        ("exp3-anytime", {"policy": "exp3"}),
        ("safe-play", {"base": "exp3-ix", "base_regret": "9*sqrt(t)"}),
    ],
)
def test_a_bound_tuned_to_the_horizon_is_drawn_only_there(name, keywords):
    result = verify(name, horizon=500, runs=4, workers=1, **keywords)
    assert drawn(result, "regret")["bounds"][0]["y"] == result["regret"].bound
    at_bound = [line for line in result.plot().axes[0].lines if result["regret"].bound in line.get_ydata()]
    assert [list(line.get_xdata()) for line in at_bound] == [[500]]


def test_the_ceiling_of_a_table_is_its_best_arm_less_each_rounds_worst():
    table = np.random.default_rng(0).random((300, 3))
    panel = drawn(simulate("exp3", rewards=table, runs=2, workers=1), "regret")
    expected = [table[:t].sum(axis=0).max() - table[:t].min(axis=1).sum() for t in panel["rounds"]]
    np.testing.assert_allclose(panel["ceiling"], expected)


def test_the_worst_run_is_drawn_even_if_its_path_was_not_kept():
    instance = {"variant": "printed", "means": "0.1,0", "alpha": 0.5, "delta": 1e-4, "horizon": 200}
    result = verify("conservative-ucb", claim="budget", runs=50_000, workers=1, **instance)
    summary = result.summaries["lowest_budget_in_means"]
    assert summary.least < summary.paths.min()
    traced = trace("conservative-ucb", run=summary.run_of_least, **instance)
    panel = drawn(result, "budget")
    lowest_since_the_last_point = [part.min() for part in np.split(traced["budget_in_means"], panel["rounds"][:-1])]
    np.testing.assert_allclose(panel["worst"], lowest_since_the_last_point, atol=1e-9)


def test_a_run_that_cannot_be_repeated_is_not_passed_off_as_the_worst():
    own = random.Random(0)

    class Fickle:
        made, replayable = 0, False

        def __init__(self, setting, rng):
            Fickle.made += 1
            self.reckless = 1060 < Fickle.made < 1070

        def choose(self, context):
            return 2 if self.reckless else own.randrange(2)

        def update(self, arm, reward):
            pass

    result = verify("conservative-ucb", policy=Fickle, claim="budget", horizon=5, runs=1100, workers=1)
    assert result["budget"].failures and drawn(result, "budget")["worst_label"].startswith("worst of 1,024:")


def test_the_lower_bound_is_drawn_with_the_regret_and_the_upper_bound():
    result = verify("conservative-lower-bound", horizon=2000, runs=8, workers=1)
    panel, first = drawn(result, "family"), result["regret"].details["family"][0]
    upper = bound("conservative-ucb-expected", means=first["means"], alpha=0.1, horizon=2000).bounds["regret"]
    assert panel["lower_bound"] == result["regret"].limit and panel["regret"].max() == result["regret"].estimate
    assert panel["upper_bounds"][0] == pytest.approx(upper)


def test_thinning_a_long_trace_hides_no_dip():
    traced = trace("ucb", means="0.5,0.5", alpha=0, horizon=20_000)
    budgets = next(p.keywords for p in traced.record().charts[0].panels if p.keywords["title"] == "budget")
    assert len(budgets["rounds"]) <= 1000 and budgets["series"][1]["y"].min() == traced["budget_in_rewards"].min()
