"""A user's own policy, as a plain class."""

from collections.abc import Callable
from itertools import compress
from operator import index
from typing import Any

import numpy as np

from ..engine.block import Block
from ..engine.kernels import Now
from ..engine.stopping import RECOMMENDATION, recommendations
from ..user_code.objects import UserObjects, calls_users_method, has
from .base import CompiledPolicy, Setting


class PlainPolicy(CompiledPolicy):
    pauses = plain = True
    role = "policy"
    """Objects in the same block draw other random numbers if their roles differ."""

    def __init__(self, setting: Setting, maker: Callable[..., Any]) -> None:
        super().__init__(setting)
        self.maker = maker
        self.exposes = (RECOMMENDATION,) if has(maker, "recommend", setting) else ()

    def attach(self, block: Block) -> None:
        objects = UserObjects(block, self.maker, self.setting, self.role)
        _attach_choices(objects, _context_reader(block, self.setting))
        if "probabilities" in block.wanted and hasattr(self.maker, "probabilities"):
            _expose_probabilities(objects)
        if RECOMMENDATION in self.exposes:
            _expose_recommendations(objects)


def _context_reader(block: Block, setting: Setting) -> Callable[[], Any]:
    shown = block.actions if setting.dimension else block.now.advice

    def table() -> Any:
        # A copy, because a policy may keep it; read-only, because the runs of a block share it.
        shared = shown.copy()
        shared.setflags(write=False)
        return shared

    return table if shown.size else block.now.context.item if setting.contexts else lambda: None


def _active_runs(now: Now) -> list[int] | None:
    return None if b"\0" not in now.active.tobytes() else np.flatnonzero(now.active).tolist()


def _attach_choices(objects: UserObjects, context: Callable[[], Any]) -> None:
    """Plain loops, since the lists of `UserObjects.ask` would cost more than most policies do."""
    block, arms, is_wrapped = objects.block, objects.block.arms, objects.block.now.wrapped
    active, arm, reward = block.now.active.data, block.now.arm.data, block.now.reward.data
    policies: list[tuple[int, Any]] = []

    def start() -> None:
        policies[:] = enumerate(objects.with_methods("choose", "update"))

    @calls_users_method
    def choose() -> None:
        shown = context()
        for run, policy in compress(policies, active) if is_wrapped else policies:
            try:
                answer = policy.choose(shown)
            except (Exception, SystemExit) as error:
                raise objects.raised("choose", error, run) from error
            try:
                arm[run] = answer
                if arm[run] >= arms:
                    raise ValueError
            except (TypeError, ValueError, OverflowError):
                raise objects.impossible("choose", run, answer, f"an arm: an integer from 0 to {arms - 1}") from None

    @calls_users_method
    def update() -> None:
        for run, policy in compress(policies, active) if is_wrapped else policies:
            try:
                policy.update(arm[run], reward[run])
            except (Exception, SystemExit) as error:
                raise objects.raised("update", error, run) from error

    block.in_python("start", start)
    block.in_python("choose", choose)
    block.in_python("update", update)


def _expose_probabilities(objects: UserObjects) -> None:
    block = objects.block
    block.exposed["probabilities"] = probabilities = block.scratch(block.arms)

    def expose() -> None:
        if (among := _active_runs(block.now)) != []:
            rule = f"{block.arms} probabilities that sum to 1"
            answers = objects.ask("probabilities", among=among)
            shares = objects.rows("probabilities", answers, rule, _is_distribution, block.arms, among=among)
            probabilities[:, slice(None) if among is None else among] = shares.T

    block.in_python("choose", expose)


def _expose_recommendations(objects: UserObjects) -> None:
    """Where nothing is asked about stopping, the method may mean something else, which its first answer shows."""
    block, recommended = objects.block, recommendations(objects.block)
    is_a_stopping_rule = block.per_run(initial=RECOMMENDATION in block.wanted, dtype=np.bool_)

    def expose() -> None:
        among = _active_runs(block.now)
        answers, unrelated = objects.ask("recommend", among=among), []
        for place in [place for place, answer in enumerate(answers) if answer is not None]:
            run, answer = place if among is None else among[place], answers[place]
            # False would pass for arm 0, where it means "not yet".
            if isinstance(answer, bool) or not _is_arm(answer, block.arms):
                if is_a_stopping_rule[run] or isinstance(answer, bool):
                    rule = f"None to go on, or an arm: an integer from 0 to {block.arms - 1}"
                    raise objects.impossible("recommend", run, answer, rule)
                unrelated.append(run)
            elif is_a_stopping_rule[run]:
                recommended[run] = answer
            else:
                rule = "None until the run is to stop. If it only names the best arm so far, rename the method"
                raise objects.impossible("recommend", run, answer, rule)
        np.logical_or(is_a_stopping_rule, block.now.active, out=is_a_stopping_rule)
        if unrelated:
            is_a_stopping_rule[unrelated] = False

    block.in_python("update", expose)


def _is_arm(answer: Any, arms: int) -> bool:
    try:
        return 0 <= index(answer) < arms
    except TypeError:
        return False


def _is_distribution(rows: Any) -> Any:
    return (rows >= 0).all(axis=1) & (np.abs(rows.sum(axis=1) - 1) <= 1e-6)
