"""A table of forms with their lemmas and tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from parsuite.base.messages import excerpt
from parsuite.corpus.column import BLANK
from parsuite.corpus.decoding import File, display_name
from parsuite.corpus.tables.reader import open_table
from parsuite.corpus.tables.rows import Wanted
from parsuite.corpus.text.composition import composed
from parsuite.errors import InputError

_FEATURE = re.compile(r"[^\s=|]+=[^\s=|]+")


class LexiconRow(NamedTuple):
    place: str
    form: str
    lemma: str
    upos: str
    feats: str


def read_lexicon(file: File, encoding: str | None, quoting: str | None) -> Iterator[LexiconRow]:
    """The columns `form` and `upos` must be there. `lemma` and `feats` may be missing, or empty in any row."""
    name = display_name(file)

    def refuse(line: int, cause: str) -> NoReturn:
        raise InputError(f"{name}:{line}: {cause}")

    with open_table(file, name, encoding, quoting) as opened:
        for table in opened.tables(Wanted(["form"])):
            if table.find("form") is None or table.find("upos") is None:
                refuse(
                    table.header.line,
                    "a lexicon needs a header that names its columns: form, lemma, upos and perhaps feats.",
                )
            columns = [column for column in LexiconRow._fields[1:] if table.find(column) is not None]
            for _, (line, cells) in table.select(list(map(table.place_of, columns)), refuse, keeps_empty_rows=False):
                row = {column: composed(" ".join(cell.split())) for column, cell in zip(columns, cells, strict=True)}
                if not row["form"] or row["upos"] in ("", BLANK):
                    refuse(line, "this row lacks its form or its upos. Fill in both.")
                features = [] if row.get("feats", "") in ("", BLANK) else row["feats"].split("|")
                if not all(map(_FEATURE.fullmatch, features)):
                    refuse(
                        line, f"{excerpt(row['feats'])} is no list of features. Write them as in Number=Sing|Person=2."
                    )
                feats = "|".join(sorted(features, key=str.lower)) or BLANK
                yield LexiconRow(f"{name}:{line}", row["form"], row.get("lemma") or BLANK, row["upos"], feats)
