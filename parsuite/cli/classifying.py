"""Commands for document classification."""

import importlib
import json
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import parsuite
from parsuite.cli.options import (
    ByDomain,
    Encoding,
    Format,
    Jobs,
    Level,
    ModelOutput,
    Outputs,
    Plot,
    Report,
    Resamples,
    Seed,
    show,
)
from parsuite.errors import UsageError
from parsuite.files import check_writable, make_folder, short_names, write_text
from parsuite.progress import progress_bars

app = typer.Typer(help="Classify documents across domains.", no_args_is_help=True)

_log = logging.getLogger(__name__)
_DOCUMENTS = "A folder with one for each class, CSV, TSV, JSON Lines or svmlight."
_LEARNERS = (
    "nn, nn-manhattan, nb, nb-bernoulli, perceptron, averaged-perceptron, pa, mira, cw, ds08, sgd, l1-svm, l2-svm, "
    "l1-lr or l2-lr."
)

TextColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column or key with the text.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column or key with the class.")]
DomainColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column or key with the domain.")]
InputFormat = Annotated[str, typer.Option(metavar="NAME", help="auto, csv, jsonl, svmlight or lines.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Go on past invalid documents, and name them.")]
Scored = Annotated[
    list[str], typer.Argument(metavar="GOLD... SYSTEM...", help="Labelled documents, then classifiers or predictions.")
]


@app.command()
def train(
    documents: Annotated[list[str], typer.Argument(metavar="TRAIN...", help=_DOCUMENTS)],
    output: ModelOutput = "classifier.parsuite",
    target: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Unlabelled documents; repeatable.")] = None,
    learner: Annotated[str, typer.Option(metavar="NAME", help=_LEARNERS)] = "l2-svm",
    features: Annotated[
        str | None, typer.Option(metavar="tfidf|counts|binary", help="By default tfidf; binary for EM.")
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="NAME", help="classifier, ppl, ppl-ratio, lsi, kmm, kliep or random.")
    ] = None,
    quantiles: Annotated[
        int | None, typer.Option(min=1, metavar="Q", help="Replace each weight by its quantile.")
    ] = None,
    clip: Annotated[float | None, typer.Option(metavar="C", help="Cap the weights at C times their mean.")] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="self-training, tri-training, em, hard-em or scl.")
    ] = "none",
    target_weight: Annotated[float, typer.Option(metavar="λ", help="What a target document counts.")] = 1.0,
    rlrs: Annotated[int | None, typer.Option(metavar="R", help="Average R runs, each in a random subspace.")] = None,
    rlrs_share: Annotated[float, typer.Option(metavar="SHARE", help="The features that a subspace lacks.")] = 0.25,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    input_format: InputFormat = "auto",
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Train a document classifier, and adapt it to a target."""
    check_writable(output, inputs=[*documents, *(target or [])])
    reading: dict[str, Any] = {"text_column": text_column, "encoding": encoding, "skip_invalid": skip_invalid}
    model = parsuite.classify.train(
        parsuite.classify.read(
            documents, labelled=True, label_column=label_column, input_format=input_format, **reading
        ),
        target=parsuite.classify.read(target, **reading) if target else None,
        learner=learner,
        features=features,
        weights=weights,
        quantiles=quantiles,
        clip=clip,
        method=method,
        target_weight=target_weight,
        rlrs=rlrs,
        rlrs_share=rlrs_share,
        seed=seed,
    )
    model.save(output)
    _log.info(
        "Wrote %s: %d classes, from %s documents.", output, len(model.labels), f"{model.info.data['documents']:,}"
    )


@app.command()
def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file that `parsuite classify train` wrote.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="As for training, or a document a line.")
    ] = None,
    output: Annotated[str, typer.Option("-o", "--output", metavar="FILE", help="By default standard output.")] = "-",
    text_column: TextColumn = None,
    input_format: InputFormat = "auto",
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
    format: Format = "csv",
) -> None:
    """Write each document's id and label."""
    from parsuite.classify.results import Predictions

    if not inputs and sys.stdin.isatty():
        raise UsageError("Name an input file, or pipe documents in. To type them, give - as the input.")
    check_writable(output, inputs=[model, *(inputs or [])])
    classifier = parsuite.classify.load(model)
    documents = parsuite.classify.read(
        inputs or "-", text_column=text_column, input_format=input_format, encoding=encoding, skip_invalid=skip_invalid
    )
    result = Predictions([each.id or each.place for each in documents], classifier.predict(documents))
    write_text(output, [result.render(format)])


@app.command("eval")
def evaluate(
    files: Scored,
    domains: ByDomain = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    domain_column: DomainColumn = None,
    input_format: InputFormat = "auto",
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
    format: Format = "table",
) -> None:
    """Score classifiers, overall and by domain. With --format csv, `parsuite compare --scores` reads the result."""
    gold, systems = _gold_and_systems(
        files, text_column, label_column, domain_column, input_format, encoding, skip_invalid
    )
    show(parsuite.classify.evaluate(gold, systems, domains=domains or bool(domain_column)), format)


