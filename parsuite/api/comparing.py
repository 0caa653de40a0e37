"""Settling whether one system is better than another. Nothing here loads Numba."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from parsuite.api.inputs.systems import System, named_runs
from parsuite.api.scoring import read_output
from parsuite.base.files import PathOrFile, is_open
from parsuite.corpus.domains import Domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.corpus.tables.numbers import read_sheet, sheet_of
from parsuite.errors import UsageError
from parsuite.eval.compare.comparison import Comparison
from parsuite.eval.compare.effect_tables import read_effects
from parsuite.eval.compare.runs import Method
from parsuite.eval.compare.score_tables import read_scores
from parsuite.eval.compare.table_comparison import compare_table
from parsuite.eval.compare.tallies import compare_tallies
from parsuite.eval.counts import METRICS, metric_named, metrics_named, tally
from parsuite.eval.scores import domains_for
from parsuite.eval.stats.meta import MetaAnalysis, meta_analysis
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.resampling import Resampling, by_unit, check_level
from parsuite.eval.stats.sample_size import GainSampleSize, HoeffdingBound, hoeffding, size_for_gain


def compare(
    gold: Source,
    *systems: System,
    metric: str = "las",
    metrics: str | Sequence[str] = (),
    domains: bool | Domains = False,
    domain_key: str | None = None,
    domain_pattern: str | None = None,
    no_punct: bool = False,
    full_labels: bool = False,
    unit: str = "sentence",
    resamples: int = 10_000,
    level: float = 0.95,
    effect: str = "log-ratio",
    tau2: str = "reml",
    interval: str = "widest",
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    seed: int = 0,
) -> Comparison:
    """Test each system against the first, the baseline: within each domain, and across them.

    A system is a file, a folder or a Corpus. To name it, or to give the outputs of several seeds, write
    `{"name": [output, output]}`. The verdict is by `metric`. The result's `paper_table` shows the `metrics`, side by
    side.

    Args:
        gold: The annotated corpus to score against.
        systems: The baseline, and then the systems to test against it.
        domains: Whether each domain gets its own result.
        domain_key: Take the domains from `# KEY = …` comments.
        domain_pattern: Take the domains from `sent_id`, as this regular expression's first group.
        no_punct: Whether to leave punctuation out of UAS and LAS.
        full_labels: Whether to compare the subtypes of relations too.
        unit: What is resampled and tested, `sentence` or `document`.
        resamples: How many resamples to draw.
        level: The level of intervals and tests, such as 0.95.
        effect: The measure that is pooled across domains, `log-ratio` or `reduction`.
        tau2: How the variance between datasets is estimated, `reml` or `dl`.
        interval: The interval of the mean effect, `widest`, `knapp-hartung` or `z`.
        input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
        seed: Fixes whatever is random.
    """
    metric, shown, named = metric_named(metric), metrics_named(metrics), named_runs(systems)
    resampling = Resampling(unit=unit, resamples=resamples, level=level, seed=seed)
    method = Method(resampling, Pooling(tau2=tau2, interval=interval, level=level), effect)
    reader = Reader(input_format, encoding, skip_invalid, "unannotated")
    expected = read_non_empty(gold, reader)
    found_domains = domains_for(expected, domains, domain_key, domain_pattern)
    options = {"no_punct": no_punct, "full_labels": full_labels}
    tallies = {
        name: [tally(expected, read_output(gold, each, reader), **options) for each in outputs]
        for name, outputs in named.items()
    }
    return compare_tallies(expected, tallies, found_domains, method, metric, shown)


def compare_scores(
    table: PathOrFile | Mapping[str, Mapping[str, float | None] | Sequence[float | None]],
    baseline: str,
    *,
    metric: str | None = None,
    lower_is_better: bool = False,
    level: float = 0.95,
    encoding: str | None = None,
    quoting: str | None = None,
) -> Comparison:
    """Compare systems by a table of datasets and systems: a file, or `{system: {dataset: score}}`.

    A system's scores may also be a list, with the datasets in the same order for all.
    `metric` picks the column of scores, where a table in long layout has several.

    Args:
        table: The scores.
        baseline: The name of the system that the others are tested against.
        lower_is_better: Whether the scores are error rates.
        level: The level of intervals and tests, such as 0.95.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
    """
    check_level(level)
    if isinstance(table, Mapping):
        sheet = sheet_of(["system", "dataset", "score"], _score_rows(table))
    else:
        sheet = read_sheet(table, encoding, quoting)
    scores = read_scores(sheet, baseline, metric, skips_summaries=not isinstance(table, Mapping))
    return compare_table(
        scores, sheet.name, baseline, metric=metric or "score", lower_is_better=lower_is_better, level=level
    )


def meta(
    table: PathOrFile | Iterable[tuple[str, float, float]],
    *,
    tau2: str = "reml",
    interval: str = "widest",
    level: float = 0.95,
    encoding: str | None = None,
    quoting: str | None = None,
) -> MetaAnalysis:
    """Pool effects of any kind: a file with the columns name, effect and variance, or such rows.

    Args:
        table: The effects.
        tau2: How the variance between datasets is estimated, `reml` or `dl`.
        interval: The interval of the mean effect, `widest`, `knapp-hartung` or `z`.
        level: The level of intervals and tests, such as 0.95.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
    """
    pooling = Pooling(tau2=tau2, interval=interval, level=level)
    columns = ["name", "effect", "variance"]
    if hasattr(table, "columns"):  # a data frame would yield the names of its columns
        raise UsageError("Give the rows of a data frame, as in frame[['name', 'effect', 'variance']].values.tolist().")
    is_file = isinstance(table, str | os.PathLike) or is_open(table)
    sheet = read_sheet(table, encoding, quoting) if is_file else sheet_of(columns, table)  # type: ignore[arg-type]
    effects, notes = read_effects(sheet)
    result = meta_analysis(effects, pooling)
    return replace(result, notes=(*notes, *result.notes))


def sample_size(*, n: int | None = None, epsilon: float | None = None, delta: float | None = None) -> HoeffdingBound:
    """Solve Hoeffding's bound for the one that is not given. `epsilon` and `delta` are between 0 and 1.

    Args:
        n: The number of items in the test set.
    """
    return hoeffding(n, epsilon, delta)


def gain_sample_size(
    gold: Source,
    baseline: Source,
    system: Source,
    *,
    gain: float | None = None,
    power: float = 0.8,
    level: float = 0.95,
    metric: str = "las",
    unit: str = "sentence",
    no_punct: bool = False,
    full_labels: bool = False,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> GainSampleSize:
    """Estimate how large a test set must be to show a `gain` in points: by default, that between the outputs.

    Args:
        gold: The annotated corpus to score against.
        baseline: The baseline's output for the gold corpus.
        system: That of the system.
        power: The wanted chance of showing the gain.
        level: The level of intervals and tests, such as 0.95.
        metric: The score to use, such as `las`, `uas` or `upos`.
        unit: What is resampled and tested, `sentence` or `document`.
        no_punct: Whether to leave punctuation out of UAS and LAS.
        full_labels: Whether to compare the subtypes of relations too.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
    """
    metric, reader = metric_named(metric), Reader("auto", encoding, skip_invalid, "unannotated")
    expected = read_non_empty(gold, reader)
    units = Resampling(unit=unit, level=level).units_of(expected)
    outputs = (read_output(gold, each, reader) for each in (baseline, system))
    tallies = (tally(expected, each, no_punct=no_punct, full_labels=full_labels) for each in outputs)
    before, after = (by_unit(each.counts_of(metric), units) for each in tallies)
    return size_for_gain(before, after, gain, power=power, level=level, metric=METRICS[metric], unit=unit)


def _score_rows(table: Mapping[str, Any]) -> list[tuple[str, object, object]]:
    named = {system: dict(scores.items()) for system, scores in table.items() if hasattr(scores, "items")}
    if not named and all(isinstance(each, Collection) and not isinstance(each, str) for each in table.values()):
        if len(sizes := {len(each) for each in table.values()}) > 1:
            raise UsageError(
                f"The lists have from {min(sizes)} to {max(sizes)} scores. Give one for each dataset, or None."
            )
        named = {system: {f"dataset {at}": each for at, each in enumerate(table[system], 1)} for system in table}
    if len(named) < len(table):
        raise UsageError("Give the scores as {system: {dataset: score}}, or as {system: [score, score, …]}.")
    return [(system, dataset, score) for system, scores in named.items() for dataset, score in scores.items()]
