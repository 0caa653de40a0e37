"""Which domain each sentence belongs to."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.base.files import without_suffixes
from parsuite.base.messages import counted, excerpt
from parsuite.corpus.column import Column
from parsuite.corpus.documents import DOMAIN_KEYS, document_mark, document_numbers
from parsuite.corpus.frame import Frame
from parsuite.errors import InputError, UsageError

UNNAMED = "(none)"

_LEADING_NAME = re.compile(r"^[^\W\d_]+")
_REMEDY = (
    "Name them with a `# domain = NAME` comment at the start of each document, with a file or subfolder "
    "for each, or with --domain-key or --domain-pattern."
)
_BY_PATH, _BY_ID = "the names of the files and folders", "the leading name in sent_id"
_GROUPING = "If that is not meant, put the files of each domain into a subfolder."

Names = list[str | None]


@dataclass(frozen=True)
class Domains:
    """`names` has a cell for each sentence, or is None if no domains were found. `doubt` is for the user."""

    names: Column | None
    source: str | None = None
    doubt: str | None = None

    @classmethod
    def of_runs(cls, runs: Sequence[tuple[str, int]], source: str | None = None) -> "Domains":
        """Each run is a name, and a number of sentences."""
        return cls(Column.of([name for name, length in runs for _ in range(length)]) if runs else None, source)

    def from_column(self, column: str | None) -> "Domains":
        """A table's column reaches the sentences as a comment, but its user knows it as the column."""
        if column is None or self.source != "the comment `domain`":
            return self
        return replace(self, source=f"the column {excerpt(column)}")

    def groups(self) -> dict[str, Longs]:
        """Return the sentences of each domain."""
        if self.names is None:
            return {}
        codes = self.names.codes
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        return dict(sorted(zip(self.names.values, members, strict=True), key=lambda group: group[0]))


def find_domains(frames: Sequence[Frame], key: str | None = None, pattern: str | None = None) -> Domains:
    if key is not None and pattern is not None:
        raise UsageError("--domain-key and --domain-pattern exclude each other. Give one.")
    documents = document_numbers(frames)
    if key is not None or pattern is not None:
        source = f"the comment `{key}`" if key is not None else f"the pattern {pattern}"
        names = (
            _from_comment(frames, documents, key)
            if key is not None
            else _from_pattern(frames, documents, pattern or "")
        )
        if not any(names):
            raise InputError(f"No sentence has a domain by {source}. {_what_was_seen(frames)}")
        return _described(names, source, None)
    for source, names in _usual_sources(frames, documents):
        found = set(names) - {None}
        if len(found) == len(frames) > 1 and source == _BY_ID:
            break
        if len(found) > 1 or (found and source not in (_BY_ID, _BY_PATH)):
            marked = sum(document_mark(frame) is not None for frame in frames)
            doubt = None
            if len(found) == marked > 2:
                examples = ", ".join(excerpt(name) for name in sorted(filter(None, found))[:3])
                doubt = f"By {source}, each of the {marked} documents is a domain of its own: {examples}. "
                doubt += _GROUPING if source == _BY_PATH else _REMEDY
            return _described(names, source, doubt)
    return Domains(None, doubt=f"Found no domains. {_what_was_seen(frames)} {_REMEDY}")


def _usual_sources(frames: Sequence[Frame], documents: Longs) -> Iterator[tuple[str, Names]]:
    commented = {key: _from_comment(frames, documents, key) for key in DOMAIN_KEYS}
    if used := [key for key, names in commented.items() if any(names)]:
        # Joined treebanks may each use another key.
        merged = [next(filter(None, names), None) for names in zip(*commented.values(), strict=True)]
        yield "the comment " + " or ".join(f"`{key}`" for key in used), merged
    yield _BY_PATH, _from_paths(frames)
    leads = (_LEADING_NAME.match(frame.comment("sent_id") or "") for frame in frames)
    yield _BY_ID, [lead[0] if lead else None for lead in leads]


def _described(names: Names, source: str, doubt: str | None) -> Domains:
    if missing := names.count(None):
        doubt = f"By {source}, no domain is given for {counted(missing, 'sentence')}, listed as {UNNAMED}."
    return Domains(Column.of([name or UNNAMED for name in names]), source, doubt)


def _held(values: Names, documents: Longs) -> Names:
    """Let each value hold for the rest of its document."""
    held: Names = []
    last, last_document = None, -1
    for value, document in zip(values, documents.tolist(), strict=True):
        if value or document != last_document:
            last, last_document = value, document
        held.append(last)
    return held


def _from_comment(frames: Sequence[Frame], documents: Longs, key: str) -> Names:
    return _held([frame.comment(key) for frame in frames], documents)


def _from_pattern(frames: Sequence[Frame], documents: Longs, pattern: str) -> Names:
    """Search the sentence's id, else its document's, else the file's name. The first group is the name."""
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise UsageError(f"--domain-pattern {pattern} is not a regular expression: {error}.") from None
    document_ids = _held([document_mark(frame) for frame in frames], documents)
    for texts in ([frame.comment("sent_id") for frame in frames], document_ids, [frame.file for frame in frames]):
        matches = [compiled.search(text) if text else None for text in texts]
        names: Names = [(found[min(1, compiled.groups)] or None) if found else None for found in matches]
        if any(names):
            break
    return names


def _from_paths(frames: Sequence[Frame]) -> Names:
    """Use the first part of the path in which the files differ."""
    parts = {file: PurePath(os.path.abspath(file)).parts for file in {frame.file for frame in frames}}  # noqa: PTH100
    if len(set(parts.values())) < 2:
        return [None] * len(frames)
    shared = next(index for index, level in enumerate(zip(*parts.values(), strict=False)) if len(set(level)) > 1)
    names = {file: without_suffixes(path[shared]) or path[shared] for file, path in parts.items()}
    return [names[frame.file] for frame in frames]


def _what_was_seen(frames: Sequence[Frame]) -> str:
    comments = (comment for frame in frames[:200] for comment in frame.comments if "=" in comment)
    keys = list(dict.fromkeys(comment.lstrip("# ").partition("=")[0].strip() for comment in comments))
    if not keys:
        return "The sentences have no `# key = value` comments."
    first_id = frames[0].comment("sent_id")
    example = f", and the first sent_id is {excerpt(first_id)}" if first_id else ""
    return f"The comments have the keys {', '.join(excerpt(key, 30) for key in keys[:12])}{example}."
