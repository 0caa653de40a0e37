"""Words that are written onto another, as Hebrew prefixes and Romance clitics are: learning them, and finding them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, product
from typing import NamedTuple

from parsuite.corpus.text.multiword import Expansion, fold

_LONGEST_AFFIX, _LONGEST_CLITIC = 8, 4
_LONGEST_TOKEN = 60
_LEAST_SHARE = 0.02
_COMMON_USES = 5  # an affix of one token alone must be of common words, or a model could hold a name in clear
_ACUTE = "\u0301"


class Affix(NamedTuple):
    """What some letters at one end of a token stand for: these `words`, and the letters `joint` of the host.

    `share` is that of the tokens with such letters that are split so. One that training never had is scored
    `like` another word.
    """

    words: tuple[str, ...] = ()
    joint: str = ""
    ranged: bool = True
    share: float = 1.0
    like: str = ""


class Reading(NamedTuple):
    """One way to split a folded token. `front` and `back` name its affixes."""

    expansion: Expansion
    host: str
    front: str
    back: str
    share: float


@dataclass(frozen=True)
class Affixes:
    """The keys are the letters as written. With `drops_accents`, a host loses its acute accent with its clitics."""

    fronts: Mapping[str, Sequence[Affix]] = field(default_factory=dict)
    backs: Mapping[str, Sequence[Affix]] = field(default_factory=dict)
    drops_accents: bool = False

    @classmethod
    def of(cls, uses: Mapping[tuple[str, Expansion], int]) -> "Affixes":
        """Learn from how often each token had each expansion."""
        words: Counter[str] = Counter()
        splits = set()
        for (token, expansion), count in uses.items():
            folded = tuple(map(fold, expansion.words))
            words.update(dict.fromkeys(folded, count))
            if len(folded) > 1 and len(token) <= _LONGEST_TOKEN:
                splits.add((fold(token), Expansion(folded, expansion.ranged)))
        fronts: Counter[tuple[str, Affix]] = Counter()
        backs: Counter[tuple[str, Affix]] = Counter()
        dropped = 0
        for token, expansion in sorted(splits):
            front, back, host = _taken_apart(token, expansion)
            fronts[front] += 1
            backs[back] += 1
            if back[0] and token != _without_acute(token):
                dropped += 1 if host == _without_acute(host) else -1
        tokens = {fold(token) for token, _ in uses}
        sizes = range(1, _LONGEST_AFFIX + 1)
        beginnings = Counter(token[:size] for token in tokens for size in sizes if size < len(token))
        endings = Counter(token[-size:] for token in tokens for size in sizes if size < len(token))
        return cls(_usual(fronts, beginnings, words), _usual(backs, endings, words), dropped > 0)

    def with_paradigms(self, paradigms: Iterable[Collection[str]]) -> "Affixes":
        """Where several forms of a pronoun are clitics, so are its other short forms: `las` beside `lo` and `le`."""
        backs = dict(self.backs)
        for forms in paradigms:
            clitics = [affix for form in sorted(forms) for affix in backs.get(form, ()) if affix.words == (form,)]
            if len(clitics) > 1:
                usual = max(clitics, key=lambda affix: affix.share)
                longest = max(len(affix.words[0]) for affix in clitics)
                for form in sorted(forms):
                    if 1 < len(form) <= longest and form == _without_acute(form):  # clitics are unstressed
                        backs.setdefault(form, [usual._replace(words=(form,), like=usual.words[0])])
        return replace(self, backs=backs)

    def merged(self, newer: "Affixes") -> "Affixes":
        return Affixes(
            {**newer.fronts, **self.fronts}, {**newer.backs, **self.backs}, self.drops_accents or newer.drops_accents
        )

    def readings(self, token: str) -> Iterator[Reading]:
        """Yield each way to take an affix off one end of a folded token, or off both."""
        if token[0] not in self._tips[0] and token[-1] not in self._tips[1]:
            return
        sizes = range(1, min(_LONGEST_AFFIX + 1, len(token)))
        fronts = [(size, affix) for size in sizes for affix in self.fronts.get(token[:size], ())]
        backs = [(size, affix) for size in sizes for affix in self.backs.get(token[-size:], ())]
        for (start, front), (size, back) in product([(0, Affix()), *fronts], [(0, Affix()), *backs]):
            if 0 < start + size < len(token):
                core = token[start : len(token) - size]
                host = front.joint + (_without_acute(core) if size and self.drops_accents else core) + back.joint
                expansion = Expansion((*front.words, host, *back.words), front.ranged and back.ranged)
                names = (
                    " ".join((*front.words, front.joint)),
                    " ".join((back.joint, *([back.like] if back.like else back.words))),
                )
                yield Reading(expansion, host, *names, front.share * back.share)

    @cached_property
    def _tips(self) -> tuple[set[str], set[str]]:
        return {letters[0] for letters in self.fronts}, {letters[-1] for letters in self.backs}


def word_ends(token: str, words: Sequence[str]) -> list[int]:
    """Return the characters of a token after which a word ends, but for the last. Contractions get rough places."""
    host = _host_among(words)
    befores = accumulate(map(len, words[:host]))
    afters = (len(token) - size for size in accumulate(map(len, words[:host:-1])))
    return sorted({max(0, min(end, len(token) - 1) - 1) for end in (*befores, *afters)})


def _host_among(words: Sequence[str]) -> int:
    return max(range(len(words)), key=lambda at: len(words[at]) * words[at][:1].isalnum())


def _taken_apart(token: str, expansion: Expansion) -> tuple[tuple[str, Affix], tuple[str, Affix], str]:
    """Return the letters at each end with what they stand for, and the host."""
    words, ranged = expansion
    at = _host_among(words)
    host = words[at]
    if "".join(words) == token:
        start, joint, size = len("".join(words[:at])), 0, len(host)
    else:
        matcher = SequenceMatcher(None, _without_acute(token), _without_acute(host), autojunk=False)
        start, joint, size = matcher.find_longest_match()
    front = token[:start], Affix(words[:at], host[:joint], ranged)
    back = token[start + size :], Affix(words[at + 1 :], host[joint + size :], ranged)
    return front, back, host


def _usual(splits: Counter[tuple[str, Affix]], tokens: Counter[str], words: Counter[str]) -> dict[str, list[Affix]]:
    """Keep the affixes that are worth trying. `tokens` counts the different tokens that have some letters."""
    usual = defaultdict(list)
    for (letters, affix), count in splits.items():
        is_general = count > 1 or (
            1 < len(letters) <= _LONGEST_CLITIC and all(words[word] >= _COMMON_USES for word in affix.words)
        )
        share = count / (1 + tokens[letters])
        if tokens[letters] and affix.words and is_general and share >= _LEAST_SHARE:
            usual[letters].append(affix._replace(share=round(min(share, 1.0), 3)))
    return dict(usual)


def _without_acute(text: str) -> str:
    if text.isascii():
        return text
    plain = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace(_ACUTE, ""))
    return plain if len(plain) == len(text) else text
