"""What a worker does for each kind of job. Doing one twice is harmless."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from parsuite.api.clusters import clusters
from parsuite.api.corpora import read
from parsuite.api.ensembles import vote
from parsuite.api.scoring import output_for
from parsuite.api.shifts import shift
from parsuite.api.training import run_command
from parsuite.base.files import make_folder, remove_part_files, write_text
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.decoding import text_blocks
from parsuite.corpus.domains import Domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import load_sentences
from parsuite.corpus.tables.texts import TextColumns
from parsuite.errors import InputError
from parsuite.experiment.curves import after_annotation, drawn_from, suggested_from
from parsuite.experiment.folder import Folder, write_json
from parsuite.experiment.jobs import File
from parsuite.experiment.provenance import code_digest
from parsuite.model.loading import load_model
from parsuite.model.model import Model
from parsuite.version import __version__

_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class WorkItem(NamedTuple):
    """A job as a worker gets it, with paths in the place of its inputs."""

    folder: Folder
    key: str
    step: str
    title: str
    arguments: dict[str, Any]
    files: dict[Path, str]  # with their hashes
    needs: list[str]  # the keys of the jobs whose outputs it reads
    threads: int

    @property
    def output(self) -> Path:
        return self.folder.output(self.key)


def carry_out(item: WorkItem) -> None:
    if not item.folder.exists:
        raise InputError(f"A worker cannot see {item.folder.path}. Put the study's folder on storage that all share.")
    for path, planned in item.files.items():
        if File(path).key != planned:
            raise InputError(f"{path} is not what it was when the run began. Run the study again.")
    start, place = time.perf_counter(), make_folder(item.output.parent)
    with _collected_warnings() as warnings:
        _STEPS[item.step](item, **item.arguments)
    remove_part_files(place)
    record = {"title": item.title, "parsuite_version": __version__, "seconds": time.perf_counter() - start}
    code = sorted({code_digest(), *(each for key in item.needs for each in item.folder.code_of(key))})
    item.folder.finish(item.key, record | {"code": code, "warnings": list(dict.fromkeys(warnings))})


def _copy(
    item: WorkItem,
    files: list[str],
    ranges: list[list[int]],
    text_column: str | None = None,
    domain_column: str | None = None,
    quoting: str | None = None,
    **options: Any,
) -> None:
    reader = Reader(**options, columns=TextColumns.of(text_column, domain=domain_column, quoting=quoting))
    Corpus(load_sentences(files, reader)).select(np.concatenate([np.arange(*each) for each in ranges])).write(
        item.output
    )


def _recode(item: WorkItem, file: str, encoding: str) -> None:
    write_text(item.output, text_blocks(Path(file), encoding))


def _clusters(item: WorkItem, **options: Any) -> None:
    clusters(**options).save(item.output)


def _train(item: WorkItem, command: str, source: list[str], **options: Any) -> None:
    run_command(command, source, options | {"checkpoints": item.folder.checkpoints, "jobs": item.threads}).save(
        item.output
    )


def _suggest(item: WorkItem, model: str, pool: str, annotated: str | None, sentences: int) -> None:
    before = sentences_of(read(annotated)) if annotated else Sentences.join([])
    Corpus(suggested_from(sentences_of(read(pool)), load_model(model), before, sentences, item.threads)).write(
        item.output
    )


def _draw(item: WorkItem, pool: str, like: str, seed: int) -> None:
    Corpus(drawn_from(sentences_of(read(pool)), read(like).word_count, seed)).write(item.output)


def _learn(item: WorkItem, model: str, annotated: str, seed: int) -> None:
    after_annotation(load_model(model), sentences_of(read(annotated)), seed, item.threads).save(item.output)


def _parse(item: WorkItem, model: str, test: str, from_text: bool = False) -> None:
    trained, gold = load_model(model), sentences_of(read(test))
    trained.warn_if_trained_on(gold, "the test data")
    output = output_for(
        gold, Model(trained), keep_tags=trained.predictor.delexicalized, from_text=from_text, jobs=item.threads
    )
    Corpus(output).write(item.output)


def _vote(item: WorkItem, outputs: list[str]) -> None:
    vote(outputs).write(item.output)


def _shift(item: WorkItem, source: list[str], test: str, domains: list[tuple[str, int]]) -> None:
    write_json(item.output, shift(source, test, domains=Domains.of_runs(domains)).to_dict())


_STEPS: dict[str, Callable[..., None]] = {
    "copy": _copy,
    **dict.fromkeys(("recode", "recode_html", "recode_markdown", "recode_subtitles"), _recode),
    "clusters": _clusters,
    "train": _train,
    "suggest": _suggest,
    "draw": _draw,
    "learn": _learn,
    "parse": _parse,
    "vote": _vote,
    "shift": _shift,
}


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """A Dask worker may run several jobs at once, and each is to get its own."""
    found: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if _warnings.get() is found:
                found.append(record.getMessage())

    log, collector, token = logging.getLogger("parsuite"), Collector(logging.WARNING), _warnings.set(found)
    log.addHandler(collector)
    try:
        yield found
    finally:
        log.removeHandler(collector)
        _warnings.reset(token)
