"""Learning abbreviations: from a treebank, and from text without annotation (after Kiss and Strunk 2006)."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from parsuite.arrays import Bools
from parsuite.corpus.abbreviations import COMMON, LONGEST, Abbreviations, key_of
from parsuite.corpus.column import Column
from parsuite.corpus.decoding import display_name, numbered_lines, text_blocks
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.messages import excerpt

_WORD = re.compile(r"[^\W\d_]+(\.[^\W\d_]+)*")
_LISTED = re.compile(rf"(?=.{{1,{LONGEST}}}\.?$)[^\s.,;:!?()\[\]\"/-]+(\.[^\s.,;:!?()\[\]\"/-]+)*\.?")
_ENOUGH_USES = 3
_WITH_PERIOD, _LEAST_WITH_PERIOD = 0.9, 0.7  # of an abbreviation's uses
_AFTER_ABBREVIATION = np.array([0.1, 0.35, 0.55])  # the chances of a starter, of another capital, and of neither
_LEAST_ODDS = 2.5  # in logs, after each letter has taken 1 off


def treebank_abbreviations(treebank: Sentences) -> Abbreviations:
    forms, is_last = treebank["form"].compact(), np.zeros(treebank.word_count, np.bool_)
    is_last[treebank.offsets[1:] - 1] = True
    keys, attached, apart = _periods(forms)
    is_word = forms.compute(lambda form: form[0].isalnum(), np.bool_)
    words_follow = np.roll(is_word, -1) & ~is_last
    goes_on = (attached & ~is_last) | (apart & ~is_last & np.roll(words_follow, -1))
    within, closing = (Counter(keys.take(each).tolist()) for each in (goes_on, apart & ~goes_on))
    settled = {key for key in within if within[key] >= _ENOUGH_USES}
    settled |= {key for key in COMMON if closing[key] > 1 + within[key]}
    dotted, uses = Counter(keys.take(attached).tolist()), Counter(keys.tolist())
    own = {key for key in dotted if 2 * dotted[key] > uses[key] and len(key) > 1 and _WORD.fullmatch(key)}
    return Abbreviations((COMMON | own) - settled, frozenset(settled), _starters(forms, is_last, is_word))


def guessed_abbreviations(treebank: Sentences, text: Sentences, starters: frozenset[str]) -> set[str]:
    """An abbreviation is short, nearly always has a period, and is seldom followed by the start of a sentence.

    The treebank's words are counted too, so that a small text does not make one of an ordinary word.
    """
    forms = Column.join([treebank["form"], text["form"]]).compact()
    keys, attached, apart = _periods(forms)
    periods, size = np.flatnonzero(attached | apart), len(keys.values)
    if not len(periods) or len(periods) == len(forms):
        return set()
    kinds = np.append(forms.compute(lambda form: 0 if form in starters else 1 if form[0].isupper() else 2, int), [0, 0])
    following = kinds[periods + 1 + apart[periods]]
    usual = (np.bincount(following, minlength=3) + 10 * np.array([0.5, 0.4, 0.1])) / (len(periods) + 10)
    by_context = np.bincount(keys.codes[periods], np.log(_AFTER_ABBREVIATION / usual)[following], size)
    dotted, uses, rate = (
        np.bincount(keys.codes[periods], minlength=size),
        np.bincount(keys.codes),
        len(periods) / len(forms),
    )
    by_period = dotted * np.log(_WITH_PERIOD / rate) + (uses - dotted) * np.log((1 - _WITH_PERIOD) / (1 - rate))
    likely = (dotted > 1) & (dotted >= _LEAST_WITH_PERIOD * uses) & (by_context > 0)
    return {
        key
        for at in np.flatnonzero(likely).tolist()
        if _WORD.fullmatch(key := keys.values[at])
        and 1 < len(key) <= LONGEST
        and by_period[at] + by_context[at] - len(key.replace(".", "")) >= _LEAST_ODDS
    }


def read_abbreviations(path: Path, encoding: str | None) -> list[str]:
    """Read one abbreviation a line. `#` starts a comment."""
    lines = numbered_lines(text_blocks(path, encoding))
    return [
        each
        for number, line in lines
        for each in listed_words(line.partition("#")[0], f"{display_name(path)}:{number}")
    ]


def listed_words(entry: str, place: str) -> list[str]:
    """An entry such as `et al.` or `z. B.` stands for each of its words that has a period."""
    words = entry.split()
    words = [word for word in words if word.endswith(".") or len(words) == 1]
    if (entry.strip() and not words) or not all(map(_LISTED.fullmatch, words)):
        raise InputError(
            f"{place}: {excerpt(entry.strip())} is no abbreviation. Give one at a time, such as approx. or z.B., "
            f"of at most {LONGEST} letters, digits and periods."
        )
    return words


def _periods(forms: Column) -> tuple[Column, Bools, Bools]:
    """Return each token's key, whether it ends in a period, and whether a period follows as a token."""
    attached = forms.compute(lambda form: form[-1] == "." and form[:-1][-1:].isalnum(), np.bool_)
    apart = np.append(forms.compute(".".__eq__, np.bool_)[1:], False) & ~attached
    return forms.map(lambda form: key_of(form.removesuffix(".") or form)), attached, apart


def _starters(forms: Column, is_last: Bools, is_word: Bools) -> frozenset[str]:
    first, within = (Counter(forms.take(np.roll(each, 1)).tolist()) for each in (is_last, is_word & ~is_last))
    return frozenset(
        form
        for form, uses in first.items()
        if form.istitle() and uses > 1 and uses > 3 * within[form] and within[form.lower()] > 3 * within[form]
    )
