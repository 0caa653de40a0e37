"""Checking the annotated sentences of a target, against the treebank and the dev data."""

import logging

import numpy as np

from parsuite.base.messages import counted
from parsuite.corpus.review_marks import is_unchecked
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.model.annotation_record import text_hashes
from parsuite.model.profile import MOST_OVERLAP
from parsuite.model.training.foreign_labels import known_in, without_foreign_labels
from parsuite.model.training.trainable import check_tag_counts, mention_doubts

_log = logging.getLogger(__name__)


def usable_annotation(annotated: Sentences, treebank: Sentences, *, parses: bool) -> Sentences:
    """Return the sentences that have a checked word, without the columns that a model of the treebank cannot learn."""
    name = annotated.name
    check_tag_counts(annotated, name)
    mention_doubts(annotated)
    annotated = without_foreign_labels(annotated, known_in(treebank))
    lacking = [
        column for column in ("lemma", "upos", "xpos", "feats", "head") if not treebank.is_annotated(column).any()
    ]
    if unused := [column.upper() for column in lacking if annotated.is_annotated(column).any()]:
        _log.warning("The treebank has no %s, so that of %s is left out.", ", ".join(unused), name)
    annotated = annotated.without(lacking if parses else [*lacking, "head"])
    is_useful = np.logical_or.reduceat(annotated.has_tag_or_head() & ~is_unchecked(annotated), annotated.offsets[:-1])
    if not is_useful.any():
        raise InputError(
            f"{name} has no checked word with a tag or a head that the model can learn. "
            "Give sentences with the treebank's tag set as --annotated."
        )
    if not is_useful.all():
        _log.info("Leaving out %s of %s, with no checked word.", counted(int((~is_useful).sum()), "sentence"), name)
    annotated = annotated.select(np.flatnonzero(is_useful))
    if (repeated := np.isin(text_hashes(annotated), text_hashes(treebank)).mean()) > MOST_OVERLAP:
        _log.warning(
            "%.0f %% of %s is in a treebank too, and is left out of the cross-validation.", 100 * repeated, name
        )
    return annotated


def without_annotated(dev: Sentences, annotated: Sentences) -> Sentences:
    """Return the dev data without the sentences that the model will learn from."""
    is_shared = np.isin(text_hashes(dev), text_hashes(annotated))
    if is_shared.all():
        raise InputError(
            f"All of the dev data, {dev.name}, is among the annotated sentences, so it could judge nothing. "
            "Give other sentences as --dev, or leave it out."
        )
    if is_shared.any():
        _log.warning(
            "The annotated sentences overlap the dev data, which is scored without the %s that both have.",
            counted(int(is_shared.sum()), "sentence"),
        )
    return dev.select(np.flatnonzero(~is_shared))
