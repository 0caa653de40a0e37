"""Telling an abbreviation's period from a sentence's, where a treebank has too few of its kind to teach that.

Models depend on the rules here, and store the words that they were given.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from parsuite.base.arrays import Bools, Floats, following, previous
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.cues.typography import CERTAIN
from parsuite.corpus.text.rules import Tokens
from parsuite.corpus.text.word_keys import WordSet

LONGEST_ABBREVIATION, _LONGEST_IN_BRACKET = 16, 5  # characters

# These stand before what they belong to, and so never end a sentence.
_TITLES = frozenset("Mr Mrs Ms Dr Prof Sr Sra Srta Dra Mme Mlle Hr Fr Rev Gen Gov Sen Capt Col Lt Sgt".split())  # noqa: SIM905
CONNECTIVES = frozenset("vs cf e.g i.e viz feat bzw vgl z.b d.h".split())  # noqa: SIM905
# None is a common word of a language in which it could end a sentence.
COMMON = (CONNECTIVES - {"feat"}).union(
    "mr mrs ms dr prof st jr sr sra srta dra mme mlle capt lt sgt inc ltd corp dept univ assn bros "  # noqa: SIM905
    "approx esp incl excl resp etc nr ca "
    "usw ggf evtl inkl u.a bijv enz blz dhr mevr t.ex bl.a f.eks dvs osv".split()
)
# Those that are also ordinary words count only with their capital.
_BEFORE_NUMBERS = frozenset(
    "p pp pg nos figs eq eqs vol vols ch tel ext pag pág núm No Fig Tab Chap Sec Sect Art Para Ref Min Max Est "  # noqa: SIM905
    "Jan Feb Apr Aug Sep Sept Oct Okt Nov Dec Dez Abb Abs Kap Cap".split()
)
_WITHOUT_VOWELS = re.compile(
    r"(?i:(?![hm]+$|.*(.)\1$|thn?x$|pl[sz]$))[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,4}"
)
_SPELT_OUT = re.compile(r"\b[^\W\d_]\. [^\W\d_]\.(?!\w)")  # z. B.
_NEXT_WORD = re.compile(r"[^\S\n]*\n?[^\S\n]*(\w*)")
_REST_OF_BRACKET = re.compile(r"\s[^.!?()\[\]\x1e]{1,60}[)\]]")
_ZEROS = str.maketrans("123456789", "0" * 9)
_IN_WORD = np.array([chr(code).isalnum() or chr(code) in ".'\x01" for code in range(128)])  # by the outline


def key_of(word: str) -> str:
    """Return what is stored of a word that stands before a period. `CA` is not `ca`."""
    if word.isalpha():
        return word if len(word) == 2 and word.isupper() else word.lower()
    return word.lower().translate(_ZEROS)


@dataclass(frozen=True)
class Abbreviations:
    """`words` are the known abbreviations, as `key_of` spells them. The `settled` ones are left to the trained
    segmenter, as the treebank has them often enough to teach it.

    `starters` are words that have their capital only at the start of a sentence, such as `The`.
    """

    words: WordSet = field(default_factory=lambda: WordSet.of(COMMON))
    settled: WordSet = field(default_factory=WordSet)
    starters: WordSet = field(default_factory=WordSet)

    def with_listed(self, words: Iterable[str]) -> "Abbreviations":
        """Add the words that a user listed. They count as abbreviations whatever the treebank does with them."""
        keys = WordSet.of(key_of(unicodedata.normalize("NFC", word).removesuffix(".")) for word in words)
        return replace(self, words=self.words | keys, settled=self.settled - keys)

    def with_guessed(self, keys: WordSet) -> "Abbreviations":
        return replace(self, words=(self.words | keys) - self.settled)

    def token_ends(self, atoms: Atoms, ends: Bools) -> Bools:
        """Return the `ends`, with each abbreviation joined to its period, and a sentence's period set apart."""
        ends = ends.copy()
        text = atoms.text
        inside = _IN_WORD[atoms.outline[atoms.starts]]
        is_period = atoms.codes[atoms.starts] == ord(".")
        goes_on = inside & ~atoms.spaced & np.append(inside[1:], False)
        firsts = np.maximum.accumulate(np.where(np.append(False, goes_on[:-1]), 0, np.arange(len(inside))))
        closes = is_period & ~previous(is_period) & (~goes_on | following(atoms.outline[atoms.starts] == ord("'")))
        periods = np.flatnonzero(closes & (atoms.starts - atoms.starts[firsts] <= LONGEST_ABBREVIATION))
        periods = periods[firsts[periods] < periods]
        places = (
            array.tolist() for array in (firsts[periods], periods, atoms.starts[firsts[periods]], atoms.starts[periods])
        )
        for first, period, start, end in zip(*places, strict=True):
            if text[start] == "'":  # a quote
                first = first + 1
                start = start + 1
            if start == end or key_of(word := text[start:end]) in self.settled:
                continue
            if self._is_abbreviation(word, text, start):
                ends[first:period], ends[period] = False, True
            elif not ends[period - 1] and len(word) > 2:
                is_year = len(word) == 4 and word.isdecimal()
                ends[period - 1] = atoms.ruled[period - 1] and (is_year or _next_word(text, end) in self.starters)
        return ends

    def endings(self, tokens: Tokens, endings: Floats) -> Floats:
        """Correct the log odds that a sentence ends after each token: after an abbreviation, only before a starter."""
        endings = endings.copy()
        forms = tokens.forms
        lengths = forms.compute(lambda form: len(form) * (form[-1] == "." and form[:-1][-1:].isalpha()), np.int64)
        is_letter = lengths == 2  # one alone may be an initial, or the end of a sentence
        is_dotted = (lengths > 2) | (is_letter & (previous(is_letter) | following(is_letter)))
        for token in np.flatnonzero(is_dotted[:-1] & tokens.spaced[:-1]).tolist():
            key = key_of(word := forms[token][:-1])
            if forms[token + 1] in self.starters and key not in CONNECTIVES and word not in _TITLES:
                endings[token] = CERTAIN
            elif key not in self.settled:
                endings[token] = -CERTAIN
        return endings

    def _is_abbreviation(self, word: str, text: str, start: int) -> bool:
        key = key_of(word)
        end = start + len(word)
        if key in self.words or (key == "al" and text.endswith("et ", 0, start)):
            return True
        if len(word) == 1 and any(_SPELT_OUT.match(text, at) for at in (start, max(0, start - 3))):
            return True
        opens_bracket = text.endswith(("(", "["), 0, start) and word.islower() and len(word) <= _LONGEST_IN_BRACKET
        if opens_bracket and _REST_OF_BRACKET.match(text, end + 1):
            return key in CONNECTIVES or _next_word(text, end) not in self.starters
        if key in _BEFORE_NUMBERS or word in _BEFORE_NUMBERS:
            return _next_word(text, end)[:1].isdecimal()
        if _WITHOUT_VOWELS.fullmatch(word) and (initial := _next_word(text, end)[:1]):
            return word.istitle() or not initial.isupper()
        return False


def _next_word(text: str, period: int) -> str:
    match = _NEXT_WORD.match(text, period + 1)
    return match[1] if match else ""
