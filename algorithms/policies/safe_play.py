"""Safe-Play (Wu et al., Section 4), around any base policy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...bounds.errors import InputError
from ...bounds.instance.instance import kept
from ..engine.block import Block
from ..engine.kernels import Arms, Floats, Now, kernel
from ..engine.stopping import held_to_its_answer
from ..numerics.sums import Total, add, total
from .base import TIE, CompiledPolicy, Setting


class Account(NamedTuple):
    received: Total
    floor: float


def account(block: Block, alpha: float, default_mean: float) -> Account:
    state = Account(total(block), kept(alpha, default_mean) - TIE * default_mean)
    block.on("update", _deposit, state)
    return state


@kernel
def _deposit(state: Account, now: Now) -> None:
    for run in range(now.runs):
        add(state.received, run, now.reward[run])


@kernel
def can_afford_a_zero(state: Account, run: int, t: int) -> bool:
    return spare(state, run, t) >= 0


@kernel
def spare(state: Account, run: int, t: int) -> float:
    """The budget after round t, if that round pays nothing."""
    budget: float = state.received.value[run] - state.floor * t
    return budget


class SafePlayState(NamedTuple):
    account: Account
    follows_base: NDArray[np.bool_]
    base_arm: Arms


class SafePlay(CompiledPolicy):
    """It follows its base while the budget can afford a reward of 0, and plays arm 0 otherwise."""

    exposes = ("follows_base",)

    def __init__(self, setting: Setting, base: CompiledPolicy) -> None:
        super().__init__(setting)
        if not base.pauses:
            raise InputError(
                f"{getattr(base, 'maker', type(base)).__name__} cannot be Safe-Play's base, because it cannot stand "
                "still in forced rounds; use a plain class, or a compiled policy that sets pauses = True."
            )
        self.base, self.deterministic, self.plain = base, base.deterministic, base.plain

    @classmethod
    def around(cls, setting: Setting, base: CompiledPolicy) -> CompiledPolicy:
        return cls(setting, base)

    def attach(self, block: Block) -> None:
        assert self.setting.alpha is not None and self.setting.default_mean is not None
        budget = account(block, self.setting.alpha, self.setting.default_mean)
        state = SafePlayState(budget, block.scratch(dtype=np.bool_), block.scratch(dtype=np.uint32))
        inner = block.for_wrapped_policy(arm=state.base_arm, active=state.follows_base)
        block.on("choose", _check_budget, state)
        held_to_its_answer(self.base).attach(inner)
        block.on("choose", _overrule, state)
        block.exposed["follows_base"] = state.follows_base
        if "base" in block.wanted:
            block.exposed.update(base=inner, account=budget)
        if "losses" in inner.exposed:
            block.exposed["losses"] = inner.exposed["losses"]
        if "probabilities" in inner.exposed:
            block.exposed["probabilities"] = probabilities = block.scratch(block.arms)
            block.on(
                "choose",
                _expose,
                ForcedProbabilities(state.follows_base, inner.exposed["probabilities"], probabilities),
            )


@kernel
def _check_budget(state: SafePlayState, now: Now) -> None:
    for run in range(now.runs):
        state.follows_base[run] = can_afford_a_zero(state.account, run, now.t)


@kernel
def _overrule(state: SafePlayState, now: Now) -> None:
    for run in range(now.runs):
        now.arm[run] = state.base_arm[run] if state.follows_base[run] else 0


class ForcedProbabilities(NamedTuple):
    follows_base: NDArray[np.bool_]
    of_base: Floats
    probabilities: Floats


@kernel
def _expose(state: ForcedProbabilities, now: Now) -> None:
    for arm in range(now.arms):
        forced = 1.0 if arm == 0 else 0.0
        for run in range(now.runs):
            state.probabilities[arm, run] = state.of_base[arm, run] if state.follows_base[run] else forced
