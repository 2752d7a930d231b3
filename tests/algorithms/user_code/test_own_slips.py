"""Slips in users' own theorems, policies and noise: each gives the right number, or a refusal that names it."""

from dataclasses import replace

import numpy as np
import pytest
from regretproof.algorithms.players import read_params
from regretproof.bounds import Assumption, Claim, Game, Holds, InputError, Quantity, Theorem, bound, show, theorem
from regretproof.bounds.catalogue import CATALOGUE
from regretproof.bounds.errors import AssumptionError
from regretproof.bounds.symbols import Delta, K, L, alpha, arms, delta, eta, n, psi, s, t, width
from regretproof.verification import conform, simulate, stress, study, verify
from regretproof.verification.experiment import Experiment
from regretproof.verification.output import record_of
from regretproof.verification.studies.growth import leading_power
from sympy import Idx, Piecewise, Sum, Symbol, log, sqrt

c, gap = Symbol("c"), Symbol("gap")
SMALL = {"means": (0.5, 0.9, 0.1), "horizon": 50}


class Fixed:
    def __init__(self, setting, rng):
        self.arm = setting.params.pop("arm", 0)

    def choose(self, context):
        return self.arm

    def update(self, arm, reward):
        pass


class TakesAll(Fixed):
    def __init__(self, setting, rng):
        vars(self).update({"arm": 0, **setting.params})


def mine(limit=n / 10, quantity=Quantity.PSEUDO_REGRET, holds=Holds.IN_EXPECTATION, **fields):
    usual = {"game": Game.STOCHASTIC, "policy": Fixed, "default_instance": SMALL}
    return Theorem(name="mine", claims=[Claim("regret", quantity, holds, limit)], **usual | fields)


def tuning(stated, **words):
    return Experiment(stated, **words).player.policy.setting.params


def lower(limit, **fields):
    return Experiment(mine(limit, Quantity.WORST_CASE_REGRET, **fields), alpha=0.1)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: tuning(mine(tuning={delta: 1 / n**2})), "delta is the instance's"),
        (lambda: tuning(mine(tuning={alpha: 3}), alpha=0.1), "alpha is the instance's"),
        (lambda: mine(definitions={K: K - 1}), "circular: K from K"),
        (lambda: mine(definitions={c: psi(1), psi(s): c * s}), "circular"),
        (lambda: mine(definitions={L: log(s), psi(s): L * s}), r"define L\(s\)"),
        (lambda: Assumption(Symbol("c", positive=True) > 0), "never be checked"),
        (lambda: Claim("r", Quantity.REGRET, Holds.ON_EVERY_RUN, n, 0.5), "no failure_probability"),
        (lambda: verify("ucb1", bound="harmonic(n)"), "no function for harmonic.* write it out"),
        (lambda: repr(bound(mine(Piecewise((1, n > 2))))), r"end it with .* \(0, True\)"),
        (lambda: bound("exp3", bound="n/0"), "no finite value"),
        (lambda: tuning(mine(tuning={c: sqrt(K - 4)})), "c has no value"),
        (lambda: tuning(mine(tuning={c: Sum(1 / s, (s, 1, t))})), "closed form"),
        (lambda: tuning(mine(policy="exp3", tuning={eta: 1 / abs(t - 501)}), horizon=1000), "no finite value"),
        (lambda: tuning(mine(c, definitions={c: 1}), params={"c": 2}), "does not let --param change c"),
        (lambda: tuning(mine(policy="exp3"), params={"eta": 5}), "does not let --param change eta"),
        (lambda: tuning(mine(policy="exp3-ix", tuning={eta: 0.5})), "put gamma in the tuning"),
        (
            lambda: tuning(mine(policy="conservative-ucb", conservative=True, default_mean_known=False), alpha=0.1),
            "hides the default's mean",
        ),
        (lambda: lower(5, definitions={gap: 0.2}), "conservative=True"),
        (lambda: lower(5, conservative=True), "gap"),
        (lambda: lower(n * Delta[0], definitions={gap: 0.2}, conservative=True), r"only mu\[0\]"),
    ],
)
def test_a_theorem_that_would_be_misread_is_refused(slip, message):
    with pytest.raises(InputError, match=message):
        slip()


def test_symbols_are_matched_by_name():
    stated = mine(definitions={Symbol("K", positive=True): arms - 1}, tuning={eta: K / Symbol("t", integer=True)})
    assert tuning(stated)["eta"](4) == 0.5
    assert bound(mine(Sum(Delta[Idx("j")], (Idx("j"), 0, 2)))).bounds["regret"] == pytest.approx(1.2)


