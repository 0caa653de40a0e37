"""Raw text as an encoder reads it: windows of subwords, and each character's place among them.

Models depend on all of this.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Longs, items_of, offsets_of, owners_of, spanned
from parsuite.base.characters import code_points
from parsuite.corpus.column import Column
from parsuite.neural.transformer.subwords import MARKS, Subwords

CHARACTER_ROWS = 1 << 13

_LONGEST_WINDOW = 128
_CONTEXT_SHARE = 8  # where windows meet, one part in so many of each is only context
_CHUNK = re.compile(r"\S+")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_FARTHEST = 6  # characters from the ends of a subword that are told apart
_MIX = 0x9E3779B1


class Window(NamedTuple):
    """It reads the subwords from `start` to `end`, and answers for the characters from `first` to `last`."""

    start: int
    end: int
    first: int
    last: int


class Reading(NamedTuple):
    """Windows that are laid out as the encoder takes them, and the `characters` that they answer for.

    `own` and `next` are the places in `ids` of each character's subword, and of the next character's.
    """

    ids: Longs
    offsets: Longs
    characters: Longs
    own: Longs
    next: Longs


class RawText(NamedTuple):
    """Its characters are those of the text without its white space, and `places` says where each stands in that."""

    ids: Longs  # [subword]
    owners: Longs  # [character]: its subword
    places: Longs
    rows: Longs  # [character, attribute], of a table
    windows: list[Window]

    @classmethod
    def of(cls, text: str, subwords: Subwords, room: int) -> "RawText":
        """No window reaches across a blank line, so a paragraph is read the same wherever it stands."""
        spans = np.array([chunk.span() for chunk in _CHUNK.finditer(text)], np.int64)
        chunks = Column.of([text[start:end] for start, end in spans.tolist()])
        ids, owners = zip(*map(subwords.with_characters, chunks.values), strict=True)
        id_offsets, owner_offsets = (offsets_of(list(map(len, parts))) for parts in (ids, owners))
        firsts = offsets_of(np.diff(id_offsets)[chunks.codes])
        characters = offsets_of(spans[:, 1] - spans[:, 0])
        all_owners = np.concatenate(owners)[items_of(owner_offsets, chunks.codes)] + firsts[owners_of(characters)]
        blank_lines = [gap.start() for gap in _BLANK_LINE.finditer(text)]
        paragraphs = np.unique([0, *spans[:, 0].searchsorted(blank_lines), len(spans)])
        places = spanned(spans[:, 0], spans[:, 1])
        codes = code_points(text + " ").astype(np.int64)
        is_spaced = np.zeros(len(places), np.bool_)
        is_spaced[characters[1:] - 1] = True
        rows = _rows(codes[places], np.where(is_spaced, 0, codes[places + 1]), all_owners)
        windows = list(_windows(firsts[paragraphs], all_owners, min(room, _LONGEST_WINDOW) - MARKS))
        return cls(np.concatenate(ids)[items_of(id_offsets, chunks.codes)], all_owners, places, rows, windows)

    def reading(self, windows: list[Window], subwords: Subwords) -> Reading:
        windows = sorted(windows, key=lambda window: window.end - window.start)
        offsets = offsets_of([window.end - window.start + MARKS for window in windows])
        ids = np.concatenate([[subwords.start, *self.ids[start:end], subwords.end] for start, end, _, _ in windows])
        starts, ends, firsts, lasts = np.array(windows).T
        characters = spanned(firsts, lasts)
        shifts = np.repeat(offsets[:-1] + 1 - starts, lasts - firsts)
        nexts = np.where(
            characters + 1 < len(self.owners), self.owners.take(characters + 1, mode="clip"), len(self.ids)
        )
        nexts = np.minimum(nexts, np.repeat(ends, lasts - firsts))  # at a paragraph's end, the window's last mark
        return Reading(ids, offsets, characters, self.owners[characters] + shifts, nexts + shifts)


def _rows(codes: Longs, next_codes: Longs, owners: Longs) -> Longs:
    """These let the outputs find a boundary inside a subword, where the encoder has one vector for both sides."""
    at = np.arange(len(owners))
    done = np.minimum(at - owners.searchsorted(owners), _FARTHEST)
    left = np.minimum(owners.searchsorted(owners, side="right") - 1 - at, _FARTHEST)
    place = ((done * (_FARTHEST + 1) + left) << 1) + (next_codes == 0)
    keys = np.column_stack([place, codes, next_codes, codes * 128 + place, codes * 1_114_112 + next_codes])
    mixed = ((keys * 8 + np.arange(keys.shape[1])).astype(np.uint64) * np.uint64(_MIX)) >> np.uint64(19)
    return (mixed % np.uint64(CHARACTER_ROWS)).astype(np.int64)


def _windows(paragraphs: Longs, owners: Longs, room: int) -> Iterator[Window]:
    """Divide each paragraph into even parts, and give each part some context on both sides."""
    context = room // _CONTEXT_SHARE
    for first, end in pairwise(paragraphs.tolist()):
        parts = 1 if end - first <= room else -(-(end - first) // (room - 2 * context))
        bounds = first + np.arange(parts + 1) * (end - first) // parts
        for (start, stop), answered in zip(
            pairwise(bounds.tolist()), pairwise(owners.searchsorted(bounds).tolist()), strict=True
        ):
            yield Window(max(first, start - context), min(end, stop + context), *answered)
