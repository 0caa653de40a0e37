"""Where each word stands in the text as the user gave it, before line ends and Unicode were normalised."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parsuite.base.arrays import Longs, offsets_of
from parsuite.base.characters import code_points
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.frame import Insert
from parsuite.corpus.sentences import NO_SPAN, Sentences
from parsuite.corpus.text.composition import composed

_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])
_TOKEN_RANGE = re.compile(r"(?:^|\|)TokenRange=([0-9]{1,15}):([0-9]{1,15})(?=\||$)")


def with_spans(sentences: Sentences, text: str) -> Sentences:
    """Find the words in the `text` as it was written.

    Segmenting keeps every character but white space, so the words are found by counting the others. A word of a
    multiword token gets its own letters if the token spells it, and else the whole token.
    """
    forms = sentences["form"]
    lengths = forms.compute(_visible_length, np.int64)
    unspelt = []
    for first_word, frame in zip(sentences.offsets.tolist(), sentences.frames, strict=False):
        for first, end, token in frame.multiword_tokens() if frame.inserts else ():
            words = slice(first_word + first, first_word + end)
            if "".join(forms.take(words).tolist()) != token:
                lengths[words] = 0
                lengths[words.start] = _visible_length(token)
                unspelt.append(words)
    characters = _character_spans(text)
    ends = np.cumsum(lengths)
    spans = np.column_stack([characters[(ends - lengths).clip(max=len(characters) - 1), 0], characters[ends - 1, 1]])
    for words in unspelt:
        spans[words] = spans[words.start]
    return replace(sentences, spans=spans)


def spans_in(sentences: Sentences) -> Longs:
    """Return spans[word, (start, end)]: those that were found, or else those that MISC has, or else NO_SPAN."""
    if sentences.spans is not None:
        return sentences.spans
    misc = sentences["misc"].compact()
    ranges = map(_TOKEN_RANGE.search, misc.values)
    spans = [(int(match[1]), int(match[2])) if match else (NO_SPAN, NO_SPAN) for match in ranges]
    of_words = np.array(spans, np.int64).reshape(-1, 2)[misc.codes]
    for offset, frame in zip(sentences.offsets.tolist(), sentences.frames, strict=False):
        for insert in frame.inserts:
            if "-" in insert.id and (match := _TOKEN_RANGE.search(insert.line.rpartition("\t")[2])):
                words = _words_of(insert, offset)
                if (of_words[words, 0] == NO_SPAN).all():
                    of_words[words] = _shared_out(
                        int(match[1]), int(match[2]), insert.form, sentences["form"].take(words)
                    )
    return of_words


def _words_of(token: Insert, offset: int) -> slice:
    return slice(offset + token.words_before, offset + int(token.id.partition("-")[2]))


def _shared_out(start: int, end: int, token: str, words: Column) -> Longs:
    """Each word gets its own letters if the token spells it, and else the whole token."""
    if "".join(words.tolist()) != token or end - start != len(token):
        return np.array([start, end])
    bounds = start + offsets_of(words.compute(len, np.int64))
    return np.column_stack([bounds[:-1], bounds[1:]])


def with_token_ranges(sentences: Sentences) -> Sentences:
    """Write the spans into MISC as UDPipe does: a multiword token's on its own line, and none on its words."""
    if sentences.spans is None:
        return sentences
    spans = sentences.spans.copy()
    frames = list(sentences.frames)
    for number, (offset, frame) in enumerate(zip(sentences.offsets.tolist(), frames, strict=False)):
        inserts = list(frame.inserts)
        for at, insert in enumerate(inserts):
            if "-" in insert.id:
                words = _words_of(insert, offset)
                (cells, _, misc) = insert.line.rpartition("\t")
                misc = _with_range(misc, spans[words.start, 0], spans[words.stop - 1, 1])
                inserts[at] = insert._replace(line=f"{cells}\t{misc}")
                spans[words] = NO_SPAN
        frames[number] = frame._replace(inserts=tuple(inserts)) if inserts else frame
    misc_cells = tuple(map(_with_range, sentences["misc"].tolist(), *spans.T.tolist()))
    misc_column = Column(misc_cells, np.arange(len(misc_cells), dtype=np.int32))
    return replace(sentences, frames=frames).with_cells({"misc": misc_column})


def _with_range(misc: str, start: int, end: int) -> str:
    if start == NO_SPAN or "TokenRange=" in misc:
        return misc
    return f"TokenRange={start}:{end}" if misc == BLANK else f"{misc}|TokenRange={start}:{end}"


def _visible_length(form: str) -> int:
    return len(form) if form.isalnum() else sum(map(len, form.split()))


def _character_spans(text: str) -> Longs:
    """Return the span in the text of each character of its normal form that is not white space."""
    if composed(text) != text:
        return np.array(list(_cluster_spans(text)), np.int64).reshape(-1, 2)
    codes = code_points(text)
    starts = np.flatnonzero(~_IS_SPACE[codes.clip(max=_LAST_SPACE + 1)])
    return np.column_stack([starts, starts + 1])


def _cluster_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a letter and its marks change, the first of the new characters takes all the old ones."""
    starts = [at for at, character in enumerate(text) if not at or _stands_alone(character) or text[at - 1].isspace()]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        cluster = text[start:end]
        if cluster.isspace():
            continue
        if (normal := composed(cluster)) == cluster:
            yield from ((at, at + 1) for at in range(start, end))
        else:
            yield from [(start, end), *[(end, end)] * (len(normal) - 1)]


def _stands_alone(character: str) -> bool:
    """Only marks, and the vowels and final consonants of Hangul, can join the character before them."""
    return character.isascii() or not (unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff")
