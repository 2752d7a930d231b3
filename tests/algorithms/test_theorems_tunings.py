"""A user's theorem that retunes a built-in policy: the policy plays at that tuning, or the theorem is refused."""

from random import Random

import literal_policies as literal
import numpy as np
import pytest
import random_formulas
from regretproof.algorithms import scheduled
from regretproof.algorithms.engine.block import Block
from regretproof.algorithms.stepping import Stepper
from regretproof.bounds import Claim, Game, Holds, InputError, Quantity, Theorem, bound, theorem
from regretproof.bounds.revision import read_formula
from regretproof.bounds.symbols import K, beta, eta, gamma, n, n_c, psi, s, t, width
from regretproof.verification.experiment import Experiment
from sympy import Piecewise, Rational, Symbol, ceiling, floor, log, sqrt

ADVICE = [[1, 0, 0], [0.2, 0.3, 0.5], [0, 1, 0]]
GAMES = {"exp4": Game.EXPERTS, "contextual-exp3": Game.CONTEXTUAL}


def tuned(policy, tuning, **fields):
    instance = {"means": (0.5, 0.9, 0.1), "horizon": 200}
    instance |= {"exp4": {"advice": ADVICE}, "contextual-exp3": {"contexts": 2}}.get(policy, {})
    instance |= {"alpha": 0.5} if policy in ("conservative-ucb", "safe-play") else {}
    claim = Claim("regret", Quantity.REGRET, Holds.WITH_PROBABILITY, n / 2)
    stated = Theorem(
        name="mine",
        game=GAMES.get(policy, Game.ADVERSARIAL),
        policy=policy,
        tuning=tuning,
        claims=[claim],
        default_instance=instance,
        **fields,
    )
    return Experiment(stated).player.policy


@pytest.mark.parametrize(
    ("policy", "tuning"),
    [
        ("exp3-ix", {eta: Rational(1, 20), gamma: 1 / (2 * sqrt(t))}),
        ("exp4", {eta: 1 / sqrt(t), gamma: 1 / (t + 3)}),
        ("exp3p", {eta: 1 / (4 * sqrt(t)), gamma: 1 / sqrt(t + 1), beta: 1 / (t + 9)}),
    ],
)
def test_a_tuning_that_falls_is_read_at_the_round(policy, tuning):
    def at(symbol, round_number):
        return float(tuning[symbol].subs(t, round_number))

    plain = {
        "exp3-ix": literal.Exp3(3, lambda now: at(eta, now), lambda now: at(gamma, now)),
        "exp4": literal.Exp4(3, None, None),
        "exp3p": literal.Exp3P(3, 200, None),
    }[policy]
    stepped, advice = Stepper(tuned(policy, tuning)), ADVICE if policy == "exp4" else None
    for now, reward in enumerate(np.random.default_rng(0).random(60), 1):
        for symbol in () if policy == "exp3-ix" else tuning:
            setattr(plain, symbol.name, at(symbol, now))
        arm = stepped.choose(advice)
        assert stepped.probabilities() == pytest.approx(plain.probabilities(advice), rel=1e-9)
        stepped.update(arm, reward)
        plain.update(arm, reward)


@pytest.mark.parametrize(
    ("policy", "tuning", "message"),
    [
        ("ucb", {width: 1 / sqrt(s)}, "mine tunes width, but ucb takes no tuning"),
        ("exp3", {beta: 1 / n}, "mine tunes beta, but exp3 takes only eta, gamma"),
        ("safe-play", {eta: 1 / n}, "safe-play takes no tuning"),
        ("conservative-ucb", {width: 1 / sqrt(t)}, "width varies with t, but .* may vary only with s"),
        ("exp3", {eta: 1 / sqrt(s)}, "eta varies with s, but .* may vary only with t"),
        ("contextual-exp3", {gamma: 1 / n_c}, "gamma varies with n_c"),
        ("exp3p", {gamma: 3 / sqrt(t)}, "gamma is 3"),
        ("exp3", {eta: 1 - t / 100}, "eta is -1"),
    ],
)
def test_a_tuning_that_the_policy_would_ignore_or_misread_is_refused(policy, tuning, message):
    with pytest.raises(InputError, match=message):
        tuned(policy, tuning)


def test_a_tuning_may_rest_on_a_parameter_of_the_theorem():
    scale = Symbol("c")
    assert tuned("exp3", {scale: 4, eta: scale / n}).setting.params["eta"] == 0.02


