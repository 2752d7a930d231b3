"""Compiling a kernel to a function pointer with one fixed signature, so that any kernels can follow one another.

A kernel is `def step(state, now)`, where both arguments are named tuples of numbers and C-contiguous arrays.
"""

import ctypes
import textwrap
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.compiler import Compiler
from numpy.typing import NDArray

from ...bounds.errors import UserCodeError
from .fingerprint import fingerprint, frozen, is_ours
from .packing import layout_of, unpacker

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float64]
Arms = NDArray[np.uint32]
Integers = NDArray[np.int64]

Entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
"""entry(address of the packed state, address of the packed round, t) is 1, or 0 if the kernel raised."""

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic

# Without reference counts, kernels cannot allocate, and their loops vectorise.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_entries: dict[Any, Any] = {}
_registered: set[Callable[..., Any]] = set()
_compiling = threading.Lock()


class Now(NamedTuple):
    """The round that a block of runs is in. Every array's last axis is the run, except `context` and `advice`."""

    t: int
    runs: int
    arms: int
    wrapped: bool
    """False if `active` is true in every round, which lets a policy take `t` for its own clock."""
    arm: Arms
    reward: Floats
    active: NDArray[np.bool_]
    """False where a wrapper overrules the policy in this round."""
    context: Integers
    """One number, shared by all runs."""
    advice: Floats
    """Experts × arms, shared by all runs."""


class _WithoutAliasing(Compiler):  # type: ignore[misc]
    """Tells LLVM that a kernel reaches each array that it writes by one name only, so loops need no overlap test."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def kernel(function: Function) -> Function:
    """Mark a function as one that Numba compiles: a step of a block of runs, or a helper that steps call.

    It is cached on disk, unless it reaches what cannot be digested, such as a `numba.njit` function. To keep it fast:

    - Put the loop over runs innermost, and keep scatters by arm, which cost a cycle a run, out of arithmetic loops.
    - Put what is fixed for a job into the state as a bool. It is compiled in, so testing it costs nothing.
    - Use `exp`, `exp2`, `log` and `lesser` from `algorithms/numerics/elementary.py`. The C library's do not vectorise,
      and `x[run] = y if c else x[run]` becomes a masked store, which is slow on AMD processors.
    - Do not branch on the arm played. It is too erratic to predict.
    """
    function.is_kernel = True  # type: ignore[attr-defined]
    return function


def sharing_kernel(function: Function) -> Function:
    """A kernel whose arrays other code changes while it runs."""
    function.shares_arrays = True  # type: ignore[attr-defined]
    return kernel(function)


@kernel
def learns(now: Now, run: int) -> bool:
    """Whether this round counts for the policy in this run."""
    return not now.wrapped or bool(now.active[run])


@kernel
def played(now: Now, run: int) -> np.uint64:
    """Where this run's arm is in the `flat` of an array of arms × runs. One such place serves many arrays."""
    return np.uint64(now.arm[run]) * np.uint64(now.runs) + np.uint64(run)


@intrinsic
def one_at_a_time(typing_context: Any) -> Any:
    """Keeps the loop that calls it from being vectorised. A vector's scatter is slower than its stores one by one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        return context.get_dummy_value()

    return types.none(), generate


def _template(state_address: int, now_address: int, t: int) -> int:
    shared = UNPACK_NOW(now_address, 0)  # type: ignore[name-defined]  # noqa: F821
    runs = FIXED_RUNS or shared[0]  # type: ignore[name-defined]  # noqa: F821
    STEP(UNPACK_STATE(state_address, runs), Now(t, runs, *shared[1:]))  # type: ignore[name-defined]  # noqa: F821
    return 1


def entry_address(step: Callable[..., None], state: Any, now: Now, fixed_runs: int = 0) -> int:
    """The compiled form of `step` for states laid out like this one, from memory, from disk or made now.

    `fixed_runs` asks for a form of its own for blocks of exactly that many runs, which is faster.
    """
    # A user's kernel may read a value that has changed since it was last compiled.
    version = None if is_ours(step) else fingerprint(step).digest
    key = step, version, layout_of(state, now.runs), now.wrapped, fixed_runs
    if key not in _entries:
        with _compiling:
            if key not in _entries:
                _entries[key] = _compile(step, state, now, fixed_runs)
    return int(_entries[key].address)


def _compile(step: Callable[..., None], state: Any, now: Now, fixed_runs: int) -> Any:
    step = frozen(step)
    # Numba's cache would not notice a change in a helper. So the name, which picks the cache file, covers them all.
    # It covers the processor too, or two kinds that share a home folder would write the same file.
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    checks = numba.config.BOUNDSCHECK
    found = fingerprint(step, unpacker, layout_of((state, now), now.runs), fixed_runs, processor, checks)
    for helper in {step, *found.kernels} - _registered:
        _register(helper)
        _registered.add(helper)
    names = {"STEP": step, "UNPACK_STATE": unpacker(state, now.runs), "UNPACK_NOW": unpacker(now[1:], now.runs)}
    entry = FunctionType(_template.__code__, {**names, "FIXED_RUNS": fixed_runs, "Now": Now, "__name__": __name__})
    entry.__qualname__ = f"{step.__name__}_{found.digest}"
    # NUMBA_DISABLE_JIT is for debugging other code: the driver can call only compiled steps.
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        return _function_pointer(entry, found.is_complete)
    except numba.core.errors.NumbaError as error:
        # Numba wraps the cause once for each kernel that leads to it, with every type spelled out.
        cause = textwrap.dedent(
            str(error).rpartition("Failed in nopython mode")[2].partition("During: Pass")[0].partition("\n")[2]
        )
        remedy = "\nA kernel cannot make arrays, as arithmetic on a row does; loop over it." * ("NRT" in str(error))
        raise UserCodeError(
            f"Numba cannot compile the kernel {step.__qualname__}:\n{cause.rstrip() or error}{remedy}"
        ) from None
    finally:
        numba.config.DISABLE_JIT = disabled


def _function_pointer(entry: Any, cache: bool) -> Any:
    try:
        return numba.cfunc("int64(int64, int64, int64)", cache=cache, **_OPTIONS)(entry)
    except Exception as error:
        if isinstance(error, numba.core.errors.NumbaError) or not cache:
            raise
    # The cache only saves time, and it may be damaged, full or read-only.
    with suppress(Exception):
        FunctionCache(entry).flush()
    return _function_pointer(entry, cache=False)


def _register(helper: Any) -> None:
    # Loading cached code imports each function's module by name, and a user's file may since have moved or changed.
    twin = FunctionType(helper.__code__, helper.__globals__, None, helper.__defaults__, helper.__closure__)
    twin.__module__, twin.__qualname__ = __name__, f"{helper.__module__}.{helper.__qualname__}"
    compiler = Compiler if hasattr(helper, "shares_arrays") else _WithoutAliasing
    options = {"forceinline": True, "pipeline_class": compiler, **_OPTIONS}
    numba.extending.overload(helper, jit_options=options, strict=False)(lambda *arguments, **keywords: twin)
