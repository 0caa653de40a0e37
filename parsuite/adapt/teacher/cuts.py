"""Having a teacher cut raw text into words and sentences. The results go to disk as they come."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

from parsuite.adapt.teacher.store import TeachersWork, stored_labels
from parsuite.corpus.numbering import numbered
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.pieces import TextPiece
from parsuite.model.archive import LABELS, write_archive
from parsuite.model.predictor import Predictor, shared_by_workers
from parsuite.runtime.workers import run_jobs

_log = logging.getLogger(__name__)
_FILE_PIECES = 20


class TeacherCuts(TeachersWork):
    def of(self, pieces: Sequence[TextPiece]) -> Sentences:
        parts = [pieces[at : at + _FILE_PIECES] for at in range(0, len(pieces), _FILE_PIECES)]
        paths = [self._path("cuts", [(piece.format, piece.cleans, piece.text) for piece in part]) for part in parts]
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


def _cut(teacher: Predictor, piece: TextPiece) -> str:
    sentences = piece.segmented(teacher.segmenter).sentences
    return "".join(numbered(sentences, 1).formatted()) if sentences else ""
