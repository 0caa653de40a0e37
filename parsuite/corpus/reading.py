"""From whatever names a corpus to its sentences, whole or in batches."""

import logging
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from parsuite.arrays import shared_length
from parsuite.checks import require_choice
from parsuite.corpus import catalogue, newsgroups
from parsuite.corpus.conll import ReadBatch, read_conll
from parsuite.corpus.decoding import display_name, text_blocks
from parsuite.corpus.layout import DECLARATION, Layout, guess_layout
from parsuite.corpus.problems import Fault, TreebankError
from parsuite.corpus.segmenter import Rules, Segmenter
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text import TextReader
from parsuite.corpus.tokens import read_tokens
from parsuite.errors import InputError
from parsuite.files import PathLike
from parsuite.messages import counted

INPUT_FORMATS = ("auto", "conllu", "conllx", "text", "lines", "tokens")
BATCH_WORDS = 20_000

_log = logging.getLogger(__name__)
_TEXT_FORMATS = ("text", "lines", "tokens")
_SAMPLE_LINES = 2_000
_STRUCTURED = re.compile(r"\.(csv|tsv|jsonl?|xml|html?)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_PAPERWORK = re.compile(r"(readme|licen[sc]e|copying|contributing|changelog)(\..*)?", re.IGNORECASE)


@dataclass
class Reader:
    """Reads corpora with one set of options, and remembers what it skipped.

    `bad_trees` says what a sentence with impossible heads is: `invalid`, like any other faulty sentence;
    `unannotated`, once `skip_invalid` allows it; or `ignored`, for input whose trees are not needed.
    `segmenter` cuts raw text. The `unread` columns of a file are left blank.
    """

    input_format: str = "auto"
    encoding: str | None = None
    skip_invalid: bool = False
    bad_trees: Literal["invalid", "unannotated", "ignored"] = "invalid"
    segmenter: Segmenter = field(default_factory=Rules)
    unread: Collection[str] = ()
    problems: list[Fault] = field(default_factory=list, init=False)
    skipped: int = field(default=0, init=False)
    _sentences_read: int = field(default=0, init=False)
    _warned_of_run_ons: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        require_choice("The input format", self.input_format, INPUT_FORMATS)

    def read(self, sources: Iterable[PathLike]) -> Sentences:
        return Sentences.join(list(self.stream(sources)))

    def stream(self, sources: Iterable[PathLike]) -> Iterator[Sentences]:
        """Yield batches in bounded memory."""
        return self._checked(self.scan(sources))

    def read_conllu_text(self, text: str, name: str) -> Sentences:
        blocks = (text[start : start + 100_000] for start in range(0, len(text), 100_000))
        return Sentences.join(list(self._checked(map(self._accept, read_conll(blocks, name, Layout(), BATCH_WORDS)))))

    def read_raw_text(self, text: str) -> Iterator[Sentences]:
        if broken := re.search("[\ud800-\udfff]", text):
            raise InputError(f"Character {broken.start() + 1} of the text is half a surrogate pair. Decode it anew.")
        blocks = iter([re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))])
        return (sentences for sentences in self._read_text(blocks, "the given text", "# newdoc") if len(sentences))

    def _checked(self, batches: Iterator[Sentences]) -> Iterator[Sentences]:
        """After a fault, read on only to list the others."""
        self.problems, self.skipped = [], 0
        for sentences in batches:
            if self.skip_invalid or not self.problems:
                yield sentences
        if self.problems and not self.skip_invalid:
            raise TreebankError(self.problems)
        if self.problems:
            for problem in self.problems:
                _log.warning("%s", problem)
            _log.warning("Skipped %s.", counted(self.skipped, "invalid sentence"))

    def scan(self, sources: Iterable[PathLike]) -> Iterator[Sentences]:
        """Yield the valid sentences, and only collect the problems of the rest."""
        paths = [path for source in sources for path in self.files_of(source)]
        for path, document in zip(paths, _document_marks(paths), strict=True):
            for sentences in self._read_file(path, document):
                self._sentences_read += len(sentences)
                if len(sentences):
                    yield sentences

    def files_of(self, source: PathLike) -> list[Path]:
        path = Path(source)
        if os.fspath(source) and path.is_dir():
            return self._files_in(path)
        if os.fspath(source) == "-" or (os.fspath(source) and path.exists()):
            return [path]
        if catalogue.is_name(os.fspath(source)):
            return [catalogue.locate(os.fspath(source))]
        raise InputError(
            f"Cannot read {source}: there is no such file or folder. Check the path, or see "
            "`parsuite corpora list` for names such as sample:train."
        )

    def _files_in(self, folder: Path) -> list[Path]:
        """A folder that holds treebanks stands for those alone, not for the notes beside them."""
        files = files_in(folder)
        treebanks = [path for path in files if self.input_format not in _TEXT_FORMATS and self._is_treebank(path)]
        if treebanks and (others := sorted(set(files) - set(treebanks))):
            names = ", ".join(path.name for path in others[:5]) + (", …" if len(others) > 5 else "")
            _log.warning("%s: left out %s not in CoNLL format: %s", folder, counted(len(others), "file"), names)
        return treebanks or files

    def _is_treebank(self, path: Path) -> bool:
        try:
            return _is_conll(_sample(text_blocks(path, self.encoding))[0])
        except InputError:
            return ".conll" in path.name.lower()  # reading it will report the cause

    def _read_file(self, path: Path, document: str) -> Iterator[Sentences]:
        name = display_name(path)
        if newsgroups.is_archive(path):  # whatever the format of the other files is
            reader = TextReader(name, self.segmenter, False, self._sentences_read + 1, document)
            yield from reader.read(newsgroups.bodies(path))
            return
        lines, blocks = _sample(text_blocks(path, self.encoding))
        if self.input_format in _TEXT_FORMATS or (self.input_format == "auto" and not _is_conll(lines)):
            if self.input_format == "auto" and (suffix := _STRUCTURED.search(path.name)):
                _log.warning("%s is read as running text, not as %s. Take its text out first.", name, suffix[1].upper())
            yield from self._read_text(blocks, name, document)
        else:
            layout = guess_layout(lines, None if self.input_format == "auto" else self.input_format == "conllx")
            is_narrow = "head" not in layout.names and not any(line.startswith("#") for line in lines)
            if is_narrow and self.input_format == "auto":
                columns = " ".join(layout.names).upper()
                _log.warning(
                    "%s is read as CoNLL, with the columns %s. If it is text, pass --input-format text.", name, columns
                )
            yield from map(self._accept, read_conll(blocks, name, layout, BATCH_WORDS, self.unread))

    def _read_text(self, blocks: Iterator[str], name: str, document: str) -> Iterator[Sentences]:
        if self.input_format == "tokens":
            yield from read_tokens(blocks, name, BATCH_WORDS, self._sentences_read + 1)
            return
        reader = TextReader(name, self.segmenter, self.input_format == "lines", self._sentences_read + 1, document)
        yield from reader.read(blocks)
        if reader.run_on and not self._warned_of_run_ons:
            self._warned_of_run_ons = True
            _log.warning(
                "%s:%d: the text runs on without punctuation, so it is cut into sentences of bounded length. "
                "If each line is a sentence, pass --input-format lines.",
                name,
                reader.run_on,
            )

    def _accept(self, batch: ReadBatch) -> Sentences:
        tree_problems = [] if self.bad_trees == "ignored" else batch.tree_problems
        self.problems += sorted(batch.problems + tree_problems, key=lambda problem: problem.line)
        self.skipped += batch.unreadable + (len(batch.bad_trees) if tree_problems else 0)
        if tree_problems and self.bad_trees == "invalid":
            return batch.sentences.select(np.delete(np.arange(len(batch.sentences)), batch.bad_trees))
        return batch.sentences


