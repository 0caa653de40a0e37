"""Commands that score a system, that forecast its scores, and that measure what explains its drop."""

import logging
from dataclasses import replace
from typing import Annotated, Any

import typer

import parsuite
from parsuite.base.guard import check_draft_file, claim_outputs
from parsuite.base.messages import counted
from parsuite.base.options import CORPORA, SHARE, SWITCH, Option, Range, at_least
from parsuite.cli import options
from parsuite.cli.flags import with_flags
from parsuite.cli.options import DEVICE, DOMAINS, JOBS, LEVEL, METRIC, READING, RESAMPLES, SCORING, SEED, UNIT
from parsuite.cli.printing import Outputs
from parsuite.errors import UsageError
from parsuite.runtime.progress import progress_bars

_log = logging.getLogger(__name__)
_GOLD_TAGS = Option("keep_tags", False, SWITCH, "Let the model parse from the gold tags.")


@with_flags(
    Option("from_text", False, SWITCH, "Let the model parse the gold file's raw text, and score its segmenting too."),
    Option("official", False, SWITCH, "Score _ like any other value, as udeval does."),
    Option("intervals", False, SWITCH, "Add bootstrap intervals."),
    Option("breakdown", False, SWITCH, "Add scores by kind of word, and confusions."),
    Option("train", None, CORPORA, "The training data, to tell known words from unknown."),
    *(_GOLD_TAGS, *DOMAINS, *SCORING, UNIT, replace(RESAMPLES, default=2_000), LEVEL, *READING, SEED, JOBS, DEVICE),
)
def evaluate(
    corpora: Annotated[
        list[str],
        typer.Argument(metavar="GOLD SYSTEM", help="Gold, and then a parser's output. With --model, give gold alone."),
    ],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Parse the gold tokens or text, and score that.")
    ] = None,
    report: options.Report = None,
    plot: options.Plot = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Score tags and trees, overall and by domain."""
    if model is None and len(corpora) != 2:
        raise UsageError("Give two corpora, as in `parsuite eval GOLD SYSTEM`, or `parsuite eval GOLD --model MODEL`.")
    outputs = Outputs(report, main=plot)
    device = given.pop("device")
    with progress_bars(model is not None):
        if model:
            result = parsuite.evaluate(corpora, model=_load_after_finding(corpora, model, device), **given)
        else:
            result = parsuite.evaluate(*corpora, **given)
    outputs.show(result, format)


@with_flags(
    Option("over", "words", Range(str, "words|tags|chars"), "The units whose distributions are compared."),
    Option("ngram", None, at_least(1), "The length of the n-grams; by default 4 for chars, else 1."),
    Option("alpha", 0.5, Range(float, "A"), "The order of the Rényi divergence."),
    Option("system", None, Range(str, "FILE"), "Correlate with this output's scores."),
    Option("scores", None, Range(str, "TABLE"), "Correlate with these scores."),
    *(_GOLD_TAGS, METRIC, *DOMAINS, *options.TABLE_COLUMNS, *READING, SEED, JOBS, DEVICE),
)
def shift(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=options.CORPUS)],
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="Text, or a treebank.")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Correlate with this model's scores.")
    ] = None,
    report: options.Report = None,
    plot: options.Plot = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Measure how far text is from a treebank, and correlate that with scores."""
    outputs = Outputs(report, main=plot)
    device = given.pop("device")
    target = targets[0] if len(targets) == 1 else targets
    with progress_bars(model is not None):
        loaded = _load_after_finding([source, *targets], model, device) if model else None
        result = parsuite.shift(source, target, model=loaded, **given)
    outputs.show(result, format)


@with_flags(
    Option("against", None, Range(str, "MODEL"), "Also give the gain to expect over this model."),
    Option("annotated", None, CORPORA, "Annotated sentences that improve the forecast; repeatable."),
    Option("suggest", 10, at_least(0), "How many sentences to suggest annotating."),
    Option("mark_below", None, SHARE, "In -o, mark the words under this confidence, such as 0.9, for checking."),
    Option("max_words", 500_000, at_least(1), "Take a sample of this size from a longer text."),
    *(*DOMAINS, replace(LEVEL, default=0.9), *options.TABLE_COLUMNS, *READING, SEED, JOBS, DEVICE),
)
def forecast(
    model: options.ModelPath,
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help=options.CORPUS)],
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="Write the suggestions, to be corrected.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a file of suggestions that is there already.")
    ] = False,
    report: options.Report = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Estimate UPOS and LAS on text that nobody has annotated, and list the sentences most worth annotating."""
    outputs = Outputs(report)
    claim_outputs(output, report, replaces_drafts=True)
    if output:
        check_draft_file(output, force=force)
    device = given.pop("device")
    loaded = _load_after_finding([*texts, *(given["annotated"] or ())], model, device)
    if given["against"] is not None:
        given["against"] = parsuite.load(given["against"], device=device)
    result = parsuite.forecast(loaded, texts, progress=True, **given)
    if output:
        result.drafts.write(output, force=force)
        _log.info("Wrote %s: %s to correct.", output, counted(len(result.drafts), "sentence"))
    if output == "-":
        outputs.write(result)
    else:
        outputs.show(result, format)


def _load_after_finding(inputs: list[str], model: str, device: str) -> "parsuite.Model":
    from parsuite.corpus.file_lists import require_files

    require_files(inputs)
    return parsuite.load(model, device=device)
