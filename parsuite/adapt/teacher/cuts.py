"""Having a teacher cut raw text into words and sentences. The results go to disk as they come."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from parsuite.adapt.teacher.labels import stored_labels
from parsuite.base.files import CHECKPOINT_SUFFIX
from parsuite.corpus.numbering import numbered
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.pieces import TextPiece
from parsuite.model.archive import LABELS, content_digest, write_archive
from parsuite.model.predictor import Predictor, shared_by_workers
from parsuite.runtime.workers import run_jobs

_log = logging.getLogger(__name__)
_FILE_PIECES = 20


@dataclass(frozen=True, eq=False)
class TeacherCuts:
    """Without a `folder`, the results stay in memory."""

    teacher: Predictor
    folder: Path | None
    jobs: int

    def of(self, pieces: Sequence[TextPiece]) -> Sentences:
        parts = [pieces[at : at + _FILE_PIECES] for at in range(0, len(pieces), _FILE_PIECES)]
        paths = [self._path(part) for part in parts]
        stored = [stored_labels(path) for path in paths]
        missing = (piece for part, cuts in zip(parts, stored, strict=True) if cuts is None for piece in part)
        new: Iterator[str] = run_jobs(_cut, shared_by_workers(self.teacher), missing, self.jobs)
        batches = []
        for number, (part, path, cuts) in enumerate(zip(parts, paths, stored, strict=True), 1):
            if cuts is None:
                cuts = {"conllu": "".join(islice(new, len(part)))}
                if path:
                    write_archive(path, cuts, LABELS)
                _log.info("The teacher has cut %d %% of its share of the text.", 100 * number // len(parts))
            batches.append(Reader().read_conllu_text(cuts["conllu"], "the teacher's sentences"))
        return Sentences.join(batches)

    def _path(self, part: Sequence[TextPiece]) -> Path | None:
        if not self.folder:
            return None
        name = content_digest([self._teacher_digest, [(piece.format, piece.cleans, piece.text) for piece in part]])[:32]
        return self.folder / f"{name}.cuts{CHECKPOINT_SUFFIX}"

    @cached_property
    def _teacher_digest(self) -> str:
        return content_digest(self.teacher.state())


def _cut(teacher: Predictor, piece: TextPiece) -> str:
    sentences = piece.segmented(teacher.segmenter).sentences
    return "".join(numbered(sentences, 1).formatted()) if sentences else ""
