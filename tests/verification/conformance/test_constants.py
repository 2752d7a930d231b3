"""The parameters that no instance moves are varied, as far as the policy takes them."""

import json
from pathlib import Path

import correct_tuned as correct
import faulty_tuned as faulty
import pytest
from regretproof.algorithms import CompiledPolicy, kernel
from regretproof.algorithms.policies import BUILT_IN
from regretproof.cli.main import run
from regretproof.verification import conform
from regretproof.verification.conformance.probe_choices import CONSTANT_RANGES
from regretproof.verification.conformance.probes import FIRST_STAGE, Probes
from regretproof.verification.conformance.reference import Reference

HERE = Path(__file__).parents[2] / "support"
REFERENCES = [Reference(name) for name, kind in BUILT_IN.items() if "recommendation" not in kind.exposes]
WITH_CONSTANTS = [each for each in [*REFERENCES, Reference("safe-play", base="exp3-auer")] if each.constants]


def short_probes(reference, policy, **fixed):
    probes = Probes(reference, policy, fixed, 0)
    numbers = [number for number, design in enumerate(probes.designs) if design.stage == FIRST_STAGE][:24]
    return [
        probes.probe(number, lambda probe: reference.tested_player(policy, probe.instance, probe.constants))
        for number in numbers
    ]


@pytest.mark.parametrize("reference", WITH_CONSTANTS, ids=lambda each: each.name)
def test_every_constant_is_varied_and_no_probe_is_lost_to_that(reference):
    probes = short_probes(reference, reference.name)
    assert None not in probes and reference.constants.keys() <= CONSTANT_RANGES.keys()
    for name, default in reference.constants.items():
        assert {probe.constants[name] for probe in probes} - {default}


class CompiledGivenArm(CompiledPolicy):
    def attach(self, block):
        block.on("choose", play, (self.setting.params["arm"],))


@kernel
def play(state, now):
    now.arm[:] = state[0]


@pytest.mark.parametrize(
    ("name", "policy", "params", "varied"),
    [
        ("linucb", correct.LinUcbByCholesky, {}, ["lambda", "action_norm", "theta_norm"]),
        ("linucb", correct.LinUcbByCholesky, {"lambda": 2}, ["action_norm", "theta_norm"]),
        ("linucb", correct.LinUcbForUnitVectors, {}, ["lambda"]),
        ("linucb", correct.LinUcbAtTheDefaults, {}, []),
        ("epsilon-greedy", correct.GreedyWithKeywords, {}, ["c", "d"]),
        ("epsilon-greedy", correct.GreedyWithKeywords, {"epsilon": 0.1}, []),
        ("epsilon-greedy", correct.GreedyWithANamespace, {}, ["c"]),
        ("epsilon-greedy", correct.GreedyThatOnlyLogsItsParams, {}, []),
        ("exp3-auer", correct.AuerWithGivenGamma, {}, ["gamma"]),
        ("exp3-auer", correct.AuerAtTheDefault, {}, []),
        ("fixed-arm", CompiledGivenArm, {}, ["arm"]),
    ],
)
def test_only_what_the_policy_takes_is_varied(name, policy, params, varied):
    assert list(Probes(Reference(name, params=params), policy, {}, 0).varied) == varied


def test_vectors_that_are_given_fit_every_probe():
    assert None not in short_probes(Reference("clucb"), "clucb", actions="0.6,0.8;1,0", theta="0.8,0.6")


@pytest.mark.parametrize(("base", "is_varied"), [("ucb", True), ("gaussian-thompson", True), ("exp3", False)])
def test_sigma_is_varied_on_bounded_rewards_if_the_rule_has_it(base, is_varied):
    sigmas = {probe.instance.sigma for probe in short_probes(Reference("safe-play", base=base), "safe-play")}
    assert min(sigmas) == 0.5 and (len(sigmas) > 1) == is_varied


@pytest.mark.parametrize(
    "label",
    [
        *("LambdaReadAndIgnored", "NormsSwapped", "RadiusMayFallBelowOne", "ThetaNormSquared", "GapTimesItsDefault"),
        *("RateKeepsTheDefault", "ArmReadAndIgnored", "TwoAndSquareBothDropped"),
    ],
)
def test_a_slip_that_the_default_hides_is_found(label, without_rivals):
    policy, name, options = faulty.FAULTY[label]
    assert conform(name, policy=policy, workers=1, seconds=600, **options).verdict == "refuted"


@pytest.mark.parametrize("label", correct.CORRECT)
def test_a_correct_policy_is_not_refuted(label, briefly):
    """The probes are long enough for choices to follow the first pulls, which are free."""
    policy, name, options = correct.CORRECT[label]
    assert {result.verdict.value for result in briefly(name, policy, (15, 24, 30), **options)} == {"unrefuted"}


def test_the_report_says_what_was_held(briefly):
    report = repr(next(briefly("linucb", correct.LinUcbForUnitVectors)))
    assert "action_norm = 1, theta_norm = 1" in report and "not seen to read action_norm, theta_norm" in report


def test_a_refutation_names_the_value_and_its_replay_shows_the_same(capsys):
    words = ["conform", "linucb", "--policy", f"{HERE}/faulty_tuned.py:LambdaNotInverted", "--seconds", "600"]
    assert run([*words, "--workers", "1", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    value = found["params"]["lambda"]
    assert value != 1 and f"lambda={value}" in found["replay"] and f"lambda = {value}" in found["rule"]["here"]
    assert found["matches"]["change"] == "with 1/lambda in place of lambda, except in radius"
    assert run([*found["replay"], "--workers", "1", "--json"]) == 1
    again = json.loads(capsys.readouterr().out)
    assert (again["instance"], again["witness"]) == (found["instance"], found["witness"])
