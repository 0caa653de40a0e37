"""The reader for CoNLL-U, CoNLL-U Plus and CoNLL-X."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import offsets_of
from parsuite.base.messages import counted, excerpt
from parsuite.corpus.column import BLANK, Column, ColumnBuilder
from parsuite.corpus.conll.guessing import cells_after_forms, is_word_with_hash
from parsuite.corpus.conll.layout import DECLARATION, WORD_ID, Layout, declared_layout
from parsuite.corpus.conll.problems import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS, Fault, sentence_too_long
from parsuite.corpus.conll.tidy import read_tidy
from parsuite.corpus.frame import Frame, Insert
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.trees import cycles
from parsuite.errors import InputError

_UP_TO_LAST_BLANK_LINE = re.compile(r".*(?:^|\n)[^\S\n]*\n", re.DOTALL)
_MISSING_BLANK_LINES = "The blank lines between sentences may be missing: restore them."
_HAS_ROW = re.compile(r"^(?!#)[^\S\n]*\S", re.MULTILINE)
_OWN_LONG_LINE = re.compile(
    r"(# text = |([^\t]*\t){9}(SpaceAfter=No\|)?Spaces)[^\t]*"
)  # parsuite writes these at any length
_NOT_A_NUMBER = -2


class ReadBatch(NamedTuple):
    """Some sentences of a file, and what was wrong among them.

    The `unreadable` sentences are left out. Those in `bad_trees` are kept, without their heads.
    """

    sentences: Sentences
    problems: list[Fault]
    unreadable: int
    tree_problems: list[Fault]
    bad_trees: list[int]


def read_conll(
    blocks: Iterable[str], file: str, layout: Layout, batch_words: int, unread: Collection[str] = ()
) -> Iterator[ReadBatch]:
    """The `unread` columns are left blank."""
    builder = _Builder(file, layout, unread)
    comments: list[str] = []
    tags: set[str] = set()
    for first_line, text in _passages(blocks, file):
        if layout.names[0] == "form":
            tags |= cells_after_forms(text)
        if builder.word_count >= batch_words and _HAS_ROW.search(text):  # closing comments need the last sentence
            yield builder.finish()
            builder = _Builder(file, builder.layout, unread)
        if not comments and builder.add_tidy(text, first_line):
            continue
        for number, lines in _paragraphs(text, first_line):
            first_word = 0
            for line in lines:
                if line[0] != "#" or is_word_with_hash(line, layout, tags):
                    break
                if "global.columns" in line and (declaration := DECLARATION.match(line)):
                    layout = declared_layout(declaration[1], f"{file}:{number + first_word}")
                first_word += 1
            comments += lines[:first_word]
            if first_word == len(lines):
                continue  # comments that stand alone belong to the next sentence
            if layout is not builder.layout:
                yield builder.finish()
                builder = _Builder(file, layout, unread)
            builder.add(tuple(comments), lines[first_word:], number + first_word)
            comments = []
    builder.add_closing_comments(comments)
    yield builder.finish()


def _passages(blocks: Iterable[str], file: str) -> Iterator[tuple[int, str]]:
    """Yield the text in pieces that end with a blank line, each with the number of its first line."""
    number, held = 1, ""
    for block in blocks:
        last_line = held.rfind("\n") + 1
        is_long = len(held) - last_line + len(block.partition("\n")[0]) > MAX_LINE_CHARACTERS  # blocks are shorter
        if is_long and not _OWN_LONG_LINE.fullmatch(held, last_line):
            raise InputError(
                f"{file}:{number + held.count(chr(10))}: this line is over 1 MB long. Its line breaks may be lost, "
                "or the file is not CoNLL: restore them, or pass --input-format."
            )
        held += block
        if whole := _UP_TO_LAST_BLANK_LINE.match(held, max(last_line - 1, 0)):
            yield number, held[: whole.end()]
            number, held = number + held.count("\n", 0, whole.end()), held[whole.end() :]
        elif held.count("\n") > 2 * MAX_SENTENCE_WORDS:  # leaves room for lines that are no words
            raise sentence_too_long(file, number, _MISSING_BLANK_LINES)
    if held.strip():
        yield number, held + "\n\n"


def _paragraphs(text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of lines that are not blank, with the number of its first line."""
    run: list[str] = []
    for number, line in enumerate(text.split("\n"), first_line):
        if line and not line.isspace():
            run.append(line)
        elif run:
            yield number - len(run), run
            run = []