@pytest.mark.parametrize(
    ("policy", "definitions", "message"),
    [
        ("exp3", {eta: 1 / n}, "move eta to the tuning"),
        ("exp3", {gamma: 1 / n}, "move gamma to the tuning"),
        ("conservative-ucb", {width: 1 / s}, "move width to the tuning"),
        ("conservative-ucb", {psi(s): log(s + 1)}, r"its own psi\(s\).*put width in the tuning"),
        ("ucb", {width: 1 / s}, "ucb would never play it"),
        ("safe-play", {eta: 1 / n}, "safe-play would never play it"),
    ],
)
def test_a_definition_that_would_be_shown_and_never_played_is_refused(policy, definitions, message):
    with pytest.raises(InputError, match=message):
        tuned(policy, {}, definitions=definitions)


def test_the_usual_definitions_and_plain_notation_are_not():
    usual = theorem("conservative-ucb").definitions
    assert tuned("conservative-ucb", {}, definitions=usual).setting.params["width"](1) > 0
    assert tuned("exp3", {eta: beta / n}, definitions={beta: K}).setting.params["eta"] == 0.015


def test_a_tuning_is_checked_at_every_count():
    mine = Theorem(
        "mine", theorem("exp3-anytime").claims, "adversarial", policy="exp3", tuning={eta: abs(t - 54_321) ** -1}
    )
    with pytest.raises(InputError, match="no finite value"):
        Experiment(mine, horizon=10**6)


class Plain:
    def choose(self, context): ...
    def update(self, arm, reward): ...


INSTANCE = {"means": ",".join(random_formulas.MEANS), "delta": random_formulas.DELTA}


def given_to_a_class(formula):
    claims = [Claim("regret", Quantity.PSEUDO_REGRET, Holds.IN_EXPECTATION, n)]
    mine = Theorem("mine", claims, Game.STOCHASTIC, policy=Plain, tuning={eta: formula})
    return Experiment(mine, **INSTANCE).player.policy.setting.params["eta"]


def compiled(schedule, counts, rounds):
    """After few rounds the values are computed one by one, and after many they are read from the table."""
    block = Block(len(counts), 2, 0)
    values = scheduled(block, "update", schedule, np.array(counts, float))
    block.take("update", rounds)
    return values


@pytest.mark.parametrize(
    ("formula", "count", "value"),
    [
        (1 / ceiling(log(t + 1)) ** 2, 8, 1 / 9),
        (floor(t) ** 4 / t**5, 100_000, 1e-5),
        (2 ** -floor(log(t, 2)), 8, 0.125),
        (1 / floor(0.29 * t), 100, 1 / 29),
    ],
)
def test_a_tuning_with_whole_numbers_is_compiled_to_the_value_of_bound(formula, count, value):
    schedule = given_to_a_class(formula)
    of_bound = bound("exp3", bound=formula.subs(t, n), horizon=count).bounds["regret"]
    found = [of_bound, schedule(count), *(compiled(schedule, [count], rounds)[0] for rounds in (1, count))]
    assert found == pytest.approx([value] * 4, rel=1e-14)


@pytest.mark.parametrize("seed", range(6))
def test_random_tunings_have_one_value_plain_or_compiled(seed):
    """Each compilation serves several formulas, as the pieces of one tuning."""
    random, usual, counts, pieces, exact = Random(seed), theorem("conservative-ucb"), range(1, 41), [], {}
    while len(pieces) < 4:
        formula, start = random_formulas.random_formula(random, 3), 40 * len(pieces)
        values = {start + count: value for count in counts if (value := formula.at(count)) is not None}
        if len(set(values.values())) > 2:
            pieces.append((read_formula(formula.text.format(x=f"(t - {start})"), usual, t), t <= start + 40))
            exact |= values
    schedule, expected = given_to_a_class(Piecewise(*pieces)), pytest.approx(list(exact.values()), rel=1e-7, abs=0)
    assert [schedule(count) for count in exact] == expected
    assert schedule(np.array(list(exact))) == expected
    for rounds in 1, 160:
        assert [
            value for part in np.array_split(list(exact), 2) for value in compiled(schedule, part, rounds)
        ] == expected


def test_a_rounded_count_reaches_a_class_as_an_int_and_a_whole_constant_as_a_float():
    class Idle:
        def __init__(self, setting, rng):
            pass

        def choose(self, context):
            return 0

        def update(self, arm, reward):
            pass

    def given(name):
        return Experiment(name, policy=Idle).player.policy.setting.params

    assert (type(given("etc")["s"]), type(given("budget-first")["t_0"])) == (int, int)
    assert type(given("epsilon-greedy")["c"]) is float
