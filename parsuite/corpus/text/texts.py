"""Many short texts, such as the cells of a table's column, segmented as one stream and each tied to its own id."""

import logging
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from parsuite.base.arrays import Longs, offsets_of
from parsuite.base.messages import counted
from parsuite.corpus.frame import Text
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.rows import Typed, Unreadable, as_cell
from parsuite.corpus.text.atoms import TEXT_SEPARATOR
from parsuite.corpus.text.composition import composed
from parsuite.corpus.view.markup import view_of
from parsuite.corpus.view.origins import Origins
from parsuite.errors import InputError

_log = logging.getLogger(__name__)
_BLOCK_CHARACTERS = 1 << 16
_FIRST_WORD = re.compile(r"[^\s\ufeff]|(?<=[^\r\n\ufeff])\ufeff")  # a byte-order mark is dropped at a line's start
_NO_MORE = object()


class Owner(NamedTuple):
    """A text without its content, and where that and its first word start among the joined texts.

    If a view stands for it there, the `origins` lead back.
    """

    text: Text
    start: int
    first_word: int
    origins: Origins | None = None


class DistinctIds(NamedTuple):
    """A hash of each id in the table of this name, and the line on which it first stands."""

    name: str
    hashes: Longs
    lines: Longs


class TextStream:
    """Joins texts into blocks, and tells which of them a piece of those has."""

    def __init__(self, texts: Iterable[Text], name: str, markup: str | None = None) -> None:
        self._markup = markup
        self._texts = texts
        self._name = name
        self._waiting: deque[Owner] = deque()
        self._count = 0
        self._lines = array("q")
        self._id_hashes = array("q")  # the ids themselves would take too much memory

    def blocks(self) -> Iterator[str]:
        parts: list[str] = []
        start = end = 0
        for text in self._texts:
            self._count += 1
            content, origins = (
                view_of(text.content, self._markup, self._name, text.line) if self._markup else (text.content, None)
            )
            if not (first_word := _FIRST_WORD.search(content)):
                continue
            self._lines.append(text.line)
            self._id_hashes.append(hash(text.id))
            owner = text._replace(content="")
            self._waiting.append(Owner(owner, end, end + first_word.start(), origins))
            parts += content, TEXT_SEPARATOR
            end += len(content) + len(TEXT_SEPARATOR)
            if end - start >= _BLOCK_CHARACTERS:
                yield "".join(parts)
                parts = []
                start = end
        yield "".join(parts)

    def owners_up_to(self, end: int) -> tuple[Owner, ...]:
        """Return the texts of the next piece, which ends here. The last of them may go on in the piece after."""
        owners = []
        while self._waiting and self._waiting[0].start < end:
            owners.append(self._waiting.popleft())
        self._waiting.extendleft(owners[-1:])
        return tuple(owners)

    def warn_of_gaps(self) -> None:
        """Warn of the texts that cannot be found again by their id in the output."""
        if empty := self._count - len(self._lines):
            _log.warning("%s: no words in %s of %s.", self._name, f"{empty:,}", counted(self._count, "text"))
        lines = np.asarray(self._lines)
        hashes = np.asarray(self._id_hashes)
        is_nameless = hashes == hash("")
        is_repeated = ~is_nameless
        is_repeated[np.unique(hashes, return_index=True)[1]] = False
        for found, fault in ((is_nameless, "no id"), (is_repeated, "the id of an earlier one")):
            if found.any():
                others = f" So it is with {counted(int(found.sum()) - 1, 'more text')}." if found.sum() > 1 else ""
                _log.warning("%s:%d: this text has %s.%s", self._name, lines[found.argmax()], fault, others)

    def distinct_ids(self) -> DistinctIds:
        hashes, firsts = np.unique(np.asarray(self._id_hashes), return_index=True)
        is_named = hashes != hash("")
        return DistinctIds(self._name, hashes[is_named], np.asarray(self._lines)[firsts[is_named]])


def warn_of_shared_ids(tables: Sequence[DistinctIds]) -> None:
    """Warn of the first table that has an id of an earlier table."""
    if len(tables) < 2:
        return
    offsets = offsets_of([len(table.hashes) for table in tables])
    is_shared = np.ones(offsets[-1], bool)
    is_shared[np.unique(np.concatenate([table.hashes for table in tables]), return_index=True)[1]] = False
    for table, found in zip(tables, np.split(is_shared, offsets[1:-1]), strict=True):
        if found.any():
            place = f"{table.name}:{table.lines[found].min()}"
            _log.warning("%s: this text has the id of one in an earlier file. Tell them apart by `row`.", place)
            return


