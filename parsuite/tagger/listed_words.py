"""A user's lexicon: forms with their tags and lemmas. The forms stand only as their keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Ints
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.tables.lexicons import LexiconRow
from parsuite.corpus.text.word_keys import Rewrite, word_key
from parsuite.learn.stored import State, restore_text


class Entry(NamedTuple):
    """Without a `lemma` or `feats`, those are left to the model."""

    upos: str
    feats: str
    lemma: Rewrite | None


@dataclass(frozen=True, eq=False)
class ListedWords:
    """With `lists_emoji`, each emoji that the treebank lacks counts as listed, as a symbol."""

    entries: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    lists_emoji: bool = True

    @classmethod
    def of(cls, rows: Iterable[LexiconRow]) -> "ListedWords":
        entries: dict[str, tuple[Entry, ...]] = {}
        for _, form, lemma, upos, feats in rows:
            entry = Entry(upos, feats, None if lemma == BLANK else Rewrite.between(form, lemma))
            if entry not in (others := entries.get(word_key(form), ())):
                entries[word_key(form)] = (*others, entry)
        return cls(entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __or__(self, newer: "ListedWords") -> "ListedWords":
        return ListedWords({**self.entries, **newer.entries}, self.lists_emoji)

    def look_up(self, form: str, lower: str) -> tuple[str, tuple[Entry, ...]]:
        """Return the entries of a form as it is written, or else in lower case, and the spelling that had them."""
        spelling = form if word_key(form) in self.entries else lower
        return spelling, self.entries.get(word_key(spelling), ())

    def lemmas(
        self, listed: Sequence[tuple[str, tuple[Entry, ...]]], codes: Ints, tags: Mapping[str, Column], guessed: Column
    ) -> Column:
        """Overrule the lemma of each word that has a listed UPOS, preferring an entry with the word's features.

        `listed` has what `look_up` gave for each distinct form, and `codes` each word's number among those.
        """
        blank = Column.blank(len(codes))
        upos, feats = tags.get("upos", blank), tags.get("feats", blank)
        words, lemmas = [], []
        for word in np.flatnonzero(np.array([bool(entries) for _, entries in listed])[codes]).tolist():
            spelling, entries = listed[codes[word]]
            fitting = [
                (entry.feats != feats[word], entry.lemma)
                for entry in entries
                if entry.upos == upos[word] and entry.lemma
            ]
            if fitting:
                words.append(word)
                lemmas.append(min(fitting, key=lambda pair: pair[0])[1].apply(spelling))
        return guessed.replaced(words, lemmas) if words else guessed

    def state(self) -> State:
        """Many forms share their entries."""
        numbers: dict[tuple[Entry, ...], int] = {}
        forms = {key: numbers.setdefault(entries, len(numbers)) for key, entries in sorted(self.entries.items())}
        return {"forms": forms, "entries": list(numbers), "lists_emoji": self.lists_emoji}

    @classmethod
    def restore(cls, state: State | None) -> "ListedWords":
        if not state:  # formats 1 and 2
            return cls(lists_emoji=False)
        distinct = [
            tuple(
                Entry(restore_text(upos), restore_text(feats), lemma and Rewrite.restore(lemma))
                for upos, feats, lemma in some
            )
            for some in state["entries"]
        ]
        return cls({key: distinct[number] for key, number in state["forms"].items()}, bool(state["lists_emoji"]))
