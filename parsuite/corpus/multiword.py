"""Tokens that stand for several words, such as `don't` and `zum`: learning them, and expanding them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from parsuite.arrays import shared_length

_LONGEST_AFFIX = 8
_LEAST_PRECISION = 0.6


class Expansion(NamedTuple):
    """Without `ranged` the words are tokens of their own, as in treebanks that write `do` and `n't` apart."""

    words: tuple[str, ...]
    ranged: bool = True

    def mirrored(self) -> "Expansion":
        return Expansion(tuple(word[::-1] for word in reversed(self.words)), self.ranged)


@dataclass(frozen=True)
class Expander:
    """All keys are folded. A token in `tokens` is expanded as listed there; one word means that it stays whole.

    Other tokens go by their longest known ending, which is replaced by its expansion, or else by their
    beginning. `beginnings` are stored mirrored, and so are matched as the endings of the mirrored token.
    """

    tokens: Mapping[str, Expansion] = field(default_factory=dict)
    endings: Mapping[str, Expansion] = field(default_factory=dict)
    beginnings: Mapping[str, Expansion] = field(default_factory=dict)

    @classmethod
    def of(cls, uses: Mapping[tuple[str, Expansion], int]) -> "Expander":
        """Learn from how often each token had each expansion."""
        readings: defaultdict[str, Counter[Expansion]] = defaultdict(Counter)
        for (token, (words, ranged)), count in uses.items():
            readings[fold(token)][Expansion(tuple(map(fold, words)), ranged)] += count
        usual = {token: each.most_common(1)[0][0] for token, each in readings.items()}
        mirrored = {token[::-1]: expansion.mirrored() for token, expansion in usual.items()}
        rules = cls({}, _ending_rules(usual), _ending_rules(mirrored))
        listed = {}
        for token, each in readings.items():
            if expansions := [expansion for expansion, _ in each.most_common() if len(expansion.words) > 1]:
                listed[token] = expansions[0]
            elif rules.expand(token):
                listed[token] = Expansion((token,))
        return cls(listed, rules.endings, rules.beginnings)

    def merged(self, newer: "Expander") -> "Expander":
        return Expander(
            {**self.tokens, **newer.tokens}, {**newer.endings, **self.endings}, {**newer.beginnings, **self.beginnings}
        )

    def expansions(self, tokens: Iterable[str]) -> dict[int, Expansion]:
        """Return the expansion of each token that has one, by its index."""
        tokens, listed, (endings, beginnings) = list(tokens), self.tokens, self._affixes
        if not (listed or endings or beginnings):
            return {}
        keys = enumerate(fold("\n".join(tokens)).split("\n"))
        likely = [at for at, key in keys if key in listed or key.endswith(endings) or key.startswith(beginnings)]
        return {at: expansion for at in likely if (expansion := self.expand(tokens[at]))}

    def expand(self, token: str) -> Expansion | None:
        key = fold(token)
        found = self.tokens.get(key) or _by_ending(key, self.endings)
        if not found and (mirrored := _by_ending(key[::-1], self.beginnings)):
            found = mirrored.mirrored()
        if not found or len(found.words) < 2 or not all(word and word == word.strip() for word in found.words):
            return None
        if "".join(found.words) == key and len(key) == len(token):
            letters = iter(token)
            return found._replace(words=tuple("".join(next(letters) for _ in word) for word in found.words))
        if not found.ranged:
            return None
        first, *rest = (word.upper() if token.isupper() and len(token) > 1 else word for word in found.words)
        return Expansion((first[0].upper() + first[1:] if token[0].isupper() else first, *rest))

    @cached_property
    def _affixes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The shortest ones, as a quick test of whether any rule applies."""
        endings, mirrored = (
            [key for key in rules if not any(key[at:] in rules for at in range(1, len(key)))]
            for rules in (self.endings, self.beginnings)
        )
        return tuple(endings), tuple(key[::-1] for key in mirrored)


def fold(token: str) -> str:
    return token.lower().replace("’", "'")


def _by_ending(token: str, rules: Mapping[str, Expansion]) -> Expansion | None:
    for start in range(max(1, len(token) - _LONGEST_AFFIX), len(token)):
        if rule := rules.get(token[start:]):
            return rule._replace(words=(token[:start] + rule.words[0], *rule.words[1:]))
    return None


def _ending_rules(usual: Mapping[str, Expansion]) -> dict[str, Expansion]:
    """Keep an ending if most kinds of token that have it are expanded in one way, and at least two are."""
    votes: Counter[tuple[str, Expansion]] = Counter()
    for token, (words, ranged) in usual.items():
        stem = shared_length(token, words[0]) if len(words) > 1 else 0
        for start in range(max(1, stem - 3, len(token) - _LONGEST_AFFIX), min(stem + 1, len(token))):
            votes[token[start:], Expansion((words[0][start:], *words[1:]), ranged)] += 1
    uses = Counter(token[-size:] for token in usual for size in range(1, min(_LONGEST_AFFIX + 1, len(token))))
    return {
        ending: rule
        for (ending, rule), count in votes.items()
        if count >= 2 and count >= _LEAST_PRECISION * (uses[ending] + 1)
    }
