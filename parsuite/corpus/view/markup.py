"""The formats of documents, and the view of one."""

import re
from bisect import bisect_right
from pkgutil import resolve_name

from parsuite.base.files import format_suffix
from parsuite.corpus.view.html_text import BrokenMarkup
from parsuite.corpus.view.origins import View, ViewBuilder, line_starts
from parsuite.errors import InputError

LONGEST_DOCUMENT = 50_000_000  # characters

# Each is imported when it is first used.
READERS = {
    "html": "parsuite.corpus.view.html_text:read_html",
    "markdown": "parsuite.corpus.view.markdown_text:read_markdown",
    "subtitles": "parsuite.corpus.view.subtitles:read_subtitles",
}
_PAGE_START = re.compile(r"\s*<(!doctype html|html)[\s>]", re.IGNORECASE)
_SUFFIXES = {"html": (".html", ".htm", ".xhtml"), "markdown": (".md", ".markdown"), "subtitles": (".srt", ".vtt")}


def markup_of(name: str, first_line: str = "") -> str | None:
    """Return the format that a file's suffix names, or else that its first line declares."""
    declared = "html" if _PAGE_START.match(first_line) else None
    return next((markup for markup, suffixes in _SUFFIXES.items() if format_suffix(name) in suffixes), declared)


def view_of(source: str, markup: str, name: str, line: int | None = None) -> View:
    """The `line` is that of a table's cell."""
    view = ViewBuilder(source)
    try:
        resolve_name(READERS[markup])(view)
    except BrokenMarkup as error:
        place, cause = error.args
        raise InputError(
            f"{name}:{line or bisect_right(line_starts(source), place)}: this cannot be read as {markup}, as {cause}. "
            "Mend it, or pass --input-format text."
        ) from None
    return view.view()
