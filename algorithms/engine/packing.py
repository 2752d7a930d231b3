"""A state as a row of 64-bit words, and the compiled code that reads it back without copying any array."""

import struct
from collections.abc import Iterator
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.np.arrayobj import populate_array

from ...bounds.errors import UserCodeError


class ByRun(np.ndarray[Any, Any]):
    """An array whose last axis is a block's runs. Compiled code takes one stride for all, which saves registers."""


def _is_by_run(array: Any, runs: int) -> bool:
    return isinstance(array, ByRun) and array.ndim > 1 and array.shape[-1] == runs


def layout_of(state: Any, runs: int) -> Any:
    """All that compiled code assumes of a state. A bool is compiled in, so that a test of it costs nothing."""
    if isinstance(state, tuple):
        return getattr(state, "_fields", None), *(layout_of(part, runs) for part in state)
    if isinstance(state, np.ndarray) and state.flags.c_contiguous and state.ndim:
        return state.dtype.str, state.ndim, _is_by_run(state, runs)
    if isinstance(state, bool):
        return repr(state)
    if isinstance(state, int | float):
        return "float" if isinstance(state, float) else "int"
    raise UserCodeError(
        f"A kernel's state holds {state!r:.80}, but may hold only numbers, bools, contiguous arrays and tuples."
    )


def pack(state: Any) -> Any:
    """The caller keeps `state` alive for as long as the words are in use."""
    return np.array(list(_words(state)) or [0], dtype=np.int64)


def _words(state: Any) -> Iterator[int]:
    if isinstance(state, tuple):
        for part in state:
            yield from _words(part)
    elif isinstance(state, np.ndarray):
        yield state.ctypes.data
        yield from state.shape
    elif not isinstance(state, bool):
        yield struct.unpack("q", struct.pack("d", state))[0] if isinstance(state, float) else int(state)


def _numba_type(state: Any) -> Any:
    if isinstance(state, tuple):
        return types.BaseTuple.from_types([_numba_type(part) for part in state], type(state))
    if isinstance(state, np.ndarray):
        return types.Array(numba.from_dtype(state.dtype), state.ndim, "C")
    return types.boolean if isinstance(state, bool) else types.float64 if isinstance(state, float) else types.int64


def unpacker(example: Any, runs: int) -> Any:
    """A compiled function from the address of packed words, and the runs, to a state laid out like `example`."""
    state_type = _numba_type(example)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        start, positions = builder.inttoptr(arguments[0], word.as_pointer()), count()

        def next_word() -> Any:
            return builder.load(builder.gep(start, [word(next(positions))]))

        def read(kind: Any, sample: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, [read(*pair) for pair in zip(kind, sample, strict=True)])
            if isinstance(sample, bool):
                return context.get_constant(kind, sample)
            if not isinstance(kind, types.Array):
                return builder.bitcast(next_word(), context.get_value_type(kind))
            array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
            data, shape = builder.inttoptr(next_word(), item.as_pointer()), [next_word() for _ in range(kind.ndim)]
            if _is_by_run(sample, runs):
                shape[-1] = arguments[1]
            strides = [word(context.get_abi_sizeof(item))]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
            return array._getvalue()

        return read(state_type, example)

    return numba.extending.intrinsic(lambda typing_context, address, runs: (state_type(address, types.int64), generate))
