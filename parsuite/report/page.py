"""One HTML page with verdicts, plots and tables. It has no scripts, and loads nothing."""

import html
import re
from collections.abc import Iterator, Sequence

from parsuite.auditing.findings import Audit
from parsuite.base.files import PathLike, write_text
from parsuite.base.results import Result, as_html, presented, visible
from parsuite.report.plots import plots_of, render
from parsuite.report.suspected_trees import suspected_trees
from parsuite.report.tree_svg import as_svg
from parsuite.version import __version__

_HEADINGS = {
    "Comparison": "Comparison",
    "Evaluation": "Scores",
    "MetaAnalysis": "Meta-analysis",
    "Shift": "Shift",
    "Forecast": "Forecast",
    "Audit": "Likely errors",
    "Conventions": "Differences of convention",
}
_CAPTIONS = {
    "forest": "The effect in each dataset, the pooled effect, and what to expect in a new dataset.",
    "scores": "Scores by domain.",
    "scatter": "A point for each problem or parser.",
    "curve": "Scores against the number of annotated sentences. Random ones have as many words as the suggested.",
    "shift": "Each domain's score against its distance from the source.",
}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 58rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
.verdict { border-left: 4px solid #0072b2; background: #f0f6fa; padding: .7rem 1rem }
figure { margin: 1.5rem 0 }
svg { max-width: 100%; height: auto; zoom: 1.4 }
figcaption, .note, footer { color: #555; font-size: .875rem }
.table, .tree { overflow-x: auto; margin: 1.5rem 0 }
.tree svg { max-width: none; zoom: 1 }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem; white-space: nowrap }
th, td { padding: .2rem .6rem }
td { white-space: nowrap }
th { border-bottom: 1px solid #888 }
tbody tr:nth-child(even) { background: #f6f6f6 }
footer { margin-top: 3rem }
"""


def write_report(results: Result | Sequence[Result], path: PathLike, *, title: str = "parsuite report") -> None:
    """Write one result, or several in order, as a self-contained page.

    Args:
        results: What the library's functions returned.
        path: The file to write.
        title: The page's heading.
    """
    sections = [line for each in ([results] if isinstance(results, Result) else results) for line in _section(each)]
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{_text(title)}</h1>",
        *sections,
        f"<footer>Made by parsuite {__version__}.</footer>\n</body>\n</html>",
    ]
    write_text(path, (line + "\n" for line in lines))


def _section(result: Result, heading: str | None = None) -> Iterator[str]:
    shown = presented(result)
    if heading := heading or _HEADINGS.get(type(result).__name__):
        yield f"<h2>{_text(heading)}</h2>"
    yield from (f'<p class="verdict">{_text(each)}</p>' for each in shown.conclusions)
    for kind, draw in plots_of(result).items():
        yield f"<figure>{_inline(render(draw, 'svg').decode())}<figcaption>{_CAPTIONS[kind]}</figcaption></figure>"
    yield from (f'<div class="table">{as_html(table)}</div>' for table in shown.tables)
    yield from (f'<p class="note">{_text(each)}</p>' for each in shown.notes)
    if isinstance(result, Audit):
        yield from (f'<div class="tree">{_inline(as_svg([tree]))}</div>' for tree in suspected_trees(result))
    for title, part in shown.parts:
        yield from _section(part, title)


def _inline(svg: str) -> str:
    """Inside HTML a picture needs neither its XML prologue nor its namespaces."""
    opening, _, rest = svg[svg.index("<svg") :].partition(">")
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", opening) + ' role="img">' + rest


def _text(text: str) -> str:
    return html.escape(visible(text))
