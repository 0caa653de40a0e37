"""The lemmatiser: a lexicon for known words, and edits chosen by a word's ending for the others.

Every table backs off from a word's whole tag to its first tag column, and holds only what backing off would
get wrong. Letter case is chosen apart from the letters. Forms, endings and lemmas stand only as their keys.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from parsuite.base.arrays import Array, shared_length
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.text.word_keys import Rewrite, WordSet, word_key
from parsuite.learn.stored import State, restore_strings, restore_text

Value = TypeVar("Value")
ByTag = Mapping[str, Mapping[str, Value]]

_TYPO = "Typo=Yes"
_LONGEST_ENDING = 6
_EDITS_PER_ENDING = 3
_UNCHANGED = Rewrite()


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

    @classmethod
    def between(cls, form: str, lemma: str) -> "Edit":
        if form.startswith(lemma):
            return cls.of("", "", form[len(lemma) :], "")
        at, there, size = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
        return cls.of(form[:at], lemma[:there], form[at + size :], lemma[there + size :])

    def apply(self, form: str) -> str | None:
        start = self.start_length
        end = len(form) - self.end_length
        if end > start and word_key(form[:start] + form[end:]) == self.old_key:
            return self.new_start + form[start:end] + self.new_end
        return None


class _Use(NamedTuple):
    form: str
    whole: str
    coarse: str
    lemma: str
    times: int


class _Kind(NamedTuple):
    """The distinct forms that have one whole tag."""

    whole: str
    coarse: str
    forms: list[str]


@dataclass(frozen=True, eq=False)
class Lemmatiser:
    """Each table goes by a tag, and then by a form, an ending or a kind of casing. `lemmas` are in lower case."""

    lexicon: ByTag[Rewrite]
    edits: ByTag[Sequence[Edit]]
    casings: ByTag[str]
    lemmas: Mapping[str, WordSet]

    @classmethod
    def of(
        cls, lexicon: ByTag[str], edits: ByTag[Sequence[Edit]], casings: ByTag[str], lemmas: Mapping[str, Iterable[str]]
    ) -> "Lemmatiser":
        """Build one from tables that have their words in clear."""
        return cls(
            {
                tag: {word_key(form): Rewrite.between(form, lemma) for form, lemma in entries.items()}
                for tag, entries in lexicon.items()
            },
            {tag: {word_key(ending): some for ending, some in endings.items()} for tag, endings in edits.items()},
            casings,
            {tag: WordSet.of(some) for tag, some in lemmas.items()},
        )

    def lemmatise(self, forms: Column, tags: Mapping[str, Column]) -> Column:
        kinds, numbers = _distinct(forms, tags)
        return Column.of([lemma for kind in kinds for lemma in self._lemmas(kind)]).take(numbers)

    def _lemmas(self, kind: _Kind) -> list[str]:
        own = self.lexicon.get(kind.whole, {})
        usual = self.lexicon.get(kind.coarse, {})
        edits = [self.edits.get(tag, {}) for tag in dict.fromkeys((kind.whole, kind.coarse))]
        casings = self.casings.get(kind.coarse, {})
        known = self.lemmas.get(kind.coarse, WordSet())

        def listed(form: str) -> str | None:
            rewrite = own.get(key := word_key(form)) or usual.get(key)
            return rewrite and (form if rewrite == _UNCHANGED else rewrite.apply(form))

        def unseen(form: str) -> str:
            lower = form.lower()
            lemma = listed(lower) or _guess(lower, edits, known)
            if lower != form:
                lemma = _recased(lemma, form, casings.get(_casing(form), "kept"))
            return lemma if lemma.isascii() else unicodedata.normalize("NFC", lemma)

        return [listed(form) or unseen(form) for form in kind.forms]

    def extended(self, forms: Column, tags: Mapping[str, Column], lemmas: Column) -> "Lemmatiser":
        """Add some words. A new lemma overrules an old one only under its whole tag, and the old rules stay."""
        newer = train_lemmatiser(forms, tags, lemmas)
        lexicon = _merged(newer.lexicon, self.lexicon)
        for whole, coarse, some in _distinct(forms, tags)[0]:
            for key in map(word_key, some):
                if usual := newer.lexicon.get(coarse, {}).get(key):
                    lexicon.setdefault(whole, {})[key] = newer.lexicon.get(whole, {}).get(key, usual)
        known = {**self.lemmas, **{tag: some | self.lemmas.get(tag, WordSet()) for tag, some in newer.lemmas.items()}}
        return Lemmatiser(lexicon, _merged(newer.edits, self.edits), _merged(newer.casings, self.casings), known)

    def state(self) -> State:
        rewrites, lexicon = _numbered(self.lexicon, lambda rewrite: rewrite)
        edits, endings = _numbered(self.edits, tuple)
        return {
            "rewrites": rewrites,
            "lexicon": lexicon,
            "edits": edits,
            "endings": endings,
            "casings": self.casings,
            "lemmas": {tag: sorted(some.keys) for tag, some in self.lemmas.items()},
        }

    @classmethod
    def restore(cls, state: State) -> "Lemmatiser":
        casings = _restored(state["casings"], restore_strings)
        lemmas = {tag: restore_strings(some) for tag, some in state["lemmas"].items()}
        if "rewrites" not in state:  # formats 1 and 2 have the words in clear
            edits = [[Edit.of(*map(restore_text, edit)) for edit in some] for some in state["edits"]]
            return cls.of(
                _restored(state["lexicon"], restore_strings), _picked(state["endings"], edits), casings, lemmas
            )
        edits = [
            [Edit(int(edit[0]), int(edit[1]), *map(restore_text, edit[2:])) for edit in some] for some in state["edits"]
        ]
        return cls(
            _picked(state["lexicon"], list(map(Rewrite.restore, state["rewrites"]))),
            _picked(state["endings"], edits),
            casings,
            {tag: WordSet(frozenset(keys)) for tag, keys in lemmas.items()},
        )


def _numbered(table: ByTag[Value], stored: Callable[[Value], Any]) -> tuple[list[Any], ByTag[int]]:
    """Return the distinct values, as many keys share one, and the table with their numbers."""
    numbers: dict[Any, int] = {}
    numbered = {
        tag: {key: numbers.setdefault(stored(table[tag][key]), len(numbers)) for key in sorted(table[tag])}
        for tag in sorted(table)
    }
    return list(numbers), numbered


def _picked(numbered: dict[str, Any], values: Sequence[Value]) -> ByTag[Value]:
    return _restored(numbered, lambda numbers: map(values.__getitem__, numbers))


def _guess(form: str, tables: Sequence[Mapping[str, Sequence[Edit]]], known: WordSet) -> str:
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


def _restored(table: dict[str, Any], restore: Callable[[list[Any]], Iterable[Value]]) -> ByTag[Value]:
    return {tag: dict(zip(some, restore(list(some.values())), strict=True)) for tag, some in table.items()}


def _merged(weaker: ByTag[Value], stronger: ByTag[Value]) -> dict[str, dict[str, Value]]:
    return {tag: {**weaker.get(tag, {}), **stronger.get(tag, {})} for tag in {**weaker, **stronger}}


def train_lemmatiser(forms: Column, tags: Mapping[str, Column], lemmas: Column) -> Lemmatiser:
    kinds, numbers = _distinct(forms, tags)
    words = [(form, whole, coarse) for whole, coarse, some in kinds for form in some]
    uses = Counter(zip(numbers.tolist(), lemmas.tolist(), strict=True))
    seen = [_Use._make((*words[number], lemma, count)) for (number, lemma), count in uses.items() if lemma != BLANK]
    tagged = seen
    seen = [use for use in seen if _TYPO not in use.whole]
    lexicon = _commonest((use.coarse, use.form, use.lemma, use.times) for use in seen)
    by_whole = _commonest((use.whole, use.form, use.lemma, use.times) for use in tagged)
    for form, whole, coarse, _, _ in tagged:
        if by_whole[whole][form] != lexicon.get(coarse, {}).get(form):
            lexicon.setdefault(whole, {})[form] = by_whole[whole][form]
    for forms_of_tag in map(lexicon.__getitem__, {use.coarse for use in seen}):  # so that `mexico` finds `Mexico`
        forms_of_tag |= {
            form.lower(): lemma for form, lemma in forms_of_tag.items() if lemma != lemma.lower()
        } | forms_of_tag
    # Unknown words resemble rare ones, so from here on each kind of word counts once.
    casings = _commonest(
        (coarse, _casing(form), "lower" if lemma == lemma.lower() else "kept" if form[:2] == lemma[:2] else "title", 1)
        for form, _, coarse, lemma, _ in seen
        if form != form.lower()
    )
    known = _ranked((use.coarse, use.lemma.lower(), True, 1) for use in seen)
    lowered = dict.fromkeys((form.lower(), whole, coarse, lemma.lower()) for form, whole, coarse, lemma, _ in seen)
    return Lemmatiser.of(lexicon, _edit_table(lowered), casings, known)


def _edit_table(words: Iterable[tuple[str, str, str, str]]) -> ByTag[Sequence[Edit]]:
    edited = [(form, whole, coarse, Edit.between(form, lemma)) for form, whole, coarse, lemma in words]
    uses = Counter(edit for *_, edit in edited)
    ranked = _ranked(
        (tag, form[start:], edit, 1)
        for form, whole, coarse, edit in edited
        if uses[edit] > 1 and edit.apply(form)
        for tag in dict.fromkeys((whole, coarse))
        for start in range(max(0, len(form) - _LONGEST_ENDING), len(form) + 1)
    )
    return {
        tag: {
            ending: edits[:_EDITS_PER_ENDING]
            for ending, edits in endings.items()
            if not ending or edits[0] != endings[ending[1:]][0] or 1 < len(edits) < len(endings[ending[1:]])
        }
        for tag, endings in ranked.items()
    }


def _ranked(votes: Iterable[tuple[str, str, Value, int]]) -> dict[str, dict[str, list[Value]]]:
    """For each tag and key, list the values from the one with the most votes."""
    counts: defaultdict[str, defaultdict[str, dict[Value, int]]] = defaultdict(lambda: defaultdict(dict))
    for tag, key, value, count in votes:
        counts[tag][key][value] = counts[tag][key].get(value, 0) + count
    return {
        tag: {key: sorted(stored, key=stored.__getitem__, reverse=True) for key, stored in keys.items()}
        for tag, keys in counts.items()
    }


def _commonest(votes: Iterable[tuple[str, str, str, int]]) -> dict[str, dict[str, str]]:
    return {tag: {key: values[0] for key, values in keys.items()} for tag, keys in _ranked(votes).items()}


def _distinct(forms: Column, tags: Mapping[str, Column]) -> tuple[list[_Kind], Array]:
    """Return the distinct forms of each whole tag, and each word's place among all of those."""
    columns = list(tags.values()) or [Column.blank(len(forms))]
    codes = np.zeros(len(forms), np.int64)
    for column in (*columns, forms):
        codes = codes * len(column.values) + column.codes
    distinct, numbers = np.unique(codes, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = np.arange(len(numbers))
    starts = np.flatnonzero(np.diff(distinct // len(forms.values), prepend=-1))
    values = zip(*(column.take(examples[starts]).tolist() for column in columns), strict=True)
    spelt = forms.take(examples).tolist()
    bounds = pairwise([*starts.tolist(), len(distinct)])
    return [
        _Kind(" ".join(tag), tag[0], spelt[start:end]) for tag, (start, end) in zip(values, bounds, strict=True)
    ], numbers


def _casing(form: str) -> str:
    return (
        "title"
        if form[1:] == form[1:].lower()
        else "mixed"
        if not form.isupper()
        else "short"
        if len(form) < 5
        else "upper"
    )


def _recased(lemma: str, form: str, casing: str) -> str:
    if casing == "title":
        return lemma[0].upper() + lemma[1:]
    if casing == "kept" and lemma == form.lower():
        return form
    if casing == "kept":
        shared = shared_length(form.lower(), lemma)
        while len(form[:shared].lower()) > shared_length(form[:shared].lower(), lemma):  # İ lowers to two characters
            shared -= 1
        return form[:shared] + lemma[len(form[:shared].lower()) :]
    return lemma
