"""Telling an abbreviation's period from a sentence's, where a treebank has too few of its kind to teach that.

Models depend on the rules here, and store the words that they were given.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from parsuite.arrays import Bools, Floats
from parsuite.corpus.atoms import Atoms
from parsuite.corpus.segmenter import Tokens

LONGEST = 16  # characters

# These stand before what they belong to, and so never end a sentence.
_LEADING = frozenset(
    "mr mrs ms dr prof st sr sra srta dra mme mlle hr fr rev gen gov sen capt col lt sgt "  # noqa: SIM905
    "vs cf e.g i.e viz feat ft bzw vgl z.b d.h".split()
)
# None is a common word of a language in which it could end a sentence.
COMMON = frozenset(
    "mr mrs ms dr prof st jr sr sra srta dra mme mlle capt lt sgt inc ltd co corp dept univ assn bros "  # noqa: SIM905
    "vs cf e.g i.e viz al approx esp incl excl resp etc nr ca "
    "bzw usw vgl ggf evtl inkl sog z.b d.h u.a bijv enz blz dhr mevr t.ex bl.a f.eks dvs osv".split()
)
_BEFORE_NUMBERS = frozenset(
    "no nos fig figs eq eqs tab vol vols ch chap sec sect art p pp pg para ref ext tel min max est "  # noqa: SIM905
    "jan feb apr aug sep sept oct okt nov dec dez abb abs kap pag pág cap núm".split()
)
_WITHOUT_VOWELS = re.compile(
    r"(?![HMhm]+$|.*(.)\1$)[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,4}"
)  # but Hmm, Shh
_NEXT_WORD = re.compile(r"[^\S\n]*\n?[^\S\n]*(\w*)")
_REST_OF_BRACKET = re.compile(r"\s[^.!?()\[\]]{1,60}[)\]]")
_ZEROS = str.maketrans("123456789", "0" * 9)
_IN_WORD = np.array([chr(code).isalnum() or chr(code) in ".'\x01" for code in range(128)])  # by the outline
_CERTAIN = 10.0  # in log odds


def key_of(word: str) -> str:
    """Return what is stored of a word that stands before a period."""
    return word.lower().translate(_ZEROS)


@dataclass(frozen=True)
class Abbreviations:
    """`words` and `settled` hold keys. A treebank has the `settled` ones often enough to teach them itself.

    `starters` are words that have their capital only at the start of a sentence, such as `The`.
    """

    words: frozenset[str] = COMMON
    settled: frozenset[str] = frozenset()
    starters: frozenset[str] = frozenset()

    def with_listed(self, words: Iterable[str]) -> "Abbreviations":
        """A user's own overrule the treebank."""
        keys = {key_of(unicodedata.normalize("NFC", word).removesuffix(".")) for word in words}
        return replace(self, words=self.words | keys, settled=self.settled - keys)

    def with_guessed(self, keys: Iterable[str]) -> "Abbreviations":
        return replace(self, words=self.words.union(keys) - self.settled)

    def token_ends(self, atoms: Atoms, ends: Bools) -> Bools:
        """Return the `ends`, with each abbreviation joined to its period, and a sentence's period set apart."""
        ends, text, inside = ends.copy(), atoms.text, _IN_WORD[atoms.outline[atoms.starts]]
        is_period = atoms.codes[atoms.starts] == ord(".")
        goes_on = inside & ~atoms.spaced & np.append(inside[1:], False)
        firsts = np.maximum.accumulate(np.where(np.append(False, goes_on[:-1]), 0, np.arange(len(inside))))
        closes = is_period & ~np.roll(is_period, 1) & (~goes_on | np.roll(atoms.outline[atoms.starts] == ord("'"), -1))
        periods = np.flatnonzero(closes & (atoms.starts - atoms.starts[firsts] <= LONGEST))
        periods = periods[firsts[periods] < periods]
        places = (
            each.tolist() for each in (firsts[periods], periods, atoms.starts[firsts[periods]], atoms.starts[periods])
        )
        for first, period, start, end in zip(*places, strict=True):
            if text[start] == "'":  # a quote
                first, start = first + 1, start + 1
            if start == end or key_of(word := text[start:end]) in self.settled:
                continue
            if self._is_abbreviation(word, text, start):
                ends[first:period], ends[period] = False, True
            elif (
                not ends[period - 1] and len(word) > 2 and (word.isdecimal() or _next_word(text, end) in self.starters)
            ):
                ends[period - 1] = atoms.ruled[period - 1]
        return ends

    def endings(self, tokens: Tokens, endings: Floats) -> Floats:
        """Return the `endings`, with one between an abbreviation and a starter, and after no other listed one."""
        endings, forms = endings.copy(), tokens.forms
        is_dotted = forms.compute(lambda form: form[-1] == "." and len(form) > 2 and form[-2].isalpha(), np.bool_)
        for token in np.flatnonzero(is_dotted[:-1] & tokens.spaced[:-1]).tolist():
            key = key_of(forms[token][:-1])
            if forms[token + 1] in self.starters and key not in _LEADING:
                endings[token] = _CERTAIN
            elif key not in self.settled:
                endings[token] = -_CERTAIN
        return endings

    def _is_abbreviation(self, word: str, text: str, start: int) -> bool:
        if (key := key_of(word)) in self.words:
            return word != "Al"
        end = start + len(word)
        if text[start - 1 : start] in ("(", "[") and word.isalpha() and _REST_OF_BRACKET.match(text, end + 1):
            return True
        if key in _BEFORE_NUMBERS:
            return _next_word(text, end)[:1].isdecimal()
        if _WITHOUT_VOWELS.fullmatch(word) and (following := _next_word(text, end)[:1]):
            return word.istitle() or not following.isupper()
        return False


def _next_word(text: str, period: int) -> str:
    found = _NEXT_WORD.match(text, period + 1)
    return found[1] if found else ""
