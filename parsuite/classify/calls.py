"""The library's functions for documents.

A source of documents is a folder with one for each class, a table of any format, svmlight, a list of those, or
`Document`s. For other options than the usual, pass what `read` returns.
"""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Unpack

import numpy as np

from parsuite.base import keywords
from parsuite.base.checks import require_choice, whole_number
from parsuite.base.options import takes
from parsuite.classify.classifier import Classifier
from parsuite.classify.documents import Documents, chosen_by_domain
from parsuite.classify.lectures.newsgroups import Problem
from parsuite.classify.lectures.studies import STUDIES, run_study
from parsuite.classify.predictions import System, labels_by
from parsuite.classify.reading import DocumentReader, DocumentSource
from parsuite.classify.results import ClassifierEvaluation, Study
from parsuite.classify.scoring import compare_marks, domains_of, score_labels
from parsuite.classify.settings import ClassifierSettings
from parsuite.classify.training import train_classifier
from parsuite.errors import UsageError
from parsuite.eval.compare.comparison import Comparison
from parsuite.eval.stats.resampling import Resampling
from parsuite.runtime.progress import progress_bars
from parsuite.runtime.threads import thread_count

_log = logging.getLogger(__name__)
_USUAL = DocumentReader(columns={})
_BATCH_CHARACTERS = 10_000_000
_LABELLED = ("text", "label")


def read(
    source: DocumentSource,
    *,
    labelled: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    domain_column: str | None = None,
    input_format: str = "auto",
    encoding: str | None = None,
    quoting: str | None = None,
    skip_invalid: bool = False,
) -> Documents:
    """Read documents. If they must be `labelled`, one without a label is an error; else a line may be a document.

    Args:
        source: A folder, a file or `Document`s, or a list of files and folders.
        text_column: The table's column of texts.
        label_column: The table's column of labels.
        domain_column: The table's column of domains.
        input_format: `auto`, `csv`, `jsonl`, `svmlight` or `lines`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
        skip_invalid: Whether to go on past invalid input, and count it.
    """
    columns = {"text": text_column, "label": label_column, "domain": domain_column}
    reader = DocumentReader(
        columns=columns, input_format=input_format, encoding=encoding, quoting=quoting, skip_invalid=skip_invalid
    )
    return reader.read(source, needs=_LABELLED if labelled else ("text",))


def stream(
    source: DocumentSource,
    *,
    size: int = 2_000,
    domains: Collection[str] = (),
    text_column: str | None = None,
    domain_column: str | None = None,
    input_format: str = "auto",
    encoding: str | None = None,
    quoting: str | None = None,
    skip_invalid: bool = False,
) -> Iterator[Documents]:
    """Read up to `size` documents at a time, so that memory stays flat. `domains` keeps only those.

    Args:
        source: A folder, a file or `Document`s, or a list of files and folders.
        text_column: The table's column of texts.
        domain_column: The table's column of domains.
        input_format: `auto`, `csv`, `jsonl`, `svmlight` or `lines`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
        skip_invalid: Whether to go on past invalid input, and count it.
    """
    columns = {"text": text_column, "domain": domain_column}
    reader = DocumentReader(
        columns=columns, input_format=input_format, encoding=encoding, quoting=quoting, skip_invalid=skip_invalid
    )
    documents = chosen_by_domain(reader.stream(source), only=[domains] if isinstance(domains, str) else domains)
    batch, characters, size = [], 0, whole_number("size", size, 1)
    for document in documents:
        batch.append(document)
        characters += len(document.content)
        if len(batch) == size or characters > _BATCH_CHARACTERS:
            yield Documents(tuple(batch))
            batch, characters = [], 0
    if batch:
        yield Documents(tuple(batch))


@takes(ClassifierSettings.options())
def train(
    source: DocumentSource, *, target: DocumentSource | None = None, **options: Unpack[keywords.ClassifierKeywords]
) -> Classifier:
    """Train a classifier on labelled documents. The labels of the `target` are never read.

    `weights` names a weighter, such as `classifier`. `method` is `self-training`, `tri-training`, `em`, `hard-em` or
    `scl`; in the first four, a target document counts `target_weight`. `features` is `tfidf`, `counts` or `binary`.

    Args:
        source: The labelled documents.
    """
    settings = ClassifierSettings.from_keywords(options)
    if settings.needs_target and target is None:
        raise UsageError("This needs documents of the target domain, with or without labels. Add --target.")
    if target is not None and not settings.needs_target:
        _log.warning("The target is not used. Add --method, such as --method self-training, or --weights.")
    labelled = _USUAL.read(source, needs=_LABELLED)
    return train_classifier(
        labelled, _USUAL.read(target) if target is not None and settings.needs_target else None, settings
    )


def evaluate(
    gold: DocumentSource, systems: System | Mapping[str, System], *, domains: bool = False
) -> ClassifierEvaluation:
    """Score a system, or several by name: a classifier, its file, a table of predictions, or a list of labels.

    Args:
        gold: The labelled documents.
        systems: The system, or a mapping from names to systems.
        domains: Whether each domain gets its own result.
    """
    documents = _USUAL.read(gold, needs=_LABELLED)
    groups = domains_of(documents) if domains else {}
    named = systems if isinstance(systems, Mapping) else {"system": systems}
    return ClassifierEvaluation(
        {name: score_labels(documents.labels, labels_by(each, documents), groups) for name, each in named.items()}
    )


def compare(
    gold: DocumentSource,
    systems: Mapping[str, System],
    *,
    domains: bool = False,
    resamples: int = 10_000,
    level: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Test each system against the first, within each domain and across them, as `parsuite.compare` does.

    Args:
        gold: The labelled documents.
        systems: Each system by its name, the baseline first.
        domains: Whether each domain gets its own result.
        resamples: How many resamples to draw.
        level: The level of intervals and tests, such as 0.95.
        seed: Fixes whatever is random.
    """
    if len(systems) < 2:
        raise UsageError("Give a baseline and at least one system to compare with it.")
    resampling = Resampling(unit="document", resamples=resamples, level=level, seed=seed)
    documents = _USUAL.read(gold, needs=_LABELLED)
    expected = np.array(documents.labels, object)
    marks = {name: np.array(labels_by(each, documents), object) == expected for name, each in systems.items()}
    return compare_marks(marks, domains_of(documents) if domains else {}, resampling)


def study(
    name: str | int,
    *,
    problems: int | Sequence[Problem | int | str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Study:
    """Rerun one of the lecture's comparisons: `101`, `102`, `201`, `202`, `rlrs`, `302` or `meta`; or `adaptation`.

    `problems` is how many to draw, or lists them. With several `jobs`, worker processes are started.

    Args:
        name: The study.
        seed: Fixes whatever is random.
        progress: Whether to show progress bars.
    """
    require_choice("The study", name := str(name).lower(), STUDIES)
    chosen = [problems] if isinstance(problems, str) else problems
    if isinstance(chosen, Sequence) and not chosen:
        raise UsageError("The list of problems is empty. Leave it out for the study's own.")
    with progress_bars(progress):
        return run_study(name, chosen, whole_number("seed", seed, 0), thread_count(jobs))
