"""Tasks that use a parser's trees. A task takes a function that parses a Corpus, and returns a score."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Longs, offsets_of
from parsuite.classify.documents import Documents, Terms
from parsuite.classify.estimators.learners import learner
from parsuite.classify.vectoriser import Vectoriser
from parsuite.corpus.column import Column
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype
from parsuite.errors import InputError
from parsuite.words.normal import normal_forms

Parse = Callable[[Corpus], Corpus]
Task = Callable[[Parse], float]

# The relations of UD, of the Stanford scheme and of the CoNLL conversions, in lower case.
_ROLES = {
    **dict.fromkeys(("nsubj", "csubj", "sbj", "subj", "obl:agent", "agent", "lgs"), "subject"),
    **dict.fromkeys(("obj", "dobj", "nsubj:pass", "nsubjpass", "csubj:pass", "csubjpass"), "object"),
    **dict.fromkeys(("iobj", "dative"), "recipient"),
    **dict.fromkeys(("ccomp", "xcomp", "oprd"), "complement"),
}
_FUNCTION_LINKS = ("vc", "im", "sub", "pmod", "pobj")  # from a function word down to its content word


@dataclass(frozen=True, eq=False)
class Triples:
    """The F1 of (predicate, role, argument), against those in the gold trees."""

    gold: Corpus

    def __call__(self, parse: Parse) -> float:
        expected, found = (
            Counter(triples_of(sentences_of(self.gold))),
            Counter(triples_of(sentences_of(parse(self.gold)))),
        )
        if not expected:
            raise InputError(
                f"{sentences_of(self.gold).name} has no subjects or objects by any known name. Choose another task."
            )
        return 200 * (expected & found).total() / (expected.total() + found.total())


def triples_of(sentences: Sentences) -> Iterator[tuple[int, str, int]]:
    """Words are given by their place in the corpus. Where function words are heads, their content words stand in."""
    heads, relations = sentences.head_indices().tolist(), sentences["deprel"].map(str.lower).tolist()
    content = {heads[word]: word for word, relation in enumerate(relations) if relation in _FUNCTION_LINKS}

    def lowered(word: int) -> int:
        while word in content:
            word = content[word]
        return word

    for word, relation in enumerate(relations):
        if heads[word] >= 0 and (role := _ROLES.get(relation) or _ROLES.get(without_subtype(relation))):
            yield lowered(heads[word]), role, lowered(word)


@dataclass(frozen=True, eq=False)
class Classification:
    """The accuracy of a linear SVM that sees each word, alone and with its relation and its head."""

    train: Documents
    test: Documents
    segment: Callable[[str], Corpus]

    def __call__(self, parse: Parse | None) -> float:
        train, test = (
            _terms(parse(corpus) if parse else corpus, offsets, bool(parse)) for corpus, offsets in self._segmented
        )
        vectoriser = Vectoriser.of("tfidf", [train])
        model = learner("l2-svm").fit(vectoriser.rows(train), self.train.labels)
        return 100 * float(np.mean(model.predict(vectoriser.rows(test)) == np.array(self.test.labels)))

    @cached_property
    def _segmented(self) -> list[tuple[Corpus, Longs]]:
        """Each side as one corpus, with the word at which each document starts."""
        if vector := next((each for each in (*self.train, *self.test) if not isinstance(each.content, str)), None):
            raise InputError(f"{vector.place} is a vector, which cannot be parsed. Give texts.")
        if len(set(self.train.labels)) < 2:
            raise InputError(f"{self.train[0].place}: all documents have one label. A classifier needs two or more.")
        sides = [[sentences_of(self.segment(str(each.content))) for each in side] for side in (self.train, self.test)]
        return [(Corpus(Sentences.join(side)), offsets_of([each.word_count for each in side])) for side in sides]


def _terms(corpus: Corpus, offsets: Longs, with_trees: bool) -> Terms:
    sentences = sentences_of(corpus)
    words = normal_forms(sentences["form"])
    if not with_trees:
        return Terms(words, offsets, None)
    forms = words.tolist()
    arcs = zip(forms, sentences["deprel"].tolist(), sentences.head_indices().tolist(), strict=True)
    names = [
        name
        for form, relation, head in arcs
        for name in (form, f"{form}\t{relation}", f"{form}\t{relation}\t{forms[head] if head >= 0 else ''}")
    ]
    return Terms(Column.of(names), 3 * offsets, None)
