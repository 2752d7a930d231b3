"""Runs that stop: a policy recommends an arm, and from then on the harness plays that arm in its place."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...bounds.errors import UserCodeError
from .block import Block, Part
from .driver import Control
from .kernels import Integers, Now, kernel

RECOMMENDATION, STOPPING_ROUND = "recommendation", "stopping_round"
GO_ON = -1
"""The recommendation of a run that has not stopped."""


def recommendations(block: Block) -> Integers:
    """For a policy's `attach`: the array into which its `update` step writes a run's arm, to stop that run."""
    answers: Integers = block.per_run(initial=GO_ON, dtype=np.int64)
    block.exposed[RECOMMENDATION] = answers
    return answers


class StoppingState(NamedTuple):
    offered: Integers
    """The policy's own array, which it may go on changing."""
    recommendation: Integers
    stopping_round: Integers
    running: NDArray[np.bool_]
    control: Control
    offender: Integers


@dataclass(frozen=True)
class Stopping:
    """A policy whose first recommendation ends its run. It is paused from then on, as by Safe-Play.

    It exposes that recommendation, and its round, which is 0 while the run goes on.
    """

    policy: Part

    def attach(self, block: Block) -> None:
        running = block.per_run(initial=True, dtype=np.bool_)
        active = block.scratch(dtype=np.bool_) if block.now.wrapped else running
        if block.now.wrapped:
            block.on("choose", _pause_with_the_wrapper, (running, active))
        inner = block.for_wrapped_policy(active=active)
        self.policy.attach(inner)
        offered = inner.exposed.get(RECOMMENDATION)
        if not isinstance(offered, np.ndarray) or (offered.shape, offered.dtype) != (running.shape, np.int64):
            raise UserCodeError("A policy that exposes a recommendation must call recommendations(block).")
        answers, rounds = block.per_run(initial=GO_ON, dtype=np.int64), block.per_run(dtype=np.int64)
        state = StoppingState(offered, answers, rounds, running, block.control, np.full(1, -1))
        block.on("choose", _play_recommended, state)
        block.on("update", _stop, state)
        block.exposed.update(inner.exposed, **{RECOMMENDATION: answers, STOPPING_ROUND: rounds})

        def fault() -> UserCodeError | None:
            if (run := int(state.offender[0])) < 0:
                return None
            return UserCodeError(
                f"The policy recommended arm {offered[run]} {block.place(run)}, but must recommend one from 0 to "
                f"{block.arms - 1}, or leave {GO_ON} to go on."
            )

        block.faults.append(fault)


def held_to_its_answer(policy: Any) -> Part:
    """A policy that can recommend an arm stops when it does, whatever is measured."""
    return Stopping(policy) if RECOMMENDATION in policy.exposes else policy


@kernel
def _pause_with_the_wrapper(state: tuple[NDArray[np.bool_], NDArray[np.bool_]], now: Now) -> None:
    running, active = state
    for run in range(now.runs):
        active[run] = running[run] & now.active[run]


@kernel
def _play_recommended(state: StoppingState, now: Now) -> None:
    for run in range(now.runs):
        chosen, recommended = now.arm[run], np.uint32(state.recommendation[run])
        now.arm[run] = chosen if state.running[run] else recommended


@kernel
def _stop(state: StoppingState, now: Now) -> None:
    stopping = False
    for run in range(now.runs):
        stopping |= state.running[run] & (state.offered[run] != GO_ON)
    if not stopping:
        return
    still_running = 0
    for run in range(now.runs):
        arm = state.offered[run]
        if state.running[run] and arm != GO_ON:
            if not 0 <= arm < now.arms:
                state.offender[0], state.control.halt[0] = run, 1
                return
            state.recommendation[run], state.stopping_round[run], state.running[run] = arm, now.t, False
        still_running += state.running[run]
    state.control.all_stopped[0] = still_running == 0
