"""Results that print: as a table for the terminal or a notebook, or as JSON, CSV, Markdown or LaTeX.

Cells may hold users' text, so every format escapes them.
"""

import csv
import html
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

from parsuite.base.checks import require_choice

FORMATS = ("table", "json", "csv", "markdown", "latex")

_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"–": "--", "²": "$^2$", "τ": r"$\tau$", "χ": r"$\chi$", "ρ": r"$\rho$", "ε": r"$\epsilon$"},
    **{"δ": r"$\delta$", "α": r"$\alpha$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"},
    **{"±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$"},
}


class Figure(NamedTuple):
    """A number with its own format. CSV gets the number in full."""

    value: float | None
    format: str


class Score(NamedTuple):
    """A printed number that may be in bold, and what follows it."""

    figure: str
    rest: str
    is_bold: bool

    def written(self, before: str, after: str) -> str:
        return f"{before}{self.figure}{after}{self.rest}" if self.is_bold else self.figure + self.rest


Cell = str | int | float | Figure | Score | None


def p_figure(p: float | None) -> Figure:
    return Figure(p, ".1e" if p is not None and p < 0.00005 else ".4f")


def percent(share: float) -> str:
    return f"{100 * share:g} %"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""


class Result(ABC):
    """Base of the dataclasses that the library returns."""

    @abstractmethod
    def _tables(self) -> list[Table]:
        """The main table comes first."""

    def _notes(self) -> list[str]:
        return []

    def _conclusions(self) -> list[str]:
        """What the reader should take away. It is printed last, and heads a report."""
        return []

    def _parts(self) -> Iterable[tuple[str, "Result"]]:
        """Further results that a report shows, each under its heading."""
        return []

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints."""
        return plain_fields(self)

    def render(self, format: str = "table") -> str:
        """Return the result as `table`, `json`, `csv`, `markdown` or `latex`. CSV holds the main table alone."""
        require_choice("The format", format, FORMATS)
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"
        if format == "csv":
            return as_csv(self._tables()[0])
        draw, escape = {
            "table": (_as_text, visible),
            "markdown": (as_markdown, escape_markdown),
            "latex": (as_latex, escape_latex),
        }[format]
        blocks = [draw(table) for table in self._tables()]
        for notes in filter(None, (self._notes(), self._conclusions())):
            blocks.append(("\n" if format == "table" else "\n\n").join(map(escape, notes)))
        return "\n\n".join(blocks) + "\n"

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        notes = (f"<p>{html.escape(visible(note))}</p>" for note in self._notes() + self._conclusions())
        return "\n".join([*map(as_html, self._tables()), *notes])


class Presentation(NamedTuple):
    """What a result gives a page, a file or another result to show."""

    tables: list[Table]
    notes: list[str]
    conclusions: list[str]
    parts: Iterable[tuple[str, Result]]


def presented(result: Result) -> Presentation:
    """The one door to a result's hooks, which are private so that users are not promised them."""
    return Presentation(result._tables(), result._notes(), result._conclusions(), result._parts())  # noqa: SLF001


def plain_fields(instance: Any) -> dict[str, Any]:
    """Return a dataclass's public fields as JSON values."""
    return {each.name: _plain(getattr(instance, each.name)) for each in fields(instance) if each.name[0] != "_"}


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    if is_dataclass(value):
        return plain_fields(value)
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def visible(text: str) -> str:
    """Spell out the characters that could drive a terminal or reorder a line."""
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def display_width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def as_html(table: Table) -> str:
    sides = ["right" if numeric else "left" for numeric in _numeric_columns(table)]

    def row(cells: Sequence[Cell], tag: str) -> str:
        pairs = zip(sides, cells, strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{_html_cell(cell)}</{tag}>' for side, cell in pairs)

    caption = f"<caption>{html.escape(visible(table.title))}</caption>" if table.title else ""
    body = "\n".join(f"<tr>{row(cells, 'td')}</tr>" for cells in table.rows)
    return f"<table>{caption}<thead><tr>{row(table.header, 'th')}</tr></thead><tbody>\n{body}\n</tbody></table>"


def _html_cell(cell: Cell) -> str:
    return cell.written("<b>", "</b>") if isinstance(cell, Score) else html.escape(_shown(cell))


def _shown(cell: Cell) -> str:
    if isinstance(cell, Score):
        return cell.written("*", "*")
    if isinstance(cell, Figure):
        return "–" if cell.value is None else format(cell.value, cell.format)
    if isinstance(cell, str):
        return visible(cell)
    return _shown(Figure(cell, "," if isinstance(cell, int) else ".2f"))


def _numeric_columns(table: Table) -> list[bool]:
    return [any(not isinstance(row[index], str) for row in table.rows) for index in range(len(table.header))]


def _as_text(table: Table) -> str:
    rows = [[_shown(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [visible(table.title)] if table.title else []
    numeric = _numeric_columns(table)
    for row in rows:
        gaps = [" " * (width - display_width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True))
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def as_csv(table: Table, *, has_header: bool = True) -> str:
    def inert(cell: Cell) -> object:
        if isinstance(cell, str):
            return visible(guarded(cell))
        return cell.value if isinstance(cell, Figure) else cell

    text = io.StringIO()
    rows = [table.header, *table.rows] if has_header else table.rows
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def guarded(cell: str) -> str:
    """Put a ' before what a spreadsheet would run, and one more before such a cell that has some already."""
    return "'" + cell if _starts_like_a_formula(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """Take off the ' that `guarded` put on."""
    return cell[1:] if cell.startswith("'") and _starts_like_a_formula(cell) else cell


def _starts_like_a_formula(cell: str) -> bool:
    return cell.lstrip("'").lstrip().startswith(_FORMULA_STARTS)


def escape_markdown(text: str) -> str:
    return html.escape(re.sub(r"[\\`*_\[\]|~$#!]", r"\\\g<0>", visible(text)), quote=False)


def _markdown_cell(cell: Cell) -> str:
    return cell.written("**", "**") if isinstance(cell, Score) else escape_markdown(_shown(cell))


def as_markdown(table: Table) -> str:
    rows = [list(map(_markdown_cell, row)) for row in (table.header, *table.rows)]
    rows.insert(1, ["---:" if numeric else "---" for numeric in _numeric_columns(table)])
    title = [f"**{escape_markdown(table.title)}**", ""] if table.title else []
    return "\n".join([*title, *(f"| {' | '.join(row)} |" for row in rows)])


def escape_latex(text: str) -> str:
    return "".join(_LATEX.get(mark, mark) for mark in visible(text))


def as_latex(table: Table) -> str:
    header, *rows = (
        " & ".join(escape_latex(_shown(cell)) for cell in row) + r" \\" for row in (table.header, *table.rows)
    )
    sides = "".join("r" if numeric else "l" for numeric in _numeric_columns(table))
    title = [f"% {escape_latex(table.title)}"] if table.title else []
    body = [header, r"\hline", *rows]
    return "\n".join([*title, rf"\begin{{tabular}}{{{sides}}}", r"\hline", *body, r"\hline", r"\end{tabular}"])