class _LineError(Exception):
    """A line has no single reading."""


class _Builder:
    """Collects the cells of one batch, row after row."""

    def __init__(self, file: str, layout: Layout, unread: Collection[str]) -> None:
        self.file, self.layout = file, layout
        self.word_count = 0
        self._width = len(layout.names)
        self._id = layout.names.index("id") if "id" in layout.names else None
        self._form = layout.names.index("form")
        self._cells: list[str] = []
        self._columns = {name: ColumnBuilder() for name in layout.names if name != "id" and name not in unread}
        self._lengths: list[int] = []
        self._frames: list[Frame] = []
        self._problems: list[Fault] = []
        self._unreadable = 0

    def add_tidy(self, text: str, first_line: int) -> bool:
        """Add all of a passage's sentences if nothing is amiss in it, and else none."""
        if not (passage := read_tidy(text, self.file, first_line, self.layout, self._columns)):
            return False
        self._code_cells()
        for name, column in self._columns.items():
            column.extend(passage.cells[name])
        self._lengths += passage.lengths
        self._frames += passage.frames
        self.word_count += sum(passage.lengths)
        return True

    def add(self, comments: tuple[str, ...], lines: list[str], first_line: int) -> None:
        problems_before = len(self._problems)
        cells, inserts = self._read_lines(lines, first_line)
        length = len(cells) // self._width
        if length > MAX_SENTENCE_WORDS:
            raise sentence_too_long(self.file, first_line, _MISSING_BLANK_LINES)
        if len(self._problems) > problems_before:
            sent_id = Frame(comments, (), self.file, first_line).comment("sent_id")
            self._problems[problems_before:] = [
                replace(each, sent_id=sent_id) for each in self._problems[problems_before:]
            ]
            self._unreadable += 1
            return
        self._cells += cells
        self._lengths.append(length)
        self._frames.append(Frame(comments, tuple(inserts), self.file, first_line))
        self.word_count += length

    def _code_cells(self) -> None:
        for name, column in self._columns.items():
            column.extend(self._cells[self.layout.names.index(name) :: self._width])
        self._cells = []

    def add_closing_comments(self, comments: list[str]) -> None:
        if comments and self._frames:
            last = self._frames[-1]
            closing = (Insert(self._lengths[-1], "", "", line) for line in ["", *comments])
            self._frames[-1] = last._replace(inserts=(*last.inserts, *closing))

    def _read_lines(self, lines: list[str], first_line: int) -> tuple[list[str], list[Insert]]:
        cells: list[str] = []
        inserts: list[Insert] = []
        last_id = token_end = token_line = 0
        for number, line in enumerate(lines, first_line):
            row = line.split("\t")
            if self._id == 0 and len(row) == self._width and row[0] == str(last_id + 1) and row[self._form].strip():
                cells += row
                last_id += 1
                continue
            if line[0] == "#" and self._form != 0:
                inserts.append(Insert(last_id, "", "", line))
                continue
            try:
                row = self._split(line)
            except _LineError as error:
                self._report(number, str(error))
                leading_id = re.match(r"[0-9]{1,9}(?=\s|$)", line)
                last_id = int(leading_id[0]) if leading_id else last_id
                continue
            name = str(last_id + 1) if self._id is None else row[self._id].strip()
            if len(name) > 18 or not WORD_ID.fullmatch(name):
                self._report(number, f"ID is {excerpt(name)}, but must be a number, a range or a decimal.")
                last_id += 1
            elif name.isdecimal():
                if int(name) != last_id + 1:
                    cause = "A blank line may be missing above." if int(name) == 1 else "IDs must count up by 1."
                    self._report(number, f"ID is {name}, but {last_id + 1} was expected. {cause}")
                if int(name) == 1 and last_id:
                    token_end = 0
                last_id = int(name)
                cells += row
            else:
                inserts.append(Insert(last_id, name, row[self._form], "\t".join(cell or BLANK for cell in row)))
                if "-" in name:
                    start, end = map(int, name.split("-"))
                    if start != last_id + 1 or end < start or start <= token_end:
                        rule = "must stand just before its first word, run upwards and overlap no other"
                        self._report(number, f"The range {name} {rule}.")
                    token_end, token_line = end, number
        if token_end > last_id:
            self._report(token_line, f"The range ends at {token_end}, but the sentence ends at {last_id}.")
        if not cells and not (self._problems and self._problems[-1].line >= first_line):
            self._report(first_line, "The sentence has no words.")
        return cells, inserts

    def _split(self, line: str) -> list[str]:
        row = line.split("\t")
        while len(row) > self._width and not row[-1].strip():
            row.pop()
        if self.layout.ragged and len(cells := row if "\t" in line else line.split()) >= self._width:
            row = [*cells[: self._width - 1], "\t".join(cells[self._width - 1 :])]
        if len(row) != self._width:
            spaced = re.split("[ \t]+", line.strip(" \t"))
            filled = [cell for cell in row if cell]
            if len(filled) == self._width:
                row = filled  # aligned with runs of tabs
            elif len(spaced) == self._width and (
                len(row) < max(self._form + 1, self._width - 1, 2) or " " not in row[self._form]
            ):
                row = spaced
            else:
                found = counted(len(row if "\t" in line else spaced), "column")
                raise _LineError(f"The line has {found}, but the file has {self._width}, separated by tabs.")
        if not row[self._form].strip():
            raise _LineError("FORM is empty.")
        return row

    def _report(self, line: int, message: str) -> None:
        self._problems.append(Fault(self.file, line, message))

    def finish(self) -> ReadBatch:
        self._code_cells()
        columns = {name: _tidied(column.finish(), name) for name, column in self._columns.items()}
        written = columns.pop("head", Column.blank(self.word_count))
        heads = written.compute(_head_number, np.int32)
        sentences = Sentences(columns, heads, offsets_of(self._lengths), self._frames, self.layout)
        sentences, tree_problems, bad_trees = _without_bad_trees(sentences, written)
        return ReadBatch(sentences, self._problems, self._unreadable, tree_problems, bad_trees)


