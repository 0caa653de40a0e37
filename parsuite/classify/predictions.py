"""The labels that a system gives, paired with the gold documents."""

import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from parsuite.base.files import PathLike
from parsuite.base.messages import counted, excerpt
from parsuite.base.results import unguarded
from parsuite.classify.classifier import Classifier, load
from parsuite.classify.documents import Document, Documents
from parsuite.classify.reading import DocumentReader
from parsuite.classify.svmlight import plain_number
from parsuite.errors import InputError
from parsuite.model.archive import is_archive

System: TypeAlias = Classifier | PathLike | Sequence[str]

_log = logging.getLogger(__name__)
_PLACE = re.compile(r".+(:|, item )\d+")  # what `predict` writes for a document without an id


def labels_by(system: System, gold: Documents) -> Sequence[str | None]:
    """Return the label that the system gives each gold document."""
    if isinstance(system, str | os.PathLike) and is_archive(system):
        system = load(system)
    found: Sequence[str | None]
    if isinstance(system, Classifier):
        found, known = system.predict(gold), set(system.labels)
    elif isinstance(system, str | os.PathLike):
        found = _read_predictions(system, gold)
        known = {each for each in found if each}
    else:
        found = [str(each) for each in system]
        known = set(map(str, found))
    spelt = {plain_number(label): label for label in gold.labels if label}
    as_in_gold = {label: spelt.get(plain_number(label), label) for label in known.difference(gold.labels)}
    found = [label and as_in_gold.get(label, label) for label in found]
    if len(found) != len(gold):
        name = Path(system) if isinstance(system, str | os.PathLike) else "The list"
        raise InputError(
            f"{name} has {counted(len(found), 'label')} for {counted(len(gold), 'document')}. Give one for each."
        )
    if known.union(as_in_gold.values()).isdisjoint(gold.labels):
        _log.warning("The gold has labels such as %s, and the system none of them.", excerpt(str(gold[0].label)))
    return found


def holds_predictions(path: PathLike, text_column: str | None) -> bool:
    """Tell whether a file has labels without texts."""
    try:
        rows = (
            DocumentReader(columns={"text": text_column}).read(path, needs=("label",)) if Path(path).is_file() else ()
        )
    except InputError:
        return False
    return bool(rows) and not any(each.content for each in rows)


def _read_predictions(path: PathLike, gold: Documents) -> list[str | None]:
    """Rows are paired by id, and may cover more than the gold. Where the ids cannot tell, their order does."""

    def bare(cell: str | None) -> str | None:
        return unguarded(cell) if cell and cell not in known else cell

    known = {name for each in gold for name in (each.label, each.id)}
    given = DocumentReader(columns={}).read(path, needs=("label",))
    rows = [each._replace(id=bare(each.id), label=bare(each.label)) for each in given]
    for key in (str, os.path.basename):  # a place serves as an id, and may be given from another folder
        by_id = {key(each.id or ""): each.label for each in rows}
        wanted = [key(each.id or each.place) for each in gold]
        if len(by_id) == len(rows) and len(set(wanted)) == len(wanted) and by_id.keys() >= set(wanted):
            return [by_id[each] for each in wanted]
    names = {each.id for each in gold if each.id}
    are_places = all(not each.id or (_PLACE.fullmatch(each.id) and each.id not in names) for each in rows)
    if names and not are_places and [os.path.basename(each.id or "") for each in rows] != wanted:  # noqa: PTH119
        raise InputError(f"{_mismatch(rows, gold, path)} Make the ids agree, or drop them to pair the rows in order.")
    if not names and not are_places:
        _log.warning("The gold has no ids, so the rows of %s are paired with it in order, whatever their ids.", path)
    return [each.label for each in rows]


def _mismatch(rows: Sequence[Document], gold: Documents, path: PathLike) -> str:
    given, wanted = Counter(each.id for each in rows), Counter(each.id or each.place for each in gold)
    if stranger := next((each for each in rows if each.id not in wanted), None):
        return f"{stranger.place}: no gold document has the id {excerpt(stranger.id or '')}."
    if lacking := next((each for each in gold if (each.id or each.place) not in given), None):
        return f"{path} has no row for the id {excerpt(lacking.id or lacking.place)} ({lacking.place})."
    twice = next(each for each in rows if max(given[each.id], wanted[each.id or ""]) > 1)
    return f"{twice.place}: the id {excerpt(twice.id or '')} comes more than once, here or in the gold."
