"""Documents from a folder for each class, a table, JSON Lines, svmlight, or lines of text."""

import json
import logging
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from parsuite.checks import require_choice
from parsuite.classify.documents import Document, Documents
from parsuite.corpus.decoding import display_name, numbered_lines, text_blocks
from parsuite.corpus.delimited import Row, lines_in, split_table
from parsuite.corpus.dialects import Dialect
from parsuite.corpus.file_lists import files_in
from parsuite.corpus.spreadsheet import folded
from parsuite.errors import InputError
from parsuite.files import PathLike, short_names
from parsuite.messages import counted, excerpt

DocumentSource: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Document]

FORMATS = ("auto", "csv", "jsonl", "svmlight", "lines")

_log = logging.getLogger(__name__)
_TITLE_LINES = 5  # the header is among so many rows
_SAMPLE_BLOCKS = 16  # about 4 MB
_NAMES = {  # the likeliest first
    "text": ("text", "document", "content", "body", "review", "message", "sentence", "tweet", "comment", "doc"),
    "label": ("label", "class", "category", "target", "sentiment", "topic", "y"),
    "domain": ("domain", "genre"),
    "id": ("id",),
}
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_VECTOR = re.compile(rf"[^\s:]*(?:\s*qid:\S+)?(?:(?:^|\s+)[0-9]+:{_NUMBER})+\s*(?:#.*)?")


