"""Commands that say whether a gain is real."""

from typing import Annotated, Any

import typer

import parsuite
from parsuite.base.options import SHARE, Option, Range
from parsuite.cli import options
from parsuite.cli.flags import with_flags
from parsuite.cli.options import DOMAINS, ENCODING, LEVEL, METRIC, READING, RESAMPLES, SCORING, SEED, SKIP_INVALID, UNIT
from parsuite.cli.printing import Outputs, show
from parsuite.errors import UsageError

_POOLING = (
    Option("tau2", "reml", Range(str, "reml|dl"), "How the variance between datasets is estimated."),
    Option("interval", "widest", Range(str, "widest|knapp-hartung|z"), "The interval of the mean effect."),
)
_EFFECT = Option(
    "effect", "log-ratio", Range(str, "log-ratio|reduction"), "The measure of effect that is pooled across domains."
)
_FOR_OUTPUTS = (*DOMAINS[1:], *SCORING, UNIT, RESAMPLES, _EFFECT, *_POOLING, options.INPUT_FORMAT, SKIP_INVALID)


@with_flags(*DOMAINS, *SCORING, UNIT, RESAMPLES, LEVEL, _EFFECT, *_POOLING, *READING, options.QUOTING, SEED)
def compare(
    corpora: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GOLD BASELINE SYSTEM...", help="A system is a file, a folder, or NAME=FILE,FILE for several seeds."
        ),
    ] = None,
    scores: Annotated[str | None, typer.Option(metavar="TABLE", help="Compare a table of datasets by systems.")] = None,
    baseline: Annotated[str | None, typer.Option(metavar="NAME", help="The baseline in the table of --scores.")] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="The table of --scores holds error rates.")
    ] = False,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="The score to compare, such as uas or upos; by default las.")
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="NAME,NAME", help="The metrics of the paper's table, such as upos,uas,las.")
    ] = None,
    paper_table: options.PaperTables = None,
    report: options.Report = None,
    plot: options.Plot = None,
    score_plot: Annotated[str | None, typer.Option(metavar="FILE", help="Plot the scores by domain.")] = None,
    jobs: options.UnusedJobs = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Test systems against a baseline, within and across domains, and give a verdict."""
    outputs = Outputs(report, paper_table, main=plot, scores=score_plot)
    if scores and metrics:
        raise UsageError("A table of scores is compared by one metric. Name it with --metric.")
    if scores and baseline and not corpora:
        shared = {name: given.pop(name) for name in ("level", "encoding", "quoting")}
        if unused := [option.flag for option in _FOR_OUTPUTS if given[option.name] != option.default]:
            raise UsageError(
                f"{unused[0]} is for comparing parsers' outputs, and does nothing with --scores. Leave it out."
            )
        result = parsuite.compare_scores(scores, baseline, metric=metric, lower_is_better=lower_is_better, **shared)
    elif corpora and len(corpora) > 2 and not (scores or baseline or lower_is_better or given["quoting"]):
        del given["quoting"]
        result = parsuite.compare(*corpora, metric=metric or _main_metric(metrics), metrics=metrics or (), **given)
    elif scores and not corpora:
        raise UsageError(f"Name the baseline among the systems of {scores}: add --baseline NAME.")
    else:
        raise UsageError(
            "Use `parsuite compare GOLD BASELINE SYSTEM...` or `parsuite compare --scores TABLE --baseline NAME`."
        )
    outputs.show(result, format)


@with_flags(*_POOLING, LEVEL, ENCODING, options.QUOTING)
def meta(
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="A table with the columns name, effect and variance (or se).")
    ],
    report: options.Report = None,
    plot: options.Plot = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Pool a table of effects, and predict the effect in a new dataset."""
    outputs = Outputs(report, main=plot)
    outputs.show(parsuite.meta(table, **given), format)


@with_flags(
    Option("gain", None, Range(float, "POINTS"), "The gain to detect; by default that of SYSTEM over BASELINE."),
    Option("power", 0.8, SHARE, "The chance of showing the gain."),
    *(LEVEL, METRIC, UNIT, *SCORING, ENCODING, SKIP_INVALID),
)
def sample_size(
    corpora: Annotated[
        list[str] | None, typer.Argument(metavar="[GOLD BASELINE SYSTEM]", help="Outputs to estimate from.")
    ] = None,
    n: Annotated[
        int | None, typer.Option("-n", "--n", metavar="N", help="For Hoeffding's bound: the number of items.")
    ] = None,
    epsilon: Annotated[
        float | None, typer.Option(metavar="E", help="For Hoeffding's bound: the error, such as 0.01.")
    ] = None,
    delta: Annotated[
        float | None, typer.Option(metavar="D", help="For Hoeffding's bound: the chance of an error above --epsilon.")
    ] = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Say how large a test set must be: by Hoeffding's bound, or to show a given gain."""
    if not corpora and given["gain"] is None:
        show(parsuite.sample_size(n=n, epsilon=epsilon, delta=delta), format)
    elif corpora and len(corpora) == 3 and (n, epsilon, delta) == (None, None, None):
        show(parsuite.gain_sample_size(*corpora, **given), format)
    else:
        raise UsageError("Give either two of --n, --epsilon and --delta, or GOLD BASELINE SYSTEM.")


def _main_metric(metrics: str | None) -> str:
    """The verdict is by LAS, unless the table is to show only other metrics."""
    from parsuite.eval.counts import metrics_named  # it loads NumPy, which --help must not

    listed = metrics_named(metrics or "")
    return "las" if "las" in listed or not listed else listed[0]
