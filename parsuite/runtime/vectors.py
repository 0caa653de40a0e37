"""Reading and writing whole registers, for the few loops that are written in LLVM's own language."""

from dataclasses import dataclass
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils

INT = ir.IntType(32)
LONG = ir.IntType(64)
FLOAT = ir.FloatType()


@dataclass(frozen=True)
class VectorArray:
    """A contiguous array at the address `data`. It checks its indices if it is given the `checker`, Numba's context."""

    builder: Any
    data: Any
    item_type: Any
    shape: list[Any]
    checker: Any = None

    @classmethod
    def of(cls, context: Any, builder: Any, kind: Any, value: Any) -> "VectorArray":
        if kind.layout != "C":
            raise TypeError("Vectors can only be read from contiguous arrays.")
        array = context.make_array(kind)(context, builder, value)
        shape = cgutils.unpack_tuple(builder, array.shape)
        checker = context if context.enable_boundscheck else None
        return cls(builder, array.data, context.get_data_type(kind.dtype), shape, checker)

    def load(self, indices: list[Any], count: int) -> Any:
        return self.builder.load(self._address(indices, count), align=1)

    def item(self, indices: list[Any]) -> Any:
        return self.builder.extract_element(self.load(indices, 1), INT(0))

    def store(self, indices: list[Any], vector: Any) -> None:
        self.builder.store(vector, self._address(indices, vector.type.count), align=1)

    def _address(self, indices: list[Any], count: int) -> Any:
        builder = self.builder
        if self.checker:
            last = builder.add(indices[-1], LONG(count - 1)), self.shape[-1]
            for index, size in (*zip(indices, self.shape, strict=True), last):
                cgutils.do_boundscheck(self.checker, builder, index, size)
        place = indices[0]
        for index, size in zip(indices[1:], self.shape[1:], strict=True):
            place = builder.add(builder.mul(place, size), index)
        first = builder.gep(self.data, [place])
        return builder.bitcast(first, ir.VectorType(self.item_type, count).as_pointer())


def fields_of(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """Return the members of a tuple, with each array as a `VectorArray`."""
    fields = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
    return [
        VectorArray.of(context, builder, of, member) if isinstance(of, numba.types.Array) else member
        for of, member in fields
    ]


def repeated(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT, lanes)(None))
