"""Two instructions that kernels need and Numba does not offer."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for array[index] to be brought into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number = ir.IntType(32)
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        place = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        to_read = number(0)
        keep_close = number(3)
        as_data = number(1)
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [builder.bitcast(place, pointer), to_read, keep_close, as_data])

    return numba.void(array, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(_: Any, totals: Any, at: Any, values: Any, start: Any) -> Any:
    """Do totals[at : at + LANES] += values[start : start + LANES], counting through all of an array's rows.

    For so few numbers, the loop that the compiler writes spends longer on its checks than on adding.
    """
    if totals.dtype != numba.float32 or totals.layout != "C" or values.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def lanes(kind: Any, value: Any, index: Any) -> Any:
            array = context.make_array(kind)(context, builder, value)
            if context.enable_boundscheck:
                for end in (index, builder.add(index, index.type(LANES - 1))):
                    cgutils.do_boundscheck(context, builder, end, array.nitems)
            vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
            return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())

        target = lanes(totals, *arguments[:2])
        before = builder.load(target, align=1)
        added = builder.load(lanes(values, *arguments[2:]), align=1)
        if values.dtype != totals.dtype:
            added = builder.sitofp(added, before.type)
        builder.store(builder.fadd(before, added), target, align=1)

    return numba.void(totals, numba.int64, values, numba.int64), generate
