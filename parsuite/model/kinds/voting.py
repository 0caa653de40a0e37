"""Combining predictions by weighted votes. Ties go to the earlier voter."""

from collections.abc import Sequence

import numpy as np

from parsuite.base.arrays import Array, Doubles, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.model.prediction import Prediction
from parsuite.parser.trees.voting import voted_heads
from parsuite.words.normal import is_punctuation

_PRECEDENCE = 1e-6
_OUTVOTED = 1e-3  # how much a voter still counts after it disagreed on an earlier column


def vote(
    predictions: Sequence[Prediction],
    weights: Sequence[float],
    sentences: Sentences,
    tree: tuple[Ints, Column | None] | None = None,
) -> Prediction:
    """Each column is decided by those who won the ones before it, so that a word's tags fit together.

    A `tree` of heads and relations is taken as it is.
    """
    shares = np.array(weights, np.float64) / max(weights) * (1 - _PRECEDENCE * np.arange(len(weights)))
    strengths = say = np.repeat(shares[:, None], sentences.word_count, axis=1)
    cells: dict[str, Column] = {}
    agreed: dict[str, Array] = {}
    for name in ("upos", "xpos", "feats", "lemma"):
        if any(name in prediction.cells for prediction in predictions):
            cells[name], agreed[name] = _elect(
                [prediction.cells.get(name) for prediction in predictions], say, name == "feats"
            )
            say = say * np.where(agreed[name], 1, _OUTVOTED)
    heads = None
    if any(prediction.heads is not None for prediction in predictions):
        nothing = np.full(sentences.word_count, NO_HEAD, np.int32)
        proposed = np.stack([nothing if prediction.heads is None else prediction.heads for prediction in predictions])
        marks = sentences["form"].compute(is_punctuation, np.bool_)
        heads, relations = tree or (voted_heads(proposed, strengths, sentences.offsets, marks), None)
        agreed["head"] = proposed == heads
        if relations:
            same = np.stack(
                [prediction.cells["deprel"].codes_in(relations.values) == relations.codes for prediction in predictions]
            )
            cells["deprel"] = relations
            agreed["arc"] = agreed["head"] & same
        elif any("deprel" in prediction.cells for prediction in predictions):
            cells["deprel"], same = _relations(predictions, proposed, heads, strengths)
            agreed["arc"] = agreed["head"] & same
    return Prediction(cells, heads, _confidences(predictions, shares, agreed, sentences))


def _elect(columns: Sequence[Column | None], strengths: Doubles, blank_counts: bool) -> tuple[Column, Array]:
    """Return the winners, and who voted for them. A voter abstains without the column, or with `_` in it."""
    words = strengths.shape[1]
    joined = Column.join(Column.blank(words) if column is None else column for column in columns)
    codes = joined.codes.reshape(-1, words)
    voting = np.array([[column is not None] for column in columns]) & (
        blank_counts | joined.is_annotated().reshape(-1, words)
    )
    totals = np.stack([(strengths * voting * (codes == own)).sum(axis=0) for own in codes])
    winners = codes[totals.argmax(axis=0), np.arange(words)]
    return Column(joined.values, winners), codes == winners


def _relations(
    predictions: Sequence[Prediction], proposed: Ints, heads: Ints, strengths: Doubles
) -> tuple[Column, Array]:
    """Those who proposed the chosen arc label it. A root's label never goes to another word, nor the reverse."""
    fitting = ((proposed == 0) == (heads == 0)) & (proposed != NO_HEAD)
    nobody = Column.blank(len(heads))
    columns = [
        prediction.cells.get("deprel", nobody).where(fits, nobody)
        for prediction, fits in zip(predictions, fitting, strict=True)
    ]
    labels, same = _elect(columns, strengths * np.where(proposed == heads, 1, _OUTVOTED), False)
    fallback = Column(("dep", "root"), (heads == 0).astype(np.int32))
    return labels.where(labels.is_annotated(), fallback), same


def _confidences(
    predictions: Sequence[Prediction], shares: Doubles, agreed: dict[str, Array], sentences: Sentences
) -> dict[str, Doubles]:
    """Average the voters' own. One that chose otherwise gives the winner half of its doubt."""
    whole = next((agreed[name] for name in ("arc", "head", *agreed) if name in agreed), None)
    if whole is not None:
        agreed = {**agreed, "sentence": np.logical_and.reduceat(whole, sentences.offsets[:-1], axis=1)}
    confidences = {}
    for name, same in agreed.items():
        if voters := [at for at, prediction in enumerate(predictions) if name in prediction.confidences]:
            own = np.stack([predictions[at].confidences[name] for at in voters])
            otherwise = np.minimum(own, 1 - own) if name == "sentence" else (1 - own) / 2
            confidences[name] = np.average(np.where(same[voters], own, otherwise), axis=0, weights=shares[voters])
    return confidences
