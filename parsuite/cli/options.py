"""Options that several commands share."""

from typing import Annotated

import typer

from parsuite.api.specification import options_of
from parsuite.base.checks import require_choice
from parsuite.base.options import SHARE, SWITCH, Option, Range
from parsuite.base.results import FORMATS

CORPUS = "A file, a folder, - for standard input, or a name such as sample:train."


def _known_format(value: str) -> str:
    require_choice("--format", value, FORMATS)
    return value


ModelPath = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model's file or address, or a language's code such as en.")
]
ModelOutput = Annotated[str, typer.Option("-o", "--output", metavar="MODEL", help="The file to write.")]
Format = Annotated[
    str, typer.Option("--format", metavar="|".join(FORMATS), callback=_known_format, help="The format of the results.")
]
UnusedJobs = Annotated[int | None, typer.Option("--jobs", min=1, metavar="N", help="Accepted, and changes nothing.")]
Report = Annotated[str | None, typer.Option(metavar="FILE.html", help="Write one page with tables and plots.")]
Plot = Annotated[str | None, typer.Option(metavar="FILE", help="Write the main plot, as .svg, .png or .pdf.")]
PaperTables = Annotated[
    list[str] | None,
    typer.Option(
        "--paper-table", metavar="FILE", help="Write the table for a paper, as .tex, .md or .csv; repeatable."
    ),
]

_TRAINING = options_of("adapt")
ENCODING, SKIP_INVALID, SEED, JOBS = (_TRAINING[name] for name in ("encoding", "skip_invalid", "seed", "jobs"))
DEVICE, SCHEDULER, QUOTING = (_TRAINING[name] for name in ("device", "scheduler", "quoting"))
NAME = Range(str, "NAME")
INPUT_FORMAT = Option(
    "input_format",
    "auto",
    NAME,
    "auto, conllu, conllx, text, lines (a sentence a line), tokens (tokenised too), html, markdown or subtitles.",
)
READING = (INPUT_FORMAT, ENCODING, SKIP_INVALID)
TABLE_COLUMNS = (
    Option("text_column", None, NAME, "Read CSV, TSV, Excel, JSON Lines or Parquet, with the texts in this column."),
    Option("id_column", None, NAME, "The table's column of ids; by default its rows are numbered."),
    Option("domain_column", None, NAME, "The table's column of domains."),
    QUOTING,
)
BY_DOMAIN = Option("domains", False, SWITCH, "Give each domain its own row.")
DOMAINS = (
    BY_DOMAIN,
    Option("domain_key", None, Range(str, "KEY"), "Take domains from `# KEY = …` comments."),
    Option("domain_pattern", None, Range(str, "REGEX"), "Take domains from sent_id: the first group."),
)
SCORING = (
    Option("no_punct", False, SWITCH, "Leave punctuation out of UAS and LAS."),
    Option("full_labels", False, SWITCH, "Compare subtypes too: nmod:poss is not nmod."),
)
METRIC = Option("metric", "las", NAME, "The score to use: las, uas, upos, ufeats, lemmas, clas, mlas or another.")
UNIT = Option("unit", "sentence", Range(str, "sentence|document"), "The unit that is resampled and tested.")
RESAMPLES = Option("resamples", 10_000, Range(int, "N"), "How many resamples to draw.")
LEVEL = Option("level", 0.95, SHARE, "The level of intervals and tests.")
