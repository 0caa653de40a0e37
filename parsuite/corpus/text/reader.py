"""Raw text as sentences, with all its white space recorded so that it can be rebuilt."""

import re
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs, lengths_of, offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.conll.problems import MAX_SENTENCE_WORDS, sentence_too_long
from parsuite.corpus.frame import Frame, Insert
from parsuite.corpus.numbering import NUMBER_TO_COME
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.atoms import MAX_TOKEN_CHARACTERS, TEXT_SEPARATOR, Atoms
from parsuite.corpus.text.cues.typography import Token, cued_token_ends
from parsuite.corpus.text.line_breaks import deliberate_breaks, unwrapped
from parsuite.corpus.text.rules import Grouping, Segmenter, Tokens
from parsuite.corpus.text.surface import NO_SPACE
from parsuite.corpus.view.origins import TOKEN_END, TOKEN_START

_LONGEST_UNPUNCTUATED = 80  # tokens
_CUT_LENGTHS = range(15, 50)  # the lengths into which longer ones are cut
_LIST_MARK = re.compile(r"([0-9]{1,2}[.)]|[-*+–—•·◦‣⁃▪■□●○►▶➢✓✔])(?=\s)")
_TOKEN_MARK = re.compile(f"[{TOKEN_START}{TOKEN_END}]")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n"}


@dataclass(kw_only=True)
class TextReader:
    """Reads one piece of a file, which starts at this `line` and `column`. With `by_line` each line is one sentence.

    A sentence's id is the `id_prefix` and a number to come. `document` is a comment for the first sentence. With
    `is_joined` the file is texts between separators, and the white space around each text is not recorded.
    Reading sets `run_on` to a warning about the first place where the text lacks punctuation.
    """

    file: str
    segmenter: Segmenter
    by_line: bool
    document: str
    id_prefix: str
    is_joined: bool
    from_markup: bool
    line: int
    column: int
    opens_paragraph: bool
    is_last: bool
    run_on: str | None = None

    def read(self, text: str) -> Sentences:
        text, wraps = (text, []) if self.by_line else unwrapped(text, self.column)
        text, codes = _without_token_marks(text) if self.from_markup else (text, [])
        atoms, token_ends, group, longest = self.segmenter.cut(text)
        if not len(atoms.starts):
            return Sentences.join([])
        token_ends = cued_token_ends(atoms, token_ends, codes) if codes else token_ends
        newlines = np.flatnonzero(atoms.codes == ord("\n"))
        lines = np.searchsorted(newlines, atoms.starts)
        breaks = np.diff(lines, append=len(newlines))  # after each atom
        certain = breaks > 0 if self.by_line else _certain_ends(text, lines, breaks)
        certain[-1] = True

        token_offsets = _token_offsets(atoms, token_ends | certain)
        last_atoms = token_offsets[1:] - 1
        starts = atoms.starts[token_offsets[:-1]]
        ends = atoms.ends[last_atoms]
        breaks = breaks[last_atoms]
        certain = certain[last_atoms]
        lines = lines[token_offsets[:-1]] + self.line + np.searchsorted(wraps, starts, side="right")

        forms = atoms.column(starts, ends)
        stretches = _offsets(certain)
        grouping = group(Tokens(forms, atoms.spaced[last_atoms], stretches, last_atoms))
        if codes:
            grouping.expanded[np.isin(starts, [code.start for code in codes])] = -1
        for first in stretches[:-1][lengths_of(stretches) > 1].tolist():
            if mark := _LIST_MARK.match(text, starts[first]):  # it is no sentence of its own
                grouping.endings[first : first + 1 + (ends[first] < mark.end())] = -1
        offsets = (
            stretches
            if self.by_line
            else self._bounded(atoms.are_symbols(starts), grouping.endings, certain, lines, longest)
        )
        if (too_long := np.flatnonzero(lengths_of(offsets) > MAX_SENTENCE_WORDS)).size:
            remedy = "Add line breaks, or pass --input-format text."
            raise sentence_too_long(self.file, int(lines[offsets[too_long[0]]]), remedy)

        doubts: list[Any] = [None] * (len(offsets) - 1)
        if grouping.word_doubts is not None and grouping.sentence_doubts is not None:
            by_token = np.column_stack([grouping.word_doubts, grouping.sentence_doubts * ~certain * (not self.by_line)])
            doubts = list(map(tuple, np.add.reduceat(by_token, offsets[:-1]).tolist()))
        sentence_texts = atoms.strings(starts[offsets[:-1]], ends[offsets[1:] - 1])
        frames = self._frames(sentence_texts, lines[offsets[:-1]], breaks[offsets[1:] - 1] > 1, doubts)
        misc = _spacing(atoms, ends, np.append(starts[1:], len(text)), is_joined=self.is_joined, is_last=self.is_last)
        sentences = _with_words(forms, misc, grouping, offsets, frames)
        return _with_indent(sentences, "" if self.is_joined else text[: starts[0]])

    def _bounded(self, marks: Bools, endings: Floats, certain: Bools, lines: Longs, longest: int) -> Longs:
        """Return the sentences' offsets, with any overlong one cut at its likeliest places."""
        ends = certain | (endings > 0)
        offsets = _offsets(ends)
        unpunctuated = _offsets(certain | marks)
        long = lengths_of(offsets) > np.where(np.add.reduceat(marks, offsets[:-1]), longest, _LONGEST_UNPUNCTUATED)
        for start, end in zip(offsets[:-1][long], offsets[1:][long], strict=True):
            while end - start >= _CUT_LENGTHS.start + _CUT_LENGTHS.stop:
                window = slice(start + _CUT_LENGTHS.start - 1, start + _CUT_LENGTHS.stop)
                start = window.stop - int((endings[window] + marks[window])[::-1].argmax())
                ends[start - 1] = True
        if len(run_ons := unpunctuated[:-1][lengths_of(unpunctuated) > _LONGEST_UNPUNCTUATED]):
            self.run_on = (
                f"{self._place(lines[run_ons[0]])}: the text runs on without punctuation, so the ends of its sentences "
                "are guesses. If each line is a sentence, pass --input-format lines."
            )
        elif long.any():
            first = int(long.argmax())
            self.run_on = (
                f"{self._place(lines[offsets[first]])}: a sentence of {offsets[first + 1] - offsets[first]:,} tokens "
                "is cut into shorter ones, at its likeliest places."
            )
        return _offsets(ends)

    def _place(self, line: int) -> str:
        return self.file if self.is_joined else f"{self.file}:{line}"

    def _frames(self, texts: list[str], lines: Longs, ends_paragraph: Bools, doubts: list[Any]) -> list[Frame]:
        frames, sent_id = [], f"# sent_id = {self.id_prefix}{NUMBER_TO_COME}"
        opening = (*filter(None, [self.document]), "# newpar") if self.opens_paragraph else ()
        for text, line, is_last, own in zip(texts, lines.tolist(), ends_paragraph.tolist(), doubts, strict=True):
            is_tidy = text.isprintable() and "  " not in text  # no white space is printable but the space
            comments = (*opening, sent_id, "# text = " + (text if is_tidy else " ".join(text.split())))
            frames.append(Frame(comments, (), self.file, line, line_per_word=False, doubts=own))
            opening = ("# newpar",) if is_last else ()
        return frames


