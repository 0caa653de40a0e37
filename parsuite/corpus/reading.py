"""From whatever names a corpus to its sentences, whole or in batches."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any, Literal, TypeAlias

import numpy as np

from parsuite.base.checks import require_choice
from parsuite.base.files import NAMELESS, PathLike, PathOrFile, as_path, format_suffix, is_open, without_suffixes
from parsuite.base.guard import guarding, note_input
from parsuite.base.messages import counted
from parsuite.corpus.conll.guessing import guess_layout, is_conll, is_numbered_table, is_tagged_text, tag_column
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.conll.problems import Fault, TreebankError
from parsuite.corpus.conll.reader import ReadBatch, read_conll
from parsuite.corpus.decoding import File, display_name, normalised, raw_blocks, text_blocks
from parsuite.corpus.file_lists import (
    can_be_read_twice,
    document_names,
    files_in,
    is_parse_of_raw_text,
    is_written_table_of_words,
    named_files,
    without_page_assets,
)
from parsuite.corpus.frame import Text
from parsuite.corpus.limits import whole_text
from parsuite.corpus.named import newsgroups
from parsuite.corpus.numbering import NUMBER_TO_COME, numbered
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.reader import TABLE_SUFFIX, open_table
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.tables.treebanks import WORDS, heads_words, holds_words, read_word_table
from parsuite.corpus.text.pieces import TextPiece, cut_into_pieces, view_in_pieces
from parsuite.corpus.text.rules import Segmenter
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.corpus.text.texts import DistinctIds, TextStream, warn_of_shared_ids
from parsuite.corpus.view.markup import LONGEST_DOCUMENT, READERS, markup_of, view_of
from parsuite.errors import InputError, UsageError

TEXT_FORMATS = ("text", "lines", "tokens", *READERS)
INPUT_FORMATS = ("auto", "conllu", "conllx", *TEXT_FORMATS)
BATCH_WORDS = 20_000

Piece: TypeAlias = Sentences | TextPiece  # a treebank is read at once, and raw text is only cut

_log = logging.getLogger(__name__)
_SAMPLE_LINES = 2_000


@dataclass
class Reader:
    """Reads corpora with one set of options, and remembers what it skipped.

    `bad_trees` says what a sentence with impossible heads is: `invalid`, like any other faulty sentence;
    `unannotated`, once `skip_invalid` allows it; or `ignored`, for input whose trees are not needed.
    `segmenter` cuts raw text. The `unread` columns of a file are left blank. With `columns` every file is a
    table of texts. With `finds_spans`, the words of raw text know their places in it, as those of a table always do.
    One that `is_quiet` gives no warning about the text itself. One that `keeps_debris` cleans no format.
    """

    input_format: str = "auto"
    encoding: str | None = None
    skip_invalid: bool = False
    bad_trees: Literal["invalid", "unannotated", "ignored"] = "invalid"
    segmenter: Segmenter = field(default_factory=AdaptedSegmenter)
    unread: Collection[str] = ()
    columns: TextColumns | None = None
    finds_spans: bool = False
    is_quiet: bool = False
    keeps_debris: bool = False
    problems: list[Fault] = field(default_factory=list, init=False)
    skipped: int = field(default=0, init=False)
    beside_treebanks: bool = field(default=False, init=False)
    has_cut_text: bool = field(default=False, init=False)
    _nameless_files: int = field(default=0, init=False)
    _rows_read: int = field(default=0, init=False)
    _ids_read: list[DistinctIds] = field(default_factory=list, init=False)
    _warned_of_run_ons: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        require_choice("The input format", self.input_format, INPUT_FORMATS)
        if self.columns and self.input_format not in ("auto", *TEXT_FORMATS):
            raise UsageError(
                f"The cells of a table hold text. Give as --input-format one of: {', '.join(TEXT_FORMATS)}."
            )

    def read(self, sources: Iterable[PathOrFile]) -> Sentences:
        return Sentences.join(list(self.segmented(self.pieces(sources))))

    def pieces(self, sources: Iterable[PathOrFile]) -> Iterator[Piece]:
        """Yield the input in bounded memory. Its faults are raised at the end, or skipped."""
        return self._checked(self.scan(sources))

    def segmented(self, pieces: Iterable[Piece]) -> Iterator[Sentences]:
        """Yield the sentences of the pieces, found in this thread."""
        return self.numbered(piece if isinstance(piece, Sentences) else self._segmented(piece) for piece in pieces)

    def numbered(self, batches: Iterable[Sentences]) -> Iterator[Sentences]:
        """Complete the ids of raw text, whose numbers count through all the input. Empty batches are left out."""
        first = 1
        for sentences in filter(None, batches):
            is_raw = any(comment.endswith(NUMBER_TO_COME) for comment in sentences.frames[0].comments)
            yield numbered(sentences, first) if is_raw else sentences
            first += len(sentences)

    def warn_of_run_on(self, warning: str | None) -> None:
        if warning and not self._warned_of_run_ons and not self.is_quiet:
            self._warned_of_run_ons = True
            _log.warning("%s", warning)

    def read_conllu_text(self, text: str, name: str) -> Sentences:
        blocks = (text[start : start + 100_000] for start in range(0, len(text), 100_000))
        batches = map(self._accept, read_conll(blocks, name, Layout(), BATCH_WORDS))
        return Sentences.join(list(self.segmented(self._checked(batches))))

    def pieces_of_string(self, text: str) -> Iterator[TextPiece]:
        if broken := re.search("[\ud800-\udfff]", text):
            raise InputError(f"Character {broken.start() + 1} of the text is half a surrogate pair. Decode it anew.")
        start = replace(self._start("the given text", ""), finds_spans=True)
        if self.input_format in READERS:
            return self._read_document(start, [text], self.input_format)
        return cut_into_pieces(start, [text], self.segmenter)

    def pieces_of_texts(self, texts: Iterable[Text], name: str, *, warns_of_gaps: bool = True) -> Iterator[TextPiece]:
        """Each text stands alone, and its sentences get its id and their spans in it."""
        stream = TextStream(texts, name, self.input_format if self.input_format in READERS else None)
        start = replace(self._start(name, ""), document="", finds_spans=True, owners=())
        for piece in cut_into_pieces(start, stream.blocks(), self.segmenter):
            yield replace(piece, owners=stream.owners_up_to(piece.offset + len(piece.text)))
        if warns_of_gaps:
            stream.warn_of_gaps()
        if self.columns and self.columns.id:
            self._ids_read.append(stream.distinct_ids())

    def _segmented(self, piece: TextPiece) -> Sentences:
        sentences, run_on = piece.segmented(self.segmenter)
        self.warn_of_run_on(run_on)
        self.has_cut_text |= piece.format != "tokens"
        return sentences.without(self.unread) if piece.tags else sentences

    def _checked(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        """After a fault, read on only to list the others."""
        self.problems = []
        self.skipped = 0
        for piece in pieces:
            if self.skip_invalid or not self.problems:
                yield piece
        if self.problems and not self.skip_invalid:
            raise TreebankError(self.problems)
        if self.problems:
            for problem in self.problems:
                _log.warning("%s", problem)
            _log.warning("Skipped %s.", counted(self.skipped, "invalid row" if self.columns else "invalid sentence"))

    def scan(self, sources: Iterable[PathOrFile]) -> Iterator[Piece]:
        """Yield what is valid, and only collect the problems of the rest."""
        files = self.all_files(sources)
        names = [self._name_of(file) for file in files]
        if len(files) > 1 and self.input_format == "auto" and not self.columns:
            self.beside_treebanks |= any(not can_be_read_twice(file) or self._is_treebank(file) for file in files)
        for file, name, document in zip(files, names, document_names(files, names), strict=True):
            yield from filter(None, self._read_file(file, name, document))
        warn_of_shared_ids(self._ids_read)
        self._ids_read = []

    def all_files(self, sources: Iterable[Any]) -> list[File]:
        files: list[File] = [
            file for source in sources for file in ([source] if is_open(source) else self.files_of(source))
        ]
        for file in files:  # so that an output among them is refused before the work
            note_input(file)
        return files

    def files_of(self, source: PathLike) -> list[Path]:
        name = source if isinstance(source, str) else str(as_path(source))
        return self._files_in(Path(name)) if os.path.isdir(name) else named_files(name)  # noqa: PTH112 (it never raises)

    def _files_in(self, folder: Path) -> list[Path]:
        """A folder that holds treebanks stands for those, not for the notes beside them.

        Where raw text will do, its text files count too, unless they are a treebank's own, and their parses do not.
        """
        files = without_page_assets(files_in(folder))
        wants_treebanks = self.input_format not in TEXT_FORMATS and not self.columns
        treebanks = [path for path in files if self._is_treebank(path)]
        others = set(files) - set(treebanks)
        takes_text = self.bad_trees == "ignored" or not wants_treebanks
        tables = set(filter(is_written_table_of_words, others)) if takes_text else set()
        parses = tables.union(filter(is_parse_of_raw_text, treebanks)) if takes_text and others - tables else set()
        chosen = [path for path in files if path not in parses]
        if wants_treebanks and (kept := set(treebanks) - parses):
            stems = {path.with_name(without_suffixes(path.name)) for path in kept}
            texts = {path for path in others if takes_text and (format_suffix(path) == ".txt" or markup_of(path.name))}
            kept |= {path for path in texts if path.with_name(without_suffixes(path.name)) not in stems}
            chosen = [path for path in files if path in kept]
        if left_out := sorted(set(files) - set(chosen)):
            names = ", ".join(path.name for path in left_out[:5]) + (", …" if len(left_out) > 5 else "")
            kind = "of earlier output" if parses.issuperset(left_out) else "not in CoNLL format"
            _log.warning("%s: left out %s %s: %s", folder, counted(len(left_out), "file"), kind, names)
        return chosen

    def _is_treebank(self, file: File) -> bool:
        try:
            with guarding(apart=True):  # looking at a file does not make it an input
                lines = _first_lines(text_blocks(file, self.encoding))
        except InputError:
            return ".conll" in PurePath(display_name(file)).name.lower()  # reading it will report the cause
        if TABLE_SUFFIX.search(display_name(file)) and lines and heads_words(lines[0]):
            return False
        return is_conll(lines, is_document=bool(markup_of(display_name(file))))

    def _name_of(self, file: File) -> str:
        """Files without a name are numbered, as a column is annotated or not file by file."""
        if (name := display_name(file)) != NAMELESS:
            return name
        self._nameless_files += 1
        return name if self._nameless_files == 1 else f"{name} {self._nameless_files}"

    def _read_file(self, file: File, name: str, document: str) -> Iterator[Piece]:
        if isinstance(file, Path) and newsgroups.is_archive(file):  # whatever the format of the other files is
            start = replace(
                self._start(name, document), format="text", cleans=True, from_markup=False, finds_spans=False
            )
            return cut_into_pieces(start, newsgroups.bodies(file), self.segmenter)
        if self.columns:
            texts = self.columns.texts(file, name, self.encoding, self._skip_row, document and f"{document}:")
            return self.pieces_of_texts(self._counted_on(texts), name)
        if (
            self.input_format == "auto"
            and TABLE_SUFFIX.search(name)
            and can_be_read_twice(file)
            and not self._is_treebank(file)
        ):
            return self._read_unnamed_table(file, name, document)
        return self._read_lines(file, name, document)

    def _counted_on(self, texts: Iterator[Text]) -> Iterator[Text]:
        """The rows of several tables count through all of them."""
        before = self._rows_read
        for text in texts:
            self._rows_read = before + text.row
            yield text._replace(row=self._rows_read) if before else text

    def _read_unnamed_table(self, file: File, name: str, document: str) -> Iterator[Piece]:
        """With no column of texts named, a table can be one of words. A file with one column may be text."""
        with open_table(file, name, self.encoding, None) as opened:
            tables = opened.tables(WORDS)
            if all(map(holds_words, tables)):
                for table in tables:
                    is_escaped = opened.format == "text"
                    yield from map(
                        self._accept, read_word_table(table, BATCH_WORDS, self.unread, is_escaped=is_escaped)
                    )
            elif opened.format == "text" and len(tables[0].header.cells) < 2:
                yield from self._read_lines(file, name, document)
            else:
                remedy = (
                    " To read it as running text, pass --input-format text."
                    if opened.format in ("text", "json")
                    else ""
                )
                raise InputError(
                    f"{name} is a table. Name its texts with --text-column, one of: {tables[0].listed_columns}.{remedy}"
                )

    def _read_lines(self, file: File, name: str, document: str) -> Iterator[Piece]:
        blocks = raw_blocks(file, self.encoding)
        first_blocks = list(islice(blocks, 2))
        lines = _first_lines(normalised(first_blocks))
        blocks = chain(first_blocks, blocks)
        is_treebank = self.input_format != "auto" or is_conll(lines, is_document=bool(markup_of(name)))
        if self.input_format not in TEXT_FORMATS and is_treebank:
            return self._read_conll(lines, normalised(blocks), name)
        start = self._start(name, document)
        markup = markup_of(name, "".join(lines[:1])) if self.input_format == "auto" else self.input_format
        if markup in READERS:
            return self._read_document(start, blocks, markup)
        if self.input_format == "auto" and is_tagged_text(lines):
            _log.warning("%s is read as word/TAG, a sentence a line. If it is text, pass --input-format text.", name)
            tags = tag_column([token.rpartition("/")[2] for line in lines for token in line.split()])
            start = replace(start, format="tokens", tags=tags, document="", cleans=False, finds_spans=False)
        elif self.input_format == "auto":
            _warn_if_structured(lines, name)
        return cut_into_pieces(start, blocks, self.segmenter)

    def _read_document(self, start: TextPiece, blocks: Iterable[str], markup: str) -> Iterator[TextPiece]:
        source = whole_text(blocks, start.file, "Divide it into several files.", LONGEST_DOCUMENT)
        view = view_of(source, markup, start.file)
        if source.strip() and not view.text and not self.is_quiet:
            _log.warning("%s has no running text as %s. To read it all, pass --input-format text.", start.file, markup)
        return view_in_pieces(replace(start, from_markup=True), view, self.segmenter)

    def _skip_row(self, name: str, line: int, message: str) -> None:
        self.problems.append(Fault(name, line, message))
        self.skipped += 1

    def _read_conll(self, lines: list[str], blocks: Iterator[str], name: str) -> Iterator[Sentences]:
        layout = guess_layout(lines, name, None if self.input_format == "auto" else self.input_format == "conllx")
        is_narrow = "head" not in layout.names and not any(line.startswith("#") for line in lines)
        if is_narrow and self.input_format == "auto":
            columns = " ".join(layout.names).upper()
            _log.warning(
                "%s is read as CoNLL, with the columns %s. If it is text, pass --input-format text.", name, columns
            )
        return map(self._accept, read_conll(blocks, name, layout, BATCH_WORDS, self.unread))

    def _start(self, name: str, document: str) -> TextPiece:
        """Return what is known of a file of raw text before any of it is read."""
        format = self.input_format if self.input_format in ("lines", "tokens") else "text"
        mark = "" if format == "tokens" else f"# newdoc id = {document}" if document else "# newdoc"
        return TextPiece(
            file=name,
            format=format,
            cleans=self.input_format not in ("text", "tokens") and not self.keeps_debris,
            from_markup=self.input_format in READERS,
            id_prefix=self._id_prefix(document),
            document=mark,
            finds_spans=self.finds_spans,
        )

    def _id_prefix(self, document: str) -> str:
        """Plain numbers could be the ids of a treebank's sentences too. In an id, UD reserves the slash."""
        return (document.replace("/", "_") or "text") + "-" if self.beside_treebanks else ""

    def _accept(self, batch: ReadBatch) -> Sentences:
        tree_problems = [] if self.bad_trees == "ignored" else batch.tree_problems
        self.problems += sorted(batch.problems + tree_problems, key=lambda problem: problem.line)
        self.skipped += batch.unreadable + (len(batch.bad_trees) if tree_problems else 0)
        if tree_problems and self.bad_trees == "invalid":
            return batch.sentences.select(np.delete(np.arange(len(batch.sentences)), batch.bad_trees))
        return batch.sentences


def _first_lines(blocks: Iterator[str]) -> list[str]:
    """Return those that are whole and not blank."""
    first = next(blocks, "")
    second = next(blocks, "")
    whole = first.rpartition("\n")[0] if second.strip("\n") and "\n" in first else first
    return [line for line in whole.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _warn_if_structured(lines: list[str], name: str) -> None:
    if format_suffix(name) == ".xml":
        _log.warning(
            "%s is read as running text, with its markup. Take its text out first, or pass --input-format html.", name
        )
    elif format_suffix(name) in (".eml", ".mbox", ".mht", ".mhtml", ".rtf"):
        _log.warning("%s is read as running text, with its headers and escapes. Save it as plain text first.", name)
    elif TABLE_SUFFIX.search(name):
        _log.warning("%s is read as running text. If its first line names a column, pass --text-column.", name)
    elif is_numbered_table(lines):
        _log.warning("%s is read as running text. If it is CoNLL, pass --input-format conllu.", name)
