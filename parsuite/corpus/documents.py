"""Where documents and paragraphs start."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.corpus.frame import Frame

_NEW_DOCUMENT = re.compile(r"^#[ \t]*newdoc(?:[ _]id)?[ \t]*(?:=[ \t]*(.*)|$)", re.MULTILINE)


class DocumentPlace(NamedTuple):
    """The document that a reader is in: its file, its name, and its number among the input's texts."""

    file: str = ""
    name: str = ""
    row: int = 0

    def after(self, frame: Frame) -> "DocumentPlace":
        """Return the place of the next sentence. A document without an id has its file's name."""
        if frame.document is not None:
            return DocumentPlace(frame.file, frame.document, frame.row or self.row)
        if (mark := document_mark(frame)) is None and frame.file == self.file:
            return self
        return DocumentPlace(frame.file, mark or PurePath(frame.file).name, self.row + 1)


def document_numbers(frames: Sequence[Frame]) -> Longs:
    """A document starts at `# newdoc`, and with each file."""
    starts = [
        index == 0 or frame.file != frames[index - 1].file or document_mark(frame) is not None
        for index, frame in enumerate(frames)
    ]
    return np.cumsum(starts, dtype=np.int64) - 1


def starts_paragraph(frame: Frame) -> bool:
    return any(re.match(r"#\s*new(par|doc)\b", comment) for comment in frame.comments)


def document_mark(frame: Frame) -> str | None:
    """Return the id of the document that starts here, which may be empty, or None if none starts."""
    found = _NEW_DOCUMENT.search("\n".join(frame.comments))
    return (found[1] or "") if found else None
