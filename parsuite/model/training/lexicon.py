"""Adding a user's lexicon to a trained model of any kind."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from parsuite.base.messages import excerpt
from parsuite.corpus.column import BLANK
from parsuite.corpus.tables.lexicons import LexiconRow
from parsuite.errors import InputError
from parsuite.model.predictor import Predictor
from parsuite.model.trained import TrainedModel
from parsuite.tagger.listed_words import ListedWords


def check_lexicon(rows: Sequence[LexiconRow], tags: Collection[str]) -> None:
    """`tags` are the UPOS that the model has, or will have."""
    for row in rows:
        if row.upos not in tags:
            remedy = f"Use one of: {', '.join(sorted(tags))}." if tags else "Leave out --lexicon."
            raise InputError(f"{row.place}: the model's treebank has no UPOS {excerpt(row.upos)}. {remedy}")


def with_lexicon(model: TrainedModel, rows: Sequence[LexiconRow]) -> TrainedModel:
    """A form's new rows replace those that the model had for it."""
    if not rows:
        return model
    check_lexicon(rows, model.predictor.labels("upos"))
    listed = ListedWords.of(rows)
    lemmas = list(dict.fromkeys((row.upos, row.lemma) for row in rows if row.lemma != BLANK))

    def informed(predictor: Any) -> Predictor:
        if hasattr(predictor, "members"):
            return replace(predictor, members=tuple(map(informed, predictor.members)))
        lemmatiser = predictor.lemmatiser and predictor.lemmatiser.knowing(lemmas)
        return replace(predictor, listed=predictor.listed | listed, lemmatiser=lemmatiser)

    return replace(model, predictor=informed(model.predictor)).noting(data={"lexicon_forms": len(listed)})
