"""Scoring a system's output. Nothing here loads Numba."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.domains import Domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.corpus.text.rebuilding import text_of
from parsuite.errors import UsageError
from parsuite.eval.breakdown import break_down
from parsuite.eval.counts import tally
from parsuite.eval.pairing import paired_files
from parsuite.eval.scores import Evaluation, domains_for, summarise
from parsuite.eval.stats.resampling import Resampling
from parsuite.model.handle import Handle, trained_of

if TYPE_CHECKING:
    from parsuite.model.model import Model


def evaluate(
    gold: Source,
    system: "Source | None" = None,
    *,
    model: "Model | None" = None,
    keep_tags: bool = False,
    from_text: bool = False,
    domains: bool | Domains = False,
    domain_key: str | None = None,
    domain_pattern: str | None = None,
    no_punct: bool = False,
    full_labels: bool = False,
    official: bool = False,
    intervals: bool = False,
    unit: str = "sentence",
    resamples: int = 2_000,
    level: float = 0.95,
    breakdown: bool = False,
    train: "Source | None" = None,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Score a `system`'s output, or a `model` on the gold tokens, as the CoNLL 2018 shared task does.

    With `keep_tags` the model parses from the gold tags, which are then not scored. With `from_text` it parses the
    gold corpus's raw text, so that its errors of words and sentences count too.
    `intervals` adds bootstrap intervals over each `unit`: `sentence` or `document`. `breakdown` adds scores by
    kind of word; known words are those of `train`, or else of the model.
    Gold words that lack a column are left out of its score, and counted. `official` scores them as `udeval` does.
    With `skip_invalid`, a broken tree counts as unannotated: not scored in gold, and wrong in the output.

    Args:
        gold: The annotated corpus to score against.
        domains: Whether each domain gets its own result.
        domain_key: Take the domains from `# KEY = …` comments.
        domain_pattern: Take the domains from `sent_id`, as this regular expression's first group.
        no_punct: Whether to leave punctuation out of UAS and LAS.
        full_labels: Whether to compare the subtypes of relations too.
        resamples: How many resamples to draw.
        level: The level of intervals and tests, such as 0.95.
        input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        seed: Fixes whatever is random.
        jobs: How many cores to use; by default all, up to 8.
    """
    if (system is None) == (model is None):
        raise UsageError("Give either a system's output or a model to score.")
    if model is not None and not isinstance(model, Handle):
        raise UsageError(f"model is a {type(model).__name__}, but must be a Model. Get one from parsuite.load.")
    if official and (no_punct or full_labels or keep_tags):
        raise UsageError("--official scores as udeval does. Leave out --no-punct, --full-labels and --keep-tags.")
    if from_text and (model is None or keep_tags):
        raise UsageError("--from-text has a model parse raw text. Give --model, and leave out --keep-tags.")
    if keep_tags and model is None:
        raise UsageError("--keep-tags has a model parse from the gold tags. Give --model, or leave it out.")
    resampling = Resampling(unit=unit, resamples=resamples, level=level, seed=seed)
    reader = Reader(input_format, encoding, skip_invalid, "unannotated")
    expected = read_non_empty(gold, reader)
    found_domains = domains_for(expected, domains, domain_key, domain_pattern)
    if model is not None:
        trained_of(model).warn_if_trained_on(expected, expected.name)
        found = output_for(expected, model, keep_tags=keep_tags, from_text=from_text, jobs=jobs)
    else:
        assert system is not None
        found = read_output(gold, system, reader)
    counted = tally(expected, found, no_punct=no_punct, full_labels=full_labels, official=official)
    result = summarise(counted, found_domains, resampling if intervals or unit != "sentence" else None)
    if train is not None:
        vocabulary = read_non_empty(train, Reader("auto", encoding, skip_invalid, "ignored"))["form"].compact().values
        return replace(result, breakdown=break_down(counted, expected["form"].codes_in(vocabulary) >= 0))
    if breakdown:
        return replace(
            result,
            breakdown=break_down(counted, trained_of(model).predictor.knows(expected["form"]) if model else None),
        )
    return result


def read_output(gold: Source, system: Source, reader: Reader) -> Sentences:
    """Read a system's output. Two folders are paired by the names of their files."""
    if isinstance(gold, str | os.PathLike) and isinstance(system, str | os.PathLike):
        system = paired_files(gold, system, reader)
    return read_non_empty(system, reader)


def output_for(
    gold: Sentences, model: "Model", *, keep_tags: bool, from_text: bool = False, jobs: int | None
) -> Sentences:
    """Return what a model makes of the gold's words or text. Gold tags that it was given never pass for its own."""
    if from_text:
        return sentences_of(model.parse_text(text_of(gold), input_format="text", jobs=jobs))
    annotate = model.parse if keep_tags or "head" in trained_of(model).predictor.columns else model.tag
    kept = ("lemma", "upos", "xpos", "feats") if keep_tags else ()
    return sentences_of(annotate(Corpus(gold), keep=kept, jobs=jobs)).without(kept)
