"""Tables that name their own columns: JSON and Parquet."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from parsuite.base.extras import from_extra
from parsuite.corpus.decoding import normalised, numbered_lines
from parsuite.corpus.limits import whole_text
from parsuite.corpus.tables.rows import Row, Table, Typed, Unreadable, UnreadableRow, as_cell
from parsuite.errors import InputError

_MOST_DIGITS = 18  # that always fit
_PARQUET_ROWS = 32  # at a time: the file's size says nothing of its texts', as a repeated one is stored once


def json_table(blocks: Callable[[], Iterator[str]], name: str, *, is_one_value: bool) -> Table:
    """The columns are the keys of all the objects. One that lacks a key has an empty cell there."""

    def objects() -> Iterator[tuple[int, dict[str, Any] | UnreadableRow]]:
        if is_one_value:
            return _objects([(1, whole_text(blocks(), name, "Write it as JSON Lines."))])
        return _objects(numbered_lines(normalised(blocks())))

    is_whole: dict[str, bool] = {}  # whether a column has only whole numbers
    for _, fields in objects():
        for key, value in fields.items() if isinstance(fields, dict) else ():
            is_whole[key] = is_whole.get(key, True) and (value is None or isinstance(value, _Whole))
    keys = list(is_whole)
    if not keys and (first := next((row for row in objects() if isinstance(row[1], UnreadableRow)), None)):
        raise InputError(f"{name}:{first[0]}: {first[1]}. Give an object on each line.")

    def rows(places: Collection[int]) -> Iterator[Row]:
        for line, fields in objects():
            yield (
                Row(line, [_json_cell(fields.get(key), is_whole[key]) for key in keys])
                if isinstance(fields, dict)
                else Row(line, [fields])
            )

    return Table(name, Row(1, list(map(as_cell, keys))), rows)


def _objects(pieces: Iterable[tuple[int, str]]) -> Iterator[tuple[int, dict[str, Any] | UnreadableRow]]:
    """Numbers stay as they are written, but for the `.0` that pandas gives whole ones.

    The objects of one array count as lines.
    """
    for line, text in pieces:
        try:
            value = json.loads(
                text, strict=False, parse_int=_whole, parse_float=lambda number: number.removesuffix(".0")
            )
        except (ValueError, RecursionError) as error:
            yield (
                line + getattr(error, "lineno", 1) - 1,
                UnreadableRow(f"this is not JSON ({getattr(error, 'msg', error)})"),
            )
            continue
        if isinstance(value, dict) and value and all(isinstance(column, dict) for column in value.values()):
            index = {key: None for column in value.values() for key in column}  # pandas writes column by column
            value = [{"": key} | {name: column.get(key) for name, column in value.items()} for key in index]
        for number, fields in enumerate(value if isinstance(value, list) and line == 1 else [value], line):
            yield number, fields if isinstance(fields, dict) else UnreadableRow("this is not a JSON object")


class _Whole(str):
    """A whole number of 64 bits, as it is written."""


def _whole(number: str) -> str:
    return _Whole(number) if len(number) <= _MOST_DIGITS or abs(int(number[: _MOST_DIGITS + 3])) < 2**63 else number


def _json_cell(value: Any, is_whole: bool) -> str:
    if is_whole:
        return Typed.of(value or "", value and int(value), "int64")
    return json.dumps(value) if isinstance(value, bool) else as_cell(value)


def parquet_table(file: IO[bytes], name: str) -> Table:
    arrow = from_extra("pyarrow", "tables", "Parquet")

    @contextmanager
    def explaining_damage() -> Iterator[None]:
        try:
            yield
        except (arrow.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
            raise InputError(f"{name} is a damaged Parquet file ({error}). Write it again.") from error

    with explaining_damage():
        parquet = from_extra("pyarrow.parquet", "tables", "Parquet").ParquetFile(
            file, pre_buffer=False, buffer_size=1 << 20
        )
        names = parquet.schema_arrow.names
        kinds = [kind.value_type if arrow.types.is_dictionary(kind) else kind for kind in parquet.schema_arrow.types]
    are_text = [str(kind).endswith(("string", "string_view", "binary", "null")) for kind in kinds]

    def cell(value: Any, place: int) -> str:
        text = as_cell(value)
        return text if are_text[place] or isinstance(text, Unreadable) else Typed.of(text, value, kinds[place])

    def rows(places: Collection[int]) -> Iterator[Row]:
        line, wanted = 0, list({names[at]: None for at in places})
        with explaining_damage():
            for batch in parquet.iter_batches(_PARQUET_ROWS, columns=wanted, use_threads=False):
                for line, fields in enumerate(batch.to_pylist(), line + 1):  # noqa: B020
                    yield Row(line, [cell(fields[name], at) if name in fields else "" for at, name in enumerate(names)])

    return Table(name, Row(1, names), rows)
