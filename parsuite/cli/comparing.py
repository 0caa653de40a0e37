"""Commands that say whether a gain is real."""

from typing import Annotated

import typer

import parsuite
from parsuite.cli import options
from parsuite.errors import UsageError

Tau2 = Annotated[str, typer.Option(metavar="reml|dl", help="How the variance between datasets is estimated.")]
Interval = Annotated[str, typer.Option(metavar="knapp-hartung|z", help="The interval of the mean effect.")]


def compare(
    corpora: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GOLD BASELINE SYSTEM...", help="A system is a file, a folder, or NAME=FILE,FILE for several seeds."
        ),
    ] = None,
    scores: Annotated[str | None, typer.Option(metavar="TABLE", help="Compare a table of datasets by systems.")] = None,
    baseline: Annotated[str | None, typer.Option(metavar="NAME", help="The baseline in that table.")] = None,
    lower_is_better: Annotated[bool, typer.Option("--lower-is-better", help="That table holds errors.")] = False,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="By default las. Also uas, upos, mlas, …")] = None,
    domains: options.ByDomain = False,
    domain_key: options.DomainKey = None,
    domain_pattern: options.DomainPattern = None,
    no_punct: options.NoPunct = False,
    full_labels: options.FullLabels = False,
    unit: options.Unit = "sentence",
    resamples: options.Resamples = 10_000,
    level: options.Level = 0.95,
    effect: Annotated[str, typer.Option(metavar="log-ratio|reduction", help="What is pooled.")] = "log-ratio",
    tau2: Tau2 = "reml",
    interval: Interval = "knapp-hartung",
    report: options.Report = None,
    plot: options.Plot = None,
    score_plot: Annotated[str | None, typer.Option(metavar="FILE", help="Plot the scores by domain.")] = None,
    input_format: options.InputFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Test systems against a baseline, within and across domains, and give a verdict."""
    files = [file for each in corpora or [] for file in (each, *each.partition("=")[2].split(","))]
    outputs = options.Outputs([*files, scores], report, main=plot, scores=score_plot)
    if scores and baseline and not corpora:
        result = parsuite.compare_scores(
            scores, baseline, metric=metric, lower_is_better=lower_is_better, level=level, encoding=encoding
        )
    elif corpora and len(corpora) > 2 and not (scores or baseline or lower_is_better):
        result = parsuite.compare(
            *corpora,
            metric=metric or "las",
            domains=domains,
            domain_key=domain_key,
            domain_pattern=domain_pattern,
            no_punct=no_punct,
            full_labels=full_labels,
            unit=unit,
            resamples=resamples,
            level=level,
            effect=effect,
            tau2=tau2,
            interval=interval,
            input_format=input_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
            seed=seed,
        )
    elif scores and not corpora:
        raise UsageError(f"Name the baseline among the systems of {scores}: add --baseline NAME.")
    else:
        raise UsageError(
            "Use `parsuite compare GOLD BASELINE SYSTEM...` or `parsuite compare --scores TABLE --baseline NAME`."
        )
    outputs.show(result, format)


def meta(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="With the columns name, effect and variance (or se).")],
    tau2: Tau2 = "reml",
    interval: Interval = "knapp-hartung",
    level: options.Level = 0.95,
    report: options.Report = None,
    plot: options.Plot = None,
    encoding: options.Encoding = None,
    format: options.Format = "table",
) -> None:
    """Pool a table of effects, and predict the effect in a new dataset."""
    outputs = options.Outputs([table], report, main=plot)
    outputs.show(parsuite.meta(table, tau2=tau2, interval=interval, level=level, encoding=encoding), format)


def sample_size(
    corpora: Annotated[
        list[str] | None, typer.Argument(metavar="[GOLD BASELINE SYSTEM]", help="Outputs to estimate from.")
    ] = None,
    n: Annotated[int | None, typer.Option("-n", "--n", metavar="N", help="Hoeffding: the number of items.")] = None,
    epsilon: Annotated[float | None, typer.Option(metavar="E", help="Hoeffding: the error, such as 0.01.")] = None,
    delta: Annotated[float | None, typer.Option(metavar="D", help="Hoeffding: the chance of a larger one.")] = None,
    gain: Annotated[float | None, typer.Option(metavar="POINTS", help="By default that between the outputs.")] = None,
    power: Annotated[float, typer.Option(metavar="SHARE", help="The chance of showing the gain.")] = 0.8,
    level: options.Level = 0.95,
    metric: options.Metric = "las",
    unit: options.Unit = "sentence",
    no_punct: options.NoPunct = False,
    full_labels: options.FullLabels = False,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    format: options.Format = "table",
) -> None:
    """Say how large a test set must be: by Hoeffding's bound, or to show a given gain."""
    if not corpora and gain is None:
        options.show(parsuite.sample_size(n=n, epsilon=epsilon, delta=delta), format)
    elif corpora and len(corpora) == 3 and (n, epsilon, delta) == (None, None, None):
        result = parsuite.gain_sample_size(
            *corpora,
            gain=gain,
            power=power,
            level=level,
            metric=metric,
            unit=unit,
            no_punct=no_punct,
            full_labels=full_labels,
            encoding=encoding,
            skip_invalid=skip_invalid,
        )
        options.show(result, format)
    else:
        raise UsageError("Give either two of --n, --epsilon and --delta, or GOLD BASELINE SYSTEM with --gain.")
