"""Where each word stands in the text as the user gave it, before line ends and Unicode were normalised."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parsuite.arrays import Longs
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import NO_SPAN, Sentences

_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])
_TOKEN_RANGE = re.compile(r"(?:^|\|)TokenRange=([0-9]{1,15}):([0-9]{1,15})(?=\||$)")


class SpanFinder:
    """It is fed a text as written, and then given that text's sentences in order.

    Segmenting keeps every character but white space, so the words are found by counting the others.
    """

    def __init__(self) -> None:
        self._pending, self._done = "", 0
        self._characters = np.zeros((0, 2), np.int64)  # the span of each one in NFC that no word has taken yet

    def feed(self, text: str) -> None:
        self._pending += text

    def with_spans(self, sentences: Sentences) -> Sentences:
        """A word of a multiword token gets its own letters if the token spells it, and else the whole token."""
        forms = sentences["form"]
        lengths, unspelt = forms.compute(_visible_length, np.int64), []
        for offset, frame in zip(sentences.offsets.tolist(), sentences.frames, strict=False):
            for first, end, token in frame.multiword_tokens() if frame.inserts else ():
                words = slice(offset + first, offset + end)
                if "".join(forms.take(words).tolist()) != token:
                    lengths[words], lengths[words.start] = 0, _visible_length(token)
                    unspelt.append(words)
        ends = np.cumsum(lengths)
        characters = self._take(int(lengths.sum()))
        spans = np.column_stack(
            [characters[(ends - lengths).clip(max=len(characters) - 1), 0], characters[ends - 1, 1]]
        )
        for words in unspelt:
            spans[words] = spans[words.start]
        return replace(sentences, spans=spans)

    def _take(self, count: int) -> Longs:
        if len(self._characters) < count:  # the last character may yet get a mark from the next block
            self._advance(next((at for at in range(len(self._pending))[::-1] if _stands_alone(self._pending[at])), 0))
        if len(self._characters) < count:
            self._advance(len(self._pending))
        taken, self._characters = self._characters[:count], self._characters[count:]
        return taken

    def _advance(self, length: int) -> None:
        text, self._pending = self._pending[:length], self._pending[length:]
        self._characters = np.concatenate([self._characters, _character_spans(text) + self._done])
        self._done += length


def spans_in(sentences: Sentences) -> Longs:
    """Return spans[word, (start, end)]: those that were found, or else those that MISC has, or else NO_SPAN."""
    if sentences.spans is not None:
        return sentences.spans
    misc = sentences["misc"].compact()
    found = (_TOKEN_RANGE.search(cell) for cell in misc.values)
    spans = [(int(each[1]), int(each[2])) if each else (NO_SPAN, NO_SPAN) for each in found]
    return np.array(spans, np.int64).reshape(-1, 2)[misc.codes]


def with_token_ranges(sentences: Sentences) -> Sentences:
    """Write the spans into MISC, in UDPipe's notation."""
    if sentences.spans is None:
        return sentences
    before = sentences["misc"].map(lambda cell: "" if cell == BLANK else cell + "|").tolist()
    cells = [
        f"{cell}TokenRange={start}:{end}" if start != NO_SPAN and "TokenRange=" not in cell else cell[:-1] or BLANK
        for cell, (start, end) in zip(before, sentences.spans.tolist(), strict=True)
    ]
    return sentences.with_cells({"misc": Column(tuple(cells), np.arange(len(cells), dtype=np.int32))})


def _visible_length(form: str) -> int:
    return len(form) if form.isalnum() else sum(map(len, form.split()))


def _character_spans(text: str) -> Longs:
    """Return the span in the text of each character of its normal form that is not white space."""
    if not unicodedata.is_normalized("NFC", text):
        return np.array(list(_cluster_spans(text)), np.int64).reshape(-1, 2)
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    starts = np.flatnonzero(~_IS_SPACE[codes.clip(max=_LAST_SPACE + 1)])
    return np.column_stack([starts, starts + 1])


def _cluster_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a letter and its marks change, the first of the new characters takes all the old ones."""
    starts = [at for at, each in enumerate(text) if not at or _stands_alone(each) or text[at - 1].isspace()]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        cluster = text[start:end]
        if cluster.isspace():
            continue
        if (normal := unicodedata.normalize("NFC", cluster)) == cluster:
            yield from ((at, at + 1) for at in range(start, end))
        else:
            yield from [(start, end), *[(end, end)] * (len(normal) - 1)]


def _stands_alone(character: str) -> bool:
    """Only marks, and the vowels and final consonants of Hangul, can join the character before them."""
    return character.isascii() or not (unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff")
