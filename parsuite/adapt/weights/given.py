"""Instance weights that come from a file or from the caller."""

import os
from collections.abc import Sequence

import numpy as np

from parsuite.adapt.weights.report import SentenceWeights, sentence_ids
from parsuite.base.arrays import Array, Doubles
from parsuite.base.files import PathLike
from parsuite.base.messages import counted, excerpt
from parsuite.base.results import unguarded
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.numbers import is_missing, is_number, read_sheet
from parsuite.corpus.tables.rows import folded
from parsuite.errors import InputError

Weights = PathLike | Sequence[float] | Array | SentenceWeights


def given_weights(weights: Weights, source: Sentences, encoding: str | None, quoting: str | None) -> Doubles:
    if isinstance(weights, str | os.PathLike):
        return _read_weights(weights, source, encoding, quoting)
    try:
        values = np.array(weights.weights if isinstance(weights, SentenceWeights) else weights, np.float64).ravel()
    except (TypeError, ValueError):
        raise InputError("The weights must be numbers, one for each training sentence.") from None
    if len(bad := np.flatnonzero(~np.isfinite(values) | (values < 0))):
        raise InputError(f"Weight {bad[0] + 1} is {values[bad[0]]}, but must be a finite number, 0 or more.")
    values = _one_each(values, source, "The list")
    if not isinstance(weights, SentenceWeights):
        return values
    if (ordered := _by_id(values, weights.sent_ids, sentence_ids(source))) is None:
        raise InputError("The weights have other sent_ids than the training data. Give those made for this treebank.")
    return ordered


def _by_id(weights: Doubles, names: list[str], wanted: list[str]) -> Doubles | None:
    """Return the weights in the `wanted` order of their names, or None if they are those of other sentences."""
    if names == wanted:
        return weights
    by_name = dict(zip(names, weights, strict=True))
    is_reordering = len(by_name) == len(names) and by_name.keys() == set(wanted)
    return np.array([by_name[name] for name in wanted]) if is_reordering else None


def _read_weights(path: PathLike, source: Sentences, encoding: str | None, quoting: str | None) -> Doubles:
    """Read the column `weight`, or else the last. A column of `sent_id`s may give the rows in any order."""
    ids = sentence_ids(source)
    sheet = read_sheet(path, encoding, quoting)
    first = sheet.rows[0].cells
    header = [] if is_number(first[-1]) or is_missing(first[-1]) else [folded(cell) for cell in first]
    rows = sheet.rows[bool(header) :]
    column = next((index for index, name in enumerate(header) if name in ("weight", "weights")), -1)
    values = []
    for row in rows:
        if (value := sheet.number(row, column)) is None or value < 0:
            raise InputError(
                f"{sheet.name}:{row.line}: the weight is {excerpt(row.cells[column])}, but must be 0 or more."
            )
        values.append(value)
    weights = _one_each(np.array(values), source, sheet.name)
    if len(sheet.rows[0].cells) == 1:
        return weights
    names = [unguarded(row.cells[header.index("sent id") if "sent id" in header else 0]) for row in rows]
    if (ordered := _by_id(weights, names, ids)) is not None:
        return ordered
    if "sent id" in header:
        row, name, expected = next(each for each in zip(rows, names, ids, strict=True) if each[1] != each[2])
        raise InputError(
            f"{sheet.name}:{row.line}: the sent_id is {excerpt(name)}, but the training data has {excerpt(expected)} "
            "there. Give the weights that were made for this treebank."
        )
    return weights


def _one_each(weights: Doubles, source: Sentences, name: str) -> Doubles:
    if len(weights) != len(source):
        raise InputError(
            f"{name} has {counted(len(weights), 'weight')}, but there are {counted(len(source), 'training sentence')}. "
            "Give one for each, in order."
        )
    if not weights.any():
        raise InputError(f"{name} has only weights of 0, so nothing is left to train on. Raise some.")
    return weights
