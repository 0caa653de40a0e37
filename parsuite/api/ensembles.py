"""Joining models, and joining their outputs."""

import logging
import os
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from parsuite.api.scoring import read_output
from parsuite.base.files import PathLike
from parsuite.base.messages import excerpt
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import BATCH_WORDS, Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.errors import InputError
from parsuite.model.kinds import voting
from parsuite.model.kinds.ensemble import checked_weights
from parsuite.model.loading import as_trained
from parsuite.model.model import Model
from parsuite.model.prediction import Prediction, Request
from parsuite.model.trained import TrainedModel, joined_models

_log = logging.getLogger(__name__)
_CELLS = ("lemma", "upos", "xpos", "feats", "deprel")


def ensemble(models: Sequence[Model | PathLike], *, weights: Sequence[float] | None = None) -> Model:
    """Make one model that lets these vote. The first segments raw text, and wins ties.

    Args:
        models: Models, their files or language codes.
        weights: The weight of each vote; by default all are equal.
    """
    listed = [models] if isinstance(models, str | os.PathLike | Model) else list(models)
    shares = checked_weights(weights, len(listed), "model")
    members = [as_trained(each) for each in listed]
    if len({each.predictor.delexicalized for each in members}) > 1:
        _log.warning("A member is delexicalised, so the whole ensemble needs tagged input and --keep-tags.")
    return Model(joined_models(members, shares).noting(data=_all_treebanks(members)))


def _all_treebanks(members: Sequence[TrainedModel]) -> dict[str, Any]:
    """A treebank that several members learnt from counts once."""
    treebanks = {member.data["fingerprint"]: member.data for member in members}.values()
    files = list(dict.fromkeys(name for each in treebanks for name in each["files"]))
    return {"files": files} | {size: sum(each[size] for each in treebanks) for size in ("sentences", "words")}


def vote(
    outputs: Sequence[Source],
    *,
    weights: Sequence[float] | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Corpus:
    """Combine any parsers' outputs for the same words. Comments and MISC are those of the first, which wins ties.

    Args:
        outputs: The parsed corpora.
        weights: The weight of each vote; by default all are equal.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
    """
    listed = [outputs] if isinstance(outputs, str | os.PathLike | Corpus) else list(outputs)
    shares = checked_weights(weights, len(listed), "output")
    reader = Reader("auto", encoding, skip_invalid, "unannotated")
    first = read_non_empty(listed[0], reader)
    voters = [first, *(read_output(listed[0], each, reader) for each in listed[1:])]
    for other in voters[1:]:
        _check_same_words(first, other)
    filled = [{name for name in (*_CELLS, "head") if each.is_annotated(name).any()} for each in voters]

    def voted() -> Iterator[Sentences]:
        for batches in zip(*(each.batches(BATCH_WORDS) for each in voters), strict=True):
            ballots = [
                Prediction(
                    {name: batch[name] for name in _CELLS if name in names},
                    batch.heads if "head" in names else None,
                    {},
                )
                for batch, names in zip(batches, filled, strict=True)
            ]
            yield voting.vote(ballots, shares, batches[0]).written_into(Request().blanked(batches[0]))

    return Corpus(Sentences.join(list(voted())))


def _check_same_words(first: Sentences, other: Sentences) -> None:
    if np.array_equal(first.offsets, other.offsets) and np.array_equal(
        first["form"].codes, other["form"].codes_in(first["form"].values)
    ):
        return
    words = (zip(each.strings("id"), each.strings("form"), strict=True) for each in (first, other))
    at = next(at for at, (one, two) in enumerate(zip_longest(*words)) if one != two)
    places = (
        f"{each.place(at)}: word {each.word_ids()[at]} is {excerpt(each['form'][at])}"
        if at < each.word_count
        else f"{each.name}: ends here"
        for each in (first, other)
    )
    raise InputError(
        "A vote needs the same sentences and words in every file. The first difference:\n  "
        + "\n  ".join(places)
        + "\nParse one CoNLL-U file with each parser, so that they share its tokens."
    )
