"""Reading unlabelled text. Whatever annotation it has is dropped here, as it is read."""

from collections.abc import Iterator
from dataclasses import replace

from parsuite.corpus.conll.layout import CONLLU_NAMES
from parsuite.corpus.reading import Piece, Reader
from parsuite.corpus.sampling import MAX_SAMPLE_WORDS, forms_alone, sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, filled, stream_pieces
from parsuite.corpus.text.passages import Passages
from parsuite.corpus.text.pieces import TextPiece
from parsuite.errors import InputError
from parsuite.runtime.progress import task


def read_unlabelled(
    source: Source,
    reader: Reader,
    seed: int,
    *,
    max_words: int = MAX_SAMPLE_WORDS,
    tags: bool = False,
    passages: Passages | None = None,
) -> Sentences:
    """Return a sample of the word forms, with their UPOS if `tags` is set, and nothing else.

    Raw text is also added to the `passages`.
    """
    unread = set(CONLLU_NAMES) - ({"form", "upos"} if tags else {"form"})

    reader = replace(reader, bad_trees="ignored", unread=unread)

    def pieces() -> Iterator[Piece]:
        for piece in stream_pieces(source, reader):
            if passages is not None and isinstance(piece, TextPiece):
                passages.add(piece)
            yield piece

    def stripped() -> Iterator[Sentences]:
        with task("Reading text, words") as advance:
            for batch in reader.segmented(pieces()):
                if passages is not None:
                    passages.count(batch)
                advance(batch.word_count)
                yield forms_alone(batch).with_cells({"upos": batch["upos"]} if tags else {})

    sample = filled(sample_sentences(stripped(), max_words, seed), source)
    if tags and not sample.is_annotated("upos").any():
        raise InputError(f"{sample.name} has no UPOS for --target-tags to read. Give a tagged file.")
    return sample
