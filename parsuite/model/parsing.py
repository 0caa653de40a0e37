"""A text's way through parsing. A job is raw input in and finished output out.

read ─ cut into pieces ─▶ │ segment ▶ tag and parse ▶ lemmas ▶ format │ ─▶ number and write
   the calling thread         any thread, process or Dask worker            the calling thread
"""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from parsuite.base.files import PathOrFile
from parsuite.corpus.documents import DocumentPlace, has_domains
from parsuite.corpus.frame import Frame
from parsuite.corpus.output import Format
from parsuite.corpus.reading import Piece, Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.typed_files import check_sheet_holds
from parsuite.corpus.text.pieces import Segmented, TextPiece
from parsuite.model.appraisal import Corrections
from parsuite.model.foreign_text import foreign_text_warning
from parsuite.model.prediction import Request
from parsuite.model.predictor import Predictor, in_suitable_batches, shared_by_workers
from parsuite.model.profile import words_as_seen
from parsuite.runtime.progress import task
from parsuite.runtime.workers import run_jobs

_log = logging.getLogger(__name__)
_SAFE_SHARE = 0.8  # of an estimate of the words, which are then counted as they are parsed


class _Job(NamedTuple):
    piece: Piece
    place: DocumentPlace  # of the documents before it
    opens_file: bool


class _Done(NamedTuple):
    """`output` is formatted, or else the parsed sentences. `run_on` and `foreign` are warnings."""

    output: Any
    word_count: int
    run_on: str | None
    foreign: str | None


@dataclass(frozen=True)
class _Work:
    """What a worker does with each job."""

    request: Request
    corrections: Corrections
    format: Format | None

    def __call__(self, predictor: Predictor, job: _Job) -> _Done:
        piece = job.piece
        sentences, run_on = piece.segmented(predictor.segmenter) if isinstance(piece, TextPiece) else Segmented(piece)
        if sentences:
            sentences = self.request.blanked(sentences)
            request = self.request
            if request.confidence and self.corrections.new:
                is_taught = predictor.profile.are_taught(words_as_seen(sentences), sentences.offsets)
                request = replace(request, corrections=self.corrections.of_words(is_taught))
            sentences = predictor.predict(sentences, request).written_into(sentences)
        output = self.format.formatted(sentences, job.place) if self.format else sentences
        is_checked = job.opens_file and sentences and not predictor.delexicalized
        foreign = (
            foreign_text_warning(predictor.profile, predictor.segmenter.folding.sentences(sentences))
            if is_checked
            else None
        )
        return _Done(output, sentences.word_count, run_on, foreign)


@dataclass(frozen=True)
class Parsing:
    """One call's use of a model. The `reader` is the one that cut the pieces."""

    predictor: Predictor
    corrections: Corrections
    request: Request
    reader: Reader
    workers: int | None

    def write(self, pieces: Iterable[Piece], format: Format, file: PathOrFile) -> None:
        if format.name == "xlsx":
            pieces = self._within_a_sheet(pieces, file)
        pieces = iter(pieces)
        first = list(islice(pieces, 1))
        if format.is_table and first and isinstance(first[0], Sentences):
            # The header comes first, and of several files a later one may be the first with domains.
            format = format._replace(has_domains=self.reader.beside_treebanks or has_domains(first[0].frames))
        format.write(self._outputs(chain(first, pieces), format), file)

    def _within_a_sheet(self, pieces: Iterable[Piece], file: PathOrFile) -> list[Piece]:
        """Read all the input, and refuse it as soon as it is plain that it has too many words."""
        held = []
        words = 0.0
        words_per_character = None
        for piece in pieces:
            held.append(piece)
            if isinstance(piece, TextPiece):
                size = len("".join(piece.text.split()))
                if words_per_character is None and size:
                    words_per_character = piece.segmented(self.predictor.segmenter).sentences.word_count / size
                words += _SAFE_SHARE * (words_per_character or 0) * size
            else:
                words += piece.word_count
            check_sheet_holds(words, file)
        return held

    def sentences(self, pieces: Iterable[Piece], *, only_threads: bool = False) -> Iterator[Sentences]:
        """Sentences that are in memory need `only_threads`: sending them both ways would cost what processes gain."""
        return self.reader.numbered(self._outputs(pieces, None, only_threads=only_threads))

    def _outputs(self, pieces: Iterable[Piece], format: Format | None, *, only_threads: bool = False) -> Iterator[Any]:
        if self.request.parse and "head" not in self.predictor.columns:
            _log.warning("This model has no parser, so it only tags.")
        if self.predictor.uses_torch:  # it seldom holds the GIL
            only_threads = True
            if not self.predictor.segmenter.is_slow:  # then the pieces are far larger than its batches
                pieces = self.reader.segmented(pieces)
            pieces = (part for piece in pieces for part in self._in_batches(piece))
        jobs = _jobs(pieces, format)
        results = run_jobs(
            _Work(self.request, self.corrections, format),
            shared_by_workers(self.predictor),
            jobs,
            self.workers,
            None if only_threads else _words_in,
        )
        with task("Parsing, words" if self.request.parse else "Tagging, words") as advance:
            has_warned = self.reader.is_quiet
            for output, word_count, run_on, foreign in results:
                self.reader.warn_of_run_on(run_on)
                if foreign and not has_warned:
                    has_warned = True
                    _log.warning("%s", foreign)
                advance(word_count)
                yield output

    def _in_batches(self, piece: Piece) -> Iterable[Piece]:
        return [piece] if isinstance(piece, TextPiece) else in_suitable_batches(self.predictor, [piece])


def _jobs(pieces: Iterable[Piece], format: Format | None) -> Iterator[_Job]:
    """A table names each word's document, which may have begun in an earlier piece."""
    place = DocumentPlace()
    file = None
    for piece in pieces:
        before, file = file, piece.file if isinstance(piece, TextPiece) else piece.frames[0].file
        yield _Job(piece if isinstance(piece, TextPiece) else piece.compacted(), place, file != before)
        if format and format.is_table:
            frames = [Frame((piece.document,), (), piece.file, 0)] if isinstance(piece, TextPiece) else piece.frames
            for frame in frames:
                place = place.after(frame, format.has_domains)


def _words_in(job: _Job) -> int:
    return job.piece.rough_words if isinstance(job.piece, TextPiece) else job.piece.word_count
