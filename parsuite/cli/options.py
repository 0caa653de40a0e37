"""Options that several commands share, and how results are printed."""

from typing import Annotated

import typer

from parsuite.errors import require_choice
from parsuite.files import write_text
from parsuite.tables import FORMATS, Result

CORPUS = "A file, a folder, - for standard input, or a name such as sample:train."


def _known_format(value: str) -> str:
    require_choice("--format", value, FORMATS)
    return value


ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="A file that `parsuite train` wrote.")]
Format = Annotated[
    str, typer.Option("--format", metavar="|".join(FORMATS), callback=_known_format, help="How to print.")
]
InputFormat = Annotated[str, typer.Option(metavar="NAME", help="auto, conllu, conllx, or tokens (a sentence a line).")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="For files that are not in UTF-8 or UTF-16.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Go on past invalid sentences, and count them.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Threads; by default the cores, up to 8.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Fixes whatever is random.")]
ByDomain = Annotated[bool, typer.Option("--domains", help="Give each domain its own row.")]
DomainKey = Annotated[str | None, typer.Option(metavar="KEY", help="Take domains from `# KEY = …` comments.")]
DomainPattern = Annotated[str | None, typer.Option(metavar="REGEX", help="Take domains from sent_id: the first group.")]
NoPunct = Annotated[bool, typer.Option("--no-punct", help="Leave punctuation out of UAS and LAS.")]
FullLabels = Annotated[bool, typer.Option("--full-labels", help="Compare subtypes too: nmod:poss is not nmod.")]


def show(result: Result, format: str) -> None:
    write_text("-", [result.render(format)])
