"""Systematic differences between two treebanks: where each nearly always makes one choice, and not the same."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from parsuite.auditing.aspects import SUBTYPES, Aspect, aspects_of
from parsuite.auditing.differences import ConventionDifference, ConventionExample, Conventions
from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences

_COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel")
_FEWEST_USES = 5  # of a choice in a context, in each treebank
_USUAL_SHARE = 0.8
_FEWEST_EXPECTED = 10  # uses of a label that a treebank lacks, were it as common as in the other
_EXAMPLES = 3
_WORDS_AROUND = 3


class _Case(NamedTuple):
    """One context, with the items at which each treebank makes its usual choice there."""

    context: str
    items: tuple[Longs, Longs]


def compare_conventions(treebank: Sentences, other: Sentences, limit: int | None) -> Conventions:
    lone = [name for name in _COLUMNS if treebank.is_annotated(name).any() != other.is_annotated(name).any()]
    both, differences = Sentences.join([treebank, other]).without(lone), []
    for aspect in aspects_of(both):
        is_other = aspect.words >= treebank.word_count
        if is_other.any() and not is_other.all():
            found = [*_in_contexts(both, aspect, is_other), *_in_one_alone(both, aspect, is_other)]
            differences += _as_one(found) if aspect.column == SUBTYPES else found
    differences.sort(key=lambda each: -(each.words + each.other_words))
    return Conventions(treebank.name, other.name, differences[:limit], len(differences), lone)


def _as_one(of_subtypes: list[ConventionDifference]) -> list[ConventionDifference]:
    """Fold the differences of subtype into one, which names the subtypes and has an example of each of the largest."""
    of_subtypes = [one for one in of_subtypes if ":" in f"{one.found}{one.other}"]
    if not of_subtypes:
        return []
    of_subtypes.sort(key=lambda one: -(one.words + one.other_words))

    def side(labels: list[str | None], counts: list[int]) -> tuple[str, int]:
        """A subtype that the other treebank lacks is also counted in its contexts, so it counts only once."""
        alone = {label for label, one in zip(labels, of_subtypes, strict=True) if None in (one.found, one.other)}
        kept = (
            label not in alone or None in (one.found, one.other) for label, one in zip(labels, of_subtypes, strict=True)
        )
        names = dict.fromkeys(label for label in labels if label and ":" in label)
        return ", ".join(names) or "no subtype", sum(compress(counts, kept))

    found, words = side([one.found for one in of_subtypes], [one.words for one in of_subtypes])
    other, other_words = side([one.other for one in of_subtypes], [one.other_words for one in of_subtypes])
    examples = [one.examples[0] for one in of_subtypes[:_EXAMPLES]]
    return [ConventionDifference("deprel", found, other, words, other_words, examples)]


def _in_contexts(both: Sentences, aspect: Aspect, is_other: Bools) -> Iterator[ConventionDifference]:
    groups: dict[tuple[int, int], list[_Case]] = {}
    choices = aspect.choices
    for contexts in aspect.contexts:
        here, there = (_usual_choices(contexts.take(side), choices.take(side)) for side in (~is_other, is_other))
        order = np.argsort(contexts.codes, kind="stable")
        bounds = np.searchsorted(contexts.codes[order], np.arange(len(contexts.values) + 1))
        for code in np.flatnonzero((here >= 0) & (there >= 0) & (here != there)).tolist():
            items = order[bounds[code] : bounds[code + 1]]
            usual = items[choices.codes[items] == np.where(is_other[items], there[code], here[code])]
            case = _Case(contexts.values[code], (usual[~is_other[usual]], usual[is_other[usual]]))
            groups.setdefault((here[code], there[code]), []).append(case)
    for (found, other), cases in groups.items():
        words, other_words = (len(np.unique(np.concatenate([each.items[at] for each in cases]))) for at in range(2))
        largest = sorted(cases, key=lambda each: -min(map(len, each.items)))[:_EXAMPLES]
        examples = [_example(both, aspect, each) for each in largest]
        yield ConventionDifference(
            aspect.column, choices.values[found], choices.values[other], words, other_words, examples
        )


def _usual_choices(contexts: Column, choices: Column) -> Longs:
    """Return the code of each context's usual choice, or -1 if it has none."""
    kinds, usual = len(choices.values), np.full(len(contexts.values), -1)
    pairs, counts = np.unique(contexts.codes.astype(np.int64) * kinds + choices.codes, return_counts=True)
    pairs = pairs[counts >= np.maximum(_FEWEST_USES, _USUAL_SHARE * np.bincount(contexts.codes)[pairs // kinds])]
    usual[pairs // kinds] = pairs % kinds
    return usual


def _in_one_alone(both: Sentences, aspect: Aspect, is_other: Bools) -> Iterator[ConventionDifference]:
    choices, contexts = aspect.choices, aspect.contexts[0]
    here, there = (np.bincount(choices.codes[side], minlength=len(choices.values)) for side in (~is_other, is_other))
    ratio = here.sum() / there.sum()
    expected = np.maximum(here / ratio, there * ratio)
    is_missed = (here * there == 0) & (here + there >= _FEWEST_USES) & (expected >= _FEWEST_EXPECTED)
    for code in np.flatnonzero(is_missed & aspect.is_closed).tolist():
        items, label, examples = np.flatnonzero(choices.codes == code), choices.values[code], []
        uses = np.bincount(contexts.codes[items])
        for context in np.argsort(-uses, kind="stable")[: min(_EXAMPLES, np.count_nonzero(uses))].tolist():
            some = items[contexts.codes[items] == context]
            case = _Case(contexts.values[context], (some[~is_other[some]], some[is_other[some]]))
            examples.append(_example(both, aspect, case))
        found, other = (label, None) if here[code] else (None, label)
        yield ConventionDifference(aspect.column, found, other, int(here[code]), int(there[code]), examples)


def _example(both: Sentences, aspect: Aspect, case: _Case) -> ConventionExample:
    here, there = (_passage(both, int(aspect.words[each[0]])) if len(each) else (None, None) for each in case.items)
    return ConventionExample(case.context, *here, *there)


def _passage(both: Sentences, word: int) -> tuple[str, str]:
    sentence = np.searchsorted(both.offsets, word, side="right") - 1
    start, end = max(both.offsets[sentence], word - _WORDS_AROUND), both.offsets[sentence + 1]
    return both.place(word), " ".join(both["form"].take(slice(start, min(end, word + _WORDS_AROUND + 1))).tolist())
