"""Commands that score a system, that forecast its scores, and that measure what explains its drop."""

from typing import Annotated

import typer

import parsuite
from parsuite.cli import options
from parsuite.errors import UsageError
from parsuite.files import check_writable
from parsuite.progress import progress_bars

GoldTags = Annotated[bool, typer.Option("--keep-tags", help="Let the model parse from the gold tags.")]


def evaluate(
    corpora: Annotated[list[str], typer.Argument(metavar="GOLD SYSTEM", help="Or, with --model, gold files alone.")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Parse the gold tokens, and score that.")
    ] = None,
    keep_tags: GoldTags = False,
    domains: options.ByDomain = False,
    domain_key: options.DomainKey = None,
    domain_pattern: options.DomainPattern = None,
    no_punct: options.NoPunct = False,
    full_labels: options.FullLabels = False,
    intervals: Annotated[bool, typer.Option("--intervals", help="Add bootstrap intervals.")] = False,
    unit: options.Unit = "sentence",
    resamples: options.Resamples = 2_000,
    level: options.Level = 0.95,
    breakdown: Annotated[bool, typer.Option("--breakdown", help="Add scores by kind of word, and confusions.")] = False,
    train: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The training data, to tell known words from unknown.")
    ] = None,
    report: options.Report = None,
    plot: options.Plot = None,
    input_format: options.InputFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Score tags and trees, overall and by domain."""
    if model is None and len(corpora) != 2:
        raise UsageError("Give two corpora, as in `parsuite eval GOLD SYSTEM`, or `parsuite eval GOLD --model MODEL`.")
    outputs = options.Outputs([*corpora, model, *(train or [])], report, main=plot)
    with progress_bars(model is not None):
        result = parsuite.evaluate(
            corpora if model else corpora[0],
            None if model else corpora[1],
            model=parsuite.load(model) if model else None,
            keep_tags=keep_tags,
            domains=domains,
            domain_key=domain_key,
            domain_pattern=domain_pattern,
            no_punct=no_punct,
            full_labels=full_labels,
            intervals=intervals,
            unit=unit,
            resamples=resamples,
            level=level,
            breakdown=breakdown,
            train=train or None,
            seed=seed,
            input_format=input_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
            jobs=jobs,
        )
    outputs.show(result, format)


def shift(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=options.CORPUS)],
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="Text, or a treebank.")],
    over: Annotated[str, typer.Option(metavar="words|tags|chars", help="What is counted.")] = "words",
    ngram: Annotated[int | None, typer.Option(min=1, metavar="N", help="By default 4 for chars, else 1.")] = None,
    alpha: Annotated[float, typer.Option(metavar="A", help="The order of the Rényi divergence.")] = 0.5,
    system: Annotated[str | None, typer.Option(metavar="FILE", help="Correlate with this output's scores.")] = None,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Correlate with this model's scores.")
    ] = None,
    keep_tags: GoldTags = False,
    scores: Annotated[str | None, typer.Option(metavar="TABLE", help="Correlate with these scores.")] = None,
    metric: options.Metric = "las",
    domains: options.ByDomain = False,
    domain_key: options.DomainKey = None,
    domain_pattern: options.DomainPattern = None,
    report: options.Report = None,
    plot: options.Plot = None,
    input_format: options.InputFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Measure how far text is from the source, and how that goes with the scores."""
    outputs = options.Outputs([source, *targets, system, model, scores], report, main=plot)
    with progress_bars(model is not None):
        result = parsuite.shift(
            source,
            targets[0] if len(targets) == 1 else targets,
            over=over,
            ngram=ngram,
            alpha=alpha,
            system=system,
            model=parsuite.load(model) if model else None,
            keep_tags=keep_tags,
            scores=scores,
            metric=metric,
            domains=domains,
            domain_key=domain_key,
            domain_pattern=domain_pattern,
            input_format=input_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
            seed=seed,
            jobs=jobs,
        )
    outputs.show(result, format)


def forecast(
    model: options.ModelPath,
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help=options.CORPUS)],
    annotated: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A treebank not trained on, to sharpen it; repeatable.")
    ] = None,
    domains: options.ByDomain = False,
    domain_key: options.DomainKey = None,
    domain_pattern: options.DomainPattern = None,
    level: options.Level = 0.9,
    suggest: Annotated[int, typer.Option(min=0, metavar="N", help="How many sentences to suggest annotating.")] = 10,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="Write those, parsed, to be corrected.")
    ] = None,
    max_words: Annotated[int, typer.Option(min=1, metavar="N", help="A longer text is sampled.")] = 500_000,
    report: options.Report = None,
    input_format: options.InputFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Estimate UPOS and LAS on text that nobody has annotated, and list the sentences most worth annotating."""
    inputs = [model, *texts, *(annotated or [])]
    outputs = options.Outputs(inputs, report)
    if output:
        check_writable(output, inputs=inputs)
    result = parsuite.forecast(
        model,
        texts,
        annotated=annotated or None,
        domains=domains,
        domain_key=domain_key,
        domain_pattern=domain_pattern,
        level=level,
        suggest=suggest,
        max_words=max_words,
        input_format=input_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        seed=seed,
        jobs=jobs,
        progress=True,
    )
    if output:
        result.drafts.write(output)
    if output != "-":
        outputs.show(result, format)
