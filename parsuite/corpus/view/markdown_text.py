"""The text of a Markdown document: CommonMark, with GitHub's tables, strikethrough and footnotes, and admonitions."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.token import Token
from mdit_py_plugins.admon.index import admonition
from mdit_py_plugins.footnote import footnote_plugin

from parsuite.corpus.view.html_text import BrokenMarkup, Page, add_html
from parsuite.corpus.view.origins import ViewBuilder, line_starts

DEEPEST, LONGEST_PARAGRAPH = 50, 100_000

_YAML_KEY = r"[\w'\"$@-][\w .$/@'\"-]{0,60}:"
_YAML_LINE = rf"(?:{_YAML_KEY}[^\n]*|[-# \t][^\n]*|[^\n]*[,\]}}]\r?|\r?)\n"
_YAML = rf"---[ \t]*\r?\n(?=(?:(?:#[^\n]*|[ \t\r]*)\n){{0,20}}[\w.$-]+:)(?>{_YAML_LINE}){{1,500}}?(?:---|\.\.\.)"
_TOML = r"\+\+\+[ \t]*\r?\n.{0,10000}?\n\+\+\+"
_FRONT_MATTER = re.compile(rf"(?:{_YAML}|{_TOML})[ \t]*\r?\n", re.DOTALL)
_ADMONITION = re.compile(r'(!!!|\?\?\?\+?) [a-z]+( "[^\n]*")? *\n{1,3}(    |\t)')
_QUOTE_MARKS = re.compile(r"[ \t>]+")
_TAG = re.compile(r"</?([A-Za-z][\w-]*)")
_PARAGRAPH_END = re.compile(r"\n[ \t>]*\r?\n|\n[ \t>]*(?:[-*+#|]|\d+\.) ?|\Z")
_REACH = 500  # characters of markup that may stand between two pieces of text


def read_markdown(view: ViewBuilder) -> None:
    source = view.source
    _refuse_long_paragraphs(source)
    lines = [*line_starts(source), len(source)]
    front = _FRONT_MATTER.match(source)
    skipped = len(line_starts(front[0])) - 1 if front else 0
    cursor, is_label = _Cursor(view), False
    tokens = _parser().parse(source[lines[skipped] :])
    view.source = _without_quote_marks_in_html(source, lines[skipped:], tokens)
    for token in tokens:
        start, end = (lines[min(line + skipped, len(lines) - 1)] for line in token.map or (0, 0))
        if token.level >= DEEPEST - 1:  # the parser would drop what is deeper
            raise BrokenMarkup(start, f"its lists and quotes are nested over {DEEPEST // 2 - 1} deep")
        cursor.at = max(cursor.at, start)
        if token.type == "inline":
            if not is_label:
                cursor.add_inline(token.children or [])
        elif token.type == "html_block":
            cursor.at = max(cursor.at, source.find("<", cursor.at, end))  # past the marks of a quote
            add_html(view, cursor.at, max(cursor.at, end))
            cursor.at = max(cursor.at, end)
        elif token.type == "list_item_open":
            cursor.skip(token.info + token.markup)
        elif token.type == "footnote_reference_open":
            cursor.skip(f"[^{token.meta['label']}]:")
        is_label = token.type == "admonition_title_open" and '"' not in source[start:end]  # as `note` in `!!! note`
        view.end_block()


def _without_quote_marks_in_html(source: str, lines: list[int], tokens: list[Token]) -> str:
    """Put spaces for the `>` before the lines of quoted HTML, where they would be text or end a tag."""
    pieces, done, depth = [], 0, 0
    for token in tokens:
        depth += token.nesting * token.type.startswith("blockquote")
        if token.type == "html_block" and token.map and depth:
            for start in lines[token.map[0] + 1 : token.map[1]]:
                if marks := _QUOTE_MARKS.match(source, start):
                    pieces += [source[done:start], marks[0].replace(">", " ", depth)]
                    done = marks.end()
    return "".join([*pieces, source[done:]])


def _refuse_long_paragraphs(source: str) -> None:
    """Some of the parser's rules take time by the square of a paragraph's length."""
    start = 0
    for end in _PARAGRAPH_END.finditer(source):
        if end.start() - start > LONGEST_PARAGRAPH:
            raise BrokenMarkup(start, f"it has a paragraph of over {LONGEST_PARAGRAPH:,} characters")
        start = end.end()


class _Cursor:
    """The parser does not say where inline tokens stand, so each is looked for after the one before."""

    def __init__(self, view: ViewBuilder) -> None:
        self._view = view
        self.at = 0

    def add_inline(self, tokens: list[Token]) -> None:
        view = self._view
        page, paired = Page(view), _paired_tags(tokens)
        for at, token in enumerate(tokens):
            if token.type == "text":
                self._add(page, token.content, token.content)
            elif token.type == "text_special":
                self._add(page, token.content, token.markup)
            elif at in paired:
                self.skip(token.content)
                page.reset()
                page.feed(token.content)
            elif token.type == "code_inline":
                self.skip(token.markup)
                view.start_code()
                for word in token.content.split():
                    view.words(" " if self._view.source[self.at : self.at + 1].isspace() else "", self.at, self.at)
                    self._add(page, word, word)
                view.end_code()
                self.skip(token.markup)
            elif token.type == "softbreak":
                view.words(" ", self.at, self.at)
            elif token.type == "hardbreak" or _element_of(token) == "br":
                self.skip(token.content)
                view.end_line()
            elif token.markup == "autolink":
                self.skip("<" if token.nesting > 0 else ">")
            elif token.type == "footnote_ref":
                self.skip(f"[^{token.meta['label']}]")
            else:
                self.skip(token.meta.get("source", token.markup or token.content))

    def skip(self, markup: str) -> None:
        for word in markup.split():
            self._find(word)

    def _add(self, page: Page, text: str, written: str) -> None:
        span = self._find(written)
        if text and not page.takes_over(text, *span):
            self._view.words(text, *span)

    def _find(self, text: str) -> tuple[int, int]:
        """What the parser has changed, such as `\\|` in a table, is given as much of the source as it is long."""
        source = self._view.source
        start = source.find(text, self.at, self.at + len(text) + _REACH)
        start = self.at if start < 0 else start
        self.at = min(start + len(text), len(source))
        return start, self.at


def _element_of(token: Token) -> str | None:
    return tag[1].lower() if token.type == "html_inline" and (tag := _TAG.match(token.content)) else None


def _paired_tags(tokens: list[Token]) -> set[int]:
    """A tag that is never closed is mostly a mention, as in `the <select> element`, and must hide nothing."""
    opened: defaultdict[str, list[int]] = defaultdict(list)
    paired = set()
    for at, token in enumerate(tokens):
        if (element := _element_of(token)) and not token.content.startswith("</"):
            opened[element].append(at)
        elif element and opened[element]:
            paired |= {opened[element].pop(), at}
    return paired


def _noting_source(rule: Callable[[Any, bool], bool], *, after_label: bool) -> Callable[[Any, bool], bool]:
    """Have a rule put on its last token the markup that it consumed: a whole image, or a link's address."""

    def noting(state: Any, silent: bool) -> bool:
        start = state.pos
        if not rule(state, silent):
            return False
        if not silent:
            end = state.pos
            if after_label:
                start = state.md.helpers.parseLinkLabel(state, start, True)
            state.tokens[-1].meta["source"] = state.src[start:end]
        return True

    return noting


def _admonition(state: Any, start: int, end: int, silent: bool) -> bool:
    """The plug-in alone would also swallow prose that starts with `!!!` or `???`."""
    is_plain = _ADMONITION.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(is_plain) and admonition(state, start, end, silent)


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable(["table", "strikethrough"]).disable("text_join")
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.before("fence", "admonition", _admonition, {"alt": ["paragraph", "blockquote", "list"]})
    parser.inline.ruler.at("link", _noting_source(rules_inline.link, after_label=True))
    parser.inline.ruler.at("image", _noting_source(rules_inline.image, after_label=False))
    parser.parse("*a*")  # it sets up its rules at first use, which threads must not share
    return parser
