"""Numbering the sentences of raw text, which a worker cannot do: it does not know how many came before."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from parsuite.base.arrays import Longs
from parsuite.corpus.sentences import Sentences

NUMBER_TO_COME = "\udc00"  # half a surrogate pair, which no text has


class Template(NamedTuple):
    """Finished output in UTF-8, but for the sentences' numbers. `sentences` says whose each `%d` is, from 0."""

    text: bytes
    sentences: Longs

    @classmethod
    def of(cls, text: str, sentences: Longs) -> "Template":
        if not len(sentences):
            return cls(text.encode(), sentences)
        return cls(b"%d".join([part.encode().replace(b"%", b"%%") for part in text.split(NUMBER_TO_COME)]), sentences)

    def numbered(self, first: int) -> bytes:
        return self.text % tuple((self.sentences + first).tolist()) if len(self.sentences) else self.text


def numbered(sentences: Sentences, first: int) -> Sentences:
    frames = [
        frame._replace(comments=tuple(numbered_names(frame.comments, [number] * len(frame.comments))))
        for number, frame in enumerate(sentences.frames, first)
    ]
    return replace(sentences, frames=frames)


def numbered_names(names: Iterable[str], numbers: Iterable[int]) -> list[str]:
    return [
        f"{name[:-1]}{number}" if name.endswith(NUMBER_TO_COME) else name
        for name, number in zip(names, numbers, strict=False)
    ]
