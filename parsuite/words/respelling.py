"""Careless spellings of a treebank's words, from which a model learns not to lean on capitals and apostrophes."""

import re

import numpy as np

from parsuite.corpus.sentences import Sentences

_LOWER, _TITLE = 0.6, 0.3  # the shares of the respelt sentences; the rest are in capitals
_SHORTEST_TITLE_WORD = 4
_APOSTROPHE = re.compile(r"['’](?=[^\W\d])")


def respelt(sentences: Sentences, share: float, seed: int) -> Sentences:
    """Put a share of the sentences in lower, title or upper case, and capitalise or unpunctuate a few other words."""
    if not share:
        return sentences
    random, forms = np.random.default_rng(seed), sentences["form"]
    styles = random.random(len(sentences))[sentences.sentence_of_words()] / share
    slips = random.random((2, sentences.word_count)) / share
    for change, chosen in (
        (_title, (slips[0] < 0.15) | ((styles >= _LOWER) & (styles < 1))),
        (str.lower, styles < _LOWER),
        (str.upper, (styles >= _LOWER + _TITLE) & (styles < 1)),
        (lambda form: _APOSTROPHE.sub("", form), slips[1] < 0.5),
    ):
        forms = forms.map(change).where(chosen, forms)
    return sentences.with_cells({"form": forms})


def oddly_cased_share(sentences: Sentences) -> float:
    """Return the share of sentences that start in lower case, or whose words mostly start with a capital."""
    forms, starts = sentences["form"], sentences.offsets[:-1]
    lower, upper = (forms.compute(test, np.int32) for test in (lambda f: f[0].islower(), lambda f: f[0].isupper()))
    shouting = np.add.reduceat(upper, starts) > 1 + np.add.reduceat(lower, starts)
    return float(np.mean(shouting | (lower[starts] > 0)))


def _title(form: str) -> str:
    return form[0].upper() + form[1:] if len(form) >= _SHORTEST_TITLE_WORD else form
