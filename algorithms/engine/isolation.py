"""A user's kernels get their own copy of the round, so that nothing they write changes what is measured."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .block import Block
from .kernels import Arms, Floats, Integers, Now, kernel


class _Observations(NamedTuple):
    """What a policy sees before it chooses. All are flat."""

    active: NDArray[np.bool_]
    context: Integers
    advice: Floats
    actions: Floats


def with_own_round(block: Block, has_contexts: bool) -> Block:
    """The block as a user's policy sees it. After its steps, the caller copies its `now.arm` to the block's."""
    now, inner = block.now, block.for_wrapped_policy()
    inner.actions = block.actions.copy()
    inner.now = own = now._replace(
        arm=block.per_run(dtype=np.uint32),
        reward=block.per_run(),
        active=block.per_run(initial=True, dtype=np.bool_),
        context=block.scratch(dtype=np.int64),
        advice=now.advice.copy(),
    )
    copies = _Observations(own.active, own.context, own.advice.reshape(-1), inner.actions.reshape(-1))
    if has_contexts or now.wrapped or now.advice.size or block.actions.size:
        for phase in "start", "choose":
            block.on(phase, _copy_observations, (copies, block.actions.reshape(-1)))
    block.on("update", _copy_outcome, (own.arm, own.reward))
    return inner


@kernel
def _copy_observations(state: tuple[_Observations, Floats], now: Now) -> None:
    copies, actions = state
    for run in range(now.runs if now.wrapped else 0):
        copies.active[run] = now.active[run]
    # Users index it by the run, like the other arrays, or by 0.
    copies.context[:] = now.context[0]
    for expert in range(len(now.advice)):
        for arm in range(now.arms):
            copies.advice[expert * now.arms + arm] = now.advice[expert, arm]
    for entry in range(len(actions)):
        copies.actions[entry] = actions[entry]


@kernel
def _copy_outcome(state: tuple[Arms, Floats], now: Now) -> None:
    arms, rewards = state
    for run in range(now.runs):
        arms[run], rewards[run] = now.arm[run], now.reward[run]
