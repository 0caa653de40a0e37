"""Learning abbreviations: from a treebank, and from text without annotation (after Kiss and Strunk 2006)."""

import re
from collections import Counter

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.abbreviations import COMMON, CONNECTIVES, LONGEST_ABBREVIATION, Abbreviations, key_of
from parsuite.corpus.text.word_keys import WordSet

_WORD = re.compile(r"[^\W\d_]+(\.[^\W\d_]+)*")

_ENOUGH_USES = 3
_WITH_PERIOD, _LEAST_WITH_PERIOD = 0.9, 0.7  # of an abbreviation's uses
# The chances that a period is followed by a starter or a quote, by another capital, or by what goes on with a sentence.
_AFTER_SENTENCE = np.array([0.5, 0.4, 0.1])
_FOLLOWING = np.array([[0.02, 0.88, 0.1], [0.15, 0.15, 0.7]])  # after a title, and after any other abbreviation
_USUAL_RATE, _PRIOR_USES = 0.05, 50  # of periods among tokens; a short text's own counts are eked out with these
_LEAST_ODDS = 2.5  # in logs, after each letter has taken 1 off


def treebank_abbreviations(treebank: Sentences) -> Abbreviations:
    forms = treebank["form"].compact()
    is_last = np.zeros(treebank.word_count, np.bool_)
    is_last[treebank.offsets[1:] - 1] = True
    keys, attached, apart = _periods(forms)
    is_word = forms.compute(lambda form: form[0].isalnum(), np.bool_)
    words_follow = np.roll(is_word, -1) & ~is_last
    goes_on = (attached & ~is_last) | (apart & ~is_last & np.roll(words_follow, -1))
    within, closing = (Counter(keys.take(mask).tolist()) for mask in (goes_on, apart & ~goes_on))
    settled = {key for key in within if within[key] >= _ENOUGH_USES}
    settled |= {key for key in COMMON if closing[key] > 1 + within[key]}
    dotted = Counter(keys.take(attached).tolist())
    uses = Counter(keys.tolist())
    own = {key for key in dotted if 2 * dotted[key] > uses[key] and len(key) > 1 and _WORD.fullmatch(key)}
    settled -= own & CONNECTIVES
    return Abbreviations(*map(WordSet.of, ((COMMON | own) - settled, settled, _starters(forms, is_last, is_word))))


def guessed_abbreviations(treebank: Sentences, text: Sentences, starters: WordSet) -> set[str]:
    """An abbreviation is short, nearly always has a period, and is seldom followed by the start of a sentence.

    A word that the treebank has in lower case and without a period is none, however a small text uses it.
    """
    forms = text["form"].compact()
    keys, attached, apart = _periods(forms)
    periods = np.flatnonzero(attached | apart)
    size = len(keys.values)
    ordinary = set(treebank["form"].compact().values)
    starters |= WordSet.of(form.capitalize() for form in ordinary if form.islower())
    kinds = np.append(forms.compute(lambda form: _kind_after_period(form, starters), np.int64), [0, 0])
    following = kinds[periods + 1 + apart[periods]]
    usual = (np.bincount(following, minlength=3) + _PRIOR_USES * _AFTER_SENTENCE) / (len(periods) + _PRIOR_USES)
    by_profile = [np.bincount(keys.codes[periods], odds[following], size) for odds in np.log(_FOLLOWING / usual)]
    by_context = np.max(by_profile, axis=0)
    dotted = np.bincount(keys.codes[periods], minlength=size)
    uses = np.bincount(keys.codes, minlength=size)
    rate = (len(periods) + _PRIOR_USES) / (len(forms) + _PRIOR_USES / _USUAL_RATE)
    by_period = dotted * np.log(_WITH_PERIOD / rate) + (uses - dotted) * np.log((1 - _WITH_PERIOD) / (1 - rate))
    likely = (dotted > 1) & (dotted >= _LEAST_WITH_PERIOD * uses) & (by_context > 0)
    return {
        key
        for at in np.flatnonzero(likely).tolist()
        if _WORD.fullmatch(key := keys.values[at])
        and 1 < len(key) <= LONGEST_ABBREVIATION
        and key not in ordinary
        and by_period[at] + by_context[at] - len(key.replace(".", "")) >= _LEAST_ODDS
    }


def _kind_after_period(form: str, starters: WordSet) -> int:
    if form[0].islower() or form[0].isdecimal() or form[0] in ",;:":
        return 2
    return int(form[0].isupper() and form not in starters)


def _periods(forms: Column) -> tuple[Column, Bools, Bools]:
    """Return each token's key, whether it ends in a period, and whether a period follows as a token."""
    attached = forms.compute(lambda form: form[-1] == "." and form[:-1][-1:].isalnum(), np.bool_)
    apart = np.append(forms.compute(".".__eq__, np.bool_)[1:], False) & ~attached
    return forms.map(lambda form: key_of(form.removesuffix(".") or form)), attached, apart


def _starters(forms: Column, is_last: Bools, is_word: Bools) -> frozenset[str]:
    first, within = (Counter(forms.take(np.roll(mask, 1)).tolist()) for mask in (is_last, is_word & ~is_last))
    return frozenset(
        form
        for form, uses in first.items()
        if form.istitle() and uses > 1 and uses > 3 * within[form] and within[form.lower()] > 3 * within[form]
    )
