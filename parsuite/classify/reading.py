"""Documents from a folder for each class, a table, svmlight, or lines of text."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from parsuite.base.checks import require_choice
from parsuite.base.files import PathLike, short_names
from parsuite.base.messages import excerpt
from parsuite.classify.columns import names_for, usual_places, with_places
from parsuite.classify.documents import Document, Documents
from parsuite.classify.svmlight import are_vectors, read_vectors
from parsuite.corpus.decoding import display_name, normalised, numbered_lines, text_blocks
from parsuite.corpus.file_lists import files_in
from parsuite.corpus.tables.reader import TABLE_SUFFIX, open_table
from parsuite.corpus.tables.rows import Table, Wanted
from parsuite.errors import InputError, UsageError

DocumentSource: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Document]

FORMATS = ("auto", "csv", "jsonl", "svmlight", "lines")

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class DocumentReader:
    """`columns` maps `text`, `label` or `domain` to the name of a column or key, where the usual ones will not do.

    Those names and `quoting` say that the input is a table, unless they are only a `hint` from another input.
    `relabelled` may give a table other headings first.
    """

    columns: Mapping[str, str | None]
    input_format: str = "auto"
    encoding: str | None = None
    quoting: str | None = None
    skip_invalid: bool = False
    hint: bool = False
    relabelled: Callable[[Table], Table] = lambda table: table

    def stream(self, source: DocumentSource, needs: Sequence[str] = ("text",)) -> Iterator[Document]:
        """Of several inputs, each is a domain, unless it names its own."""
        require_choice("The input format", self.input_format, FORMATS)
        if self._expects_table and self.input_format in ("svmlight", "lines"):
            raise UsageError(f"With --input-format {self.input_format} there are no columns or quotes. Leave one out.")
        items: list[Any] = [source] if isinstance(source, str | os.PathLike) else list(source)
        if all(isinstance(each, Document) for each in items):
            found = (each if each.label is None else each._replace(label=str(each.label)) for each in items)
        else:
            paths = [_existing(each) for each in items]
            found = (
                each._replace(domain=each.domain or (name if len(paths) > 1 else None))
                for path, name in zip(paths, short_names(paths), strict=True)
                for each in (self._folder(path) if path.is_dir() else self._file(path, needs))
            )
        if (first := next(found, None)) is None:
            raise InputError(f"There are no documents in {', '.join(map(str, items)) or 'the list'}. Give some.")
        return chain([first], found)

    def read(self, source: DocumentSource, *, needs: Sequence[str] = ("text",)) -> Documents:
        found = list(self.stream(source, needs))
        if "label" in needs and (bare := [each for each in found if each.label is None]):
            cause = f"{bare[0].place} has no label" + (f", nor have {len(bare) - 1:,} more" if bare[1:] else "")
            if len(bare) == len(found):
                raise InputError(f"{cause}. Give a folder for each class, or a table with a column `label`.")
            self._invalid(f"{cause}. Give each document its class")
            found = [each for each in found if each.label is not None]
        return source if isinstance(source, Documents) and list(source) == found else Documents(tuple(found))

    @property
    def _named(self) -> dict[str, str]:
        return {role: name for role, name in self.columns.items() if name}

    @property
    def _expects_table(self) -> bool:
        return self.input_format in ("csv", "jsonl") or (bool(self._named or self.quoting) and not self.hint)

    def _invalid(self, message: str) -> None:
        if not self.skip_invalid:
            raise InputError(f"{message}, or pass --skip-invalid.")
        _log.warning("%s. Skipped.", message)

    def _folder(self, folder: Path) -> Iterator[Document]:
        """A file is a document, or a table of them. The first folder below is its class, and the second its domain."""
        for path in files_in(folder, writes_labels=True):
            relative = path.relative_to(folder).as_posix().encode(errors="replace").decode()
            label, domain, *_ = [*relative.split("/")[:-1], None, None]
            if self._expects_table or self.input_format != "auto" or TABLE_SUFFIX.search(path.name):
                for each in self._file(path, ("text",)):
                    yield each._replace(label=each.label or label, domain=each.domain or domain)
                continue
            try:
                yield Document("".join(text_blocks(path, self.encoding)), label, domain, relative, str(path))
            except InputError as error:
                self._invalid(str(error).removesuffix("."))

    def _file(self, path: Path, needs: Sequence[str]) -> Iterator[Document]:
        with open_table(path, name := display_name(path), self.encoding, self.quoting) as file:
            is_text = file.format == "text" or (file.format == "json" and self.input_format != "auto")
            lines = numbered_lines(normalised(file.blocks()))
            start = [line for _, line in islice(numbered_lines(normalised(file.blocks())), 20)] if is_text else []
            if is_text and not start:
                return
            if self.input_format == "svmlight" or (
                self.input_format == "auto" and not self._expects_table and are_vectors(start)
            ):
                yield from read_vectors(lines, name, self._invalid)
                return
            forced = {"csv": "text", "jsonl": "json"}.get(self.input_format, file.format) if is_text else file.format
            wanted = Wanted(names_for(needs[0], self._named))
            tables = [] if is_text and self.input_format == "lines" else replace(file, format=forced).tables(wanted)
            if tables and (not is_text or "label" in needs or self._expects_table or self._is_table(tables[0])):
                for table in tables:
                    yield from self._rows(table, needs)
            else:
                yield from (Document(line, place=f"{name}:{number}") for number, line in lines)

    def _is_table(self, table: Table) -> bool:
        """Lines of text may have commas too, and even a word such as `comment` between them."""
        if TABLE_SUFFIX.search(table.name):
            return True
        roles = usual_places(table, self._named)
        return "text" in roles and (len(roles) > 1 or (not table.titles and table.disorder < 0.5))

    def _rows(self, table: Table, needs: Sequence[str]) -> Iterator[Document]:
        table, places = with_places(self.relabelled(table), self._named, needs)
        name = table.name

        def invalid(line: int, message: str) -> None:
            self._invalid(f"{name}:{line}: {message} Mend it")

        for _, row in table.select(list(places.values()), invalid, keeps_empty_rows=False):
            cells = dict(zip(places, row.cells, strict=True))
            label, domain, row_id = (
                " ".join(cells.get(role, "").split()) or None for role in ("label", "domain", "id")
            )
            yield Document(cells.get("text", ""), label, domain, row_id, f"{name}:{row.line}")


def _existing(item: object) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"Expected paths or Documents, but got a {type(item).__name__}. Write Document(text, label).")
    if os.fspath(item) != "-" and not (os.fspath(item) and os.path.exists(item)):  # noqa: PTH110 (a text is too long for Path)
        raise InputError(
            f"Cannot read {excerpt(os.fspath(item), 200)}: there is no such file or folder. Check the path."
        )
    return Path(item)
