"""The instructions that multiply 8-bit numbers, on each kind of processor. Every path gives the same, exact sums."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from parsuite.base.checks import require_choice
from parsuite.errors import UsageError
from parsuite.runtime.processor import processor_features

GROUP = 4  # bytes, whose products go into one sum

_SHORT = ir.IntType(16)
_INT = ir.IntType(32)


class Path(NamedTuple):
    """A register holds `lanes` sums, and a row of a tile fills so many `registers` at a time.

    `add_products(builder, sums, inputs, weights)` writes the code that adds a group's products to each sum.
    """

    lanes: int
    registers: int
    add_products: Callable[[Any, Any, Any, Any], Any]


def _dot_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """LLVM once took these bytes as 32-bit numbers, and its later versions still accept that."""
    operands = sums, builder.bitcast(inputs, sums.type), builder.bitcast(weights, sums.type)
    return _call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}", sums.type, *operands)


def _pair_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """The first instruction saturates at 16 bits, which two products cannot reach if inputs or weights have 7 bits."""
    bytes_to_shorts, shorts_to_ints = {
        8: ("avx2.pmadd.ub.sw", "avx2.pmadd.wd"),
        16: ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512"),
    }[sums.type.count]
    shorts = ir.VectorType(_SHORT, 2 * sums.type.count)
    pairs = _call(builder, f"llvm.x86.{bytes_to_shorts}", shorts, inputs, weights)
    return builder.add(sums, _call(builder, f"llvm.x86.{shorts_to_ints}", sums.type, pairs, shorts([1] * shorts.count)))


def _plain_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    def halves(vector: Any) -> list[Any]:
        places = ir.VectorType(_INT, vector.type.count // 2)
        return [builder.shuffle_vector(vector, vector, places(list(range(at, vector.type.count, 2)))) for at in (0, 1)]

    shorts = ir.VectorType(_SHORT, inputs.type.count)
    pairs = builder.add(*halves(builder.mul(builder.zext(inputs, shorts), builder.sext(weights, shorts))))
    return builder.add(sums, builder.add(*(builder.sext(half, sums.type) for half in halves(pairs))))


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


PATHS = {
    "vnni": Path(16, 4, _dot_products),
    "vnni-256": Path(8, 2, _dot_products),
    "avx512": Path(16, 4, _pair_products),
    "avx2": Path(8, 2, _pair_products),
    "portable": Path(4, 4, _plain_products),
}


def usable_paths() -> list[str]:
    """Return those that the processor has, the fastest first."""
    features = processor_features()
    has = {
        "vnni": {"avx512f", "avx512vnni"} <= features,
        "vnni-256": {"avx2", "avxvnni"} <= features or {"avx512vl", "avx512vnni"} <= features,
        "avx512": "avx512bw" in features,
        "avx2": "avx2" in features,
        "portable": True,
    }
    return [name for name in PATHS if has[name]]


def chosen_path() -> int:
    """Return the place in PATHS of the one that PARSUITE_KERNELS names, or else of the fastest."""
    usable = usable_paths()
    name = require_choice("PARSUITE_KERNELS", os.environ.get("PARSUITE_KERNELS") or usable[0], PATHS)
    if name not in usable:
        raise UsageError(f"PARSUITE_KERNELS is {name}, which this processor lacks. Choose from: {', '.join(usable)}.")
    return list(PATHS).index(name)
