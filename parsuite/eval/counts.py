"""Scores as counts for each gold sentence. Domains, intervals and tests are all sums over these."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from parsuite.base.arrays import Array, Doubles, Longs, items_of
from parsuite.base.checks import require_choice
from parsuite.base.messages import excerpt
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import root_labels
from parsuite.errors import InputError
from parsuite.eval.alignment import align
from parsuite.eval.matching import Marks, Matching

METRICS = {
    "tokens_f1": "Token F1",
    "sentences_f1": "Sentence F1",
    "words_f1": "Word F1",
    "upos": "UPOS",
    "xpos": "XPOS",
    "ufeats": "UFeats",
    "alltags": "AllTags",
    "lemmas": "Lemmas",
    "uas": "UAS",
    "las": "LAS",
    "clas": "CLAS",
    "mlas": "MLAS",
    "blex": "BLEX",
    "exact_match": "Exact",
}
RIGHT, GOLD, SYSTEM = range(3)

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Tally:
    """`counts[metric][sentence]` is (right, in gold, in system). A metric that cannot be scored is absent."""

    matching: Matching
    marks: dict[str, Marks]
    counts: dict[str, Longs]

    def counts_of(self, metric: str) -> Longs:
        if metric not in self.counts:
            gold, system = self.matching.gold.name, self.matching.system.name
            raise InputError(
                f"{METRICS[metric]} cannot be scored, as {gold} or {system} lacks its columns. "
                f"Choose --metric from: {', '.join(self.counts)}."
            )
        return self.counts[metric]

    def unscored(self, metric: str, sentences: Longs) -> int:
        """Return how many gold words of these sentences a metric leaves out, as they lack its annotation."""
        marks = self.marks.get("las" if metric == "exact_match" else metric)
        return int(marks.unannotated[items_of(self.matching.gold.offsets, sentences)].sum()) if marks else 0


def tally(
    gold: Sentences, system: Sentences, *, no_punct: bool = False, full_labels: bool = False, official: bool = False
) -> Tally:
    if not len(system):
        raise InputError(f"The output has no sentences. Give a parse of {gold.name}.")
    alignment = align(gold, system)
    matching = Matching(
        gold, system, alignment, no_punct, full_labels or (gold.layout.conllx and not official), official
    )
    marks = dict(matching.marks())
    expected_roots, found_roots = root_labels(gold), root_labels(system)
    if expected_roots and found_roots and not expected_roots & found_roots:
        _log.warning(
            "%s labels roots %s, but %s has %s, so LAS counts them all as wrong.",
            *(gold.name, excerpt(min(expected_roots)), system.name, excerpt(min(found_roots))),
        )
    owners = gold.sentence_of_words()
    counts = {
        metric: _by_sentence(len(gold), owners[each.right], owners[each.in_gold], alignment.homes[each.in_system])
        for metric, each in marks.items()
    }
    if alignment.surfaces:
        expected, found = alignment.surfaces
        bounds = expected.sentence_bounds(gold)
        counts["tokens_f1"] = _count_spans(expected.bounds, found.bounds, bounds)
        counts["sentences_f1"] = _count_spans(bounds, found.sentence_bounds(system), bounds)
    else:
        counts["sentences_f1"] = _count_spans(gold.offsets, system.offsets, gold.offsets)
    if "las" in counts:
        right, scored, given = counts["las"].T
        whole = (scored > 0) & (right == scored) & (right == given)
        counts["exact_match"] = np.stack([whole, scored > 0, scored > 0], axis=1).astype(np.int64)
    return Tally(matching, marks, counts)


def f1(totals: Array) -> Doubles:
    """Return the percentage for totals[..., (right, gold, system)], NaN where neither has anything to score."""
    both = (totals[..., GOLD] + totals[..., SYSTEM]).astype(np.float64)
    return np.divide(200 * totals[..., RIGHT], both, out=np.full_like(both, np.nan), where=both > 0)


def metric_named(name: str) -> str:
    """Accept a metric's key or its heading, in any letter case."""
    aliases = {title.lower(): key for key, title in METRICS.items()} | {key.removesuffix("_f1"): key for key in METRICS}
    key = aliases.get(name.lower(), name.lower())
    require_choice("The metric", key, METRICS)
    return key


def metrics_named(names: str | Iterable[str]) -> list[str]:
    """Accept a list of metrics, or one string with commas between them."""
    listed = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(metric_named(name.strip()) for name in listed if name.strip()))


def defined(value: float | Array) -> float | None:
    return float(value) if np.isfinite(value) else None


def _by_sentence(sentences: int, *owners: Longs) -> Longs:
    return np.stack([np.bincount(each, minlength=sentences) for each in owners], axis=1)


def _count_spans(expected: Longs, found: Longs, sentences: Longs) -> Longs:
    """Each array holds the bounds of spans that tile the text."""
    at = np.searchsorted(found, expected[:-1]).clip(max=len(found) - 2)
    right = (found[at] == expected[:-1]) & (found[at + 1] == expected[1:])
    starts = (expected[:-1][right], expected[:-1], found[:-1])
    return _by_sentence(len(sentences) - 1, *(np.searchsorted(sentences, each, side="right") - 1 for each in starts))
