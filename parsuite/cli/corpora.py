"""Commands about corpora."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import parsuite
from parsuite.base.files import DRAWING_SUFFIXES, make_folder, require_suffix, write_text
from parsuite.base.guard import claim_outputs, refuse_existing
from parsuite.base.messages import counted
from parsuite.base.options import CORPORA, SWITCH, Option, at_least
from parsuite.base.results import visible
from parsuite.cli.flags import with_flags
from parsuite.cli.options import CORPUS, ENCODING, INPUT_FORMAT, JOBS, READING, SEED, SKIP_INVALID, Format, Report
from parsuite.cli.printing import Outputs, show
from parsuite.errors import OutputError, UsageError

_log = logging.getLogger(__name__)

catalogue = typer.Typer(help="List or download the corpora that have names.", no_args_is_help=True)

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help=CORPUS)]


@with_flags(INPUT_FORMAT, ENCODING)
def check(files: Files, format: Format = "table", **given: Any) -> None:
    """Count what treebanks hold, and list every fault and likely slip with its line."""
    result = parsuite.check(files, **given)
    for problem in result.problems:
        typer.echo(visible(str(problem)), err=True)
    for doubt in result.doubts:
        typer.echo(visible(f"Doubt: {doubt}"), err=True)
    show(result, format)
    raise typer.Exit(0 if result.ok else 1)


@with_flags(
    Option("against", None, CORPORA, "List the differences of convention from this treebank; repeatable."),
    Option("limit", 200, at_least(0), "The most to list; 0 for all."),
    *(ENCODING, SKIP_INVALID, SEED, JOBS),
)
def audit(files: Files, report: Report = None, format: Format = "table", **given: Any) -> None:
    """List the likeliest errors in a treebank's annotation. The treebank is only read."""
    outputs = Outputs(report)
    outputs.show(parsuite.audit(files, progress=True, **given), format)


@with_flags(SEED, *READING)
def split(
    files: Files,
    output: Annotated[str, typer.Option("-o", "--output", metavar="DIR", help="Where the parts go.")] = "split",
    shares: Annotated[
        str | None,
        typer.Option(metavar="TRAIN,DEV,TEST", help="The percentages for train, dev and test; by default 80,10,10."),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, metavar="K", help="Write K pairs of train and test files.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace parts that are there already.")] = False,
    **given: Any,
) -> None:
    """Split a treebank by document: into train, dev and test, or into folds."""
    if shares and folds:
        raise UsageError("--shares and --folds exclude each other. Give one.")
    wanted = _parse_shares(shares or "80,10,10")
    seed = given.pop("seed")
    corpus = parsuite.read(files, **given)
    if folds:
        pairs = enumerate(parsuite.folds(corpus, folds, seed=seed), 1)
        parts = {
            f"fold-{number}/{name}": part
            for number, pair in pairs
            for name, part in zip(("train", "test"), pair, strict=True)
        }
    else:
        parts = dict(zip(("train", "dev", "test"), parsuite.split(corpus, shares=wanted, seed=seed), strict=True))
    paths = {Path(output, f"{name}.conllu"): part for name, part in parts.items() if len(part)}
    earlier = [*Path(output).glob("fold-*/t*.conllu")] if folds else [Path(output, f"{name}.conllu") for name in parts]
    for path in sorted(set(earlier) - set(paths)):
        if path.exists() and _is_part_of(parsuite.read(path, skip_invalid=True), corpus):
            raise OutputError(f"{path} is of an earlier split, and would overlap the new parts. Name another -o.")
    for path in paths:
        if not force:
            refuse_existing(path, "Choose another folder with -o, or pass --force.")
        make_folder(path.parent)
        claim_outputs(path)
    for path, part in paths.items():
        part.write(path)
        _log.info("Wrote %s: %s, %s.", path, counted(len(part), "sentence"), counted(part.word_count, "word"))


@with_flags(
    Option("errors", False, SWITCH, "Draw only the sentences that differ from gold."),
    Option("limit", 10, at_least(0), "The most sentences to draw; 0 for all."),
    *(ENCODING, SKIP_INVALID),
)
def show_trees(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="[GOLD] FILE", help="A parsed file. With a gold file before it, the differences are marked."
        ),
    ],
    gold: Annotated[str | None, typer.Option(metavar="FILE", help="Another way to give the gold file.")] = None,
    sentence: Annotated[
        list[str] | None,
        typer.Option("-s", "--sentence", metavar="ID", help="A sent_id, a number or a range; repeatable."),
    ] = None,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="FILE", help="Write the trees to an .svg or .txt file.")
    ] = "-",
    **given: Any,
) -> None:
    """Draw parses as trees, in the terminal or as SVG."""
    *golds, parsed = [*filter(None, [gold]), *files]
    if len(golds) > 1:
        raise UsageError("Give one file, as in `parsuite show FILE`, or two, as in `parsuite show GOLD SYSTEM`.")
    if output != "-":
        require_suffix(output, DRAWING_SUFFIXES)
        claim_outputs(output)
    drawing = parsuite.show(parsed, gold=golds[0] if golds else None, sentences=sentence or (), **given)
    if output == "-":
        write_text("-", [drawing.text])
    else:
        drawing.save(output)


def _is_part_of(part: "parsuite.Corpus", whole: "parsuite.Corpus") -> bool:
    """A separate test file shares only a few short sentences with the treebank."""
    sentences = {tuple(sentence.forms) for sentence in whole}
    return 2 * sum(tuple(sentence.forms) in sentences for sentence in part) > len(part)


def _parse_shares(text: str) -> tuple[float, float, float]:
    try:
        train, dev, test = map(float, text.split(","))
    except ValueError:
        raise UsageError(f"--shares is {text!r}, but must be three numbers, such as 80,10,10 or 90,0,10.") from None
    return train, dev, test


@catalogue.command("list")
def list_corpora(format: Format = "table") -> None:
    """List the corpora, and say which are on this machine."""
    show(parsuite.list_corpora(), format)


@catalogue.command()
def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Such as ewt, gum:test, fr or de_gsd:dev.")],
) -> None:
    """Download corpora, check them, and print their paths."""
    for name in names:
        for path in parsuite.fetch_corpus(name):
            typer.echo(visible(str(path)))
