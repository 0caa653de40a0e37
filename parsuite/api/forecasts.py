"""Forecasting a model's scores on unannotated text."""

import logging
from collections import defaultdict

import numpy as np

from parsuite.adaptation.evidence import ParsedText
from parsuite.adaptation.forecast import (
    MOST_DIVERGENCE,
    ExpectedScores,
    Forecast,
    drafts_of,
    expected_scores,
    suggestions,
)
from parsuite.adaptation.posterior import TextEvidence
from parsuite.adaptation.worth_annotating import worth_annotating
from parsuite.api.shifts import read_sample
from parsuite.checks import whole_number
from parsuite.corpus.domains import find_domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, read_filled
from parsuite.corpus.text_tables import TextColumns
from parsuite.errors import InputError
from parsuite.eval.counts import tally
from parsuite.eval.resampling import check_level
from parsuite.eval.scores import domains_for
from parsuite.files import PathLike
from parsuite.messages import counted
from parsuite.model.model import Model, as_model
from parsuite.model.profile import MOST_OVERLAP
from parsuite.progress import progress_bars

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 10


def forecast(
    model: Model | PathLike,
    text: Source,
    *,
    annotated: "Source | None" = None,
    domains: bool = False,
    domain_key: str | None = None,
    domain_pattern: str | None = None,
    level: float = 0.9,
    suggest: int = 10,
    max_words: int = 500_000,
    text_column: str | None = None,
    id_column: str | None = None,
    domain_column: str | None = None,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Forecast:
    """Estimate the UPOS and LAS that a model will reach on a sample of `max_words` of a text, from its words alone.

    `annotated` is a treebank that the model was not trained on. Its domains sharpen the forecast, and most of all
    for domains of the same name. `suggest` is how many sentences to list as worth annotating.
    With a `text_column`, the text is a table of texts, whose `domain_column` names their domains.
    """
    check_level(level)
    suggest, max_words = whole_number("suggest", suggest, 0), whole_number("max_words", max_words, 1)
    columns, domains = TextColumns.of(text_column, id_column, domain_column), domains or domain_column is not None
    loaded = as_model(model)
    reader = Reader(input_format, encoding, skip_invalid, "ignored", loaded._predictor.segmenter, columns=columns)
    with progress_bars(progress):
        gold = (
            None if annotated is None else read_filled(annotated, Reader("auto", encoding, skip_invalid, "unannotated"))
        )
        sample = read_sample(text, reader, domain_key, whole_number("seed", seed, 0), max_words)
        found = domains_for(sample, domains, domain_key, domain_pattern)
        parsed = ParsedText.of(loaded, sample, jobs)
        scored = (
            {} if gold is None else _scored(loaded, gold, domain_key, domain_pattern, found.names is not None, jobs)
        )
    if not parsed.confidences:
        raise InputError("This model predicts no tags and no trees, so there is nothing to forecast.")
    overall, by_domain = expected_scores(parsed, found.groups(), scored, level)
    metric, usual = next(iter(parsed.confidences)), 100 * parsed.profile.usual_unknown
    warnings = _warnings(by_domain or {sample.name: overall}, parsed)
    for each in warnings:
        _log.warning("%s", each)
    annotated_words = max((sum(text.evidence.words for text, _ in each) for each in scored.values()), default=0)
    settings = {
        "level": level,
        "domains_from": found.source,
        "annotated_words": annotated_words,
        "usual_unknown_rate": usual,
    }
    chosen = worth_annotating(parsed, metric, suggest)
    return Forecast(
        overall, by_domain, suggestions(parsed, metric, chosen), settings, warnings, drafts_of(parsed, chosen, found)
    )


def _scored(
    model: Model, gold: Sentences, key: str | None, pattern: str | None, by_name: bool, jobs: int | None
) -> dict[str, list[tuple[TextEvidence, float]]]:
    """Return each annotated domain's share of errors, for each metric."""
    parsed, scored = ParsedText.of(model, gold, jobs), defaultdict(list)
    counts, everything = tally(gold, parsed.sentences).counts, np.arange(len(gold))
    if (seen := parsed.overlap) > MOST_OVERLAP:
        raise InputError(
            f"The model was trained on {100 * seen:.0f} % of {gold.name}, and would seem better than it is. "
            "Give only other sentences as --annotated."
        )
    try:
        groups = find_domains(gold.frames, key, pattern).groups()
    except InputError:  # the key or the pattern may be meant for the text alone
        groups = {}
    for name, members in groups.items() or [(None, everything)]:
        evidence = parsed.evidence(members)
        for metric in parsed.confidences.keys() & counts.keys():
            right, words, _ = counts[metric][members].sum(axis=0).tolist()
            if words:
                scored[metric].append(
                    (TextEvidence(name if by_name else None, evidence._replace(words=words)), 1 - right / words)
                )
    if not scored:
        raise InputError(f"{gold.name} has no column that the model predicts. Give a treebank as --annotated.")
    return scored


def _warnings(texts: dict[str, ExpectedScores], parsed: ParsedText) -> list[str]:
    if not parsed.profile.held_out_words:
        return ["The treebank was too small to spare any sentences, so this model cannot judge itself. Train on more."]
    lost = [
        f"{name} is outside what this model can speak for: {each.unknown_rate:.0f} % of its words are unknown, where "
        f"{100 * parsed.profile.usual_unknown:.0f} % is usual{_divergence(each)}. It may be in another language, "
        "or be no running text. Its scores may be far lower than forecast."
        for name, each in texts.items()
        if each.out_of_range
    ]
    if len(lost) > _MOST_WARNINGS:
        lost[_MOST_WARNINGS:] = [f"The same holds for {counted(len(lost) - _MOST_WARNINGS, 'more domain')}."]
    if (seen := parsed.overlap) > MOST_OVERLAP:
        lost.append(f"{100 * seen:.0f} % of this text is in the model's treebank. New text will score lower.")
    return lost


def _divergence(scores: ExpectedScores) -> str:
    return f", and it diverges by {scores.divergence:.1f} bits" if scores.divergence > MOST_DIVERGENCE else ""
