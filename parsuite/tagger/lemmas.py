"""The lemmatiser: a lexicon for known words, and a guess for the others.

Every table backs off from a word's whole tag to its first tag column, and holds only what backing off would
get wrong. Letter case is chosen apart from the letters. Forms, endings and lemmas stand only as their keys.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from parsuite.base.arrays import Array, shared_length
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.word_keys import Rewrite, WordSet, word_key
from parsuite.learn.lexicon import Grades
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.tagger.lemma_guesser import Example, LemmaGuesser, Word

Value = TypeVar("Value")
ByTag = Mapping[str, Mapping[str, Value]]

_TYPO = "Typo=Yes"
_LONGEST_ENDING = 6
_EDITS_PER_ENDING = 3
_MOST_REMEMBERED = 200_000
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
    """Each table goes by a tag, and then by a form, an ending or a kind of casing. `lemmas` are in lower case.

    A model of format 1 or 2 has no `guesser`, and takes the `edits` of a word's longest known ending. With `dotted_i`,
    `I` and `İ` are the capitals of `ı` and `i`, as in Turkish.
    """

    lexicon: ByTag[Rewrite]
    edits: ByTag[Sequence[Edit]]
    casings: ByTag[str]
    lemmas: Mapping[str, WordSet]
    guesser: LemmaGuesser | None = None
    dotted_i: bool = False
    guesses: bool = True  # or else an unknown word gets no lemma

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
        """Each form is worked out once for each tag, as long as there is room to remember it."""
        kinds, numbers = _distinct(forms, tags)
        remembered = self._remembered
        if sum(map(len, list(remembered.values()))) > _MOST_REMEMBERED:
            remembered.clear()
        lemmas: list[str | None] = []
        new = []
        for whole, coarse, some in kinds:
            known = list(map(remembered.setdefault(whole, {}).get, some))
            if None in known:
                new += [(form, whole, coarse) for form, lemma in zip(some, known, strict=True) if lemma is None]
            lemmas += known
        if new:
            places = [at for at, lemma in enumerate(lemmas) if lemma is None]
            for at, (form, whole, _), lemma in zip(places, new, self._lemmas(new), strict=True):
                lemmas[at] = remembered.setdefault(whole, {})[form] = lemma
        return Column.of(cast(list[str], lemmas)).take(numbers)

    def lower(self, form: str) -> str:
        return _lower(form, self.dotted_i)

    @cached_property
    def _remembered(self) -> dict[str, dict[str, str]]:
        """The lemmas so far, by whole tag and form."""
        return {}

    def _lemmas(self, words: Sequence[tuple[str, str, str]]) -> list[str]:
        lemmas = [self._listed(*word) for word in words]
        unlisted = {at: self.lower(words[at][0]) for at, lemma in enumerate(lemmas) if not lemma}
        for at, lower in unlisted.items():
            lemmas[at] = self._listed(lower, *words[at][1:])
        unknown = [at for at in unlisted if not lemmas[at]]
        guesses = self._guesses([Word(unlisted[at], *words[at][1:], unlisted[at] != words[at][0]) for at in unknown])
        for at, lemma in zip(unknown, guesses, strict=True):
            lemmas[at] = lemma
        for at, lower in unlisted.items():
            form, _, coarse = words[at]
            if lower != form and lemmas[at] != BLANK:
                casing = self.casings.get(coarse, {}).get(_casing(form), "kept")
                lemmas[at] = _recased(lemmas[at], form, casing, self.dotted_i)
            lemmas[at] = composed(lemmas[at])
        return lemmas

    def _listed(self, form: str, whole: str, coarse: str) -> str:
        """Return an empty string for a form that training lacked with these tags."""
        key = word_key(form)
        rewrite = self.lexicon.get(whole, {}).get(key) or self.lexicon.get(coarse, {}).get(key)
        return "" if rewrite is None else form if rewrite == _UNCHANGED else rewrite.apply(form)

    def _guesses(self, words: Sequence[Word]) -> list[str]:
        if not self.guesses:
            return [BLANK] * len(words)
        if self.guesser:
            return self.guesser.lemmas([word._replace(listed=self.under_other_tags(word)) for word in words])
        return [
            _guess(
                word.form,
                [self.edits.get(tag, {}) for tag in dict.fromkeys((word.whole, word.coarse))],
                self.lemmas.get(word.coarse, WordSet()),
            )
            for word in words
        ]

    def under_other_tags(self, word: Word) -> tuple[str, ...]:
        if (key := word_key(word.form)) not in self._form_keys:
            return ()
        tables = (self.lexicon.get(tag, {}) for tag in sorted(self.lemmas) if tag != word.coarse)
        return tuple(self.lower(table[key].apply(word.form)) for table in tables if key in table)

    @cached_property
    def _form_keys(self) -> frozenset[str]:
        return frozenset().union(*self.lexicon.values())

    def extended(self, forms: Column, tags: Mapping[str, Column], lemmas: Column) -> "Lemmatiser":
        """Add some words. A new lemma overrules an old one only under its whole tag, and the old rules stay."""
        newer, seen = _listing(forms, tags, lemmas, self.dotted_i)
        lexicon = _merged(newer.lexicon, self.lexicon)
        for whole, coarse, some in _distinct(forms, tags)[0]:
            for key in map(word_key, some):
                if usual := newer.lexicon.get(coarse, {}).get(key):
                    lexicon.setdefault(whole, {})[key] = newer.lexicon.get(whole, {}).get(key, usual)
        known = {**self.lemmas, **{tag: some | self.lemmas.get(tag, WordSet()) for tag, some in newer.lemmas.items()}}
        casings = _merged(newer.casings, self.casings)
        extended = replace(self, lexicon=lexicon, casings=casings, lemmas=known)
        return extended.knowing([(use.coarse, use.lemma) for use in seen])

    def knowing(self, lemmas: Iterable[tuple[str, str]]) -> "Lemmatiser":
        """Add some lemmas, each after its first tag, so that their unseen forms are traced to them."""
        lowered = [(tag, self.lower(lemma)) for tag, lemma in lemmas]
        return replace(self, guesser=self.guesser and self.guesser.knowing(lowered))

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
            "guesser": self.guesser and self.guesser.state(),
            "dotted_i": self.dotted_i,
            "guesses": self.guesses,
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
            LemmaGuesser.restore(state["guesser"]) if state.get("guesser") else None,
            bool(state.get("dotted_i")),
            bool(state.get("guesses", True)),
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


def train_lemmatiser(
    forms: Column, tags: Mapping[str, Column], lemmas: Column, text_counts: Grades | None = None
) -> Lemmatiser:
    """`text_counts` are those of the words in raw text."""
    letters = "".join(forms.compact().values)
    lemmatiser, seen = _listing(forms, tags, lemmas, "İ" in letters and "ı" in letters)
    uses: Counter[tuple[Word, str]] = Counter()
    for form, whole, coarse, lemma, times in seen:
        word = Word(lemmatiser.lower(form), whole, coarse, form != form.lower())
        uses[word._replace(listed=lemmatiser.under_other_tags(word)), lemmatiser.lower(lemma)] += times
    examples = [Example(word, lemma, times) for (word, lemma), times in uses.items()]
    return replace(lemmatiser, guesser=LemmaGuesser.trained(examples, text_counts or Grades()))


def _listing(
    forms: Column, tags: Mapping[str, Column], lemmas: Column, dotted_i: bool
) -> tuple[Lemmatiser, list[_Use]]:
    """Return a lemmatiser of these words alone, and the uses of those that are rightly spelt."""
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
            _lower(form, dotted_i): lemma for form, lemma in forms_of_tag.items() if lemma != lemma.lower()
        } | forms_of_tag
    # Unknown words resemble rare ones, so from here on each kind of word counts once.
    casings = _commonest(
        (coarse, _casing(form), "lower" if lemma == lemma.lower() else "kept" if form[:2] == lemma[:2] else "title", 1)
        for form, _, coarse, lemma, _ in seen
        if form != form.lower()
    )
    known = _ranked((use.coarse, _lower(use.lemma, dotted_i), True, 1) for use in seen)
    return replace(Lemmatiser.of(lexicon, {}, casings, known), dotted_i=dotted_i), seen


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


def _lower(form: str, dotted_i: bool) -> str:
    return (form.replace("I", "ı").replace("İ", "i") if dotted_i else form).lower()


def _upper(form: str, dotted_i: bool) -> str:
    return (form.replace("i", "İ") if dotted_i else form).upper()


def _recased(lemma: str, form: str, casing: str, dotted_i: bool) -> str:
    if casing == "title":
        return _upper(lemma[0], dotted_i) + lemma[1:]
    if casing != "kept":
        return lemma
    if lemma == _lower(form, dotted_i):
        return form
    shared = shared_length(_lower(form, dotted_i), lemma)
    while not lemma.startswith(start := _lower(form[:shared], dotted_i)):  # İ may lower to two characters
        shared -= 1
    rest = lemma[len(start) :]
    return form[:shared] + (_upper(rest, dotted_i) if form.isupper() and shared > 1 else rest)
