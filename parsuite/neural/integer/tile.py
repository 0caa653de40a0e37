"""One tile of a matrix product, written in LLVM's own language so that its sums stay in registers."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from parsuite.neural.integer.paths import GROUP, PATHS, Path, pair_sums, usable_paths
from parsuite.runtime.vectors import FLOAT, INT, LONG, VectorArray, fields_of, repeated

ROWS = 4
STEP = 4 * GROUP  # the number of inputs is made up to a multiple of this
RUN = 24  # groups, whose products can be summed in 16 bits if the weights are small enough

_BYTE = ir.IntType(8)


@intrinsic  # type: ignore[untyped-decorator]
def multiply_tile(_: Any, matrix: Any, inputs: Any, rows: Any, outputs: Any, row: Any, panel: Any) -> Any:
    """Fill ROWS of the `outputs` from `row` on, in one `panel` of columns. See `multiply` in products.py.

    Rows past the end of `rows` repeat the last, so `outputs` must have room for them.
    """
    signature = numba.void(matrix, inputs, rows, outputs, numba.int64, numba.int64)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        path, *weights = fields_of(context, builder, matrix, arguments[0])
        given = fields_of(context, builder, inputs, arguments[1])
        others = [VectorArray.of(context, builder, *pair) for pair in ((rows, arguments[2]), (outputs, arguments[3]))]
        operands = Operands(*weights, *given, *others, *arguments[4:])
        for name in usable_paths():
            with builder.if_then(builder.icmp_signed("==", path, LONG(list(PATHS).index(name)))):
                write_tile(builder, PATHS[name], operands)

    return signature, generate


class Operands(NamedTuple):
    """The fields of a `Matrix` and of `Activations`, and then the other arguments of `multiply_tile`."""

    packed: VectorArray
    run_starts: VectorArray
    starts: VectorArray
    scales: VectorArray
    biases: VectorArray
    values: VectorArray
    input_scales: VectorArray
    rows: VectorArray
    outputs: VectorArray
    row: Any
    panel: Any


def write_tile(builder: Any, path: Path, operands: Operands) -> None:
    output_rows = [builder.add(operands.row, LONG(at)) for at in range(ROWS)]
    last = builder.sub(operands.rows.shape[0], LONG(1))
    input_rows = [operands.rows.item([_least(builder, row, last)]) for row in output_rows]
    first_column = builder.mul(operands.panel, LONG(path.columns))
    columns = [builder.add(first_column, LONG(at)) for at in range(0, path.columns, path.lanes)]
    starts = [operands.starts.load([column], path.lanes) for column in columns]
    totals = [cgutils.alloca_once_value(builder, start) for _ in range(ROWS) for start in starts]
    groups = operands.packed.shape[1]
    if path.add_pairs:
        with builder.if_else(builder.icmp_signed(">", operands.run_starts.shape[0], LONG(0))) as (in_runs, otherwise):
            with in_runs:
                _add_runs(builder, path, operands, input_rows, totals)
            with otherwise:
                _add_groups(builder, path, operands, input_rows, totals, LONG(0), groups)
    else:
        _add_groups(builder, path, operands, input_rows, totals, LONG(0), groups)

    for total, (row, column) in zip(totals, product(range(ROWS), columns), strict=True):
        input_scale = repeated(builder, operands.input_scales.item([input_rows[row]]), path.lanes)
        floats = builder.fmul(builder.sitofp(builder.load(total), ir.VectorType(FLOAT, path.lanes)), input_scale)
        floats = builder.fmul(floats, operands.scales.load([column], path.lanes))
        floats = builder.fadd(floats, operands.biases.load([column], path.lanes))
        operands.outputs.store([output_rows[row], column], floats)


def _add_runs(builder: Any, path: Path, operands: Operands, input_rows: list[Any], totals: list[Any]) -> None:
    """Sum each run in 16 bits, and add that to the `totals`. Widening a sum costs as much as multiplying."""
    assert path.add_pairs
    in_pairs = path._replace(add_products=path.add_pairs, groups=STEP // GROUP)
    pairs = 2 * path.lanes
    groups = operands.packed.shape[1]
    with cgutils.for_range(builder, operands.run_starts.shape[1]) as run:
        starts = [
            operands.run_starts.load([operands.panel, run.index, LONG(at * pairs)], pairs)
            for at in range(path.registers)
        ]
        sums = [cgutils.alloca_once_value(builder, start) for _ in range(ROWS) for start in starts]
        first = builder.mul(run.index, LONG(RUN))
        end = _least(builder, builder.add(first, LONG(RUN)), groups)
        _add_groups(builder, in_pairs, operands, input_rows, sums, first, end)
        for total, short in zip(totals, sums, strict=True):
            builder.store(builder.add(builder.load(total), pair_sums(builder, builder.load(short))), total)


def _add_groups(
    builder: Any, path: Path, operands: Operands, input_rows: list[Any], sums: list[Any], *bounds: Any
) -> None:
    """Add the products of the groups within the `bounds`. `sums` has the addresses of each row's registers."""
    size = GROUP * path.lanes
    with cgutils.for_range_slice(builder, *bounds, LONG(path.groups)) as (first, _):
        place = builder.mul(first, LONG(GROUP))
        inputs = [_groups_of(builder, path, operands.values, row, place) for row in input_rows]
        for step in range(path.groups):
            group = builder.add(first, LONG(step))
            weights = [
                operands.packed.load([operands.panel, group, LONG(at * size)], size) for at in range(path.registers)
            ]
            for row, groups in enumerate(inputs):
                values = builder.bitcast(repeated(builder, next(groups), path.lanes), ir.VectorType(_BYTE, size))
                for total, some in zip(sums[row * path.registers :], weights, strict=False):
                    builder.store(path.add_products(builder, builder.load(total), values, some), total)


def _groups_of(builder: Any, path: Path, values: VectorArray, row: Any, place: Any) -> Iterator[Any]:
    """Yield a row's groups from this place on, each as one 32-bit number. The code is written as they are used."""
    if path.by_lane:
        groups = builder.bitcast(values.load([row, place], path.groups * GROUP), ir.VectorType(INT, path.groups))
        yield from (builder.extract_element(groups, INT(at)) for at in range(path.groups))
    else:
        for at in range(path.groups):
            yield builder.bitcast(values.load([row, builder.add(place, LONG(at * GROUP))], GROUP), INT)


def _least(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed("<", one, other), one, other)
