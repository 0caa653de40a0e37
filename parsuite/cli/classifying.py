"""Commands for document classification."""

import importlib
import json
import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import parsuite
from parsuite.base.files import make_folder, output_format, short_names, write_text
from parsuite.base.guard import claim_outputs, refuse_foreign_folder
from parsuite.base.options import SWITCH, Option, Range
from parsuite.base.results import FORMATS, as_csv, presented
from parsuite.classify.settings import ClassifierSettings
from parsuite.cli import options
from parsuite.cli.flags import with_flags
from parsuite.cli.options import Format, ModelOutput, Plot, Report
from parsuite.cli.printing import Outputs, show
from parsuite.errors import UsageError
from parsuite.runtime.progress import progress_bars

app = typer.Typer(help="Classify documents across domains.", no_args_is_help=True)

_log = logging.getLogger(__name__)
_DOCUMENTS = "A folder with a subfolder for each class, a table of any format, or svmlight."
_TEXT, _LABEL, _DOMAIN = (
    Option(f"{name}_column", None, options.NAME, f"The column or key with the {name}.")
    for name in ("text", "label", "domain")
)
_DECODING = (
    options.ENCODING,
    options.QUOTING,
    replace(options.SKIP_INVALID, help="Go on past invalid documents, and name them."),
)
_READING = (_TEXT, replace(options.INPUT_FORMAT, help="auto, csv, jsonl, svmlight or lines."), *_DECODING)

OnlyDomains = Annotated[
    list[str] | None, typer.Option("--domain", metavar="NAME", help="Use only this domain's documents; repeatable.")
]
Scored = Annotated[
    list[str], typer.Argument(metavar="GOLD... SYSTEM...", help="Labelled documents, then classifiers or predictions.")
]


@app.command()
@with_flags(*ClassifierSettings.options().values(), _LABEL, _DOMAIN, *_READING)
def train(
    documents: Annotated[list[str], typer.Argument(metavar="TRAIN...", help=_DOCUMENTS)],
    output: ModelOutput = "classifier.parsuite",
    target: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Unlabelled documents; repeatable.")] = None,
    only: OnlyDomains = None,
    hold_out: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DOMAIN", help="Train without this domain; it is the target, if one is needed. Repeatable."
        ),
    ] = None,
    jobs: options.UnusedJobs = None,
    **given: Any,
) -> None:
    """Train a document classifier, and adapt it to a target."""
    from parsuite.classify.reading import DocumentReader

    claim_outputs(output)
    settings = {name: given.pop(name) for name in ClassifierSettings.options()}
    labelled = parsuite.classify.read(documents, labelled=True, **given)
    shared = {name: given[name] for name in ("encoding", "quoting", "skip_invalid")}  # the target may be no table
    unlabelled = (
        DocumentReader(columns={"text": given["text_column"]}, hint=True, **shared).read(target) if target else None
    )
    if hold_out and not target and ClassifierSettings.from_keywords(settings).needs_target:
        unlabelled = labelled.in_domains(*hold_out)
    source = labelled.outside_domains(*hold_out or ()).in_domains(*only or ())
    model = parsuite.classify.train(source, target=unlabelled, **settings)
    model.save(output)
    _log.info(
        "Wrote %s: %d classes, from %s documents.", output, len(model.labels), f"{model.info.data['documents']:,}"
    )


@app.command()
@with_flags(_DOMAIN, *_READING)
def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file that `parsuite classify train` wrote.")],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="Documents as for training, or a file with one on each line."),
    ] = None,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="FILE", help="The file to write; by default standard output.")
    ] = "-",
    scores: Annotated[bool, typer.Option("--scores", help="Add each label's probability or score.")] = False,
    only: OnlyDomains = None,
    format: Annotated[
        str | None,
        typer.Option("--format", metavar="|".join(FORMATS), help="By default what the suffix of -o names, or csv."),
    ] = None,
    **given: Any,
) -> None:
    """Write each document's id and label."""
    from parsuite.classify.classifier import predictions_of
    from parsuite.classify.results import Predictions

    if not inputs and sys.stdin.isatty():
        raise UsageError("Name an input file, or pipe documents in. To type them, give - as the input.")
    format = output_format(output, ("csv", *(name for name in FORMATS if name != "csv")), format)
    claim_outputs(output)
    classifier = parsuite.classify.load(model)
    batches = parsuite.classify.stream(inputs or "-", domains=only or (), **given)
    parts = (predictions_of(classifier, each, with_scores=scores) for each in batches)
    if format == "csv":
        texts = (as_csv(presented(each).tables[0], has_header=not number) for number, each in enumerate(parts))
        write_text(output, texts)
    else:  # the other formats need all rows at once, but none of the texts
        write_text(output, [Predictions.joined(list(parts)).render(format)])


@app.command("eval")
@with_flags(options.BY_DOMAIN, _LABEL, _DOMAIN, *_READING)
def evaluate(files: Scored, only: OnlyDomains = None, format: Format = "table", **given: Any) -> None:
    """Score classifiers, overall and by domain. With --format csv, `parsuite compare --scores` reads the result."""
    domains = given.pop("domains") or bool(given["domain_column"])
    show(parsuite.classify.evaluate(*_gold_and_systems(files, only, given), domains=domains), format)