def files_in(folder: Path) -> list[Path]:
    """List the files at any depth, without hidden ones, read-mes and licences."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not _PAPERWORK.fullmatch(path.name)
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no files to read. Check the path.")
    return files


def _document_marks(paths: list[Path]) -> list[str]:
    """Where there are several files, the output says which one each document came from."""
    if len(paths) < 2:
        return ["# newdoc"] * len(paths)
    folders = [path.absolute().parent.parts for path in paths]
    shared = shared_length(min(folders), max(folders))
    names = ("/".join(path.absolute().parts[shared:]).encode(errors="replace").decode() for path in paths)
    return ["# newdoc id = " + unicodedata.normalize("NFC", "_".join(name.split())) for name in names]


def _sample(blocks: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """Return the first lines that are not blank, and all the blocks again."""
    first = next(blocks, "")
    lines = [line for line in first.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    return lines, chain([first], blocks)


def _is_conll(lines: list[str]) -> bool:
    """Tell a treebank, even a faulty one, from text whose lines happen to start with numbers."""
    if any(DECLARATION.match(line) or re.match(r"#\s*sent_id\s*=", line) for line in lines):
        return True
    rows = [line for line in lines if not line.startswith("#")]
    numbered = [line for line in rows if re.match(r"\s*[0-9]+([-.][0-9]+)?\s+\S", line)]
    if 2 * len(numbered) <= len(rows):
        return any(line.count("\t") == 9 and "\t_" in line for line in rows)
    if rows[0] != numbered[0] and rows[0].count("\t") < 6 and numbered[0].count("\t") in range(1, 6):
        return False  # a table with a heading and numbered rows
    if all("\t" in line for line in numbered):
        # Numbered sentences have spaces in the second cell; forms seldom do.
        return 2 * sum(" " in line.split("\t")[1].strip() for line in numbered) <= len(numbered) or all(
            line.count("\t") >= 5 for line in numbered
        )
    cells = [line.split() for line in numbered]
    return 2 * sum(len(row) >= 6 and ("_" in row or row[6:7] == ["0"]) for row in cells) > len(cells) or all(
        len(row) >= 8 and row[6].isdecimal() for row in cells
    )
