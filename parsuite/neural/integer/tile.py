"""One tile of a matrix product, written in LLVM's own language so that its sums stay in registers."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from parsuite.neural.integer.paths import GROUP, PATHS, Path, usable_paths

ROWS, COLUMNS = 4, 64

_BYTE = ir.IntType(8)
_INT = ir.IntType(32)
_LONG = ir.IntType(64)
_FLOAT = ir.FloatType()


@intrinsic  # type: ignore[untyped-decorator]
def multiply_tile(_: Any, matrix: Any, inputs: Any, rows: Any, outputs: Any, row: Any, block: Any) -> Any:
    """Fill ROWS of the `outputs` from `row` on, in one `block` of COLUMNS. See `linear` in products.py.

    Rows past the end of `rows` repeat the last, so `outputs` must have room for them.
    """
    signature = numba.void(matrix, inputs, rows, outputs, numba.int64, numba.int64)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        path, *weights = _fields(context, builder, matrix, arguments[0])
        given = _fields(context, builder, inputs, arguments[1])
        others = _Array(context, builder, rows, arguments[2]), _Array(context, builder, outputs, arguments[3])
        tile = _Tile(builder, weights, given, *others, *arguments[4:])
        for name in usable_paths():
            with builder.if_then(builder.icmp_signed("==", path, _LONG(list(PATHS).index(name)))):
                tile.generate(PATHS[name])

    return signature, generate


class _Array:
    """Vectors of a contiguous array's numbers, whose indices are checked if Numba's own are."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        if kind.layout != "C":
            raise TypeError("A tile needs contiguous arrays.")
        self._context = context
        self._builder = builder
        self._kind = kind
        self._array = context.make_array(kind)(context, builder, value)
        self.shape = cgutils.unpack_tuple(builder, self._array.shape)

    def load(self, indices: list[Any], count: int) -> Any:
        return self._builder.load(self._address(indices, count), align=1)

    def item(self, index: Any) -> Any:
        return self._builder.extract_element(self.load([index], 1), _INT(0))

    def store(self, indices: list[Any], vector: Any) -> None:
        self._builder.store(vector, self._address(indices, vector.type.count), align=1)

    def _address(self, indices: list[Any], count: int) -> Any:
        context = self._context
        builder = self._builder
        if context.enable_boundscheck:
            last = builder.add(indices[-1], _LONG(count - 1)), self.shape[-1]
            for index, size in (*zip(indices, self.shape, strict=True), last):
                cgutils.do_boundscheck(context, builder, index, size)
        first = cgutils.get_item_pointer(context, builder, self._kind, self._array, indices)
        return builder.bitcast(first, ir.VectorType(context.get_data_type(self._kind.dtype), count).as_pointer())


def _fields(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    fields = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
    return [
        _Array(context, builder, of, member) if isinstance(of, numba.types.Array) else member for of, member in fields
    ]


class _Tile:
    def __init__(
        self, builder: Any, matrix: list[Any], inputs: list[Any], rows: _Array, outputs: _Array, row: Any, block: Any
    ) -> None:
        self._builder = builder
        self._outputs = outputs
        self._block = block
        self._packed, self._starts, self._scales, self._biases = matrix
        self._values, self._input_scales = inputs
        self._output_rows = [builder.add(row, _LONG(at)) for at in range(ROWS)]
        last = builder.sub(rows.shape[0], _LONG(1))
        places = (
            builder.select(builder.icmp_signed("<", output_row, last), output_row, last)
            for output_row in self._output_rows
        )
        self._input_rows = [rows.item(place) for place in places]

    def generate(self, path: Path) -> None:
        builder = self._builder
        width = path.lanes * path.registers
        with cgutils.for_range(builder, _LONG(COLUMNS // width)) as part:
            first = builder.mul(part.index, _LONG(width))
            places = [builder.add(first, _LONG(at)) for at in range(0, width, path.lanes)]
            columns = [builder.add(builder.mul(self._block, _LONG(COLUMNS)), place) for place in places]
            sums = self._sums(path, places, columns)
            for total, (row, column) in zip(sums, product(range(ROWS), columns), strict=True):
                self._store(total, row, column)

    def _sums(self, path: Path, places: list[Any], columns: list[Any]) -> Iterator[Any]:
        """Yield a register for each row and each of the `columns`, which have these `places` in the block."""
        builder = self._builder
        size = GROUP * path.lanes
        starts = [self._starts.load([column], path.lanes) for column in columns]
        sums = [[cgutils.alloca_once_value(builder, start) for start in starts] for _ in range(ROWS)]
        with cgutils.for_range(builder, self._packed.shape[1]) as group:
            weights = [
                self._packed.load([self._block, group.index, builder.mul(at, _LONG(GROUP))], size) for at in places
            ]
            for row, totals in zip(self._input_rows, sums, strict=True):
                values = builder.bitcast(self._values.load([row, builder.mul(group.index, _LONG(GROUP))], GROUP), _INT)
                inputs = builder.bitcast(self._repeated(values, path.lanes), ir.VectorType(_BYTE, size))
                for total, some in zip(totals, weights, strict=True):
                    builder.store(path.add_products(builder, builder.load(total), inputs, some), total)
        return (builder.load(total) for totals in sums for total in totals)

    def _store(self, sums: Any, row: int, column: Any) -> None:
        builder = self._builder
        lanes = sums.type.count
        input_scale = self._repeated(self._input_scales.item(self._input_rows[row]), lanes)
        floats = builder.fmul(builder.sitofp(sums, ir.VectorType(_FLOAT, lanes)), input_scale)
        floats = builder.fmul(floats, self._scales.load([column], lanes))
        self._outputs.store([self._output_rows[row], column], builder.fadd(floats, self._biases.load([column], lanes)))

    def _repeated(self, value: Any, lanes: int) -> Any:
        first = self._builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT(0))
        return self._builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes)(None))
