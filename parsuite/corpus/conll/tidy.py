"""The quick way through CoNLL text in which nothing is amiss, as in nearly all files.

It looks at all lines at once, and makes strings only of the cells that are wanted. At the first doubt it
gives up, and leaves the text to the reader that goes line by line.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Longs, spanned
from parsuite.corpus.column import BLANK
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.frame import Frame, Insert

_TAB, _NEWLINE, _HASH, _ZERO = b"\t\n#0"
_ID_DIGITS = 3
_INSERT_ID = re.compile(r"([0-9]{1,3})([-.])([0-9]{1,3})")


class TidyRows(NamedTuple):
    cells: dict[str, list[str]]
    lengths: list[int]
    frames: list[Frame]


def read_tidy(text: str, file: str, first_line: int, layout: Layout, wanted: Iterable[str]) -> TidyRows | None:
    """`text` must end with a blank line."""
    data = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
    ends, tabs = np.flatnonzero(data == _NEWLINE), np.flatnonzero(data == _TAB)
    starts = np.append(0, ends[:-1] + 1)
    is_comment, is_blank = data[starts] == _HASH, starts == ends
    is_row = ~is_comment & ~is_blank
    rows, first_tabs = np.flatnonzero(is_row), np.searchsorted(tabs, np.append(starts, len(data)))
    if layout.names[0] != "id" or not len(rows) or (np.diff(first_tabs)[rows] != len(layout.names) - 1).any():
        return None
    if (is_comment[1:] & is_row[:-1]).any() or (is_comment[:-1] & is_blank[1:]).any():
        return None

    ids, opens = _numbers(data, starts[rows], tabs[first_tabs[rows]]), np.diff(rows, prepend=-2) > 1
    is_word, owners = ids >= 0, np.cumsum(opens) - 1
    lengths = np.bincount(owners[is_word], minlength=owners[-1] + 1)
    reached = np.cumsum(is_word) - (np.cumsum(lengths) - lengths)[owners]
    if not lengths.all() or (ids != reached)[is_word].any():
        return None

    words, cells = rows[is_word], {}
    for name in wanted:
        column = layout.names.index(name)
        after = ends[words] if column == len(layout.names) - 1 else tabs[first_tabs[words] + column]
        cells[name] = _strings(data, tabs[first_tabs[words] + column - 1] + 1, after)
    comments = _strings(data, starts[is_comment], ends[is_comment])
    if not all(map(str.strip, cells["form"])) or "global.columns" in "".join(comments):
        return None

    inserts: list[list[Insert]] = [[] for _ in lengths]
    others, token_end = _strings(data, starts[rows[~is_word]], ends[rows[~is_word]]), (-1, 0)
    for line, owner, before in zip(others, owners[~is_word].tolist(), reached[~is_word].tolist(), strict=True):
        row = line.split("\t")
        name, form = row[0], row[layout.names.index("form")]
        if not (found := _INSERT_ID.fullmatch(name)) or not form.strip():
            return None
        if found[2] == "-":
            if not before + 1 == int(found[1]) <= int(found[3]) <= lengths[owner] or (owner, before) < token_end:
                return None
            token_end = owner, int(found[3])
        inserts[owner].append(Insert(before, name, form, "\t".join(cell or BLANK for cell in row)))

    bounds, lines = pairwise([0, *np.cumsum(is_comment)[rows[opens]].tolist()]), (rows[opens] + first_line).tolist()
    frames = [
        Frame(tuple(comments[start:end]), tuple(own), file, line)
        for (start, end), own, line in zip(bounds, inserts, lines, strict=True)
    ]
    return TidyRows(cells, lengths.tolist(), frames)


def _numbers(data: Array, starts: Longs, ends: Longs) -> Longs:
    """Return the short whole numbers among the spans, and -1 for the rest."""
    numbers, is_number = np.zeros(len(starts), np.int64), (starts < ends) & (ends - starts <= _ID_DIGITS)
    for place in range(_ID_DIGITS):
        digits = (data[(ends - 1 - place).clip(0)].astype(np.int64) - _ZERO) * (ends - place > starts)
        is_number &= (digits >= 0) & (digits <= 9)
        numbers += digits * 10**place
    return np.where(is_number, numbers, -1)


def _strings(data: Array, starts: Longs, ends: Longs) -> list[str]:
    """One split is much faster than a slice for each."""
    gathered = data[spanned(starts, ends + 1)]
    gathered[np.cumsum(ends + 1 - starts) - 1] = _NEWLINE
    return gathered.tobytes().decode(errors="surrogatepass").split("\n")[:-1]
