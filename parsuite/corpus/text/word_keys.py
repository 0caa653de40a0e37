"""How a model knows words without holding them: by their hashes, and by the changes that it makes to them.

Stored models depend on every bit of `word_key`.
"""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from parsuite.base.arrays import shared_length

_LONGEST_COMPARED = 200  # characters; comparing takes quadratic time


@functools.lru_cache(maxsize=1 << 17)
def word_key(word: str) -> str:
    """Return 64 bits of hash, so that no two words of a model and a text are likely to share one."""
    return hashlib.blake2b(word.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class WordSet:
    """It can tell whether it has a word, but cannot list them."""

    keys: frozenset[str] = frozenset()

    @classmethod
    def of(cls, words: Iterable[str]) -> "WordSet":
        return cls(frozenset(map(word_key, words)))

    def __contains__(self, word: str) -> bool:
        return word_key(word) in self.keys

    def __or__(self, other: "WordSet") -> "WordSet":
        return WordSet(self.keys | other.keys)

    def __sub__(self, other: "WordSet") -> "WordSet":
        return WordSet(self.keys - other.keys)


class Rewrite(NamedTuple):
    """Turns one word into another, and holds only the letters that the first lacks.

    Each of the `changes` is a start, an end and a replacement. Places count from the word's end, so that words which
    inflect alike share a rewrite. With `capitals`, the word is put in lower case first, and those places get capitals.
    """

    changes: tuple[tuple[int, int, str], ...] = ()
    capitals: tuple[int, ...] | None = None

    @classmethod
    def between(cls, word: str, result: str) -> "Rewrite":
        if word == result:
            return cls()
        if word != word.lower() or result != result.lower():
            capitals = tuple(at for at, letter in enumerate(result) if letter != letter.lower())
            recased = cls(_changes(word.lower(), result.lower()), capitals)
            if recased.apply(word) == result:  # not so where a capital's lower case is longer
                return recased
        return cls(_changes(word, result))

    def apply(self, word: str) -> str:
        changes, capitals = self
        word = word if capitals is None else word.lower()
        length = len(word)
        for start, end, text in reversed(changes):
            word = word[: length - start] + text + word[length - end :]
        for at in capitals or ():
            word = word[:at] + word[at : at + 1].upper() + word[at + 1 :]
        return word

    @classmethod
    def restore(cls, stored: Any) -> "Rewrite":
        changes, capitals = stored
        if not all(isinstance(text, str) and set(text).isdisjoint("\t\n\r") for _, _, text in changes):
            raise ValueError("a change to a word has the wrong type, or holds a tab or a line break")
        checked = tuple((int(start), int(end), text.encode().decode()) for start, end, text in changes)
        return cls(checked, None if capitals is None else tuple(map(int, capitals)))


def _changes(word: str, result: str) -> tuple[tuple[int, int, str], ...]:
    shared = shared_length(word, result)
    old, new = word[shared:], result[shared:]
    if not old or not new or len(old) > _LONGEST_COMPARED:
        return ((len(old), 0, new),) if old or new else ()
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return tuple((len(old) - start, len(old) - end, new[a:b]) for step, start, end, a, b in steps if step != "equal")
