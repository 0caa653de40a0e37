"""Other tools' text files of word clusters (Brown's paths) and of word vectors (word2vec, GloVe, fastText)."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import mode

import numpy as np

from parsuite.base.arrays import Floats
from parsuite.base.files import format_suffix
from parsuite.base.messages import counted, excerpt
from parsuite.corpus.column import Column
from parsuite.corpus.conll.problems import MAX_LINE_CHARACTERS
from parsuite.corpus.decoding import display_name, normalised, numbered_lines, raw_blocks
from parsuite.corpus.limits import with_short_lines
from parsuite.errors import InputError
from parsuite.words.clusters import Clusters
from parsuite.words.embeddings import MAX_WORDS, Embeddings

_log = logging.getLogger(__name__)
_WIDEST, _MOST_PATHS = 4_096, 5_000_000
_BITS = re.compile("[01]+")
_GAP = re.compile("[ \t]+")  # other white space, such as a no-break space, belongs to a word
_UNDECODED = re.compile("[\udc80-\udcff]")
_CUT_CHARACTER = re.compile("[\udcc2-\udcf4][\udc80-\udcbf]{0,2}$")  # word2vec cuts a long word after so many bytes
_AS_TEXT = "Give the vectors as text: fastText's .vec file, or what gensim's save_word2vec_format writes."
_OTHER_FORMATS = {
    ".zip": "is a zip archive. Unpack it, and give the text file of vectors in it.",
    **dict.fromkeys((".bin", ".ftz"), f"is in the binary format of word2vec or fastText. {_AS_TEXT}"),
    **dict.fromkeys((".kv", ".model", ".npy"), f"is in a format of gensim or NumPy. {_AS_TEXT}"),
}


def read_paths(path: Path, encoding: str | None) -> Clusters:
    """Read lines of a path, a word and perhaps a count. The word may also come first."""
    name, lines = display_name(path), islice(_lines(path, encoding), _MOST_PATHS + 1)
    rows = [(number, re.split(" *\t *" if "\t" in line else " +", line)) for number, line in lines]
    if len(rows) > _MOST_PATHS:
        raise InputError(f"{name} has over {_MOST_PATHS:,} words. Keep the commonest.")
    if not rows:
        raise InputError(f"{name} is empty. Give a file of clusters, such as `parsuite clusters` writes.")
    bits = max((0, 1), key=lambda at: sum(len(row) > at and bool(_BITS.fullmatch(row[at])) for _, row in rows))
    for number, row in rows:
        well_formed = len(row) == 2 or (len(row) == 3 and row[2].isdecimal())
        if not well_formed or not all(row) or not _BITS.fullmatch(row[bits]):
            raise InputError(
                f"{name}:{number}: expected a path of 0s and 1s, a word and perhaps a count, but found "
                f"{excerpt(' '.join(row))}. Give a Brown paths file; word vectors go after --embeddings."
            )
    ranked = sorted((row for _, row in rows), key=lambda row: -int(row[2]) if row[2:] else 0)
    paths: dict[str, str] = {}
    for row in ranked:
        paths.setdefault(row[1 - bits], row[bits])
    return Clusters(tuple(paths), Column.of(list(paths.values())))


def read_vectors(path: Path, encoding: str | None) -> Embeddings:
    """Read the first words of a file of vectors. Such files list the commonest first."""
    try:
        return _read_text_vectors(path, encoding)
    except InputError:
        if (remedy := _OTHER_FORMATS.get(format_suffix(path))) and path.is_file():
            raise InputError(f"{path} {remedy}") from None
        raise


def _read_text_vectors(path: Path, encoding: str | None) -> Embeddings:
    name, lines = display_name(path), _lines(path, encoding, verbatim=True)
    start, promised = list(islice(lines, 20)), None
    if start and (header := re.fullmatch("([0-9]+)[ \t]+([0-9]+)", start[0][1])):
        start, promised, size = start[1:], int(header[1]), int(header[2])
    else:
        size = mode(_trailing_numbers(line) for _, line in start) if start else 0
    if not start or size < 2:
        raise InputError(
            f"{name} holds no word vectors. Give a text file with a word and its numbers on each line; "
            "a paths file goes after --clusters."
        )
    if size > _WIDEST:
        raise InputError(f"{name} has {size:,} numbers for a word, and the limit is {_WIDEST:,}. Give shorter vectors.")
    rows = [_vector(line, size, f"{name}:{number}") for number, line in islice(chain(start, lines), MAX_WORDS)]
    vectors: dict[str, Floats] = {}
    for word, vector in rows:
        vectors.setdefault(word or "\ufffd", vector)
    count = len(rows)
    if count == MAX_WORDS and next(lines, None):
        _log.info("%s: read the first %s.", name, counted(count, "word"))
    elif promised and count < promised:
        _log.warning("%s announces %s, but has %s. It may be cut short.", name, counted(promised, "word"), f"{count:,}")
    return Embeddings(tuple(vectors), np.stack(list(vectors.values())))


def format_paths(clusters: Clusters, counts: Iterable[int]) -> Iterator[str]:
    rows = zip(clusters.paths.tolist(), clusters.words, counts, strict=True)
    return (f"{bits}\t{word}\t{count}\n" for bits, word, count in sorted(rows, key=lambda row: row[0]))


def format_vectors(embeddings: Embeddings) -> Iterator[str]:
    yield "{} {}\n".format(*embeddings.vectors.shape)
    for word, vector in zip(embeddings.words, embeddings.vectors, strict=True):
        yield word + "".join(f" {value:.4g}" for value in vector.tolist()) + "\n"


def _vector(line: str, size: int, place: str) -> tuple[str, Floats]:
    """The numbers are counted from the end, as a word may hold spaces."""
    cells = _GAP.split(line)
    words, numbers = cells[:-size], cells[-size:]
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers, np.float32)
    except ValueError:
        vector = np.array([np.nan], np.float32)
    if not words or not np.isfinite(vector).all() or (len(words) > 1 and re.fullmatch(r"-?[0-9]+\.\S+", words[-1])):
        raise InputError(
            f"{place}: expected a word and {counted(size, 'finite number')}, but found {excerpt(line)}. "
            "Give word2vec, GloVe or fastText vectors in their text format."
        )
    word = _CUT_CHARACTER.sub("", " ".join(words))
    if undecoded := _UNDECODED.search(word):
        raise InputError(
            f"{place}: byte 0x{ord(undecoded[0]) % 256:02X} is not valid in this encoding. Name the file's own, for "
            "example --encoding latin-1."
        )
    return word, vector


def _trailing_numbers(line: str) -> int:
    cells = _GAP.split(line)[1:]
    return next((at for at, cell in enumerate(reversed(cells)) if not _is_number(cell)), len(cells))


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _lines(path: Path, encoding: str | None, *, verbatim: bool = False) -> Iterator[tuple[int, str]]:
    blocks = normalised(raw_blocks(path, encoding, "surrogateescape" if verbatim else "strict"), keep_marks=verbatim)
    blocks = with_short_lines(blocks, display_name(path), MAX_LINE_CHARACTERS, "Give a word on each line.")
    return ((number, line.strip(" \t")) for number, line in numbered_lines(blocks))
