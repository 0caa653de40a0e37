"""The table of results that papers print: systems by domains, with the best in bold and marks for significance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from parsuite.base.files import PathLike, require_suffix, write_text
from parsuite.base.results import Cell, Result, Score, Table, as_csv, escape_latex

PAPER_FORMATS = {".tex": "latex", ".md": "markdown", ".csv": "csv"}
MARKS = {"better": "†", "worse": "‡"}

_LATEX_MARKS = {"better": r"$^\dagger$", "worse": r"$^\ddagger$"}
_LINE = 82  # digits of a small font that fit across a page of 16 cm
_LONGEST_NAME = 22  # a longer one is wrapped in LaTeX


@dataclass(frozen=True)
class PaperScore:
    """`sd` is over seeds. `outcome` is `better` or `worse` where `p_holm` shows a difference from the baseline."""

    mean: float
    sd: float | None
    is_best: bool = False
    p_holm: float | None = None
    outcome: str | None = None


@dataclass(frozen=True)
class PaperRow:
    """One system by one metric. `macro` is the mean of the domains, and `overall` is over all their words."""

    system: str
    metric: str
    domains: dict[str, PaperScore]
    macro: PaperScore | None
    overall: PaperScore | None


class _Column(NamedTuple):
    group: tuple[int, str]  # a domain may have the name of a summary, so its place tells them apart
    metric: str
    scores: list[PaperScore | None]  # by system


@dataclass(frozen=True, repr=False)
class PaperTable(Result):
    """The baseline comes first. `render("latex")` needs the package booktabs.

    Attributes:
        rows: The scores of each system by each metric.
        caption: What the table shows, and what its marks mean.
        decimals: The digits that are printed after the point.
    """

    rows: list[PaperRow]
    caption: str
    decimals: int

    def write(self, path: PathLike) -> None:
        """Write the table in the format that the suffix names: `.tex`, `.md` or `.csv`.

        Args:
            path: The file to write.
        """
        write_text(path, [self.render(PAPER_FORMATS[require_suffix(path, list(PAPER_FORMATS))])])

    def render(self, format: str = "table") -> str:
        """Return the table as text. As CSV it has plain numbers.

        Args:
            format: `table`, `json`, `csv`, `markdown` or `latex`.
        """
        if format == "latex":
            return "\n".join(self._latex()) + "\n"
        return as_csv(self._numbers()) if format == "csv" else super().render(format)

    def _tables(self) -> list[Table]:
        columns = self._columns()
        rows: list[list[Cell]] = [
            [system, *(self._cell(each.scores[at]) for each in columns)] for at, system in enumerate(self._systems)
        ]
        return [Table(["system", *map(self._heading, columns)], rows)]

    def _notes(self) -> list[str]:
        return [self.caption]

    @property
    def _systems(self) -> list[str]:
        return list(dict.fromkeys(row.system for row in self.rows))

    @property
    def _metrics(self) -> list[str]:
        return list(dict.fromkeys(row.metric for row in self.rows))

    def _columns(self) -> list[_Column]:
        domains = list(dict.fromkeys(name for row in self.rows for name in row.domains))
        scores = {
            (row.system, row.metric): [*map(row.domains.get, domains), row.macro, row.overall] for row in self.rows
        }
        blank = [None] * (len(domains) + 2)
        columns = (
            _Column((at, name), metric, [scores.get((system, metric), blank)[at] for system in self._systems])
            for at, name in enumerate([*domains, "Macro", "All"])
            for metric in self._metrics
        )
        return [each for each in columns if any(each.scores)]

    def _heading(self, column: _Column) -> str:
        if not any(row.domains for row in self.rows):
            return column.metric
        return column.group[1] + (f" {column.metric}" if len(self._metrics) > 1 else "")

    def _cell(self, score: PaperScore | None) -> Score | None:
        if not score:
            return None
        spread = "" if score.sd is None else f" ± {score.sd:.{self.decimals}f}"
        return Score(f"{score.mean:.{self.decimals}f}", spread + MARKS.get(score.outcome or "", ""), score.is_best)

    def _numbers(self) -> Table:
        """A spreadsheet needs plain numbers, so the deviation and the corrected p get columns of their own."""
        header, columns = ["system"], []
        for column in self._columns():
            for field, suffix in (("mean", ""), ("sd", " sd"), ("p_holm", " p")):
                values = [each and getattr(each, field) for each in column.scores]
                if any(value is not None for value in values):
                    header.append(self._heading(column) + suffix)
                    columns.append(values)
        return Table(header, list(zip(self._systems, *columns, strict=True)))

    def _latex(self) -> list[str]:
        lines = [r"% Needs \usepackage{booktabs}", r"\begin{table*}", r"\centering\small\setlength{\tabcolsep}{4pt}"]
        for number, block in enumerate(self._blocks()):
            lines += [r"\par\medskip"] * bool(number) + self._tabular(block)
        return [*lines, rf"\caption{{{escape_latex(self.caption)}}}", r"\end{table*}"]

    def _blocks(self) -> list[list[_Column]]:
        """Domains that do not fit across the page go on in another block below."""
        blocks: list[list[_Column]] = []
        room, names = 0.0, min(_LONGEST_NAME, max(map(len, self._systems)))
        for (_, name), members in groupby(self._columns(), lambda each: each.group):
            group = list(members)
            width = max(len(name) + 2, sum(map(self._width, group)))
            if width > room:
                blocks.append([])
                room = _LINE - names
            blocks[-1] += group
            room -= width
        return blocks

    def _width(self, column: _Column) -> float:
        cells = filter(None, map(self._cell, column.scores))
        return 2 + max(len(each.figure) + 0.7 * len(each.rest) for each in cells)  # the rest is in a smaller font

    def _tabular(self, columns: Sequence[_Column]) -> list[str]:
        is_wrapped = max(map(len, self._systems)) > _LONGEST_NAME
        sides = ("p{11em}" if is_wrapped else "l") + "r" * len(columns)
        if len(self._metrics) > 1 and any(row.domains for row in self.rows):
            header = [*_latex_groups(columns), _latex_row(["System", *(escape_latex(each.metric) for each in columns)])]
        else:
            header = [_latex_row(["System", *(escape_latex(self._heading(each)) for each in columns)])]
        body = [
            _latex_row([escape_latex(system), *(self._latex_cell(each.scores[at], each) for each in columns)])
            for at, system in enumerate(self._systems)
        ]
        return [
            rf"\begin{{tabular}}{{{sides}}}",
            r"\toprule",
            *header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
        ]

    def _latex_cell(self, score: PaperScore | None, column: _Column) -> str:
        """A score gets gaps for the deviation and the mark that others have, so that the digits line up."""
        if not score:
            return "--"
        others, figure = list(filter(None, column.scores)), f"{score.mean:.{self.decimals}f}".replace("-", "$-$")
        text = rf"\textbf{{{figure}}}" if score.is_best else figure
        if any(each.sd is not None for each in others):
            spread = rf"\scriptsize\,$\pm$\,{score.sd or 0:.{self.decimals}f}"
            text += rf"\phantom{{{spread}}}" if score.sd is None else f"{{{spread}}}"
        if any(each.outcome for each in others):
            text += _LATEX_MARKS.get(score.outcome or "", r"\phantom{$^\dagger$}")
        return text


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_groups(columns: Sequence[_Column]) -> list[str]:
    """Return the row that names each domain above its metrics, and the rules below it."""
    names, rules, first = [""], [], 2
    for (_, name), members in groupby(columns, lambda each: each.group):
        width = len(list(members))
        names.append(rf"\multicolumn{{{width}}}{{c}}{{{escape_latex(name)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    return [_latex_row(names), " ".join(rules)]
