"""A bounded sample of a text of any size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from parsuite.base.arrays import Doubles, Longs, first_to_reach
from parsuite.corpus.column import Column
from parsuite.corpus.documents import DOMAIN_KEYS, document_mark
from parsuite.corpus.frame import Frame
from parsuite.corpus.sentences import Sentences

MAX_SAMPLE_WORDS = 2_000_000

_HELD = " held"  # no file can declare a column of this name


def sample_sentences(batches: Iterable[Sentences], max_words: int, seed: int) -> Sentences:
    """Return a random sample of whole sentences, in their order."""
    random = np.random.default_rng(seed)
    kept: list[Sentences] = []
    lots: list[Doubles] = []
    words = 0
    for batch in batches:
        kept.append(batch)
        lots.append(random.random(len(batch)))
        words += batch.word_count
        if words > 2 * max_words:
            kept, lots = _lowest_lots(kept, lots, max_words)
            words = kept[0].word_count
    return Sentences.join(_lowest_lots(kept, lots, max_words)[0] if words > max_words else kept)


def sample_with_domains(batches: Iterable[Sentences], max_words: int, seed: int, key: str | None) -> Sentences:
    """A comment that starts a document or names a domain moves to the next sentence of the sample."""
    held = _HeldComments(key)

    def marked() -> Iterator[Sentences]:
        for batch in batches:
            held_comments = Column.of([held.at(frame) for frame in batch.frames]).take(batch.sentence_of_words())
            yield replace(batch, cells={**batch.cells, _HELD: held_comments})

    sample = sample_sentences(marked(), max_words, seed)
    frames = _HeldComments.restored(sample.frames, sample[_HELD].take(sample.offsets[:-1]).tolist())
    return replace(sample.without([_HELD]), frames=frames)


def selected_with_domains(sentences: Sentences, chosen: Longs) -> Sentences:
    """A comment that starts a document or names a domain moves to the next sentence that is chosen."""
    held = list(map(_HeldComments(None).at, sentences.frames))
    selection = sentences.select(chosen)
    return replace(selection, frames=_HeldComments.restored(selection.frames, [held[at] for at in chosen]))


def forms_alone(sentences: Sentences) -> Sentences:
    frames = [frame._replace(comments=(), inserts=()) for frame in sentences.frames]
    return Sentences.unannotated({"form": sentences["form"]}, sentences.offsets, frames)


def _lowest_lots(parts: list[Sentences], lots: list[Doubles], max_words: int) -> tuple[list[Sentences], list[Doubles]]:
    joined = Sentences.join(parts)
    drawn = np.concatenate(lots)
    order = np.argsort(drawn)
    chosen = np.sort(first_to_reach(order, joined.lengths, max_words))
    return [joined.select(chosen).compacted()], [drawn[chosen]]


class _HeldComments:
    """Follows the comments that hold beyond their own sentence, so that a sample can keep them."""

    def __init__(self, key: str | None) -> None:
        self._keys = [key] if key else DOMAIN_KEYS
        self._file = ""
        self._documents = 0
        self._held: dict[str, str] = {}

    def at(self, frame: Frame) -> str:
        """Return the number of the frame's document and those comments, a line for each."""
        if (mark := document_mark(frame)) is not None or frame.file != self._file:
            self._file = frame.file
            self._documents = self._documents + 1
            self._held = {} if mark is None else {"": f"# newdoc id = {mark}" if mark else "# newdoc"}
        self._held |= {key: f"# {key} = {value}" for key in self._keys if (value := frame.comment(key))}
        return "\n".join([str(self._documents), *self._held.values()])

    @staticmethod
    def restored(frames: Sequence[Frame], held_comments: list[str]) -> list[Frame]:
        result = []
        before = set[str]()
        for frame, held in zip(frames, held_comments, strict=True):
            number, *lines = held.split("\n")
            new = [
                line for line in lines if (number not in before or line not in before) and line not in frame.comments
            ]
            if document_mark(frame) is not None:
                new = []
            result.append(frame._replace(comments=(*new, *frame.comments)))
            before = {number, *lines}
        return result
