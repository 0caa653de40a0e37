"""Annotation in a table with a row for each word, as `parse` writes it and a spreadsheet saves it."""

from array import array
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from parsuite.base.results import unguarded
from parsuite.corpus.conll.layout import CONLLU_NAMES, Layout
from parsuite.corpus.conll.problems import Fault
from parsuite.corpus.conll.reader import ReadBatch, read_conll
from parsuite.corpus.tables.rows import Table, Wanted
from parsuite.errors import InputError

WORDS = Wanted(["form"])


def heads_words(line: str) -> bool:
    """Whether it is the header of such a table in TSV, whose rows can look just like CoNLL."""
    return not line.startswith("#") and {"id", "form"} <= {cell.strip('" ').lower() for cell in line.split("\t")}


def holds_words(table: Table) -> bool:
    return all(table.find(column) is not None for column in ("id", "form")) and any(
        table.find(column) is not None for column in ("upos", "xpos", "head")
    )


def read_word_table(
    table: Table, batch_words: int, unread: Collection[str], *, is_escaped: bool
) -> Iterator[ReadBatch]:
    """The rows go through the reader of CoNLL-U, and so through all its checks. A sentence starts at the id 1."""
    places = {
        name: at for name in ("doc_id", "domain", "sent_id", *CONLLU_NAMES) if (at := table.find(name)) is not None
    }
    lines = array("q", [0])  # the table's line for each line of CoNLL-U

    def refuse(line: int, message: str) -> None:
        raise InputError(f"{table.name}:{line}: {message}")

    def as_conllu() -> Iterator[str]:
        document, is_in_token = None, False
        for _, row in table.select(list(places.values()), refuse):
            cells = {name: " ".join(cell.split()) for name, cell in zip(places, row.cells, strict=True)}
            cells = {name: unguarded(cell) if is_escaped else cell for name, cell in cells.items()}
            for name in {"id", "head"} & cells.keys():  # pandas saves a column with a gap as decimals
                cells[name] = cells[name].removesuffix(".0")
            written = []
            if cells["id"].partition("-")[0] == "1" and not is_in_token:
                written.append("")
                if cells.get("doc_id") and cells["doc_id"] != document:
                    written.append(f"# newdoc id = {(document := cells['doc_id'])}")
                written += [f"# {key} = {cells[key]}" for key in ("domain", "sent_id") if cells.get(key)]
            if row.filled:
                written.append("\t".join(cells.get(name) or "_" for name in CONLLU_NAMES))
            is_in_token = "-" in cells["id"]
            lines.extend([row.line] * len(written))
            yield "".join(line + "\n" for line in written)

    def located(faults: list[Fault]) -> list[Fault]:
        return [replace(fault, line=lines[min(fault.line, len(lines) - 1)]) for fault in faults]

    rows = as_conllu()
    blocks = iter(lambda: "".join(islice(filter(None, rows), batch_words)), "")
    for batch in read_conll(blocks, table.name, Layout(), batch_words, unread):
        frames = [frame._replace(line=lines[frame.line]) for frame in batch.sentences.frames]
        yield batch._replace(
            sentences=replace(batch.sentences, frames=frames),
            problems=located(batch.problems),
            tree_problems=located(batch.tree_problems),
        )
