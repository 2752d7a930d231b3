"""A compiled policy that overwrites all that it is handed is measured as one that does not."""

import numpy as np
import pytest
from regretproof.algorithms import CompiledPolicy, kernel
from regretproof.verification import simulate, verify


@kernel
def choose(state, now):
    actions, last_rewards, overwrites = state
    seen = now.context[0] + now.advice.sum() + actions.sum()
    for run in range(now.runs):
        now.arm[run] = int(7 * (seen + last_rewards[run])) % now.arms
    if overwrites:
        now.context[0], now.advice[:], actions[:] = 0, 0, 0


@kernel
def update(state, now):
    _, last_rewards, overwrites = state
    for run in range(now.runs):
        if now.active[run]:
            last_rewards[run] = abs(now.reward[run]) + now.arm[run]
        if overwrites:
            now.arm[run], now.reward[run] = 0, 1 - now.reward[run]


class Careful(CompiledPolicy):
    deterministic, pauses, overwrites = True, True, False

    def attach(self, block):
        state = block.actions, block.per_run(), self.overwrites
        block.on("choose", choose, state)
        block.on("update", update, state)


class Careless(Careful):
    overwrites = True


class Plain:
    def __init__(self, setting, rng):
        self.arms, self.last = setting.arms, 0

    def choose(self, context):
        return int(7 * ((0 if context is None else np.sum(context)) + self.last)) % self.arms

    def update(self, arm, reward):
        self.last = abs(reward) + arm


RUNS = {"horizon": 50, "runs": 20, "workers": 1}


@pytest.mark.parametrize(
    ("theorem", "role", "instance"),
    [
        ("exp3-ix", "policy", {"means": [0.9, 0.1, 0.4], "noise": "uniform"}),
        ("contextual-exp3", "policy", {"means": "0.1,0.9;0.9,0.1", "contexts": 2}),
        ("exp4-ix", "policy", {}),
        ("linucb", "policy", {"actions": "0.5,0;0,0.25", "theta": "0.8,0.1"}),
        ("safe-play", "base", {}),
    ],
)
def test_writes_change_nothing_that_is_measured(theorem, role, instance):
    careful, careless, plain = (
        simulate(theorem, base=each, **RUNS) if role == "base" else verify(theorem, policy=each, **instance, **RUNS)
        for each in (Careful, Careless, Plain)
    )
    assert measured(careless) == measured(careful) == pytest.approx(measured(plain))


def measured(result):
    found = result.to_json()
    if "claims" not in found:
        return [result.regret.mean]
    return [claim["details"].get("mean", claim["estimate"]) for claim in found["claims"]]
