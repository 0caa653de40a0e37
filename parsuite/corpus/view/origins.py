"""A view of a text, and its one map back to the source."""

import re
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Longs

# Two of Unicode's noncharacters, which are meant for a program's own use, enclose what is to be one token.
TOKEN_START, TOKEN_END = "\ufdd0", "\ufdd1"

_LINE_END = re.compile(r"\r\n?|\n")
_UNTIDY_SPACE = re.compile(r"[^\S \xa0]\s*| \s+|^ | $")


class Origins(NamedTuple):
    """Run `r` of a view starts at `places[r]`, and stands for the source from `starts[r]` to `ends[r]`.

    A run that is as long as its source maps character by character. `places` ends with the end of the last run.
    """

    places: Longs
    starts: Longs
    ends: Longs
    lines: Longs  # on which each run starts

    def of_spans(self, spans: Longs) -> Longs:
        """Return the source's spans[word, (start, end)] for those of the view."""
        first, last = self._runs(spans[:, 0]), self._runs(spans[:, 1] - 1)
        is_exact = np.diff(self.places) == self.ends - self.starts
        starts = self.starts[first] + (spans[:, 0] - self.places[first]) * is_exact[first]
        ends = np.where(is_exact[last], self.starts[last] + spans[:, 1] - self.places[last], self.ends[last])
        return np.column_stack([starts, np.maximum(starts, ends)])

    def lines_at(self, places: Longs) -> Longs:
        return self.lines[self._runs(places)]

    def between(self, start: int, end: int) -> "Origins":
        """Return the part that a piece of the view needs."""
        first, last = self._runs(np.array([start, end])).tolist()
        runs = slice(first, last + 1)
        return Origins(self.places[first : last + 2], self.starts[runs], self.ends[runs], self.lines[runs])

    def _runs(self, places: Longs) -> Longs:
        return (self.places.searchsorted(places, side="right") - 1).clip(0, len(self.starts) - 1)


class View(NamedTuple):
    text: str
    origins: Origins


def line_starts(source: str) -> list[int]:
    return [0, *(line.end() for line in _LINE_END.finditer(source))]


class ViewBuilder:
    """Collects a view from the start of its source to the end."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._texts: list[str] = []
        self._spans: list[tuple[int, int]] = []
        self._gap = ""  # the white space that is due before the next word
        self._in_code = False
        self._has_code = False  # whether the open token of code has any text yet

    def put(self, text: str, start: int, end: int) -> None:
        """Let this text stand for that part of the source, just as it is."""
        if text:
            self._texts.append(text)
            self._spans.append((start, end))

    def words(self, text: str, start: int, end: int) -> None:
        """Add running text, in which any white space is one space."""
        is_exact = len(text) == end - start
        text = text.replace(TOKEN_START, "\ufffd").replace(TOKEN_END, "\ufffd")
        at = 0
        for space in [*_UNTIDY_SPACE.finditer(text), None]:
            stop = space.start() if space else len(text)
            if stop > at:
                span = (start + at, start + stop) if is_exact else (start, end)
                self.put(self._gap if self._texts else "", span[0], span[0])
                if self._in_code and not self._has_code:
                    self._has_code = True
                    self.put(TOKEN_START, span[0], span[0])
                self._gap = ""
                self.put(text[at:stop], *span)
            if space:
                self.end_word()
                at = space.end()

    @property
    def last_character(self) -> str:
        return self._gap[-1:] or (self._texts[-1][-1] if self._texts else "")

    def end_word(self) -> None:
        self._gap = self._gap or " "

    def end_line(self) -> None:
        self.end_code()
        self._gap = "\n\n" if "\n" in self._gap else "\n"

    def end_block(self) -> None:
        self.end_code()
        self._gap = "\n\n"

    def start_code(self) -> None:
        """What comes until `end_code` is one token."""
        self._in_code = True

    def end_code(self) -> None:
        if self._has_code:
            self.put(TOKEN_END, self._spans[-1][1], self._spans[-1][1])
        self._in_code = self._has_code = False

    def view(self) -> View:
        self.end_code()
        places = np.cumsum([0, *map(len, self._texts or [""])])
        starts, ends = np.array(self._spans or [(0, 0)], np.int64).T
        lines = np.searchsorted(line_starts(self.source), starts, side="right")
        return View("".join(self._texts), Origins(places, starts, ends, lines))
