"""The files in which a teacher's work is kept, so that a stopped run need not do it again."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from parsuite.base.files import CHECKPOINT_SUFFIX
from parsuite.errors import ModelError
from parsuite.model.archive import LABELS, content_digest, open_archive
from parsuite.model.predictor import Predictor

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TeachersWork:
    """Without a `folder`, the results stay in memory."""

    teacher: Predictor
    folder: Path | None
    jobs: int

    def _path(self, work: str, *inputs: object) -> Path | None:
        if not self.folder:
            return None
        return self.folder / f"{content_digest([self._teacher_digest, *inputs])[:32]}.{work}{CHECKPOINT_SUFFIX}"

    @cached_property
    def _teacher_digest(self) -> str:
        return content_digest(self.teacher.state())


def stored_labels(path: Path | None) -> dict[str, Any] | None:
    if not path or not path.exists():
        return None
    try:
        with open_archive(path, LABELS) as content:
            return content
    except ModelError:
        _log.warning("%s is damaged, so that text is labelled again.", path)
        return None
