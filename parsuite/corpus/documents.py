"""Where documents and paragraphs start."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.corpus.frame import Frame

DOMAIN_KEYS = ("domain", "genre", "meta::genre")

_NEW_DOCUMENT = re.compile(r"^#[ \t]*newdoc(?:[ _]id)?[ \t]*(?:=[ \t]*(.*)|$)", re.MULTILINE)


class DocumentPlace(NamedTuple):
    """The document that a reader is in: its file, its name, its number among the input's texts, and its domain."""

    file: str = ""
    name: str = ""
    row: int = 0
    domain: str = ""

    def after(self, frame: Frame, with_domain: bool = False) -> "DocumentPlace":
        """Return the place of the next sentence. A document without an id has its file's name."""
        if frame.text is not None:
            return DocumentPlace(frame.file, frame.text.id, frame.text.row or self.row, frame.text.domain)
        place = self
        if (mark := document_mark(frame)) is not None or frame.file != self.file:
            place = DocumentPlace(
                frame.file, mark or PurePath(frame.file).name.encode(errors="replace").decode(), self.row + 1
            )
        return place._replace(domain=domain) if with_domain and (domain := _domain_of(frame)) else place


def has_domains(frames: Iterable[Frame]) -> bool:
    return any(map(_domain_of, frames))


def _domain_of(frame: Frame) -> str | None:
    return frame.text.domain if frame.text else next(filter(None, map(frame.comment, DOMAIN_KEYS)), None)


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
    return (found[1] or "").strip() if found else None
