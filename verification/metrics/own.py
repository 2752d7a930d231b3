"""The metric of a user's own quantity. Its function is called as each block ends, so no round leaves the block."""

import threading
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ...algorithms.engine.block import Block
from ...algorithms.engine.kernels import Arms, Floats, Now, kernel
from ...algorithms.policies.exposures import EXPOSURES
from ...algorithms.policies.own_exposures import own_name
from ...algorithms.user_code.objects import UserObjects
from ...bounds.errors import InputError, UserCodeError, unknown_name
from ...bounds.instance.instance import Instance
from ...bounds.instantiation import InstantiatedTheorem
from ...bounds.model import Claim
from ...bounds.quantities.own import BY_ROUND, OF_THE_INSTANCE, Run, RunQuantity
from .metrics import Metric
from .pulls import Pulls

_NUMBERS = (int, float, np.integer, np.floating, np.bool_)
# Compiled blocks end on several threads, and a user's function need not be safe for that.
_one_block_at_a_time = threading.Lock()


def own_metric_name(claim: Claim) -> str:
    """With the claim's name, it is that of no other metric."""
    return f"{claim.quantity} ({claim.name})"


def own_metric(claim: Claim, applied: InstantiatedTheorem) -> Metric:
    quantity, name = claim.quantity, own_metric_name(claim)
    assert isinstance(quantity, RunQuantity)
    rounds = [Rounds(applied.instance.horizon)] if BY_ROUND.intersection(quantity.reads) else []
    values = FunctionValues(name, quantity, applied.instance, *quantity.value_range(applied))
    return Metric(name, [Pulls(), *rounds, values], lambda batch: batch.records[name][0])


@dataclass(frozen=True)
class Rounds:
    """Exposes the arm and the reward of every round."""

    horizon: int
    wants: ClassVar[tuple[str, ...]] = ()

    def attach(self, block: Block) -> None:
        arms, rewards = block.scratch(self.horizon, dtype=np.uint32), block.scratch(self.horizon)
        block.on("watch", _note_round, (arms, rewards))
        block.exposed.update({"arms by round": arms, "rewards by round": rewards})


@kernel
def _note_round(state: tuple[Arms, Floats], now: Now) -> None:
    for run in range(now.runs):
        state[0][now.t - 1, run], state[1][now.t - 1, run] = now.arm[run], now.reward[run]


@dataclass(frozen=True, eq=False)
class FunctionValues:
    """Records the function's value on each run. It follows `Pulls`, and `Rounds` if it reads them."""

    name: str
    quantity: RunQuantity
    instance: Instance
    least: float
    most: float

    @property
    def wants(self) -> frozenset[str]:
        return frozenset(self.quantity.reads) - {*BY_ROUND, "policy"}

    def attach(self, block: Block) -> None:
        readers = {name: self._reader(block, name) for name in self.quantity.reads}
        calls, values = _FunctionCalls(block, self.quantity, self.least, self.most), block.scratch()
        fixed = {name: getattr(self.instance, name) for name in OF_THE_INSTANCE}
        fixed |= {} if self.instance.means is None else {"means": _read_only(self.instance.means)}

        def runs(count: int) -> Iterator[Run]:
            for run, pulls in enumerate(_read_only(block.exposed["pulls"].T[:count], np.int64)):
                parts = {**fixed, "pulls": pulls}
                for name, read in readers.items():
                    parts[name] = read(run)
                yield Run(parts)

        def finish() -> None:
            while not _one_block_at_a_time.acquire(timeout=0.05):
                if block.control.halt[0]:
                    return
                block.waits += 1
            try:
                values[:] = calls.values(runs(block.runs))
                calls.require_the_same(values[0], runs(1))
            finally:
                _one_block_at_a_time.release()

        block.in_python("finish", finish)
        block.record(self.name, values)
        if "policy" in readers:
            block.read_from_user_objects.append(self.name)

    def _policy(self, block: Block, run: int) -> Any:
        """A copy, unless no other function reads it later. One may sort its lists, for instance."""
        policy = block.user_objects["policy"][run]
        if block.read_from_user_objects[-1] == self.name:
            return policy
        try:
            return deepcopy(policy)
        except Exception as error:
            raise InputError(
                f"Several quantities read run.policy, and it cannot be copied for each ({error}); test one claim at a "
                "time, with --claim."
            ) from error

    def _reader(self, block: Block, name: str) -> Callable[[int], Any]:
        if name == "policy":
            if name not in block.user_objects:
                raise InputError(
                    f"The {self.quantity} reads run.policy, which only a plain class of your own has; play one, or "
                    "name in `reads` an array that this policy exposes."
                )
            return partial(self._policy, block)
        keys = [f"{name} by round"] if name in BY_ROUND else [own_name(name), name]
        array = next((block.exposed[key] for key in keys if key in block.exposed), None)
        if array is None and name in EXPOSURES:
            raise InputError(f"The {self.quantity} reads {name}, which this policy does not expose; play another.")
        if not isinstance(array, np.ndarray) or array.shape[-1:] != (block.runs,):
            raise unknown_name("part of a run, for reads,", name, [*sorted(BY_ROUND), "policy", *EXPOSURES])
        return lambda run: _read_only(array[..., run], np.int64 if array.dtype.kind == "u" else None)[()]


def _read_only(values: Any, dtype: Any = None) -> Any:
    copy = np.array(values, dtype, order="C")
    copy.setflags(write=False)
    return copy


class _FunctionCalls(UserObjects):
    """Calls of one function for all runs. No object is made, but errors and hangs are reported as for one."""

    def __init__(self, block: Block, quantity: RunQuantity, least: float, most: float) -> None:
        self.block, self.function, self.name = block, quantity.function, f"RunQuantity({str(quantity)!r})"
        self.least, self.most = least, most
        block.user_code.append((quantity.function, {}))

    def values(self, runs: Iterable[Run]) -> Any:
        answers = self._collect("function", map(self.function, runs), None)
        if (values := self._valid(answers)) is None:
            run = next(run for run, answer in enumerate(answers) if self._valid([answer]) is None)
            rule = f"one finite number in its range, {self.least + 0.0:.12g} to {self.most + 0.0:.12g}"
            raise self.impossible("function", run, answers[run], f"{rule}; correct the function or the range")
        return values

    def _valid(self, answers: list[Any]) -> Any:
        if not all(issubclass(kind, _NUMBERS) for kind in set(map(type, answers))):
            # np.where, for one, returns an array with no axes.
            answers = [each[()] if isinstance(each, np.ndarray) else each for each in answers]
            if not all(isinstance(each, _NUMBERS) for each in answers):
                return None
        try:
            values = np.array(answers, float)
        except OverflowError:
            return None
        return values if (np.isfinite(values) & (values >= self.least) & (values <= self.most)).all() else None

    def require_the_same(self, value: float, first_run: Iterable[Run]) -> None:
        """A function that remembers other runs would make their values dependent."""
        (again,) = self._collect("function", map(self.function, first_run), [0])
        if (valid := self._valid([again])) is None or valid[0] != value:
            raise UserCodeError(
                f"{self.name}.function returned {float(value)!r} {self.block.place(0)}, and then {again!r:.60} for the "
                "same run. It must rest on the run alone: keep no state between calls, and draw no random numbers."
            )