@dataclass(frozen=True, kw_only=True)
class DocumentReader:
    """`columns` maps `text`, `label` or `domain` to the name of a column or key, where the usual ones will not do."""

    columns: Mapping[str, str | None]
    input_format: str = "auto"
    encoding: str | None = None
    skip_invalid: bool = False

    def stream(self, source: DocumentSource) -> Iterator[Document]:
        """Tell each file's kind from its start, and read the rest as it is needed."""
        return self._documents(source, ("text",), _SAMPLE_BLOCKS)

    def _documents(self, source: DocumentSource, needs: Sequence[str], sample_blocks: int | None) -> Iterator[Document]:
        """Of several inputs, each is a domain, unless it names its own."""
        require_choice("The input format", self.input_format, FORMATS)
        items: list[Any] = [source] if isinstance(source, str | os.PathLike) else list(source)
        if all(isinstance(each, Document) for each in items):
            found = (each if each.label is None else each._replace(label=str(each.label)) for each in items)
        else:
            paths = [_existing(each) for each in items]
            found = (
                each._replace(domain=each.domain or (name if len(paths) > 1 else None))
                for path, name in zip(paths, short_names(paths), strict=True)
                for each in (self._folder(path) if path.is_dir() else self._file(path, needs, sample_blocks))
            )
        if (first := next(found, None)) is None:
            raise InputError(f"There are no documents in {', '.join(map(str, items)) or 'the list'}. Give some.")
        return chain([first], found)

    def read(self, source: DocumentSource, *, needs: Sequence[str] = ("text",)) -> Documents:
        found = list(self._documents(source, needs, None))
        if "label" in needs and (bare := [each for each in found if each.label is None]):
            cause = f"{bare[0].place} has no label" + (f", nor have {len(bare) - 1:,} more" if bare[1:] else "")
            if len(bare) == len(found):
                raise InputError(f"{cause}. Give a folder for each class, or a table with a column `label`.")
            self._invalid(f"{cause}. Give each document its class")
            found = [each for each in found if each.label is not None]
        return source if isinstance(source, Documents) and len(source) == len(found) else Documents(tuple(found))

    def _invalid(self, message: str) -> None:
        if not self.skip_invalid:
            raise InputError(f"{message}, or pass --skip-invalid.")
        _log.warning("%s. Skipped.", message)

    def _folder(self, folder: Path) -> Iterator[Document]:
        """The first folder below is a file's class, and the second its domain."""
        for path in files_in(folder):
            try:
                text = "".join(text_blocks(path, self.encoding))
            except InputError as error:
                self._invalid(str(error).removesuffix("."))
                continue
            relative = path.relative_to(folder).as_posix().encode(errors="replace").decode()
            label, domain, *_ = [*relative.split("/")[:-1], None, None]
            yield Document(text, label, domain, relative, str(path))

    def _file(self, path: Path, needs: Sequence[str], sample_blocks: int | None) -> Iterator[Document]:
        """The kind of file is told from so many blocks or, with None, from all."""
        name, blocks = display_name(path), text_blocks(path, self.encoding)
        sample = "".join(islice(blocks, sample_blocks))
        following = next(blocks, None)
        whole = chain([sample, following or ""], blocks)
        sample = sample if following is None else sample[: sample.rfind("\n") + 1] or sample
        first_lines = [line for _, line in islice(numbered_lines([sample]), 20)]
        kind = self.input_format if self.input_format != "auto" else _kind_of(first_lines)
        if kind == "jsonl":
            is_list = sample.lstrip().startswith("[")
            return self._objects([(1, "".join(whole))] if is_list else numbered_lines(whole), is_list, name, needs)
        if kind == "svmlight":
            return self._vectors(numbered_lines(whole), name)
        is_table = kind == "csv" or "label" in needs or bool(re.search(r"\.[ct]sv(\.\w+)?$", name.lower()))
        if kind != "lines" and first_lines:
            split = split_table(sample, "\t,;", _tidiness, strict=True, is_cut=following is not None)
            rows = split.rows
            start = next((at for at, row in enumerate(rows[:_TITLE_LINES]) if self._is_header(row.cells, needs)), None)
            if is_table or (start is not None and (_tidiness(rows) > 0.5 or start == 0 == len(rows[0].cells) - 1)):
                if split.broken:
                    raise _unclosed_quote(name, split.broken)
                if not rows:
                    return iter(())
                every = (
                    rows if following is None else _rows(Dialect(0, rows[start or 0].cells, split.options), whole, name)
                )
                return self._table(rows, start, every, name, needs)
        return (Document(line, place=f"{name}:{number}") for number, line in numbered_lines(whole))

    def _keys(self, names: Iterable[str]) -> dict[str, str]:
        """Return which of these names holds the text, the label, the domain and the id."""
        spelt = {folded(name): name for name in reversed(list(names))}
        chosen = {role: folded(name) for role, name in self.columns.items() if name}
        wanted = {
            role: [chosen[role]] if role in chosen else [each for each in usual if each not in chosen.values()]
            for role, usual in _NAMES.items()
        }
        return {
            role: spelt[found]
            for role in _NAMES
            if (found := next((each for each in wanted[role] if each in spelt), None))
        }

    def _is_header(self, cells: list[str], needs: Sequence[str]) -> bool:
        return needs[0] in self._keys(cells) and all(len(cell) < 100 for cell in cells)

    def _checked_keys(self, names: Iterable[str], place: str, needs: Sequence[str]) -> dict[str, str]:
        keys = self._keys(names := list(names))
        for role in needs:
            if role not in keys:
                raise InputError(
                    f"{place}: which of {', '.join(excerpt(name, 20) for name in names[:12])} is the {role}? "
                    f"Call it `{role}`, or name it with --{role}-column."
                )
        return keys

    def _table(
        self, sample: list[Row], start: int | None, rows: Iterable[Row], name: str, needs: Sequence[str]
    ) -> Iterator[Document]:
        """Without a header, two columns can be told apart: labels recur, and texts seldom do."""
        header, first = sample[start or 0], (start or 0) + 1
        if start is None and len(header.cells) == 2 and not any(self.columns.values()):
            columns = [[row.cells[at] for row in sample if len(row.cells) > at] for at in range(2)]
            short, long = sorted(columns, key=lambda cells: sum(map(len, cells)))
            if len(set(short[1:])) < len(set(long)):
                is_data = short[0] in short[1:] or len(long[0].split()) > 2
                header = Row(header.line, ["label", "text"] if short is columns[0] else ["text", "label"])
                first = 0 if is_data else first
        wanted = [*needs, "domain"] if self.columns.get("domain") else needs
        keys = self._checked_keys(header.cells, f"{name}:{header.line}", wanted)
        width = max(at for at, cell in enumerate(header.cells, 1) if cell.strip())
        for line, cells in islice(rows, first, None):
            if len(cells) < width or any(cell.strip() for cell in cells[len(header.cells) :]):
                self._invalid(
                    f"{name}:{line}: this row has {counted(len(cells), 'cell')}, but line {header.line} has "
                    f"{len(header.cells)}. Put quotes around a text that holds the delimiter"
                )
            else:
                yield _document({role: cells[header.cells.index(key)] for role, key in keys.items()}, f"{name}:{line}")

    def _objects(
        self, pieces: Iterable[tuple[int, str]], is_list: bool, name: str, needs: Sequence[str]
    ) -> Iterator[Document]:
        has_found = False  # the key of the texts; an object that lacks it after that is merely invalid
        for line, piece in pieces:
            try:
                value = json.loads(piece, strict=False)
            except (ValueError, RecursionError) as error:
                self._invalid(
                    f"{name}:{line + getattr(error, 'lineno', 1) - 1}: this is not JSON. Give an object on each line"
                )
                continue
            for number, each in enumerate(value if is_list else [value], 1):
                place = f"{name}, item {number}" if is_list else f"{name}:{line}"
                keys = self._checked_keys(each, place, () if has_found else needs[:1]) if isinstance(each, dict) else {}
                keys = keys if all(role in keys for role in needs[:1]) else {}
                has_found = has_found or bool(keys)
                fields = {role: each[key] for role, key in keys.items()}
                if not keys or any(isinstance(field, list | dict) for field in fields.values()):
                    self._invalid(f"{place}: expected an object with one text and one label. Mend it")
                else:
                    yield _document(fields, place)

    def _vectors(self, lines: Iterable[tuple[int, str]], name: str) -> Iterator[Document]:
        for number, line in lines:
            cells = [cell for cell in line.partition("#")[0].split() if not cell.startswith("qid:")]
            if not cells:
                continue
            label = None if ":" in cells[0] else cells.pop(0)
            try:
                values = {str(int(index)): float(value) for index, value in (cell.split(":") for cell in cells)}
                label = str(int(float(label))) if label and re.fullmatch(r"[-+]?[0-9]{1,9}(\.0*)?", label) else label
            except ValueError:
                values = {"": math.nan}
            if (
                len(values) < len(cells)
                or not all(abs(each) < 1e30 for each in values.values())
                or "," in (label or "")
            ):
                self._invalid(
                    f"{name}:{number}: expected one label, and then INDEX:NUMBER once for each index. Mend it"
                )
            else:
                yield Document(values, label, place=f"{name}:{number}")


