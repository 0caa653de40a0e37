"""Scoring and comparing labels for documents."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.classify.documents import Documents, domain_of
from parsuite.classify.results import Accuracy, ClassScores, SystemScores
from parsuite.eval.compare.comparison import Comparison
from parsuite.eval.compare.runs import Method, Runs, ScoredItems, compare_runs
from parsuite.eval.compare.verdict import conclude
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.resampling import Resampling


def domains_of(documents: Documents) -> dict[str, Longs]:
    names = np.array(list(map(domain_of, documents)), object)
    return {name: np.flatnonzero(names == name) for name in sorted(set(names))}


def score_labels(gold: Sequence[str | None], found: Sequence[str | None], domains: Mapping[str, Longs]) -> SystemScores:
    def accuracy(pairs: list[tuple[str | None, str | None]]) -> Accuracy:
        right = sum(one == other for one, other in pairs)
        return Accuracy(
            len(pairs), 100 * right / len(pairs), float(np.mean([each.f1 for each in _by_class(pairs).values()]))
        )

    pairs = list(zip(gold, found, strict=True))
    return SystemScores(
        accuracy(pairs),
        {name: accuracy([pairs[at] for at in members]) for name, members in domains.items()},
        _by_class(pairs),
    )


def _by_class(pairs: list[tuple[str | None, str | None]]) -> dict[str, ClassScores]:
    gold, found = (Counter(each) for each in zip(*pairs, strict=True))
    right = Counter(one for one, other in pairs if one == other)
    return {
        label: ClassScores(
            gold[label],
            100 * right[label] / found[label] if found[label] else None,
            100 * right[label] / gold[label] if gold[label] else None,
            200 * right[label] / (gold[label] + found[label]),
        )
        for label in sorted(each for each in gold | found if each is not None)
    }


def compare_marks(marks: Mapping[str, Bools], domains: Mapping[str, Longs], resampling: Resampling) -> Comparison:
    """Each system has whether it is right on each document. The first is the baseline."""
    (baseline, *others), method = marks, Method(resampling, Pooling(level=resampling.level))
    documents = np.arange(len(marks[baseline]))
    runs = {
        name: Runs(np.stack([right, *np.ones((2, len(right)), np.int64)], axis=1)[:, None], right)
        for name, right in marks.items()
    }
    results = {
        name: compare_runs(runs[baseline], runs[name], ScoredItems(domains, documents, documents), method)
        for name in others
    }
    return conclude(
        baseline, "accuracy", results, {"metric": "accuracy", "items": "documents", **method.settings()}, []
    )
