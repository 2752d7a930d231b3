"""A block of runs that move in step, and the program that policies, environments and monitors write into it."""

import copy
import ctypes
import math
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any, Literal, Protocol, get_args

import numpy as np

from ...bounds.errors import UserCodeError
from ..numerics.streams import Seeding, Stream, seed_stream
from ..tilting.block_tilt import BlockTilt
from ..user_code.seeding import UserSeeding
from .driver import Control, Copy, Reset, StepLists, copy_out, drive, reset
from .kernels import Entry, Floats, Now, entry_address
from .memory import Memory
from .packing import ByRun, pack

Phase = Literal["start", "reveal", "choose", "pay", "update", "watch", "checkpoint", "finish"]
_ROUND: tuple[Phase, ...] = ("reveal", "choose", "pay", "update", "watch")
_HALT_REQUESTED = 2
# An `Entry` that ignores its arguments, as C's calling conventions allow. Converting them costs more than the call.
_PythonEntry = ctypes.CFUNCTYPE(ctypes.c_int64)


class Part(Protocol):
    """A policy, an environment or a monitor. It holds no state of a run, so one part serves many blocks at once."""

    def attach(self, block: "Block") -> None: ...


class Halted(Exception):
    """The block was told to stop before its runs were over."""


class Block:
    """Parts allocate their state here, add their steps with `on`, and share arrays by name through `exposed`.

    `wanted` names what some part would like another to expose; what costs time is exposed only if wanted.
    In a linear bandit, `actions` holds this round's, as actions × d, for all runs. Without `actions_change`, every
    round has those of the first.
    """

    def __init__(
        self,
        runs: int,
        arms: int,
        seed: int,
        wanted: Collection[str] = (),
        advice_shape: tuple[int, int] = (0, 0),
        dimension: int = 0,
    ) -> None:
        self.runs, self.arms, self.seed, self.wanted = runs, arms, seed, frozenset(wanted)
        self.actions: Floats = np.zeros((arms, dimension))
        self.actions_change = True
        self.control = Control(*np.zeros((len(Control._fields), 1), np.int64))
        self.exposed: dict[str, Any] = {}
        self.faults: list[Callable[[], BaseException | None]] = []
        self.waits = 0
        """How often it has waited for another block, which is no hang."""
        self.user_code: list[tuple[Any, Any]] = []
        """Each class of a user's that plays here, with its params."""
        self.copy_of_code: list[Callable[[], list[tuple[Any, Any]]]] = []
        """If it has an entry, each run is made from a copy of `user_code` that this gives."""
        self.user_objects: dict[str, list[Any]] = {}
        """By role, one for each run."""
        self.read_from_user_objects: list[str] = []
        """The records that rest on their state. Runs may share some of it without playing any differently."""
        self.read_from_user_kernels: list[Any] = []
        """The arrays that a compiled policy of a user's exposes for a claim, as rows × runs."""
        self.seeding = UserSeeding(seed)
        self.tilt: BlockTilt | None = None
        self._memory = Memory(runs)
        self.purposes: list[str] = []
        self.streams: list[Stream] = []
        self._steps: dict[Phase, list[tuple[Any, Any, Any]]] = {phase: [] for phase in get_args(Phase)}
        self._records: dict[str, tuple[Any, bool]] = {}
        self._ready: dict[Phase, list[tuple[int, int, int]]] = {}
        self._words: dict[int, tuple[Any, Any, int]] = {}
        self.tailored = False
        """Whether the round's steps are compiled for exactly this many runs."""
        self.ends_at_stop = False
        """Whether the rounds that are left once every run has stopped are skipped."""
        active = self.scratch(dtype=np.bool_)
        active[:] = True
        arm, reward = self.scratch(dtype=np.uint32), self.scratch()
        self.now = Now(0, runs, arms, False, arm, reward, active, np.zeros(1, np.int64), np.zeros(advice_shape))

    def scratch(self, *rows: int, dtype: Any = np.float64) -> Any:
        """An array of shape `(*rows, runs)` that is 0 at first and is not reset between blocks."""
        size = math.prod(rows) * self.runs * np.dtype(dtype).itemsize
        values = self._memory.take(size).view(dtype).reshape(*rows, self.runs)
        return values.view(ByRun) if rows else values

    def per_run(self, *rows: int, initial: float = 0.0, dtype: Any = np.float64) -> Any:
        """An array of shape `(*rows, runs)` that holds `initial` whenever new runs start."""
        values = self.scratch(*rows, dtype=dtype)
        self.start_at(values, initial)
        return values

    def per_arm(self, initial: float = 0.0, dtype: Any = np.float64) -> Any:
        return self.per_run(self.arms, initial=initial, dtype=dtype)

    def start_at(self, values: Floats, initial: float) -> None:
        self.on("start", reset, Reset(values.reshape(-1), float(initial)))
        if self.user_code:
            values[...] = initial

    @contextmanager
    def refusing_lost_values(self, name: str) -> Iterator[None]:
        """What is written meanwhile into an array that is reset would be lost as the first runs start."""
        earlier = len(self._steps["start"])
        yield
        resets = [state for step, state, _ in self._steps["start"][earlier:] if step is reset]
        written = [(state.values, state.values.copy()) for state in resets]
        for state in resets:
            state.values[:] = state.initial
        if any(not np.array_equal(first, values, equal_nan=True) for values, first in written):
            raise UserCodeError(
                f"{name}.attach writes into an array that is reset whenever runs start, so those values would be "
                "lost. Give them with block.start_at(array[arm], value)."
            )

    def stream(self, purpose: str) -> Stream:
        """Random numbers that depend only on the seed, the purpose and each run's number."""
        stream = Stream(*(self.scratch(dtype=np.uint64) for _ in Stream._fields))
        # A purpose that is asked for again gets other numbers.
        name = purpose + "'" * self.purposes.count(purpose)
        self.purposes.append(purpose)
        self.streams.append(stream)
        key: Any = np.random.SeedSequence(self.seed, spawn_key=[zlib.crc32(name.encode())]).generate_state(3, np.uint64)
        self.on("start", seed_stream, Seeding(stream, key, self.control.first_run))
        return stream

    def on(self, phase: Phase, step: Callable[[Any, Now], None], state: Any) -> None:
        """Call the kernel `step(state, now)` in this phase, after the steps that were added before it."""
        # A numba.njit function is compiled anew, with the options of a kernel.
        if not isinstance(step := getattr(step, "py_func", step), FunctionType):
            raise UserCodeError(f"The step {step!r:.80} is no plain function; define it in a module, under @kernel.")
        self._steps[phase].append((step, state, self.now))
        self._ready.pop(phase, None)

    def count_steps(self, phase: Phase) -> int:
        return len(self._steps[phase])

    def is_reached_by_a_step(self, values: Any) -> bool:
        """Whether a kernel's state or its round holds any of this array. A Python step may reach anything."""
        steps = [step for each in self._steps.values() for step in each]
        held = (array for _, state, now in steps for array in _arrays_in((state, now)))
        return any(now is None for _, _, now in steps) or any(np.may_share_memory(values, each) for each in held)

    def in_python(self, phase: Phase, step: Callable[[], None]) -> None:
        """Call the plain function `step()` in this phase. If it raises, the block stops with that error."""
        raised: list[BaseException] = []

        def guarded() -> int:
            try:
                step()
            except BaseException as error:
                raised.append(error)
                return 0
            return 1

        self.faults.append(lambda: raised.pop() if raised else None)
        self._steps[phase].append((_PythonEntry(guarded), None, None))

    def record(self, name: str, values: Any, at_checkpoints: bool = False) -> None:
        """Keep these values for each run: at its end, or at every checkpoint."""
        self._records[name] = values, at_checkpoints

    def for_wrapped_policy(self, **arrays: Any) -> "Block":
        """This block as a wrapped policy sees it: with its own `exposed`, and these arrays in `now`."""
        inner = copy.copy(self)
        inner.now, inner.exposed = self.now._replace(wrapped=self.now.wrapped | ("active" in arrays), **arrays), {}
        return inner

    @property
    def bytes_per_run(self) -> int:
        return self._memory.taken // self.runs

    @property
    def recorded_per_run(self) -> int:
        return sum(values.size for values, _ in self._records.values()) // self.runs

    @property
    def calls_python(self) -> bool:
        """Whether it does so in play. One call as its runs finish leaves it as quick as a compiled block."""
        return any(now is None for phase, steps in self._steps.items() if phase != "finish" for _, _, now in steps)

    def play(self, first_run: int, blocks: int, checkpoints: Any) -> dict[str, Floats]:
        """Play `blocks` blocks through the last checkpoint. Each record is checkpoints × its rows × runs."""
        records = {}
        copies: dict[Phase, list[tuple[int, int, int]]] = {"checkpoint": [], "finish": []}
        for name, (values, at_checkpoints) in self._records.items():
            source = np.asarray(values).reshape(-1, self.runs)
            target = np.empty((len(checkpoints) if at_checkpoints else 1, len(source), blocks * self.runs))
            records[name] = target.reshape(len(target), *values.shape[:-1], blocks * self.runs)
            step = self._addresses(copy_out, Copy(source, target, self.control), self.now)
            copies["checkpoint" if at_checkpoints else "finish"].append(step)
        lists = [
            self.compiled("start"),
            self.compiled(*_ROUND),
            *(self.compiled(p) + steps for p, steps in copies.items()),
        ]
        start, each_round, checkpoint, finish = (np.array(steps, np.int64).reshape(-1, 3) for steps in lists)
        rounds = np.asarray(checkpoints, np.int64)
        step_lists = StepLists(
            self.control, start, each_round, checkpoint, finish, rounds, blocks, int(self.ends_at_stop)
        )
        self.control.first_run[0], self.control.runs_done[0] = first_run, 0
        self._take([self._addresses(drive, step_lists, self.now)], 0)
        return records

    def take(self, phase: Phase, t: int) -> None:
        """Run one phase by itself, for stepping from Python."""
        self.control.t[0] = t
        self._take(self.compiled(phase), t)

    def _take(self, steps: list[tuple[int, int, int]], t: int) -> None:
        # ctypes lets go of the interpreter's lock during the call, so blocks on other threads run at the same time.
        if all(Entry(function)(state, now, t) for function, state, now in steps) and not self.control.halt[0]:
            return
        for fault in self.faults:
            if error := fault():
                raise error
        if self.control.halt[0] == _HALT_REQUESTED:
            raise Halted
        raise UserCodeError(
            f"A compiled step raised an exception {self.place()}. Its cause is on standard error, such as a NaN index "
            "in choose_highest, or weights in draw_arm that are negative, all 0 or not finite."
        )

    def halt(self) -> None:
        """Stop after the current step. Any thread may call this."""
        self.control.halt[0] = _HALT_REQUESTED

    def place(self, run: int | None = None) -> str:
        """Where the block is, for an error's message."""
        first, t = int(self.control.first_run[0]), int(self.control.t[0])
        runs = f"run {first + run}" if run is not None else f"one of runs {first} to {first + self.runs - 1}"
        return f"{f'in round {t:,}' if t else 'at the start'} of {runs}, with seed {self.seed}"

    def compiled(self, *phases: Phase) -> list[tuple[int, int, int]]:
        for phase in phases:
            if phase not in self._ready:
                self._ready[phase] = [
                    self._addresses(*step, self.tailored and phase in _ROUND) for step in self._steps[phase]
                ]
        return [step for phase in phases for step in self._ready[phase]]

    def _addresses(self, step: Any, state: Any, now: Now | None, tailored: bool = False) -> tuple[int, int, int]:
        if now is None:
            return ctypes.cast(step, ctypes.c_void_p).value or 0, 0, 0
        return entry_address(step, state, now, self.runs * tailored), self._packed(state), self._packed(now, skip=1)

    def _packed(self, state: Any, skip: int = 0) -> int:
        if id(state) not in self._words:
            self._words[id(state)] = state, (words := pack(state[skip:])), words.ctypes.data
        return self._words[id(state)][2]


def _arrays_in(state: Any) -> Iterator[Any]:
    if isinstance(state, tuple):
        for part in state:
            yield from _arrays_in(part)
    elif isinstance(state, np.ndarray):
        yield state
