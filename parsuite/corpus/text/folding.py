"""Apostrophes, quotes and diacritics that a treebank lacks, shown to its model as it would write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences

_USUAL_APOSTROPHES = "'’ʼ"
APOSTROPHES = _USUAL_APOSTROPHES + "‘‛´`′＇"
# A model spells all their replacements as plain quotes. The segmenter's rules know „ to open and » to close.
_QUOTES = {**dict.fromkeys("「『", "„"), **dict.fromkeys("」』›", "»"), "‹": "«", "＂": '"'}
_RARE_SHARE = 0.1
# Stress marks, the points of Hebrew, and the vowel marks and the stretching line of Arabic.
_OPTIONAL_MARKS = "".join(
    chr(code)
    for code in (0x300, 0x301, *range(0x591, 0x5C8), 0x640, *range(0x64B, 0x653), 0x670)
    if unicodedata.combining(chr(code)) or code == 0x640
)
_RARE_MARK_SHARE = 0.001  # of the characters
_MARK = re.compile(f"[{_OPTIONAL_MARKS}](?<=[\\w{_OPTIONAL_MARKS}].)")
_WORD = re.compile(f"[^\\W{_OPTIONAL_MARKS}][\\w{_OPTIONAL_MARKS}]*")
_WITH_DIACRITICS = (*range(0xC0, 0x250), *range(0x386, 0x4FA), *range(0x1E00, 0x1FFD))  # Latin, Greek and Cyrillic


@dataclass(frozen=True)
class Folding:
    """One character stands for another, so that every place in a text stays where it is.

    A word that has one of the `marks`, which the treebank seldom writes, loses all its optional ones.
    """

    table: Mapping[str, str] = field(default_factory=dict)
    marks: str = ""

    def __post_init__(self) -> None:
        if not all(
            len(character) == 1 and character.isprintable() and character != " "
            for character in (*self.table, *self.table.values())
        ):
            raise ValueError("a character to fold is wrong")

    @classmethod
    def of(cls, uses: Counter[str]) -> "Folding":
        """`uses` counts a treebank's characters."""
        usual = max(_USUAL_APOSTROPHES, key=uses.__getitem__)
        rare = (
            apostrophe
            for apostrophe in APOSTROPHES
            if apostrophe != usual and uses[apostrophe] <= _RARE_SHARE * uses[usual]
        )
        quotes = {quote: plain for quote, plain in _QUOTES.items() if not uses[quote]}
        marks = "".join(mark for mark in _OPTIONAL_MARKS if uses[mark] <= _RARE_MARK_SHARE * uses.total())
        return cls(dict.fromkeys(rare, usual) | quotes | _plain_letters(uses), marks)

    def unmarked(self, text: str) -> str:
        if not self.marks or text.isascii() or not _MARK.search(text):
            return text
        return _WORD.sub(lambda word: word[0] if self._rare.isdisjoint(word[0]) else _MARK.sub("", word[0]), text)

    def unmarked_forms(self, forms: Column) -> Column:
        return _changed(forms, self.unmarked)

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda match: self.table[match[0]], text) if self.table else text

    def forms(self, forms: Column) -> Column:
        """The codes stay as they are, so two values may be the same."""
        return _changed(forms, lambda text: self.unmarked(self.text(text)))

    def sentences(self, sentences: Sentences) -> Sentences:
        return replace(sentences, cells={**sentences.cells, "form": self.forms(sentences["form"])})

    @cached_property
    def _rare(self) -> frozenset[str]:
        return frozenset(self.marks)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("[" + re.escape("".join(self.table)) + "]")


def _changed(forms: Column, change: Callable[[str], str]) -> Column:
    written = "\n".join(forms.values)
    return forms if (new := change(written)) == written else Column(tuple(new.split("\n")), forms.codes)


def _plain_letters(uses: Counter[str]) -> dict[str, str]:
    """Return the letters with a diacritic that the treebank has in neither case, though it has them plain."""
    plain = {
        letter: unicodedata.normalize("NFD", letter)[0] for letter in map(chr, _WITH_DIACRITICS) if letter.isalpha()
    }
    return {
        letter: base
        for letter, base in plain.items()
        if base != letter and uses[base.lower()] and not uses[letter] and not uses[letter.swapcase()]
    }


def is_optional_mark(character: str) -> bool:
    return character in _OPTIONAL_MARKS
