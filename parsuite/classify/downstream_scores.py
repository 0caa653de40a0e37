"""Scoring parsers by tasks that use their trees, beside their LAS."""

import math
import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import TypeAlias

import numpy as np

from parsuite.base.files import PathLike, short_names
from parsuite.base.messages import excerpt
from parsuite.classify.reading import DocumentReader, DocumentSource
from parsuite.classify.results import Agreement, Downstream
from parsuite.classify.tasks import Classification, Parse, Task, Triples
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, load_sentences, name_of
from parsuite.errors import InputError, UsageError
from parsuite.eval.counts import f1, tally
from parsuite.eval.stats.significance import pearson, spearman
from parsuite.model.archive import is_archive
from parsuite.model.loading import load_model
from parsuite.model.model import Model
from parsuite.model.prediction import Request

Parser: TypeAlias = Model | PathLike | Corpus | Parse


def downstream(
    gold: Source,
    parsers: Mapping[str, Parser] | Sequence[PathLike],
    *,
    triples: bool = True,
    train: DocumentSource | None = None,
    test: DocumentSource | None = None,
    tasks: Mapping[str, Task] | None = None,
    schemes: Mapping[str, Source] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    quoting: str | None = None,
    skip_invalid: bool = False,
    jobs: int | None = None,
) -> Downstream:
    """Score each parser by LAS and by each task, and correlate the two.

    A parser is a model, a file that holds its output, or a function from a Corpus to a Corpus. `triples` are judged by
    the `gold` trees. Labelled `train` and `test` documents add classification. Any of `tasks` gets a function that
    parses, and returns a score. `schemes` gives a parser of another annotation scheme its own gold, for LAS.

    Args:
        parsers: The parsers by their names, or a list of their files.
        text_column: The table's column of texts.
        label_column: The table's column of labels.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
        skip_invalid: Whether to go on past invalid input, and count it.
        jobs: How many cores to use; by default all, up to 8.
    """
    if (train is None) != (test is None):
        raise UsageError("Classification needs documents to train on and to test on. Give both --train and --test.")
    if train is None and (text_column or label_column or quoting):
        raise UsageError(
            "--text-column, --label-column and --quoting are for tables of documents. Add --train and --test."
        )
    reader, named = Reader("auto", encoding, skip_invalid), _named(parsers)
    if strangers := set(schemes or ()) - set(named):
        raise UsageError(
            f"There is a scheme for {', '.join(sorted(strangers))}, but the parsers are {', '.join(named)}."
        )
    reference = _treebank(gold, reader)
    golds = dict.fromkeys(named, reference) | {name: _treebank(each, reader) for name, each in (schemes or {}).items()}
    opened = {name: _opened(each, reader) for name, each in named.items()}
    chosen: dict[str, Task] = {"triples": Triples(reference)} if triples else {}
    baselines = {}
    if train is not None and test is not None:
        documents = DocumentReader(
            columns={"text": text_column, "label": label_column},
            encoding=encoding,
            quoting=quoting,
            skip_invalid=skip_invalid,
        )
        cutter = next((each.segment for each in opened.values() if isinstance(each, Model)), _segment_by_rules)
        sides = [documents.read(each, needs=("text", "label")) for each in (train, test)]
        chosen["classification"] = classification = Classification(sides[0], sides[1], cutter)
        baselines["classification"] = classification(None)
    chosen |= tasks or {}
    if not chosen or {"uas", "las"} & set(chosen):
        raise UsageError("Give at least one task, and call none of them uas or las.")
    scores = {name: _scores(_blind(each, jobs), golds[name], chosen) for name, each in opened.items()}
    las = [each["las"] for each in scores.values()]
    if len(las) < 3 or None in las:
        return Downstream(scores, baselines, {}, ["A correlation needs three parsers or more, each with a LAS."])
    columns = {task: np.array([[each["las"], each[task]] for each in scores.values()]).T for task in chosen}
    found = {task: (pearson(*each), spearman(*each)) for task, each in columns.items()}
    correlations = {task: Agreement(one.r, one.p, other.r, other.p) for task, (one, other) in found.items()}
    return Downstream(
        scores, baselines, correlations, [f"With {len(las)} parsers, a correlation is rough."] if len(las) < 10 else []
    )


def _scores(parse: Parse, gold: Corpus, tasks: Mapping[str, Task]) -> dict[str, float | None]:
    counts = tally(sentences_of(gold), sentences_of(parse(gold)), no_punct=False, full_labels=False)
    scores: dict[str, float | None] = {}
    for name in ("uas", "las"):
        scores[name] = float(f1(counts.counts_of(name).sum(axis=0))) if name in counts.marks else None
    for name, task in tasks.items():
        if not isinstance(score := task(parse), Real) or not math.isfinite(score):
            raise UsageError(f"The task {name} returned {excerpt(repr(score))}, but must return a finite number.")
        scores[name] = float(score)
    return scores


def _named(parsers: Mapping[str, Parser] | Sequence[PathLike]) -> dict[str, Parser]:
    if not parsers or isinstance(parsers, str):
        raise UsageError("Give a list of parsers: models, or files with their output.")
    if isinstance(parsers, Mapping):
        return dict(parsers)
    return dict(zip(short_names(parsers), parsers, strict=True))


def _treebank(source: Source, reader: Reader) -> Corpus:
    sentences = load_sentences(source, reader)
    if not sentences.is_annotated("head").any():
        raise InputError(f"{name_of(source, sentences)} has no trees. Give a treebank, or a parser's output.")
    return Corpus(sentences)


def _opened(parser: Parser, reader: Reader) -> Model | Parse:
    if isinstance(parser, str | os.PathLike) and is_archive(parser):
        return Model(load_model(parser))
    if isinstance(parser, str | os.PathLike | Corpus):
        return _looking_up(sentences_of(_treebank(parser, reader)))
    return parser


def _blind(parser: Model | Parse, jobs: int | None) -> Parse:
    """No parser sees the annotation of what it parses."""
    if isinstance(parser, Model):
        return lambda corpus: parser.parse(corpus, jobs=jobs)
    return lambda corpus: parser(Corpus(Request().blanked(sentences_of(corpus))))


def _looking_up(output: Sentences) -> Parse:
    def spelt(sentences: Sentences) -> list[str]:
        forms, bounds = sentences["form"].tolist(), sentences.offsets.tolist()
        return [" ".join(forms[start:end]) for start, end in pairwise(bounds)]

    own = spelt(output)
    numbers = {text: number for number, text in enumerate(own)}

    def parse(corpus: Corpus) -> Corpus:
        if (wanted := spelt(sentences_of(corpus))) == own:
            return Corpus(output)
        if missing := next((text for text in wanted if text not in numbers), None):
            raise InputError(
                f"{output.name} lacks the sentence {excerpt(missing)}. Parse all that the tasks need, or give a model."
            )
        return Corpus(output.select(np.array([numbers[text] for text in wanted], np.int64)))

    return parse


def _segment_by_rules(text: str) -> Corpus:
    reader = Reader("text")
    return Corpus(Sentences.join(list(reader.segmented(reader.pieces_of_string(text)))))
