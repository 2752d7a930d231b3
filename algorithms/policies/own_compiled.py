"""A user's compiled policy, whose choices and declarations are checked."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...bounds.errors import InputError, UserCodeError
from ...bounds.user_modules import users_traceback
from ..engine.block import Block
from ..engine.isolation import with_own_round
from ..engine.kernels import Arms, Integers, Now, kernel
from ..tilting.tilt import TILTED_STREAMS
from ..user_code.constant_seeds import refuse_draws_in_set_up
from .base import CompiledPolicy, Setting
from .own_exposures import pass_on_exposures


class ArmCheck(NamedTuple):
    chosen: Arms
    offender: Integers
    halt: Integers


class CheckedPolicy(CompiledPolicy):
    """A user's compiled policy. An impossible arm stops the block before anything is indexed with it."""

    def __init__(self, setting: Setting, maker: type[CompiledPolicy]) -> None:
        super().__init__(setting)
        self.maker = maker
        example = self._made(lambda policy: None)
        self.pauses, self.deterministic, self.exposes = example.pauses, example.deterministic, example.exposes
        self._is_set_up_tested = False

    def _made(self, use: Callable[[CompiledPolicy], None]) -> CompiledPolicy:
        """Each block gets a new object, since blocks play at the same time."""
        try:
            use(policy := self.maker(replace(self.setting, params=copy(self.setting.params))))
        except (InputError, UserCodeError):
            raise
        except Exception as error:
            raise UserCodeError(f"Setting up {self.maker.__name__} failed:\n{users_traceback(error)}") from error
        return policy

    def attach(self, block: Block) -> None:
        block.user_code.append((self.maker, self.setting.params))
        inner = with_own_round(block, bool(self.setting.contexts))
        steps = block.count_steps("choose")
        with block.refusing_lost_values(self.maker.__name__):
            self._made(lambda policy: policy.attach(inner))
        if block.count_steps("choose") == steps:
            raise UserCodeError(
                f'{self.maker.__name__} chooses no arm; in attach, call block.on("choose", step, state).'
            )
        pass_on_exposures(self.maker.__name__, self.exposes, inner, block)
        if not self._is_set_up_tested:
            # Only now, so that no kernel is compiled while the generators are watched.
            spare = Block(1, block.arms, 0, block.wanted, block.now.advice.shape, block.actions.shape[1])
            refuse_draws_in_set_up(self.maker, lambda: self._made(lambda policy: policy.attach(spare)))
            self._check_streams(spare.purposes)
            self._is_set_up_tested = True
        guard = ArmCheck(inner.now.arm, np.full(1, -1), block.control.halt)
        block.on("choose", _play_checked_arms, guard)

        def fault() -> UserCodeError | None:
            if (run := int(guard.offender[0])) < 0:
                return None
            return UserCodeError(
                f"{self.maker.__name__} chose arm {block.now.arm[run].view(np.int32)} {block.place(run)}, "
                f"but must choose one from 0 to {block.arms - 1}."
            )

        block.faults.append(fault)

    def _check_streams(self, purposes: list[str]) -> None:
        name = self.maker.__name__
        if purposes and self.deterministic:
            raise UserCodeError(
                f"{name} takes random numbers from the block, but sets deterministic = True, which would show an "
                "adversary its draws. Set deterministic = False."
            )
        for purpose in (each for each in purposes if each in TILTED_STREAMS):
            raise UserCodeError(f'{name} takes the stream {purpose!r}, which is not a policy\'s; take "policy".')


@kernel
def _play_checked_arms(state: ArmCheck, now: Now) -> None:
    highest = np.uint32(0)
    for run in range(now.runs):
        now.arm[run] = state.chosen[run]
        highest = max(highest, state.chosen[run])
    if highest >= now.arms:
        for run in range(now.runs - 1, -1, -1):
            if now.arm[run] >= now.arms:
                state.offender[0], state.halt[0] = run, 1
