"""Raw text as sentences, streamed, with all its white space recorded so that it can be rebuilt."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs, offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.conll.problems import MAX_SENTENCE_WORDS, sentence_too_long
from parsuite.corpus.frame import Frame, Insert
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.text.atoms import MAX_TOKEN_CHARACTERS, TEXT_SEPARATOR, Atoms
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.line_breaks import deliberate_breaks, unwrapped
from parsuite.corpus.text.rules import Grouping, Segmenter, Tokens
from parsuite.corpus.text.surface import NO_SPACE

_LONGEST_SENTENCE = 200  # tokens
_LONGEST_UNPUNCTUATED = 80
_PIECE = range(15, 50)  # the lengths into which longer ones are cut
_CHUNK_CHARACTERS = 1 << 18
_UP_TO_LAST_PARAGRAPH = re.compile(r".*\n[^\S\n]*\n(?=[^\S\n]*\S)[^\S\n]*", re.DOTALL)
_LIST_MARK = re.compile(r"([0-9]{1,2}[.)]|[-*+–—•·◦‣⁃▪■□●○►▶➢✓✔])(?=\s)")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n"}


@dataclass
class TextReader:
    """Reads one file. With `by_line` each line is one sentence. `run_on` is the first line that lacks punctuation.

    A sentence's id is the `id_prefix` and a number. With `is_joined` the file is texts between separators, and the
    white space around each text is not recorded.
    """

    file: str
    segmenter: Segmenter
    by_line: bool
    next_id: int
    document: str = "# newdoc"
    id_prefix: str = ""
    is_joined: bool = False
    run_on: int | None = None
    _line: int = 1
    _column: int = 0
    _opens_paragraph: bool = True

    def read(self, blocks: Iterable[str]) -> Iterator[Sentences]:
        """CoNLL-U asks for NFC, so the text gets it. What may go on in the next block is held back."""
        held, waited = "", 0
        for block in blocks:
            for start in range(0, len(block), _CHUNK_CHARACTERS):
                held += block[start : start + _CHUNK_CHARACTERS]
                if len(held) >= _CHUNK_CHARACTERS // 2 + 2 * waited and not held.isspace():
                    held = composed(held)
                    whole = _UP_TO_LAST_PARAGRAPH.match(held, len(held) // 2)
                    sentences, used = self._segment(held[: whole.end()] if whole else held, complete=bool(whole))
                    self._column = used - held.rfind("\n", 0, used) - 1 + self._column * ("\n" not in held[:used])
                    held, waited = held[used:], 0 if used else len(held)
                    yield sentences
        yield self._segment(composed(held), complete=True)[0]

    def _segment(self, text: str, *, complete: bool) -> tuple[Sentences, int]:
        """Return the sentences that are certain to be whole, and the characters that they cover."""
        text, wraps = (text, []) if self.by_line else unwrapped(text, self._column)
        atoms, token_ends = self.segmenter.cut(text)
        if not len(atoms.starts):
            return Sentences.join([]), 0
        starts, ends, spaced = _tokens(atoms, token_ends)
        newlines = np.flatnonzero(atoms.codes == ord("\n"))
        lines = np.searchsorted(newlines, starts)
        breaks = np.diff(lines, append=len(newlines))  # after each token
        certain = breaks > 0 if self.by_line else _certain_ends(text, lines, breaks)
        certain[-1] = True
        lines += np.searchsorted(wraps, starts, side="right")
        forms = atoms.column(starts, ends)
        grouping = self.segmenter.group(Tokens(forms, spaced, _offsets(certain)))
        marks = atoms.are_symbols(starts)
        for first in _offsets(certain)[:-1][np.diff(_offsets(certain)) > 1].tolist():
            if mark := _LIST_MARK.match(text, starts[first]):  # it is no sentence of its own
                grouping.endings[first : first + 1 + (ends[first] < mark.end())] = -1
        offsets = _offsets(certain) if self.by_line else self._bounded(marks, grouping.endings, certain, lines)
        if (long := np.flatnonzero(np.diff(offsets) > MAX_SENTENCE_WORDS)).size:
            remedy = "Add line breaks, or pass --input-format text."
            raise sentence_too_long(self.file, self._line + int(lines[offsets[long[0]]]), remedy)
        if not complete:  # the end may be cut off, and the sentence before it was judged by that end
            offsets = offsets[:-2]
        if len(offsets) < 2:
            return Sentences.join([]), 0
        count, following = int(offsets[-1]), np.append(starts[1:], len(text))
        spans = atoms.strings(starts[offsets[:-1]], ends[offsets[1:] - 1])
        frames = self._frames(spans, lines[offsets[:-1]], breaks[offsets[1:] - 1] > 1)
        misc = _spacing(atoms, ends[:count], following[:count], is_joined=self.is_joined)
        used = int(following[count - 1])
        self._line += text.count("\n", 0, used) + bisect_right(wraps, used)
        sentences = _with_words(forms.take(slice(count)), misc, grouping, offsets, frames)
        return _with_indent(sentences, "" if self.is_joined else text[: starts[0]]), used + bisect_right(wraps, used)

    def _bounded(self, marks: Bools, endings: Floats, certain: Bools, lines: Longs) -> Longs:
        """Return the sentences' offsets, with any overlong one cut at its likeliest places."""
        ends = certain | (endings > 0)
        offsets, unpunctuated = _offsets(ends), _offsets(certain | marks)
        long = np.diff(offsets) > np.where(
            np.add.reduceat(marks, offsets[:-1]), _LONGEST_SENTENCE, _LONGEST_UNPUNCTUATED
        )
        for start, end in zip(offsets[:-1][long], offsets[1:][long], strict=True):
            while end - start >= _PIECE.start + _PIECE.stop:
                window = slice(start + _PIECE.start - 1, start + _PIECE.stop)
                start = window.stop - int((endings[window] + marks[window])[::-1].argmax())
                ends[start - 1] = True
        run_ons = [*offsets[:-1][long], *unpunctuated[:-1][np.diff(unpunctuated) > _LONGEST_UNPUNCTUATED]]
        if run_ons and self.run_on is None:
            self.run_on = self._line + int(lines[min(run_ons)])
        return _offsets(ends)

    def _frames(self, spans: list[str], lines: Longs, ends_paragraph: Bools) -> list[Frame]:
        frames = []
        for span, line, is_last in zip(spans, lines.tolist(), ends_paragraph.tolist(), strict=True):
            comments: tuple[str, ...] = (
                f"# sent_id = {self.id_prefix}{self.next_id}",
                "# text = " + " ".join(span.split()),
            )
            if self._opens_paragraph:
                comments = (*filter(None, [self.document]), "# newpar", *comments)
            frames.append(Frame(comments, (), self.file, self._line + line, False))
            self.next_id, self._opens_paragraph, self.document = self.next_id + 1, is_last, ""
        return frames


