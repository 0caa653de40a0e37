"""Finding the columns of a table of results by their headings."""

import re
from collections.abc import Collection, Sequence

from parsuite.base.messages import excerpt
from parsuite.corpus.tables.numbers import Sheet, is_missing, is_number
from parsuite.corpus.tables.rows import Row, folded
from parsuite.errors import InputError

DATASET = {"dataset", "data set", "data", "domain", "genre", "corpus", "treebank", "language", "task", "problem"}
DATASET |= {"test set", "study", "name", "label", "id"}
SUMMARY = re.compile(
    r"((macro|micro|overall)[ -]?)?(average|avg\.?|mean)( (score|accuracy|f1|[lu]as|all|of .*|\(.*\)|± ?.*))?"
    r"|macro|micro|median|(grand )?total|overall|all|summary|weighted avg"
    r"|sd|std\.?( ?dev\.?)?|stdev|standard deviation|diff\.?|difference|delta|δ|gain|improvement"
)
_SAVED_INDEX = re.compile(r"unnamed: \d+|index level \d+")  # what pandas calls a column without a heading


def header_of(sheet: Sheet) -> list[str]:
    first = sheet.rows[0]
    if len(sheet.rows) < 2:
        raise InputError(f"{sheet.name} has only one row. It needs a header, and a row for each dataset.")
    numbers = [cell for cell in first.cells if is_number(cell)]
    # Whole numbers can name settings, such as R = 25 and R = 50.
    if len(numbers) >= max(1, len(first.cells) - 1) and any(not cell.isdecimal() for cell in numbers):
        raise InputError(
            f"{sheet.name}:{first.line}: the first row holds numbers. Add a header that names the columns."
        )
    names = [folded(re.sub(r"\s*(\(%\)|%)$", "", cell)) for cell in first.cells]
    if names[0] == "x" and [row.cells[0] for row in sheet.rows[1:]] == list(map(str, range(1, len(sheet.rows)))):
        names[0] = ""  # R's row numbers, read and saved again
    return ["" if _SAVED_INDEX.fullmatch(name) else name for name in names]


def column_named(sheet: Sheet, names: Collection[str]) -> int | None:
    found = [index for index, name in enumerate(header_of(sheet)) if name in names or name.removesuffix("s") in names]
    if len(found) > 1:
        both = " and ".join(excerpt(sheet.rows[0].cells[index]) for index in found)
        raise InputError(f"{sheet.name}:{sheet.rows[0].line}: the columns {both} mean the same. Keep one.")
    return found[0] if found else None


def holds_names(rows: Sequence[Row], column: int) -> bool:
    """A stray word among numbers is a fault, to be reported with its line, and makes no column of names."""
    filled = [row.cells[column] for row in rows if not is_missing(row.cells[column])]
    return 2 * sum(map(is_number, filled)) < len(filled)


def label_of(row: Row, columns: Sequence[int]) -> str:
    return " ".join(filter(None, (row.cells[column] for column in columns))) or f"line {row.line}"
