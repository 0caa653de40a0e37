"""Apostrophes and quotes that a treebank lacks, shown to its model as those that it has."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences

_USUAL_APOSTROPHES = "'’ʼ"
APOSTROPHES = _USUAL_APOSTROPHES + "‘‛´`′＇"
# A model spells all their replacements as plain quotes. The segmenter's rules know „ to open and » to close.
_QUOTES = {**dict.fromkeys("「『", "„"), **dict.fromkeys("」』›", "»"), "‹": "«", "＂": '"'}
_RARE_SHARE = 0.1


@dataclass(frozen=True)
class Folding:
    """One character stands for another, so that every place in a text stays where it is."""

    table: Mapping[str, str] = field(default_factory=dict)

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
        return cls(dict.fromkeys(rare, usual) | {quote: plain for quote, plain in _QUOTES.items() if not uses[quote]})

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda match: self.table[match[0]], text) if self.table else text

    def forms(self, forms: Column) -> Column:
        """The codes stay as they are, so two values may be the same."""
        written = "\n".join(forms.values)
        return forms if (folded := self.text(written)) == written else Column(tuple(folded.split("\n")), forms.codes)

    def sentences(self, sentences: Sentences) -> Sentences:
        return replace(sentences, cells={**sentences.cells, "form": self.forms(sentences["form"])})

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("[" + re.escape("".join(self.table)) + "]")
