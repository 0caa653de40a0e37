"""Noticing a file whose tags or relations are of another set than a model's, and leaving them out of its training."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from parsuite.base.messages import excerpt
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import RELATIONS, UPOS, feature_values, without_subtype
from parsuite.model.predictor import Predictor

_log = logging.getLogger(__name__)
_MOST_UNKNOWN = 0.4  # of a file's labels, beyond what the size of the tag set explains
_LARGE_SET, _UNKNOWN_IN_LARGE_SET = 200, 0.15
_FEWEST_WORDS = 10
_UD_FEATURE = re.compile(r"[A-Z][a-z]\w*(\[\w+\])?")

# What of a label shows its set. FEATS has too many values to have all been seen, but few names, and
# those of UD are one set although each language uses only some.
_PARTS: dict[str, Callable[[str], list[str]]] = {
    "upos": lambda tag: [tag],
    "xpos": lambda tag: [tag],
    "feats": lambda feats: ["UD" if _UD_FEATURE.fullmatch(name) else name for name in feature_values(feats)],
    "deprel": lambda relation: [without_subtype(relation)],
}
_UNIVERSAL = {"upos": frozenset(UPOS), "deprel": frozenset(RELATIONS)}


class Known(NamedTuple):
    """A column's labels, and the share of new ones to expect in more text of the same set."""

    owner: str
    labels: frozenset[str]
    new_share: float


def known_to(model: Predictor) -> dict[str, Known]:
    known = {name: frozenset(part for label in model.labels(name) for part in _PARTS[name](label)) for name in _PARTS}
    return {
        name: Known("the model", labels, _UNKNOWN_IN_LARGE_SET * (len(labels) > _LARGE_SET))
        for name, labels in known.items()
        if labels
    }


def known_in(treebank: Sentences) -> dict[str, Known]:
    return {name: _known(treebank[name], name, treebank.name) for name in _PARTS if treebank.is_annotated(name).any()}


def known_in_largest_file(treebank: Sentences) -> dict[str, Known]:
    """Each column's set is that of the file which has most of it."""
    files = treebank.files_of_words()
    known = {}
    for name in _PARTS:
        if len(files.values) > 1 and (annotated := treebank.is_annotated(name)).any():
            largest = int(np.bincount(files.codes[annotated]).argmax())
            known[name] = _known(treebank[name].take(files.codes == largest), name, files.values[largest])
    return known


def without_foreign_labels(treebank: Sentences, known: Mapping[str, Known]) -> Sentences:
    files = treebank.files_of_words()
    for name, (owner, labels, new_share) in known.items():
        if labels <= _UNIVERSAL.get(name, frozenset()):
            labels = _UNIVERSAL[name]
        column, parts = treebank[name], _PARTS[name]
        is_new = column.compute(lambda label: not labels.issuperset(parts(label)), np.bool_)  # noqa: B023
        annotated = column.is_annotated()
        words, new = (np.bincount(files.codes, mask, len(files.values)) for mask in (annotated, annotated & is_new))
        is_foreign = (words >= _FEWEST_WORDS) & (new > (_MOST_UNKNOWN + 2 * new_share) * words)
        for file in np.flatnonzero(is_foreign).tolist():
            example = Counter(column.take(annotated & is_new & (files.codes == file)).tolist()).most_common(1)[0][0]
            _log.warning(
                "%s: its %s is of another set than that of %s (%.0f %% is new, such as %s), and is left out. "
                "To learn it, convert it first, or train on this file alone.",
                *(files.values[file], name.upper(), owner, 100 * new[file] / words[file], excerpt(example)),
            )
        if is_foreign.any():
            treebank = treebank.with_cells({name: column.where(~is_foreign[files.codes], Column.blank(len(column)))})
    return treebank


def _known(column: Column, name: str, owner: str) -> Known:
    """The share of new labels is that of the labels seen once (Good 1953)."""
    uses: Counter[str] = Counter()
    for label, count in Counter(column.tolist()).items():
        uses.update(dict.fromkeys(() if label == BLANK else _PARTS[name](label), count))
    return Known(owner, frozenset(uses), sum(count == 1 for count in uses.values()) / max(1, uses.total()))
