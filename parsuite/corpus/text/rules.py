"""What it takes to segment raw text, and the rules that do so where nothing was learnt."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs, following, previous
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.multiword import Expander, Expansion, fold
from parsuite.corpus.text.surface import written_tokens
from parsuite.corpus.text.word_keys import WordSet

LONGEST_SENTENCE = 400  # tokens, which leaves room for 300 words and their punctuation

_ABBREVIATIONS = frozenset("mr mrs ms dr prof st jr sr sra mme mlle inc ltd co vs cf nr ca bzw".split())  # noqa: SIM905
_STOPS = ".!?…‼⁇⁈⁉؟۔।॥።։"
_UNSPACED_STOPS = "。！？｡"
_CLOSERS = "\"'”’“»«)]}」』）"
_WORD, _LOWER, _NUMBER, _PERIOD, _ELLIPSIS, _STOP, _UNSPACED_STOP, _CLOSER = range(8)


class Tokens(NamedTuple):
    """Tokens in stretches, such as paragraphs, that no sentence may cross."""

    forms: Column
    spaced: Bools  # [token]: whether white space follows
    offsets: Longs  # [stretch]
    last_atoms: Longs  # [token]


class Grouping(NamedTuple):
    """The doubts are the errors to expect at each token, from a segmenter that can tell."""

    endings: Floats  # [token]: above 0 where a sentence ends after it
    expansions: list[Expansion]
    expanded: Ints  # [token]: its expansion, or -1
    word_doubts: Floats | None = None
    sentence_doubts: Floats | None = None


class Cut(NamedTuple):
    """A segmenter's reading of a text. The reader settles the tokens, and then asks how they `group`.

    A segmenter may work in two stages, or find everything in one pass and have `group` only look it up.
    """

    atoms: Atoms
    token_ends: Bools  # [atom]
    group: Callable[[Tokens], Grouping]  # finds the sentences, and the words of each token
    longest_sentence: int = LONGEST_SENTENCE


class Segmenter(Protocol):
    @property
    def is_slow(self) -> bool: ...

    def cut(self, text: str) -> Cut: ...

    def knows(self, words: Sequence[str]) -> Bools:
        """Return which of these words its treebank has."""


class BaseSegmenter(Protocol):
    """What a treebank teaches. `kind` names its row in the table of segmenters."""

    kind: ClassVar[str]

    def cut(self, atoms: Atoms) -> Cut: ...


@dataclass(frozen=True)
class Rules:
    """`abbreviations` are folded, and lack their period."""

    abbreviations: WordSet = field(default_factory=lambda: WordSet.of(_ABBREVIATIONS))
    expander: Expander = field(default_factory=Expander)

    kind: ClassVar[str] = "rules"

    @classmethod
    def of(cls, treebank: Sentences) -> "Rules":
        """Take from a treebank its abbreviations, its multiword tokens, and clitics such as `n't` and `l'`."""
        uses = Counter(
            (token.form, Expansion(token.words)) for sentence in written_tokens(treebank) for token in sentence
        )
        forms = Counter(fold(form) for form, _ in uses.elements())
        # Rules cannot choose by context, so a token is expanded only as it mostly was.
        shares = Counter((fold(form), len(words)) for form, (words, _) in uses.elements())
        usual = {use: n for use, n in uses.items() if 2 * shares[fold(use[0]), len(use[1].words)] > forms[fold(use[0])]}
        dotted = {form[:-1] for form in forms if form[-1] == "." and forms[form] > forms[form[:-1]]}
        common = [form for form in forms if forms[form] > 1]
        endings = {form: Expansion(("", form), False) for form in common if re.fullmatch(r"'[^\W\d]{1,2}|n't", form)}
        beginnings = [form[::-1] for form in common if re.fullmatch(r"[^\W\d]{1,5}'", form)]
        clitics = Expander.listing({}, endings, {form: Expansion(("", form), False) for form in beginnings})
        return cls(WordSet.of(_ABBREVIATIONS.union(filter(str.isalpha, dotted))), Expander.of(usual).merged(clitics))

    def cut(self, atoms: Atoms) -> Cut:
        return Cut(atoms, self._token_ends(atoms), self._group)

    def _token_ends(self, atoms: Atoms) -> Bools:
        ends = atoms.ruled.copy()
        dotted = np.flatnonzero(~atoms.spaced[:-1] & (atoms.codes[atoms.starts[1:]] == ord(".")) & atoms.ruled[1:])
        for atom, word in zip(dotted, atoms.strings(atoms.starts[dotted], atoms.ends[dotted]), strict=True):
            is_initial = len(word) == 1 and word.isupper() and word != "I"
            if (is_initial or word.lower() in self.abbreviations) and atoms.ruled[atom - 1]:
                ends[atom] = False
        return ends

    def _group(self, tokens: Tokens) -> Grouping:
        endings = np.where(ruled_endings(tokens), np.float32(1), np.float32(-1))
        return Grouping(endings, *expand_all(self.expander, tokens.forms))


def expand_all(expander: Expander, forms: Column) -> tuple[list[Expansion], Ints]:
    expansions = expander.expansions(forms.values)
    numbers = np.full(len(forms.values), -1, np.int32)
    numbers[list(expansions)] = np.arange(len(expansions))
    return list(expansions.values()), numbers[forms.codes]


def ruled_endings(tokens: Tokens) -> Bools:
    """A sentence ends at a stop, or at the quotes and brackets after it. Trained segmenters depend on this."""
    kinds = tokens.forms.compute(_kind, np.int8)
    opening = (kinds == _CLOSER) & previous(tokens.spaced) & ~tokens.spaced
    trailing = (kinds == _CLOSER) & ~opening
    trailing[tokens.offsets[:-1]] = False
    last = np.maximum.accumulate(np.where(trailing, 0, np.arange(len(kinds))))
    stop = kinds[last]
    after = following(kinds)
    ends = (stop >= _PERIOD) & (stop < _CLOSER) & (tokens.spaced | (stop == _UNSPACED_STOP))
    ends &= ~following(trailing) & ((after < _PERIOD) | (after == _CLOSER))
    # Lower case goes on after `"Why?"`, `…` and `3.`, but informal text starts sentences with it too.
    return ends & ~((after == _LOWER) & (trailing | (stop == _ELLIPSIS) | (kinds[last - 1] == _NUMBER)))


def _kind(form: str) -> int:
    first = form[0]
    if first.isalnum():
        return _LOWER if first.islower() else _NUMBER if form.isdecimal() and len(form) < 3 else _WORD
    if not form.strip(".…"):
        return _PERIOD if form == "." else _ELLIPSIS
    if not form.strip(_STOPS + _UNSPACED_STOPS):
        return _UNSPACED_STOP if first in _UNSPACED_STOPS else _STOP
    return _WORD if form.strip(_CLOSERS) else _CLOSER
