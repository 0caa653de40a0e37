"""Comparing systems' tallies against one gold corpus, by one metric or several."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from parsuite.corpus.domains import Domains
from parsuite.corpus.sentences import Sentences
from parsuite.eval.compare.comparison import Comparison
from parsuite.eval.compare.runs import Method, Runs, ScoredItems, compare_runs, scorable
from parsuite.eval.compare.tabulation import in_metrics
from parsuite.eval.compare.verdict import conclude
from parsuite.eval.counts import METRICS, Tally
from parsuite.eval.scores import describe_settings, describe_unscored, settings_of

_log = logging.getLogger(__name__)


def compare_tallies(
    gold: Sentences,
    tallies: Mapping[str, Sequence[Tally]],
    domains: Domains,
    method: Method,
    judged: str,
    shown: Sequence[str],
) -> Comparison:
    """Each system has a tally for each seed, and the first is the baseline.

    All need the `judged` metric. One that lacks another, as a tagger lacks LAS, only leaves a gap in the table.
    """
    baseline, *rivals = tallies
    first = tallies[baseline][0]
    every_item = ScoredItems(domains.groups(), method.resampling.units_of(gold), gold.sentence_of_words())

    def has(name: str, metric: str) -> bool:
        return all(metric in each.counts for each in tallies[name])

    def compared(metric: str) -> Comparison:
        having = [name for name in rivals if has(name, metric)]
        others = having if having and metric != judged else rivals
        runs = {name: Runs.of(tallies[name], metric) for name in (baseline, *others)}
        items, notes = scorable(every_item, runs[baseline])
        notes += describe_unscored({metric: first.unscored(metric, np.arange(len(gold)))})
        results = {name: compare_runs(runs[baseline], runs[name], items, method) for name in others}
        settings = {"metric": metric, **settings_of(first, domains), **method.settings()}
        return conclude(baseline, METRICS[metric], results, settings, [describe_settings(settings), *notes])

    # What no system has stays in, and is an error.
    one_sided = [
        metric
        for metric in shown
        if metric != judged and has(baseline, metric) != any(has(name, metric) for name in rivals)
    ]
    for metric in one_sided:
        _log.warning("%s is left out, as only one side of the comparison has it.", METRICS[metric])
    return in_metrics(compared, judged, [metric for metric in shown if metric not in one_sided])
