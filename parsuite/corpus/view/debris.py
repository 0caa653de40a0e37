"""What scraping and PDFs leave in plain text: entities, ligatures, invisible characters, broken words and pages."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html.entities import html5
from typing import NamedTuple

from parsuite.base.arrays import Bools
from parsuite.corpus.text.atoms import TEXT_SEPARATOR
from parsuite.corpus.view.origins import View, ViewBuilder

Vocabulary = Callable[[Sequence[str]], Bools]

_MARKUP = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)|<[bB][rR] ?/?>")
_INVISIBLE = "\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_LIGATURE = "\ufb00-\ufb06\ufb50-\ufdcf\ufe70-\ufefc"
_CHARACTER = re.compile(f"[{_INVISIBLE}{_LIGATURE}\u200c\u200d]")
_IS_LIGATURE = re.compile(f"[{_LIGATURE}]").fullmatch
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # where a space of no width parts words
_NEEDS_NO_JOINER = "\u0530"  # the scripts below it are Latin, Greek and Cyrillic

_NUMBER = r"(?:(?i:page|p\.|seite|página|pagina) )?(?:[-–—] ?)?\d{1,4}(?: ?[-–—]| ?/ ?\d{1,4}| of \d{1,4})?"
_FOOT = re.compile(rf"(?:(?:\A|\n)[ \t]*{_NUMBER}[ \t\r\n]*)?\Z")
_HEAD = re.compile(rf"[ \t\r\n\f]*(?:{_NUMBER}[ \t]*(?:\r?\n|\Z)[ \t\r\n]*)?")
_PAGE_REACH = 200  # characters of white space around a page's number
_ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)\]]*\Z")

_LETTERS = r"[^\W\d_]"
_BROKEN_END = re.compile(rf"[-‐\xad](?<={_LETTERS}.)[ \t]*(?=[\r\n\f])")
_LINE_BREAK = re.compile(r"(?:\r\n?|\n)[ \t]*")
_WORD_BEFORE = re.compile(rf"(?<!{_LETTERS}){_LETTERS}+\Z")
_REST_OF_WORD = re.compile(rf"({_LETTERS}+)\S{{0,80}}( ?)")
_WORDS = re.compile(rf"{_LETTERS}+(?:-{_LETTERS}+)*")
_LONGEST_WORD = 60
_SHORTEST_PART = 3  # letters; a shorter word is as likely a syllable
_CONJUNCTIONS = frozenset("and or und oder bzw och og eller és vagy ja tai".split())  # noqa: SIM905


class _Change(NamedTuple):
    start: int
    end: int
    text: str


def without_debris(text: str, knows: Vocabulary, *, has_markup: bool, has_lines: bool) -> View | None:
    """Return None for a clean text. With `has_markup` it may hold entities, and with `has_lines` it may be wrapped."""
    changes = [] if text.isascii() else list(_characters(text))
    if has_markup and ("&" in text or "<" in text):
        changes += _markup(text, "\n" if has_lines else " ")
    if has_lines:
        pages = {page.start: page for page in _page_breaks(text)}
        changes += [*_joined_words(text, pages, knows), *pages.values()]
    if not changes:
        return None
    view = ViewBuilder(text)
    at = 0
    for start, end, new in sorted(changes, key=lambda change: (change.start, -change.end)):
        if start >= at:  # or else a wider change has covered it
            view.put(text[at:start], at, start)
            view.put(new, start, end)
            at = end
    view.put(text[at:], at, len(text))
    return view.view()


def _characters(text: str) -> Iterator[_Change]:
    for match in _CHARACTER.finditer(text):
        start, end = match.span()
        before, after = text[max(0, start - 1) : start], text[end : end + 1]
        if _IS_LIGATURE(match[0]):
            yield _Change(start, end, unicodedata.normalize("NFKC", match[0]).strip())
        elif match[0] not in "\u200c\u200d":
            yield _Change(start, end, " " if match[0] == "\u200b" and _UNSPACED.match(before) else "")
        elif max(before, after) < _NEEDS_NO_JOINER:  # in Persian, in Indic scripts and in emoji it is spelling
            yield _Change(start, end, "")


def _plain(text: str) -> str:
    return _CHARACTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]) * bool(_IS_LIGATURE(match[0])), text)


def _markup(text: str, line_break: str) -> Iterator[_Change]:
    for match in _MARKUP.finditer(text):
        name = match[1]
        if not name:
            yield _Change(*match.span(), line_break)
        elif name[0] == "#" or name in html5:
            character = html.unescape("&" + name)
            yield _Change(*match.span(), " " if character.isspace() else _plain(character))
        elif match[0].startswith("&amp;"):
            yield _Change(match.start(), match.start(1), "&")


def _page_breaks(text: str) -> Iterator[_Change]:
    """A form feed goes, with the white space and any page number around it. An unfinished sentence goes on."""
    end = 0
    while (feed := text.find("\f", end)) >= 0:
        first = max(end, feed - _PAGE_REACH)
        foot = _FOOT.search(text[first:feed]) if first < feed else None
        start = first + len(text[first : first + foot.start() if foot else feed].rstrip(" \t\r\n"))
        head = _HEAD.match(text, feed)
        end = head.end() if head else feed + 1
        is_closed = _ENDS_SENTENCE.search(text[max(0, start - 4) : start]) and "\n\n" in text[start:end].replace(
            "\r", ""
        )
        yield _Change(start, end, "\n\n" if is_closed and not text[end : end + 1].islower() else "\n")


class _BrokenWord(NamedTuple):
    """`start` is its hyphen's place. It may be known `as_one` word, or `as_two` with the hyphen."""

    start: int
    first: str
    rest: re.Match[str]
    as_one: bool
    as_two: bool
    known_parts: int


