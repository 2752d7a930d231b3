"""A job: an instance, a policy and the monitors that watch it. Its runs are fixed by the seed and their numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ...bounds.instance.instance import Instance
from ..environments.environment import Environment
from ..policies.base import CompiledPolicy
from ..tilting.tilt import Tilt
from ..user_code.generators import GLOBAL_GENERATORS
from ..user_code.record import CodeRecord
from ..user_code.replay import Replay
from ..user_code.seeding import Origin
from ..user_code.transport import copier
from .block import Block, Part
from .kernels import Floats
from .stopping import RECOMMENDATION, held_to_its_answer

Records = dict[str, Floats]

_NOT_REPLAYED = "Your class sets replayable = False, so the independence of its runs is not tested."
_WORTH_TAILORING = 10**6
_ARMS_FOR_AN_ENTRY = 4


def joined(parts: Sequence[Records]) -> Records:
    """The records of consecutive runs, as one."""
    return {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}


class Monitor(Part, Protocol):
    """It reads `block.now` and `block.exposed`, and leaves its findings with `block.record`.

    One whose findings cannot change once a run has stopped may say so, with `ends_at_stop = True`.
    """

    @property
    def wants(self) -> Collection[str]: ...


@dataclass(frozen=True)
class Footprint:
    choices: int
    """The arms, or if they are more, the experts, or as many arms as fill the cache as the action vectors do."""
    bytes_per_run: int
    recorded_per_run: int
    calls_python: bool


@dataclass(frozen=True)
class Task:
    first_run: int
    runs_in_step: int
    blocks: int
    checkpoints: Sequence[int]

    @property
    def runs(self) -> int:
        return self.runs_in_step * self.blocks


class UserCode:
    """The classes of a user's in a job, and what this process has found out about them."""

    def __init__(self, classes: Sequence[tuple[Any, Any]]) -> None:
        makers = [maker for maker, _ in classes]
        self.name = " and ".join(getattr(maker, "__name__", type(maker).__name__) for maker in makers)
        self.is_replayable = bool(makers) and all(getattr(maker, "replayable", True) for maker in makers)
        self.is_compiled = any(isinstance(maker, type) and issubclass(maker, CompiledPolicy) for maker in makers)
        self.on_trust = [_NOT_REPLAYED] if makers and not self.is_replayable else []
        self.record = CodeRecord(part for pair in classes for part in pair)
        digests = self.record.digests()
        self.first_values = set(digests)
        too_large = [value for (_, value), (_, found) in zip(self.record.variables, digests, strict=False) if not found]
        # An adversary may keep its one sequence of rewards in a cache.
        self._copiers = [copier(pair, too_large, hasattr(pair[0], "rewards")) for pair in classes if self.is_replayable]
        self.shared_generators = list(dict.fromkeys([*GLOBAL_GENERATORS, *self.record.generators]))
        self.is_sharing_tested = False
        self.origins: dict[str, list[Origin]] = {}
        self.reference: Replay | None = None
        """The first runs that were played alone, perhaps in another process."""

    def clean_copy(self) -> list[tuple[Any, Any]]:
        """The classes and their params, as they were before any run."""
        return [copy() for copy in self._copiers]


@dataclass(frozen=True, eq=False)
class Job:
    instance: Instance
    policy: CompiledPolicy
    monitors: Sequence[Monitor]
    seed: int
    tilt: Tilt | None = None

    def block(self, runs: int, also_wanted: Collection[str] = (), tailor: bool = True) -> Block:
        instance, environment = self.instance, Environment(self.instance, self.policy)
        wanted = environment.wants.union(also_wanted, *(monitor.wants for monitor in self.monitors))
        advice_shape = instance.experts.advice.shape[1:] if instance.experts else (0, 0)
        model = instance.linear
        block = Block(runs, instance.arms, self.seed, wanted, advice_shape, model.dimension if model else 0)
        block.actions_change = model is not None and model.actions_change
        block.ends_at_stop = self.ends_at_stop
        parts: list[Part] = [held_to_its_answer(self.policy), environment, *self.monitors]
        if self.tilt:
            self.tilt.attach_around(block, parts)
        else:
            for part in parts:
                part.attach(block)
        block.tailored = tailor and runs == 1 and instance.horizon >= _WORTH_TAILORING and not block.calls_python
        return block

    @property
    def ends_at_stop(self) -> bool:
        can_stop = RECOMMENDATION in self.policy.exposes
        return can_stop and all(getattr(monitor, "ends_at_stop", False) for monitor in self.monitors)

    def __reduce__(self) -> tuple[Any, ...]:
        """What this process has compiled or found out stays behind."""
        return Job, (self.instance, self.policy, self.monitors, self.seed, self.tilt)

    def compile(self) -> None:
        """Compile every step now, so that no time limit counts it. Measuring the footprint does that."""
        _ = self.footprint

    @cached_property
    def user_code(self) -> UserCode:
        return UserCode(self.block(1, tailor=False).user_code)

    @cached_property
    def footprint(self) -> Footprint:
        block = self.block(1, tailor=False)
        if "user_code" not in vars(self):
            vars(self)["user_code"] = UserCode(block.user_code)
        with self.user_code.record.importable():
            block.play(0, 0, [1])
        entries = block.actions.size * (1 + block.actions_change)
        choices = max(block.arms, len(block.now.advice), _ARMS_FOR_AN_ENTRY * entries)
        return Footprint(choices, block.bytes_per_run, block.recorded_per_run, block.calls_python)
