"""Commands that use models."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import parsuite
from parsuite.base.files import CORPUS_FORMATS, output_format, write_text
from parsuite.base.guard import claim_outputs
from parsuite.base.options import SWITCH, Option, Range
from parsuite.cli.flags import with_flags
from parsuite.cli.options import (
    CORPUS,
    DEVICE,
    ENCODING,
    JOBS,
    READING,
    SCHEDULER,
    SEED,
    SKIP_INVALID,
    TABLE_COLUMNS,
    Format,
    ModelOutput,
    ModelPath,
    UnusedJobs,
)
from parsuite.cli.printing import show
from parsuite.errors import InputError, UsageError
from parsuite.runtime.progress import progress_bars

_log = logging.getLogger(__name__)

Inputs = Annotated[list[str] | None, typer.Argument(metavar="[INPUT]...", help=f"{CORPUS} By default standard input.")]
Output = Annotated[
    str,
    typer.Option(
        "-o", "--output", metavar="FILE", help="The file to write; by default standard output.", show_default=False
    ),
]
Votes = Annotated[str | None, typer.Option("--weights", metavar="N,N,…", help="The weight of each vote.")]
UnusedSeed = Annotated[int, typer.Option("--seed", metavar="N", help="Accepted, though nothing here is random.")]


@with_flags(SEED, JOBS)
def demo(
    output: Annotated[str, typer.Option("-o", "--output", metavar="DIR", help="Where the files go.")] = "demo-output",
    format: Format = "table",
    **given: Any,
) -> None:
    """Train, parse, compare and report on the sample corpus, offline."""
    with progress_bars():
        result = parsuite.demo(output, **given)
    show(result, format)


def _annotating(use: Literal["parse", "tag"], summary: str) -> Callable[..., None]:
    @with_flags(
        Option("keep_tags", False, SWITCH, "Keep and use the input's LEMMA, UPOS, XPOS and FEATS."),
        Option("keep", None, Range(str, "NAMES"), "Keep some of lemma,upos,xpos,feats and, in `tag`, tree."),
        Option("confidence", False, SWITCH, "Add calibrated probabilities to MISC."),
        Option(
            "output_format",
            None,
            Range(str, "NAME"),
            "conllu, or a row for each word: csv, tsv, jsonl, parquet or xlsx.",
        ),
        Option("keep_columns", None, Range(str, "NAMES"), "Repeat these columns of a table beside each word."),
        Option("offsets", False, SWITCH, "Add to CoNLL-U where each word stands in the raw text."),
        *(*TABLE_COLUMNS, *READING, JOBS, DEVICE, SCHEDULER),
        defaults=False,
    )
    def command(
        model: ModelPath, inputs: Inputs = None, output: Output = "-", seed: UnusedSeed = 0, **given: Any
    ) -> None:
        if not inputs and sys.stdin.isatty():
            raise UsageError("Name an input file, or pipe text in. To type it, give - as the input.")
        output_format(output, CORPUS_FORMATS, given.get("output_format"))
        claim_outputs(output)
        from parsuite.api.loading import load_for

        _check_inputs(inputs or [], has_output=output != "-")
        annotate = getattr(load_for(use, model, given.pop("device", DEVICE.default)), f"{use}_file")
        with progress_bars(output != "-" or not sys.stdout.isatty()):
            annotate(inputs or "-", output, **given)

    command.__doc__ = summary
    return command


def _check_inputs(inputs: list[str], *, has_output: bool) -> None:
    """Fail now, as a language's model may take minutes to build."""
    from parsuite.corpus.file_lists import named_files

    for name in inputs:
        try:
            named_files(name)
        except InputError as error:
            if has_output or name == inputs[0] or name != inputs[-1] or ":" in name:
                raise
            raise InputError(f"{error} If it is the file to write, put -o before it.") from None


parse = _annotating("parse", "Parse raw text or a treebank. Its annotation is never read, unless it is kept.")
tag = _annotating("tag", "Tag without parsing.")


def info(
    model: ModelPath,
    card: Annotated[bool, typer.Option("--card", help="Print a model card, in Markdown.")] = False,
    format: Format = "table",
) -> None:
    """Describe a model and its training data, or show the findings in a study's folder."""
    from parsuite.api.loading import load_for
    from parsuite.model.archive import CLASSIFIER, CLUSTERS, kind_of

    if card:
        write_text("-", [load_for("info", model).info.card])
    elif Path(model).is_dir():
        show(parsuite.load_study(model), format)
    elif (kind := kind_of(model)) == CLUSTERS:
        show(parsuite.load_clusters(model), format)
    else:
        show((parsuite.classify.load(model) if kind == CLASSIFIER else load_for("info", model)).info, format)


def ensemble(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Saved models. The first segments text, and wins ties.")
    ],
    output: ModelOutput = "model.parsuite",
    weights: Votes = None,
) -> None:
    """Save several models as one, in which they vote."""
    claim_outputs(output)
    parsuite.ensemble(models, weights=_numbers(weights)).save(output)
    _log.info("Wrote %s.", output)


@with_flags(ENCODING, SKIP_INVALID)
def vote(
    outputs: Annotated[
        list[str], typer.Argument(metavar="PARSED...", help="Any parsers' output. The first wins ties.")
    ],
    output: Output = "-",
    weights: Votes = None,
    jobs: UnusedJobs = None,
    seed: UnusedSeed = 0,
    **given: Any,
) -> None:
    """Combine parsed files by votes and a spanning tree."""
    output_format(output, CORPUS_FORMATS)
    claim_outputs(output)
    parsuite.vote(outputs, weights=_numbers(weights), **given).write(output)


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(name) for name in text.split(",")]
    except ValueError:
        raise UsageError(f"--weights is {text!r}, but must be numbers, such as 2,1,1.") from None