def _offsets(ends: Bools) -> Longs:
    return np.append(0, np.flatnonzero(ends) + 1)


def _tokens(atoms: Atoms, ends: Bools) -> tuple[Longs, Longs, Bools]:
    """Return each token's first and last character, and whether a space follows."""
    ends = np.append(ends[:-1], True)
    offsets = _offsets(ends)
    for token in np.flatnonzero(atoms.ends[offsets[1:] - 1] - atoms.starts[offsets[:-1]] > MAX_TOKEN_CHARACTERS):
        inside = slice(offsets[token], offsets[token + 1])
        ends[inside] |= (
            np.diff((atoms.ends[inside] - atoms.starts[inside.start]) // MAX_TOKEN_CHARACTERS, append=-1) != 0
        )
    offsets = _offsets(ends)
    return atoms.starts[offsets[:-1]], atoms.ends[offsets[1:] - 1], atoms.spaced[offsets[1:] - 1]


def _certain_ends(text: str, lines: Longs, breaks: Longs) -> Bools:
    """A blank line always ends a sentence, and so does a line break that is not there to wrap."""
    certain, last_tokens = breaks > 1, np.append(np.flatnonzero(breaks[:-1]), len(breaks) - 1)
    written, numbers = text.split("\n"), lines[last_tokens].tolist()
    bounds = [0, *(np.flatnonzero(certain[last_tokens[:-1]]) + 1).tolist(), len(numbers)]
    for first, end in pairwise(bounds):
        if end - first > 1:
            paragraph = [line.rstrip() for line in written[numbers[first] : numbers[end - 1] + 1]]
            certain[last_tokens[first : end - 1]] = deliberate_breaks(paragraph)
    return certain


def _spacing(atoms: Atoms, ends: Longs, following: Longs, *, is_joined: bool) -> Column:
    """Return each token's MISC, in UDPipe's notation, with escapes added for other spaces."""
    widths = following - ends
    odd = np.flatnonzero((widths > 1) | ((widths == 1) & (atoms.codes[following - 1] != ord(" "))))
    gaps = Column.of(atoms.strings(ends[odd], following[odd]))
    recorded = (BLANK if is_joined and TEXT_SEPARATOR in gap else "SpacesAfter=" + _escaped(gap) for gap in gaps.values)
    values = [BLANK, NO_SPACE, *recorded]
    # At the very end the mark would clash with the next file's `# newdoc`.
    codes = ((widths == 0) & (ends < len(atoms.text))).astype(np.int32)
    codes[odd] = gaps.codes + 2
    return Column(tuple(values), codes)


def _escaped(spaces: str) -> str:
    return "".join(_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in spaces)


def _with_words(tokens: Column, misc: Column, grouping: Grouping, offsets: Longs, frames: list[Frame]) -> Sentences:
    """Put each expanded token's words in its place."""
    expanded: Ints = grouping.expanded[: len(tokens)]
    sizes = np.array([*(len(each.words) for each in grouping.expansions), 1])  # -1 picks the last
    firsts, pool = offsets_of(sizes[expanded]), offsets_of(sizes)[:-1] + len(tokens.values)
    within = np.arange(firsts[-1]) - np.repeat(firsts[:-1], sizes[expanded])
    codes = np.repeat(np.where(expanded < 0, tokens.codes, pool[expanded]), sizes[expanded]) + within
    values = Column.of([*tokens.values, *chain.from_iterable(each.words for each in grouping.expansions)])
    spacing, where = np.repeat(misc.codes, sizes[expanded]), np.flatnonzero(expanded >= 0)
    owners = np.searchsorted(offsets, where, side="right") - 1
    befores = firsts[where] - firsts[offsets[owners]]
    for token, sentence, before in zip(where.tolist(), owners.tolist(), befores.tolist(), strict=True):
        (words, ranged), first = grouping.expansions[expanded[token]], firsts[token]
        if ranged:
            name, form = f"{before + 1}-{before + len(words)}", tokens[token]
            insert = Insert(before, name, form, f"{name}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc[token]}")
            frames[sentence] = frames[sentence]._replace(inserts=(*frames[sentence].inserts, insert))
            spacing[first : first + len(words)] = misc.values.index(BLANK)
        else:
            spacing[first : first + len(words) - 1] = misc.values.index(NO_SPACE)
    cells = {"form": values.take(codes), "misc": Column(misc.values, spacing)}
    return Sentences(cells, np.full(len(codes), NO_HEAD, np.int32), firsts[offsets], frames, Layout())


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
