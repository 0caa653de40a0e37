"""Adding a user's lexicon to a trained model of any kind."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from parsuite.base.messages import excerpt
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.lexicons import LexiconRow
from parsuite.errors import InputError
from parsuite.model.trained import TrainedModel
from parsuite.tagger.lemmas import train_lemmatiser
from parsuite.tagger.listed_words import ListedWords

_FEWEST_EXAMPLES = 300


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

    def informed(part: Any) -> dict[str, Any]:
        return {"listed": part.listed | listed, "lemmatiser": part.lemmatiser and part.lemmatiser.knowing(lemmas)}

    if "lemma" not in model.predictor.columns and model.settings.get("lemmas", True):
        model = with_lemmas_from(model, Sentences.join([]), [row for row in rows if row.lemma != BLANK])
    return model.with_parts(informed).noting(data={"lexicon_forms": len(listed)})


def with_lemmas_from(model: TrainedModel, annotated: Sentences, rows: Sequence[LexiconRow]) -> TrainedModel:
    """Give lemmas to a model that has none. From a handful it cannot guess others, and leaves those empty."""
    cells = {name: annotated[name] for name in ("form", "lemma", "upos")}
    forms, lemmas, tags = (
        Column.join([column.take(annotated.is_annotated("lemma")), Column.of([getattr(row, name) for row in rows])])
        for name, column in cells.items()
    )
    if not len(forms):
        return model
    lemmatiser = replace(train_lemmatiser(forms, {"upos": tags}, lemmas), may_guess=len(forms) >= _FEWEST_EXAMPLES)
    return model.with_parts(lambda part: {"lemmatiser": lemmatiser})
