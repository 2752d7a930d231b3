"""An array of integers that also keeps each float that a kernel stores in it, which Numba truncates in silence."""

import operator
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.core.datamodel import models
from numba.np.arrayobj import populate_array


class WatchedArray(np.ndarray[Any, Any]):
    floats: Any = None


def watched(integers: Any, floats: Any) -> Any:
    """A view of `integers`. A float that a kernel stores in it goes to `floats` too, and an integer clears it."""
    view = integers.view(WatchedArray)
    view.floats = floats
    return view


def floats_of(array: Any) -> Any:
    """None unless the array is watched."""
    return array.floats if isinstance(array, WatchedArray) else None


class WatchedArrayType(types.Array):  # type: ignore[misc]
    """Its `parent`, of which kernels have no other use, holds the address of the floats."""

    def __init__(self, dtype: Any, ndim: int, layout: str) -> None:
        super().__init__(dtype, ndim, layout, name=f"watched array({dtype}, {ndim}d, {layout})")

    def copy(self, *arguments: Any, **changes: Any) -> Any:
        """Numba types slices and views by this, and they are not watched."""
        return types.Array(self.dtype, self.ndim, self.layout).copy(*arguments, **changes)


numba.extending.register_model(WatchedArrayType)(models.ArrayModel)
numba.extending.lower_cast(WatchedArrayType, types.Array)(lambda context, builder, source, target, value: value)


def _integers_and_floats(typing_context: Any, kind: Any) -> Any:
    kinds = types.Tuple([kind.copy(), kind.copy(dtype=types.float64)])

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers = context.make_array(kind)(context, builder, arguments[0])
        floats, size = context.make_array(kinds[1])(context, builder), context.get_constant(types.intp, 8)
        data = builder.bitcast(integers.parent, floats.data.type)
        populate_array(floats, data=data, shape=integers.shape, strides=[size], itemsize=size, meminfo=None)
        return context.make_tuple(builder, kinds, [arguments[0], floats._getvalue()])

    return kinds(kind), generate


_parts: Any = numba.extending.intrinsic(_integers_and_floats)


def store_number(array: Any, index: Any, value: Any) -> Any:
    is_float = isinstance(value, types.Float)

    def store(array: Any, index: Any, value: Any) -> None:
        integers, floats = _parts(array)
        integers[index], floats[index] = value, value if is_float else 0

    return store if isinstance(array, WatchedArrayType) and isinstance(value, types.Number) else None


# Naming the target puts it ahead of Numba's own rule, which is generic.
numba.extending.overload(operator.setitem, target="cpu", jit_options={"_nrt": False, "forceinline": True})(store_number)