def _joined_words(text: str, pages: dict[int, _Change], knows: Vocabulary) -> Iterator[_Change]:
    """Join each word that a line's end has broken. The break moves behind it, so that the lines keep their lengths."""
    if not (breaks := list(_line_end_hyphens(text, pages))):
        return
    own_words = _OwnWords(text)
    broken = list(_looked_up(breaks, own_words, knows))
    # A text that breaks no known word may have been wrapped at its own hyphens alone.
    hyphenated = {own_words.text_at(word.start) for word in broken if word.as_one}
    for start, first, rest, as_one, as_two, known_parts in broken:
        is_soft = text[start] == "\xad"
        if not as_one and not is_soft and rest[1].lower() in _CONJUNCTIONS:  # `pre-` and post-war
            continue
        are_words = known_parts >= (2 if own_words.text_at(start) in hyphenated else 1)
        is_compound = (rest[1][0].isupper() and not first.isupper()) or (not as_one and (as_two or are_words))
        yield _Change(start + (is_compound and not is_soft), rest.start(), "")
        if rest[2] and not _BROKEN_END.match(text, rest.end(1)):
            yield _Change(*rest.span(2), "\n")


def _line_end_hyphens(text: str, pages: dict[int, _Change]) -> Iterator[tuple[int, str, re.Match[str]]]:
    """Yield each one's place, the letters before it, and what follows on the next line."""
    for hyphen in _BROKEN_END.finditer(text):
        start = hyphen.start()
        line_break = _LINE_BREAK.match(text, hyphen.end())
        end = pages[start + 1].end if start + 1 in pages else line_break.end() if line_break else start
        before, rest = _WORD_BEFORE.search(text[max(0, start - _LONGEST_WORD) : start]), _REST_OF_WORD.match(text, end)
        if before and rest:
            yield start, _plain(before[0]), rest


def _looked_up(
    breaks: Sequence[tuple[int, str, re.Match[str]]], own_words: "_OwnWords", knows: Vocabulary
) -> Iterator[_BrokenWord]:
    """How the text itself spells a word counts before how the treebank does."""
    parts = [(first.lower(), _plain(rest[1]).lower()) for _, first, rest in breaks]
    known = knows([word for first, second in parts for word in (first + second, f"{first}-{second}", first, second)])
    for place, (first, second), entries in zip(breaks, parts, known.reshape(-1, 4).tolist(), strict=True):
        own = own_words.around(place[0])
        as_one, as_two = first + second in own, f"{first}-{second}" in own
        if as_one == as_two:
            as_one, as_two = entries[:2]
        is_word = entries[2] and len(first) >= _SHORTEST_PART, entries[3] and len(second) >= _SHORTEST_PART
        yield _BrokenWord(*place, as_one, as_two, sum(is_word))


class _OwnWords:
    """The words of each of the texts that are joined in a piece."""

    def __init__(self, joined: str) -> None:
        self._texts = joined.split(TEXT_SEPARATOR)
        self._starts = [match.end() for match in re.finditer(TEXT_SEPARATOR, joined)]
        self._words: dict[int, set[str]] = {}

    def text_at(self, place: int) -> int:
        return bisect_right(self._starts, place)

    def around(self, place: int) -> set[str]:
        number = self.text_at(place)
        if number not in self._words:
            self._words[number] = set(_WORDS.findall(_plain(self._texts[number]).lower()))
        return self._words[number]