def tied_to_owners(sentences: Sentences, owners: Sequence[Owner], offset: int) -> Sentences:
    """The `sentences` have their spans among the joined texts, from `offset` on. Give them those in their own texts."""
    assert sentences.spans is not None
    starts = np.array([owner.start for owner in owners])
    numbers = np.searchsorted(starts, sentences.spans[sentences.offsets[:-1], 0], side="right") - 1
    frames = []
    for frame, number, is_first in zip(
        sentences.frames, numbers.tolist(), np.diff(numbers, prepend=-1) > 0, strict=True
    ):
        text = owners[number].text
        comments = frame.comments
        if is_first and owners[number].first_word >= offset:
            domain = [f"# domain = {_in_one_line(text.domain)}"] if text.domain.strip() else []
            comments = (f"# newdoc id = {_in_one_line(text.id, '_') or '_'}", *domain, *comments)
        frames.append(frame._replace(comments=comments, line=text.line, text=text))
    spans = sentences.spans - np.repeat(starts[numbers], sentences.lengths)[:, None]
    used, firsts = np.unique(numbers, return_index=True)
    for number, (start, end) in zip(used.tolist(), pairwise([*sentences.offsets[firsts], len(spans)]), strict=True):
        if origins := owners[number].origins:
            spans[start:end] = origins.of_spans(spans[start:end])
    return replace(sentences, frames=frames, spans=spans)


class CountedTexts:
    """Texts that are numbered from 1. It counts them as they are read, so that none that is empty is missed."""

    def __init__(self, texts: Iterable[Text]) -> None:
        self._texts = texts
        self._count = 0

    def __iter__(self) -> Iterator[Text]:
        for text in self._texts:
            self._count += 1
            yield text

    def each_apart(self, batches: Iterable[Sentences]) -> Iterator[Sentences]:
        """Yield the sentences of each text. Those of one may lie in several batches."""
        number = 1
        parts = list[Sentences]()
        for batch in batches:
            lines = np.array([frame.line for frame in batch.frames])
            for members in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(lines)) + 1):
                while number < lines[members[0]]:
                    yield Sentences.join(parts)
                    number = number + 1
                    parts = []
                parts.append(batch.select(members))
        for _ in range(number, self._count + 1):
            yield Sentences.join(parts)
            parts = []


def given_texts(texts: Iterable[Any], ids: Iterable[Any] | None) -> Iterator[Text]:
    """Without `ids`, those of a mapping are its keys, and other texts are numbered from 1."""
    if isinstance(texts, Mapping):
        return given_texts(texts.values(), texts.keys() if ids is None else ids)
    for given, name in ((texts, "texts"), (() if ids is None else ids, "ids")):
        if isinstance(given, str | bytes) or not isinstance(given, Iterable) or hasattr(given, "columns"):
            raise InputError(f"The {name} are a {type(given).__name__}. Give a list, or one column of a data frame.")
    return _numbered(iter(texts), count(1) if ids is None else iter(ids), is_exact=ids is not None)


def _numbered(texts: Iterator[Any], ids: Iterator[Any], *, is_exact: bool) -> Iterator[Text]:
    number = 0
    for number, given in enumerate(texts, 1):
        if (name := next(ids, _NO_MORE)) is _NO_MORE:
            raise InputError(f"There is no id for text {number:,}. Give as many ids as texts.")
        if isinstance(content := as_cell(given), Unreadable):
            raise InputError(f"Text {number:,} is {content}. Give strings; for tokens use parse.")
        cell = as_cell(str(name)) if isinstance(cell := as_cell(name), Unreadable) else cell
        keeps_type = is_exact and not isinstance(name, str)
        yield Text(
            Typed.of(cell, name.as_py() if hasattr(name, "as_py") else name) if keeps_type else cell,
            content,
            number,
            number,
        )
    if is_exact and next(ids, _NO_MORE) is not _NO_MORE:
        raise InputError(f"There are more ids than the {counted(number, 'text')}. Give as many of each.")


def _in_one_line(name: str, space: str = " ") -> str:
    return name if name.isascii() and name.isalnum() else composed(space.join(name.split()))