@app.command()
@with_flags(options.BY_DOMAIN, options.RESAMPLES, options.LEVEL, options.SEED, _LABEL, _DOMAIN, *_READING)
def compare(
    files: Scored,
    only: OnlyDomains = None,
    paper_table: options.PaperTables = None,
    report: Report = None,
    plot: Plot = None,
    format: Format = "table",
    **given: Any,
) -> None:
    """Test classifiers against the first, within each domain and across them."""
    outputs = Outputs(report, paper_table, main=plot)
    domains = given.pop("domains") or bool(given["domain_column"])
    resampling = {name: given.pop(name) for name in ("resamples", "level", "seed")}
    outputs.show(
        parsuite.classify.compare(*_gold_and_systems(files, only, given), domains=domains, **resampling), format
    )


@app.command()
@with_flags(options.SEED)
def problems(
    groups: Annotated[
        str | None, typer.Argument(metavar="[PROBLEM]", help="A number, or four groups: hockey,ibm,baseball,mac.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="List a random sample.")] = None,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="DIR", help="Write the problem's documents here.")
    ] = None,
    format: Format = "table",
    **given: Any,
) -> None:
    """List the 288 cross-domain problems of 20 Newsgroups, or write one as JSON Lines."""
    from parsuite.classify.results import ProblemList

    if output and not groups:
        raise UsageError("Name the problem to write, such as: parsuite classify problems 160 -o news")
    chosen = [parsuite.classify.problem(groups)] if groups else parsuite.classify.problems(sample, **given)
    parts = ("source-train", "source-test", "target-train", "target-test")
    if output:
        is_own = all(Path(output, f"{name}.jsonl").is_file() for name in parts)
        refuse_foreign_folder(Path(output), is_own=is_own, holding="problem's documents")
    for name in parts if output else ():
        rows = (
            {"id": each.id, "label": each.label, "text": each.content} for each in chosen[0].documents(*name.split("-"))
        )
        write_text(make_folder(str(output)) / f"{name}.jsonl", (json.dumps(row) + "\n" for row in rows))
    show(ProblemList([vars(each) for each in chosen]), format)


@app.command()
@with_flags(options.SEED, options.JOBS)
def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help="101, 102, 201, 202, rlrs, 302, meta or adaptation.")],
    problems: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw this many problems.")] = None,
    groups: Annotated[
        list[str] | None, typer.Option(metavar="A,B,C,D", help="Use this problem, by groups or number; repeatable.")
    ] = None,
    report: Report = None,
    plot: Plot = None,
    format: Format = "table",
    **given: Any,
) -> None:
    """Rerun one of the lecture's comparisons on 20 Newsgroups, beside the slides' figures."""
    if problems and groups:
        raise UsageError("--problems draws problems, and --groups names them. Give one of the two.")
    outputs = Outputs(report, main=plot)
    outputs.show(parsuite.classify.study(name, problems=groups or problems, progress=True, **given), format)


@app.command()
@with_flags(
    Option("train", None, Range(str, "FILE"), "Labelled documents, to add a task of classification."),
    Option("test", None, Range(str, "FILE"), "Labelled documents, to test that classification on."),
    Option("triples", True, SWITCH, "Leave out predicate-argument triples."),
    *(_TEXT, _LABEL, *_DECODING, options.JOBS),
)
def downstream(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A treebank, for LAS and the triples.")],
    parsers: Annotated[list[str], typer.Argument(metavar="PARSER...", help="Models, or files with parsers' output.")],
    task: Annotated[
        list[str] | None, typer.Option(metavar="MODULE:FUNCTION", help="Run a task of your own; repeatable.")
    ] = None,
    scheme: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=GOLD", help="Gold for one parser, in its own annotation scheme; repeatable."),
    ] = None,
    report: Report = None,
    plot: Plot = None,
    format: Format = "table",
    **given: Any,
) -> None:
    """Score parsers by tasks that use their trees, and correlate that with LAS."""
    outputs = Outputs(report, main=plot)
    tasks = {each: _imported(each) for each in task or ()}
    schemes = dict(each.partition("=")[::2] for each in scheme or ())
    with progress_bars():
        result = parsuite.classify.downstream(gold, parsers, tasks=tasks, schemes=schemes, **given)
    outputs.show(result, format)


def _gold_and_systems(files: list[str], only: list[str] | None, reading: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The systems start at the first classifier, or at predictions before it. Without one, gold has other texts."""
    from parsuite.classify.predictions import holds_other_documents, holds_predictions, read_predictions
    from parsuite.model.archive import is_archive

    first = next((at for at, each in enumerate(files) if is_archive(each)), None)
    if first is None:
        first = 1
        while first < len(files) - 1 and holds_other_documents(files[first], files[0], reading):
            first += 1
    options = reading["text_column"], reading["encoding"]
    first = next((at for at in range(1, first) if holds_predictions(files[at], *options)), first)
    if not 0 < first < len(files):
        raise UsageError("Give labelled documents first, and then a classifier or a file of predictions.")
    gold = parsuite.classify.read(files[:first], labelled=True, **reading).in_domains(*only or ())
    systems = (
        each if is_archive(each) else read_predictions(each, gold, reading["encoding"], reading["quoting"])
        for each in files[first:]
    )
    return gold, dict(zip(short_names(files[first:]), systems, strict=True))


def _imported(name: str) -> Any:
    module, _, function = name.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module.removesuffix(".py")), function)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise UsageError(
            f"Cannot load the task {name}: {error}. Give MODULE:FUNCTION, such as mytasks:score."
        ) from error
    finally:
        sys.path.pop()
