"""Where sentences end by their typography: stops, the marks that follow them, quotes, initials and lists.

Each pattern starts with the rare character that it is about, as the search for that is quick.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from parsuite.corpus.text.abbreviations import Abbreviations, key_of
from parsuite.corpus.text.cues.typography import GAP, Cue, LikelyEnd, Token, Typography, Unbroken

_STOPS = ".!?…。！？।॥۔։።؟"
_STOPS_BEFORE_SPACES = "।॥۔։።؟"  # of scripts that have spaces, though writers may leave out this one
_STOP = f"[{_STOPS}]"
_CLOSERS = "[\"'”’»)\\]」』）]{0,3}"
_NEXT_WORD = re.compile(rf"{GAP}?[\"'“‘„«(\[*_ ]{{0,4}}(\w*)")
_NEXT_TWO_WORDS = re.compile(rf"{GAP}\w+{GAP}(\w+){GAP}\w")
_NEXT_CHUNK = re.compile(rf"{GAP}(\S{{1,8}})")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")

_NEW_LINE = re.compile(r"\n[^\S\n]{0,8}([^\W\d_]+)\W{0,3}(\w?)")
_BRACKETED = r"(?:\[[^\[\]\s][^\[\]\n]{0,22}\])+(?::\d+)?"
_TRAILING_MARKS = re.compile(
    rf"{_STOP}{_CLOSERS}(?:{_BRACKETED}|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻]*|[*_†‡]{{1,3}}{_CLOSERS})(?=\s|\Z|(?<=\])[\u3000-\u9fff])"
)
_TRAILING_NUMBER = re.compile(rf"\.(?<=[^\W\d_]{{4}}\.|...[)\]”]\.)(\d{{1,3}}(?:[,–-]\d{{1,3}})*)(?={GAP}[^\W\d_])")
_SPACED_ELLIPSIS = re.compile(r"\.(?:[ \n]\.){2,3}(?![.\w])")
_SPACED_QUOTE = re.compile(rf"({_STOP}{_CLOSERS}){GAP}([«„“(\[»”)\]\"])(?=\s|\Z)")
_AFTER_EXCLAMATION = re.compile(rf"[?!] ?[\"”’'»«“](?={GAP}((?:[^\W\d_]+\.?{GAP}){{0,3}}[^\W\d_]+)(\W?))")
_ASIDE = re.compile(r"\((?<=[\w,] \()(?:[^()\n]|\n(?!\s*\n)){1,80}\)(?=[.,;:]| [a-z])")
_LETTER_AND_PERIOD = re.compile(rf"\.(?<=\s[^\W\d_]\.)(?={GAP}[^\W\d_]{{2}})")
_BEFORE_SECTION = re.compile(rf"\.(?<=[^\W\d_]\.)(?={GAP}[§¶\d])")
_LIST_MARKER_END = re.compile(rf"[.)](?<=[a-zA-Z\d.].)(?<![^\W\divx]{{2}}.)(?={GAP}\S)")
_LIST_MARKER = re.compile(r"(\(?)([a-zA-Z]|[ivx]{2,4}|\d{1,2})(\.\)|\)|\.)")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()  # noqa: SIM905
_LONGEST_SHORT_WORD = 4
_NEAR_MARKERS = 8
_FARTHEST_WORD = 40  # characters
_REACH = 1_500  # characters; how far back a paragraph is read


class _Marker(NamedTuple):
    start: int
    end: int
    series: tuple[int, str]  # its paragraph, and its style
    numbers: set[int]  # `i` is both the first and the ninth

    def follows(self, other: "_Marker") -> bool:
        return self.series == other.series and any(number + 1 in self.numbers for number in other.numbers)


@dataclass(frozen=True, eq=False)
class SentenceCues:
    text: str
    typography: Typography
    abbreviations: Abbreviations

    def __iter__(self) -> Iterator[Cue]:
        """A later cue overrules an earlier one."""
        yield from self._new_lines()
        yield from self._rare_stops()
        yield from self._single_letters()
        yield from self._citations()
        yield from self._ellipses()
        yield from self._spaced_quotes()
        yield from self._reporting_clauses()
        yield from self._trailing_marks()
        yield from (Unbroken(aside.start(), aside.end(), False) for aside in _ASIDE.finditer(self.text))
        yield from self._list_markers()

    def _new_lines(self) -> Iterator[Cue]:
        """A full line may be no wrapped one. The sign is a capital on a common word that starts no name."""
        for line in _NEW_LINE.finditer(self.text):
            if line[1].istitle() and len(line[1]) > 1 and not line[2].isupper() and self.typography.is_common(line[1]):
                before = self.text[max(0, line.start() - _FARTHEST_WORD) : line.start()]
                if (written := before.rstrip(" \t"))[-1:].isalnum():
                    yield LikelyEnd(line.start() - len(before) + len(written))

    def _rare_stops(self) -> Iterator[Cue]:
        """A script's stops and the Latin ones stand for each other."""
        rare = re.escape(self.typography.rare_stops + "\0")
        pattern = rf"([{rare}{_STOPS_BEFORE_SPACES}])(?<=[^\s{_STOPS}].){_CLOSERS}(?![{_STOPS}])"
        for stop in re.finditer(pattern, self.text):
            at, end = stop.span()
            is_spaced = self.text[end : end + 1].isspace() or end == len(self.text)
            if stop[1] in _STOPS_BEFORE_SPACES and not is_spaced:
                ends = self.text[end].isalpha()
            elif stop[1] == ".":
                ends = is_spaced and not self.text[at - 1].isascii() and not self._is_shortened(at)
                ends &= len(word := self._word_before(at)) >= _LONGEST_SHORT_WORD or self.typography.is_common(word)
            else:
                ends = stop[1] in self.typography.rare_stops and (is_spaced or not stop[1].isascii())
            if ends and not self._next_word(end)[:1].islower():
                yield Token(at, at + 1)
                yield Unbroken(at, end, True)

    def _is_shortened(self, period: int) -> bool:
        """Whether the word before a period is a known abbreviation, or one of a row of initials."""
        word = self._word_before(period)
        chunk = _NEXT_CHUNK.match(self.text, period + 1)
        neighbours = self._word_before(period - len(word)), chunk[1] if chunk else ""
        is_initial = len(word) < _LONGEST_SHORT_WORD and any(
            other.endswith(".") and len(other) <= _LONGEST_SHORT_WORD for other in neighbours
        )
        known = self.abbreviations
        return is_initial or "." in word or key_of(word) in known.words or key_of(word) in known.settled

    def _single_letters(self) -> Iterator[Cue]:
        """Tell `Harlow v. Benton` and `George W. Bush` from `vitamin D. Bone density`."""
        for period in _LETTER_AND_PERIOD.finditer(self.text):
            at, end = period.span()
            letter = self.text[at - 1]
            before = self._word_before(at - 1)
            after = self._next_word(end)
            is_starter = after in self.abbreviations.starters
            is_between_names = before.lstrip("(*_")[:1].isupper() and before[-1] != ":" and after[:1].isupper()
            if is_between_names and not is_starter and (letter.islower() or not self.typography.is_common(after)):
                yield Token(at - 1, end)
                yield Unbroken(at - 1, end, False)
            elif letter.isupper() and before.isalpha() and before.islower() and after.istitle():
                is_noun = before not in self.typography.other_words
                if is_starter or (is_noun and (self._is_common(after, end) or self._starts_compound(end, before))):
                    yield Token(at, end)
                    yield Unbroken(at, end, True)

    def _starts_compound(self, at: int, before: str) -> bool:
        """After an unknown term, two words that could be nouns are a phrase. A surname is followed by a verb."""
        pair = _NEXT_TWO_WORDS.match(self.text, at)
        is_noun = bool(pair and pair[1].islower() and pair[1] not in self.typography.other_words)
        return is_noun and before not in self.typography.nouns

    def _citations(self) -> Iterator[Cue]:
        """A short word before a section's number is an abbreviation, as in `U.S.C. app. § 9` and `F. Supp. 2d`."""
        for period in _BEFORE_SECTION.finditer(self.text):
            at, end = period.span()
            word = self._word_before(at)
            before = self._word_before(at - len(word))
            is_chained = before.endswith(".") and (before.count(".") > 1 or len(before) == 2) and before[0].isupper()
            is_section = not self._next_word(end) and not self.typography.is_common(word)
            if word.isalpha() and len(word) <= _LONGEST_SHORT_WORD and (is_chained or is_section):
                yield Token(at - len(word), end)
                yield Unbroken(at - len(word) - is_chained * 2, end, False)

    def _ellipses(self) -> Iterator[Cue]:
        """Of spaced dots, a fourth is a period. After three, a capital may be that of a name."""
        for dots in _SPACED_ELLIPSIS.finditer(self.text):
            after = self._next_word(dots.end())
            is_opener = len(after) > 1 and (after in self.abbreviations.starters or self._is_common(after, dots.end()))
            ends = after[:1].isupper() and (dots[0].count(".") == 4 or is_opener)
            yield Unbroken(dots.start() - 2, dots.end(), ends if after else None)

    def _spaced_quotes(self) -> Iterator[Cue]:
        """A quote or bracket with spaces on both sides belongs to the sentence that it opens or closes."""
        for match in _SPACED_QUOTE.finditer(self.text):
            at, end = match.span(2)
            mark = match[2]
            before = self.text[self._paragraph_start(at) : at]
            if mark == '"':
                opens = before.count('"') % 2 == 0
            else:
                opens = mark in "«„“([" and (mark != "“" or "„" not in before)
            initial = self._next_word(end)[:1]
            if not opens:
                yield Unbroken(match.start(), end, False if initial.islower() else None)
            elif mark not in "([":
                if initial.isupper() and not self._is_shortened(match.start()):
                    yield Unbroken(match.start(), match.end(1), True)
                yield Unbroken(at, end, False)

    def _reporting_clauses(self) -> Iterator[Cue]:
        """`"Where?" Marta asked.` is one sentence: a name follows the quote, then a verb of speech or a last word."""
        for quote in _AFTER_EXCLAMATION.finditer(self.text):
            words = quote[1].split()
            verb = next((at for at, word in enumerate(words) if word.islower()), None)
            if verb is None or words[0] in self.abbreviations.starters:
                continue
            if any(word.endswith(".") and len(word) > _LONGEST_SHORT_WORD for word in words[:verb]):
                continue
            is_last = words[verb].endswith(".") or (verb == len(words) - 1 and quote[2] in tuple(".,;"))
            is_name = words[0] == "I" or not self.typography.is_common(words[0])
            if verb == 0 or words[verb] in self.typography.speech_verbs or (is_last and is_name):
                yield Unbroken(quote.start(), quote.end(), False)

    def _trailing_marks(self) -> Iterator[Cue]:
        """A reference, or the end of an emphasis, stays with the sentence whose stop it follows."""
        for marks in _TRAILING_MARKS.finditer(self.text):
            at, end = marks.span()
            initial = self._next_word(end)[:1]
            is_doubtful = not initial.isalpha() or self._is_shortened(at)
            if not is_doubtful and self.text[at - 1 : at] != ".":
                yield Token(at, at + 1)
            yield Unbroken(at, end, False if initial.islower() else None if is_doubtful else True)
        for number in _TRAILING_NUMBER.finditer(self.text):
            at, end = number.span()
            if self._next_word(end)[:1].isupper() and not self._is_shortened(at):
                yield from (Token(at, at + 1), Token(at + 1, end), Unbroken(at, end, True))

    def _list_markers(self) -> Iterator[Cue]:
        """A marker opens its item. It is one if it counts on from another, or starts a line and has a bracket."""
        markers = list(self._possible_markers())
        for at, marker in enumerate(markers):
            is_later = any(marker.follows(other) for other in markers[max(0, at - _NEAR_MARKERS) : at])
            counts = is_later or any(other.follows(marker) for other in markers[at + 1 : at + 1 + _NEAR_MARKERS])
            before = self._word_before(marker.start)
            gap = self.text[max(0, marker.start - _FARTHEST_WORD) : marker.start]
            gap = gap[len(gap.rstrip()) :]
            has_bracket = self.text[marker.end - 1] == ")"
            is_closed = before.endswith(tuple(_STOPS))
            is_set_off = not before or "\n" in gap or before.endswith(":")
            if counts:
                is_marker = has_bracket or is_closed or is_set_off
            else:
                is_marker = has_bracket and (not before or "\n" in gap) and not self._is_in_bracket(marker.start)
            if not is_marker:
                continue
            ends_item = is_later and before.isalpha() and before not in self.typography.other_words
            if before and (is_closed or ((is_set_off or ends_item) and self._next_word(marker.end)[:1].isupper())):
                yield Unbroken(marker.start - len(gap) - 1, marker.start - len(gap), True)
            yield Unbroken(marker.start, marker.end, False)

    def _possible_markers(self) -> Iterator[_Marker]:
        paragraph = searched = 0
        for last in _LIST_MARKER_END.finditer(self.text):
            end = last.end()
            if marker := _LIST_MARKER.fullmatch(self._word_before(end)):
                opening, label, closing = marker.groups()
                numbers = {int(label)} if label.isdecimal() else {ord(label) + 100} if len(label) == 1 else set()
                numbers |= {_ROMAN.index(label) + 300} if label in _ROMAN else set()
                if closing != "." or not label.isupper():  # or it is an initial
                    start = end - len(marker[0])
                    paragraph += bool(_BLANK_LINE.search(self.text, searched, start))
                    searched = start
                    yield _Marker(start, end, (paragraph, opening + closing), numbers)

    def _is_in_bracket(self, at: int) -> bool:
        before = self.text[self._paragraph_start(at) : at]
        return before.rfind("(") > before.rfind(")")

    def _is_common(self, word: str, at: int) -> bool:
        """Whether the treebank, or the paragraph around this place, has a word in lower case."""
        paragraph = self.text[self._paragraph_start(at) : at + _REACH]
        own = _BLANK_LINE.split(paragraph, maxsplit=1)[0]
        return self.typography.is_common(word) or word.lower() in re.findall(r"\w+", own)

    def _paragraph_start(self, at: int) -> int:
        first = max(0, at - _REACH)
        return max((gap.end() for gap in _BLANK_LINE.finditer(self.text, first, at)), default=first)

    def _next_word(self, at: int) -> str:
        match = _NEXT_WORD.match(self.text, at)
        return match[1] if match else ""

    def _word_before(self, at: int) -> str:
        """Return what stands before this place, back to a space. It is empty at the start of a paragraph."""
        before = self.text[max(0, at - _FARTHEST_WORD) : at]
        words = before.rsplit(maxsplit=1)
        return words[-1] if words and before[len(before.rstrip()) :].count("\n") < 2 else ""
