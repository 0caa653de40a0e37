"""Commands that make and use models."""

import logging
import sys
from collections.abc import Callable
from typing import Annotated

import typer

import parsuite
from parsuite.cli.options import CORPUS, Encoding, Format, InputFormat, Jobs, ModelPath, Seed, SkipInvalid, show
from parsuite.errors import UsageError
from parsuite.files import check_writable
from parsuite.progress import progress_bars

_log = logging.getLogger(__name__)

Inputs = Annotated[list[str] | None, typer.Argument(metavar="[INPUT]...", help=f"{CORPUS} By default standard input.")]
Output = Annotated[
    str, typer.Option("-o", "--output", metavar="FILE", help="By default standard output.", show_default=False)
]
KeepTags = Annotated[bool, typer.Option("--keep-tags", help="Keep and use the input's LEMMA, UPOS, XPOS and FEATS.")]
Keep = Annotated[str, typer.Option(metavar="NAMES", help="Keep some of lemma,upos,xpos,feats and, in `tag`, tree.")]
UnusedSeed = Annotated[int, typer.Option("--seed", metavar="N", help="Accepted, though nothing here is random.")]


def demo(
    output: Annotated[str, typer.Option("-o", "--output", metavar="DIR", help="Where the files go.")] = "demo-output",
    seed: Seed = 0,
    jobs: Jobs = None,
    format: Format = "table",
) -> None:
    """Train, parse, compare and report on the sample corpus, offline."""
    with progress_bars():
        result = parsuite.demo(output, seed=seed, jobs=jobs)
    show(result, format)


def train(
    treebanks: Annotated[list[str], typer.Argument(metavar="TRAIN...", help=CORPUS)],
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="MODEL", help="The file to write.")
    ] = "model.parsuite",
    dev: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A treebank to score at the end.")] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Text of the target domain; repeatable.")
    ] = None,
    weights: Annotated[str | None, typer.Option(metavar="ppl|FILE", help="A weight for each sentence.")] = None,
    from_model: Annotated[str | None, typer.Option("--from", metavar="MODEL", help="Go on training this one.")] = None,
    parser: Annotated[
        str | None, typer.Option(metavar="mst2|mst1|none", help="Second order (default), first order, or tags alone.")
    ] = None,
    no_features: Annotated[bool, typer.Option("--no-features", help="Do not learn FEATS.")] = False,
    no_lemmas: Annotated[bool, typer.Option("--no-lemmas", help="Do not learn LEMMA.")] = False,
    update: Annotated[str, typer.Option(metavar="pa|perceptron|mira", help="The learning rule.")] = "pa",
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Passes; by default 5 to 20, by size.")] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
    format: Format = "table",
) -> None:
    """Train a segmenter, a tagger and a parser on a treebank."""
    check_writable(output, inputs=[*treebanks, *(dev or []), *(target or []), *filter(None, [weights, from_model])])
    model = parsuite.train(
        treebanks,
        dev=dev or None,
        target=target or None,
        weights=weights,
        from_model=from_model,
        parser=parser,
        features=not no_features,
        lemmas=not no_lemmas,
        update=update,
        epochs=epochs,
        seed=seed,
        jobs=jobs,
        encoding=encoding,
        skip_invalid=skip_invalid,
        progress=True,
    )
    model.save(output)
    _log.info("Wrote %s.", output)
    if dev and output != "-":
        show(model.info, format)


def _annotating(method: str, summary: str) -> Callable[..., None]:
    def command(
        model: ModelPath,
        inputs: Inputs = None,
        output: Output = "-",
        input_format: InputFormat = "auto",
        keep_tags: KeepTags = False,
        keep: Keep = "",
        confidence: Annotated[bool, typer.Option("--confidence", help="Add calibrated probabilities to MISC.")] = False,
        encoding: Encoding = None,
        skip_invalid: SkipInvalid = False,
        jobs: Jobs = None,
        seed: UnusedSeed = 0,
    ) -> None:
        if not inputs and sys.stdin.isatty():
            raise UsageError("Name an input file, or pipe text in. To type it, give - as the input.")
        check_writable(output, inputs=[model, *(inputs or [])])
        annotate = getattr(parsuite.load(model), method)
        with progress_bars(output != "-" or not sys.stdout.isatty()):
            annotate(
                inputs or "-",
                output,
                input_format=input_format,
                encoding=encoding,
                skip_invalid=skip_invalid,
                keep_tags=keep_tags,
                keep=keep.split(","),
                confidence=confidence,
                jobs=jobs,
            )

    command.__doc__ = summary
    return command


parse = _annotating("parse_file", "Parse raw text or a treebank. Its annotation is never read, unless it is kept.")
tag = _annotating("tag_file", "Tag without parsing.")


def info(model: ModelPath, format: Format = "table") -> None:
    """Show a model's settings and the fingerprint of its training data."""
    show(parsuite.load(model).info, format)
