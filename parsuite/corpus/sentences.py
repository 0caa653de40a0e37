"""Sentences as flat columns, with every other line kept for writing back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parsuite.base.arrays import Array, Bools, Ints, Longs, batch_bounds, items_of, lengths_of, offsets_of, owners_of
from parsuite.base.messages import counted
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.conll.writer import declaration_before, format_sentences
from parsuite.corpus.frame import Frame, Insert

NO_HEAD = NO_SPAN = -1
TREE_COLUMNS = frozenset(("head", "deprel", "deps", "phead", "pdeprel"))
_WORDS_PER_WRITE = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Sentences:
    """The inside of a Corpus, as the rest of parsuite works on it.

    Sentence `s` holds the words `offsets[s]:offsets[s + 1]`. `heads` count from 1 within the sentence,
    with 0 for the root and NO_HEAD where there is no annotation. `spans[word]` is where it starts and ends in its
    document, if it was cut from raw text and that was asked for.
    """

    cells: Mapping[str, Column]
    heads: Ints
    offsets: Longs
    frames: Sequence[Frame]
    layout: Layout
    spans: Longs | None = None

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, name: str) -> Column:
        return self.cells[name] if name in self.cells else Column.blank(len(self.heads))

    @property
    def word_count(self) -> int:
        return len(self.heads)

    @property
    def lengths(self) -> Longs:
        return lengths_of(self.offsets)

    @property
    def name(self) -> str:
        """What to call this corpus in a message."""
        files = list(dict.fromkeys(frame.file for frame in self.frames)) or ["the corpus"]
        return files[0] + (f" and {counted(len(files) - 1, 'more file')}" if len(files) > 1 else "")

    def sentence_of_words(self) -> Longs:
        return owners_of(self.offsets)

    def head_indices(self) -> Longs:
        """Return each word's head as an index into the columns: -1 for the root, -2 if not annotated."""
        starts = np.repeat(self.offsets[:-1], self.lengths)
        return np.where(self.heads > 0, starts + self.heads - 1, self.heads - 1)

    def is_annotated(self, name: str) -> Bools:
        return self.heads != NO_HEAD if name == "head" else self[name].is_annotated()

    def has_tag_or_head(self) -> Bools:
        return self.is_annotated("upos") | self.is_annotated("xpos") | self.is_annotated("head")

    def files_of_words(self) -> Column:
        return Column.of([frame.file for frame in self.frames]).take(self.sentence_of_words())

    def in_file_with(self, name: str) -> Bools:
        """Return whether each word's file has this column at all."""
        files = self.files_of_words()
        return (np.bincount(files.codes[self.is_annotated(name)], minlength=len(files.values)) > 0)[files.codes]

    def place(self, word: int) -> str:
        """Return `file:line` for a word."""
        sentence = int(np.searchsorted(self.offsets, word, side="right")) - 1
        frame = self.frames[sentence]
        return f"{frame.file}:{frame.line_of(word - int(self.offsets[sentence]))}"

    def select(self, sentences: Array) -> "Sentences":
        words = items_of(self.offsets, sentences)
        return Sentences(
            {name: column.take(words) for name, column in self.cells.items()},
            self.heads[words],
            offsets_of(self.offsets[sentences + 1] - self.offsets[sentences]),
            [self.frames[sentence] for sentence in sentences.tolist()],
            self.layout,
            None if self.spans is None else self.spans[words],
        )

    def batches(self, words: int) -> Iterator["Sentences"]:
        """Yield runs of whole sentences, each of about so many words."""
        for start, end in batch_bounds(self.offsets, words):
            yield self.select(np.arange(start, end))

    def with_cells(self, cells: Mapping[str, Column]) -> "Sentences":
        return replace(self, cells={**self.cells, **cells}, layout=self.layout.including(list(cells)))

    def with_heads(self, heads: Ints) -> "Sentences":
        return replace(self, heads=heads, layout=self.layout.including(["head"]))

    def without(self, names: Iterable[str]) -> "Sentences":
        """Blank some annotation. What was derived from the basic tree goes with it."""
        dropped = set(names)
        result = self
        if "head" in dropped:
            dropped |= TREE_COLUMNS
            frames = [frame.without_empty_nodes() if frame.inserts else frame for frame in self.frames]
            result = replace(self, heads=np.full_like(self.heads, NO_HEAD), frames=frames)
        return replace(result, cells={name: self[name] for name in self.cells if name not in dropped})

    def in_layout(self, layout: Layout) -> "Sentences":
        """The lines of multiword tokens and empty nodes are kept as text, so their cells must move too."""
        if layout.names[: len(self.layout.names)] == self.layout.names:
            return replace(self, layout=layout)

        def moved(insert: Insert) -> Insert:
            cells = dict(zip(self.layout.names, insert.line.split("\t"), strict=False))
            line = "\t".join(cells.get(name, BLANK) for name in layout.names)
            return insert._replace(line=line) if insert.id else insert

        frames = [frame._replace(inserts=tuple(map(moved, frame.inserts))) for frame in self.frames]
        return replace(self, frames=frames, layout=layout)

    @classmethod
    def unannotated(cls, cells: Mapping[str, Column], offsets: Longs, frames: Sequence[Frame]) -> "Sentences":
        return cls(cells, np.full(offsets[-1], NO_HEAD, np.int32), offsets, frames, Layout())

    @classmethod
    def join(cls, parts: Sequence["Sentences"]) -> "Sentences":
        """Concatenate. Parts of different layouts give plain CoNLL-U."""
        parts = [part for part in parts if len(part)]
        if len(parts) == 1:
            return parts[0]
        layouts = {part.layout for part in parts}
        layout = layouts.pop() if len(layouts) == 1 else Layout(conllx=any(layout.conllx for layout in layouts))
        names = dict.fromkeys(name for part in parts for name in part.cells)
        spans = None
        if any(part.spans is not None for part in parts):
            spans = np.vstack(
                [np.full((part.word_count, 2), NO_SPAN) if part.spans is None else part.spans for part in parts]
            )
        return cls(
            {name: Column.join(part[name] for part in parts) for name in names},
            np.concatenate([np.zeros(0, np.int32), *(part.heads for part in parts)]),
            offsets_of(np.concatenate([np.zeros(0, np.int64), *(part.lengths for part in parts)])),
            [frame for part in parts for frame in part.in_layout(layout).frames],
            layout,
            spans,
        )

    def formatted(self) -> Iterator[str]:
        """Yield the text of the file, piece by piece."""
        return format_batches(self.batches(_WORDS_PER_WRITE))

    def as_text(self) -> str:
        cells = [self._as_written(name) for name in self.layout.names]
        return format_sentences(cells, self.offsets.tolist(), self.frames, self.layout)

    def compacted(self) -> "Sentences":
        """A batch of a large corpus lists all of its distinct values, and much work is done once for each."""
        return replace(self, cells={name: column.compact() for name, column in self.cells.items()})

    def strings(self, name: str) -> list[str]:
        """Return any column as it is written."""
        return self._as_written(name).tolist()

    def _as_written(self, name: str) -> Column:
        if name not in ("id", "head"):
            return self[name]
        numbers = self.heads if name == "head" else self.word_ids()
        return Column((BLANK, *map(str, range(numbers.max(initial=0) + 1))), (numbers - NO_HEAD).astype(np.int32))

    def word_ids(self) -> Longs:
        return np.arange(1, self.word_count + 1) - np.repeat(self.offsets[:-1], self.lengths)


def format_batches(batches: Iterable[Sentences]) -> Iterator[str]:
    """Yield the text of one file, a piece for each batch. Where the columns change, they are declared."""
    layout = None
    for batch in batches:
        if batch.frames[0].comment("global.columns") is None:
            yield declaration_before(batch.layout, layout)
        layout = batch.layout
        yield batch.as_text()
