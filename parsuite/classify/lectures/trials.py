"""One problem of a study, and the outcomes of all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from parsuite.base.arrays import Bools, Doubles
from parsuite.base.seeds import derived_seed
from parsuite.classify.documents import Documents, terms_in
from parsuite.classify.estimators.adapting import Rlrs
from parsuite.classify.estimators.learners import learner
from parsuite.classify.lectures.newsgroups import Problem
from parsuite.classify.results import Finding
from parsuite.classify.settings import ClassifierSettings
from parsuite.classify.training import train_classifier
from parsuite.classify.vectoriser import Vectoriser
from parsuite.eval.divergence import kullback_leibler, scatter
from parsuite.eval.stats.effects import error_reduction
from parsuite.eval.stats.significance import pearson, wilcoxon

_RLRS_STEP = 25


@dataclass(frozen=True)
class Trial:
    """Train on the source's early messages, adapt to the target's, and test on its later ones."""

    problem: Problem
    seed: int

    @cached_property
    def source(self) -> Documents:
        return self.problem.documents("source", "train")

    @cached_property
    def unlabelled(self) -> Documents:
        return Documents(tuple(each._replace(label=None) for each in self.problem.documents("target", "train")))

    @cached_property
    def test(self) -> Documents:
        return self.problem.documents("target", "test")

    def marks(self, name: str, tests: Sequence[Documents] = (), **options: Any) -> list[Bools]:
        """Train a learner, and return which documents of each test it gets right."""
        settings = ClassifierSettings(learner=name, seed=self.seed, **options)
        model = train_classifier(self.source, self.unlabelled if settings.needs_target else None, settings)
        return [np.array(model.predict(each)) == np.array(each.labels) for each in tests or [self.test]]

    def rlrs_marks(self, name: str, runs: Sequence[int]) -> dict[int, Bools]:
        """A larger R extends a smaller one, as its runs are independent."""
        vectoriser = Vectoriser.of("tfidf", [terms_in(self.source)])
        rows, test = (vectoriser.rows(terms_in(each)) for each in (self.source, self.test))
        scores, found = np.zeros(len(self.test)), {}
        for done in range(_RLRS_STEP, max(runs) + 1, _RLRS_STEP):
            model = Rlrs(learner(name), runs=_RLRS_STEP, random_state=derived_seed(self.seed, done))
            scores += model.fit(rows, self.source.labels).decision_function(test)
            found[done] = model.classes_[(scores > 0).astype(int)] == np.array(self.test.labels)
        return {each: found[each] for each in runs}

    def divergence(self, test: Documents) -> float:
        """A word counts once in a document, or a few encoded attachments would decide it."""
        both = Vectoriser.of("binary", [terms_in(self.source), terms_in(test)])
        return kullback_leibler(*(both.rows(terms_in(each)).sum(axis=0) for each in (test, self.source)))

    def within_scatter(self) -> float:
        """Of the test documents' classes, for each document."""
        rows = Vectoriser.of("tfidf", [terms_in(self.test)]).rows(terms_in(self.test))
        return scatter(rows, np.array(self.test.labels))[0] / len(self.test)


Outcome = dict[str, Bools | float]  # a system's marks, or a measure of shift


class Outcomes:
    """Of every problem."""

    def __init__(self, outcomes: Mapping[str, Outcome]) -> None:
        self.outcomes = outcomes
        self.scores = {
            name: {key: value if isinstance(value, float) else 100 * float(value.mean()) for key, value in each.items()}
            for name, each in outcomes.items()
        }

    def __getitem__(self, key: str) -> Doubles:
        return np.array([each[key] for each in self.scores.values()])

    def mean(self, key: str) -> float:
        return float(self[key].mean())

    def correlation(self, key: str, measure: str) -> float | None:
        return pearson(self[key], self[measure]).r if len(self.scores) > 2 else None

    def gain(self, before: str, after: str, slides: Sequence[float | str | None] = (None, None)) -> list[Finding]:
        reduction = error_reduction(100 - self.mean(before), 100 - self.mean(after))
        p = wilcoxon(self[after], self[before]).p
        return [
            Finding(after, "error reduction", reduction, slides[0]),
            Finding(after, "p", p, slides[1]),
        ]

    def errors(self, key: str) -> dict[str, Doubles]:
        return {name: 1.0 - np.asarray(each[key]) for name, each in self.outcomes.items()}
