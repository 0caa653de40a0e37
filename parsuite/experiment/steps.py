"""What a worker does for each kind of job. Doing one twice is harmless."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from parsuite.api.clusters import clusters
from parsuite.api.corpora import read
from parsuite.api.ensembles import vote
from parsuite.api.loading import load
from parsuite.api.shifts import shift
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.decoding import text_blocks
from parsuite.errors import InputError
from parsuite.experiment.folder import Folder, write_json
from parsuite.experiment.jobs import File
from parsuite.experiment.methods import COMMANDS
from parsuite.files import make_folder, write_text
from parsuite.version import __version__

DOMAIN_KEY = "domain"

_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class Order(NamedTuple):
    """A job as a worker gets it, with paths in the place of its inputs."""

    folder: Folder
    key: str
    step: str
    title: str
    arguments: dict[str, Any]
    files: dict[Path, str]  # with their hashes
    threads: int

    @property
    def output(self) -> Path:
        return self.folder.output(self.key)


def carry_out(order: Order) -> None:
    if not order.folder.exists:
        raise InputError(f"A worker cannot see {order.folder.path}. Put the study's folder on storage that all share.")
    for path, planned in order.files.items():
        if File(path).key != planned:
            raise InputError(f"{path} is not what it was when the run began. Run the study again.")
    start, place = time.perf_counter(), make_folder(order.output.parent)
    with _collected_warnings() as warnings:
        _STEPS[order.step](order, **order.arguments)
    for draft in place.glob(".*.part"):  # of a run that was killed
        draft.unlink(missing_ok=True)
    record = {"title": order.title, "parsuite_version": __version__, "seconds": time.perf_counter() - start}
    order.folder.finish(order.key, record | {"warnings": list(dict.fromkeys(warnings))})


def read_test(path: Path | str, domains: Sequence[tuple[str, int]]) -> Corpus:
    """Name each sentence's domain in a comment, whatever the study took it from."""
    sentences = read(path)._sentences
    if not domains:
        return Corpus(sentences)
    names = [name for name, length in domains for _ in range(length)]
    frames = [
        frame._replace(comments=(f"# {DOMAIN_KEY} = {name}", *frame.comments))
        for frame, name in zip(sentences.frames, names, strict=True)
    ]
    return Corpus(replace(sentences, frames=frames))


def _copy(order: Order, files: list[str], ranges: list[list[int]], **options: Any) -> None:
    read(files, **options).select(np.concatenate([np.arange(*each) for each in ranges])).write(order.output)


def _recode(order: Order, file: str, encoding: str) -> None:
    write_text(order.output, text_blocks(Path(file), encoding))


def _clusters(order: Order, **options: Any) -> None:
    clusters(**options).save(order.output)


def _train(order: Order, command: str, **options: Any) -> None:
    COMMANDS[command](**options, checkpoints=order.folder.checkpoints, jobs=order.threads).save(order.output)


def _parse(order: Order, model: str, test: str) -> None:
    """A delexicalised model is given the gold tags, which must not pass for its own."""
    loaded, gold = load(model), read(test)
    loaded._warn_if_trained_on(gold._sentences, "the test data")
    by_tags = loaded._pipeline.pipelines[0].delexicalized
    annotate = loaded.parse if "head" in loaded._pipeline.columns else loaded.tag
    parsed = annotate(gold, keep=["upos"] * by_tags, jobs=order.threads)._sentences
    Corpus(parsed.without(["upos"] * by_tags)).write(order.output)


def _vote(order: Order, outputs: list[str]) -> None:
    vote(outputs).write(order.output)


def _shift(order: Order, source: list[str], test: str, domains: list[tuple[str, int]]) -> None:
    write_json(order.output, shift(source, read_test(test, domains), domains=bool(domains)).to_dict())


_STEPS: dict[str, Callable[..., None]] = {
    "copy": _copy,
    "recode": _recode,
    "clusters": _clusters,
    "train": _train,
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
