"""Forecasting a model's scores on unannotated text."""

import logging
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from parsuite.adapt.annotated import is_in_treebank
from parsuite.api.shifts import read_sample
from parsuite.base.checks import share, whole_number
from parsuite.base.files import PathLike
from parsuite.base.messages import counted
from parsuite.corpus.domains import Domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.review_marks import is_unchecked
from parsuite.corpus.sampling import forms_alone
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.corpus.tables.texts import TextColumns
from parsuite.errors import InputError, UsageError
from parsuite.eval.scores import domains_for
from parsuite.eval.stats.resampling import check_level
from parsuite.forecast.drafts import drafts_of, without_unchecked_drafts
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.forecast import MOST_DIVERGENCE, expected_scores, is_unusual, suggestions, with_gain
from parsuite.forecast.gain import KnownLead, Rivalry, shared_metric
from parsuite.forecast.known_scores import Scored, combined_scores, measured_scores, recorded_scores
from parsuite.forecast.results import ExpectedScores, Forecast
from parsuite.forecast.worth_annotating import worth_annotating
from parsuite.model.annotation_record import AnnotationRecord, text_hashes
from parsuite.model.appraisal import UNKNOWN_TO_ENCODER
from parsuite.model.loading import as_trained
from parsuite.model.model import Model
from parsuite.model.profile import MOST_OVERLAP
from parsuite.model.trained import TrainedModel
from parsuite.runtime.progress import progress_bars

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 10
_DISPUTE = 0.5  # as a doubt: a word on which two models differ counts half as much each time that it is suggested


