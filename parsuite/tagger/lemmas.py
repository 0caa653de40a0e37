"""The lemmatiser: a lexicon for known words, and edits chosen by a word's ending for the others.

Every table backs off from a word's whole tag to its first tag column, and holds only what backing off would
get wrong. Letter case is chosen apart from the letters.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

import numpy as np

from parsuite.arrays import Array, shared_length
from parsuite.corpus.column import BLANK, Column
from parsuite.learn.stored import State, restore_strings, restore_text

Value = TypeVar("Value")

_LONGEST_ENDING = 6
_EDITS_PER_ENDING = 3


class Edit(NamedTuple):
    """Turns `gegangen` into `gehen` by replacing its start and its end."""

    old_start: str
    new_start: str
    old_end: str
    new_end: str

    @classmethod
    def between(cls, form: str, lemma: str) -> "Edit":
        if form.startswith(lemma):
            return cls("", "", form[len(lemma) :], "")
        at, there, size = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
        return cls(form[:at], lemma[:there], form[at + size :], lemma[there + size :])

    def apply(self, form: str) -> str | None:
        end = len(form) - len(self.old_end)
        if end > len(self.old_start) and form.startswith(self.old_start) and form.endswith(self.old_end):
            return self.new_start + form[len(self.old_start) : end] + self.new_end
        return None


class _Use(NamedTuple):
    form: str
    whole: str
    coarse: str
    lemma: str
    times: int


@dataclass(frozen=True, eq=False)
class Lemmatiser:
    """Keys are a tag, a tab, and a form, an ending or a kind of casing. `lemmas` lists the lower-cased ones."""

    lexicon: Mapping[str, str]
    edits: Mapping[str, Sequence[Edit]]
    casings: Mapping[str, str]
    lemmas: frozenset[str]

    def lemmatise(self, forms: Column, tags: Mapping[str, Column]) -> Column:
        words, numbers = _distinct(forms, tags)
        return Column.of([self._lemma(*word) for word in words]).take(numbers)

    def _lemma(self, form: str, whole: str, coarse: str) -> str:
        lexicon, lower = self.lexicon, form.lower()
        if lemma := lexicon.get(f"{whole}\t{form}") or lexicon.get(f"{coarse}\t{form}"):
            return lemma
        lemma = (
            lexicon.get(f"{whole}\t{lower}") or lexicon.get(f"{coarse}\t{lower}") or self._guess(lower, whole, coarse)
        )
        if lower != form:
            lemma = _recased(lemma, form, self.casings.get(f"{coarse}\t{_casing(form)}", "kept"))
        return lemma if lemma.isascii() else unicodedata.normalize("NFC", lemma)

    def _guess(self, form: str, whole: str, coarse: str) -> str:
        """Take the edit of the longest ending, unless one close behind it gives a known lemma."""
        found: list[str] = []
        for key in _ending_keys(form, whole, coarse):
            for edit in self.edits.get(key, ()):
                if (lemma := edit.apply(form)) and lemma == lemma.strip() and lemma not in found:
                    if f"{coarse}\t{lemma}" in self.lemmas:
                        return lemma
                    found.append(lemma)
            if len(found) >= _EDITS_PER_ENDING or (found and key == f"{whole}\t"):
                break
        return found[0] if found else form

    def taught(self, forms: Column, tags: Mapping[str, Column], lemmas: Column) -> "Lemmatiser":
        """Add some words. A new lemma overrules an old one only under its whole tag, and the old rules stay."""
        newer, lexicon = train_lemmatiser(forms, tags, lemmas), dict(self.lexicon)
        for form, whole, coarse in _distinct(forms, tags)[0]:
            if usual := newer.lexicon.get(f"{coarse}\t{form}"):
                lexicon.setdefault(f"{coarse}\t{form}", usual)
                lexicon[f"{whole}\t{form}"] = newer.lexicon.get(f"{whole}\t{form}", usual)
        return Lemmatiser(
            lexicon, {**newer.edits, **self.edits}, {**newer.casings, **self.casings}, self.lemmas | newer.lemmas
        )

    def state(self) -> State:
        numbers = {edit: at for at, edit in enumerate(sorted({edit for some in self.edits.values() for edit in some}))}
        return {
            "lexicon": dict(self.lexicon),
            "edits": list(numbers),
            "endings": {key: [numbers[edit] for edit in some] for key, some in self.edits.items()},
            "casings": dict(self.casings),
            "lemmas": sorted(self.lemmas),
        }

    @classmethod
    def restore(cls, state: State) -> "Lemmatiser":
        edits = [Edit(*map(restore_text, each)) for each in state["edits"]]
        lexicon = dict(zip(state["lexicon"], restore_strings(list(state["lexicon"].values())), strict=True))
        endings = {key: [edits[number] for number in some] for key, some in state["endings"].items()}
        return cls(lexicon, endings, dict(state["casings"]), frozenset(state["lemmas"]))


def train_lemmatiser(forms: Column, tags: Mapping[str, Column], lemmas: Column) -> Lemmatiser:
    words, numbers = _distinct(forms, tags)
    uses = Counter(zip(numbers.tolist(), lemmas.tolist(), strict=True))
    seen = [_Use._make((*words[number], lemma, count)) for (number, lemma), count in uses.items() if lemma != BLANK]
    by_coarse = _ranked((f"{coarse}\t{form}", lemma, count) for form, _, coarse, lemma, count in seen)
    by_whole = _ranked((f"{whole}\t{form}", lemma, count) for form, whole, _, lemma, count in seen)
    lexicon = {key: lemmas[0] for key, lemmas in by_coarse.items()}
    for form, whole, coarse, _, _ in seen:
        if (lemma := by_whole[f"{whole}\t{form}"][0]) != lexicon[f"{coarse}\t{form}"]:
            lexicon[f"{whole}\t{form}"] = lemma
    # Unknown words resemble rare ones, so from here on each kind of word counts once.
    casings = _ranked(
        (
            f"{coarse}\t{_casing(form)}",
            "lower" if lemma == lemma.lower() else "kept" if form[:2] == lemma[:2] else "title",
            1,
        )
        for form, _, coarse, lemma, _ in seen
        if form != form.lower()
    )
    known = frozenset(f"{coarse}\t{lemma.lower()}" for _, _, coarse, lemma, _ in seen)
    kinds = dict.fromkeys((form.lower(), whole, coarse, lemma.lower()) for form, whole, coarse, lemma, _ in seen)
    return Lemmatiser(lexicon, _edit_table(kinds), {key: each[0] for key, each in casings.items()}, known)


def _edit_table(words: Iterable[tuple[str, str, str, str]]) -> dict[str, list[Edit]]:
    edited = [(word, Edit.between(word[0], word[3])) for word in words]
    uses = Counter(edit for _, edit in edited)
    regular = ((word[:3], edit) for word, edit in edited if uses[edit] > 1 and edit.apply(word[0]))
    ranked = _ranked((key, edit, 1) for word, edit in regular for key in _ending_keys(*word))
    table = {}
    for key, edits in ranked.items():
        tag, _, ending = key.partition("\t")
        if (
            not ending
            or edits[0] != ranked[f"{tag}\t{ending[1:]}"][0]
            or 1 < len(edits) < len(ranked[f"{tag}\t{ending[1:]}"])
        ):
            table[key] = edits[:_EDITS_PER_ENDING]
    return table


def _ending_keys(form: str, whole: str, coarse: str) -> Iterator[str]:
    for tag in dict.fromkeys((whole, coarse)):
        for start in range(max(0, len(form) - _LONGEST_ENDING), len(form) + 1):
            yield f"{tag}\t{form[start:]}"


def _ranked(votes: Iterable[tuple[str, Value, int]]) -> dict[str, list[Value]]:
    counts: defaultdict[str, dict[Value, int]] = defaultdict(dict)
    for key, value, count in votes:
        counts[key][value] = counts[key].get(value, 0) + count
    return {key: sorted(each, key=each.__getitem__, reverse=True) for key, each in counts.items()}


def _distinct(forms: Column, tags: Mapping[str, Column]) -> tuple[list[tuple[str, str, str]], Array]:
    """Return each distinct form with its whole and its coarse tag, and the number of each word's."""
    columns, kinds = list(tags.values()) or [Column.blank(len(forms))], np.zeros(len(forms), np.int64)
    for column in columns:
        kinds = kinds * len(column.values) + column.codes
    _, examples, kinds = np.unique(kinds, return_index=True, return_inverse=True)
    values = list(zip(*(column.take(examples).tolist() for column in columns), strict=True))
    names = [(" ".join(each), each[0]) for each in values]
    _, firsts, numbers = np.unique(kinds * len(forms.values) + forms.codes, return_index=True, return_inverse=True)
    pairs = zip(forms.take(firsts).tolist(), kinds[firsts].tolist(), strict=True)
    return [(form, names[kind][0], names[kind][1]) for form, kind in pairs], numbers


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
    if casing == "kept":
        shared = shared_length(form.lower(), lemma)
        while len(form[:shared].lower()) > shared_length(form[:shared].lower(), lemma):  # İ lowers to two characters
            shared -= 1
        return form[:shared] + lemma[len(form[:shared].lower()) :]
    return lemma
