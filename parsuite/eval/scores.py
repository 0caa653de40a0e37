"""Scores overall, for each domain, and averaged over the domains."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any

import numpy as np

from parsuite.base.arrays import Doubles, Interval, Longs
from parsuite.base.results import Cell, Result, Table, percent, presented
from parsuite.corpus.domains import Domains, find_domains
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.eval.breakdown import Breakdown
from parsuite.eval.counts import METRICS, Tally, defined, f1
from parsuite.eval.stats.resampling import Resampling, bootstrap_sums, by_unit

_log = logging.getLogger(__name__)
_SEGMENTATION = ("tokens_f1", "sentences_f1", "words_f1")


@dataclass(frozen=True, repr=False)
class Scores(Result):
    """Percentages, or None where a file lacks the column. `sentences` and `words` count the gold ones.

    `intervals` holds each metric's bootstrap interval, if they were asked for. `unscored` counts, for each metric
    that left some out, the gold words that lack its annotation.

    Attributes:
        tokens_f1, sentences_f1, words_f1: How well the text was cut.
        upos, xpos, ufeats, alltags, lemmas: How many words have each column right, and all three tags.
        uas, las: How many have the right head, and the right relation too.
        clas, mlas, blex: LAS over content words; with their tags and function words; with their lemmas.
        exact_match: How many sentences have the whole tree right.
    """

    sentences: int
    words: int
    tokens_f1: float | None
    sentences_f1: float | None
    words_f1: float | None
    upos: float | None
    xpos: float | None
    ufeats: float | None
    alltags: float | None
    lemmas: float | None
    uas: float | None
    las: float | None
    clas: float | None
    mlas: float | None
    blex: float | None
    exact_match: float | None
    intervals: dict[str, Interval] | None = None
    unscored: dict[str, int] = field(default_factory=dict)

    def _tables(self) -> list[Table]:
        return [_score_table([("", self)])]


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """What `parsuite.evaluate` returns. `macro` gives each domain the same weight.

    Attributes:
        overall: The scores over all words.
        domains: The scores in each domain, if they were asked for.
        settings: The options that gave this result.
        breakdown: The scores by kind of word, if they were asked for.
    """

    overall: Scores
    domains: dict[str, Scores]
    macro: Scores
    settings: dict[str, Any]
    breakdown: Breakdown | None = None

    def _tables(self) -> list[Table]:
        return [_score_table(score_rows(self)), *(presented(self.breakdown).tables if self.breakdown else [])]

    def _notes(self) -> list[str]:
        return [describe_settings(self.settings), *describe_unscored(self.overall.unscored)]


def score_rows(evaluation: Evaluation) -> list[tuple[str, Scores]]:
    """Return the scores of each domain, their mean, and those overall."""
    macro = [("macro average", evaluation.macro)] if evaluation.domains else []
    return [*evaluation.domains.items(), *macro, ("overall", evaluation.overall)]


def summarise(tally: Tally, domains: Domains, resampling: Resampling | None = None) -> Evaluation:
    gold = tally.matching.gold
    if not any(gold.is_annotated(name).any() for name in ("upos", "xpos", "feats", "lemma", "head")):
        raise InputError(f"{gold.name} has no annotation to score against. Give the gold file first.")
    overall = _scores(tally, np.arange(len(gold)))
    by_domain = {name: _scores(tally, members) for name, members in domains.groups().items()}
    result = Evaluation(overall, by_domain, _mean(list(by_domain.values()) or [overall]), settings_of(tally, domains))
    return _with_intervals(result, tally, domains, resampling) if resampling else result


def domains_for(gold: Sentences, wanted: bool | Domains, key: str | None, pattern: str | None) -> Domains:
    """Find the domains, unless they are not wanted or a caller such as a study has found them already."""
    if isinstance(wanted, Domains):
        return wanted
    if not wanted and key is None and pattern is None:
        return Domains(None)
    domains = find_domains(gold.frames, key, pattern)
    if domains.doubt:
        _log.warning("%s", domains.doubt)
    return domains


def settings_of(tally: Tally, domains: Domains) -> dict[str, Any]:
    return {
        "format": "conllx" if tally.matching.gold.layout.conllx else "conllu",
        "no_punct": tally.matching.no_punct,
        "full_labels": tally.matching.full_labels,
        "domains_from": domains.source,
        **({"official": True} if tally.matching.official else {}),
    }


def describe_settings(settings: dict[str, Any]) -> str:
    punctuation = "is left out of UAS and LAS" if settings["no_punct"] else "is scored"
    if settings["format"] == "conllx" and not settings["no_punct"]:
        punctuation += " (--no-punct gives the 2006 CoNLL-X convention)"
    labels = "in full" if settings["full_labels"] else "without subtypes"
    source = f" Domains come from {settings['domains_from']}." if settings["domains_from"] else ""
    official = " As in udeval, _ is scored like any other value." if settings.get("official") else ""
    intervals = ""
    if "resamples" in settings:
        level, resamples = percent(settings["level"]), settings["resamples"]
        intervals = f" Intervals are {level}, from {resamples:,} resamples of {settings['unit']}s."
    return f"Punctuation {punctuation}; labels are compared {labels}.{official}{source}{intervals}"


def describe_unscored(unscored: Mapping[str, int]) -> list[str]:
    counts = ", ".join(f"{count:,} from {METRICS[metric]}" for metric, count in unscored.items() if count)
    return [f"Words without gold annotation, or marked as unchecked, are left out: {counts}."] if counts else []


def _scores(tally: Tally, sentences: Longs) -> Scores:
    values = {metric: defined(f1(counts[sentences].sum(axis=0))) for metric, counts in tally.counts.items()}
    if tally.matching.official:
        values = {metric: value or 0.0 for metric, value in values.items()}
    words = int(tally.matching.gold.lengths[sentences].sum())
    unscored = {metric: count for metric in values if (count := tally.unscored(metric, sentences))}
    scores = {metric: values.get(metric) for metric in METRICS}
    return Scores(len(sentences), words, intervals=None, unscored=unscored, **scores)


def _with_intervals(result: Evaluation, tally: Tally, domains: Domains, plan: Resampling) -> Evaluation:
    """Percentile intervals. The macro average is resampled within each domain."""
    units, random = plan.units_of(tally.matching.gold), np.random.default_rng(plan.seed)
    counts = np.stack(list(tally.counts.values()), axis=1)

    def resampled(members: Longs) -> Doubles:
        """Return scores[resample, metric]: NaN where there is nothing to score, or only one unit to draw."""
        values = by_unit(counts[members], units[members])
        return f1(bootstrap_sums(values, plan.resamples, random)) * (1 if len(values) > 1 else np.nan)

    def bounded(scores: Scores, draws: Doubles) -> Scores:
        tails = (1 - plan.level) / 2, (1 + plan.level) / 2
        known = {metric: row[np.isfinite(row)] for metric, row in zip(tally.counts, draws.T, strict=True)}
        return replace(scores, intervals={m: tuple(np.quantile(x, tails).tolist()) for m, x in known.items() if len(x)})

    overall = resampled(np.arange(len(counts)))
    draws = {name: resampled(members) for name, members in domains.groups().items()}
    return Evaluation(
        bounded(result.overall, overall),
        {name: bounded(scores, draws[name]) for name, scores in result.domains.items()},
        bounded(result.macro, np.mean(list(draws.values()) or [overall], axis=0)),
        result.settings | asdict(plan),
    )


def _mean(domains: list[Scores]) -> Scores:
    known = {metric: [value for each in domains if (value := getattr(each, metric)) is not None] for metric in METRICS}
    means = {metric: fmean(values) if values else None for metric, values in known.items()}
    sentences, words = sum(each.sentences for each in domains), sum(each.words for each in domains)
    unscored = sum((Counter(each.unscored) for each in domains), Counter[str]())
    return Scores(sentences, words, intervals=None, unscored=dict(unscored), **means)


def _score_table(rows: Sequence[tuple[str, Scores]]) -> Table:
    """Leave out the metrics that say nothing: unscored ones, and segmentation when the tokens were given."""
    last = rows[-1][1]
    given = all(getattr(last, metric) in (100, None) for metric in _SEGMENTATION)
    shown = [
        metric
        for metric in METRICS
        if metric in ("upos", "uas", "las")
        or (getattr(last, metric) is not None and not (given and metric in _SEGMENTATION))
    ]
    cells: list[list[Cell]] = []
    for name, each in rows:
        cells.append([name, each.sentences, each.words, *(getattr(each, metric) for metric in shown)])
        for end, side in enumerate(("low", "high") if each.intervals else ()):
            ends = ((each.intervals or {}).get(metric, (None, None))[end] for metric in shown)
            cells.append([f"{name}, {side}", None, None, *ends])
    return Table(["domain", "sentences", "words", *(METRICS[metric] for metric in shown)], cells)
