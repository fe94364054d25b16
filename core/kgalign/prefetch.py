"""Asking the processor for memory ahead of need.

Kernels that hop about a large graph spend most of their time waiting for memory, one read after
another. Told what comes next, the processor overlaps the reads.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_READ, _KEEP_NEAR, _DATA = 0, 3, 1


def _prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        index = context.cast(builder, arguments[1], row, types.intp)
        offset = builder.mul(index, builder.extract_value(view.strides, 0))
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (_READ, _KEEP_NEAR, _DATA))])
        return context.get_dummy_value()

    return types.void(array, row), generate


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
"""In a kernel, `prefetch(array, row)` starts loading that row. A row past the end does no harm."""
