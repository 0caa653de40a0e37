"""How a model of format 1 or 2 guesses a lemma: by the edit that goes with the word's longest known ending."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from parsuite.corpus.text.word_keys import WordSet, word_key

_LONGEST_ENDING = 6
_EDITS_PER_ENDING = 3


class Edit(NamedTuple):
    """Turns `gegangen` into `gehen` by replacing its start and its end, which it knows by their lengths and key."""

    start_length: int
    end_length: int
    old_key: str
    new_start: str
    new_end: str

    @classmethod
    def of(cls, old_start: str, new_start: str, old_end: str, new_end: str) -> "Edit":
        return cls(len(old_start), len(old_end), word_key(old_start + old_end), new_start, new_end)

    def apply(self, form: str) -> str | None:
        start = self.start_length
        end = len(form) - self.end_length
        if end > start and word_key(form[:start] + form[end:]) == self.old_key:
            return self.new_start + form[start:end] + self.new_end
        return None


def by_ending(form: str, tables: Sequence[Mapping[str, Sequence[Edit]]], known: WordSet) -> str:
    """Take the edit of the longest ending, unless one close behind it gives a known lemma."""
    candidates: list[str] = []
    for edits in tables:
        for start in range(max(0, len(form) - _LONGEST_ENDING), len(form) + 1):
            for edit in edits.get(word_key(form[start:]), ()):
                if (lemma := edit.apply(form)) and lemma not in candidates and lemma == lemma.strip():
                    if lemma in known:
                        return lemma
                    candidates.append(lemma)
            if len(candidates) >= _EDITS_PER_ENDING:
                break
        if candidates:
            return candidates[0]
    return form