@app.command()
def compare(
    files: Scored,
    domains: ByDomain = False,
    resamples: Resamples = 10_000,
    level: Level = 0.95,
    report: Report = None,
    plot: Plot = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    domain_column: DomainColumn = None,
    input_format: InputFormat = "auto",
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
    seed: Seed = 0,
    format: Format = "table",
) -> None:
    """Test classifiers against the first, within each domain and across them."""
    outputs, by_domain = Outputs(files, report, main=plot), domains or bool(domain_column)
    gold, systems = _gold_and_systems(
        files, text_column, label_column, domain_column, input_format, encoding, skip_invalid
    )
    outputs.show(
        parsuite.classify.compare(gold, systems, domains=by_domain, resamples=resamples, level=level, seed=seed), format
    )


@app.command()
def problems(
    groups: Annotated[
        str | None, typer.Argument(metavar="[PROBLEM]", help="A number, or four groups: hockey,ibm,baseball,mac.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="List a random sample.")] = None,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="DIR", help="Write the problem's documents here.")
    ] = None,
    seed: Seed = 0,
    format: Format = "table",
) -> None:
    """List the 288 cross-domain problems of 20 Newsgroups, or write one as JSON Lines."""
    from parsuite.classify.results import ProblemList

    if output and not groups:
        raise UsageError("Name the problem to write, such as: parsuite classify problems 160 -o news")
    chosen = [parsuite.classify.problem(groups)] if groups else parsuite.classify.problems(sample, seed=seed)
    for name in ("source-train", "source-test", "target-train", "target-test") if output else ():
        rows = (
            {"id": each.id, "label": each.label, "text": each.content} for each in chosen[0].documents(*name.split("-"))
        )
        write_text(make_folder(str(output)) / f"{name}.jsonl", (json.dumps(row) + "\n" for row in rows))
    show(ProblemList([vars(each) for each in chosen]), format)


@app.command()
def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help="101, 102, 201, 202, rlrs, 302, meta or adaptation.")],
    problems: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw this many problems.")] = None,
    groups: Annotated[
        list[str] | None, typer.Option(metavar="A,B,C,D", help="Use this problem, by groups or number; repeatable.")
    ] = None,
    report: Report = None,
    plot: Plot = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    format: Format = "table",
) -> None:
    """Rerun one of the lecture's comparisons on 20 Newsgroups, beside the slides' figures."""
    if problems and groups:
        raise UsageError("--problems draws problems, and --groups names them. Give one of the two.")
    outputs = Outputs([], report, main=plot)
    outputs.show(
        parsuite.classify.study(name, problems=groups or problems, seed=seed, jobs=jobs, progress=True), format
    )


@app.command()
def downstream(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A treebank, for LAS and the triples.")],
    parsers: Annotated[list[str], typer.Argument(metavar="PARSER...", help="Models, or files with parsers' output.")],
    train: Annotated[
        str | None, typer.Option(metavar="FILE", help="Labelled documents, to add classification.")
    ] = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Those to test it on.")] = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="MODULE:FUNCTION", help="Run a task of your own; repeatable.")
    ] = None,
    no_triples: Annotated[bool, typer.Option("--no-triples", help="Leave out predicate-argument triples.")] = False,
    scheme: Annotated[
        list[str] | None, typer.Option(metavar="NAME=GOLD", help="That parser's gold, in its own scheme; repeatable.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    report: Report = None,
    plot: Plot = None,
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
    jobs: Jobs = None,
    format: Format = "table",
) -> None:
    """Score parsers by tasks that use their trees, and correlate that with LAS."""
    outputs = Outputs([gold, *parsers, train, test], report, main=plot)
    with progress_bars():
        result = parsuite.classify.downstream(
            gold,
            parsers,
            triples=not no_triples,
            train=train,
            test=test,
            tasks={each: _imported(each) for each in task or ()},
            schemes=dict(each.partition("=")[::2] for each in scheme or ()),
            text_column=text_column,
            label_column=label_column,
            encoding=encoding,
            skip_invalid=skip_invalid,
            jobs=jobs,
        )
    outputs.show(result, format)


def _gold_and_systems(
    files: list[str],
    text: str | None,
    label: str | None,
    domain: str | None,
    input_format: str,
    encoding: str | None,
    skip: bool,
) -> tuple[Any, dict[str, str]]:
    """The systems start at the first classifier. Without one, only the first file is gold."""
    from parsuite.model.archive import is_archive

    first = next((at for at, each in enumerate(files) if is_archive(each)), 1)
    if not 0 < first < len(files):
        raise UsageError("Give labelled documents first, and then a classifier or a file of predictions.")
    gold = parsuite.classify.read(
        files[:first],
        labelled=True,
        text_column=text,
        label_column=label,
        domain_column=domain,
        input_format=input_format,
        encoding=encoding,
        skip_invalid=skip,
    )
    return gold, dict(zip(short_names(files[first:]), files[first:], strict=True))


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
