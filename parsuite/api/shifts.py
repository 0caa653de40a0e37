"""Measuring the shift between two corpora. Nothing here loads Numba."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from parsuite.api.scoring import evaluate, read_output
from parsuite.base.files import PathLike
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.domains import Domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import MAX_SAMPLE_WORDS, sample_with_domains
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, filled, read_non_empty, stream_sentences
from parsuite.corpus.tables.numbers import read_sheet
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.text.rebuilding import texts_of
from parsuite.corpus.text.rules import Rules
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.errors import InputError, UsageError
from parsuite.eval.compare.score_tables import read_domain_scores
from parsuite.eval.counts import METRICS, metric_named
from parsuite.eval.scores import domains_for
from parsuite.eval.shift import Counting, Shift, measure_shift, with_scores

if TYPE_CHECKING:
    from parsuite.model.model import Model

_MOST_MISCUT = 0.05  # as a share of the words


def shift(
    source: Source,
    target: Source,
    *,
    over: str = "words",
    ngram: int | None = None,
    alpha: float = 0.5,
    system: "Source | None" = None,
    model: "Model | None" = None,
    keep_tags: bool = False,
    scores: PathLike | Mapping[str, float] | None = None,
    metric: str = "las",
    domains: bool | Domains = False,
    domain_key: str | None = None,
    domain_pattern: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    domain_column: str | None = None,
    quoting: str | None = None,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Shift:
    """Measure how far the target, and each of its domains, is from the source, `over` words, tags or chars.

    To correlate that with scores, give a `system`'s output or a `model` (the target must then be annotated), or
    the `scores` by domain. With `keep_tags` the model parses from the target's tags.
    Unannotated text of more than two million words is sampled.
    With a `text_column`, the target is a table of texts, whose `domain_column` names their domains.

    Args:
        source: The treebank, or other text, to measure from.
        target: The text to measure.
        ngram: The length of the n-grams; by default 4 for chars, else 1.
        alpha: The order of the Rényi divergence.
        metric: The score to use, such as `las`, `uas` or `upos`.
        domains: Whether each domain gets its own result.
        domain_key: Take the domains from `# KEY = …` comments.
        domain_pattern: Take the domains from `sent_id`, as this regular expression's first group.
        id_column: The table's column of ids; by default its rows are numbered.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
        input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
        seed: Fixes whatever is random.
        jobs: How many cores to use; by default all, up to 8.
    """
    counting = Counting(over=over, ngram=ngram or (4 if over == "chars" else 1), alpha=alpha)
    if (given := sum(each is not None for each in (system, model, scores))) > 1:
        raise UsageError("--system, --model and --scores exclude each other. Give one.")
    is_for_scores = text_column is None and isinstance(scores, str | os.PathLike)
    columns = TextColumns.of(text_column, id_column, domain_column, None if is_for_scores else quoting)
    domains = domains or domain_column is not None
    scoring = system is not None or model is not None
    known = read_sample(source, Reader("auto", encoding, skip_invalid, "ignored"), None, seed)
    rules = AdaptedSegmenter(Rules.of(next(known.batches(100_000))))  # to cut raw text like the source
    reader = Reader(
        input_format, encoding, skip_invalid, "unannotated" if scoring else "ignored", rules, columns=columns
    )
    is_whole = scoring or isinstance(domains, Domains)
    new = read_non_empty(target, reader) if is_whole else read_sample(target, reader, domain_key, seed)
    found = domains_for(new, domains or bool(given), domain_key, domain_pattern).from_column(domain_column)
    is_raw = reader.has_cut_text and not any(frame.line_per_word for frame in new.frames)
    recut = _cut_alike(known, rules) if is_raw and over != "tags" else None
    result = measure_shift(recut or known, new, found, counting)
    if recut:
        note = "Rules cannot find the source's words in raw text, so both sides are counted in the rules' own pieces."
        result = replace(result, notes=[*result.notes, note])
    if scores is not None:
        table = (
            read_domain_scores(read_sheet(scores, encoding, quoting), metric)
            if isinstance(scores, str | os.PathLike)
            else scores
        )
        return with_scores(result, table, None, "score")
    if not scoring:
        return result
    metric, output = metric_named(metric), None if system is None else Corpus(read_output(target, system, reader))
    scored = evaluate(Corpus(new), output, model=model, keep_tags=keep_tags, domains=found, jobs=jobs)
    if (overall := getattr(scored.overall, metric)) is None:
        raise InputError(f"{METRICS[metric]} cannot be scored, as a file lacks its columns. Choose another --metric.")
    by_domain = {name: getattr(each, metric) for name, each in scored.domains.items()}
    return with_scores(result, by_domain, overall, METRICS[metric])


def _cut_alike(source: Sentences, rules: AdaptedSegmenter) -> Sentences | None:
    """Return the source as the rules cut its text, if that gives quite other words, as in Chinese or Vietnamese."""
    reader = Reader("lines", segmenter=rules, is_quiet=True)
    recut = Sentences.join(list(reader.segmented(reader.pieces_of_string("\n".join(texts_of(source))))))
    return recut if abs(recut.word_count - source.word_count) > _MOST_MISCUT * source.word_count else None


def read_sample(source: Source, reader: Reader, key: str | None, seed: int, words: int = MAX_SAMPLE_WORDS) -> Sentences:
    return filled(sample_with_domains(stream_sentences(source, reader), words, seed, key), source)
