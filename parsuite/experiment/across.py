"""Comparing a study's methods over all its problems, with each domain of their test data as one observation."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Longs, items_of, offsets_of
from parsuite.corpus.sentences import Sentences
from parsuite.eval.compare.comparison import Comparison, SystemComparison
from parsuite.eval.compare.runs import Method, Runs, ScoredItems, compare_runs
from parsuite.eval.compare.tabulation import in_metrics
from parsuite.eval.compare.verdict import conclude
from parsuite.eval.counts import GOLD, METRICS, Tally
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.resampling import Resampling
from parsuite.experiment.results import StudyProblem

METHOD = Method(Resampling(), Pooling())
_AVERAGED = "Sentences that several problems share count once, with the mean of those problems' results."


class Part(NamedTuple):
    """One domain of one problem or, without domains, all its test data. The same text has the same `identity`."""

    problem: StudyProblem
    domain: str | None
    identity: str
    counts: Mapping[tuple[str, str], Array]  # by method and metric: [sentence, run, (right, gold, system)]


def parts_of(
    problem: StudyProblem, gold: Sentences, domains: Mapping[str, Longs], tallies: Mapping[str, Sequence[Tally]]
) -> list[Part]:
    counts = {
        (method, metric): Runs.of(runs, metric).counts
        for method, runs in tallies.items()
        for metric in METRICS
        if all(metric in each.counts for each in runs)
    }
    groups: list[tuple[str | None, Longs]] = [*domains.items()] or [(None, np.arange(len(gold)))]
    return [
        Part(problem, name, _identity(gold, members), {key: each[members] for key, each in counts.items()})
        for name, members in groups
    ]


def compare_across(parts: Sequence[Part], baseline: str, metric: str, shown: Sequence[str]) -> Comparison:
    shared = [each for each in shown if _rivals(parts, baseline, each)]
    return in_metrics(partial(_compared, parts, baseline), metric, shared)


def _identity(gold: Sentences, members: Longs) -> str:
    forms = gold["form"].take(items_of(gold.offsets, members)).tolist()
    return hashlib.sha256(repr((gold.lengths[members].tolist(), forms)).encode()).hexdigest()


def _has(part: Part, method: str, metric: str) -> bool:
    return (method, metric) in part.counts and bool(part.counts[method, metric][:, 0, GOLD].any())


def _rivals(parts: Sequence[Part], baseline: str, metric: str) -> list[str]:
    found = (
        name for each in parts if _has(each, baseline, metric) for name, _ in each.counts if _has(each, name, metric)
    )
    return [name for name in dict.fromkeys(found) if name != baseline]


def _compared(parts: Sequence[Part], baseline: str, metric: str) -> Comparison:
    datasets = _datasets([each for each in parts if _has(each, baseline, metric)])
    systems = {name: _against(datasets, baseline, name, metric) for name in _rivals(parts, baseline, metric)}
    kind = "domains" if any(each.domain for each in parts) else "test sets"
    settings = {"metric": metric, "datasets": kind, "lower_is_better": False, **METHOD.settings()}
    settings["names"] = list(datasets)
    notes = [_AVERAGED] if any(len(each) > 1 for each in datasets.values()) else []
    return conclude(baseline, METRICS[metric], systems, settings, notes)


def _datasets(parts: Sequence[Part]) -> dict[str, list[Part]]:
    """Group the parts that have the same text, under the shortest name that tells the groups apart."""
    groups: dict[str, list[Part]] = {}
    for each in parts:
        groups.setdefault(each.identity, []).append(each)
    names = []
    for group in groups.values():
        problem, domain, *_ = group[0]
        whole = problem.name if len(group) == 1 else problem.target
        names.append((domain or whole, f"{problem.target}: {domain or 'all'}"))
    uses = Counter(short for short, _ in names)
    return {
        short if uses[short] == 1 else long: each for (short, long), each in zip(names, groups.values(), strict=True)
    }


def _against(datasets: Mapping[str, list[Part]], baseline: str, method: str, metric: str) -> SystemComparison:
    tried = {}
    for name, group in datasets.items():
        if own := [each for each in group if _has(each, method, metric)]:
            # Over fewer problems the baseline has another mean, which must not stand under the same name.
            tried[name if len(own) == len(group) else f"{name} ({', '.join(each.problem.name for each in own)})"] = own

    def runs(system: str) -> Runs:
        counts = [[each.counts[system, metric] for each in group] for group in tried.values()]
        seeds = min(each.shape[1] for group in counts for each in group)
        return Runs(np.concatenate([np.mean([each[:, :seeds] for each in group], axis=0) for group in counts]), None)

    bounds = offsets_of([len(group[0].counts[method, metric]) for group in tried.values()])
    sentences = np.arange(bounds[-1])
    items = ScoredItems(dict(zip(tried, np.split(sentences, bounds[1:-1]), strict=True)), sentences, sentences)
    return compare_runs(runs(baseline), runs(method), items, METHOD)
