"""From words to an encoder's subwords, laid out in windows that it can read. Models depend on all of this."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from parsuite.base.arrays import Longs, items_of, offsets_of
from parsuite.corpus.column import Column
from parsuite.errors import ModelError
from parsuite.learn.stored import State

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_FIRST_SUBWORDS, _LAST_SUBWORDS = 8, 4  # all that is read of a very long word, such as an address
MARKS = 2  # of a window's start and end


class Windows(NamedTuple):
    """Window `w` is `ids[offsets[w]:offsets[w + 1]]`. They are in order of length, and have no padding.

    `firsts` and `lasts` give the places in `ids` of each word's first and last subword.
    """

    ids: Longs
    offsets: Longs
    firsts: Longs
    lasts: Longs


@dataclass(frozen=True, eq=False)
class Subwords:
    """`tokenizer` is the JSON of the `tokenizers` package. The numbers are ids of its special tokens."""

    tokenizer: str
    start: int
    end: int
    unknown: int

    @property
    def size(self) -> int:
        return max(self._tokenizer.get_vocab().values()) + 1

    def split(self, forms: Column) -> tuple[Longs, Longs]:
        """Return the ids of all subwords, and each word's offset among them. Every word gets at least one."""
        forms = forms.compact()
        splits = [self._split(form) for form in forms.values]
        ids = np.concatenate(splits)
        offsets = offsets_of([len(split) for split in splits])
        return ids[items_of(offsets, forms.codes)], offsets_of(np.diff(offsets)[forms.codes])

    def windows(self, forms: Column, sentences: Longs, size: int) -> Windows:
        """Give each sentence one window of at most `size` subwords or, if it is longer, several that overlap."""
        ids, words = self.split(forms)
        spans = sorted(_spans(words[sentences], size - MARKS), key=lambda span: span.end - span.start)
        offsets = offsets_of([span.end - span.start + MARKS for span in spans])
        laid_out = np.empty(offsets[-1], np.int64)
        places = np.empty(len(ids), np.int64)
        for span, at, after in zip(spans, offsets[:-1], offsets[1:], strict=True):
            laid_out[at:after] = [self.start, *ids[span.start : span.end], self.end]
            places[span.used] = np.arange(span.used.start, span.used.stop) - span.start + at + 1
        return Windows(laid_out, offsets, places[words[:-1]], places[words[1:] - 1])

    def with_characters(self, chunk: str) -> tuple[Longs, Longs]:
        """Return all the subwords of what stands between two spaces, and the one that holds each character."""
        encoding = self._tokenizer.encode(" " + chunk, add_special_tokens=False)
        ids = [self.unknown if subword in self._special else subword for subword in encoding.ids] or [self.unknown]
        starts = np.maximum.accumulate([start - 1 for start, _ in encoding.offsets] or [0])
        return np.array(ids), (starts.searchsorted(np.arange(len(chunk)), side="right") - 1).clip(0)

    def whole_words(self, most: int) -> list[str]:
        """Return the words that are one subword, among the `most` with the lowest ids, which tend to be common."""
        ids = range(min(most, self._tokenizer.get_vocab_size()))
        texts = (text.strip() for text in self._tokenizer.decode_batch([[subword] for subword in ids]))
        return [
            text for subword, text in zip(ids, texts, strict=True) if text.isalpha() and self._split(text) == [subword]
        ]

    def _split(self, form: str) -> list[int]:
        """Each word is split as if it followed a space, so that the result does not depend on the text's spacing."""
        ids = self._tokenizer.encode(" " + form.encode(errors="replace").decode(), add_special_tokens=False).ids or [
            self.unknown
        ]
        if len(ids) > _FIRST_SUBWORDS + _LAST_SUBWORDS:
            ids = ids[:_FIRST_SUBWORDS] + ids[-_LAST_SUBWORDS:]
        return [self.unknown if subword in self._special else subword for subword in ids]

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_str(self.tokenizer)
        except Exception as error:  # it raises nothing narrower
            raise ModelError(f"The model's tokeniser is altered ({error}). Copy the file again.") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a user's `<mask>` is text like any other
        return tokenizer

    @cached_property
    def _special(self) -> set[int]:
        return {number for number, token in self._tokenizer.get_added_tokens_decoder().items() if token.special}

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def restore(cls, state: State) -> "Subwords":
        return cls(str(state["tokenizer"]), int(state["start"]), int(state["end"]), int(state["unknown"]))


class _Span(NamedTuple):
    start: int
    end: int
    used: slice  # the subwords that take their vectors from this window


def _spans(sentences: Longs, room: int) -> Iterator[_Span]:
    """Windows overlap by half, and a subword is taken from the one in which it has most context."""
    for first, end in pairwise(sentences.tolist()):
        starts = [*range(first, end - room, max(1, room // 2)), max(first, end - room)]
        borders = [first, *((one + other + room) // 2 for one, other in pairwise(starts)), end]
        for at, start in enumerate(starts):
            yield _Span(start, min(start + room, end), slice(borders[at], borders[at + 1]))
