"""The texts in one column of a table."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from parsuite.corpus.decoding import File
from parsuite.corpus.tables.reader import open_table
from parsuite.corpus.tables.rows import Wanted
from parsuite.corpus.text.texts import Text
from parsuite.errors import UsageError


class TextColumns(NamedTuple):
    """The names of a table's columns, and the user's word on its quotes."""

    text: str
    id: str | None = None
    domain: str | None = None
    quoting: str | None = None

    @classmethod
    def of(
        cls, text: str | None, id: str | None = None, domain: str | None = None, quoting: str | None = None
    ) -> "TextColumns | None":
        if text is None and (id, domain, quoting) != (None, None, None):
            raise UsageError("--id-column, --domain-column and --quoting are for a table. Name its --text-column too.")
        return None if text is None else cls(text, id, domain, quoting)

    def texts(
        self, file: File, name: str, encoding: str | None, invalid: Callable[[str, int, str], None], id_prefix: str
    ) -> Iterator[Text]:
        """Rows are numbered from 1, empty and invalid ones too. Without a column of ids, that is their id."""
        before = 0  # the rows of earlier sheets
        with open_table(file, name, encoding, self.quoting) as opened:
            for table in opened.tables(Wanted([self.text])):
                places = [table.place_of(column) for column in (self.text, self.id, self.domain) if column is not None]
                number = 0
                for number, (line, cells) in table.select(places, partial(invalid, table.name)):
                    text_id = f"{id_prefix}{before + number}" if self.id is None else cells[1]
                    yield Text(text_id, cells[0], line, before + number, "" if self.domain is None else cells[-1])
                before += number
