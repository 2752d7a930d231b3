"""Weighted tilted runs have the law of plain runs, whatever the mixture and whenever the tilt ends."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from regretproof.algorithms import draw_arm, kernel, lottery
from regretproof.algorithms.engine.engine import Engine
from regretproof.algorithms.engine.job import Job
from regretproof.algorithms.tilting.mixture import Mixture
from regretproof.algorithms.tilting.sources import NO_SOURCES, sources_of
from regretproof.algorithms.tilting.tilt import Crossing, Tilt
from regretproof.verification.simulator import Simulator

HORIZON, RUNS = 6, 60_000


class Rounds:
    wants = ("rewards",)

    def attach(self, block):
        block.exposed["high reward"] = block.now.reward
        block.record("arm", block.now.arm, at_checkpoints=True)
        block.record("rewards", block.exposed["rewards"], at_checkpoints=True)


def features(batch):
    arms, rewards = batch.records["arm"], batch.records["rewards"].reshape(-1, batch.runs)
    return np.vstack([np.ones(batch.runs), arms == 0, arms == 1, rewards, rewards**2, (arms == 1).all(axis=0)])


@pytest.mark.parametrize("crossings", [(), [Crossing("high reward", 1)]], ids=["to the end", "until a reward"])
@pytest.mark.parametrize(
    ("policy", "instance"),
    [
        ("exp3", {"means": [0.3, 0.6, 1.0], "noise": "bernoulli"}),
        ("exp3", {"means": "0.3,0.6;0.8,0.6", "contexts": 2, "noise": "bernoulli"}),
        ("exp3p", {"means": [0.3, 0.6], "noise": "uniform"}),
        ("exp3", {"means": [0.5, 0.6], "noise": "finite:-0.4=0.2,0=0.4,0.2=0.4"}),
        ("exp3", {"adversary": "punish-likeliest", "arms": 3}),
        ("ucb", {"means": [0.1, 0.2], "sigma": 0.5}),
        ("ucb", {"rewards": np.random.default_rng(0).beta(1, 3, (500, 2))}),
        ("safe-play", {"means": [0.5, 0.6, 0.2], "noise": "bernoulli", "alpha": 0.6}),
    ],
)
def test_weighted_runs_have_the_moments_of_plain_ones(policy, instance, crossings):
    simulator, rng = Simulator(policy, horizon=HORIZON, **instance), np.random.default_rng(1)
    plain = Job(simulator.instance, simulator.player.policy, [Rounds()], 0)
    sources, not_plain = sources_of(plain.instance, with_unseen=True), np.array([0, 1, 1, 1])[:, None, None]
    slopes = not_plain * rng.uniform(-0.2, 0.7, (4, 2, len(sources))) * sources.is_noisy
    boosts = not_plain * rng.uniform(0, 0.3, (4, 2, plain.instance.arms)) * (policy != "ucb")
    scales = np.ones(4) if sources.bins else np.array([1, 1, 1.2, 1.6])
    mixture = Mixture(sources, np.array([2, HORIZON]), np.array([0.1, 0.2, 0.3, 0.4]), slopes, boosts, scales)
    tilted, rounds = replace(plain, seed=1, tilt=Tilt(mixture, crossings)), range(1, HORIZON + 1)
    truth, batch = features(Engine(1).play(plain, 0, RUNS, rounds)), Engine(1).play(tilted, 0, RUNS, rounds)
    weights = np.exp(mixture.log_weights(batch.records, np.arange(RUNS)))

    def largest_gap(sample):
        error = np.sqrt((truth.var(axis=1) + sample.var(axis=1)) / RUNS) + 1e-12
        return (np.abs(sample.mean(axis=1) - truth.mean(axis=1)) / error).max()

    assert weights.max() <= 10 * (1 + 1e-12)
    assert largest_gap(weights * features(batch)) < 4.5 < 8 < largest_gap(features(batch))


@kernel
def draw_by_fixed_weights(state, now):
    draw_arm(state[0], state[1], now)


@dataclass
class FixedLottery:
    weights: list
    plain = False
    exposes = ()

    def attach(self, block):
        weights = block.scratch(block.arms)
        weights[:] = np.array(self.weights)[:, None]
        block.on("choose", draw_by_fixed_weights, (weights, lottery(block)))


def boosted_draws(weights, horizon, runs):
    instance = Simulator("exp3", means=[0.5] * len(weights), noise="none", horizon=horizon).instance
    boosts = np.array([0, 0.9 / len(weights)])[:, None, None] * np.ones(len(weights))
    mixture = Mixture(NO_SOURCES, np.array([horizon]), np.array([0.5, 0.5]), np.zeros((2, 1, 0)), boosts, np.ones(2))
    batch = Engine(1).play(Job(instance, FixedLottery(weights), [Rounds()], 0, Tilt(mixture)), 0, runs, [horizon])
    return batch.records["arm"][0], mixture.log_weights(batch.records, np.arange(runs))


def test_a_row_is_boosted_only_if_its_chance_is_more_than_rounding():
    arms, log_weights = boosted_draws([1e-30, 1e-12, 0, 1, 1e-15], horizon=1, runs=100_000)
    assert set(arms) == {1, 3}
    assert np.mean(np.exp(log_weights) * (arms == 1)) == pytest.approx(1e-12, rel=0.05, abs=0)


def test_a_million_unlikely_draws_do_not_overflow():
    _, log_weights = boosted_draws([1e-12, 1], horizon=10**6, runs=8)
    assert np.isfinite(log_weights).all() and log_weights.min() < -1e7 and log_weights.max() == pytest.approx(np.log(2))


@pytest.mark.parametrize(("noise", "nats"), [("gaussian", 5**2 / 2), ("bernoulli", np.log(2))])
def test_a_million_tilted_rewards_do_not_overflow(noise, nats):
    simulator = Simulator("ucb", means=[0.5, 0.5], noise=noise, horizon=(horizon := 10**6))
    sources, slopes = sources_of(simulator.instance, with_unseen=False), np.array([[[0.0, 0.0]], [[5.0, 5.0]]])
    mixture = Mixture(sources, np.array([horizon]), np.array([0.5, 0.5]), slopes, np.zeros((2, 1, 0)), np.ones(2))
    batch = Engine(1).play(replace(simulator.job, tilt=Tilt(mixture)), 0, 8, [horizon])
    log_weights = mixture.log_weights(batch.records, np.arange(8))
    assert (log_weights.min(), log_weights.max()) == pytest.approx((-nats * horizon, np.log(2)), rel=0.01)
