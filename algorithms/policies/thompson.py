"""Thompson sampling: draw each arm's mean from its posterior, and play the arm with the highest draw.

Neither form has its probabilities in closed form. Each `choose` is a fresh draw, given the arms and rewards so far.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...bounds.errors import InputError
from ..engine.block import Block
from ..engine.kernels import Floats, Integers, Now, kernel, learns, played
from ..numerics.argmax import Leader, choose_highest, entry, leader
from ..numerics.beta import Betas, draw_odds, scale_of, uniform_betas
from ..numerics.elementary import fused
from ..numerics.normal import Normals, normal, normals, ready_normals
from ..numerics.schedules import Lookup, value_at
from ..numerics.streams import Stream, uniform
from .base import CompiledPolicy
from .tally import INVERSE_ROOT, ArmStatistics, at_next_pull, count_pull, tally


class BetaState(NamedTuple):
    """`odds` holds each arm's draw, and `pulled` the played arm's two shapes and its scale."""

    posteriors: Betas
    odds: Floats
    leader: Leader
    trials: Stream
    success: Floats
    pulled: Floats
    halt: Integers


class Thompson(CompiledPolicy):
    """Beta(1 + successes, 1 + failures). A reward is a success with its own probability (Agrawal and Goyal, 2012)."""

    pauses = True

    def attach(self, block: Block) -> None:
        state = BetaState(
            posteriors=uniform_betas(block, block.arms, block.stream("policy")),
            odds=block.scratch(block.arms),
            leader=leader(block),
            trials=block.stream("trials"),
            success=block.scratch(),
            pulled=block.scratch(3),
            halt=block.control.halt,
        )
        block.on("choose", _choose_by_beta, state)
        block.on("update", _update_beta, state)
        block.faults.append(partial(_refusal, block, state))


def _refusal(block: Block, state: BetaState) -> InputError | None:
    """The error for a reward at which `_update_beta` has halted the block. The posteriors are as they were."""
    for run in np.flatnonzero(~((state.success >= 0) & (state.success <= 1))).tolist():
        reward = state.success[run]
        state.success[:], state.halt[0] = 0, 0
        return InputError(
            f"thompson needs rewards in [0, 1], but arm {block.now.arm[run]} paid {reward:.12g} {block.place(run)}; "
            "use --noise bernoulli, rescale the rewards, or play gaussian-thompson."
        )
    return None


@kernel
def _choose_by_beta(state: BetaState, now: Now) -> None:
    for arm in range(now.arms):
        draw_odds(state.posteriors, arm, state.odds[arm], now.runs)
    choose_highest(entry, state.odds, state.leader, now)


@kernel
def _update_beta(state: BetaState, now: Now) -> None:
    posteriors, success, pulled, binary = state.posteriors, state.success, state.pulled, 0
    for run in range(now.runs):
        success[run] = reward = now.reward[run] if learns(now, run) else 0.0
        binary += (reward == 0) | (reward == 1)
    if binary < now.runs and not _hold_trials(success, state.trials, now.runs):
        state.halt[0] = 1
        return
    for run in range(now.runs):
        cell = played(now, run)
        posteriors.first.flat[cell] = pulled[0, run] = posteriors.first.flat[cell] + success[run]
        failure = 1 - success[run] if learns(now, run) else 0.0
        posteriors.second.flat[cell] = pulled[1, run] = posteriors.second.flat[cell] + failure
    for run in range(now.runs):
        pulled[2, run] = scale_of(pulled[0, run], pulled[1, run])
    for run in range(now.runs):
        posteriors.scale.flat[played(now, run)] = pulled[2, run]


@kernel
def _hold_trials(rewards: Floats, trials: Stream, runs: int) -> bool:
    """Turn each reward into 0 or 1, unless one lies outside [0, 1]."""
    within = 0
    for run in range(runs):
        within += (rewards[run] >= 0) & (rewards[run] <= 1)
    for run in range(runs if within == runs else 0):
        # A run draws only for its own rewards, so that it plays the same in any block.
        if 0 < rewards[run] < 1:
            rewards[run] = uniform(trials, run) < rewards[run]
    return within == runs


class GaussianPosteriors(NamedTuple):
    """An arm that has not been played has an infinite average, so those come first, in order."""

    tally: ArmStatistics
    inverse_root: Lookup
    averages: Floats
    deviations: Floats
    normals: Normals
    draws: Floats
    leader: Leader
    sigma: float


class GaussianThompson(CompiledPolicy):
    """Each arm once, and then N(average, sigma²/pulls): the posterior for Gaussian noise and a flat prior."""

    pauses = reads_sigma = True
    rule = "Pull each arm once. Then draw a number for each from N(average, sigma^2/pulls), and play the highest."

    def attach(self, block: Block) -> None:
        counted = tally(block)
        state = GaussianPosteriors(
            tally=counted,
            inverse_root=at_next_pull(block, counted, INVERSE_ROOT),
            averages=block.per_arm(np.inf),
            deviations=block.per_arm(),
            normals=normals(block, block.stream("policy")),
            draws=block.scratch(block.arms),
            leader=leader(block),
            sigma=float(self.setting.sigma),
        )
        block.on("choose", _choose_by_normal, state)
        block.on("update", _update_normal, state)


@kernel
def _choose_by_normal(state: GaussianPosteriors, now: Now) -> None:
    for arm in range(now.arms):
        ready_normals(state.normals, now.runs)
        for run in range(now.runs):
            z = normal(state.normals, run)
            state.draws[arm, run] = fused(state.deviations[arm, run], z, state.averages[arm, run])
    choose_highest(entry, state.draws, state.leader, now)


@kernel
def _update_normal(state: GaussianPosteriors, now: Now) -> None:
    for run in range(now.runs):
        if learns(now, run):
            cell = played(now, run)
            pulls, total = count_pull(state.tally, now, cell, run)
            inverse_root = value_at(state.inverse_root, now, run, pulls)
            state.averages.flat[cell] = total * inverse_root * inverse_root
            state.deviations.flat[cell] = state.sigma * inverse_root
