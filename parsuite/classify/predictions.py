"""The labels that a system gives, paired with the gold documents."""

import logging
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from parsuite.base.files import PathLike
from parsuite.base.messages import counted, excerpt
from parsuite.base.results import unguarded
from parsuite.classify.classifier import Classifier, load
from parsuite.classify.documents import Document, Documents
from parsuite.classify.predicted_column import plain_label, with_predictions_as_labels
from parsuite.classify.reading import DocumentReader
from parsuite.classify.row_keys import key_columns, rows_by_key
from parsuite.corpus.tables.rows import Table
from parsuite.errors import InputError
from parsuite.model.archive import is_archive

System: TypeAlias = Classifier | PathLike | Sequence[str | None]

_log = logging.getLogger(__name__)
# What `predict` writes for a document without an id.
_PLACE = re.compile(r"(?P<file>.+)(:|, item )(?P<number>\d{1,18})")


def labels_by(system: System, gold: Documents) -> Sequence[str | None]:
    """Return the label that the system gives each gold document."""
    if isinstance(system, str | os.PathLike) and is_archive(system):
        system = load(system)
    found: Sequence[str | None]
    if isinstance(system, Classifier):
        found, known = system.predict(gold), set(system.labels)
    elif isinstance(system, str | os.PathLike):
        found = read_predictions(system, gold)
        known = {each for each in found if each}
    else:
        found = [None if each is None else str(each) for each in system]
        known = {each for each in found if each is not None}
    spelt = {plain_label(label): label for label in gold.labels if label}
    as_in_gold = {label: spelt.get(plain_label(label), label) for label in known.difference(gold.labels)}
    found = [label and as_in_gold.get(label, label) for label in found]
    _check_count(found, gold, "The list")
    if known.union(as_in_gold.values()).isdisjoint(gold.labels):
        _log.warning("The gold has labels such as %s, and the system none of them.", excerpt(str(gold[0].label)))
    return found


def holds_predictions(path: PathLike, text_column: str | None, encoding: str | None) -> bool:
    """Tell whether a file has labels without texts."""
    for tried in dict.fromkeys([None, encoding]) if Path(path).is_file() else ():
        with suppress(InputError):
            rows = DocumentReader(columns={"text": text_column}, encoding=tried).read(path, needs=("label",))
            return not any(each.content for each in rows)
    return False


def holds_other_documents(path: PathLike, gold: PathLike, reading: Mapping[str, Any]) -> bool:
    """Tell more gold from predictions that repeat the gold's texts. `reading` has the options of `classify.read`."""
    if not all(Path(each).is_file() or Path(each).is_dir() for each in (path, gold)):  # a pipe can be read only once
        return False
    columns = {role: reading.get(f"{role}_column") for role in ("text", "label", "domain")}
    options = {name: reading[name] for name in ("input_format", "encoding", "quoting")}
    reader = DocumentReader(columns=columns, **options)
    with suppress(InputError):
        own = {str(each.content) for each in reader.stream(path, needs=("text", "label")) if each.label}
        return 2 * len(own.intersection(str(each.content) for each in reader.stream(gold))) < len(own)
    return False


def read_predictions(
    path: PathLike, gold: Documents, encoding: str | None = None, quoting: str | None = None
) -> list[str | None]:
    """Rows are paired by id, text or another key, and may cover more than the gold. Failing those, order decides."""

    def bare(cell: str | None) -> str | None:
        return unguarded(cell) if cell and cell not in known else cell

    def relabelled(table: Table) -> Table:
        keys.update(key_columns(table))
        return with_predictions_as_labels(gold.labels, table)

    keys: dict[str, list[str]] = {}
    known = {name for each in gold for name in (each.label, each.id)}
    reader = DocumentReader(columns={}, relabelled=relabelled)
    try:
        given = list(reader.stream(path, needs=("label",)))
    except InputError:  # the options are the gold's, and `predict` writes UTF-8 whatever they are
        given = list(replace(reader, encoding=encoding, quoting=quoting).stream(path, needs=("label",)))
    rows = [each._replace(id=bare(each.id), label=bare(each.label)) for each in given]
    if empty := [each for each in rows if each.label is None]:
        _log.warning("%s has no label, and counts as wrong (%s in all).", empty[0].place, counted(len(empty), "row"))
    for key in (str, os.path.basename):  # a place serves as an id, and may be given from another folder
        by_id = {key(each.id or ""): each.label for each in rows}
        wanted = [key(each.id or each.place) for each in gold]
        if len(by_id) == len(rows) and len(set(wanted)) == len(wanted) and by_id.keys() >= set(wanted):
            return [by_id[each] for each in wanted]
    by_text = {each.content: each.label for each in rows if isinstance(each.content, str) and each.content}
    if len(by_text) == len(rows) and all(isinstance(each.content, str) and each.content in by_text for each in gold):
        return [by_text[str(each.content)] for each in gold]
    if not any(each.id for each in rows) and all(len(cells) == len(rows) for cells in keys.values()):
        gold_reader = DocumentReader(columns={}, encoding=encoding, quoting=quoting, hint=True)
        if paired := rows_by_key(keys, gold, path, gold_reader):
            return [rows[at].label for at in paired]
    names = {each.id for each in gold if each.id}
    are_places = all(not each.id or (_PLACE.fullmatch(each.id) and each.id not in names) for each in rows)
    if names and not are_places and [os.path.basename(each.id or "") for each in rows] != wanted:  # noqa: PTH119
        raise InputError(f"{_mismatch(rows, gold, path)} Make the ids agree, or drop them to pair the rows in order.")
    if are_places and (moved := _first_moved(rows)):
        raise InputError(
            f"{moved.place}: the id {excerpt(moved.id or '')} shows that the rows were sorted, and no gold document "
            "has it. Restore their order, or give both files the same ids."
        )
    if not names and not are_places:
        _log.warning("The gold has no ids, so the rows of %s are paired with it in order, whatever their ids.", path)
    _check_count(rows, gold, os.fspath(path))
    return [each.label for each in rows]


def _check_count(labels: Sized, gold: Documents, name: str) -> None:
    if len(labels) != len(gold):
        raise InputError(
            f"{name} has {counted(len(labels), 'label')} for {counted(len(gold), 'document')}. Give one for each."
        )


def _first_moved(rows: Sequence[Document]) -> Document | None:
    """Return the first row whose id is an earlier place in its file than that of a row before it."""
    reached: dict[str, int] = {}
    for row in rows:
        if place := _PLACE.fullmatch(row.id or ""):
            if int(place["number"]) < reached.get(place["file"], 0):
                return row
            reached[place["file"]] = int(place["number"])
    return None


def _mismatch(rows: Sequence[Document], gold: Documents, path: PathLike) -> str:
    given, wanted = Counter(each.id for each in rows), Counter(each.id or each.place for each in gold)
    if stranger := next((each for each in rows if each.id not in wanted), None):
        return f"{stranger.place}: no gold document has the id {excerpt(stranger.id or '')}."
    if lacking := next((each for each in gold if (each.id or each.place) not in given), None):
        return f"{path} has no row for the id {excerpt(lacking.id or lacking.place)} ({lacking.place})."
    twice = next(each for each in rows if max(given[each.id], wanted[each.id or ""]) > 1)
    return f"{twice.place}: the id {excerpt(twice.id or '')} comes more than once, here or in the gold."
