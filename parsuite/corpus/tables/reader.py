"""The one reader of tables. The content decides the format."""

import logging
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from parsuite.base.checks import require_choice
from parsuite.base.guard import note_input
from parsuite.corpus.decoding import File, byte_blocks, decoded
from parsuite.corpus.limits import LONGEST_ROW, with_short_lines
from parsuite.corpus.tables.delimited import DelimitedFile
from parsuite.corpus.tables.records import json_table, parquet_table
from parsuite.corpus.tables.rows import Table, Wanted
from parsuite.corpus.tables.workbooks import WORKBOOK_PART, explaining_damage, workbook_tables
from parsuite.errors import InputError

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|jsonl?|ndjson|parquet|xlsx)(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)

_log = logging.getLogger(__name__)
_JSON = re.compile(r'[\s\ufeff]*(?:(?P<one_value>\[\s*(?:\{|\]\s*$)|\{ *\r?\n\s*")|\{\s*["}])')


@dataclass(frozen=True)
class TableFile:
    """A file that can be read again and again. Its `format` is `parquet`, `workbook`, `json` or `text`."""

    name: str
    encoding: str | None
    quoting: str | None
    format: str
    stream: IO[bytes]

    def blocks(self) -> Iterator[str]:
        self.stream.seek(0)
        blocks = decoded(byte_blocks(self.stream, self.name), self.name, self.encoding)
        yield from with_short_lines(blocks, self.name, LONGEST_ROW, "Give each text a row of its own.")

    def tables(self, wanted: Wanted) -> list[Table]:
        """Return the table or, of a workbook, all that have a wanted column. If none has, return the first."""
        if self.format == "text":
            return [DelimitedFile(self.blocks, self.name, wanted, self.quoting).table()]
        if self.quoting:
            _log.warning("%s has no cells between separators, so --quoting does not apply to it.", self.name)
        if self.format == "json":
            start = _JSON.match(next(self.blocks()))
            return [json_table(self.blocks, self.name, is_one_value=bool(start and start["one_value"]))]
        if self.format == "parquet":
            return [parquet_table(self.stream, self.name)]
        if not (sheets := workbook_tables(self.stream, self.name, wanted)):
            raise InputError(f"{self.name} has no visible sheet. Unhide the one with the table.")
        sheets = [sheet for sheet in sheets if sheet.header.cells] or sheets
        chosen = [sheet for sheet in sheets if not wanted.names or wanted.are_in(sheet.header)]
        if chosen and (others := [sheet.name for sheet in sheets if sheet not in chosen]):
            _log.info("Left out %s, for lack of the column.", ", ".join(others))
        return chosen or sheets[:1]


@contextmanager
def open_table(file: File, name: str, encoding: str | None, quoting: str | None) -> Iterator[TableFile]:
    """A pipe, an open file and the one file of a zip archive are first copied to a nameless temporary file."""
    if quoting is not None:
        require_choice("quoting", quoting, ("minimal", "none"))
    with ExitStack() as stack:

        def copy_of(source: File) -> IO[bytes]:
            copy = stack.enter_context(tempfile.TemporaryFile())
            copy.writelines(byte_blocks(source, name))
            return copy

        note_input(file)
        try:
            stream = (
                stack.enter_context(file.open("rb")) if isinstance(file, Path) and file.is_file() else copy_of(file)
            )
        except PermissionError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
        if _signature(stream) == b"PK\x03\x04":
            with explaining_damage(name), zipfile.ZipFile(stream) as archive:
                if WORKBOOK_PART not in archive.namelist():
                    stream = copy_of(archive.open(_only_member(archive, name)))
        format = {b"PAR1": "parquet", b"PK\x03\x04": "workbook"}.get(_signature(stream))
        if not format:
            stream.seek(0)
            format = "json" if _JSON.match(next(decoded(byte_blocks(stream, name), name, encoding))) else "text"
        yield TableFile(name, encoding, quoting, format, stream)


def _signature(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read(4)


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    members = [member for member in archive.namelist() if not member.endswith("/") and "__MACOSX" not in member]
    if len(members) != 1:
        raise InputError(
            f"{name} is a zip archive of {len(members)} files, and no Excel workbook. "
            "Unpack it, or save the table as XLSX or CSV."
        )
    return members[0]
