"""The text of a web page. Nothing that it names is fetched or opened."""

import html
import re
from collections import Counter
from html.parser import HTMLParser

from parsuite.corpus.view.origins import ViewBuilder

MOST_BROKEN_TAGS = 100  # each costs a search to the end of the page

_MOST_OPEN_INLINE = 10
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")
_LEFT_OUT = frozenset(
    "script style title template noscript nav pre svg math iframe object canvas audio video "  # noqa: SIM905
    "select datalist textarea del rt rp".split()
)
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary "
    "table td th tr ul".split()
)
_RUNNING_TEXT = ("h1", "h2", "h3", "h4", "h5", "h6", "summary", "p")  # in which a button's words are text
_FURNITURE_ROLES = ("navigation", "search", "menu", "menubar", "dialog", "alertdialog")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_NUMBER = re.compile(r"[-+−]?[0-9]+")
_CODE = frozenset(("code", "kbd", "samp", "tt"))
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())  # noqa: SIM905
_ENDED_BY = {  # the elements that need no end tag, and the start tags that end them
    "p": _BLOCKS,
    "li": ("li",),
    "tr": ("tr", "tbody", "tfoot"),
    "thead": ("tbody", "tfoot"),
    **dict.fromkeys(("td", "th"), ("td", "th", "tr", "tbody", "tfoot")),
    **dict.fromkeys(("dd", "dt"), ("dd", "dt")),
    **dict.fromkeys(("rt", "rp"), ("rt", "rp")),
}


class BrokenMarkup(ValueError):
    """Its arguments are the place in the source, and the cause."""


def read_html(view: ViewBuilder) -> None:
    add_html(view, 0, len(view.source))


def add_html(view: ViewBuilder, start: int, end: int) -> None:
    """Add the text of a part of the source."""
    page = Page(view)
    for _ in range(MOST_BROKEN_TAGS + 1):
        start = page.read(start, end)
        rest = view.source[start : min(end, start + 4)]
        if not rest or page.cdata_elem or rest == "<!--":  # as in a browser, these run to the end
            return
        after = view.source.find(">", start, end) + 1
        if not after or not rest.startswith("<"):  # no tag at all, as in `a <b`
            page.add_text(start, end)
            return
        start = after
    raise BrokenMarkup(start, f"it has over {MOST_BROKEN_TAGS} tags with a quote that is never closed")


class Page(HTMLParser):
    def __init__(self, view: ViewBuilder) -> None:
        super().__init__()
        self._view = view
        self._open: list[str] = []
        self._open_counts: Counter[str] = Counter()
        self._hidden_from: int | None = None  # the depth of the outermost element that is left out
        self._line_starts = [0]
        self._end = 0
        self._text_end = 0
        self._closed: set[str] = set()  # the elements that have ended since the last text
        self._opened: set[str] = set()

    def read(self, start: int, end: int) -> int:
        """Return the place of the first thing that is unfinished. `close` would search on from each later `<`."""
        self.reset()
        part = self._view.source[start:end]
        self._line_starts = [start, *(start + line.end() for line in re.finditer("\n", part))]
        self._end = end
        self.feed(part)
        return end - len(self.rawdata)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while ended := self._ended_by(tag):
            self.handle_endtag(ended)
        self._mark(tag)
        if tag not in _VOID:
            if self._hidden_from is None and self._leaves_out(tag, dict(attrs)):
                self._hidden_from = len(self._open)
            self._open.append(tag)
            self._open_counts[tag] += 1
            self._opened.add(tag)
            if tag in _CODE and self._hidden_from is None:
                self._view.start_code()

    def handle_endtag(self, tag: str) -> None:
        """It also closes whatever was left open inside its element."""
        if self._open_counts[tag]:
            while True:
                closed = self._open.pop()
                self._open_counts[closed] -= 1
                self._closed.add(closed)
                self._opened.discard(closed)
                if closed in _CODE:
                    self._view.end_code()
                if closed == tag:
                    break
            if self._hidden_from is not None and len(self._open) <= self._hidden_from:
                self._hidden_from = None
        self._mark(tag)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _VOID:
            self.handle_endtag(tag)

    def handle_data(self, data: str) -> None:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        end = start + 1 if data == "<" else self._view.source.find("<", start + 1, self._end)
        if start >= self._text_end:  # a tag that is none may come in several parts
            self._text_end = self._end if end < 0 else end
            self.add_text(start, self._text_end)

    def add_text(self, start: int, end: int) -> None:
        source = self._view.source
        if self.takes_over(source[start:end], start, end):
            return
        for reference in _REFERENCE.finditer(source, start, end):
            self._view.words(source[start : reference.start()], start, reference.start())
            self._view.words(html.unescape(reference[0]), *reference.span())
            start = reference.end()
        self._view.words(source[start:end], start, end)

    def takes_over(self, text: str, start: int, end: int) -> bool:
        """Apply the open elements to the next text. Return whether they hide it, or have added it in their own way."""
        if self._hidden_from is not None:
            return True
        if self._starts_a_word(text[:1]):
            self._view.end_word()
        self._closed.clear()
        self._opened.clear()
        if self._open_counts["sup"] and self._view.last_character.isalnum() and _NUMBER.fullmatch(text):
            self._view.words(text.translate(_RAISED), start, end)  # 10³ is not 103
            return True
        return False

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """In a browser `<![` starts a comment. Python's own method fails on all but a few keywords."""
        return self.parse_bogus_comment(i)

    def _ended_by(self, tag: str) -> str | None:
        """Return the open element that this start tag ends, even past inline ones that were left open in it."""
        for element in reversed(self._open[-_MOST_OPEN_INLINE:]):
            if tag in _ENDED_BY.get(element, ()):
                return element
            if element in _BLOCKS or element in _LEFT_OUT or element == "button":
                break
        return None

    def _leaves_out(self, tag: str, attributes: dict[str, str | None]) -> bool:
        if tag == "button" and not any(self._open_counts[each] for each in _RUNNING_TEXT):
            return True
        return tag in _LEFT_OUT or (tag == "dialog" and "open" not in attributes) or _is_hidden(attributes)

    def _starts_a_word(self, character: str) -> bool:
        """Whether elements that touch are separate items, which a page's styles would set apart."""
        last = self._view.last_character
        if not self._closed or not last.isalnum() or not character.isalnum() or self._open_counts["sup"]:
            return False
        if not character.isascii() and character.lower() == character.upper():  # its script may have no spaces
            return False
        is_new_item = bool(self._opened) and last.islower() and character.isupper()
        return is_new_item or "a" in self._closed & self._opened or not self._closed.isdisjoint(("s", "strike"))

    def _mark(self, tag: str) -> None:
        if self._hidden_from is None:
            if tag in _BLOCKS:
                self._view.end_block()
            elif tag == "br":
                self._view.end_line()


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    if not attributes:
        return False
    style = (attributes.get("style") or "").replace(" ", "").lower()
    is_furniture = attributes.get("role") in _FURNITURE_ROLES
    is_furniture |= "headerlink" in (attributes.get("class") or "")  # a heading's own link, shown on hovering
    return is_furniture or "hidden" in attributes or "display:none" in style
