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

from parsuite.base.arrays import Array, run_starts
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.word_keys import Rewrite, WordSet, word_key
from parsuite.learn.grades import Grades
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.tagger.lemma_casing import casing_of, has_dotted_i, lowered, recased, recasing_between
from parsuite.tagger.lemma_edits import Edit, by_ending
from parsuite.tagger.lemma_guesser import Example, LemmaGuesser, Word

Value = TypeVar("Value")
ByTag = Mapping[str, Mapping[str, Value]]

_TYPO = "Typo=Yes"
_MOST_REMEMBERED = 200_000
_UNCHANGED = Rewrite()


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

    A model of format 1 or 2 has no `guesser`, and takes the `edits` of a word's longest known ending.
    """

    lexicon: ByTag[Rewrite]
    edits: ByTag[Sequence[Edit]]
    casings: ByTag[str]
    lemmas: Mapping[str, WordSet]
    guesser: LemmaGuesser | None = None
    dotted_i: bool = False
    may_guess: bool = True  # or else an unknown word gets no lemma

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
        return lowered(form, self.dotted_i)

    @cached_property
    def _remembered(self) -> dict[str, dict[str, str]]:
        """The lemmas so far, by whole tag and form."""
        return {}

    def _lemmas(self, words: Sequence[tuple[str, str, str]]) -> list[str]:
        lemmas = [self._in_lexicon(*word) for word in words]
        unlisted = {at: self.lower(words[at][0]) for at, lemma in enumerate(lemmas) if not lemma}
        for at, lower in unlisted.items():
            lemmas[at] = self._in_lexicon(lower, *words[at][1:])
        unknown = [at for at in unlisted if not lemmas[at]]
        guesses = self._guesses([Word(unlisted[at], *words[at][1:], unlisted[at] != words[at][0]) for at in unknown])
        for at, lemma in zip(unknown, guesses, strict=True):
            lemmas[at] = lemma
        for at, lower in unlisted.items():
            form, _, coarse = words[at]
            if lower != form and lemmas[at] != BLANK:
                casing = self.casings.get(coarse, {}).get(casing_of(form), "kept")
                # Only models of formats 1 and 2 have no guesser.
                lemmas[at] = recased(lemmas[at], form, casing, self.dotted_i, capital_endings=bool(self.guesser))
            lemmas[at] = composed(lemmas[at])
        return lemmas

    def _in_lexicon(self, form: str, whole: str, coarse: str) -> str:
        """Return an empty string for a form that training lacked with these tags."""
        key = word_key(form)
        rewrite = self.lexicon.get(whole, {}).get(key) or self.lexicon.get(coarse, {}).get(key)
        return "" if rewrite is None else form if rewrite == _UNCHANGED else rewrite.apply(form)

    def _guesses(self, words: Sequence[Word]) -> list[str]:
        if not self.may_guess:
            return [BLANK] * len(words)
        if self.guesser:
            return self.guesser.lemmas([word._replace(listed=self.under_other_tags(word)) for word in words])
        return [
            by_ending(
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
        in_lower_case = [(tag, self.lower(lemma)) for tag, lemma in lemmas]
        return replace(self, guesser=self.guesser and self.guesser.knowing(in_lower_case))

    def state(self) -> State:
        """A guesser has its own list of lemmas, and needs only their tags."""
        rewrites, lexicon = _numbered(self.lexicon, lambda rewrite: rewrite)
        edits, endings = _numbered(self.edits, tuple)
        return {
            "rewrites": rewrites,
            "lexicon": lexicon,
            "edits": edits,
            "endings": endings,
            "casings": self.casings,
            "lemmas": {tag: [] if self.guesser else sorted(some.keys) for tag, some in self.lemmas.items()},
            "guesser": self.guesser and self.guesser.state(),
            "dotted_i": self.dotted_i,
            "may_guess": self.may_guess,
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
            LemmaGuesser.restore(state["guesser"]) if state["guesser"] else None,
            bool(state["dotted_i"]),
            bool(state["may_guess"]),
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


def _restored(table: dict[str, Any], restore: Callable[[list[Any]], Iterable[Value]]) -> ByTag[Value]:
    return {tag: dict(zip(some, restore(list(some.values())), strict=True)) for tag, some in table.items()}


def _merged(weaker: ByTag[Value], stronger: ByTag[Value]) -> dict[str, dict[str, Value]]:
    return {tag: {**weaker.get(tag, {}), **stronger.get(tag, {})} for tag in {**weaker, **stronger}}


def train_lemmatiser(
    forms: Column, tags: Mapping[str, Column], lemmas: Column, text_counts: Grades | None = None
) -> Lemmatiser:
    """`text_counts` are those of the words in raw text."""
    lemmatiser, seen = _listing(forms, tags, lemmas, has_dotted_i(forms.compact().values))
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
    with_typos = [
        _Use._make((*words[number], lemma, count)) for (number, lemma), count in uses.items() if lemma != BLANK
    ]
    seen = [use for use in with_typos if _TYPO not in use.whole]
    lexicon = _commonest((use.coarse, use.form, use.lemma, use.times) for use in seen)
    by_whole = _commonest((use.whole, use.form, use.lemma, use.times) for use in with_typos)
    for form, whole, coarse, _, _ in with_typos:
        if by_whole[whole][form] != lexicon.get(coarse, {}).get(form):
            lexicon.setdefault(whole, {})[form] = by_whole[whole][form]
    for forms_of_tag in map(lexicon.__getitem__, {use.coarse for use in seen}):  # so that `mexico` finds `Mexico`
        forms_of_tag |= {
            lowered(form, dotted_i): lemma for form, lemma in forms_of_tag.items() if lemma != lemma.lower()
        } | forms_of_tag
    # Unknown words resemble rare ones, so from here on each kind of word counts once.
    casings = _commonest(
        (coarse, casing_of(form), recasing_between(form, lemma), 1)
        for form, _, coarse, lemma, _ in seen
        if form != form.lower()
    )
    known = defaultdict(set)
    for use in seen:
        known[use.coarse].add(lowered(use.lemma, dotted_i))
    return replace(Lemmatiser.of(lexicon, {}, casings, known), dotted_i=dotted_i), seen


def _commonest(votes: Iterable[tuple[str, str, str, int]]) -> dict[str, dict[str, str]]:
    """For each tag and key, return the value with the most votes."""
    counts: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for tag, key, value, count in votes:
        counts[tag][key][value] += count
    return {tag: {key: values.most_common(1)[0][0] for key, values in keys.items()} for tag, keys in counts.items()}


def _distinct(forms: Column, tags: Mapping[str, Column]) -> tuple[list[_Kind], Array]:
    """Return the distinct forms of each whole tag, and each word's place among all of those."""
    columns = list(tags.values()) or [Column.blank(len(forms))]
    codes = np.zeros(len(forms), np.int64)
    for column in (*columns, forms):
        codes = codes * len(column.values) + column.codes
    distinct, numbers = np.unique(codes, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = np.arange(len(numbers))
    starts = run_starts(distinct // len(forms.values))
    values = zip(*(column.take(examples[starts]).tolist() for column in columns), strict=True)
    spelt = forms.take(examples).tolist()
    bounds = pairwise([*starts.tolist(), len(distinct)])
    return [
        _Kind(" ".join(tag), tag[0], spelt[start:end]) for tag, (start, end) in zip(values, bounds, strict=True)
    ], numbers
