"""Tokens that stand for several words, such as `don't` and `zum`: learning them, and expanding them."""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from parsuite.base.arrays import shared_length
from parsuite.corpus.text.word_keys import Rewrite, WordSet, word_key

_LONGEST_AFFIX = 8
_BETWEEN_WORDS = "\x1f"
_LEAST_PRECISION = 0.6
_FEWEST_USES, _LEAST_SHARE = 3, 0.05


class Expansion(NamedTuple):
    """Without `ranged` the words are tokens of their own, as in treebanks that write `do` and `n't` apart."""

    words: tuple[str, ...]
    ranged: bool = True

    def mirrored(self) -> "Expansion":
        return Expansion(tuple(word[::-1] for word in reversed(self.words)), self.ranged)


class Split(NamedTuple):
    """An expansion as the change that makes it from its token."""

    rewrite: Rewrite
    ranged: bool

    @classmethod
    def between(cls, token: str, expansion: Expansion) -> "Split":
        return cls(Rewrite.between(token, _BETWEEN_WORDS.join(expansion.words)), expansion.ranged)

    def apply(self, token: str) -> Expansion:
        return Expansion(tuple(self.rewrite.apply(token).split(_BETWEEN_WORDS)), self.ranged)


@dataclass(frozen=True)
class Expander:
    """Keys are of folded text. A token in `tokens` is expanded as listed; one word means that it stays whole.

    Other tokens go by their longest known ending, which is replaced by its expansion, or else by their
    beginning. `beginnings` are stored mirrored, and so are matched as the endings of the mirrored token.
    The `tips` are the last two letters of each rule, which show quickly that most tokens fit none.
    """

    tokens: Mapping[str, Split] = field(default_factory=dict)
    endings: Mapping[str, Split] = field(default_factory=dict)
    beginnings: Mapping[str, Split] = field(default_factory=dict)
    tips: WordSet = field(default_factory=WordSet)

    @classmethod
    def listing(
        cls, tokens: Mapping[str, Expansion], endings: Mapping[str, Expansion], beginnings: Mapping[str, Expansion]
    ) -> "Expander":
        """Build one from tables that have their text in clear."""
        keyed = (
            {word_key(text): Split.between(text, expansion) for text, expansion in table.items()}
            for table in (tokens, endings, beginnings)
        )
        return cls(next(keyed), next(keyed), next(keyed), WordSet.of(affix[-2:] for affix in (*endings, *beginnings)))

    @classmethod
    def of(cls, uses: Mapping[tuple[str, Expansion], int], *, generalises: bool = True) -> "Expander":
        """Learn from how often each token had each expansion. Unless it `generalises`, it only lists tokens."""
        readings: defaultdict[str, Counter[Expansion]] = defaultdict(Counter)
        for (token, (words, ranged)), count in uses.items():
            readings[fold(token)][Expansion(tuple(map(fold, words)), ranged)] += count
        usual = {token: reading.most_common(1)[0][0] for token, reading in readings.items() if generalises}
        mirrored = {token[::-1]: expansion.mirrored() for token, expansion in usual.items()}
        endings = _ending_rules(usual)
        beginnings = _ending_rules(mirrored)
        rules = cls.listing({}, endings, beginnings)
        listed = {}
        for token, counts in readings.items():
            total = counts.total()
            if expansions := [reading for reading, uses in counts.most_common() if _is_a_reading(reading, uses, total)]:
                listed[token] = expansions[0]
            elif rules.expand(token):
                listed[token] = Expansion((token,))
        return cls.listing(listed, endings, beginnings)

    def merged(self, newer: "Expander") -> "Expander":
        return Expander(
            {**self.tokens, **newer.tokens},
            {**newer.endings, **self.endings},
            {**newer.beginnings, **self.beginnings},
            self.tips | newer.tips,
        )

    def expansions(self, tokens: Iterable[str]) -> dict[int, Expansion]:
        """Return the expansion of each token that has one, by its index."""
        if not (self.tokens or self.tips.keys):
            return {}
        tokens = list(tokens)
        folded = fold("\n".join(tokens)).split("\n")
        ends = {text[-2:] for text in folded} | {text[1::-1] for text in folded}
        tips = {end for end in ends if end in self.tips or end[-1:] in self.tips}
        likely = [
            at
            for at, text in enumerate(folded)
            if text[-2:] in tips or text[1::-1] in tips or word_key(text) in self.tokens
        ]
        return {at: expansion for at in likely if (expansion := self.expand(tokens[at]))}

    def expand(self, token: str) -> Expansion | None:
        key = fold(token)
        listed = self.tokens.get(word_key(key))
        reading = listed.apply(key) if listed else _by_ending(key, self.endings)
        if not reading and (mirrored := _by_ending(key[::-1], self.beginnings)):
            reading = mirrored.mirrored()
        return spelt_like(token, reading) if reading else None


