"""Options that several commands share, and how results are printed."""

import logging
from collections.abc import Sequence
from typing import Annotated

import typer

import parsuite
from parsuite.errors import require_choice
from parsuite.files import PLOT_SUFFIXES, check_writable, require_suffix, write_text
from parsuite.tables import FORMATS, Result

CORPUS = "A file, a folder, - for standard input, or a name such as sample:train."


def _known_format(value: str) -> str:
    require_choice("--format", value, FORMATS)
    return value


ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="A file that `parsuite train` wrote.")]
ModelOutput = Annotated[str, typer.Option("-o", "--output", metavar="MODEL", help="The file to write.")]
Format = Annotated[
    str, typer.Option("--format", metavar="|".join(FORMATS), callback=_known_format, help="How to print.")
]
InputFormat = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="auto, conllu, conllx, text, lines (a sentence a line) or tokens (tokenised too)."
    ),
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="For files that are not in UTF-8 or UTF-16.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Go on past invalid sentences, and count them.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Threads; by default the cores, up to 8.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster: tcp://HOST:8786, or a scheduler file.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Fixes whatever is random.")]
ByDomain = Annotated[bool, typer.Option("--domains", help="Give each domain its own row.")]
DomainKey = Annotated[str | None, typer.Option(metavar="KEY", help="Take domains from `# KEY = …` comments.")]
DomainPattern = Annotated[str | None, typer.Option(metavar="REGEX", help="Take domains from sent_id: the first group.")]
NoPunct = Annotated[bool, typer.Option("--no-punct", help="Leave punctuation out of UAS and LAS.")]
FullLabels = Annotated[bool, typer.Option("--full-labels", help="Compare subtypes too: nmod:poss is not nmod.")]
Metric = Annotated[str, typer.Option(metavar="NAME", help="Such as las, uas, upos, ufeats, lemmas, clas or mlas.")]
Unit = Annotated[str, typer.Option(metavar="sentence|document", help="What is resampled and tested over.")]
Resamples = Annotated[int, typer.Option(metavar="N", help="How many resamples to draw.")]
Level = Annotated[float, typer.Option(metavar="SHARE", help="The level of intervals and tests.")]
Report = Annotated[str | None, typer.Option(metavar="FILE.html", help="Write one page with tables and plots.")]
Plot = Annotated[str | None, typer.Option(metavar="FILE", help="Write the main plot, as .svg, .png or .pdf.")]


class Outputs:
    """The page and the plots that a command was asked for. They are checked before the work starts."""

    def __init__(self, inputs: Sequence[str | None], report: str | None, **plots: str | None) -> None:
        self._report, self._plots = report, {kind: path for kind, path in plots.items() if path}
        for path in self._plots.values():
            require_suffix(path, PLOT_SUFFIXES)
        for path in filter(None, [report, *self._plots.values()]):
            check_writable(path, inputs=filter(None, inputs))

    def show(self, result: Result, format: str) -> None:
        if self._report != "-":
            show(result, format)
        if self._report:
            parsuite.write_report(result, self._report)
        for kind, path in self._plots.items():
            parsuite.plot(result, path, kind=None if kind == "main" else kind)


def show(result: Result, format: str) -> None:
    write_text("-", [result.render(format)])
    if format == "csv":  # it has no room for these
        for note in result._notes() + result._conclusions():
            logging.getLogger(__name__).info("%s", note)
