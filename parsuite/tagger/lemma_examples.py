"""The words of a treebank that a lemmatiser should learn from."""

from collections.abc import Sequence

import numpy as np

from parsuite.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences

_APOSTROPHES = "'’ʼ´"
_TYPO = "Typo=Yes"


def lemma_examples(treebank: Sentences, tag_columns: Sequence[str]) -> tuple[Column, dict[str, Column], Column]:
    """Return forms, tags and lemmas. A form with an apostrophe comes again with each of the others."""
    words = np.flatnonzero(treebank.is_annotated("lemma") & ~_has_another_words_lemma(treebank))
    forms = treebank["form"].take(words).compact()
    marked = np.flatnonzero(forms.compute(lambda form: not set(form).isdisjoint(_APOSTROPHES), np.bool_))
    written = forms.take(marked).compact()
    tables = (str.maketrans(dict.fromkeys(_APOSTROPHES, each)) for each in _APOSTROPHES)
    variants = [written.map(lambda form, table=table: form.translate(table)) for table in tables]  # type: ignore[misc]
    sources = np.concatenate([words, *(words[marked] for _ in variants)])
    tags = {name: treebank[name].take(sources) for name in tag_columns}
    return Column.join([forms, *variants]), tags, treebank["lemma"].take(sources)


def _has_another_words_lemma(treebank: Sentences) -> Bools:
    """A misspelt word has the lemma of the word that was meant, and so has the first part of one written apart."""
    is_part = treebank["deprel"].codes_in(["goeswith"]) == 0
    found = is_part | treebank["feats"].compute(lambda feats: _TYPO in feats, np.bool_)
    heads = treebank.head_indices()[is_part]
    found[heads[heads >= 0]] = True
    return found