def test_a_gap_is_the_difference_of_the_decimals():
    halves = "sum(1 for i in 0..1 if Delta[i] > 0.1) + sum(10 for i in 0..1 if Delta[i] <= 0.1)"
    assert bound(mine(), means=[0.4, 0.3], bound=halves).bounds["regret"] == 20


def test_a_built_in_policy_plays_at_the_tuning_of_a_theorem_that_names_none():
    assert tuning(replace(theorem("exp3"), tuning={eta: 5})) == {"eta": 5}
    assert tuning(mine(policy=None, tuning={eta: 5}), policy="exp3") == {"eta": 5}
    notes = " ".join(Experiment(mine(tuning={eta: 5}), policy="exp3").notes)
    assert "exp3 plays at its own tuning" in notes


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_copy_of_a_shipped_theorem_is_tuned_alike(name):
    assert repr(tuning(replace(theorem(name)))) == repr(tuning(name))


def test_a_parameter_that_moves_no_bound_is_pointed_out():
    assert "--param arm goes only" in Experiment(mine(c, tuning={c: 1}, free=["c"]), params={"arm": 2}).notes[0]


def test_a_tuning_in_pieces_compiles():
    same = [
        verify(mine(policy="exp3", tuning={eta: rate}), noise="bernoulli", runs=16)["regret"].estimate
        for rate in (Piecewise((5, t > n), (0.25, t >= 1)), 0.25)
    ]
    assert same[0] == pytest.approx(same[1])


def test_other_means_keep_the_theorems_noise():
    stated = mine(default_instance={**SMALL, "noise": "bernoulli"})
    assert "noise bernoulli" in str(Experiment(stated, means=[0.1, 0.2]).instance)


def test_vacuity_of_a_constant_width_and_of_a_budget_that_earlier_contexts_fill():
    covering = mine(None, Quantity.COVERAGE, Holds.WITH_PROBABILITY, policy="conservative-ucb", tuning={width: 1})
    assert Experiment(covering, alpha=0.1, noise="bernoulli").vacuous
    budget = mine(None, Quantity.MEAN_BUDGET, game=Game.CONTEXTUAL, conservative=True)
    instance = {"means": [[0.5, 0.9], [0.5, 0.42]], "alpha": 0.1}
    assert Experiment(budget, contexts=[0, 1], **instance).vacuous
    assert not Experiment(budget, contexts=[1, 0], **instance).vacuous


def test_each_run_has_its_own_params():
    assert simulate(Fixed, params={"arm": 1}, runs=8, **SMALL).pseudo_regret.greatest == 0


class ByContext:
    def __init__(self, setting, rng):
        self.contexts = setting.contexts

    def rewards(self, t):
        return np.arange(2) == (t - 1) % self.contexts


def test_an_adversarys_series_is_read_by_its_labels_and_a_misnamed_hook_is_refused():
    class Labelled(ByContext):
        def rewards(self, t):
            return pytest.importorskip("pandas").Series({1: 0.1, 0: 0.9})

    class Misnamed(ByContext):
        def update(self, arm): ...

    assert simulate(Fixed, adversary=Labelled, arms=2, horizon=5, runs=2).regret.mean == 0
    with pytest.raises(InputError, match="observe"):
        simulate(Fixed, adversary=Misnamed, arms=2, horizon=5, runs=2)


def forwarding(inner):
    class Forwards:
        def __init__(self, setting, rng):
            self.inner = inner(setting, rng)

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def choose(self, context):
            return self.inner.choose(context)

        def update(self, arm, reward): ...

    return Forwards


@pytest.mark.parametrize("wrap", [forwarding, lambda inner: lambda setting, rng: inner(setting, rng)])
def test_a_wrappers_optional_methods_are_called_whichever_claim_is_tested(wrap):
    class AvoidsLast:
        def __init__(self, setting, rng):
            self.last = 1

        def rewards(self, t):
            return np.arange(2) != self.last

        def observe(self, arm):
            self.last = arm

    class Stops(Fixed):
        def recommend(self):
            return 1

    assert simulate(Fixed, adversary=wrap(AvoidsLast), arms=2, horizon=10, runs=2).regret.mean == 8
    stated = mine(policy=wrap(Stops))
    stated = replace(stated, claims=[*stated.claims, Claim("pulls", Quantity.PULLS_TO_STOP, Holds.WITH_PROBABILITY, 5)])
    assert verify(stated, claim="regret", runs=2)["regret"].estimate == pytest.approx(0.4)


def test_a_recommend_that_needs_arguments_is_left_alone():
    class Recommender(Fixed):
        def recommend(self, user):
            return 1

    assert simulate(Recommender, runs=2, **SMALL).pseudo_regret.mean == pytest.approx(20)


