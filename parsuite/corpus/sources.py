"""Whatever the library accepts as a corpus, as sentences."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from parsuite.base.arrays import offsets_of
from parsuite.base.files import PathOrFile, is_open
from parsuite.corpus.column import Column
from parsuite.corpus.conll.layout import CONLLU_NAMES, Layout
from parsuite.corpus.corpus import Corpus, Sentence, origin_of, sentences_of
from parsuite.corpus.reading import BATCH_WORDS, Piece, Reader
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.text.tokens import from_tokens
from parsuite.errors import InputError

if TYPE_CHECKING:
    from conllu import TokenList

InMemory: TypeAlias = "Corpus | Iterable[Sentence] | Iterable[TokenList] | Iterable[Sequence[str]]"
Source: TypeAlias = "PathOrFile | Iterable[PathOrFile | Corpus] | InMemory"

_TOKEN_LISTS = "the given sentences"


def load_sentences(source: Source, reader: Reader) -> Sentences:
    if isinstance(source, Corpus):
        return sentences_of(source)
    return Sentences.join(list(stream_sentences(source, reader)))


def stream_sentences(source: Source, reader: Reader) -> Iterator[Sentences]:
    return reader.segmented(stream_pieces(source, reader))


def stream_pieces(source: Source, reader: Reader) -> Iterator[Piece]:
    items = listed(source)
    if all(map(_is_file, items)):
        yield from reader.pieces(items)
    elif all(_is_file(item) or isinstance(item, Corpus) for item in items):
        reader.beside_treebanks = True
        for item in items:
            yield from (sentences_of(item).batches(BATCH_WORDS) if isinstance(item, Corpus) else reader.pieces([item]))
    else:
        yield from in_memory(items, reader).batches(BATCH_WORDS)


def in_memory(given: InMemory, reader: Reader) -> Sentences:
    """Convert sentences that are already Python objects. A string is never taken for one."""
    if isinstance(given, Corpus):
        return sentences_of(given)
    items = listed(given)
    if any(_is_file(item) or isinstance(item, bytes) or not isinstance(item, Iterable) for item in items):
        raise InputError(
            'Expected sentences as lists of tokens, such as [["Great", "food", "."]], or a Corpus. '
            "For a string use parse_text, and for a file parse_file or parsuite.read."
        )
    if items and all(isinstance(item, Sentence) or _is_token_list(item) for item in items):
        runs = groupby(items, lambda item: origin.layout if (origin := origin_of(item)) else None)
        return Sentences.join(
            [
                _as_read(list(run), layout)
                if layout
                else reader.read_conllu_text("".join(map(_serialised, run)), _TOKEN_LISTS)
                for layout, run in runs
            ]
        )
    return from_tokens([list(item) for item in items])


def listed(given: Any) -> list[Any]:
    if isinstance(given, Sentence | Corpus | bytes) or _is_file(given) or _is_token_list(given):
        return [given]
    if hasattr(given, "columns"):  # a data frame, which would give its columns' names
        raise InputError(
            f"Expected a corpus, but got a {type(given).__name__}. Save a table of words as Parquet and give its path. "
            "For a column of texts use parse_texts."
        )
    if not isinstance(given, Iterable):
        raise InputError(f"Expected a corpus, a path or sentences, but got a {type(given).__name__}.")
    return list(given)


def _is_file(item: object) -> bool:
    return isinstance(item, str | os.PathLike) or is_open(item)


def _as_read(sentences: list[Any], layout: Layout) -> Sentences:
    """Put together again sentences that were taken from corpora of this layout."""
    words = [word for sentence in sentences for word in sentence.words]
    origins = list(filter(None, map(origin_of, sentences)))
    cells = {
        name: Column.of(
            [getattr(word, name) for word in words]
            if name in CONLLU_NAMES
            else [cell for origin in origins for cell in origin.cells[name]]
        )
        for name in layout.names
        if name not in ("id", "head")
    }
    heads = np.array([NO_HEAD if word.head is None else word.head for word in words], np.int32)
    frames = [origin.frame for origin in origins]
    spans = np.array([span for origin in origins for span in origin.spans], np.int64)
    return Sentences(cells, heads, offsets_of([len(sentence) for sentence in sentences]), frames, layout, spans)


def _is_token_list(item: object) -> bool:
    return hasattr(item, "serialize") and hasattr(item, "to_tree")  # spares the import of conllu


def _serialised(sentence: Any) -> str:
    if isinstance(sentence, Sentence):
        rows = ("\t".join("_" if cell is None else str(cell) for cell in word) for word in sentence)
        return "\n".join([*sentence.comments, *rows]) + "\n\n"
    # Tokens are dictionaries, which may lack fields or hold them in any order.
    tokens = [{name: token.get(name) for name in CONLLU_NAMES} for token in sentence]
    for number, token in enumerate(tokens, 1):
        token["id"] = token["id"] or number
    return type(sentence)(tokens, metadata=sentence.metadata).serialize()


def name_of(source: Source, sentences: Sentences) -> str:
    """Return what to call a corpus in a message, even an empty one."""
    given = [source] if isinstance(source, str | os.PathLike) else source if isinstance(source, list | tuple) else []
    paths = [os.fspath(item) for item in given if isinstance(item, str | os.PathLike)]
    return ", ".join(paths) if paths and not len(sentences) else sentences.name


def filled(sentences: Sentences, source: Source) -> Sentences:
    """Refuse what was read from `source` if it is empty."""
    if not len(sentences):
        raise InputError(f"There are no sentences in {name_of(source, sentences)}. Give a corpus that is not empty.")
    return sentences


def read_non_empty(source: Source, reader: Reader) -> Sentences:
    return filled(load_sentences(source, reader), source)