def spelt_like(token: str, folded: Expansion) -> Expansion | None:
    """Give the words of a folded token the token's own spelling. Return None unless they can stand for it."""
    if len(folded.words) < 2 or not all(word and word == word.strip() for word in folded.words):
        return None
    if "".join(folded.words) == fold(token) and all(words := cut_like(token, folded.words)):
        return folded._replace(words=words)
    if not folded.ranged:
        return None
    first, *rest = (word.upper() if token.isupper() and len(token) > 1 else word for word in folded.words)
    first = first[0].upper() + first[1:] if token[0].isupper() else first
    return Expansion(tuple(unicodedata.normalize("NFC", word) for word in (first, *rest)))


def fold(token: str) -> str:
    return token.lower().replace("’", "'")


def cut_like(token: str, words: Sequence[str]) -> tuple[str, ...]:
    """Cut a token as its folded form was cut. One letter may fold into two, as `İ` does."""
    is_longer = sum(map(len, words)) > len(token)
    places = list(accumulate((len(letter.lower()) if is_longer else 1 for letter in token), initial=0))
    cuts = (bisect_left(places, end) for end in accumulate(map(len, words), initial=0))
    return tuple(token[start:end] for start, end in pairwise(cuts))


def _by_ending(token: str, rules: Mapping[str, Split]) -> Expansion | None:
    for start in range(max(1, len(token) - _LONGEST_AFFIX), len(token)):
        if rule := rules.get(word_key(token[start:])):
            (first, *rest), ranged = rule.apply(token[start:])
            return Expansion((token[:start] + first, *rest), ranged)
    return None


def _is_a_reading(expansion: Expansion, uses: int, of_token: int) -> bool:
    """A rare expansion of a common word, such as `cat` and `s`, is a slip of the pen."""
    is_common = 2 * uses >= of_token or uses >= max(_FEWEST_USES, _LEAST_SHARE * of_token)
    return len(expansion.words) > 1 and is_common


def _ending_rules(usual: Mapping[str, Expansion]) -> dict[str, Expansion]:
    """Keep an ending if most kinds of token that have it are expanded in one way.

    It takes two such tokens, or one where a hyphen or an apostrophe starts the ending.
    """
    votes: Counter[tuple[str, Expansion]] = Counter()
    for token, (words, ranged) in usual.items():
        stem = shared_length(token, words[0]) if len(words) > 1 else 0
        for start in range(max(1, stem - 3, len(token) - _LONGEST_AFFIX), min(stem + 1, len(token))):
            votes[token[start:], Expansion((words[0][start:], *words[1:]), ranged)] += 1
    uses = Counter(token[-size:] for token in usual for size in range(1, min(_LONGEST_AFFIX + 1, len(token))))
    return {
        ending: rule
        for (ending, rule), count in votes.items()
        if count >= _LEAST_PRECISION * (uses[ending] + (ending[0] not in "-'" or len(ending) == 1))
    }
