"""Scores overall, for each domain, and averaged over the domains."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from parsuite.arrays import Longs
from parsuite.corpus.domains import Domains, find_domains
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.eval.counts import METRICS, Tally, defined, f1
from parsuite.tables import Cell, Result, Table

_log = logging.getLogger(__name__)
_SEGMENTATION = ("tokens_f1", "sentences_f1", "words_f1")


@dataclass(frozen=True, repr=False)
class Scores(Result):
    """Percentages, or None where a file lacks the column. `sentences` and `words` count the gold ones."""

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

    def _tables(self) -> list[Table]:
        return [_score_table([("", self)])]


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """What `parsuite.evaluate` returns. `macro` gives each domain the same weight."""

    overall: Scores
    domains: dict[str, Scores]
    macro: Scores
    settings: dict[str, Any]

    def _tables(self) -> list[Table]:
        macro = [("macro average", self.macro)] if self.domains else []
        return [_score_table([*self.domains.items(), *macro, ("overall", self.overall)])]

    def _notes(self) -> list[str]:
        return [describe_settings(self.settings)]


def summarise(tally: Tally, domains: Domains) -> Evaluation:
    gold = tally.matching.gold
    if not any(gold.is_annotated(name).any() for name in ("upos", "xpos", "feats", "lemma", "head")):
        raise InputError(f"{gold.name} has no annotation to score against. Give the gold file first.")
    overall = _scores(tally, np.arange(len(gold)))
    by_domain = {name: _scores(tally, members) for name, members in domains.groups().items()}
    return Evaluation(overall, by_domain, _mean(list(by_domain.values()) or [overall]), settings_of(tally, domains))


def domains_for(gold: Sentences, wanted: bool, key: str | None, pattern: str | None) -> Domains:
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
    }


def describe_settings(settings: dict[str, Any]) -> str:
    punctuation = "is left out of UAS and LAS" if settings["no_punct"] else "is scored"
    if settings["format"] == "conllx" and not settings["no_punct"]:
        punctuation += " (--no-punct gives the 2006 CoNLL-X convention)"
    labels = "in full" if settings["full_labels"] else "without subtypes"
    source = f" Domains come from {settings['domains_from']}." if settings["domains_from"] else ""
    return f"Punctuation {punctuation}; labels are compared {labels}.{source}"


def _scores(tally: Tally, sentences: Longs) -> Scores:
    values = {metric: defined(f1(counts[sentences].sum(axis=0))) for metric, counts in tally.counts.items()}
    words = int(tally.matching.gold.lengths[sentences].sum())
    return Scores(len(sentences), words, **{metric: values.get(metric) for metric in METRICS})


def _mean(domains: list[Scores]) -> Scores:
    known = {metric: [value for each in domains if (value := getattr(each, metric)) is not None] for metric in METRICS}
    means = {metric: fmean(values) if values else None for metric, values in known.items()}
    return Scores(sum(each.sentences for each in domains), sum(each.words for each in domains), **means)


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
    cells: list[list[Cell]] = [
        [name, each.sentences, each.words, *(getattr(each, m) for m in shown)] for name, each in rows
    ]
    return Table(["domain", "sentences", "words", *(METRICS[metric] for metric in shown)], cells)
