"""The instructions that multiply 8-bit numbers, on each kind of processor. Every path gives the same, exact sums."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from parsuite.base.checks import require_choice
from parsuite.errors import UsageError
from parsuite.runtime.processor import processor_features

GROUP = 4  # inputs, whose products go into one sum

_SHORT = ir.IntType(16)
_INT = ir.IntType(32)


class Path(NamedTuple):
    """A register holds `lanes` sums, and a row of a tile fills so many `registers`. Its loop takes `groups` at a time.

    `add_products(builder, sums, inputs, weights)` writes the code that adds a group's products to each sum. A path that
    can `add_pairs` does so sooner, into two 16-bit halves of each sum. One that works `by_lane` takes a group from a
    register of inputs as cheaply as from memory.
    """

    lanes: int
    registers: int
    groups: int
    add_products: Callable[[Any, Any, Any, Any], Any]
    add_pairs: Callable[[Any, Any, Any, Any], Any] | None = None
    by_lane: bool = False

    @property
    def columns(self) -> int:
        return self.lanes * self.registers


def _vnni(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """LLVM once took these bytes as 32-bit numbers, and its later versions still accept that."""
    operands = sums, builder.bitcast(inputs, sums.type), builder.bitcast(weights, sums.type)
    return _call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}", sums.type, *operands)


def _pair_products(builder: Any, inputs: Any, weights: Any) -> Any:
    """The instruction saturates at 16 bits, which two products cannot reach if inputs or weights have 7 bits."""
    count = inputs.type.count // 2
    name = {16: "avx2.pmadd.ub.sw", 32: "avx512.pmaddubs.w.512"}[count]
    return _call(builder, f"llvm.x86.{name}", ir.VectorType(_SHORT, count), inputs, weights)


def pair_sums(builder: Any, pairs: Any) -> Any:
    count = pairs.type.count
    name = {16: "avx2.pmadd.wd", 32: "avx512.pmaddw.d.512"}[count]
    return _call(builder, f"llvm.x86.{name}", ir.VectorType(_INT, count // 2), pairs, pairs.type([1] * count))


def _add_widened(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    return builder.add(sums, pair_sums(builder, _pair_products(builder, inputs, weights)))


def _add_pairs(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """The empty assembly keeps LLVM from regrouping the additions, for which the registers would not suffice."""
    sums = builder.add(sums, _pair_products(builder, inputs, weights))
    return builder.asm(ir.FunctionType(sums.type, [sums.type]), "", "=v,0", [sums], side_effect=True)


def _usdot(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    return _call(builder, "llvm.aarch64.neon.usdot.v4i32.v16i8", sums.type, sums, inputs, weights)


def _sdot(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """It takes the inputs to have a sign, so it is exact only for those of 7 bits."""
    return _call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, weights, inputs)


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
    "vnni": Path(16, 4, 1, _vnni),
    "vnni-256": Path(8, 2, 1, _vnni),
    "avx512": Path(16, 4, 1, _add_widened, _add_pairs),
    "avx2": Path(8, 2, 1, _add_widened, _add_pairs),
    "usdot": Path(4, 4, 4, _usdot, by_lane=True),
    "sdot": Path(4, 4, 4, _sdot, by_lane=True),
    "portable": Path(4, 4, 1, _plain_products),
}


def usable_paths() -> list[str]:
    """Return those that the processor has, the fastest first."""
    features = processor_features()
    has = {
        "vnni": {"avx512f", "avx512vnni"} <= features,
        "vnni-256": {"avx2", "avxvnni"} <= features or {"avx512vl", "avx512vnni"} <= features,
        "avx512": "avx512bw" in features,
        "avx2": "avx2" in features,
        "usdot": "i8mm" in features,
        "sdot": "dotprod" in features,
        "portable": True,
    }
    return [name for name in PATHS if has[name]]


def chosen_path() -> str:
    """Return the one that PARSUITE_KERNELS names, or else the fastest."""
    usable = usable_paths()
    name = require_choice("PARSUITE_KERNELS", os.environ.get("PARSUITE_KERNELS") or usable[0], PATHS)
    if name not in usable:
        raise UsageError(f"PARSUITE_KERNELS is {name}, which this processor lacks. Choose from: {', '.join(usable)}.")
    return name
