"""The texts in one column of a table."""

import csv
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from parsuite.base.messages import excerpt
from parsuite.corpus.decoding import File
from parsuite.corpus.frame import Text
from parsuite.corpus.tables.reader import open_table
from parsuite.corpus.tables.rows import Table, Wanted, folded
from parsuite.errors import UsageError


class TextColumns(NamedTuple):
    """The names of a table's columns, and the user's word on its quotes."""

    text: str
    id: str | None = None
    domain: str | None = None
    quoting: str | None = None
    kept: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        text: str | None,
        id: str | None = None,
        domain: str | None = None,
        quoting: str | None = None,
        kept: Iterable[str] = (),
    ) -> "TextColumns | None":
        if isinstance(kept, str):
            kept = next(csv.reader([" ".join(kept.splitlines())], skipinitialspace=True), [])
        names = tuple(dict.fromkeys(filter(None, map(str.strip, kept))))
        if text is None and names:
            raise UsageError("--keep-columns is for a table. Name its --text-column too.")
        if text is None and (id, domain, quoting) != (None, None, None):
            raise UsageError("--id-column, --domain-column and --quoting are for a table. Name its --text-column too.")
        return None if text is None else cls(text, id, domain, quoting, names)

    def texts(
        self, file: File, name: str, encoding: str | None, invalid: Callable[[str, int, str], None], id_prefix: str
    ) -> Iterator[Text]:
        """Rows are numbered from 1, empty and invalid ones too. Without a column of ids, that is their id."""
        before = 0  # the rows of earlier sheets
        with open_table(file, name, encoding, self.quoting) as opened:
            for table in opened.tables(Wanted([self.text])):
                names = *(self.text if name is None else name for name in (self.text, self.id, self.domain)), *self.kept
                self._refuse_split_names(table)
                places = list(map(table.place_of, names))
                number = 0
                for number, (line, (text, text_id, domain, *kept)) in table.select(
                    places, partial(invalid, table.name)
                ):
                    text_id = f"{id_prefix}{before + number}" if self.id is None else text_id
                    yield Text(text_id, text, line, before + number, "" if self.domain is None else domain, tuple(kept))
                before += number

    def _refuse_split_names(self, table: Table) -> None:
        missing = {folded(name) for name in self.kept if table.find(name) is None}
        for heading in table.header.cells:
            if "," in heading and missing.intersection(map(folded, heading.split(","))):
                raise UsageError(
                    f"The column {excerpt(heading)} has a comma in its name. In --keep-columns, put double quotes "
                    "around it, inside the shell's own."
                )