def _rows(dialect: Dialect, blocks: Iterable[str], name: str) -> Iterator[Row]:
    for line, cells in dialect.rows(lines_in(blocks)):
        if cells is None:
            raise _unclosed_quote(name, line)
        if any(cell.strip() for cell in cells):
            yield Row(line, cells)


def _unclosed_quote(name: str, line: int) -> InputError:
    return InputError(f"{name}:{line}: a quote is not closed at the end of its cell. Double any within a text.")


def _existing(item: object) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"Expected paths or Documents, but got a {type(item).__name__}. Write Document(text, label).")
    if os.fspath(item) != "-" and not (os.fspath(item) and os.path.exists(item)):  # noqa: PTH110 (a text is too long for Path)
        raise InputError(
            f"Cannot read {excerpt(os.fspath(item), 200)}: there is no such file or folder. Check the path."
        )
    return Path(item)


def _document(fields: Mapping[str, Any], place: str) -> Document:
    def written(role: str) -> str:
        value = fields.get(role)
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        return (
            ""
            if value is None
            else value.encode(errors="replace").decode()
            if isinstance(value, str)
            else json.dumps(value)
        )

    label, domain, name = (" ".join(written(role).split()) or None for role in ("label", "domain", "id"))
    return Document(written("text"), label, domain, name, place)


def _tidiness(rows: list[Row]) -> float:
    """Return the share of rows that have the header's width."""
    widths = [len(row.cells) for row in rows]
    return max((widths.count(each) / len(rows) for each in widths[:_TITLE_LINES] if each > 1), default=0)


def _kind_of(lines: list[str]) -> str:
    """Return `auto` for what may be a table or lines of text."""
    if lines and re.match(r'\s*(\[\s*$|(\[\s*)?\{\s*("|$))', lines[0]):
        return "jsonl"
    rows = [line.strip() for line in lines if not line.startswith("#")]
    return "svmlight" if 2 * sum(bool(_VECTOR.fullmatch(row)) for row in rows) >= max(1, len(rows)) else "auto"
