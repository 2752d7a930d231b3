"""What a user's compiled policy declares and exposes is checked before a verdict rests on it."""

import numba
import numpy as np
import pytest
from regretproof.algorithms import CompiledPolicy, draw_arm, kernel, lottery, recommendations
from regretproof.bounds import Claim, Game, Holds, InputError, Quantity, RunQuantity, Theorem
from regretproof.bounds.errors import UserCodeError
from regretproof.bounds.symbols import n
from regretproof.verification import simulate, verify
from regretproof.verification.experiment import Experiment
from regretproof.verification.tilting.runs import TiltedRuns

ROUNDS = RunQuantity("rounds", lambda run: float(run.rounds.sum()), range=(0, float("inf")), reads=("rounds",))


@kernel
def draw(state, now):
    draw_arm(state[0], state[1], now)
    for run in range(now.runs):
        now.arm[run] %= now.arms


@kernel
def count(state, now):
    for run in range(now.runs):
        state[0][now.arm[run], run] += 1


@kernel
def stop_in_round_five(state, now):
    for run in range(now.runs if now.t == 5 else 0):
        state[0][run] = 0


class Counter(CompiledPolicy):
    name, rows = "rounds", 2

    def make(self, block):
        return block.per_arm()

    def shown(self, counts):
        return counts

    def attach(self, block):
        block.on("choose", draw, (block.per_run(self.rows, initial=1), lottery(block)))
        block.on("update", count, (counts := self.make(block),))
        block.exposed[self.name] = self.shown(counts)


def variant(**members):
    return type("Variant", (Counter,), members)


def counted(policy, bound=n, *more):
    claims = [Claim("rounds", ROUNDS, Holds.ON_EVERY_RUN, bound), *more]
    instance = {"means": (0.3, 0.7), "horizon": 30}
    stated = Theorem(name="t", game=Game.STOCHASTIC, policy=policy, claims=claims, default_instance=instance)
    return verify(stated, runs=600, workers=1).to_json()["claims"][0]


def test_an_exposed_array_is_read():
    assert (counted(Counter)["verdict"], counted(Counter, n - 1)["verdict"]) == ("unrefuted", "refuted")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"shown": lambda self, counts: counts / 30}, "would never change"),
        ({"shown": lambda self, counts: np.zeros(7)}, "last axis must be the run"),
        ({"make": lambda self, block: block.scratch(2)}, "not independent.*what is exposed"),
        ({"deterministic": True}, "Set deterministic = False"),
        ({"exposes": "estimated_losses"}, "must be a tuple"),
        ({"make": lambda self, block: block.stream("rewards") and block.per_arm()}, "not a policy's"),
    ],
    ids=["a copy", "a wrong shape", "not reset", "draws", "a string", "the rewards' stream"],
)
def test_a_false_declaration_is_refused(members, message):
    with pytest.raises(UserCodeError, match=message):
        counted(variant(**members))


@pytest.mark.parametrize(
    ("members", "message"),
    [({}, "must set block.exposed"), ({"name": "estimated_losses", "shown": lambda _, x: x[0]}, "another shape")],
)
def test_estimates_are_checked_against_their_declaration(members, message):
    with pytest.raises(UserCodeError, match=message):
        verify("exp3-ix-lemma", policy=variant(exposes=("estimated_losses",), **members), runs=8, workers=1)


def test_a_name_that_the_environment_uses_changes_no_regret():
    words = {"adversary": "last-untried", "arms": 2, "horizon": 30, "runs": 8, "workers": 1}
    assert simulate(variant(name="rewards"), **words).regret.mean == simulate(Counter, **words).regret.mean


def test_an_exposed_array_stands_still_once_its_run_stops():
    def attach(self, block):
        Counter.attach(self, block)
        block.on("update", stop_in_round_five, (recommendations(block),))

    stopping = variant(exposes=("recommendation",), attach=attach)
    answer = Claim("answer", Quantity.WRONG_ANSWER, Holds.WITH_PROBABILITY)
    assert [counted(stopping, bound, answer)["verdict"] for bound in (5, 4)] == ["unrefuted", "refuted"]


@pytest.mark.parametrize(("rows", "untilted"), [(2, None), (4, "policy")])
def test_a_lottery_with_more_rows_than_arms_counts_as_untilted(rows, untilted):
    experiment = Experiment("exp3-ix", policy=variant(rows=rows), means=(0.3, 0.7), horizon=30)
    assert TiltedRuns(experiment, experiment.checks[0], None).untilted == untilted


def test_a_base_that_cannot_pause_is_named():
    with pytest.raises(InputError, match="Counter cannot be Safe-Play's base"):
        simulate("safe-play", base=Counter, runs=8)


@numba.njit
def play_the_context(state, now):
    for run in range(now.runs):
        now.arm[run] = now.context[run]


class FollowsTheContext(CompiledPolicy):
    deterministic = True

    def attach(self, block):
        block.on("choose", play_the_context, (block.per_run(),))


def test_a_jitted_step_may_index_the_context_by_the_run():
    result = simulate(FollowsTheContext, means="1,0;0,1", contexts=2, horizon=50, runs=64, workers=1)
    assert result.regret.mean == 0