def _tidied(column: Column, name: str) -> Column:
    """Read an empty cell as not annotated, and spaces around a tag as no part of it."""
    if name == "form" or all(value and value == value.strip(" ") for value in column.values):
        return column
    return column.map(lambda value: value.strip(" ") or BLANK)


def _head_number(cell: str) -> int:
    if cell == BLANK:
        return NO_HEAD
    return int(cell) if cell.isascii() and cell.isdecimal() and len(cell) < 10 else _NOT_A_NUMBER


def _without_bad_trees(sentences: Sentences, written: Column) -> tuple[Sentences, list[Fault], list[int]]:
    owners = sentences.sentence_of_words()
    lengths = sentences.lengths[owners]
    impossible = (sentences.heads == _NOT_A_NUMBER) | (sentences.heads > lengths)
    faults = {
        word: f"HEAD is {excerpt(written[word])}, but must be a word's ID, 0 or _."
        if sentences.heads[word] == _NOT_A_NUMBER
        else f"HEAD is {written[word]}, but the sentence has {counted(lengths[word], 'word')}."
        for word in np.flatnonzero(impossible).tolist()
    }
    sentences = replace(sentences, heads=np.where(impossible, np.int32(NO_HEAD), sentences.heads))
    for cycle in cycles(sentences):
        ids = [str(word - sentences.offsets[owners[word]] + 1) for word in cycle]
        path = " → ".join([*ids[:12], *(["…"] if len(ids) > 12 else []), ids[0]])
        faults[cycle[0]] = f"The heads form a cycle: {path}."
    problems = [
        Fault.at(sentences.frames[owners[word]], word - int(sentences.offsets[owners[word]]), message)
        for word, message in sorted(faults.items())
    ]
    bad = sorted({int(owners[word]) for word in faults})
    sentences.heads[np.isin(owners, bad)] = NO_HEAD
    return sentences, problems, bad