def test_an_adversary_is_told_the_contexts():
    assert simulate(Fixed, adversary=ByContext, arms=2, contexts=2, horizon=50, runs=2).regret.mean == 25


def noise(share_of_mean, deviation):
    class Noise:
        def __init__(self, setting, rng):
            self.rng = rng

        def reward(self, arm, mean):
            return share_of_mean * mean + deviation * self.rng.normal()

    return Noise


@pytest.mark.parametrize("law", [noise(0, 0.5), noise(1, 0.7)])
def test_noise_that_is_not_as_declared_breaks_an_assumption(law):
    with pytest.raises(AssumptionError, match="pulls of arm"):
        verify(mine(), noise=law, sigma=0.5, runs=64)


def test_a_study_holds_noise_to_its_word_whatever_it_measures():
    with pytest.raises(AssumptionError, match="pulls of arm"):
        study(theorems=[mine()], noise=noise(0, 0.5), sigma=0.5, runs=64, measure="default_share", workers=1)


def test_noise_that_just_meets_its_sigma_passes():
    assert verify(mine(), noise=noise(1, 0.5), sigma=0.5, runs=64).verdict == "refuted"


def test_a_replay_gives_each_parameter_its_type_again():
    params = {"careful": False, "start": 1.0, "count": 1, "mode": "fast"}
    words = Experiment("exp3", policy=TakesAll, params=params).arguments()
    assert repr(read_params([word for word in words if "=" in word])) == repr(params)


def test_stress_keeps_the_sigma_that_a_theorems_own_noise_declares():
    stated = mine(n / 2, default_instance={**SMALL, "noise": noise(1, 0.5), "sigma": 0.5})
    assert stress(stated, **SMALL, tries=25, workers=1).verdict == "unrefuted"


def test_a_report_states_the_bound_for_the_tuning_that_was_given():
    (statement,) = record_of(bound("exp3", params={"eta": 0.5})).statements
    assert r"\eta" in statement["claims"][0]["latex"] and not statement["tuning"]


def test_a_report_credits_the_proof_of_a_joint_claim():
    (statement,) = verify("conservative-ucb", claim="together", runs=2, workers=1, **SMALL).record().statements
    assert statement["claims"][-1]["proof"] == "proved from cited facts"


def test_coverage_is_typeset_with_the_theorems_own_width():
    usual = theorem("conservative-ucb")
    assert r"\le \sqrt{\psi(s)/s}" in show(usual).latex
    assert r"\le \sqrt{\psi(s)/s}" not in show(replace(usual, tuning={width: 1 / s})).latex


def test_a_study_gives_another_policy_no_credit_for_the_proof():
    result = study(theorems=["exp3", {"theorem": "exp3", "policy": Fixed}], horizon=20, runs=2, workers=1)
    assert ["Any proof is about that policy" in each["rule"] for each in result.record().statements] == [False, True]


def test_conform_points_out_a_parameter_that_retunes_nothing():
    (note,) = conform("fixed-arm", policy=TakesAll, params={"arm": 1, "arn": 1}, probe=0, seconds=0.1, workers=1).notes
    assert note.startswith("--param arn goes only")


def test_a_search_over_horizons_ends_where_the_assumptions_do():
    capped = mine(40, assumptions=[Assumption(n <= 1000)])
    solved = bound(capped, horizon=10, regret_per_round=0.125).solved["regret"]
    assert solved == {"informative_from": 51, "horizon_for_regret_per_round": 320}


def test_a_copy_with_another_bound_does_not_keep_the_shipped_rate():
    usual = theorem("safe-play-exp3-ix")
    copy = replace(usual, claims=[replace(usual.claim("regret"), bound=n**0.75)])
    assert show(copy).to_json()["claims"][0]["rate"] is None
    assert show(replace(usual)).to_json()["claims"][1]["rate"]
    assert leading_power(show(copy).applied, copy.claims[0], "horizon") == 0.75


def test_a_study_points_out_a_parameter_that_moves_no_bound_and_replays_own_noise(tmp_path):
    (file := tmp_path / "exact.py").write_text(
        "class Exact:\n    def __init__(self, setting, rng): ...\n    def reward(self, arm, mean): return mean\n"
    )
    stated = mine(c, tuning={c: 1}, free=["c"])
    words = {"noise": f"{file}:Exact", "sigma": 1, "runs": 2, "workers": 1, **SMALL}
    assert "--param arm goes only" in study(theorems=[stated], sweep={"params.arm": [1, 2]}, **words).notes[0]
    assert words["noise"] in study(theorems=["conservative-ucb"], **words).points[0]["replay"]
