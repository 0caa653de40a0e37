"""The words of a treebank that a lemmatiser should learn from."""

from collections.abc import Sequence

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.folding import APOSTROPHES


def lemma_examples(treebank: Sentences, tag_columns: Sequence[str]) -> tuple[Column, dict[str, Column], Column]:
    """Return forms, tags and lemmas. A form with an apostrophe comes again with each of the others.

    A misspelt word has the lemma of the one that was meant, so it counts only if its tags say that it is misspelt.
    """
    is_corrected = treebank["misc"].compute(lambda misc: "CorrectForm=" in misc, np.bool_)
    unmarked_typo = is_corrected & ~(treebank.in_file_with("feats") & ("feats" in tag_columns))
    words = np.flatnonzero(treebank.is_annotated("lemma") & ~unmarked_typo & ~_is_written_apart(treebank))
    forms = treebank["form"].take(words).compact()
    marked = np.flatnonzero(forms.compute(lambda form: not set(form).isdisjoint(APOSTROPHES), np.bool_))
    written = forms.take(marked).compact()
    tables = (str.maketrans(dict.fromkeys(APOSTROPHES, each)) for each in APOSTROPHES)
    variants = [written.map(lambda form, table=table: form.translate(table)) for table in tables]  # type: ignore[misc]
    sources = np.concatenate([words, *(words[marked] for _ in variants)])
    tags = {name: treebank[name].take(sources) for name in tag_columns}
    return Column.join([forms, *variants]), tags, treebank["lemma"].take(sources)


def _is_written_apart(treebank: Sentences) -> Bools:
    """The first part of such a word has the lemma of the whole."""
    found = treebank["deprel"].codes_in(["goeswith"]) == 0
    heads = treebank.head_indices()[found]
    found[heads[heads >= 0]] = True
    return found
