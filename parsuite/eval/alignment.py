"""Pairing the words of two files of the same text, by the rules of the CoNLL 2018 shared task."""

import re
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Longs, offsets_of
from parsuite.base.messages import excerpt
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError

UNALIGNED = -3  # distinct from the root and the missing head of Sentences.head_indices

_SPACES = re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")  # Unicode's category Zs


class Surface(NamedTuple):
    """A corpus as a run of characters without spaces, cut into tokens. A multiword token is one token."""

    tokens: Column
    bounds: Longs  # [token]: its first character, and then the end of the last
    token_of: Longs  # [word]
    in_multiword: Bools  # [word]

    @classmethod
    def of(cls, sentences: Sentences) -> "Surface":
        starts_token = np.ones(sentences.word_count, np.bool_)
        in_multiword = np.zeros(sentences.word_count, np.bool_)
        firsts, forms = [], []
        for offset, frame in zip(sentences.offsets.tolist(), sentences.frames, strict=False):
            for start, end, form in frame.multiword_tokens() if frame.inserts else ():
                starts_token[offset + start + 1 : offset + end] = False
                in_multiword[offset + start : offset + end] = True
                firsts.append(offset + start)
                forms.append(form)
        source = np.arange(sentences.word_count)
        source[firsts] = sentences.word_count + np.arange(len(firsts))
        tokens = Column.join([sentences["form"], Column.of(forms)]).take(source[starts_token]).map(_without_spaces)
        return cls(tokens, offsets_of(tokens.compute(len, np.int64)), np.cumsum(starts_token) - 1, in_multiword)

    @property
    def text(self) -> str:
        return "".join(self.tokens.tolist())

    def sentence_bounds(self, sentences: Sentences) -> Longs:
        return np.append(self.bounds[self.token_of[sentences.offsets[:-1]]], self.bounds[-1])


class Alignment(NamedTuple):
    """`surfaces` is None when the words agree but one file lacks the other's multiword tokens."""

    system_of: Longs  # [gold word]: its system word, or UNALIGNED
    gold_of: Longs  # [system word]
    homes: Longs  # [system word]: the gold sentence in which it starts
    surfaces: tuple[Surface, Surface] | None


def align(gold: Sentences, system: Sentences) -> Alignment:
    expected, found = Surface.of(gold), Surface.of(system)
    same_text = _equal(expected.tokens, found.tokens) or expected.text == found.text
    if _equal(gold["form"], system["form"]):
        words = np.arange(gold.word_count)
        return Alignment(words, words, gold.sentence_of_words(), (expected, found) if same_text else None)
    if not same_text:
        raise _difference(gold, expected, system, found)
    system_of, gold_of = np.full(gold.word_count, UNALIGNED), np.full(system.word_count, UNALIGNED)
    pairs = np.array(_pair_words(_Cursor(gold, expected), _Cursor(system, found)), np.int64).reshape(-1, 2)
    system_of[pairs[:, 0]], gold_of[pairs[:, 1]] = pairs[:, 1], pairs[:, 0]
    homes = np.searchsorted(expected.sentence_bounds(gold), found.bounds[found.token_of], side="right") - 1
    return Alignment(system_of, gold_of, homes, (expected, found))


def _without_spaces(form: str) -> str:
    return _SPACES.sub("", form)


def _equal(first: Column, second: Column) -> bool:
    return np.array_equal(first.codes, second.codes_in(first.values))


class _Cursor:
    """Walks through the words of one file. A word has the span of its token."""

    def __init__(self, sentences: Sentences, surface: Surface) -> None:
        self.at, self.count = 0, sentences.word_count
        self.starts: list[int] = surface.bounds[surface.token_of].tolist()
        self.ends: list[int] = surface.bounds[surface.token_of + 1].tolist()
        self.multi: list[bool] = surface.in_multiword.tolist()
        self._forms = sentences["form"]

    def is_within(self, end: int) -> bool:
        """A plain word must end by `end`; a multiword token need only start before it."""
        at = self.at
        return at < self.count and (self.starts[at] < end if self.multi[at] else self.ends[at] <= end)

    def forms_since(self, first: int) -> list[str]:
        forms = ((self._forms[word], self.multi[word]) for word in range(first, self.at))
        return [(form if multi else _without_spaces(form)).lower() for form, multi in forms]


def _pair_words(gold: _Cursor, system: _Cursor) -> list[tuple[int, int]]:
    """Plain words pair when their spans agree. Around multiword tokens, words pair by form."""
    pairs = []
    while gold.at < gold.count and system.at < system.count:
        if gold.multi[gold.at] or system.multi[system.at]:
            pairs += _pair_stretch(gold, system)
        elif gold.starts[gold.at] == system.starts[system.at] and gold.ends[gold.at] == system.ends[system.at]:
            pairs.append((gold.at, system.at))
            gold.at += 1
            system.at += 1
        else:
            _behind(gold, system).at += 1
    return pairs


def _behind(gold: _Cursor, system: _Cursor) -> _Cursor:
    if gold.at == gold.count or system.at == system.count:
        return system if gold.at == gold.count else gold
    return gold if gold.starts[gold.at] <= system.starts[system.at] else system


def _pair_stretch(gold: _Cursor, system: _Cursor) -> list[tuple[int, int]]:
    """Pass over the shortest stretch that cuts no multiword token in either file."""
    opener, other = (gold, system) if gold.multi[gold.at] else (system, gold)
    end = opener.ends[opener.at]
    if not other.multi[other.at] and other.starts[other.at] < opener.starts[opener.at]:
        other.at += 1
    first_gold, first_system = gold.at, system.at
    while gold.is_within(end) or system.is_within(end):
        cursor = _behind(gold, system)
        if cursor.multi[cursor.at]:
            end = max(end, cursor.ends[cursor.at])
        cursor.at += 1
    common = _common_subsequence(gold.forms_since(first_gold), system.forms_since(first_system))
    return [(first_gold + left, first_system + right) for left, right in common]


def _common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    """Return the index pairs of a longest common subsequence. Ties pass over the left word."""
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            matched = longest[i + 1][j + 1] + 1 if left[i] == right[j] else 0
            longest[i][j] = max(matched, longest[i + 1][j], longest[i][j + 1])
    pairs, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs


def _difference(gold: Sentences, expected: Surface, system: Sentences, found: Surface) -> InputError:
    character = next((at for at, (one, other) in enumerate(zip_longest(expected.text, found.text)) if one != other), 0)

    def describe(sentences: Sentences, surface: Surface) -> str:
        token = int(np.searchsorted(surface.bounds, character, side="right")) - 1
        before = excerpt(" ".join(surface.tokens.take(slice(max(0, token - 4), token)).tolist()))
        if token == len(surface.tokens):
            return f"{sentences.place(sentences.word_count - 1)}: ends after {before}"
        place = sentences.place(int(np.searchsorted(surface.token_of, token)))
        return f"{place}: {excerpt(surface.tokens[token])}" + (f" after {before}" if token else "")

    return InputError(
        f"The gold and system files hold different text. The first difference:\n  {describe(gold, expected)}\n"
        f"  {describe(system, found)}\nParse the gold file itself, and give the gold file first."
    )