def forecast(
    model: Model | PathLike,
    text: Source,
    *,
    against: Model | PathLike | None = None,
    annotated: "Source | None" = None,
    domains: bool = False,
    domain_key: str | None = None,
    domain_pattern: str | None = None,
    level: float = 0.9,
    suggest: int = 10,
    mark_below: float | None = None,
    max_words: int = 500_000,
    text_column: str | None = None,
    id_column: str | None = None,
    domain_column: str | None = None,
    quoting: str | None = None,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Forecast:
    """Estimate the UPOS and LAS that a model will reach on a sample of `max_words` of a text, from its words alone.

    With another model as `against`, it also gives the gain to expect over that one, with an interval and a verdict.
    `annotated` is a treebank that the model was not trained on. Its domains sharpen the forecast, and most of all
    for domains of the same name. `suggest` is how many sentences to list as worth annotating; those that are
    annotated already are left out. The `drafts` mark for checking the words with a confidence under `mark_below`.
    With a `text_column`, the text is a table of texts, whose `domain_column` names their domains.

    Args:
        model: A model, its file or a language's code.
        text: The text. Its annotation is never read.
        domains: Whether each domain gets its own result.
        domain_key: Take the domains from `# KEY = …` comments.
        domain_pattern: Take the domains from `sent_id`, as this regular expression's first group.
        level: The level of the intervals.
        id_column: The table's column of ids; by default its rows are numbered.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
        input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
        seed: Fixes whatever is random.
        jobs: How many cores to use; by default all, up to 8.
        progress: Whether to show progress bars.
    """
    check_level(level)
    mark_below = None if mark_below is None else share("mark_below", mark_below)
    suggest, max_words = whole_number("suggest", suggest, 0), whole_number("max_words", max_words, 1)
    columns = TextColumns.of(text_column, id_column, domain_column, quoting)
    domains = domains or domain_column is not None
    loaded = as_trained(model)
    other = None if against is None else as_trained(against)
    reader = Reader(input_format, encoding, skip_invalid, "ignored", loaded.predictor.segmenter, columns=columns)
    with progress_bars(progress):
        gold = (
            None
            if annotated is None
            else read_non_empty(annotated, Reader("auto", encoding, skip_invalid, "unannotated"))
        )
        if gold:
            gold = without_unchecked_drafts(gold)
        sample = read_sample(text, reader, domain_key, whole_number("seed", seed, 0), max_words)
        found = domains_for(sample, domains, domain_key, domain_pattern).from_column(domain_column)
        new = gold and _new_to(loaded, gold)
        new = _new_to(other, new) if other and new else new
        judged = partial(_judged, sample, new, (domain_key, domain_pattern), found, jobs)
        parsed, parsed_gold, scored = judged(loaded)
        rival = judged(other) if other else None
    overall, by_domain = expected_scores(parsed, found.groups(), scored, level)
    rivalry = None
    if rival:
        rivalry = _rivalry(_Judged(parsed, parsed_gold, scored), rival, new)
        others, others_by_domain = expected_scores(rival.text, found.groups(), rival.scored, level)
        overall = with_gain(overall, others, rivalry, np.arange(len(sample)), level)
        by_domain = {
            name: with_gain(by_domain[name], others_by_domain[name], rivalry, members, level)
            for name, members in found.groups().items()
        }
    metric, usual = next(iter(parsed.confidences)), 100 * parsed.profile.usual_unknown
    is_aided = any(is_unusual(text.evidence) for each in scored.values() for text, _ in each)
    warnings = _warnings(by_domain or {sample.name: overall}, parsed, is_aided=is_aided)
    if rival and others.out_of_range and not overall.out_of_range:
        warnings.append("The other model cannot be forecast on this text, so the gain over it is not known either.")
    for each in warnings:
        _log.warning("%s", each)
    record = AnnotationRecord.among(loaded.data)
    recorded = max((score.words for score in record.scores.values()), default=0) if record else 0
    settings = {
        "level": level,
        "domains_from": found.source,
        "annotated_words": recorded + (int((new.has_tag_or_head() & ~is_unchecked(new)).sum()) if new else 0),
        "usual_unknown_rate": usual,
        "cross_validated": bool(recorded),
        **({"gain_metric": rivalry.metric} if rivalry else {}),
    }
    doubts = np.where(rivalry.differs, _DISPUTE, 0.0) if rivalry else 1 - parsed.corrected[metric]
    chosen = worth_annotating(parsed, doubts, suggest, _already_annotated(loaded, parsed, gold))
    listed = suggestions(parsed, metric, chosen, rivalry.differs if rivalry else None)
    return Forecast(overall, by_domain, listed, settings, warnings, drafts_of(parsed, chosen, found, mark_below))


class _Judged(NamedTuple):
    """One model's parses of the text and of the annotated sentences, and all that is known of its scores."""

    text: ParsedText
    gold: ParsedText | None
    scored: Scored


def _judged(
    sample: Sentences,
    gold: Sentences | None,
    domains_by: tuple[str | None, str | None],
    domains: Domains,
    jobs: int | None,
    model: TrainedModel,
) -> _Judged:
    parsed = ParsedText.of(model, sample, jobs)
    if not parsed.confidences:
        raise InputError("This model predicts no tags and no trees, so there is nothing to forecast.")
    scored = recorded_scores(model, parsed)
    if not gold:
        return _Judged(parsed, None, scored)
    parsed_gold = ParsedText.of(model, gold, jobs)
    measured = measured_scores(gold, parsed_gold, parsed, *domains_by, domains.names is not None)
    return _Judged(parsed, parsed_gold, combined_scores(scored, measured))


def _rivalry(own: _Judged, other: _Judged, gold: Sentences | None) -> Rivalry:
    if not (metric := shared_metric(own.text.confidences, other.text.confidences)):
        raise UsageError("The two models predict no column in common. Give another model as --against.")
    known = KnownLead.on(gold, own.gold, other.gold, metric) if gold and own.gold and other.gold else KnownLead()
    return replace(Rivalry.of(own.text, other.text, metric), known=known)


def _new_to(model: TrainedModel, gold: Sentences) -> Sentences:
    """Leave out the sentences that `adapt --annotated` was given. Its cross-validated score stands for them."""
    record = AnnotationRecord.among(model.data)
    if not record or not (is_learnt := record.has(gold)).any():
        return gold
    _log.info(
        "The model learnt from %s of %s. %s",
        counted(int(is_learnt.sum()), "sentence"),
        gold.name,
        "Its cross-validated score stands for them." if record.scores else "They are not scored.",
    )
    return gold.select(np.flatnonzero(~is_learnt))


def _already_annotated(model: TrainedModel, parsed: ParsedText, gold: Sentences | None) -> Sentences:
    """Return the given annotated sentences, and those of the text whose annotation the model learnt from."""
    text, record = parsed.sentences, AnnotationRecord.among(model.data)
    is_learnt = is_in_treebank(model, text)
    if known := [*(record.hashes if record else ()), *(text_hashes(gold) if gold else ())]:
        is_learnt |= np.isin(text_hashes(text), known)
    return Sentences.join([forms_alone(each) for each in (text.select(np.flatnonzero(is_learnt)), gold) if each])


def _warnings(texts: dict[str, ExpectedScores], parsed: ParsedText, *, is_aided: bool) -> list[str]:
    """A forecast `is_aided` if it knows the score on some text that is unusual too."""
    if not parsed.profile.held_out_words:
        return ["The treebank was too small to spare any sentences, so this model cannot judge itself. Train on more."]
    lost = [
        f"{name} is too far from the treebank to forecast: {each.unknown_rate:.0f} % of its words are unknown, where "
        f"{100 * parsed.profile.usual_unknown:.0f} % is usual{_divergence(each)}. It may be in another language, "
        "or be no running text. Its scores may be far lower than forecast."
        for name, each in texts.items()
        if each.out_of_range
    ]
    lost += [
        f"{name} is unlike the texts on which the forecast was fitted: its spelling is irregular, or its common words "
        "are not the treebank's. The intervals are wider for that. Check them with a few sentences as --annotated."
        for name, each in texts.items()
        if each.unusual and not each.out_of_range and not is_aided
    ]
    if len(lost) > _MOST_WARNINGS:
        lost[_MOST_WARNINGS:] = [f"The same holds for {counted(len(lost) - _MOST_WARNINGS, 'more domain')}."]
    if parsed.appraisal and parsed.appraisal.abroad == UNKNOWN_TO_ENCODER:
        lost.append(
            "The model's teacher hardly knew this script or these words. Check it with a few sentences as --annotated."
        )
    if (seen := parsed.overlap) > MOST_OVERLAP:
        lost.append(f"{100 * seen:.0f} % of this text is in the model's treebank. New text will score lower.")
    return lost


def _divergence(scores: ExpectedScores) -> str:
    return f", and it diverges by {scores.divergence:.1f} bits" if scores.divergence > MOST_DIVERGENCE else ""