def _without_token_marks(text: str) -> tuple[str, list[Token]]:
    """Take out the marks that a view has around inline code, and return the tokens that they enclosed."""
    tokens = []
    start = None
    for count, mark in enumerate(_TOKEN_MARK.finditer(text)):
        place = mark.start() - count
        if mark[0] == TOKEN_END and start is not None and start < place:
            tokens.append(Token(start, place))
        start = place if mark[0] == TOKEN_START else None
    return _TOKEN_MARK.sub("", text), tokens


def _offsets(ends: Bools) -> Longs:
    return np.concatenate(([True], ends)).nonzero()[0]


def _token_offsets(atoms: Atoms, ends: Bools) -> Longs:
    """Return the atoms with which the tokens start, and then the number of atoms. An overlong token is cut."""
    ends = np.append(ends[:-1], True)
    offsets = _offsets(ends)
    for token in np.flatnonzero(atoms.ends[offsets[1:] - 1] - atoms.starts[offsets[:-1]] > MAX_TOKEN_CHARACTERS):
        inside = slice(offsets[token], offsets[token + 1])
        ends[inside] |= (
            np.diff((atoms.ends[inside] - atoms.starts[inside.start]) // MAX_TOKEN_CHARACTERS, append=-1) != 0
        )
    return _offsets(ends)


def _certain_ends(text: str, lines: Longs, breaks: Longs) -> Bools:
    """A blank line always ends a sentence, and so does a line break that is not there to wrap."""
    certain = breaks > 1
    last_atoms = np.append(np.flatnonzero(breaks[:-1]), len(breaks) - 1)
    written = text.split("\n")
    numbers = lines[last_atoms].tolist()
    bounds = [0, *(np.flatnonzero(certain[last_atoms[:-1]]) + 1).tolist(), len(numbers)]
    for first, end in pairwise(bounds):
        if end - first > 1:
            paragraph = [line.rstrip() for line in written[numbers[first] : numbers[end - 1] + 1]]
            certain[last_atoms[first : end - 1]] = deliberate_breaks(paragraph)
    return certain


def _spacing(atoms: Atoms, ends: Longs, following: Longs, *, is_joined: bool, is_last: bool) -> Column:
    """Return each token's MISC, in UDPipe's notation, with escapes added for other spaces."""
    widths = following - ends
    odd = np.flatnonzero((widths > 1) | ((widths == 1) & (atoms.codes[following - 1] != ord(" "))))
    gaps = Column.of(atoms.strings(ends[odd], following[odd]))
    recorded = (BLANK if is_joined and TEXT_SEPARATOR in gap else "SpacesAfter=" + _escaped(gap) for gap in gaps.values)
    values = [BLANK, NO_SPACE, *recorded]
    # A file's last token gets no SpaceAfter=No, which UD forbids before the next file's `# newdoc`.
    codes = ((widths == 0) & ((ends < len(atoms.text)) | (not is_last))).astype(np.int32)
    codes[odd] = gaps.codes + 2
    return Column(tuple(values), codes)


def _escaped(spaces: str) -> str:
    return "".join(_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in spaces)


def _with_words(tokens: Column, misc: Column, grouping: Grouping, offsets: Longs, frames: list[Frame]) -> Sentences:
    """Put each expanded token's words in its place."""
    expanded: Ints = grouping.expanded[: len(tokens)]
    sizes = np.array([*(len(expansion.words) for expansion in grouping.expansions), 1])  # -1 picks the last
    firsts = offsets_of(sizes[expanded])
    pool = offsets_of(sizes)[:-1] + len(tokens.values)
    within = np.arange(firsts[-1]) - np.repeat(firsts[:-1], sizes[expanded])
    codes = np.repeat(np.where(expanded < 0, tokens.codes, pool[expanded]), sizes[expanded]) + within
    values = Column.of([*tokens.values, *chain.from_iterable(expansion.words for expansion in grouping.expansions)])
    spacing = np.repeat(misc.codes, sizes[expanded])
    where = np.flatnonzero(expanded >= 0)
    owners = np.searchsorted(offsets, where, side="right") - 1
    befores = firsts[where] - firsts[offsets[owners]]
    for token, sentence, before in zip(where.tolist(), owners.tolist(), befores.tolist(), strict=True):
        (words, ranged) = grouping.expansions[expanded[token]]
        first = firsts[token]
        if ranged:
            name = f"{before + 1}-{before + len(words)}"
            form = tokens[token]
            insert = Insert(before, name, form, f"{name}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc[token]}")
            frames[sentence] = frames[sentence]._replace(inserts=(*frames[sentence].inserts, insert))
            spacing[first : first + len(words)] = misc.values.index(BLANK)
        else:
            spacing[first : first + len(words) - 1] = misc.values.index(NO_SPACE)
    cells = {"form": values.take(codes), "misc": Column(misc.values, spacing)}
    return Sentences.unannotated(cells, firsts[offsets], frames)


def _with_indent(sentences: Sentences, spaces: str) -> Sentences:
    """Record the white space that a file starts with."""
    if not spaces:
        return sentences

    def marked(misc: str) -> str:
        return "|".join(filter(BLANK.__ne__, [misc, "SpacesBefore=" + _escaped(spaces)]))

    first, *others = sentences.frames
    if first.inserts and not first.inserts[0].words_before:  # spacing belongs on a multiword token's own line
        cells, _, misc = first.inserts[0].line.rpartition("\t")
        token = first.inserts[0]._replace(line=f"{cells}\t{marked(misc)}")
        return replace(sentences, frames=[first._replace(inserts=(token, *first.inserts[1:])), *others])
    misc, *rest = sentences["misc"].tolist()
    return sentences.with_cells({"misc": Column.of([marked(misc), *rest])})
